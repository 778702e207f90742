"""The verdict on a formula of either paper. The notebooks make the calls."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from replicate.paper import ledger, text
from replicate.paper.notebook import say

Verdict = Literal["right", "wrong", "conditional"]


def slope(function: Callable[[float], float], step: float = 1e-4) -> float:
    """The derivative at 0 from the right, by a finite difference of the third order."""
    values = np.array([function(k * step) for k in range(4)])
    return float(np.array([18, -9, 2]) @ (values[1:] - values[0]) / (6 * step))


@dataclass(frozen=True)
class Case:
    """One quantity by the printed formula, by the library, and directly from its definition."""

    formula: str
    inputs: str
    printed: float
    library: float
    direct: float
    corrected: float | None = None

    def row(self, verdict: Verdict) -> list[str]:
        """The case as text, once its numbers are found to bear the verdict out."""
        right = [self.library] if self.corrected is None else [self.library, self.corrected]
        if not all(map(self._is_direct, right)):
            raise AssertionError(f"a right value differs from the direct one: {self}")
        if self._is_direct(self.printed) != (verdict == "right"):
            raise AssertionError(f"the verdict {verdict!r} does not hold: {self}")
        values = self.printed, self.library, self.direct
        return [verdict, self.formula, self.inputs, *(f"{round(x, 10) + 0.0:.6g}" for x in values)]

    def _is_direct(self, value: float) -> bool:
        return math.isclose(value, self.direct, rel_tol=1e-7, abs_tol=1e-10)


class Verdicts:
    """A notebook's verdicts, which it saves for the report if there is a folder `out`."""

    def __init__(self, notebook: str, out: Path | None) -> None:
        self.notebook, self.out = notebook, out
        self.cases: dict[tuple[str, str], tuple[Case, Verdict]] = {}

    def add(self, verdict: Verdict, cases: Sequence[Case]) -> None:
        """Assert that each case has this verdict, and show them."""
        say(table(case.row(verdict) for case in cases))
        self.cases |= {(case.formula, case.inputs): (case, verdict) for case in cases}
        if self.out:
            header = ["verdict", "formula", "case", "printed", "library", "direct"]
            rows = [case.row(verdict) for case, verdict in self.cases.values()]
            ledger.write_csv(self.out, self.notebook, [header, *rows])


def table(rows: Iterable[Sequence[str]], page: str = text.REPORT) -> str:
    """The rows of some cases as Markdown."""
    lines = [
        [
            formula,
            inputs,
            printed if verdict == "right" else text.wrong(printed, formula, page),
            *right,
        ]
        for verdict, formula, inputs, printed, *right in rows
    ]
    return text.table(["Formula", "Case", "As printed", "Library", "Direct"], lines)
