"""The distributions with closed forms, which override quadrature. Parameters may be arrays."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import special

from replicate.numerics.arrays import Array, Real, anywhere, blockwise, choose, patch
from replicate.numerics.distributions import Distribution
from replicate.numerics.hills import BetaHill, GammaHill, Hill, NormalHill
from replicate.numerics.levels import Curve
from replicate.numerics.quadrature import ladder
from replicate.numerics.special import LOG_TWO_PI, log_gamma_peak

TINY = 1e-100
"""Below this, a tail is computed in log space instead of by SciPy's incomplete functions."""
_STEPS, _WEIGHTS = np.polynomial.laguerre.laggauss(20)


@dataclass(eq=False)
class Family(Distribution):
    """A distribution whose fields are its parameters, and whose tails are special functions."""

    @abstractmethod
    def tail(self, u: Real, side: int) -> Real:
        """The probability to the left (side −1) or right (+1) of u, if that is above TINY."""

    @abstractmethod
    def log_far_tail(self, u: Real, side: int) -> Real:
        """Its log, if it is below."""

    @property
    def parameters(self) -> tuple[Real, ...]:
        return tuple(getattr(self, name) for name in self.__dataclass_fields__)

    @property
    def landmarks(self) -> Array:
        return ladder(self.centre, self.spread)

    def log_outside(self, low: Real, high: Real) -> Real:
        both = self.tail(low, -1) + self.tail(high, 1)
        return self._patch(np.log(both), both < TINY, Family._log_outside_by_tails, low, high)

    def log_mass(self, low: Real, high: Real) -> Real:
        return self._log_mass_by_tails(low, high)

    def _log_tail(self, u: Real, side: int) -> Real:
        tail = self.tail(u, side)
        return self._patch(np.log(tail), tail < TINY, lambda d, u: d.log_far_tail(u, side), u)

    def _patch(self, values: Real, mask: Real, method: Any, *points: Real) -> Real:
        """`patch` for a method: array parameters are masked along with the points."""
        if not anywhere(mask):
            return values

        def call(*arrays: Real) -> Real:
            return method(type(self)(*arrays[len(points) :]), *arrays[: len(points)])

        return patch(values, mask, partial(blockwise, call), *points, *self.parameters)


@dataclass(eq=False)
class Conjugate(Family):
    """A density proportional to exp(hill), which a likelihood of the same shape keeps in kind."""

    @property
    @abstractmethod
    def hill(self) -> Hill: ...

    @property
    @abstractmethod
    def log_height(self) -> Real: ...

    @abstractmethod
    def updated(self, hill: Any) -> Self: ...

    @abstractmethod
    def _between(self, other: Self, epsilon: float) -> Self:
        """The member whose natural parameters are a fraction ε of the way to the other's."""

    @property
    def centre(self) -> Real:
        return self.hill.peak

    def log_pdf(self, u: Real) -> Real:
        return self.log_height + self.hill(u)

    def times(self, curve: Curve) -> tuple[Distribution, Real]:
        if type(curve) is not type(self.hill):
            return super().times(curve)
        return self.updated(curve), self.log_mean(curve)

    def log_mean(self, curve: Curve) -> Real:
        """Prior × likelihood / posterior, taken at the posterior's mode."""
        if type(curve) is not type(self.hill):
            return super().log_mean(curve)
        posterior = self.updated(curve)
        mode = posterior.centre
        return self.log_pdf(mode) + curve(mode) - posterior.log_height

    def towards(self, other: Distribution, epsilon: float) -> Distribution:
        if isinstance(other, type(self)):
            return self._between(other, epsilon)
        return super().towards(other, epsilon)

    def log_far_tail(self, u: Real, side: int) -> Real:
        """Gauss-Laguerre quadrature: far out, a log-concave density is nearly exponential."""
        hill = self.hill
        height, rate = hill(u), np.abs(hill.slope(u))
        steps = _STEPS.reshape((-1,) + (1,) * np.ndim(height))
        bend = np.clip(hill(u + side * steps / rate) - height + steps, -300, 1)
        correction = np.log(np.tensordot(_WEIGHTS, np.exp(bend), 1) / rate)
        return choose(height > -np.inf, self.log_height + height + correction, -np.inf)


