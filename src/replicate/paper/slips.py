"""The slips that turn a right value into the printed one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from scipy import stats

from replicate.paper.published import PrintedNumber, read_numbers

Formula = Callable[[PrintedNumber], float]


@dataclass(frozen=True)
class Slip:
    """A slip in a formula, or a guess: a change of digits that is fitted to the printed ones."""

    cause: str
    make: Callable[[PrintedNumber, Formula], float]

    @property
    def is_guess(self) -> bool:
        return self.cause.startswith("perhaps")

    def after(self, formula: Formula) -> Formula:
        """The formula as followed by someone who makes this slip."""
        return lambda number: self.make(number, formula)


def _one_sided(number: PrintedNumber, _: Formula) -> float:
    predictive = number.part.predictive(number.data, *number.part.prior.values())
    return float(predictive.sf(number.data["successes"] - 1))


def _misprinted_scale(number: PrintedNumber, _: Formula) -> float:
    """The tail (12) or the mean's factor of (13), with σ̃² as the paper prints it."""
    n, mean = number.data["n"], number.data["mean"]
    centre, tau2, shape, rate = number.part.prior.values()
    df, squares = n + 2 * shape - 1, 2 * rate + (n - 1) * number.data["variance"]

    def scale(tau2: float) -> float:
        return math.sqrt((tau2 * (n * tau2 + 1) * squares + 1) / (n * tau2 * df))

    if number.quantity == "tail":
        return float(2 * stats.t.sf(abs(mean - centre), df, 0, scale(tau2)))
    rival = stats.t.pdf(mean, df, number.direction[0], scale(number.direction[1]))
    return float(rival / stats.t.pdf(mean, df, centre, scale(tau2)))


def _tau_for_tau2(number: PrintedNumber, formula: Formula) -> float:
    mean, tau = number.direction
    return formula(replace(number, direction=(mean, tau**2)))


def _repeated(number: PrintedNumber, _: Formula) -> float:
    """The value that the paper prints for the same quantity in the first sample."""
    twins = (c for c in read_numbers() if (c.part, c.quantity) == (number.part, number.quantity))
    return float(next(twins).printed)


def _exponent(number: PrintedNumber, formula: Formula) -> float:
    value = formula(number)
    return value * 10.0 ** round(math.log10(float(number.printed) / value))


def _cut(number: PrintedNumber, formula: Formula) -> float:
    step = 10.0**number.last_place
    return math.floor(formula(number) / step) * step


def _one_digit(number: PrintedNumber, formula: Formula) -> float:
    """The right value, with the one digit changed that brings it nearest the printed one."""
    value = formula(number)
    error = float(number.printed) - value
    return value + round(error, -math.floor(math.log10(abs(error))))


def _second_digit_dropped(number: PrintedNumber, formula: Formula) -> float:
    digits = f"{formula(number):.12e}"
    return float(digits[:2] + digits[3:])


SLIPS = {
    "root-n": Slip("divided by √n", lambda number, f: f(number) / math.sqrt(number.data["n"])),
    "one-sided": Slip("one-sided tail in place of (8)", _one_sided),
    "tau": Slip("τ₁² read as τ₁", _tau_for_tau2),
    "scale": Slip("misprinted σ̃²", _misprinted_scale),
    "exponent": Slip("perhaps a wrong power of ten", _exponent),
    "four-decimals": Slip(
        "perhaps rounded to four decimals", lambda number, f: round(f(number), 4)
    ),
    "rounded-twice": Slip(
        "perhaps rounded twice", lambda number, f: (round(1000 * f(number)) + 5) // 10 / 100
    ),
    "cut": Slip("perhaps cut, not rounded", _cut),
    "rate-6": Slip(
        "perhaps computed with β₁ = 6", lambda number, f: f(replace(number, direction=(5, 6)))
    ),
    "digit": Slip("perhaps a mistyped digit", _one_digit),
    "dropped-digit": Slip("perhaps a dropped digit", _second_digit_dropped),
    "repeated": Slip("perhaps copied from the first sample", _repeated),
}
