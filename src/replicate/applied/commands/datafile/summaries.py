"""Refuse a row that sums up other rows, such as a total or a footer of means.

One rule judges the whole row. Each sign of a summary has a weight, which is about minus the log of
its chance in an honest row: the arithmetic of every numeric column, the label, and a gap above it.
"""

import math
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from replicate.applied.commands.datafile.cells import Cells, Floats, Mask
from replicate.applied.commands.datafile.layout import NUMBER, Row, cell_at, fold
from replicate.applied.commands.datafile.table import HEAD

ENOUGH = 6.5  # the weight at which a row is refused
NAMED, UNLIKE, GAP = 9.0, 5.0, 5.0  # for a label that names the summary; an odd one; a gap above
NO_MATCH = -1.0  # for another column of the row, or another row of the footer, that is no summary
FOOTER = 8  # rows, at most
EVERYONE = re.compile(
    r"^(no\.? (of )?)?(patients|participants|subjects|at risk|randomi[sz]ed|enrolled|analy[sz]ed)$"
)


class Aggregate(NamedTuple):
    """What a summary row may hold, and the words that name it in a few languages."""

    name: str
    of: Callable[[Floats], Any]
    words: str


SUM = Aggregate("sum", np.sum, "(sub)?tota.*|sum.*|somm.*|gesamt.*|all|overall|both|合計|итого")
NUMBER_OF_ROWS = Aggregate("number", len, "n|count|number|anzahl")
STATISTICS = [
    SUM,
    Aggregate("mean", np.mean, "mean|average|avg|overall|mittel.*|moyenne|m[eé]dia"),
    Aggregate("standard deviation", lambda x: np.std(x, ddof=1), "sd|s.d|st.?dev|std|standard"),
    Aggregate("median", np.median, "m[eé]dian.?|mdn"),
    NUMBER_OF_ROWS,
    Aggregate("least", np.min, "min|minimum|lowest"),
    Aggregate("greatest", np.max, "max|maximum|highest"),
]


def refuse_summaries(cells: Cells, option: str, values: Floats, groups: list[Mask]) -> None:
    """Refuse a row that would be read, if its `values` sum up those of the file or of its group."""
    sheet = _Sheet.of(cells, option, values, groups)
    for weight, place, statistic in sheet.suspects():
        if weight >= ENOUGH:
            row = sheet.rows[place]
            labels = [cell for cell in row.cells if _names(statistic, cell)]
            way_out = f"add --skip {shlex.quote(labels[0])}" if labels else "delete the row"
            raise ValueError(
                f"line {row.line}: {cell_at(row, sheet.index)!r} equals the {statistic.name} of "
                f"the rows by it, and looks like a summary: {way_out}, or if it is an "
                "observation add --count 1"
            )


def refuse_total_as_failure(cells: Cells, left_some_out: bool) -> None:
    """A table of counts may give the successes and their total, and no row of failures."""
    failure, success = cells.outcomes
    is_total = _is_denominator(failure) and len(success) > 1  # beside "y", an "n" is a no
    if is_total or (left_some_out and not failure):
        doubt = f": if {failure!r} is an outcome, and not a total, rename it" if failure else ""
        raise ValueError(f"no row seems to count the failures{doubt}")


def names_a_total(label: str) -> bool:
    return _names(SUM, label)


def _is_denominator(label: str) -> bool:
    """Whether it reads as the name of all who were counted."""
    is_count = _names(NUMBER_OF_ROWS, label)
    return names_a_total(label) or is_count or bool(EVERYONE.search(fold(label)))


def refuse_total_as_group(labels: list[str]) -> None:
    if totals := [label for label in labels if names_a_total(label)]:
        raise ValueError(
            f"the group {totals[0]!r} looks like a total that includes the other: if it is a "
            "group of its own, name both with --groups"
        )


def _names(statistic: Aggregate, label: str) -> bool:
    return any(re.fullmatch(statistic.words, word) for word in _words(Row(0, [label])))


