"""Markdown for the notebooks and the report."""

import math
from collections.abc import Iterable, Sequence

from replicate import display
from replicate.paper.ledger import Entry
from replicate.paper.parts import Part, Values

KEY = "A value in **bold** with ✗ is a discrepancy; ≈ marks one that rounding of x̄ and s² explains."
_MARKS = {"match": "{}", "rounding": "{} ≈", "discrepancy": "**{}** ✗"}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in lines)


def number(value: float) -> str:
    return f"{value:.10g}"


def from_log(log: float, digits: int = 4) -> str:
    """exp(log), with the thousands written out up to a million."""
    if 1000 <= math.exp(min(log, 20)) < 1e6:
        return f"{math.exp(log):,.0f}"
    return display.from_log(log, digits)


def describe(data: Values, also: Sequence[str] = ()) -> str:
    """A sample's statistics in symbols."""
    if "successes" in data:
        return f"{number(data['successes'])} of {number(data['n'])}"
    symbols = {**{name: name for name in also}, "mean": "x̄", "variance": "s²"}
    return ", ".join(f"{s} = {number(data[name])}" for name, s in symbols.items() if name in data)


def side_by_side(entry: Entry) -> list[str]:
    """The printed value, and ours to the same digits, marked if it differs."""
    return [entry.claim.printed, _MARKS[entry.verdict].format(entry.claim.format(entry.computed))]


def ratio_table(part: Part, heads: Sequence[str], cells: Sequence[Sequence[str]]) -> str:
    """Cells in the paper's layout: the first half on the left, the second on the right."""
    half = (len(cells) + 1) // 2
    padded = [*cells, [""] * len(cells[0])]
    rows = ([*padded[i], *padded[half + i]] for i in range(half))
    return table([*part.symbols, *heads] * 2, rows)
