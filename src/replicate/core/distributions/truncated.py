"""A distribution that is cut to a range, as a one-sided prior is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import arguments
from replicate.core.display import show
from replicate.core.distributions.base import Distribution
from replicate.core.numerics.arrays import Array, Mask, Real, plain, quiet
from replicate.core.numerics.sets import Intervals


@dataclass(frozen=True, eq=False, repr=False)
class Truncated(Distribution):
    """`whole`, given that it lies from `lb` to `ub`. To widen it, widen `whole` and cut that."""

    whole: Distribution
    lb: float
    ub: float

    def __post_init__(self) -> None:
        arguments.store(self, coordinate=self.whole.coordinate)

    @quiet
    def icdf(self, p: ArrayLike) -> Real:
        if self.log_share < -12:  # the whole's quantiles would have too few digits left
            return super().icdf(p)
        shares = self.whole.cdf(self.lb) + arguments.fraction("p", p) * np.exp(self.log_share)
        return plain(np.clip(self.whole.icdf(np.minimum(shares, 1)), self.lb, self.ub))

    @quiet
    def support(self) -> tuple[Real, Real]:
        low, high = np.clip(np.array(self.whole.support()), self.lb, self.ub)
        return float(low), float(high)

    def describe(self) -> str:
        ends = " and ".join(f"{show(end)}" for end in (self.lb, self.ub) if np.isfinite(end))
        kept = "above" if self.ub == np.inf else "below" if self.lb == -np.inf else "between"
        name = self.whole.describe().partition(" (")[0]
        return f"{name}, cut to lie {kept} {ends} {self._describe_central_interval()}"

    def at_widths(self, c: Real) -> "Truncated":
        return Truncated(self.whole.at_widths(c), self.lb, self.ub)

    def u_logpdf(self, u: Real) -> Real:
        return np.where(self._is_cut_off(u), -np.inf, self.whole.u_logpdf(u) - self.log_share)

    def u_log_mass(self, low: Real, high: Real) -> Real:
        inside = (np.clip(end, *self._ends) for end in (low, high))
        return self.whole.u_log_mass(*inside) - self.log_share

    def u_excludes(self, u: Real) -> Mask:
        return self._is_cut_off(u) | self.whole.u_excludes(u)

    def _is_cut_off(self, u: Real) -> Mask:
        return np.asarray((u < self._ends[0]) | (u > self._ends[1]))

    @cached_property
    @quiet
    def _ends(self) -> tuple[float, float]:
        return float(self.coordinate.cut(self.lb)), float(self.coordinate.cut(self.ub))

    @cached_property
    @quiet
    def log_share(self) -> Real:
        return self.whole.u_log_mass(*self._ends)

    @property
    def u_support(self) -> Intervals:
        return self.whole.u_support & Intervals.between(*self._ends)

    @property
    def u_centre(self) -> Real:
        return np.clip(self.whole.u_centre, *self._ends)

    @property
    def u_spread(self) -> Real:
        return np.asarray(np.minimum(self.whole.u_spread, np.ptp(self._ends)))

    @property
    def u_breakpoints(self) -> Array:
        return np.append(self.whole.u_breakpoints, self.u_corners)

    @property
    def u_corners(self) -> Array:
        others, ends = self.whole.u_corners, np.extract(np.isfinite(self._ends), self._ends)
        return np.concatenate([others, np.broadcast_to(ends, (*others.shape[:-1], len(ends)))], -1)
