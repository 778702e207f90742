"""Ask about a table whose rows may not be one observation each, or may borrow their labels."""

import math
from itertools import pairwise

import numpy as np

from replicate.applied.commands.datafile.cells import Cells, Floats
from replicate.applied.commands.datafile.layout import cell_at, fold
from replicate.applied.commands.datafile.table import Table

FREQUENCIES = {"freq", "frequency"}
COUNTS = FREQUENCIES | {"n", "count", "counts", "number"}  # which a covariate may be called too


def refuse_labels_written_once(table: Table, option: str) -> None:
    """Ask, if a column's blank cells may stand for the label above them."""
    labels = [cell_at(row, table.index[option]) for row in table.head]
    repeated = any(label and label == following for label, following in pairwise(labels))
    if labels[0] and not repeated and labels.count("") >= len(labels) / 4:
        place = labels.index("")
        raise ValueError(
            f"line {table.head[place].line}: is the blank {option} cell missing, or "
            f"{labels[place - 1]!r} as above? Write the label in every row, or NA if it is "
            "missing. To leave out rows of totals, give their labels to --skip"
        )


def refuse_table_of_counts(cells: Cells) -> None:
    """Ask, if a column that was not named seems to say how often each row occurs."""
    table, outcomes = cells.table, cells.kind == "outcomes"
    rows = [row for row in table.head if cell_at(row, table.index["--column"])]
    if len(rows) < 2:
        return
    columns = {i: [fold(cell_at(row, i)) for row in rows] for i in range(table.width)}
    for index in sorted(columns.keys() - table.index.values()):
        name, numbers = cell_at(table.header, index), np.array([*map(cells.number, columns[index])])
        if not all(each >= 0 and each.is_integer() for each in numbers.tolist()):
            continue
        if numbers.max() < 2 or (np.diff(numbers) == 1).all():  # a flag, or the rows' numbers
            continue
        labels = [
            other
            for i, other in columns.items()
            if i != index and (i in table.index.values() or len({*other}) <= len(rows) / 2)
        ]
        if len({*zip(*labels, strict=True)}) < len(rows):
            continue
        if outcomes:
            listed = math.prod(len({*other}) for other in labels) <= 2 * len(rows)
        else:
            listed = _lists_values(cells, columns, fold(name) in COUNTS, len(labels))
        if listed or fold(name) in FREQUENCIES:
            trials = (
                f", --trials {name!r} if it is the trials behind each count" if outcomes else ""
            )
            raise ValueError(
                f"this looks like a table of counts: add --count {name!r} if that is how often "
                f"each row occurs{trials}, or --count 1 if each row is one observation. If each "
                "column is a group, give both to --count"
            )


def _lists_values(cells: Cells, columns: dict[int, list[str]], named: bool, labels: int) -> bool:
    """Whether each group's values are in order, as a table of frequencies lists them.

    That needs more, of a short list: no further columns, and a name like a count's or even steps.
    """
    index = cells.table.index
    values: Floats = np.array([*map(cells.number, columns[index["--column"]])])
    groups = np.array(columns[index["--by"]] if "--by" in index else [""] * len(values))
    steps = np.concatenate([np.diff(values[groups == each]) for each in np.unique(groups)])
    if len(steps) < 2 or not (np.all(steps > 0) or np.all(steps < 0)):
        return False
    alone = len(columns) == labels + 1
    if named:
        return alone or len(steps) > 3
    return bool(alone and len(steps) > 2 and np.ptp(steps) == 0)
