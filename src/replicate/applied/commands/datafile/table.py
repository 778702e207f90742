"""Have pandas read the chosen columns, after refusing the rows that it would misread silently.

pandas pads a short row, lets a stray quotation mark swallow rows, and cannot tell on which line
a cell is. So the `csv` module looks at the first, last and doubtful rows, and finds lines.
"""

import csv
import io
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, TextIO

from replicate.applied.commands.datafile import layout
from replicate.applied.commands.datafile.layout import Row

if TYPE_CHECKING:
    import pandas as pd

HEAD = 200  # rows
BLOCK = 1 << 16  # characters
TAIL = 20  # rows
UNDECODED: Final = "backslashreplace"  # which keeps labels in Windows-1252 apart


class Table:
    """The columns that `names` gives for each option; "--column" may be absent if there is one."""

    def __init__(
        self,
        path: Path,
        names: dict[str, str],
        decimal: str | None,
        separator: str = "",
        all_values: bool = False,
    ) -> None:
        """With `all_values`, a first line of 0 is known to be a value."""
        csv.field_size_limit(2**31 - 1)
        self.path, self.decimal = path, decimal
        with self._open() as file:
            lines = [_trimmed(line).strip() for line in islice(file, HEAD)]
        if "\0" in "".join(lines):
            raise ValueError("it is not plain text, and may be UTF-16: save it as CSV UTF-8")
        self.separator = separator or layout.find_separator(lines, decimal)
        with self._open() as file:
            head = list(islice(filter(_is_filled, self._rows(file, 0)), HEAD))
        if not head:
            raise ValueError("the file is empty")
        # As in pandas, a header that is one cell short means row names. Between commas it more
        # likely means decimal commas, so there it is refused.
        if self.separator != "," and max(map(layout.used_width, head)) == len(head[0].cells) + 1:
            head[0].cells.insert(0, "")

        if "--column" in names:
            self.header, self.index = layout.find_header(head, names), {}
        else:
            self.header, only = layout.find_only(head, all_values)
            self.index = {"--column": only}
        self.index |= {key: layout.find_column(self.header, key, names[key]) for key in names}
        if len(set(self.index.values())) < len(self.index):
            raise ValueError(f"{' and '.join(self.index)} must name different columns")
        self.name = layout.cell_at(self.header, self.index["--column"]) or None
        self.head = [row for row in head if row.line > self.header.line]
        if not self.head:
            raise ValueError(f"there are no values below the header on line {self.header.line}")
        self.width = max(len(self.head[0].cells), layout.used_width(self.header))
        if 0 < len(self.header.cells) < max(map(layout.used_width, self.head)):
            self.width = len(self.header.cells)

    def read(self, labels: set[str], decimal: str, missing: set[str]) -> tuple["pd.DataFrame", int]:
        """A column for each option, categorical for `labels`; and how many rows hold nothing."""
        import pandas as pd

        empty, tidy = self._check_rows()
        options = {index: option for option, index in self.index.items()}
        types: dict[Any, str] = {i: "S1" for i in range(self.width) if i not in options}
        # pandas uses every core only on a path, and without `usecols`. Other columns then cost a
        # byte a cell. Its `skiprows` miscounts where a quoted name holds a line break.
        whole = tidy and self.width <= 8 * len(options) and self.header.line <= 1
        exact: dict[str, Any] = {"float_precision": "round_trip"}  # always so from pandas 3.1
        with self._open(self.header.line) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            frame = pd.read_csv(
                self.path.absolute() if whole else file,
                skiprows=self.header.line if whole else 0,
                usecols=None if whole else list(options),
                names=range(self.width),
                index_col=False,
                dtype=types | {self.index[option]: "category" for option in labels & {*self.index}},
                compression=None,
                encoding_errors=UNDECODED,
                sep=self.separator,
                decimal=decimal,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=sorted(missing),
                **(exact if pd.__version__.startswith(("2.", "3.0")) else {}),
            )
        return frame[list(options)].rename(columns=options), empty

    def copy_without(self, labels: Sequence[str], copy: Path) -> int:
        """Copy the file with blank lines for the rows with one of the labels, and count them."""
        unwanted, count, done = set(map(layout.fold, labels)) - {""}, 0, self.header.line
        with (
            self._open() as lines,
            self._open(done) as file,
            copy.open("w", encoding="utf-8") as out,
        ):
            out.writelines(islice(lines, done))
            for row in self._rows(file, done):
                own, done = list(islice(lines, row.line - done)), row.line
                if unwanted & set(map(layout.fold, row.cells)):
                    own, count = ["\n"] * len(own), count + 1
                out.writelines(own)
        if not count:
            raise ValueError(f"no row has {layout.listed([*labels])} (--skip): correct the label")
        return count

    def fault(self, option: str, position: int, cause: str) -> ValueError:
        """The error for the cell at `position` in a column that `read` returned."""
        ((line, cells),) = self.rows(position, position + 1)
        return ValueError(f"line {line}: {cells[self.index[option]][:40]!r} {cause}")

    def rows(self, start: int, stop: int) -> list[Row]:
        """Some rows, by their positions in the columns that `read` returned."""
        with self._open(self.header.line) as file:
            return list(islice(self._rows(file, self.header.line), start, stop))

    def _check_rows(self) -> tuple[int, bool]:
        """Refuse a row of another length, and keep the last rows as `tail`.

        Return the number of empty rows, and whether pandas can take the file as it is: it
        stumbles on empty cells past the last column, and on old Mac line ends.
        """
        self.tail: deque[Row] = deque(maxlen=TAIL)
        empty = closing = 0
        tidy = self.separator != " "
        with self._open(self.header.line) as file:
            for row in self._doubtful_rows(file):
                self.tail.append(row)
                if not _is_filled(row):
                    empty, closing = empty + 1, closing + 1
                    tidy = tidy and len(row.cells) <= self.width
                elif len(row.cells) == self.width:
                    closing = 0
                elif len(row.cells) == 1 and " " in row.cells[0]:
                    raise ValueError(
                        f"line {row.line}: {row.cells[0][:40]!r} looks like a note, and not a row "
                        "of the table: delete it"
                    )
                else:
                    raise ValueError(
                        f"line {row.line}: expected {self.width} cells and found {len(row.cells)}: "
                        "look for a lost separator, a note, or a comma inside a number"
                    )
            tidy = tidy and file.newlines in ("\n", "\r\n")
        return closing if self.width == 1 else empty, tidy  # a gap in one column is a missing value

    def _doubtful_rows(self, file: TextIO) -> Iterator[Row]:
        """The last rows, and those of each block whose punctuation is not that of full rows."""
        bare = self.separator * (self.width - 1) + "\n"
        text = bytes(set(range(256)) - set(f'{self.separator}"\n'.encode()))
        line, near_end = self.header.line, self.path.stat().st_size - BLOCK
        while block := file.read(BLOCK) + file.readline():
            marks = block.encode().translate(None, text).replace(b'""', b"")
            marks = re.sub(rb'"[^"\n]*"', b"", marks)
            count = len(marks) // len(bare)
            has_empty = self.width > 1 and f"\n{bare}" in f"\n{block}"
            if marks == bare.encode() * count and not has_empty and file.buffer.tell() < near_end:
                line += count
                continue
            lines = list(io.StringIO(block))
            end = line + len(lines)
            for row in self._rows(chain(lines, file), line):  # quotes may run on past the block
                yield row
                if (line := row.line) >= end:
                    break

    def _open(self, after: int = 0) -> TextIO:
        file = self.path.open(encoding="utf-8-sig", errors=UNDECODED)
        deque(islice(file, after), maxlen=0)
        return file

    def _rows(self, lines: Iterable[str], after: int) -> Iterator[Row]:
        """The rows in some lines of the file, numbered as if `after` lines came before them."""
        reader = csv.reader(
            map(_trimmed, lines), delimiter=self.separator, skipinitialspace=True, strict=True
        )
        line = after
        try:
            for cells in reader:
                line = after + reader.line_num
                yield Row(line, [cell.strip() for cell in cells])
        except csv.Error as error:
            raise ValueError(f"line {line + 1}: check the quotation marks ({error})") from None


def _trimmed(line: str) -> str:
    return line.strip(" \n") + "\n"


def _is_filled(row: Row) -> bool:
    return any(row.cells) or row.cells == [""]  # a lone "" is how programs write a missing value
