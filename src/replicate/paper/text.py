"""Markdown for the notebooks and the report."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import display
from replicate.paper.ledger import Audit
from replicate.paper.parts import PaperPrior, Values

KEY = "✗ marks a printed value that is wrong, and links to why; ≈ one that rounding explains."
REPORT = "../docs/replication.md"  # from a notebook


def table(header: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    heads = list(header)
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in lines)


def number(value: float) -> str:
    return f"{value:.10g}"


def short(value: float) -> str:
    """Four digits, with the thousands written out up to a hundred million."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e8 else f"{value:.4g}"


def from_log(log: ArrayLike, digits: int = 4) -> str:
    """exp(log), even beyond floating point, with large numbers as `short` writes them."""
    log = np.asarray(log, dtype=float).item()
    return short(math.exp(log)) if 3 <= log / math.log(10) < 8 else display.from_log(log, digits)


def wrong(printed: str, name: str, page: str) -> str:
    """A printed value with a ✗, which leads to where the report, at `page`, gives the cause."""
    return f'**{printed}** <a class="cause" href="{page}#{_cause(name)}">✗</a>'


def anchor(name: str) -> str:
    """The place in the report to which the ✗ of a number's id, or of a formula's name, leads."""
    return f'<a id="{_cause(name)}"></a>'


def _cause(name: str) -> str:
    words = name.partition(",")[0].lower().replace("δ", "delta").replace("σ̃²", "scale")
    return "-".join(["cause", *re.findall(r"[a-z\d]+", words)])


def describe(data: Values, also: Sequence[str] = ()) -> str:
    """A sample's statistics in symbols."""
    if "successes" in data:
        return f"{number(data['successes'])} of {number(data['n'])}"
    symbols = {**{name: name for name in also}, "mean": "x̄", "variance": "s²"}
    return ", ".join(f"{s} = {number(data[name])}" for name, s in symbols.items() if name in data)


def side_by_side(entry: Audit, page: str = REPORT) -> list[str]:
    """The printed value, marked if it differs, and ours to the same digits unless those are 0."""
    printed = entry.number.printed
    marked = {
        "match": printed,
        "rounding": f"{printed} ≈",
        "discrepancy": wrong(printed, entry.number.id, page),
    }
    ours = entry.number.format(entry.computed)
    return [marked[entry.verdict], ours if float(ours) else f"{entry.computed:.2g}"]


def causes(entries: Iterable[Audit | None]) -> str:
    """A line that gives the causes of the discrepancies among the entries."""
    found: dict[str, list[str]] = {}
    for entry in entries:
        if entry and entry.verdict == "discrepancy":
            found.setdefault(entry.cause, []).append(entry.number.printed)
    return " ".join(f"✗ {', '.join(printed)}: {cause}." for cause, printed in found.items())


def ratio_table(part: PaperPrior, heads: Sequence[str], cells: Sequence[Sequence[str]]) -> str:
    """Cells in the paper's layout: the first half on the left, the second on the right."""
    half = (len(cells) + 1) // 2
    padded = [*cells, [""] * len(cells[0])]
    rows = ([*padded[i], *padded[half + i]] for i in range(half))
    return table([*part.symbols, *heads] * 2, rows)