@dataclass(eq=False)
class Normal(Conjugate):
    mean: Real
    sd: Real

    @property
    def hill(self) -> NormalHill:
        return NormalHill(self.mean, self.sd)

    @property
    def log_height(self) -> Real:
        return -np.log(self.sd) - LOG_TWO_PI / 2

    @property
    def spread(self) -> Real:
        return self.sd

    def tail(self, u: Real, side: int) -> Real:
        return special.erfc((u - self.mean) * (side * 0.5**0.5 / self.sd)) * 0.5

    def log_far_tail(self, u: Real, side: int) -> Real:
        return special.log_ndtr(side * (self.mean - u) / self.sd)

    def updated(self, hill: NormalHill) -> Self:
        mine, theirs = self.sd**2, hill.sd**2
        mean = (self.mean * theirs + hill.peak * mine) / (mine + theirs)
        return type(self)(mean, (mine * theirs / (mine + theirs)) ** 0.5)

    def log_mean(self, curve: Curve) -> Real:
        if not isinstance(curve, NormalHill):
            return super().log_mean(curve)
        variance = self.sd**2 + curve.sd**2
        return np.log(curve.sd**2 / variance) / 2 - (curve.peak - self.mean) ** 2 * (0.5 / variance)

    def _between(self, other: Self, epsilon: float) -> Self:
        weakened = type(self)(self.mean, self.sd / (1 - epsilon) ** 0.5)
        return weakened.updated(NormalHill(other.mean, other.sd / epsilon**0.5))


@dataclass(eq=False)
class LogitBeta(Conjugate):
    """The logit of a beta(a, b) variable."""

    a: Real
    b: Real

    @property
    def hill(self) -> BetaHill:
        return BetaHill(self.a, self.b)

    @property
    def log_height(self) -> Real:
        return log_gamma_peak(self.a) + log_gamma_peak(self.b) - log_gamma_peak(self.a + self.b)

    @property
    def spread(self) -> Real:
        return (1 / self.a + 1 / self.b) ** 0.5

    def tail(self, u: Real, side: int) -> Real:
        a, b, u = (self.a, self.b, u) if side < 0 else (self.b, self.a, -u)
        tail = special.betainc(a, b, special.expit(u))
        # Near 1 the variable rounds, so use its complement; past e^±600 it underflows.
        tail = patch(
            tail, u > 7, lambda a, b, u: special.betaincc(b, a, special.expit(-u)), a, b, u
        )
        return patch(tail, abs(u) > 600, self._power_law_tail, a, b, u)

    @staticmethod
    def _power_law_tail(a: Real, b: Real, u: Real) -> Real:
        log_pdf = LogitBeta(a, b).log_pdf(u)
        return choose(u < 0, np.exp(log_pdf - np.log(a)), -np.expm1(log_pdf - np.log(b)))

    def updated(self, hill: BetaHill) -> Self:
        return type(self)(self.a + hill.a, self.b + hill.b)

    def log_mean(self, curve: Curve) -> Real:
        """By log gamma functions, which are quicker, until they grow large enough to cancel."""
        if not isinstance(curve, BetaHill):
            return super().log_mean(curve)
        a, b, n, log_gamma = self.a, self.b, curve.n, special.gammaln
        rising = log_gamma(a + curve.a) - log_gamma(a) + log_gamma(b + curve.b) - log_gamma(b)
        height = special.xlogy(curve.a, curve.p) + special.xlogy(curve.b, curve.q)
        quick = rising - log_gamma(a + b + n) + log_gamma(a + b) - height

        def careful(prior: Self, a: Real, b: Real) -> Real:
            return Conjugate.log_mean(prior, BetaHill(a, b))

        return self._patch(quick, a + b + n > 3000, careful, curve.a, curve.b)

    def _between(self, other: Self, epsilon: float) -> Self:
        rest = 1 - epsilon
        return type(self)(rest * self.a + epsilon * other.a, rest * self.b + epsilon * other.b)


@dataclass(eq=False)
class LogInverseGamma(Conjugate):
    """The log of an inverse gamma variable, where peak = log(rate / shape)."""

    shape: Real
    peak: Real

    @property
    def hill(self) -> GammaHill:
        return GammaHill(self.shape, self.peak)

    @property
    def log_height(self) -> Real:
        return log_gamma_peak(self.shape)

    @property
    def spread(self) -> Real:
        return self.shape**-0.5

    def tail(self, u: Real, side: int) -> Real:
        x = self.shape * np.exp(self.peak - u)
        if side < 0:
            return special.gammaincc(self.shape, x)
        # For a large shape, SciPy's gammainc is off by up to 60% beyond 4.5 standard deviations.
        doubtful = (self.shape > 1e4) & (u > self.peak + 4 * self.spread)
        tail = special.gammainc(self.shape, x)
        return self._patch(tail, doubtful, lambda d, u: np.exp(d.log_far_tail(u, 1)), u)

    def updated(self, hill: GammaHill) -> Self:
        shape = self.shape + hill.shape
        rate = self.shape * np.exp(self.peak) + hill.shape * np.exp(hill.peak)
        return type(self)(shape, np.log(rate / shape))

    def _between(self, other: Self, epsilon: float) -> Self:
        weakened = type(self)((1 - epsilon) * self.shape, self.peak)
        return weakened.updated(GammaHill(epsilon * other.shape, other.peak))
