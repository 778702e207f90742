"""Work out from a file's first rows how it was saved: separator, header and decimal mark."""

import csv
import re
import unicodedata
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

OUTCOMES = [("0", "1"), ("false", "true"), ("no", "yes")]
NOT_NAMES = {"n.a.", "none", "missing", "inf", "infinity"}
NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
PLACE = re.compile(r"#[1-9]\d*")  # of a column, for one without a heading of its own


class Row(NamedTuple):
    """The line on which a row ends, and its cells."""

    line: int
    cells: list[str]


# The codes that pandas documents, and the full stop of SAS and Stata. "None" is too often a label.
MISSING_CODES = frozenset(
    {"", ".", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "NaN", "nan", "-NaN", "-nan"}
    | {"#NA", "#N/A", "#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that splits the most rows evenly. A single column gets a tab."""
    commas = [line for line in lines if "," in line.rstrip(",")]
    if commas and all(map(NUMBER.fullmatch, commas)):
        if decimal == "," or (decimal and all(map(THOUSANDS.match, commas))):
            return "\t"
        if decimal is None and "." not in "".join(commas):
            raise ValueError(
                f"line {lines.index(commas[0]) + 1}: the comma in {commas[0]!r} could be a decimal "
                "mark or a separator: pass --decimal , for the first, or --decimal . for the second"
            )

    def evenness(separator: str) -> float:
        widths = Counter(map(len, csv.reader(filter(None, lines), delimiter=separator)))
        return max((n / widths.total() for width, n in widths.items() if width > 1), default=0)

    as_r_writes = any(re.match(r'"[^"]*" +[^\s,;|]', line) for line in lines)
    best = max("\t;| ," if as_r_writes else "\t;|,", key=evenness)
    return best if evenness(best) >= 0.5 else "\t"


def find_header(head: list[Row], names: dict[str, str]) -> Row:
    """The first row that has every option's column, or else the first that has one of them.

    One that holds nothing else may be a title.
    """
    named = {option: name for option, name in names.items() if not PLACE.fullmatch(name)}
    if not named:
        raise ValueError(
            "the header is found by its names: give at least one column by its heading"
        )
    option, name = max(named.items(), key=lambda each: _is_name(each[1]))
    wanted = set(map(fold, named.values()))

    def is_unlikely(row: Row) -> tuple[bool, bool]:
        return not wanted <= set(map(fold, row.cells)), used_width(row) == 1

    for row in sorted(head if _is_name(name) else head[:1], key=is_unlikely):
        found = [fold(cell) for cell in row.cells if cell]
        numbered = found == [str(i) for i in range(len(found))]  # as pandas leaves them
        if fold(name) in found and (len(found) == 1 or numbered or any(map(_is_name, found))):
            return row
    raise _no_column(max(head, key=used_width), option, name)


def find_column(header: Row, option: str, name: str) -> int:
    """The index of the column called `name`, in that case if possible; or of one such as "#2"."""
    found = [i for i, cell in enumerate(header.cells) if cell == name.strip()]
    found = found or [i for i, cell in enumerate(header.cells) if fold(cell) == fold(name)]
    if len(found) > 1:
        raise ValueError(
            f"line {header.line}: {len(found)} columns are named {name!r}: rename one, or give "
            f"its place, {option} {_places(found)}"
        )
    if not found and PLACE.fullmatch(name) and int(name[1:]) <= len(header.cells):
        return int(name[1:]) - 1
    if not found:
        raise _no_column(header, option, name)
    return found[0]


def find_only(head: list[Row], all_values: bool) -> tuple[Row, int]:
    """The header of a file's only column (line 0 if it has none), and its index."""
    widest = max(head, key=used_width)
    index = max(used_width(widest) - 1, 0)
    first, *rest = cells = [cell_at(row, index) for row in head]
    indexed = any(any(row.cells[:index]) for row in head)
    if any(widest.cells[:index]) or (indexed and not _is_name(first) and first != "0"):
        raise ValueError(
            f"line {widest.line} has {len(widest.cells)} cells ({listed(widest.cells)}): "
            "choose a column with --column NAME, which needs a header row"
        )
    words = [cell for cell in cells if not (NUMBER.fullmatch(cell) or _is_code(cell))]
    filled = [row for row in head if cell_at(row, index)]
    above = list(takewhile(lambda row: words.count(row.cells[index]) == 1, filled))  # labels recur
    if 1 < len(above) == len(words) < len(filled) and _is_name(words[-1]):
        raise ValueError(
            f"line {above[0].line}: {words[0][:40]!r} looks like a title above the header on line "
            f"{above[-1].line}: delete it, or name the column with --column"
        )
    others = set(map(fold, rest)) - set(map(fold, MISSING_CODES))
    if first == "0" and (indexed or not all_values):
        raise ValueError(
            f"line {head[0].line}: '0' could be a header or a value: if it is the header that "
            "pandas writes, add --column 0; if a value, add --count 1"
        )
    other_label = len(others) == 1 and _is_name(*others)  # above a single label
    if above and (other_label or not _is_name(first) or re.search(r"\b\d", first)):
        raise ValueError(
            f"line {head[0].line}: {first[:40]!r} could be a header or a value: "
            "if a header, name it with --column; if a value, put a header above it"
        )
    return head[0] if above else Row(0, []), index


def find_decimal(cells: list[tuple[int, str]], separator: str) -> str:
    """The decimal mark of these lines' cells, unless all their marks could separate thousands."""
    marked = [(line, cell) for line, cell in cells if re.search(r"[.,]\d|\d[.,]", cell)]
    if not marked:
        return "."
    line, first = marked[0]
    mark = "," if "," in first else "."
    # A point is in doubt only in a semicolon file, or beside bare hundreds as in 850, 1.070.
    hundreds = any(re.fullmatch(r"[-+−]?[1-9]\d\d", cell) for _, cell in cells)
    doubtful = mark == "," or separator == ";" or hundreds
    if doubtful and all(THOUSANDS.fullmatch(cell) for _, cell in marked):
        raise ValueError(
            f"line {line}: the {mark!r} in {first!r} could mark decimals or thousands: "
            f"pass --decimal {mark} for decimals, or --decimal {',.'[mark == ',']} for thousands"
        )
    return mark


def fold(text: str) -> str:
    """A text without its letter case, its extra spaces and its choice of Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def cell_at(row: Row, index: int) -> str:
    """A row's cell, which is empty if the row is too short."""
    return row.cells[index] if index < len(row.cells) else ""


def used_width(row: Row) -> int:
    """The number of cells up to the last that holds anything."""
    return max((i + 1 for i, cell in enumerate(row.cells) if cell), default=0)


def listed(cells: list[str]) -> str:
    """The first few cells, for a message."""
    shown = ", ".join(repr(cell[:40]).replace("\\\\x", "\\x") for cell in cells[:12])
    return f"{shown}, ..." if len(cells) > 12 else shown


def _is_code(cell: str) -> bool:
    """Whether it is a usual outcome, or stands for a missing value."""
    return fold(cell) in {*map(fold, MISSING_CODES), *sum(OUTCOMES, ())}


def _is_name(cell: str) -> bool:
    return (
        bool(re.match(r"[%\s]*[^\W\d]", cell))
        and fold(cell) not in NOT_NAMES
        and not _is_code(cell)
    )


def _no_column(row: Row, option: str, name: str) -> ValueError:
    hint = ""
    if unnamed := [i for i, cell in enumerate(row.cells[: used_width(row)]) if not cell]:
        hint = f". For a column without a heading, give its place, {option} {_places(unnamed)}"
    return ValueError(
        f"no column is named {name!r} ({option}): line {row.line} has {listed(row.cells)}{hint}"
    )


def _places(indices: list[int]) -> str:
    return " or ".join(f'"#{index + 1}"' for index in indices[:4])
