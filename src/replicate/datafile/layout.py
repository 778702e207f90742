"""Work out from a file's first rows how it was saved: separator, header and decimal mark."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

Row = tuple[int, list[str]]  # a line number and its cells

HEAD_ROWS = 200
OUTCOME_WORDS = ({"no": 0.0, "yes": 1.0}, {"false": 0.0, "true": 1.0})
NOT_NAMES = {"na", "n/a", "n.a.", "nan", "null", "none", "missing", "inf", "infinity"}
NOT_NAMES.update(*OUTCOME_WORDS)
COMMA_NUMBER = re.compile(r"[-+−]?\d+,\d+([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = {  # by the decimal mark
    ".": re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+−]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


@dataclass(frozen=True)
class Layout:
    """Where a column is in a file, and how its cells are spelt."""

    separator: str
    name: str | None
    header_line: int  # 0 if there is no header
    width: int
    index: int
    decimal: str
    grouped: bool  # whether the other mark may separate thousands
    binary: bool
    words: dict[str, float]  # empty if the cells are numbers

    def value(self, cell: str) -> float:
        cell = cell.strip()
        if not cell:
            raise ValueError("the cell is empty: fill it in, or delete the row")
        if self.words:
            if cell.lower() not in self.words:
                raise ValueError(f"{cell[:40]!r} is not {' or '.join(self.words)}, as above it")
            return self.words[cell.lower()]
        if self.grouped and GROUPED[self.decimal].fullmatch(cell):
            cell = cell.replace("," if self.decimal == "." else ".", "")
        value = _number(cell, self.decimal)
        if self.binary and value not in (0, 1):
            raise ValueError(f"{cell[:40]!r} is not 0 or 1: use 0/1, true/false or yes/no")
        if not math.isfinite(value):
            raise ValueError(
                f"{cell[:40]!r} is not a finite number with the decimal mark {self.decimal!r} "
                "and no units: correct it, or for thousands separators name the --decimal mark"
            )
        return value


def find_layout(data: bytes, name: str | None, binary: bool, decimal: str | None) -> Layout:
    if b"\0" in data:
        raise ValueError("this is not UTF-8 text (a workbook, or UTF-16?): save it as CSV UTF-8")
    separator = _separator(data, decimal)
    head = list(islice(filled_rows(data, separator), HEAD_ROWS))
    if not head:
        raise ValueError("the file is empty")
    header, index = _find_only(head) if name is None else _find_named(head, name)
    header_line, names = header or (0, [])
    head = [row for row in head if row[0] > header_line]
    if not head:
        raise ValueError(f"there are no values below the header on line {header_line}")

    first = head[0][1]
    overflows = header and _used_width(first) > len(names)
    spelt = (pair for pair in OUTCOME_WORDS if binary and _cell(first, index).lower() in pair)
    return Layout(
        separator=separator,
        name=_cell(names, index) if header else None,
        header_line=header_line,
        width=len(names) if overflows else max(len(first), _used_width(names)),
        index=index,
        decimal=decimal or _decimal(head, index, separator),
        grouped=decimal is not None,
        binary=binary,
        words=next(spelt, {}),
    )


def text_lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace")


def filled_rows(data: bytes, separator: str) -> Iterator[Row]:
    """The rows that hold anything. A lone "" is kept: it is how programs write a missing value."""
    stripped = (line.strip(" \n") + "\n" for line in text_lines(data))
    reader = csv.reader(stripped, delimiter=separator, skipinitialspace=True, strict=True)
    line = 0
    try:
        for cells in reader:
            if "".join(cells).strip() or cells == [""]:
                yield reader.line_num, cells
            line = reader.line_num
    except csv.Error as error:
        raise ValueError(f"line {line + 1}: check the quotation marks ({error})") from None


def _separator(data: bytes, decimal: str | None) -> str:
    """The separator that splits the most lines evenly. A single column gets a tab."""
    head = [line.strip()[:10_000] for line in islice(text_lines(data), HEAD_ROWS)]
    lines = list(filter(None, head))
    commas = [line for line in lines if "," in line]
    if commas and all(map(COMMA_NUMBER.fullmatch, commas)) and decimal != ".":
        if decimal is None:
            raise ValueError(
                f"line {head.index(commas[0]) + 1}: the comma in {commas[0]!r} could be a decimal "
                "mark or a separator: pass --decimal , or else name every column in a header"
            )
        return "\t"

    def even_lines(separator: str) -> int:
        widths = Counter(len(next(csv.reader([line], delimiter=separator))) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max("\t;|,", key=even_lines)
    return best if 2 * even_lines(best) >= len(lines) else "\t"


def _find_named(head: list[Row], name: str) -> tuple[Row, int]:
    """The first row that has `name` as a cell, in that case if possible, and the cell's index."""
    for line, cells in head if _is_name(name) else head[:1]:
        found = [i for i, cell in enumerate(cells) if cell.strip() == name.strip()]
        found = found or [i for i, cell in enumerate(cells) if _fold(cell) == _fold(name)]
        if len(found) > 1:
            raise ValueError(f"line {line}: {len(found)} columns are named {name!r}: rename one")
        if found and (len(cells) == 1 or any(map(_is_name, cells))):
            return (line, cells), found[0]
    line, cells = _widest(head)
    hint = "; save the file as CSV UTF-8" * ("\ufffd" in "".join(cells))
    raise ValueError(f"no column is named {name!r}: line {line} has {_listed(cells)}{hint}")


