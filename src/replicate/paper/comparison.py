"""Set a notebook's numbers beside the paper's, and assert the ledger's verdict on each."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from replicate.core.inference.conflict import THRESHOLD, Check, is_conflict
from replicate.paper import ledger, text
from replicate.paper.notebook import say
from replicate.paper.parameters import Parameters
from replicate.paper.parts import PARTS, Pair, Values
from replicate.paper.published import read_numbers

QUANTITIES = {"tail": "tail probability", "worst-case": "worst case", "maximum": "maximum of (10)"}


class Comparison:
    """The paper's numbers on one prior. Its tables hold logs, with a column for each sample."""

    def __init__(self, part: str, given: Parameters) -> None:
        self.part, self.given = PARTS[part], given
        numbers = read_numbers() if given.prior == self.part.prior else []
        self.numbers = [number for number in numbers if number.part is self.part]
        self.entries: dict[str, ledger.Audit] = {}

    @property
    def has_papers_data(self) -> bool:
        """Whether the prior is the paper's, and all its samples are among those given."""
        samples = [sample.items() for sample in self.given.samples]
        found = [any(number.data.items() <= each for each in samples) for number in self.numbers]
        return bool(found) and all(found)

    def for_each_sample(
        self, by_formula: Callable[..., float], checks: Sequence[Check]
    ) -> list[float]:
        """Each sample's log tail probability, by a function of its statistics.

        That must agree with the library's check, which stands in wherever SciPy's distributions
        lose their digits: in large samples, under sharp priors, and far out in a tail.
        """
        logs = []
        for sample, check in zip(self.given.samples, checks, strict=True):
            log_tail = float(check.log_tail_probability)
            if max(sample["n"], *self.given.prior.values()) <= 10_000 and log_tail > -500:
                found = by_formula(**sample)
                if not math.isclose(found, log_tail, abs_tol=1e-6):
                    raise AssertionError(f"the log tail of {sample} is {log_tail}, not {found}")
                log_tail = found
            logs.append(log_tail)
        return logs

    def compare_text(self, logs: pd.DataFrame) -> None:
        """Compare the numbers in the paper's text. The rows are named as in `QUANTITIES`."""
        rows, entries, findings = [], [], []
        for sample, (label, column) in zip(self.given.samples, logs.items(), strict=True):
            for quantity, log in column.items():
                entries.append(self._entry(sample, str(quantity), (), log))
                rows.append([str(label), QUANTITIES[str(quantity)], *_cells(entries[-1], log)])
            found = "a **conflict**" if is_conflict(column["tail"]) else "**no conflict**"
            findings.append(f"- With {label}, the check finds {found} at the {THRESHOLD} level.")
        heads = _heads(entries)
        rows = [row[:2] + row[-len(heads) :] for row in rows]
        key = text.KEY if any(entries) else ""
        table = text.table(["Sample", "Quantity", *heads], rows)
        say(table, key, text.causes(entries), "\n".join(findings))

    def compare_tables(self, logs: pd.DataFrame) -> None:
        """Compare m_Q/m, with a row for each rival Q, and save each whole table of the paper."""
        for sample, (label, column) in zip(self.given.samples, logs.items(), strict=True):
            cells = list(zip(logs.index, column, strict=True))
            entries = [self._entry(sample, "ratio", rival, log) for rival, log in cells]
            heads, compared = _heads(entries), [entry for entry in entries if entry]
            rows = [
                [*map(text.number, rival), *_cells(entry, log)[-len(heads) :]]
                for (rival, log), entry in zip(cells, entries, strict=True)
            ]
            place = compared[0].number.place if compared else "Ratios"
            table = text.ratio_table(self.part, heads, rows)
            say(f"**{place}: {label}**", table, text.causes(entries))
            whole = compared and len(compared) == sum(c.place == place for c in self.numbers)
            if whole and self.given.output_dir:
                ledger.write(compared, self.given.output_dir, place.lower().replace(" ", ""))

    def tally(self) -> None:
        """Say how many of the paper's numbers were compared, and with what verdicts."""
        if self.entries:
            tally = ledger.count([*self.entries.values()])
            say(f"For {self.part.subject}, we compared {tally}.")
        else:
            say("These are not the paper's inputs, so nothing is compared.")

    def _entry(self, sample: Values, quantity: str, rival: Pair, log: float) -> ledger.Audit | None:
        """The ledger's entry, if the paper prints this quantity for these inputs."""
        for number in self.numbers:
            same = (number.quantity, number.direction) == (quantity, rival)
            if same and number.data.items() <= sample.items():
                entry = ledger.audit(number)
                if entry.problem:
                    raise AssertionError(entry.problem)
                if not math.isclose(log, math.log(entry.computed), abs_tol=1e-10):
                    found = text.from_log(log, 10)
                    raise AssertionError(f"{number.id} is {entry.computed}, not {found}")
                self.entries[number.id] = replace(entry, computed=math.exp(log))
                return self.entries[number.id]
        return None


def _heads(entries: Sequence[ledger.Audit | None]) -> list[str]:
    return ["Printed", "Recomputed"] if any(entries) else ["Value"]


def _cells(entry: ledger.Audit | None, log: float) -> list[str]:
    return text.side_by_side(entry) if entry else ["", text.from_log(log)]
