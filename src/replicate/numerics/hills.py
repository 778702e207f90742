"""The log likelihoods with one peak and a closed form: normal, binomial and gamma kernels.

Each has height 0 at its peak and is written in terms of the distance from it, so that nothing
large cancels. Parameters may be arrays.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from replicate.numerics.arrays import Array, Function, Real, anywhere, choose, patch
from replicate.numerics.levels import Curve
from replicate.numerics.quadrature import ladder
from replicate.numerics.sets import Intervals
from replicate.numerics.special import excess


class Hill(Curve):
    """A concave curve that falls from 0 at `peak` to −∞."""

    peak: Real
    top = 0.0
    bottom = -np.inf

    @abstractmethod
    def slope(self, u: Real) -> Real: ...

    @abstractmethod
    def _guess(self, depth: Real, side: Real) -> Real:
        """Near the point to the left (side −1) or right (+1) of the peak that lies so deep."""

    @property
    def turns(self) -> tuple[Real, ...]:  # type: ignore[override]
        return (self.peak,)

    def root(self, depth: Real, side: Real) -> Real:
        """Newton's method, which cannot fail on a concave curve."""
        u = self._guess(depth, side)
        for _ in range(100):
            step = (self(u) + depth) / self.slope(u)
            step = choose(abs(step) < np.inf, step, 0.0)
            u = u - step
            if not anywhere(abs(step) > 1e-8 * abs(u - self.peak) + 1e-14):
                break
        return u

    def mirror(self, u: Real) -> Real:
        """The other point as high as u."""
        return self.root(-self(u), choose(u > self.peak, -1.0, 1.0))

    def above(self, level: Real) -> Intervals:
        depth = np.maximum(-level, 0.0)
        return Intervals(((self.root(depth, -1.0), self.root(depth, 1.0)),))

    def above_point(self, u: Real) -> Intervals:
        other = self.mirror(u)
        return Intervals(((np.minimum(u, other), np.maximum(u, other)),))

    def highest(self, members: Intervals) -> Real:
        if len(members.pairs) > 1:
            return super().highest(members)
        return np.clip(self.peak, *members.pairs[0])

    def _nested(self, distribution: Any) -> tuple[Callable[[float], Intervals], float, float]:
        """Indexed by an end point, which floating point resolves better than the level."""
        limit = max if distribution.centre > self.peak else min
        stride = distribution.spread if limit is max else -distribution.spread
        return lambda u: self.above_point(limit(u, self.peak)), distribution.centre, stride


class NormalHill(Hill):
    """−(u − peak)² / (2 sd²)."""

    def __init__(self, peak: Real, sd: Real) -> None:
        self.peak, self.sd = peak, sd

    def __call__(self, u: Real) -> Real:
        z = (u - self.peak) / self.sd
        return -0.5 * z * z

    def slope(self, u: Real) -> Real:
        return (self.peak - u) / self.sd**2

    @property
    def landmarks(self) -> Array:
        return ladder(self.peak, self.sd)

    def _guess(self, depth: Real, side: Real) -> Real:
        return self.peak + side * self.sd * np.sqrt(2 * depth)

    def rebased(self, support: Intervals) -> tuple[Function, float]:
        start = self.highest(support)
        gap = 2 * (start - self.peak)
        return lambda u: (start - u) * (u - start + gap) / (2 * self.sd**2), self(start)

    def mirror(self, u: Real) -> Real:
        return 2 * self.peak - u


class BetaHill(Hill):
    """a log θ + b log(1 − θ) less its maximum, where u = logit θ. Either of a and b may be 0."""

    def __init__(self, a: Real, b: Real) -> None:
        self.a, self.b, self.n = a, b, a + b
        self.p, self.q = a / self.n, b / self.n
        self.peak = np.log(np.divide(a, b))

    def __call__(self, u: Real) -> Real:
        p, q, d = self.p, self.q, u - self.peak
        height = -self.n * np.log1p(q * excess(-p * d) + p * excess(q * d))
        return patch(height, ~(height > -np.inf), self._far_from_peak, u, self.a, self.b)

    @staticmethod
    def _far_from_peak(u: Real, a: Real, b: Real) -> Real:
        ups = choose(a > 0, a * (special.log_expit(u) - np.log(a / (a + b))), 0.0)
        return ups + choose(b > 0, b * (special.log_expit(-u) - np.log(b / (a + b))), 0.0)

    def slope(self, u: Real) -> Real:
        d = np.minimum(u - self.peak, 600.0)
        return -self.a * self.q * np.expm1(d) / (self.q + self.p * np.exp(d))

    @property
    def landmarks(self) -> Array:
        a, b = self.a + 0.5, self.b + 0.5
        return ladder(np.log(a / b), np.sqrt(1 / a + 1 / b))

    def _guess(self, depth: Real, side: Real) -> Real:
        p, q = choose(side > 0, self.p, self.q), choose(side > 0, self.q, self.p)
        fall = depth / self.n
        rise = fall + p * np.sqrt(2 * fall / np.multiply(p, q))
        guess = self.peak + side * (rise + np.log1p(-np.expm1(-rise) * q / p))
        one_sided = choose(q == 0, np.inf, fall + np.log(-np.expm1(-fall)))
        return choose(p * q == 0, side * one_sided, guess)


class GammaHill(Hill):
    """−shape · log v − rate / v less its maximum, where u = log v and peak = log(rate / shape)."""

    def __init__(self, shape: Real, peak: Real) -> None:
        self.shape, self.peak = shape, peak

    def __call__(self, u: Real) -> Real:
        return -self.shape * excess(np.minimum(self.peak - u, 1e3))

    def slope(self, u: Real) -> Real:
        return self.shape * np.expm1(self.peak - u)

    @property
    def landmarks(self) -> Array:
        return ladder(self.peak, self.shape**-0.5)

    def _guess(self, depth: Real, side: Real) -> Real:
        fall = depth / self.shape
        reach = fall + np.sqrt(2 * fall)
        return self.peak + choose(side > 0, fall - np.expm1(-reach), -np.log1p(reach))
