"""The noncentral t distribution, with tails that hold where SciPy's are nan or −∞."""

from dataclasses import dataclass

import numpy as np

from replicate.core.distributions.base import ByTails, Distribution
from replicate.core.numerics import noncentral
from replicate.core.numerics.arrays import Array, Real, patch
from replicate.core.numerics.coordinates import Shift
from replicate.core.numerics.quadrature import log_integral_beyond
from replicate.core.numerics.special import TINY


@dataclass(frozen=True, eq=False, repr=False)
class NoncentralT(ByTails):
    """T = (Z + noncentrality)/S, where S² is χ²/df. The degrees of freedom are one number."""

    df: float
    noncentrality: Real
    coordinate = Shift()

    @property
    def u_centre(self) -> Real:
        return self.noncentrality

    @property
    def u_spread(self) -> Real:
        return noncentral.spread(self.df, self.noncentrality)

    def u_logpdf(self, t: Real) -> Real:
        return noncentral.log_average(self.df, 1, t, self.noncentrality)

    def u_log_tail(self, t: Real, side: int) -> Real:
        """T exceeds t when the noncentrality exceeds tS − Z, so one quadrature serves each t."""
        points, shifts = np.broadcast_arrays(t, self.noncentrality)
        logs = np.where(side * points < 0, 0.0, -np.inf)
        for point in np.unique(points[np.isfinite(points)]):
            needed, here = _NeededNoncentrality(self.df, point), points == point
            logs[here] = needed.u_log_tail(shifts[here], -side)
        return logs


@dataclass(frozen=True, eq=False)
class _NeededNoncentrality(Distribution):
    """The distribution of tS − Z, which is the noncentrality at which T would equal t."""

    df: float
    t: float
    coordinate = Shift()

    @property
    def u_centre(self) -> Real:
        return self.t

    @property
    def u_spread(self) -> Real:
        return noncentral.spread(self.df, self.t)

    def u_logpdf(self, u: Real) -> Real:
        return noncentral.log_average(self.df, 0, self.t, u)

    def u_log_tail(self, u: Array, side: int) -> Real:
        """The log probability to the left (side −1) or right (+1) of u, however far out u is."""
        near, outer = self.u_logpdf(u) > np.log(TINY), side * (u - self.t) > 0
        logs = patch(np.zeros(u.shape), near, self.u_logcdf if side < 0 else self.u_logccdf, u)

        def far_tail(u: Array) -> Real:
            slope = noncentral.slope_in_shift(self.u_logpdf, u, self.t, self.df)
            return log_integral_beyond(self.u_logpdf, slope, u, side)

        return patch(logs, ~near & outer, far_tail, u)
