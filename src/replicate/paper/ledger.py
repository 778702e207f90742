"""The verdict on each printed number, held against the list in data/discrepancies.csv."""

import csv
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from replicate.paper.published import PrintedNumber, read_numbers, read_rows
from replicate.paper.slips import SLIPS, Formula

VERDICTS = ("match", "rounding", "discrepancy")
UNKNOWN = "no cause found"


@dataclass(frozen=True)
class Audit:
    number: PrintedNumber
    computed: float
    verdict: str
    slips: tuple[str, ...] = ()
    problem: str = ""  # why the ledger does not hold here

    @property
    def cause(self) -> str:
        if self.verdict != "discrepancy":
            return "x̄ or s² is printed rounded" if self.verdict == "rounding" else ""
        return "; ".join(SLIPS[name].cause for name in self.slips) or UNKNOWN


def judge(number: PrintedNumber, formula: Formula) -> tuple[float, str]:
    """The formula's value, and whether it gives the printed digits."""
    value = formula(number)
    if number.is_reached_by(value):
        return value, "match"
    reached = number.is_reached_by(value, *map(formula, number.corners()))
    return value, "rounding" if reached else "discrepancy"


def with_slips(names: Iterable[str]) -> Formula:
    """The function that computes a printed number as someone who made these slips would."""
    formula: Formula = PrintedNumber.compute
    for name in names:
        if name not in SLIPS:
            raise ValueError(f"data/discrepancies.csv names the slip {name!r}: use {list(SLIPS)}")
        formula = SLIPS[name].after(formula)
    return formula


def audit(number: PrintedNumber) -> Audit:
    """The verdict on one printed number, and any way in which it contradicts the list."""
    value, verdict = judge(number, PrintedNumber.compute)
    listed = read_rows("discrepancies.csv").get(number.id)
    slips = tuple(listed["slips"].split()) if listed else ()
    problem = ""
    if listed is None:
        if verdict == "discrepancy":
            problem = "is a discrepancy that data/discrepancies.csv does not list"
    elif verdict != "discrepancy":
        problem = "is listed as a discrepancy but no longer differs"
    elif listed["printed"] != number.printed:
        problem = f"is listed with the printed value {listed['printed']}"
    elif not math.isclose(value, float(listed["right"]), rel_tol=1e-9):
        problem = f"is listed with the right value {listed['right']}"
    elif slips and judge(number, with_slips(slips))[1] == "discrepancy":
        problem = "is not given back by its listed slips"
    if problem:
        problem = f"{number.id} (printed {number.printed}, computed {value:.10g}) {problem}"
    return Audit(number, value, verdict, slips, problem)


def build() -> list[Audit]:
    return [audit(number) for number in read_numbers()]


def problems(entries: Sequence[Audit]) -> list[str]:
    """Every reason why the whole ledger does not hold."""
    strays = read_rows("discrepancies.csv").keys() - {entry.number.id for entry in entries}
    return [entry.problem for entry in entries if entry.problem] + [
        f"{key} is listed as a discrepancy but is not published" for key in sorted(strays)
    ]


def count(entries: Sequence[Audit]) -> str:
    counts = Counter(entry.verdict for entry in entries)
    return f"{len(entries)} printed numbers: " + ", ".join(f"{counts[v]} {v}" for v in VERDICTS)


def write(entries: Sequence[Audit], out: Path, name: str) -> None:
    """Save the ledger or a table of it. Ten digits are the same on every processor; 17 are not."""
    varied = entries[0].number.part.varied if name.startswith("table") else ()
    heads = [parameter.replace("prior", "q") for parameter in varied]
    rows = [["id", *heads, "printed", "computed", "verdict", "cause"]]
    for entry in entries:
        direction = [f"{value:g}" for value in entry.number.direction[: len(varied)]]
        values = [entry.number.printed, f"{entry.computed:#.10g}".rstrip(".")]
        rows.append([entry.number.id, *direction, *values, entry.verdict, entry.cause])
    write_csv(out, name, rows)


def write_csv(out: Path, name: str, rows: Iterable[Sequence[str]]) -> None:
    path = out / "data" / "reproduced" / f"{name}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
