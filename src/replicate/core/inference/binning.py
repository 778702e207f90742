"""Evidence for a parameter that is cut into bins (Section 4.2), without listing the bins."""

import numpy as np

from replicate import formulas
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.finite import Finite
from replicate.core.numerics.arrays import Array, Real
from replicate.core.numerics.curves import Curve, Heights


def binned(
    prior: Distribution,
    posterior: Distribution,
    likelihood: Curve,
    log_marginal: Real,
    value: float,
    delta: float,
) -> tuple[float, float]:
    """The log ratio and log strength of the bin [value − δ/2, value + δ/2).

    A bin's ratio is an average of RB over the bin, so only a bin in which RB crosses the level
    of the first needs comparing with it. The runs of bins in between each count as one cell.
    """
    coordinate = posterior.coordinate
    if coordinate.discrete:
        raise ValueError(f"delta={delta:g} is for a continuous parameter: leave it out")
    centre = float(coordinate.forward(value))
    resolution = 1e-9 * max(abs(centre), float(posterior.u_spread))
    if delta < resolution * np.exp(coordinate.log_jacobian(centre)):
        raise ValueError(f"delta={delta:g} is too narrow to resolve: widen it, or leave it out")

    def cells(bins: Array) -> tuple[Array, Array, int]:
        """The log ratio and log posterior probability of each cell, and the index of bin 0."""
        offsets = np.unique(np.r_[-np.inf, bins - 0.5, bins + 0.5, np.inf]) * delta
        edges = np.asarray(coordinate.offset(value, offsets))
        after = np.asarray(posterior.u_log_mass(edges[:-1], edges[1:]))
        ratio = formulas.log_ratio_of_set(after, prior.u_log_mass(edges[:-1], edges[1:]))
        own = int(np.searchsorted(offsets, 0)) - 1
        return np.where(after > -np.inf, ratio, -np.inf), after, own

    log_ratios, _, own = cells(np.zeros(1))
    level = float(log_ratios[own])
    higher = likelihood.above(level + log_marginal)
    crossings = np.asarray(coordinate.back(np.append(higher.lows, higher.highs)))
    straddling = np.round((crossings[np.isfinite(crossings)] - value) / delta)
    log_ratios, after, own = cells(np.r_[0, straddling, straddling - 1, straddling + 1])
    return level, float(Finite(after).u_log_probability_no_higher(Heights(log_ratios), own))
