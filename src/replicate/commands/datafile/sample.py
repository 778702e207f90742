"""Turn the chosen columns into a sample: numbers or outcomes, differences, groups."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from replicate.commands.datafile.cells import Cells, Floats, Kind
from replicate.commands.datafile.table import Table


@dataclass(frozen=True)
class Group:
    """A group's label (None without `by`), its values, and any exposures or partners."""

    label: str | None
    values: Floats
    beside: Floats | None


@dataclass(frozen=True)
class Sample:
    """What was read from a file.

    Attributes
    ----------
    groups
        One group, or two with `by`. None is empty.
    column, header_line
        The column's name as the file spells it, and its line; None and 0 without a header.
    missing
        How many rows were left out for a missing cell.
    other_groups
        How many rows were left out for each label that is not in `groups`.
    """

    groups: tuple[Group, ...]
    column: str | None
    header_line: int
    missing: int
    other_groups: dict[str, int]


def read_sample(
    data: str | Path,
    column: str | None = None,
    *,
    kind: Kind = "numbers",
    decimal: str | None = None,
    success: str | None = None,
    minus: str | None = None,
    by: str | None = None,
    groups: Sequence[str] | None = None,
    exposure: str | None = None,
    paired: str | None = None,
) -> Sample:
    """Read a sample. The parameters are the command's options, which the errors name.

    Parameters
    ----------
    data, column
        A file, a pipe or "-" for standard input; and a column's name, unless it is the only one.
    kind
        What the cells hold. Outcomes become 1 and 0; counts are whole and not negative.
    decimal
        "." or ",", where the file leaves the decimal mark in doubt.
    success
        The outcome that counts as 1, unless they are 0/1, true/false or yes/no.
    minus, exposure, paired
        A column to subtract, row by row; a column of exposures; a second column of numbers.
    by, groups
        A column of labels, and two of them. The default is its only two, in ascending order.

    Raises
    ------
    ValueError
        With the file, the line and the cause, where the file is faulty or ambiguous.
    """
    if groups is not None and by is None:
        raise ValueError("--groups chooses among the labels of a column: add --by COLUMN")
    if success is not None and kind != "outcomes":
        raise ValueError(f"--success is for outcomes, and this model takes {kind}")
    given = {
        "--column": column,
        "--minus": minus,
        "--by": by,
        "--exposure": exposure,
        "--with": paired,
    }
    names = {option: name for option, name in given.items() if name is not None}
    with _as_file(data) as path:
        table = Table(path, names, decimal)
        cells = Cells(table, kind, success)
        values = cells.values("--column")
        if minus is not None:
            values = values - cells.values("--minus")
        beside = None if exposure is None else cells.exposures(values)
        beside = beside if paired is None else cells.values("--with")
        complete = ~np.isnan(values if beside is None else values + beside)
        members, others = ([(None, complete)], {}) if by is None else cells.groups(groups)

        found = []
        for label, member in members:
            if not (keep := member & complete).any():
                whose = "" if label is None else f" of the group {label!r}"
                raise ValueError(f"every row{whose} has a missing cell, so no values are left")
            found.append(Group(label, values[keep], None if beside is None else beside[keep]))
    kept = sum(len(group.values) for group in found)
    missing = len(values) - cells.empty_rows - sum(others.values()) - kept
    return Sample(tuple(found), table.name, table.header.line, missing, others)


@contextmanager
def _as_file(data: str | Path) -> Iterator[Path]:
    """A path that can be read more than once. Errors raised meanwhile get the source's name."""
    try:
        if data != "-" and Path(data).is_file():
            yield Path(data)
            return
        with (
            nullcontext(sys.stdin.buffer) if data == "-" else Path(data).open("rb") as stream,
            tempfile.TemporaryDirectory() as folder,
        ):
            with Path(folder, "copy").open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            yield Path(copy.name)
    except ValueError as error:
        raise ValueError(f"{'standard input' if data == '-' else data}: {error}") from None
