"""Global robustness (Section 3): ranges over all marginal priors (1 − ε)Π + εQ.

Every extreme is attained by a point mass Q, so each formula needs only the logs of a few ratios.
"""

import numpy as np
from numpy.typing import ArrayLike

from replicate import arguments
from replicate._numerics.arrays import Real, plain
from replicate._numerics.measures import TIE
from replicate._numerics.special import log_distance, log_mix
from replicate.inference.results import Bounds, Evidence, EvidenceBounds


def log_contaminated_ratio(log_ratio: Real, log_rho: Real, epsilon: Real) -> Real:
    """(6): RB_ε(ψ) = RB(ψ) / (1 − ε + ερ), where ρ = m_Q(x)/m(x)."""
    return log_ratio - log_mix(epsilon, 0.0, log_rho)


def lemma_1(log_content: Real, log_r: Real, log_r_outside: Real, epsilon: ArrayLike) -> Bounds:
    """The range of Π_ε(A|x), given Π(A|x) and the highest ratios r(A) in A and r(Aᶜ) outside it.

    With ε* = ε/(1 − ε), it runs from Π(A|x) / (1 + ε* r(Aᶜ)) to (Π(A|x) + ε* r(A)) / (1 + ε* r(A)).
    """
    log_odds = log_odds_of(epsilon)
    lower = log_content - np.logaddexp(0, log_odds + log_r_outside)
    pull = log_odds + log_r
    upper = np.logaddexp(log_content - np.logaddexp(0, pull), -np.logaddexp(0, -pull))
    return Bounds(plain(np.minimum(lower, 0)), plain(np.minimum(upper, 0)))


def evidence(base: Evidence, log_least: Real, log_most: Real, epsilon: ArrayLike) -> EvidenceBounds:
    """The ratio by (6), as ρ runs from the least ratio to the most; the strength by Lemma 1."""
    lower, upper = (
        plain(log_contaminated_ratio(base.log_ratio, log_rho, weight(epsilon)))
        for log_rho in (log_most, log_least)
    )
    unbeaten = (log_most - base.log_ratio <= TIE) & (base.log_strength > -TIE)
    log_r_outside = np.where(unbeaten, -np.inf, log_most)
    strength = lemma_1(base.log_strength, base.log_ratio, log_r_outside, epsilon)
    return EvidenceBounds(Bounds(lower, upper), strength)


def log_breakdown(log_ratio: Real, log_least: Real, log_most: Real) -> Real:
    """The ε at which (6) reaches 1: (RB − 1)/(R − 1), for the most extreme R on RB's side of 1."""
    log_extreme = np.where(log_ratio > 0, log_most, log_least)
    share = np.minimum(log_distance(log_ratio, 0.0) - log_distance(log_extreme, 0.0), 0)
    return plain(np.where(np.abs(log_ratio) <= 1e-14, -np.inf, share))


def weight(epsilon: ArrayLike) -> Real:
    remedy = "give a number from 0 up to, but not including, 1"
    return arguments.within("epsilon", epsilon, 0, 1 - 2**-53, remedy)


def log_odds_of(epsilon: ArrayLike) -> Real:
    """log ε*."""
    return np.log(weight(epsilon)) - np.log1p(-weight(epsilon))
