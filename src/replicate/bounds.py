"""Global robustness (Section 3): ranges over all marginal priors (1 − ε)Π + εQ.

Every extreme is attained by a point mass Q, so each formula needs only the logs of a few ratios.
"""

import numpy as np

from replicate import arguments
from replicate.numerics.arrays import Real, choose, plain
from replicate.numerics.levels import TIE
from replicate.numerics.special import log_difference, log_mix
from replicate.results import Bounds, Evidence, EvidenceBounds


def content(
    log_content: Real, log_sup_inside: Real, log_sup_outside: Real, epsilon: Real
) -> Bounds:
    """Lemma 1, for a set with this posterior probability and these highest ratios."""
    epsilon = _weight(epsilon)
    lower = log_mix(epsilon, log_content, -np.inf) - log_mix(epsilon, 0, log_sup_outside)
    odds = np.log(epsilon) - np.log1p(-epsilon) + log_sup_inside
    upper = np.logaddexp(log_content - np.logaddexp(0, odds), -np.logaddexp(0, -odds))
    return Bounds(plain(np.minimum(lower, 0)), plain(np.minimum(upper, 0)))


def evidence(base: Evidence, log_least: Real, log_most: Real, epsilon: Real) -> EvidenceBounds:
    """The ratio by (6), as m_Q/m runs from the least ratio to the most; the strength by Lemma 1."""
    epsilon = _weight(epsilon)
    lower, upper = (base.log_ratio - log_mix(epsilon, 0, end) for end in (log_most, log_least))
    unbeaten = (log_most - base.log_ratio <= TIE) & (base.log_strength > -TIE)
    strength = content(
        base.log_strength, base.log_ratio, choose(unbeaten, -np.inf, log_most), epsilon
    )
    return EvidenceBounds(Bounds(plain(lower), plain(upper)), strength)


def log_breakdown(log_ratio: Real, log_extreme: Real) -> Real:
    """|RB − 1| / |R − 1|, where R is the most extreme ratio on RB's side of 1."""
    fraction = np.minimum(
        _log_distance_from_one(log_ratio) - _log_distance_from_one(log_extreme), 0
    )
    return plain(choose(abs(log_ratio) <= 1e-14, -np.inf, fraction))


def _weight(epsilon: Real) -> Real:
    remedy = "give a number from 0 up to, but not including, 1"
    return arguments.within("epsilon", epsilon, 0, 1 - 2**-53, remedy)


def _log_distance_from_one(log_value: Real) -> Real:
    return log_difference(np.maximum(log_value, 0), np.minimum(log_value, 0))
