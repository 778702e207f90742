"""Global robustness of the evidence for a set H, over all priors (1 − ε)Π + εQ.

The most hostile Q has two atoms, one in H and one outside it. The formulas are in decimal
arithmetic, whose exponents do not overflow, so that they need no logs.
"""

from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from replicate._numerics.arrays import Real, plain
from replicate.inference.bounds import weight
from replicate.inference.results import Bounds

_WIDE = Context(prec=40, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])


@dataclass(frozen=True)
class Side:
    """H or its complement: its probabilities, and the least and the most ratio of a value in it."""

    prior: Decimal
    posterior: Decimal
    least: Decimal
    most: Decimal

    @classmethod
    def from_logs(cls, *logs: Real) -> Self:
        return cls(*(_WIDE.exp(Decimal(float(each))) for each in logs))


def ratio_bounds(inside: Side, outside: Side, epsilon: ArrayLike) -> Bounds:
    """The least and the most that RB(H) can be."""

    def logs(epsilon: float) -> tuple[float, float]:
        with localcontext(_WIDE):
            odds = Decimal(epsilon) / (1 - Decimal(epsilon))
            lower = min(_stationary_ratios(inside, inside.least, outside.most, odds))
            upper = max(_stationary_ratios(inside, inside.most, outside.least, odds))
            return float(lower.ln()), float(upper.ln())

    return Bounds(*map(plain, np.vectorize(logs, otypes="dd")(weight(epsilon))))


def _stationary_ratios(h: Side, a: Decimal, b: Decimal, odds: Decimal) -> list[Decimal]:
    """RB(H) when Q puts w on a value in H with ratio a, and 1 − w on one outside with ratio b.

    It is a linear function of w over a quadratic one, so only three values of w need trying.
    """

    def ratio(w: Decimal) -> Decimal:
        posterior = (h.posterior + odds * w * a) / (1 + odds * (w * a + (1 - w) * b))
        return posterior / ((h.prior + odds * w) / (1 + odds))

    # The derivative is 0 where square · w² + 2 · linear · w + constant is.
    base, slope = 1 + odds * b, odds * (a - b)
    square, linear = odds * odds * a * slope, h.posterior * odds * slope
    constant = h.posterior * (odds * base + slope * h.prior) - odds * a * h.prior * base
    w = -constant / (linear + (linear * linear - square * constant).sqrt().copy_sign(slope))
    return [
        ratio(Decimal(0)),
        ratio(Decimal(1)),
        *([ratio(w)] if w.is_finite() and 0 < w < 1 else []),
    ]


def log_breakdown(inside: Side, outside: Side) -> float:
    """The least ε at which some Q gives H and its complement the same ratio.

    Mass on the worst value of the favoured side pulls its ratio down to a common level, and mass
    on the best value of the other pulls that one's up. The level is chosen to need the least.
    """
    with localcontext(_WIDE):
        up, down = sorted((inside, outside), key=lambda side: side.posterior / side.prior)
        low, high = up.posterior / up.prior, down.posterior / down.prior
        if high - low <= Decimal("1e-14"):
            return -np.inf

        def odds(level: Decimal) -> Decimal:
            if (level < high and level <= down.least) or (level > low and level >= up.most):
                return Decimal("inf")
            lowering = down.prior * (high - level) / (level - down.least) if level < high else 0
            raising = up.prior * (level - low) / (up.most - level) if level > low else 0
            return Decimal(lowering + raising)

        u = abs(down.prior * (high - down.least)).sqrt()
        v = abs(up.prior * (up.most - low)).sqrt()
        best = (down.least * v + up.most * u) / (u + v) if u + v else low
        return -float((1 + 1 / min(map(odds, (low, high, min(max(best, low), high))))).ln())
