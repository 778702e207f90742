"""Any continuous SciPy distribution, frozen or new-style, as a distribution on the coordinate."""

from functools import cached_property
from typing import Any

import numpy as np

from replicate.numerics.arrays import Array, Real, anywhere
from replicate.numerics.distributions import Distribution
from replicate.numerics.quadrature import FAR, ladder
from replicate.numerics.scales import Scale, Shift
from replicate.numerics.sets import Intervals

_QUANTILES = np.r_[1e-9, 1e-4, 0.02, 0.16, 0.3, 0.5, 0.7, 0.84, 0.98, 1 - 1e-4, 1 - 1e-9]


class SciPyPrior(Distribution):
    """Only its density is used, since SciPy's tails often underflow or cancel."""

    def __init__(self, prior: Any, scale: Scale, ends: tuple[float, float]) -> None:
        self.prior, self.scale, (low, high) = prior, scale, ends
        self.support = Intervals(((scale.forward(low), scale.forward(high)),))
        self._inside = np.nextafter(low, high), np.nextafter(high, low)
        self._resolved = scale.resolved if not isinstance(scale, Shift) else (-FAR, FAR)
        self._quantile = prior.ppf if hasattr(prior, "ppf") else prior.icdf

    @cached_property
    def quantiles(self) -> Array:
        values = np.clip(self._quantile(_QUANTILES), *self._inside)
        return np.asarray(np.clip(self.scale.forward(values), *self._resolved))

    @property
    def centre(self) -> float:
        return float(self.quantiles[5])

    @property
    def spread(self) -> float:
        return float(self.quantiles[7] - self.quantiles[3]) / 2 or 1.0

    @cached_property
    def landmarks(self) -> Array:
        marks = np.r_[self.quantiles, ladder(self.centre, self.spread)[[0, 2, -3, -1]]]
        return np.asarray(np.clip(marks[np.isfinite(marks)], *self.support.hull))

    def log_pdf(self, u: Real) -> Real:
        """Near an end of the parameter space ψ rounds, and the density is carried on as a power."""
        logs, reached = self._evaluate(np.clip(u, *self._resolved))
        if not isinstance(self.scale, Shift):
            (first, last), (left, right) = self._resolved, self._end_slopes
            slope = np.where(u < first + 20, left, np.where(u > last - 20, right, 0))
            logs = np.where(slope != 0, logs + slope * (u - reached), logs)
        low, high = self.support.hull
        in_bulk = (u > self.quantiles[0]) & (u < self.quantiles[-1])
        return np.where((u < low) | (u > high) | ~((logs < np.inf) | in_bulk), -np.inf, logs)[()]

    def require_reach(self, log_mean: Real) -> None:
        """SciPy takes some log densities as the log of a density, which underflows at e⁻⁷⁴⁵."""
        if not anywhere(log_mean < -650):
            return
        strides = self.spread * 2.0 ** np.arange(0, 40, 0.25)
        for u in self.centre - strides, self.centre + strides:
            logs = self.log_pdf(u[~self.scale.excludes(self.support, u)])
            if (logs == -np.inf).any() and -750 < logs[logs > -np.inf].min(initial=0) < -100:
                raise ArithmeticError(
                    "the data lie so far out that SciPy's density for the prior underflows "
                    "there: widen the prior, for the conflict is beyond doubt"
                )

    def _evaluate(self, u: Real) -> tuple[Real, Real]:
        """The log density at the nearest ψ that floating point holds, and that ψ's coordinate."""
        value = np.clip(self.scale.back(u), *self._inside)
        reached = self.scale.forward(value)
        return self.prior.logpdf(value) + self.scale.log_jacobian(reached), reached

    @cached_property
    def _end_slopes(self) -> tuple[float, float]:
        low, high = self._resolved
        logs, reached = self._evaluate(np.array([low, low + 1, high - 1, high]))
        left, right = (np.diff(logs) / np.diff(reached))[::2]
        return left if 0 < left < np.inf else 1e3, right if -np.inf < right < 0 else -1e3
