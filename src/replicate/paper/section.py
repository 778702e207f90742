"""The part of an example notebook that checks one prior, and holds the results to the paper's."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from replicate.paper import figures, ledger, text
from replicate.paper.notebook import figure, say
from replicate.paper.parameters import Parameters
from replicate.paper.parts import LEVEL, PARTS, Values
from replicate.paper.published import read_claims
from replicate.paper.text import from_log

LogRatio = Callable[[Any, Any, Any], Any]  # of a model and the two parameters of Q


class Section:
    """Shows what a notebook computes, and asserts whatever has the paper's inputs."""

    def __init__(self, name: str, given: Parameters, models: Sequence[Any], checks: Sequence[Any]):
        self.part, self.given, self.models, self.checks = PARTS[name], given, models, checks
        self.directions = given.directions[name]
        self.labels = given.labels
        self.conflicts = [check.tail_probability <= LEVEL for check in checks]
        self.claims = [
            claim
            for claim in read_claims()
            if claim.part is self.part and given.prior == self.part.prior
        ]
        self.entries: dict[str, ledger.Entry] = {}

    def show_checks(self) -> None:
        rows, sentences = [], []
        for i, (sample, check) in enumerate(zip(self.given.samples, self.checks, strict=True)):
            for quantity, name, log in (
                ("tail", "tail probability", check.log_tail_probability),
                ("worst-case", "worst case", check.log_worst_case),
                ("maximum", "maximum of (10)", check.log_worst_case),
            ):
                entry = self._compare(sample, quantity, (), log)
                if entry or quantity != "maximum":
                    rows.append([self.labels[i], name, *_cells(entry, log)])
            finding = "**conflict** with" if self.conflicts[i] else "show **no conflict** with"
            sentences.append(
                f"- With {self.labels[i]}, the data {finding} {self._prior} at the {LEVEL} level."
            )
        heads = ["Printed", "Recomputed"] if self.entries else ["Value"]
        rows = rows if self.entries else [[*row[:2], row[3]] for row in rows]
        key = [text.KEY] if self.entries else []
        say(text.table(["Sample", "Quantity", *heads], rows), *key, "\n".join(sentences))

    def plot_checks(self) -> None:
        title = f"{self._tally} with {self._prior}"
        with self._figure("predictive", title) as axes:
            for ax, check, label in zip(axes, self.checks, self.labels, strict=True):
                check.plot(ax)
                tail = from_log(check.log_tail_probability, 3)
                ax.set_title(f"{label}\ntail probability {tail}")

    def show_ratios(self, log_ratio: LogRatio) -> None:
        for sample, model, label in zip(self.given.samples, self.models, self.labels, strict=True):
            logs = {pair: float(log_ratio(model, *pair)) for pair in self.directions}
            entries = {pair: self._compare(sample, "ratio", pair, logs[pair]) for pair in logs}
            compared = [entry for entry in entries.values() if entry]
            heads = ["Printed", "Recomputed"] if compared else ["Ratio"]
            cells = [
                [*map(text.number, pair), *_cells(entries[pair], log)[-len(heads) :]]
                for pair, log in logs.items()
            ]
            place = compared[0].claim.place if compared else ""
            title = f"{place}: {label}" if place else label
            best = max(logs, key=logs.__getitem__)
            say(
                f"**{title}.** The largest ratio here is {from_log(logs[best])}, at "
                f"({', '.join(self.part.symbols)}) = ({', '.join(map(text.number, best))}).",
                text.ratio_table(self.part, heads, cells),
            )
            whole = compared and len(compared) == sum(c.place == place for c in self.claims)
            if whole and self.given.output_dir:
                ledger.write(compared, self.given.output_dir, place.lower().replace(" ", ""))

    def plot_ratios(self, log_ratio: LogRatio) -> None:
        worst = [check.log_worst_case for check in self.checks]
        bounds = [from_log(log, 3) for log in sorted({min(worst), max(worst)})]
        title = f"The best rival to {self._prior} beats it by a factor of {' to '.join(bounds)}"
        with self._figure("ratios", title, height=3.6) as axes:
            grid = figures.hyperparameter_grid(self.part, self.given, self.directions)
            logs = [log_ratio(model, *grid) for model in self.models]
            figures.ratio_maps(axes, self.part, self.given.prior, self.directions, grid, logs)
            for ax, label, log in zip(axes, self.labels, worst, strict=True):
                ax.set_title(f"{label}\nworst case {from_log(log, 3)}")

    def strongest(self, log_ratio: LogRatio) -> list[tuple[float, ...]]:
        """For each sample, the direction with the largest ratio."""
        return [
            max(self.directions, key=lambda pair: log_ratio(model, *pair)) for model in self.models
        ]

    def conclude(self) -> None:
        findings = [f"{self._tally} with {self._prior}."]
        for conflict, word in ((False, "Without"), (True, "With")):
            pairs = zip(self.checks, self.conflicts, strict=True)
            if logs := [check.log_worst_case for check, found in pairs if found == conflict]:
                findings.append(f"{word} conflict the worst case reaches {from_log(max(logs))}.")
        entries = list(self.entries.values())
        if not entries:
            say(" ".join(findings) + " These are not the paper's inputs, so nothing is compared.")
            return
        causes: dict[str, list[str]] = {}
        for entry in entries:
            if entry.verdict == "discrepancy":
                causes.setdefault(entry.cause, []).append(f"`{entry.claim.id}`")
        listing = "\n".join(f"- {', '.join(ids)}: {cause}." for cause, ids in causes.items())
        findings.append(f"We compared {ledger.count(entries)}. Each verdict was asserted.")
        say(" ".join(findings), listing)

    def _compare(
        self, sample: Values, quantity: str, direction: tuple[float, ...], log: float
    ) -> ledger.Entry | None:
        """The ledger's entry, if the paper prints this quantity for these inputs."""
        for claim in self.claims:
            same = (claim.quantity, claim.direction) == (quantity, direction)
            if same and claim.data.items() <= sample.items():
                entry = ledger.audit(claim)
                if entry.problem:
                    raise AssertionError(entry.problem)
                if not math.isclose(log, math.log(entry.computed), abs_tol=1e-10):
                    raise AssertionError(f"{claim.id} is {entry.computed}, not {from_log(log, 10)}")
                self.entries[claim.id] = replace(entry, computed=math.exp(log))
                return self.entries[claim.id]
        return None

    def _figure(self, kind: str, title: str, height: float = 3.3) -> Any:
        name = "_".join(filter(None, [self.part.notebook, self.part.factor, kind]))
        return figure(name, title, self.given.output_dir, columns=len(self.models), height=height)

    @property
    def _prior(self) -> str:
        return f"the prior on the {self.part.factor}" if self.part.factor else "the prior"

    @property
    def _tally(self) -> str:
        found, count = sum(self.conflicts), len(self.conflicts)
        if count == 1:
            return "The sample conflicts" if found else "The sample shows no conflict"
        return f"Of the {count} samples, {found or 'none'} conflict{'s' * (found <= 1)}"


def _cells(entry: ledger.Entry | None, log: float) -> list[str]:
    return text.side_by_side(entry) if entry else ["", from_log(log)]
