"""Turn the chosen columns into a sample: numbers or outcomes, differences, groups."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from replicate.applied.commands.datafile import shapes, summaries
from replicate.applied.commands.datafile.cells import Cells, Floats, Kind, Mask
from replicate.applied.commands.datafile.source import as_text
from replicate.applied.commands.datafile.table import Table

MOST_OBSERVATIONS = 50_000_000  # that a column of frequencies may stand for


@dataclass(frozen=True)
class Group:
    """A group's label (None without `by`), its values, and any exposures, trials or partners."""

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
    missing, missing_cells
        How many rows were left out for a missing cell, and how many such each column has.
    other_groups
        How many rows were left out for each label that is not in `groups`.
    outcomes, sheet
        The labels of a failure and of a success, if they occur; and a workbook's sheet.
    skipped
        How many rows were left out by their label.
    """

    groups: tuple[Group, ...]
    column: str | None
    header_line: int
    missing: int
    missing_cells: dict[str, int]
    other_groups: dict[str, int]
    outcomes: tuple[str, ...]
    sheet: str | None
    skipped: int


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
    count: str | None = None,
    trials: str | None = None,
    failures: str | None = None,
    missing: Sequence[str] = (),
    skip: Sequence[str] = (),
    sheet: str | None = None,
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
    count, trials, failures
        A column of each row's frequency, or "1"; and for counts of successes, one of the others.
    by, groups
        A column of labels, and one or two of them. The default is its only two, in ascending order.
    missing, skip, sheet
        Further codes for a missing value; labels of rows to leave out; and a workbook's sheet.

    Raises
    ------
    ValueError
        With the file, the line and the cause, where the file is faulty or ambiguous.
    """
    if groups is not None and by is None:
        raise ValueError("--groups chooses among the labels of a column: add --by COLUMN")
    if trials or failures:
        if count not in (None, "1") or success or (trials and failures):
            raise ValueError("give only one of --trials, --failures, and --count or --success")
        kind = "counts"
    if failures and summaries.names_a_total(failures):
        raise ValueError(
            f"--failures {failures!r} looks like a total: give it to --trials or, if it does count "
            'failures, name it by its place, such as "#3"'
        )
    if success is not None and kind != "outcomes":
        raise ValueError(f"--success is for outcomes, and this model takes {kind}")
    given = {"column": column, "minus": minus, "by": by, "exposure": exposure, "with": paired}
    given |= {"count": None if count == "1" else count, "trials": trials, "failures": failures}
    names = {f"--{option}": name for option, name in given.items() if name is not None}
    with as_text(data, sheet, decimal) as (path, sheet), tempfile.TemporaryDirectory() as folder:
        settings = names, decimal, "\t" if sheet else "", count == "1"
        table, skipped = Table(path, *settings), 0
        if skip:
            skipped = table.copy_without(skip, path := Path(folder, "copy"))
            table = Table(path, *settings)
        cells = Cells(table, kind, success, missing, decimal or ("." if sheet else None))
        if by is not None:
            shapes.refuse_labels_written_once(table, "--by")
        if kind == "outcomes" and "--count" in names:
            shapes.refuse_labels_written_once(table, "--column")
        first = values = cells.values("--column")
        if not (count or trials or failures):
            shapes.refuse_table_of_counts(cells)
        if minus is not None:
            values = values - cells.values("--minus")
        beside = None if exposure is None else cells.exposures(values)
        beside = beside if paired is None else cells.values("--with")
        beside = cells.trials(values) if trials or failures else beside
        times = cells.counts("--count") if "--count" in names else None
        complete = ~np.any([np.isnan(x) for x in (values, beside, times) if x is not None], axis=0)
        members, others = ([(None, complete)], {}) if by is None else cells.groups(groups)
        kept = [member & complete for _, member in members]
        if times is not None and kind == "outcomes":
            summaries.refuse_total_as_failure(
                cells, bool(skipped) or not complete[~np.isnan(times)].all()
            )
        if groups is None and (times is not None or trials or failures):
            summaries.refuse_total_as_group([label for label, _ in members if label])
        if times is not None:  # the rows of a total repeat the values of those that it sums
            alike = [
                keep & (first == each) for keep in kept for each in np.unique(first[keep])[:20]
            ]
            summaries.refuse_summaries(cells, "--count", times, alike)
        elif kind != "outcomes" and count != "1":
            summaries.refuse_summaries(cells, "--column", first, kept)
        found = [
            _group(label, keep, values, beside, times)
            for (label, _), keep in zip(members, kept, strict=True)
        ]
    left_out = (
        len(values) - cells.empty_rows - sum(others.values()) - sum(map(np.count_nonzero, kept))
    )
    left = int(left_out), cells.missing_cells() if left_out else {}, others
    return Sample(
        tuple(found), table.name, table.header.line, *left, cells.outcomes, sheet, skipped
    )


def _group(
    label: str | None, keep: Mask, values: Floats, beside: Floats | None, times: Floats | None
) -> Group:
    """The rows to keep, each as many times as it occurs."""
    if times is not None and times[keep].sum() > MOST_OBSERVATIONS:
        raise ValueError(f"--count adds up to over {MOST_OBSERVATIONS:,}: give summary statistics")
    rows = keep if times is None else np.flatnonzero(keep).repeat(times[keep].astype(int))
    if not (chosen := values[rows]).size:
        whose = "" if label is None else f" of the group {label!r}"
        raise ValueError(f"every row{whose} has a missing cell or a count of 0, so none is left")
    return Group(label, chosen, None if beside is None else beside[rows])