def _find_only(head: list[Row]) -> tuple[Row | None, int]:
    """The header, if there is one, and the index of a file's only column."""
    line, cells = _widest(head)
    used = [i for i, cell in enumerate(cells) if cell.strip()] or [0]
    if len(used) > 1:
        raise ValueError(
            f"line {line} has {len(used)} cells ({_listed(cells)}): choose a column with "
            "--column NAME, which needs a header row"
        )
    index = used[0]
    column = [(line, _cell(cells, index)) for line, cells in head]
    above = list(takewhile(lambda row: not _is_value(row[1]), column))
    if not above:
        return None, index
    line, first = above[0]
    if 1 < len(above) < len(column) and _is_name(above[-1][1]):
        raise ValueError(
            f"line {line}: {first[:40]!r} looks like a title above the header on line "
            f"{above[-1][0]}: delete it, or name the column with --column"
        )
    if not _is_name(first) or re.search(r"\b\d", first):
        raise ValueError(
            f"line {line}: {first[:40]!r} could be a header or a faulty value: "
            "name it with --column, or correct it"
        )
    return head[0], index


def _decimal(head: list[Row], index: int, separator: str) -> str:
    """The decimal mark, unless the marks in the column could all be thousands separators."""
    column = [(line, _cell(cells, index)) for line, cells in head]
    marked = [(line, cell) for line, cell in column if "," in cell or "." in cell]
    if not marked:
        return "."
    line, first = marked[0]
    mark = "," if "," in first else "."
    # A point is in doubt only in a semicolon file, or beside bare hundreds as in 850, 1.070.
    hundreds = any(re.fullmatch(r"[-+−]?[1-9]\d\d", cell) for _, cell in column)
    doubtful = mark == "," or separator == ";" or hundreds
    if doubtful and all(THOUSANDS.fullmatch(cell) for _, cell in marked):
        raise ValueError(
            f"line {line}: the {mark!r} in {first!r} could mark decimals or thousands: "
            f"pass --decimal {mark} for decimals, or --decimal {',.'[mark == ',']} for thousands"
        )
    return mark


def _number(cell: str, decimal: str) -> float:
    if "_" in cell or (decimal == "," and "." in cell):
        return math.nan
    try:
        return float(cell.replace(decimal, ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _is_name(cell: str) -> bool:
    return bool(re.match(r"[%\s]*[^\W\d]", cell)) and _fold(cell) not in NOT_NAMES


def _is_value(cell: str) -> bool:
    spelt = any(cell.lower() in pair for pair in OUTCOME_WORDS)
    return spelt or math.isfinite(_number(cell.replace(",", "."), "."))


def _fold(name: str) -> str:
    return " ".join(name.casefold().split())


def _cell(cells: list[str], index: int) -> str:
    return cells[index].strip() if index < len(cells) else ""


def _used_width(cells: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if cell.strip()), default=0)


def _widest(head: list[Row]) -> Row:
    return max(head, key=lambda row: _used_width(row[1]))


def _listed(cells: list[str]) -> str:
    return ", ".join(repr(cell[:40]) for cell in cells[:12]) + ", ..." * (len(cells) > 12)
