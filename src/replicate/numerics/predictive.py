"""The prior predictive of a statistic T under any prior, by quadrature."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from replicate.numerics.arrays import Array, Real, blockwise
from replicate.numerics.distributions import Distribution
from replicate.numerics.quadrature import Integrand, integrate_rows, with_tails
from replicate.numerics.special import log_difference


@dataclass(eq=False)
class Predictive(ABC):
    """A `Measure` for T. A model says how T is distributed given the parameter."""

    prior: Distribution

    @abstractmethod
    def _log_pdf(self, t: Array) -> Array:
        """log m(t) for a flat array of t, through `_integrate`."""

    @abstractmethod
    def _threshold(self, t: Real) -> Any:
        """The distribution whose cdf at u is P(T ≥ t | u), for t inside T's range."""

    @abstractmethod
    def _landmarks(self, t: Array) -> Array:
        """For each t, a row of points that resolves f(t | ·)."""

    def log_pdf(self, t: Real) -> Real:
        return blockwise(self._log_pdf, np.ravel(t), block=256).reshape(np.shape(t))[()]

    def log_mass(self, low: Real, high: Real) -> Real:
        """P(low ≤ T < high). An infinite end stands for the end of T's range."""
        return np.vectorize(self._log_mass, otypes=[float])(low, high)[()]

    def log_outside(self, low: Real, high: Real) -> Real:
        return np.logaddexp(self.log_mass(-np.inf, low), self.log_mass(high, np.inf))

    def _log_mass(self, low: float, high: float) -> float:
        ends = np.array([end for end in (low, high) if abs(end) < np.inf])
        if not low < high or not len(ends):
            return 0.0 if low < high else -np.inf
        first, last = self._threshold(ends[0]), self._threshold(ends[-1])

        def log_chance(u: Array) -> Real:
            if len(ends) == 1:
                return first.log_cdf(u) if high == np.inf else last.log_sf(u)
            left = log_difference(first.log_cdf(u), last.log_cdf(u))
            return np.where(u < first.centre, left, log_difference(last.log_sf(u), first.log_sf(u)))

        landmarks = self._landmarks(ends).reshape(1, -1)
        return float(self._integrate(lambda u, _: log_chance(u), landmarks, np.zeros(1))[0])

    def _integrate(self, log_kernel: Integrand, landmarks: Array, shift: Array) -> Array:
        """log ∫ π(shift + v) kernel(v) dv, for each row of the kernel's landmarks."""
        offset = shift[:, None]
        edges = with_tails(np.c_[landmarks, self.prior.landmarks - offset])
        low, high = self.prior.support.hull
        return integrate_rows(
            lambda v, i: self.prior.log_pdf(np.clip(v + shift[i], low, high)) + log_kernel(v, i),
            np.clip(edges, low - offset, high - offset),
        ).log_totals
