"""Values at which to draw a distribution."""

import numpy as np

from replicate.core.distributions.base import Distribution
from replicate.core.numerics.arrays import Array
from replicate.core.numerics.coordinates import Coordinate, Shift
from replicate.core.numerics.curves import Curve

_STEPS = np.linspace(-1, 1, 161)


def over(coordinate: Coordinate, spans: list[tuple[float, float]]) -> Array:
    """Values that cover some stretches of the coordinate, each a centre and a half-width."""
    widest = np.inf if isinstance(coordinate, Shift) else 3.5
    u = np.concatenate([centre + min(reach, widest) * _STEPS for centre, reach in spans])
    values = np.asarray(coordinate.back(np.clip(u, *coordinate.resolved)))
    return np.union1d(values, np.linspace(values.min(), values.max(), 201))


def for_belief(
    prior: Distribution, posterior: Distribution, likelihood: Curve, peak: float
) -> Array:
    """Values that cover the prior, the posterior and the peak of the likelihood."""
    reach = 6 * float(posterior.u_spread)
    spans = [
        (float(posterior.u_centre), reach),
        (float(prior.u_centre), 3.5 * float(prior.u_spread)),
    ]
    if np.isfinite(peak) and (top := likelihood.above(likelihood(peak) - 5) & prior.u_support):
        low, high = np.clip([top.lows[0], top.highs[0]], peak - 30 * reach, peak + 30 * reach)
        spans.append(((low + high) / 2, (high - low) / 2))
    return over(posterior.coordinate, spans)


def for_check(predictive: Distribution, observed: float) -> Array:
    """Values that cover the bulk, and reach past the observation on both sides of the centre."""
    coordinate = predictive.coordinate
    centre, spread = float(predictive.u_centre), float(predictive.u_spread)
    distance = float(coordinate.forward(observed)) - centre
    spans = [(centre, 4.5 * spread), (centre, 1.2 * abs(distance))]
    past = coordinate.back(centre + 1.08 * distance)
    values = np.r_[over(coordinate, spans), np.linspace(coordinate.back(centre), past), observed]
    if not predictive.discrete:
        return np.unique(values)
    low, high = predictive.support()
    whole = np.linspace(low, high, 201) if high < np.inf else np.empty(0)
    return np.unique(np.clip(np.rint(np.append(values, whole)), low, high))
