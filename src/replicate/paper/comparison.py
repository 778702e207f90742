"""Set a notebook's numbers beside the paper's, and assert the ledger's verdict on each."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from replicate.paper import ledger, text
from replicate.paper.notebook import say
from replicate.paper.parameters import Parameters
from replicate.paper.parts import LEVEL, PARTS, Pair, Values
from replicate.paper.published import read_claims

QUANTITIES = {"tail": "tail probability", "worst-case": "worst case", "maximum": "maximum of (10)"}


class Section:
    """The paper's numbers on one prior. Its tables hold logs, with a column for each sample."""

    def __init__(self, part: str, given: Parameters) -> None:
        self.part, self.given = PARTS[part], given
        claims = read_claims() if given.prior == self.part.prior else []
        self.claims = [claim for claim in claims if claim.part is self.part]
        self.entries: dict[str, ledger.Entry] = {}

    @property
    def has_papers_data(self) -> bool:
        """Whether the prior is the paper's, and all its samples are among those given."""
        samples = [sample.items() for sample in self.given.samples]
        found = [any(claim.data.items() <= each for each in samples) for claim in self.claims]
        return bool(found) and all(found)

    def compare_text(self, logs: pd.DataFrame) -> None:
        """Compare the numbers in the paper's text. The rows are named as in `QUANTITIES`."""
        rows, entries, findings = [], [], []
        for sample, (label, column) in zip(self.given.samples, logs.items(), strict=True):
            for quantity, log in column.items():
                entries.append(self._entry(sample, str(quantity), (), log))
                rows.append([str(label), QUANTITIES[str(quantity)], *_cells(entries[-1], log)])
            found = "a **conflict**" if column["tail"] <= math.log(LEVEL) else "**no conflict**"
            findings.append(f"- With {label}, the check finds {found} at the {LEVEL} level.")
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
            place = compared[0].claim.place if compared else "Ratios"
            table = text.ratio_table(self.part, heads, rows)
            say(f"**{place}: {label}**", table, text.causes(entries))
            whole = compared and len(compared) == sum(c.place == place for c in self.claims)
            if whole and self.given.output_dir:
                ledger.write(compared, self.given.output_dir, place.lower().replace(" ", ""))

    def tally(self) -> None:
        """Say how many of the paper's numbers were compared, and with what verdicts."""
        if self.entries:
            say(f"On {self.part.subject} we compared {ledger.count([*self.entries.values()])}.")
        else:
            say("These are not the paper's inputs, so nothing is compared.")

    def _entry(self, sample: Values, quantity: str, rival: Pair, log: float) -> ledger.Entry | None:
        """The ledger's entry, if the paper prints this quantity for these inputs."""
        for claim in self.claims:
            same = (claim.quantity, claim.direction) == (quantity, rival)
            if same and claim.data.items() <= sample.items():
                entry = ledger.audit(claim)
                if entry.problem:
                    raise AssertionError(entry.problem)
                if not math.isclose(log, math.log(entry.computed), abs_tol=1e-10):
                    found = text.from_log(log, 10)
                    raise AssertionError(f"{claim.id} is {entry.computed}, not {found}")
                self.entries[claim.id] = replace(entry, computed=math.exp(log))
                return self.entries[claim.id]
        return None


def _heads(entries: Sequence[ledger.Entry | None]) -> list[str]:
    return ["Printed", "Recomputed"] if any(entries) else ["Value"]


def _cells(entry: ledger.Entry | None, log: float) -> list[str]:
    return text.side_by_side(entry) if entry else ["", text.from_log(log)]
