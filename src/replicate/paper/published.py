"""The paper's numbers as printed, and the inputs that each was computed from."""

import csv
import itertools
import math
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from typing import Self

from replicate.paper import ROOT
from replicate.paper.parts import PARTS, Pair, PaperPrior, Values

ROUNDED = ("mean", "variance")  # the paper prints these statistics to four decimals
HALF_STEP = 0.00005


@dataclass(frozen=True)
class PrintedNumber:
    """One printed number."""

    id: str
    place: str
    part: PaperPrior
    data: Values
    quantity: str  # tail, worst-case, maximum (over the family of Q) or ratio
    direction: Pair
    printed: str

    def compute(self) -> float:
        part, data = self.part, self.data
        if self.quantity == "tail":
            return math.exp(part.log_tail_probability(data))
        if self.quantity == "worst-case":
            return math.exp(part.log_worst_case(data, *part.prior.values()))
        # The maximum of (10) is reached as Q shrinks to a point at x̄.
        direction = (data["mean"], 0) if self.quantity == "maximum" else self.direction
        return math.exp(part.log_marginal_ratio(data, direction))

    def corners(self) -> list[Self]:
        """The same number at each extreme of the statistics that round to the printed ones."""
        choices = [
            (value - HALF_STEP, value + HALF_STEP) if name in ROUNDED else (value,)
            for name, value in self.data.items()
        ]
        corners = (dict(zip(self.data, c, strict=True)) for c in itertools.product(*choices))
        return [replace(self, data=data) for data in corners]

    @property
    def last_place(self) -> int:
        """The power of ten of the last printed digit."""
        return int(Decimal(self.printed).as_tuple().exponent)

    def is_reached_by(self, *values: float) -> bool:
        """Whether something between the least and greatest of `values` has the printed digits."""
        half = 0.5 * 10.0**self.last_place
        return min(values) - half <= float(self.printed) <= max(values) + half

    def format(self, value: float) -> str:
        """`value` with as many digits as the paper gives."""
        if "e" in self.printed:
            return f"{Decimal(value):.{len(Decimal(self.printed).as_tuple().digits) - 1}e}"
        return f"{value:.{-self.last_place}f}"


def read_rows(name: str) -> dict[str, dict[str, str]]:
    """The rows of a file in data/, by id."""
    rows: dict[str, dict[str, str]] = {}
    with (ROOT / "data" / name).open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, restval=""):
            if rows.setdefault(row["id"], row) is not row:
                raise ValueError(f"data/{name} has {row['id']} twice: remove one")
    return rows


def read_numbers() -> list[PrintedNumber]:
    numbers = []
    for key, row in read_rows("published.csv").items():
        try:
            Decimal(row["printed"])
            data = {k: float(v) for k, v in (pair.split("=") for pair in row["data"].split())}
            direction = tuple(map(float, row["direction"].split()))
            part = PARTS[row["part"]]
        except (InvalidOperation, KeyError, ValueError) as error:
            raise ValueError(f"data/published.csv: cannot read the row {key}") from error
        numbers.append(
            PrintedNumber(key, row["place"], part, data, row["quantity"], direction, row["printed"])
        )
    return numbers
