"""The normal, t, beta and gamma kernels: curves with one peak and a closed form.

Each has height 0 at its peak and is written in terms of the distance from it, so that nothing
large cancels. Parameters may be arrays.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from scipy import special

from replicate.core.numerics.arrays import Array, Function, Real, patch
from replicate.core.numerics.curves import Curve
from replicate.core.numerics.quadrature import ladder
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.special import excess


class Unimodal(Curve):
    """A curve that falls from 0 at `peak` to −∞. It is concave, unless it has its own `root`."""

    top = 0.0
    bottom = -np.inf

    @property
    @abstractmethod
    def peak(self) -> Real: ...

    @abstractmethod
    def slope(self, u: Real) -> Real: ...

    @abstractmethod
    def _guess(self, depth: Real, side: Real) -> Real:
        """A first guess at `root`."""

    @property
    def turns(self) -> Array:
        return np.atleast_1d(self.peak)

    def root(self, depth: Real, side: Real) -> Real:
        """The point left (side −1) or right (+1) of the peak where it has fallen by `depth`.

        It is found by Newton's method, which cannot fail on a concave curve.
        """
        u = self._guess(depth, side)
        for _ in range(100):
            step = np.divide(self(u) + depth, self.slope(u))
            step = np.where(abs(step) < np.inf, step, 0.0)
            u = u - step
            if not np.count_nonzero(abs(step) > 1e-8 * abs(u - self.peak) + 1e-14):
                break
        return u

    def mirror(self, u: Real) -> Real:
        """The other point as high as u."""
        return self.root(-self(u), np.where(u > self.peak, -1.0, 1.0))

    def above(self, level: Real) -> Intervals:
        depth = np.maximum(-level, 0.0)
        return Intervals.between(self.root(depth, -1.0), self.root(depth, 1.0))

    def above_point(self, u: Real) -> Intervals:
        other = self.mirror(u)
        return Intervals.between(np.minimum(u, other), np.maximum(u, other))

    def highest(self, members: Intervals) -> Real:
        return super().highest(members) if len(members) > 1 else np.clip(self.peak, *members.hull)

    def level_sets(self, centre: float, spread: float) -> Callable[[float], Intervals]:
        """Each set is given by one of its ends, which keeps more digits than its level would."""
        peak = float(self.peak)
        if centre > peak:
            return lambda step: self.above_point(max(centre + spread * step, peak))
        return lambda step: self.above_point(min(centre - spread * step, peak))


@dataclass(frozen=True, eq=False)
class NormalKernel(Unimodal):
    """−(u − mean)² / (2 sd²)."""

    mean: Real
    sd: Real

    @property
    def peak(self) -> Real:
        return self.mean

    def __call__(self, u: Real) -> Real:
        return np.square((u - self.mean) / self.sd) * -0.5

    def slope(self, u: Real) -> Real:
        return (self.mean - u) / self.sd**2

    @property
    def breakpoints(self) -> Array:
        return ladder(self.mean, self.sd)

    def _guess(self, depth: Real, side: Real) -> Real:
        return self.mean + side * self.sd * np.sqrt(2 * depth)

    def mirror(self, u: Real) -> Real:
        return 2 * self.mean - u

    def rebased(self, support: Intervals) -> tuple[Function, Real]:
        start = self.highest(support)
        return partial(self._rise, start), self(start)

    def _rise(self, start: Real, u: Real) -> Real:
        """The change in the curve from `start` to u, without subtracting two large numbers."""
        return (start - u) * (u - start + 2 * (start - self.mean)) / (2 * self.sd**2)


@dataclass(frozen=True, eq=False)
class StudentKernel(Unimodal):
    """The log density of a t distribution less its maximum. Its level sets have a closed form."""

    df: float
    peak: Real = 0.0
    scale: Real = 1.0

    def __call__(self, u: Real) -> Real:
        return -(self.df + 1) / 2 * np.log1p(np.square((u - self.peak) / self.scale) / self.df)

    def slope(self, u: Real) -> Real:
        gap = u - self.peak
        return -(self.df + 1) * gap / (self.df * self.scale**2 + gap**2)

    @property
    def breakpoints(self) -> Array:
        return ladder(self.peak, self.scale)

    def root(self, depth: Real, side: Real) -> Real:
        return self._guess(depth, side)

    def _guess(self, depth: Real, side: Real) -> Real:
        squared = self.df * np.expm1(2 * depth / (self.df + 1))
        return self.peak + side * self.scale * np.sqrt(squared)


@dataclass(frozen=True, eq=False)
class BetaKernel(Unimodal):
    """a log θ + b log(1 − θ) less its maximum, where u = logit θ. Either of a and b may be 0."""

    a: Real
    b: Real

    @cached_property
    def peak(self) -> Real:
        return np.log(np.divide(self.a, self.b))

    @cached_property
    def _shares(self) -> tuple[Real, Real]:
        """The values of θ and of 1 − θ at the peak."""
        return self.a / (self.a + self.b), self.b / (self.a + self.b)

    def __call__(self, u: Real) -> Real:
        (p, q), d = self._shares, u - self.peak
        height = -(self.a + self.b) * np.log1p(q * excess(-p * d) + p * excess(q * d))
        return patch(height, ~(height > -np.inf), self._far_from_peak, u, self.a, self.b)

    @staticmethod
    def _far_from_peak(u: Array, a: Array, b: Array) -> Real:
        """The textbook form of the curve, for where the usual one overflows."""
        ups = np.where(a > 0, a * (special.log_expit(u) - np.log(a / (a + b))), 0.0)
        return ups + np.where(b > 0, b * (special.log_expit(-u) - np.log(b / (a + b))), 0.0)

    def slope(self, u: Real) -> Real:
        (p, q), d = self._shares, np.minimum(u - self.peak, 600.0)
        return -self.a * q * np.expm1(d) / (q + p * np.exp(d))

    @property
    def breakpoints(self) -> Array:
        a, b = self.a + 0.5, self.b + 0.5
        return ladder(np.log(a / b), np.sqrt(1 / a + 1 / b))

    def _guess(self, depth: Real, side: Real) -> Real:
        p, q = np.where(side > 0, *self._shares), np.where(side < 0, *self._shares)
        fall = depth / (self.a + self.b)
        rise = fall + p * np.sqrt(2 * fall / (p * q))
        guess = self.peak + side * (rise + np.log1p(-np.expm1(-rise) * q / p))
        one_sided = np.where(q == 0, np.inf, fall + np.log(-np.expm1(-fall)))
        return np.where(p * q == 0, side * one_sided, guess)


@dataclass(frozen=True, eq=False)
class GammaKernel(Unimodal):
    """shape · log λ − rate · λ less its maximum, where u = log λ. The shape may be 0."""

    shape: Real
    rate: Real
    sign: ClassVar[int] = 1

    @cached_property
    def peak(self) -> Real:
        return self.sign * np.log(np.divide(self.shape, self.rate))

    def __call__(self, u: Real) -> Real:
        height = -self.shape * excess(np.minimum(self.sign * (u - self.peak), 1e3))
        return np.where(self.shape > 0, height, -self.rate * np.exp(self.sign * u))

    def slope(self, u: Real) -> Real:
        return -self.sign * self.shape * np.expm1(self.sign * (u - self.peak))

    @property
    def breakpoints(self) -> Array:
        shape = self.shape + 0.5
        return ladder(self.sign * np.log(shape / self.rate), shape**-0.5)

    def _guess(self, depth: Real, side: Real) -> Real:
        steep, fall = side * self.sign > 0, np.divide(depth, self.shape)
        reach = fall + np.sqrt(2 * fall)
        guess = self.peak + side * np.where(steep, np.log1p(reach), fall - np.expm1(-reach))
        one_sided = side * np.where(steep, np.log(depth / self.rate), np.inf)
        return np.where(self.shape > 0, guess, one_sided)


class InverseGammaKernel(GammaKernel):
    """The same, where u = −log λ."""

    sign = -1
