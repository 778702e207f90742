"""Say what the cells of a column mean: numbers, outcomes or groups. A missing cell is nan."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from replicate.applied.commands.datafile.layout import (
    MISSING_CODES,
    OUTCOMES,
    cell_at,
    find_decimal,
    fold,
    listed,
)
from replicate.applied.commands.datafile.table import Table

Kind = Literal["numbers", "outcomes", "counts"]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Members = list[tuple[str | None, Mask]]
GROUPED = {  # by the decimal mark
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_COUNTS = ". If they count successes, add --trials COLUMN or --failures COLUMN"


class Cells:
    """A table's columns, each known by its option."""

    def __init__(
        self,
        table: Table,
        kind: Kind,
        success: str | None,
        missing: Sequence[str],
        decimal: str | None,
    ) -> None:
        self.table, self.kind, self.success = table, kind, success
        codes = {*MISSING_CODES, *missing}
        self.missing = set(map(fold, codes))
        self.missing_numbers = {_float(code) for code in missing} - {math.inf}
        self.outcomes: tuple[str, ...] = ()  # the labels of a failure and a success, once read
        numeric = [index for option, index in table.index.items() if option != "--by"]
        head = [(row.line, cell_at(row, index)) for row in table.head for index in numeric]
        self.decimal = decimal or find_decimal(head, table.separator)
        labels = {"--by", "--column", "--minus"} if kind == "outcomes" else {"--by"}
        self.frame, self.empty_rows = table.read(labels, self.decimal, codes)

    def values(self, option: str) -> Floats:
        """A column's values, of the kind that was asked for."""
        if self.kind == "outcomes":
            return self._outcomes(option, self.success)
        return self.counts(option) if self.kind == "counts" else self._numbers(option)

    def counts(self, option: str) -> Floats:
        values = self._numbers(option)
        cause = "is not a count: correct it, or give the label of such rows to --skip"
        self._refuse((values < 0) | (values > np.floor(values)), option, cause)
        return values

    def trials(self, successes: Floats) -> Floats:
        if "--failures" in self.frame:
            return successes + self.counts("--failures")
        values = self.counts("--trials")
        self._refuse(values < successes, "--trials", "is fewer --trials than the row's successes")
        return values

    def exposures(self, counts: Floats) -> Floats:
        """Positive numbers, or 0 where there was no event."""
        values = self._numbers("--exposure")
        wrong = (values < 0) | ((values == 0) & (counts > 0))
        self._refuse(wrong, "--exposure", "is not positive, as an --exposure must be")
        return values

    def missing_cells(self) -> dict[str, int]:
        """How many cells are missing in each column that has any, by its name."""
        counts = {}
        for option, index in self.table.index.items():
            column = self.frame[option]
            if column.dtype.kind in "iuf":
                count = int(column.isna().sum())
            else:
                codes, labels = self._labels(option)
                count = int(np.bincount(codes)[[not label for label in labels]].sum())
            if count > self.empty_rows:
                counts[cell_at(self.table.header, index)] = count - self.empty_rows
        return counts

    def groups(self, wanted: Sequence[str] | None) -> tuple[Members, dict[str, int]]:
        """The label and the rows of one or two groups, and the size of each other group."""
        codes, labels = self._labels("--by")
        chosen = [self._label(label) for label in wanted or ()]
        key = str if len(set(map(fold, chosen))) < len(chosen) else fold  # as for AA and aa
        spelling = {key(label): label for label in reversed(labels) if label}
        found = sorted(spelling.values(), key=lambda label: (_float(label), fold(label)))
        has = f"the --by column has {listed(found) or 'no labels'}"
        if wanted is None and len(found) != 2:
            remedy = "choose two with --groups A B" if found[2:] else "two groups are needed"
            raise ValueError(f"{has}: {remedy}")
        keys = list(map(key, chosen or found))
        if len({*keys} & {*spelling}) != len(keys):
            raise ValueError(
                f"--groups {listed([*(wanted or ())])} must be different labels, and {has}"
            )
        sizes = Counter[str]()
        for label, size in zip(labels, np.bincount(codes).tolist(), strict=True):
            sizes[key(label)] += size
        rows = [np.array([key(label) == one for label in labels])[codes] for one in keys]
        others = {label: sizes[key(label)] for label in found if key(label) not in keys}
        return [(spelling[one], mask) for one, mask in zip(keys, rows, strict=True)], others

    def _numbers(self, option: str) -> Floats:
        """Finite numbers. pandas leaves as text a column with a rarer spelling or a fault."""
        cells = self.frame[option]
        parsed = cells.dtype.kind in "iuf"
        values = cells.to_numpy(float) if parsed else np.fromiter(map(self.number, cells), float)
        if (wrong := np.isinf(values)).any():
            self._refuse(wrong, option, self._why_no_number(option, values))
        return values

    def _why_no_number(self, option: str, values: Floats) -> str:
        first = int(np.isinf(values).argmax())
        is_prose = re.match(r"[^\d]*[^\W\d]|\W*%", str(self.frame[option].iloc[first]))
        if is_prose and np.isfinite(values).any():
            if first == 0 and not np.isinf(values[1:]).any():
                return (
                    "is not a finite number, and may be a row of units: delete that line, or name "
                    "it with --missing"
                )
            if not np.isfinite(values[first:]).any():
                return (
                    "is not a finite number, and may be a note below the table: delete the lines "
                    "from there on, or name it with --missing"
                )
        return (
            f"is not a finite number with the decimal mark {self.decimal!r} and no units: correct "
            "it, name it with --missing, or for thousands separators name the --decimal mark"
        )

    def _outcomes(self, option: str, success: str | None) -> Floats:
        """1 for a success and 0 for the column's other label."""
        codes, labels = self._labels(option)
        keys = list(map(fold, labels))
        found = list(dict.fromkeys(filter(None, keys)))
        has = listed([labels[keys.index(key)] for key in found])
        if success is None:
            pair = next((pair for pair in OUTCOMES if {*found[:1]} <= {*pair}), OUTCOMES[0])
            remedy = "name one with --success" if len(found) < 3 else "name the rest with --missing"
            cause = f"is not {' or '.join(pair)}: the column has {has}; {remedy}"
            if all(label.isdigit() for label in found):
                cause += _COUNTS
        else:
            chosen = fold(self._label(success))
            if chosen not in found:
                raise ValueError(
                    f"--success {success!r} is not in the column, which has {has or 'no labels'}: "
                    "correct it, or if there was no success give --n and --successes 0"
                )
            sizes = np.bincount(codes)
            rest = (keys[i] for i in np.argsort(-sizes, stable=True) if keys[i] not in ("", chosen))
            pair = (next(rest, ""), chosen)
            remedy = "correct it, name it with --missing, or give a heading or a total to --skip"
            cause = f"is a third outcome, among {has}: {remedy}"
        self.outcomes = tuple(labels[keys.index(key)] if key in found else "" for key in pair)
        meaning = {pair[0]: 0.0, pair[1]: 1.0, "": math.nan}
        values = np.array([meaning.get(key, math.inf) for key in keys])[codes]
        self._refuse(np.isinf(values), option, cause)
        return values

    def _labels(self, option: str) -> tuple[NDArray[np.intp], list[str]]:
        """Each row's place in the list of the column's labels, which are in order of appearance."""
        codes, cells = self.frame[option].factorize(use_na_sentinel=False)
        return codes, list(map(self._label, cells))

    def _label(self, cell: object) -> str:
        """A label, spelt so that 1 and 1.0 are the same, and empty if it is missing."""
        number = self.number(cell)
        if math.isinf(number):
            return " ".join(str(cell).split())
        return "" if math.isnan(number) else repr(number).removesuffix(".0")

    def number(self, cell: object) -> float:
        """A cell's number: nan if it is missing, and infinite if it is anything else."""
        if isinstance(cell, float):
            return math.nan if cell in self.missing_numbers else float(cell)
        text = str(cell).strip().replace("−", "-")
        if fold(text) in self.missing:
            return math.nan
        other = "," if self.decimal == "." else "."
        if self.table.decimal and GROUPED[self.decimal].fullmatch(text):
            text = text.replace(other, "")
        number = math.inf if other in text else _float(text.replace(self.decimal, "."))
        return math.nan if number in self.missing_numbers else number

    def _refuse(self, wrong: Mask, option: str, cause: str) -> None:
        if wrong.any():
            raise self.table.fault(option, int(wrong.argmax()), cause)


def _float(text: str) -> float:
    try:
        return math.inf if "_" in text or "nan" in text.lower() else float(text)
    except ValueError:
        return math.inf