@dataclass(frozen=True)
class _Sheet:
    """The rows that can be judged, by their places, with each numeric column by its index.

    Of a long file, those are the first and last rows and the first running sum, and one column.
    """

    rows: dict[int, Row]
    columns: dict[int, Floats]
    index: int
    groups: list[Mask]
    gaps: list[int]

    @classmethod
    def of(cls, cells: Cells, option: str, values: Floats, groups: list[Mask]) -> "_Sheet":
        table, index = cells.table, cells.table.index[option]
        rows = dict(enumerate(table.rows(0, HEAD)))
        rows |= dict(enumerate(table.tail, len(values) - len(table.tail)))
        usual, columns = np.abs(np.nan_to_num(values[:HEAD])).max(), {index: values}
        if (large := np.flatnonzero((values > 3 * usual) | (values < -3 * usual))).size:
            sums = large[np.isclose(2 * values[large], np.nancumsum(values)[large])]
            rows |= {int(i): table.rows(i, i + 1)[0] for i in sums[:1] if i not in rows}
        if len(values) <= HEAD:
            for other in {*range(table.width)} - {index}:
                numbers = np.array([cells.number(cell_at(rows[i], other)) for i in sorted(rows)])
                if np.isfinite(numbers).sum() > 2:
                    columns[other] = np.where(np.isfinite(numbers), numbers, np.nan)
        known = {i: row for i, row in sorted(rows.items()) if not np.isnan(values[i])}
        gaps = [i + 1 for i, row in rows.items() if not any(row.cells) and i + 1 in known]
        return cls(known, columns, index, groups, gaps)

    def suspects(self) -> Iterator[tuple[float, int, Aggregate]]:
        """The weight of each row as a total of the rows by it, and as the start of a footer."""
        places, size = list(self.rows), len(self.columns[self.index])
        for order, place in enumerate(places):
            if not any(group[place] for group in self.groups):
                continue
            footer = places[order:] if len(places) - order <= FOOTER else []
            by_place = GAP if self.gaps == [place] else 0.0
            if size > HEAD and not (by_place or self._is_odd(place) or self._is_large(place)):
                continue
            others = slice(place + 1, None) if order == 0 else slice(place)
            weight, _ = self._weigh(place, others, [SUM])
            yield weight - (math.log(len(places)) if order else 1), place, SUM
            if footer and order > 1:
                weight, statistic = self._weigh(place, others, STATISTICS)
                if -math.inf < weight < NAMED:  # in doubt, so the rest of the footer has a say
                    rest = [self._weigh(each, others, STATISTICS)[0] for each in footer[1:]]
                    weight += sum(max(each - 2, 3 * NO_MATCH) for each in rest)
                yield weight + by_place, place, statistic

    def _weigh(
        self, place: int, others: slice, statistics: list[Aggregate]
    ) -> tuple[float, Aggregate]:
        """The best case for a row as a summary of some others, of the file or of its own group."""
        scopes = [
            self._has_value,
            *(group for group in self.groups if group[place] and self.groups[1:]),
        ]
        best = -math.inf, SUM
        for scope in scopes:
            for statistic in statistics:
                weight = self._arithmetic(place, others, scope[others], statistic)
                if weight > -math.inf:
                    weight += self._label(place, statistic)
                    best = (weight, statistic) if weight > best[0] else best
        return best

    def _arithmetic(self, place: int, others: slice, scope: Mask, statistic: Aggregate) -> float:
        """The chosen column must match. Every other numeric column adds to that or takes away."""
        total = 0.0
        for index, column in self.columns.items():
            if not np.isnan(column[place]):
                text = cell_at(self.rows[place], index)
                weight = _coincidence(column[place], text, column[others][scope], statistic)
                if weight is None and index == self.index:
                    return -math.inf
                total += NO_MATCH if weight is None else weight
        return total

    def _label(self, place: int, statistic: Aggregate) -> float:
        own = [mark for mark in self._new_marks[place] if isinstance(mark, str)]
        if any(re.fullmatch(statistic.words, word) for word in own):
            return NAMED + len(self.columns)
        return UNLIKE if self._is_unlike(place) else 0.0

    def _is_unlike(self, place: int) -> bool:
        """Whether it has words where the first rows have none, or no label where they all have."""
        new, width = self._new_marks[place], len(self.rows[place].cells)
        filled = [column for column in range(width) if not self._early_marks[column, "blank"]]
        return (0, "blank") in new or any((column, "words") in new for column in filled)

    @cached_property
    def _has_value(self) -> Mask:
        return ~np.isnan(self.columns[self.index])

    @cached_property
    def _early(self) -> list[int]:
        """The first half of the rows, which show what an ordinary one is like."""
        return list(self.rows)[: max(len(self.rows) // 2, 2)]

    @cached_property
    def _early_marks(self) -> Counter[object]:
        return Counter(mark for place in self._early for mark in _marks(self.rows[place]))

    @cached_property
    def _new_marks(self) -> dict[int, set[object]]:
        """For each row, the marks that no other early row has."""
        return {
            place: {
                mark for mark in _marks(row) if self._early_marks[mark] == (place in self._early)
            }
            for place, row in self.rows.items()
        }

    def _is_odd(self, place: int) -> bool:
        return any(self._label(place, each) for each in STATISTICS)

    def _is_large(self, place: int) -> bool:
        values = self.columns[self.index]
        return bool(abs(values[place]) > 3 * np.nanmax(np.abs(values[1 : HEAD // 2]), initial=0))


def _coincidence(value: float, text: str, others: Floats, statistic: Aggregate) -> float | None:
    """If a value is a statistic of others, minus the log of an honest value's chance to be so."""
    others = others[~np.isnan(others)]
    if len(others) < 2:
        return None
    step = 10.0 ** -len(re.sub(r"^[^.,]*[.,]?", "", text))  # of its last digit
    slack = step / 10 if statistic is SUM else step * 0.5001
    if abs(value - statistic.of(others)) > slack + 1e-12 * abs(value):
        return None
    if np.any(others == value):  # as the sum of a value and zeros is
        return 0.0
    first = np.append(others[:HEAD], value)
    if np.all(first % 1 == 0) and np.abs(first).max() < 1e15:  # they may all be round numbers
        step = max(float(np.gcd.reduce(first.astype(int), initial=1000)), 1.0)
    df, scale = min(len(others) - 1, 3), max(float(others.std(ddof=1)), step)
    ends = (abs(value - others.mean()) + np.array([-step, step]) / 2) / scale
    return -math.log(max(float(-np.diff(special.stdtr(df, -ends))[0]), 1e-300))


def _marks(row: Row) -> set[object]:
    """What tells one row's labels from another's: their words, and the form of each column."""
    return {*_words(row), *enumerate(map(_form, row.cells))}


def _words(row: Row) -> set[str]:
    """The first word of each cell, and the second, as in "Grand total"."""
    labels = (re.findall(r"[^\W\d]+(?:\.\w+)?|\d+", fold(cell)) for cell in row.cells)
    # A letter beside a number is a code, such as N12; and a long cell is a note.
    short = [words for words in labels if len(words) == 1 or (1 < len(words) < 5 and words[0][1:])]
    return {word for words in short for word in words[:2]}


def _form(cell: str) -> str:
    if not cell or NUMBER.fullmatch(cell):
        return "number" if cell else "blank"
    return "code" if re.fullmatch(r"\S*\d\S*", cell) else "words"
