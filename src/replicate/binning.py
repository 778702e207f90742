"""Evidence for a parameter that is cut into bins (Section 4.2), without listing the bins."""

from typing import TYPE_CHECKING

import numpy as np

from replicate.numerics.arrays import Array
from replicate.numerics.distributions import Points
from replicate.numerics.levels import Table

if TYPE_CHECKING:
    from replicate.belief import Belief


def binned(belief: "Belief", value: float, delta: float) -> tuple[float, float]:
    """The log ratio and log strength of the bin [value − δ/2, value + δ/2).

    A bin's ratio is an average of RB over the bin, so only a bin in which RB crosses the level
    of the first needs comparing with it. The runs of bins in between each count as one cell.
    """
    if belief.discrete:
        raise ValueError(f"delta={delta:g} is for a continuous parameter: leave it out")
    scale, centre = belief.scale, belief.scale.forward(value)
    resolution = 1e-9 * max(abs(centre), belief.posterior.spread)
    if delta < resolution * np.exp(scale.log_jacobian(centre)):
        raise ValueError(f"delta={delta:g} is too narrow to resolve: widen it, or leave it out")

    def cells(bins: Array) -> tuple[Array, Array, int]:
        """Log ratios and posterior masses of these bins and the runs between; bin 0's index."""
        offsets = np.unique(np.r_[-np.inf, bins - 0.5, bins + 0.5, np.inf]) * delta
        edges = scale.offset(value, offsets)
        posterior = belief.posterior.log_mass(edges[:-1], edges[1:])
        ratio = posterior - belief.prior.log_mass(edges[:-1], edges[1:])
        own = int(np.searchsorted(offsets, 0)) - 1
        return np.where(posterior > -np.inf, ratio, -np.inf), posterior, own

    log_ratios, _, own = cells(np.zeros(1))
    level = log_ratios[own]
    crossings = scale.back(np.ravel(belief.curve.above(level - belief.lift).pairs))
    straddling = np.round((crossings[np.isfinite(crossings)] - value) / delta)
    log_ratios, posterior, own = cells(np.r_[0, straddling, straddling - 1, straddling + 1])
    return level, Table(log_ratios).log_below(Points(posterior), own)
