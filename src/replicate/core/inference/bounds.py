"""The range of the evidence over all the priors (1 − ε)Π + εQ (Section 3).

For a value, each extreme is reached by a Q with one atom, and follows from (6) and Lemma 1. For a
set H, the most hostile Q has two atoms, one in H and one outside it. Those formulas are in decimal
arithmetic, whose exponents do not overflow, so that they need no logs.
"""

from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from replicate import formulas
from replicate.core import arguments
from replicate.core.inference.results import Bounds, Evidence, EvidenceBounds
from replicate.core.numerics.arrays import Real, plain
from replicate.core.numerics.curves import TIE

_WIDE = Context(prec=40, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])


def on_content(log_content: Real, log_r: Real, log_r_outside: Real, epsilon: ArrayLike) -> Bounds:
    """The range of a set's posterior probability, from the highest ratios inside and outside it."""
    logs = formulas.log_content_bounds(log_content, log_r, log_r_outside, _weight(epsilon))
    return Bounds(*(plain(np.minimum(each, 0)) for each in logs))


def on_value(base: Evidence, log_least: Real, log_most: Real, epsilon: ArrayLike) -> EvidenceBounds:
    """The ratio by (6), as ρ runs from the least ratio to the most; the strength by Lemma 1."""
    lower, upper = (
        plain(formulas.log_contaminated_ratio(base.log_ratio, log_rho, _weight(epsilon)))
        for log_rho in (log_most, log_least)
    )
    unbeaten = (log_most - base.log_ratio <= TIE) & (base.log_strength > -TIE)
    log_r_outside = np.where(unbeaten, -np.inf, log_most)
    strength = on_content(base.log_strength, base.log_ratio, log_r_outside, epsilon)
    return EvidenceBounds(Bounds(lower, upper), strength)


def allowing_for_draws(found: EvidenceBounds, base: Evidence) -> EvidenceBounds:
    """Where draws give only an upper bound on the evidence, its range runs down to 0.

    The strength is counted from the draws, so its range is also made to reach that count.
    """

    def widened(each: Bounds, log_reached: Real) -> Bounds:
        lower = np.where(base.is_bound, -np.inf, each.log_lower)
        return Bounds(plain(lower), plain(np.maximum(each.log_upper, log_reached)))

    return EvidenceBounds(widened(found.ratio, -np.inf), widened(found.strength, base.log_strength))


def log_breakdown_of_value(log_ratio: Real, log_least: Real, log_most: Real) -> Real:
    """The least ε that overturns the evidence, which is 0 if the ratio is 1 but for rounding."""
    share = np.minimum(formulas.log_breakdown(log_ratio, log_least, log_most), 0)
    return plain(np.where(np.abs(log_ratio) <= 1e-14, -np.inf, share))


def _weight(epsilon: ArrayLike) -> Real:
    remedy = "give a number from 0 up to, but not including, 1"
    return arguments.within("epsilon", epsilon, 0, 1 - 2**-53, remedy)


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


def on_ratio_of_set(inside: Side, outside: Side, epsilon: ArrayLike) -> Bounds:
    """The least and the most that RB(H) can be."""

    def logs(epsilon: float) -> tuple[float, float]:
        with localcontext(_WIDE):
            odds = Decimal(epsilon) / (1 - Decimal(epsilon))
            lower = min(_stationary_ratios(inside, inside.least, outside.most, odds))
            upper = max(_stationary_ratios(inside, inside.most, outside.least, odds))
            return float(lower.ln()), float(upper.ln())

    return Bounds(*map(plain, np.vectorize(logs, otypes="dd")(_weight(epsilon))))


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


def log_breakdown_of_set(inside: Side, outside: Side) -> float:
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
            """The odds ε/(1 − ε) needed to bring the ratios of both sides to this level."""
            if (level < high and level <= down.least) or (level > low and level >= up.most):
                return Decimal("inf")
            lowering = down.prior * (high - level) / (level - down.least) if level < high else 0
            raising = up.prior * (level - low) / (up.most - level) if level > low else 0
            return Decimal(lowering + raising)

        u = abs(down.prior * (high - down.least)).sqrt()
        v = abs(up.prior * (up.most - low)).sqrt()
        best = (down.least * v + up.most * u) / (u + v) if u + v else low
        return -float((1 + 1 / min(map(odds, (low, high, min(max(best, low), high))))).ln())
