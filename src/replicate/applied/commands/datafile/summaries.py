"""Refuse rows that are not single observations: totals, and the rows of a table of counts."""

import math
import re
from collections import Counter

import numpy as np

from replicate.applied.commands.datafile.cells import Floats, Mask
from replicate.applied.commands.datafile.layout import NUMBER, Row, cell_at, fold
from replicate.applied.commands.datafile.table import HEAD, Table

SMALL = 10  # a whole number below this can equal a sum by chance
RARE = 3  # a label that occurs more often is that of a group
FREQUENCIES = {"count", "counts", "freq", "frequency"}


def refuse_totals(table: Table, values: Floats, groups: list[Mask]) -> None:
    """Refuse a row that would be read, if its value and its label both mark it as a summary.

    The first and the last rows are looked at, and between them the first that is a running sum.
    """
    rows = dict(enumerate(table.rows(0, HEAD)))
    rows |= dict(enumerate(table.tail, len(values) - len(table.tail)))
    known, usual = ~np.isnan(values), np.abs(np.nan_to_num(values[:HEAD])).max()
    if (large := np.flatnonzero((values > 3 * usual) | (values < -3 * usual))).size:
        sums = large[np.isclose(2 * values[large], np.nancumsum(values)[large])]
        rows |= {int(i): table.rows(i, i + 1)[0] for i in sums[:1] if i not in rows}
    rows = {i: row for i, row in sorted(rows.items()) if known[i]}
    odd, new = _labels_that_stand_out(rows, table.index["--column"])
    ordinary = max((i for i in rows if i not in odd), default=-1)
    for i, row in rows.items():
        last, own = i == max(rows), [group for group in groups if group[i]]
        if not (own and (i in odd or i in new or last)):
            continue
        text, end = cell_at(row, table.index["--column"]), min(i, ordinary + 1)
        for member in [known, *own[: len(groups) - 1]]:
            others = (
                values[:end][member[:end]]
                if member[:end].any()
                else values[i + 1 :][member[i + 1 :]]
            )
            closing = i > ordinary or last
            if word := _summary(values[i], text, others, i in odd, i in new, closing):
                raise ValueError(
                    f"line {row.line}: {text!r} equals the {word} of the rows by it, and looks "
                    "like a summary: delete the row, or if it is an observation add --count 1"
                )


def _summary(value: float, text: str, others: Floats, odd: bool, new: bool, closing: bool) -> str:
    """What a value is of the others, if anything. The plainer its label, the more that takes."""
    if len(others) < 2:
        return ""
    decimals = len(re.sub(r"^[^.,]*[.,]?", "", text))
    rounding = 0.5001 * 10.0**-decimals
    small = value % 1 == 0 and abs(value) < SMALL
    if value and abs(value - others.sum()) <= rounding / 5 + 1e-12 * abs(value):
        large = not small if closing else value % 1 != 0 or value >= SMALL**2
        striking = large and np.count_nonzero(others) > 2 and others.min() >= 0
        if (odd and (closing or not small)) or striking:
            return "sum"
    if closing and (odd or new) and (spread := others.std(ddof=1)):
        finer = np.allclose(first := others[:HEAD], first.round(max(decimals - 1, 0)), 0)
        exact = rounding < spread / 100 or (finer and value % 1 != 0)
        for word, summary in ("mean", others.mean()), ("standard deviation", spread):
            if abs(value - summary) <= rounding and (odd or (new and exact and word == "mean")):
                return word
    return ""


def _labels_that_stand_out(rows: dict[int, Row], skipped: int) -> tuple[set[int], set[int]]:
    """The rows with a cell unlike the rest of its column; and those with a text new to it."""
    odd, new = set[int](), set[int]()
    for column in {*range(max((len(row.cells) for row in rows.values()), default=0))} - {skipped}:
        cells = {i: fold(cell_at(row, column)) for i, row in rows.items()}
        forms = {i: _form(cell) for i, cell in cells.items()}
        early = Counter(list(forms.values())[: max(len(forms) // 2, 3)])
        usual, times = early.most_common(1)[0]
        repeats = Counter(cells.values())
        for (i, cell), before in zip(cells.items(), ["", *cells.values()], strict=False):
            alone = repeats[cell] == 1 and len(repeats) <= len(cells) / 2
            unlike = forms[i] != usual != "" and times >= 0.6 * early.total()
            if forms[i] != "9" and (alone or unlike) and (cell or repeats[cell] <= 2):
                odd.add(i)
            if forms[i] not in ("9", "") and cell != before and repeats[cell] <= RARE:
                new.add(i)
    return odd, new


def _form(cell: str) -> str:
    """Whether a cell is blank, a number, a code with digits in it, or words."""
    if not cell or NUMBER.fullmatch(cell):
        return "9" if cell else ""
    return "a9" if re.fullmatch(r"\S*\d\S*", cell) else "a"


def refuse_table_of_counts(table: Table, outcomes: bool) -> None:
    """Ask, if a column that was not named seems to say how often each row occurs.

    That is one that is called so or, for outcomes, one beside a full cross of labels.
    """
    rows = table.head
    columns = {i: [fold(cell_at(row, i)) for row in rows] for i in range(table.width)}
    for index, cells in columns.items():
        name = cell_at(table.header, index)
        if index in table.index.values() or not all(map(str.isdecimal, cells)):
            continue
        numbers = np.array(cells, dtype=float)
        if numbers.max() < 2 or (np.diff(numbers) == 1).all():  # a flag, or the rows' numbers
            continue
        labels = [
            other
            for i, other in columns.items()
            if i != index and (i in table.index.values() or len({*other}) <= len(rows) / 2)
        ]
        distinct = len({*zip(*labels, strict=True)}) == len(rows)
        full = outcomes and math.prod(len({*other}) for other in labels) <= 2 * len(rows)
        if distinct and (full or fold(name) in FREQUENCIES):
            trials = (
                f", --trials {name!r} if it is the trials behind each count" if outcomes else ""
            )
            raise ValueError(
                f"this looks like a table of counts: add --count {name!r} if that is how often "
                f"each row occurs{trials}, or --count 1 if each row is one observation"
            )
