"""Make a plain text file of any source: a file, a pipe, or a workbook's sheet."""

import csv
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from replicate.applied.commands.datafile.layout import fold, listed

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}


@contextmanager
def as_text(
    data: str | Path, sheet: str | None, decimal: str | None
) -> Iterator[tuple[Path, str | None]]:
    """A text file that can be read more than once, and the sheet that it came from, if any.

    Errors raised meanwhile get the source's name.
    """
    source, path = "standard input" if data == "-" else data, Path(data)
    try:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "copy")
            if path.suffix.lower() in WORKBOOKS:
                sheet, *others = _copy_sheet(path, sheet, copy, decimal or ".")
                hint = f"; --sheet also takes {listed(others)}" if others else ""
                source = f"{data} (sheet {sheet!r}{hint})"
                yield copy, sheet
            elif sheet is not None:
                raise ValueError("--sheet is for a workbook, whose name ends in .xlsx")
            elif data != "-" and path.is_file():
                yield path, None
            else:
                stream = nullcontext(sys.stdin.buffer) if data == "-" else path.open("rb")
                with stream as pipe, copy.open("wb") as file:
                    shutil.copyfileobj(pipe, file)
                yield copy, None
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def _copy_sheet(workbook: Path, sheet: str | None, copy: Path, decimal: str) -> list[str]:
    """Write one sheet as text between tabs, and return its name and then the others'."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with workbook.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = book.sheet_names
            if not (found := [name for name in names if fold(name) == fold(sheet or names[0])]):
                raise ValueError(f"no sheet is named {sheet!r} (--sheet): it has {listed(names)}")
            chosen = book.get_sheet_by_name(found[0])
            rows, merged = chosen.to_python(skip_empty_area=False), chosen.merged_cell_ranges
    except CalamineError as error:
        raise ValueError(f"it cannot be read as a workbook ({error}): save it again") from None
    for corners in merged or []:
        _unmerge(rows, *corners)

    def text(cell: object) -> object:
        return repr(cell).removesuffix(".0").replace(".", decimal) if type(cell) is float else cell

    with copy.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(
            map(text, row) for row in rows
        )
    return sorted(names, key=lambda name: name != found[0])


def _unmerge(rows: list[list[Any]], first: tuple[int, int], last: tuple[int, int]) -> None:
    """A merged cell is in every row that it spans, and a label in every column, unless a title.

    So a heading over several columns names them all, and is never taken for the first alone.
    """
    (top, left), (bottom, right) = first, last
    if top >= len(rows) or left >= len(rows[top]):
        return
    cell = rows[top][left]
    is_title = left == 0 and not any(each != "" for each in rows[top][1:])
    if is_title or not isinstance(cell, str):
        right = left
    for row in rows[top : bottom + 1]:
        row[left : right + 1] = [cell] * len(row[left : right + 1])
