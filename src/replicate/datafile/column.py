"""Read a column's values.

`_read_rows` defines what a file means. A large file goes through pandas first, and comes
back to `_read_rows` if anything in it is irregular.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from replicate.datafile.layout import Layout, filled_rows, find_layout, text_lines

LARGE = 1 << 20  # bytes; below this, importing pandas costs more than it saves
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """The values of a column, its name and the line of its header (None and 0 without one)."""

    values: NDArray[np.float64]
    name: str | None
    header_line: int


def read_column(
    path: str | Path, name: str | None = None, *, binary: bool = False, decimal: str | None = None
) -> Column:
    """Read the column called `name`, or the file's only column.

    With `binary`, the cells are 0/1, true/false or yes/no. `decimal` ("." or ",") is needed
    only where the file leaves the decimal mark in doubt.
    """
    data = Path(path).read_bytes()
    try:
        layout = find_layout(data, name, binary, decimal)
        values = _read_quickly(Path(path), data, layout) if len(data) > LARGE else None
        if values is None:
            values = np.fromiter(_read_rows(data, layout), float)
        _refuse_summary_row(data, layout, len(values))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Column(values, layout.name, layout.header_line)


def _read_rows(data: bytes, layout: Layout) -> Iterator[float]:
    for line, cells in filled_rows(data, layout.separator):
        if line <= layout.header_line:
            continue
        try:
            if len(cells) < layout.width or "".join(cells[layout.width :]).strip():
                raise ValueError(
                    f"expected {layout.width} cells and found {len(cells)}: look for a missing "
                    "cell, a note, or a comma inside a number that was taken for a separator"
                )
            yield layout.value(cells[layout.index])
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None


def _read_quickly(path: Path, data: bytes, layout: Layout) -> NDArray[np.float64] | None:
    """What `_read_rows` would return, or None if the file is not plainly regular."""
    import pandas as pd

    raw_lines = io.TextIOWrapper(io.BytesIO(data), "latin-1", newline="")  # a character a byte
    start = sum(map(len, islice(raw_lines, layout.header_line)))
    stream = io.BytesIO(data)
    stream.seek(start)
    # pandas reads a path on several cores, but counts the lines above a header in its own way.
    by_path = layout.header_line <= 1 and path.is_file()
    types: Any = dict.fromkeys(range(layout.width), "S1")
    types[layout.index] = "category" if layout.words else "float64"
    try:
        table = pd.read_csv(
            path.absolute() if by_path else stream,
            skiprows=layout.header_line if by_path else 0,
            compression=None,
            sep=layout.separator,
            decimal=layout.decimal,
            header=None,
            dtype=types,
            na_filter=False,
        )
        column = table[layout.index]
        if layout.words:
            column = column.map(lambda word: layout.value(str(word)))
        values = column.to_numpy(float)
    except (ValueError, KeyError):
        return None
    # pandas pads a short row and lets a stray quotation mark swallow rows; a count shows both.
    separators = len(values) * (layout.width - 1)
    if separators and data.count(layout.separator.encode(), start) != separators:
        return None
    valid = (values == 0) | (values == 1) if layout.binary else np.isfinite(values)
    return values if table.shape[1] == layout.width and valid.all() else None


def _refuse_summary_row(data: bytes, layout: Layout, count: int) -> None:
    """A spreadsheet's closing total or mean is not an observation."""
    lines = list(filter(str.strip, text_lines(data[-4096:])))[-count:]
    cells = [[cell.strip('" \n') for cell in line.split(layout.separator)] for line in lines]
    labels = Counter(cell for row in cells for cell in row if SUMMARY.fullmatch(cell))
    for back, row in enumerate(reversed(cells[-4:])):
        if label := next((cell for cell in row if labels[cell] == 1), None):
            line = [i for i, text in enumerate(text_lines(data), 1) if text.strip()][-1 - back]
            raise ValueError(f"line {line}: {label!r} marks a summary, not data: delete the row")
