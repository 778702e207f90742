"""The density of the noncentral t distribution, whose far tails SciPy gives as nan or −∞.

T is (Z + λ)/S, where S² is χ²/df. Its density and its tails are both averages over S of a normal
density, and each such average is one log-concave integral.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from scipy import interpolate, optimize

from replicate.core.numerics.arrays import Array, Function, Real
from replicate.core.numerics.quadrature import ladder
from replicate.core.numerics.special import LOG_TWO_PI, excess, log_gamma_peak
from replicate.core.numerics.unimodal import Unimodal

# The trapezoidal rule on a grid that stretches to the left, where the integrand falls slowly.
_GRID = np.arange(-15, 16, 0.3)
_STEPS = (_GRID - 3 * np.expm1(-_GRID / 3)) / 2
_WEIGHTS = 0.3 * (1 + np.exp(-_GRID / 3)) / 2


def log_average(df: float, power: int, t: Real, shift: Real) -> Real:
    """log E[S^power φ(tS − shift)], where φ is the normal density.

    With a power of 1 this is the density of T. It is found as the integrand's height at its peak in
    log S, times its width.
    """
    order, pull, stiffness = df + power, t * shift, df + t * t
    root = np.hypot(pull, 2 * np.sqrt(stiffness * order))
    s = np.where(pull > 0, (pull + root) / (2 * stiffness), 2 * order / (root - pull))
    density = log_gamma_peak(df / 2) - df / 2 * excess(2 * np.log(s)) + np.log(2 * s**power)
    curvature = stiffness * s * s + order
    width = _log_width(order)(order / curvature) - np.log(curvature) / 2
    # For a huge t the gap tS − shift cancels, but the equation for the peak gives it too.
    gap = np.where(np.square(t * s) > 1e6 * order, (order - df * s * s) / (t * s), t * s - shift)
    logs = density + width - (np.square(gap) + LOG_TWO_PI) / 2
    return np.where(np.isinf(t) | np.isinf(shift), -np.inf, logs)


@lru_cache(maxsize=64)
def _log_width(order: float) -> Callable[[Real], Array]:
    """The log width of `log_average`'s integrand, in units set by the curvature at its peak.

    That width depends on t and the shift only through the share of the curvature that `order` makes
    up, so it is tabulated once against that share.
    """
    shares = np.sin(np.linspace(1e-4, np.pi / 2, 400))[:, None] ** 2
    d = _STEPS * np.sqrt(shares / order)
    heights = np.exp(-order * (excess(d) + (1 / shares - 1) * np.expm1(d) ** 2 / 2))
    return interpolate.CubicSpline(shares[:, 0], np.log(heights @ _WEIGHTS))


def spread(df: float, shift: Real) -> Real:
    """Roughly the standard deviation of T, at this noncentrality."""
    return np.hypot(1, shift / math.sqrt(2 * df))


def slope_in_shift(function: Function, shift: Real, t: float, df: float) -> Real:
    """A central difference, which is accurate enough to find a peak or to scale a far tail."""
    step = 1e-4 * np.hypot(spread(df, t), 1e-3 * (shift - t))
    return (function(shift + step) - function(shift - step)) / (2 * step)


@dataclass(frozen=True, eq=False)
class NoncentralKernel(Unimodal):
    """The log density at t, less its maximum, as a function of u = λ / scale."""

    df: float
    t: float
    scale: float

    @cached_property
    def peak(self) -> float:
        reach = (abs(self.t) + 1) / self.scale
        start = self.t / self.scale
        ends = start - reach, start + reach
        return optimize.brentq(lambda u: float(self.slope(u)), *ends, xtol=1e-13 * reach)

    def __call__(self, u: Real) -> Real:
        return np.minimum(log_average(self.df, 1, self.t, self.scale * u) - self._height, 0)

    def slope(self, u: Real) -> Real:
        log_density = partial(log_average, self.df, 1, self.t)
        return self.scale * slope_in_shift(log_density, self.scale * u, self.t, self.df)

    @property
    def breakpoints(self) -> Array:
        """Points around the peak, and around the corner that a large t at small df puts at 0."""
        bulk, corner = ladder(self.peak, self._width), ladder(0.0, 1 / self.scale)[3:-3]
        return np.append(bulk, corner) if self._width * self.scale > 3 else bulk

    def _guess(self, depth: Real, side: Real) -> Real:
        return self.peak + side * self._width * np.sqrt(2 * depth)

    @cached_property
    def _height(self) -> Real:
        return log_average(self.df, 1, self.t, self.scale * self.peak)

    @property
    def _width(self) -> float:
        return float(spread(self.df, self.t)) / self.scale
