"""The slips that turn a right value into the printed one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from scipy import stats

from replicate.paper.published import Claim, read_claims

Formula = Callable[[Claim], float]


@dataclass(frozen=True)
class Slip:
    cause: str
    argument: str
    make: Callable[[Claim, Formula], float]

    def after(self, formula: Formula) -> Formula:
        """The formula as followed by someone who makes this slip."""
        return lambda claim: self.make(claim, formula)


def _one_sided(claim: Claim, _: Formula) -> float:
    predictive = stats.betabinom(int(claim.data["n"]), *claim.part.prior.values())
    return float(predictive.sf(claim.data["successes"] - 1))


def printed_scale2(n: float, variance: float, tau2: float, shape: float, rate: float) -> float:
    """The paper's σ̃², the squared scale of x̄ given s², with its spurious + 1."""
    squares = 2 * rate + (n - 1) * variance
    return (tau2 * (n * tau2 + 1) * squares + 1) / (n * tau2 * (n + 2 * shape - 1))


def _misprinted_scale(claim: Claim, _: Formula) -> float:
    n, prior = claim.data["n"], claim.part.prior
    shape = prior["prior_shape"]

    def density(mean: float, tau2: float) -> float:
        scale2 = printed_scale2(n, claim.data["variance"], tau2, shape, prior["prior_rate"])
        return float(stats.t.pdf(claim.data["mean"], n + 2 * shape - 1, mean, math.sqrt(scale2)))

    return density(*claim.direction) / density(prior["prior_mean"], prior["prior_tau2"])


def _tau_for_tau2(claim: Claim, formula: Formula) -> float:
    mean, tau = claim.direction
    return formula(replace(claim, direction=(mean, tau**2)))


def _repeated(claim: Claim, _: Formula) -> float:
    twins = (c for c in read_claims() if (c.part, c.quantity) == (claim.part, claim.quantity))
    return float(next(twins).printed)


def _exponent(claim: Claim, formula: Formula) -> float:
    value = formula(claim)
    return value * 10.0 ** round(math.log10(float(claim.printed) / value))


def _cut(claim: Claim, formula: Formula) -> float:
    step = 10.0**claim.last_place
    return math.floor(formula(claim) / step) * step


def _one_digit(claim: Claim, formula: Formula) -> float:
    value = formula(claim)
    error = float(claim.printed) - value
    return value + round(error, -math.floor(math.log10(abs(error))))


SLIPS = {
    "root-n": Slip(
        "divided by √n",
        "The maximum of (10) is the supremum (9), approached as Q shrinks to a point at x̄. The "
        "text gives a second, smaller figure, which is that supremum over √n. It cannot be the "
        "maximum, since Table 1 itself holds a larger value.",
        lambda claim, formula: formula(claim) / math.sqrt(claim.data["n"]),
    ),
    "one-sided": Slip(
        "one-sided tail in place of (8)",
        "Three successes is the most probable count under the prior, so every count is at least "
        "as surprising and (8) is 1. The printed figure is the probability of three or more.",
        _one_sided,
    ),
    "tau": Slip(
        "τ₁² read as τ₁",
        "The right halves of Tables 7 to 9 are headed τ₁², but their entries follow when that "
        "column is taken as τ₁ and squared.",
        _tau_for_tau2,
    ),
    "scale": Slip(
        "misprinted σ̃²",
        "Given s², the mean x̄ has a Student t distribution with squared scale "
        "(τ² + 1/n)(2β + (n − 1)s²)/(n + 2α − 1). The paper's σ̃² has a further + 1 in its "
        "numerator. The difference is small, and shows only in Table 9, where x̄ is far out.",
        _misprinted_scale,
    ),
    "exponent": Slip(
        "wrong power of ten",
        "The digits are right and the exponent is not.",
        _exponent,
    ),
    "four-decimals": Slip(
        "first rounded to four decimals",
        "The value seems to have been rounded like the right half of Table 2, and then written "
        "with three significant digits.",
        lambda claim, formula: round(formula(claim), 4),
    ),
    "rounded-twice": Slip(
        "probably rounded twice",
        "Rounding to three decimals and then to two carries the last digit up. The cell may "
        "instead have been copied from Table 7, whose right half is the same.",
        lambda claim, formula: (round(1000 * formula(claim)) + 5) // 10 / 100,
    ),
    "cut": Slip("cut, not rounded", "The digits after the last were dropped.", _cut),
    "digit": Slip(
        "probably one mistyped digit",
        "Changing a single digit gives the printed number. That is weaker evidence than a slip "
        "in a formula, so we offer it as a guess.",
        _one_digit,
    ),
    "repeated": Slip(
        "repeats the first sample's value",
        "The text gives the same tail probability (12) for two different samples.",
        _repeated,
    ),
}
