"""The slips that turn a right value into the printed one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from scipy import stats

from replicate.paper.published import Claim, read_claims

Formula = Callable[[Claim], float]


@dataclass(frozen=True)
class Slip:
    """A slip in a formula, or a guess: a change of digits that is fitted to the printed ones."""

    cause: str
    make: Callable[[Claim, Formula], float]

    @property
    def is_guess(self) -> bool:
        return self.cause.startswith("perhaps")

    def after(self, formula: Formula) -> Formula:
        """The formula as followed by someone who makes this slip."""
        return lambda claim: self.make(claim, formula)


def _one_sided(claim: Claim, _: Formula) -> float:
    predictive = stats.betabinom(int(claim.data["n"]), *claim.part.prior.values())
    return float(predictive.sf(claim.data["successes"] - 1))


def _misprinted_scale(claim: Claim, _: Formula) -> float:
    """The tail (12) or the mean's factor of (13), with σ̃² as the paper prints it."""
    n, mean = claim.data["n"], claim.data["mean"]
    centre, tau2, shape, rate = claim.part.prior.values()
    df, squares = n + 2 * shape - 1, 2 * rate + (n - 1) * claim.data["variance"]

    def scale(tau2: float) -> float:
        return math.sqrt((tau2 * (n * tau2 + 1) * squares + 1) / (n * tau2 * df))

    if claim.quantity == "tail":
        return float(2 * stats.t.sf(abs(mean - centre), df, 0, scale(tau2)))
    rival = stats.t.pdf(mean, df, claim.direction[0], scale(claim.direction[1]))
    return float(rival / stats.t.pdf(mean, df, centre, scale(tau2)))


def _tau_for_tau2(claim: Claim, formula: Formula) -> float:
    mean, tau = claim.direction
    return formula(replace(claim, direction=(mean, tau**2)))


def _repeated(claim: Claim, _: Formula) -> float:
    """The value that the paper prints for the same quantity in the first sample."""
    twins = (c for c in read_claims() if (c.part, c.quantity) == (claim.part, claim.quantity))
    return float(next(twins).printed)


def _exponent(claim: Claim, formula: Formula) -> float:
    value = formula(claim)
    return value * 10.0 ** round(math.log10(float(claim.printed) / value))


def _cut(claim: Claim, formula: Formula) -> float:
    step = 10.0**claim.last_place
    return math.floor(formula(claim) / step) * step


def _one_digit(claim: Claim, formula: Formula) -> float:
    """The right value, with the one digit changed that brings it nearest the printed one."""
    value = formula(claim)
    error = float(claim.printed) - value
    return value + round(error, -math.floor(math.log10(abs(error))))


def _second_digit_dropped(claim: Claim, formula: Formula) -> float:
    digits = f"{formula(claim):.12e}"
    return float(digits[:2] + digits[3:])


SLIPS = {
    "root-n": Slip("divided by √n", lambda claim, f: f(claim) / math.sqrt(claim.data["n"])),
    "one-sided": Slip("one-sided tail in place of (8)", _one_sided),
    "tau": Slip("τ₁² read as τ₁", _tau_for_tau2),
    "scale": Slip("misprinted σ̃²", _misprinted_scale),
    "exponent": Slip("perhaps a wrong power of ten", _exponent),
    "four-decimals": Slip("perhaps rounded to four decimals", lambda claim, f: round(f(claim), 4)),
    "rounded-twice": Slip(
        "perhaps rounded twice", lambda claim, f: (round(1000 * f(claim)) + 5) // 10 / 100
    ),
    "cut": Slip("perhaps cut, not rounded", _cut),
    "rate-6": Slip(
        "perhaps computed with β₁ = 6", lambda claim, f: f(replace(claim, direction=(5, 6)))
    ),
    "digit": Slip("perhaps a mistyped digit", _one_digit),
    "dropped-digit": Slip("perhaps a dropped digit", _second_digit_dropped),
    "repeated": Slip("perhaps copied from the first sample", _repeated),
}
