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
        vars(self).update(_coordinate=self.whole._coordinate)

    @quiet
    def icdf(self, p: ArrayLike) -> Real:
        if self._log_share < -12:  # the whole's quantiles would have too few digits left
            return super().icdf(p)
        shares = self.whole.cdf(self.lb) + arguments.fraction("p", p) * np.exp(self._log_share)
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

    def _widened(self, c: Real) -> "Truncated":
        return Truncated(self.whole._widened(c), self.lb, self.ub)

    def _log_pdf(self, u: Real) -> Real:
        return np.where(self._is_cut_off(u), -np.inf, self.whole._log_pdf(u) - self._log_share)

    def _log_mass(self, low: Real, high: Real) -> Real:
        inside = (np.clip(end, *self._ends) for end in (low, high))
        return self.whole._log_mass(*inside) - self._log_share

    def _excludes(self, u: Real) -> Mask:
        return self._is_cut_off(u) | self.whole._excludes(u)

    def _is_cut_off(self, u: Real) -> Mask:
        return np.asarray((u < self._ends[0]) | (u > self._ends[1]))

    @cached_property
    @quiet
    def _ends(self) -> tuple[float, float]:
        return float(self._coordinate.cut(self.lb)), float(self._coordinate.cut(self.ub))

    @cached_property
    @quiet
    def _log_share(self) -> Real:
        return self.whole._log_mass(*self._ends)

    @property
    def _support(self) -> Intervals:
        return self.whole._support & Intervals.between(*self._ends)

    @property
    def _centre(self) -> Real:
        return np.clip(self.whole._centre, *self._ends)

    @property
    def _spread(self) -> Real:
        return np.asarray(np.minimum(self.whole._spread, np.ptp(self._ends)))

    @property
    def _breakpoints(self) -> Array:
        return np.append(self.whole._breakpoints, self._corners)

    @property
    def _corners(self) -> Array:
        others, ends = self.whole._corners, np.extract(np.isfinite(self._ends), self._ends)
        return np.concatenate([others, np.broadcast_to(ends, (*others.shape[:-1], len(ends)))], -1)
