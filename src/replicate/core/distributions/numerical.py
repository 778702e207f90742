"""Continuous distributions of no family: a normalised function, or another one stretched."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import arguments
from replicate.core.distributions.base import Distribution, InSciPy
from replicate.core.distributions.finite import Finite
from replicate.core.numerics.arrays import Array, Function, Mask, Real, plain, quiet
from replicate.core.numerics.coordinates import Coordinate, Shift
from replicate.core.numerics.quadrature import FAR, Rule, integrate_rows, with_tails
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.special import log_total


class Numerical(Distribution):
    """A continuous distribution without a rule of its own for getting wider."""

    def at_widths(self, c: Real) -> Distribution:
        """Stretch it on its coordinate, about its median.

        If it has just one end, on the line or at 0, it is stretched about that, and keeps its side.
        """
        ends = [float(end) for end in self.u_support.hull if np.isfinite(end)]
        on_line = isinstance(self.coordinate, Shift)
        if len(ends) == 1 and (on_line or self.coordinate.back(ends[0]) == 0):
            return Stretched(self, ends[0], c)
        return Stretched(self, self.coordinate.forward(self._median), c)

    def __repr__(self) -> str:
        return f"<{self.describe()}>"

    @cached_property
    def _median(self) -> float:
        """The median, which is taken to be SciPy's `loc` if it differs only by rounding."""
        median, (_, given) = float(self.icdf(0.5)), self.in_scipy() or (None, {})
        symmetric = given and np.abs(median - given["loc"]) < 1e-9 * given["scale"]
        return float(given["loc"]) if symmetric else median

    @property
    def u_corners(self) -> Array:
        return self.u_breakpoints


@dataclass(frozen=True, eq=False, repr=False)
class Stretched(Numerical):
    """A distribution whose coordinate u has been moved to pivot + factor · (u − pivot).

    For its density, its centre, its spread and its corners, the factor may be an array.
    """

    _base: Distribution
    u_pivot: Real
    _factor: Real

    def __post_init__(self) -> None:
        arguments.store(self, coordinate=self._base.coordinate)

    @quiet
    def icdf(self, p: ArrayLike) -> Real:
        return plain(self._stretch_value(self._base.icdf(p)))

    def u_logpdf(self, u: Real) -> Real:
        return self._base.u_logpdf(self._shrink(u)) - np.log(self._factor)

    def u_log_mass(self, low: Real, high: Real) -> Real:
        return self._base.u_log_mass(self._shrink(low), self._shrink(high))

    def u_excludes(self, u: Real) -> Mask:
        return self._base.u_excludes(self._shrink(u))

    @property
    def u_centre(self) -> Real:
        return self._stretch(self._base.u_centre)

    @property
    def u_spread(self) -> Real:
        return self._base.u_spread * self._factor

    @property
    def u_support(self) -> Intervals:
        before = self._base.u_support
        return Intervals(self._stretch(before.lows), self._stretch(before.highs))

    @property
    def u_breakpoints(self) -> Array:
        return self._stretch(self._base.u_breakpoints)

    @property
    def u_corners(self) -> Array:
        return self._stretch(self._base.u_corners)

    @property
    def u_outline(self) -> Array:
        return self._stretch(self._base.u_outline)

    def in_scipy(self) -> InSciPy | None:
        family, given = self._base.in_scipy() or (None, {})
        if family is None or not isinstance(self.coordinate, Shift):
            return None
        moved = {"loc": self._stretch_value(given["loc"]), "scale": given["scale"] * self._factor}
        return family, given | moved

    def _stretch(self, u: Real) -> Array:
        return np.asarray(self.u_pivot + self._factor * (u - self.u_pivot))

    def _shrink(self, u: Real) -> Real:
        return self.u_pivot + (u - self.u_pivot) / self._factor

    def _stretch_value(self, x: Real) -> Real:
        """`_stretch`, for a value on the quantity's own scale."""
        return self.coordinate.back(self._stretch(self.coordinate.forward(x)))


@dataclass(frozen=True, eq=False, repr=False)
class Normalised(Numerical):
    """A function of the coordinate divided by its integral, such as a posterior by quadrature."""

    _log_function: Function = field(compare=False)
    _log_integral: float
    _within: Intervals
    _panel_edges: Array
    _rule: Rule = field(compare=False)
    coordinate: Coordinate

    def u_logpdf(self, u: Real) -> Real:
        if abs(self._log_integral) > 5e9:
            raise ArithmeticError(
                f"a log density is about {self._log_integral:.1g} before it is normalised, too "
                "large to keep six decimals: drop any constant from the likelihood, or widen the "
                "prior"
            )
        low, high = self._within.hull
        return np.where((u < low) | (u > high), -np.inf, self._log_function(u) - self._log_integral)

    @property
    def u_support(self) -> Intervals:
        return self._within

    @property
    def u_breakpoints(self) -> Array:
        return self._panel_edges[np.abs(self._panel_edges) < FAR]

    @property
    def u_edges(self) -> Array:
        return self._panel_edges

    @property
    def u_outline(self) -> Array:
        return np.sort(self._rule.nodes[self._rule.log_weights > self._log_integral - 30])[::2]

    @property
    def u_centre(self) -> float:
        return float(self._rough_quantiles[1])

    @property
    def u_spread(self) -> float:
        return float(self._rough_quantiles[2] - self._rough_quantiles[0]) / 2

    @cached_property
    def _rough_quantiles(self) -> Array:
        """The 16th, 50th and 84th percentiles, from the weights of the quadrature's nodes."""
        rule = self._rule
        order = np.argsort(rule.lows)
        weights = np.exp(rule.log_weights[order] - rule.log_weights.max()).ravel()
        running = (np.cumsum(weights) - weights / 2) / weights.sum()
        return np.interp([0.16, 0.5, 0.84], running, rule.nodes[order].ravel())


def normalise(
    log_f: Function, like: Distribution, breakpoints: Array, support: Intervals
) -> tuple[Distribution, float]:
    """The distribution whose density is proportional to f, and log ∫ f.

    It is on the coordinate of `like`, whose breakpoints join those given to start the quadrature.
    """
    if isinstance(like, Finite):
        logs = np.asarray(log_f(like.u_points))
        return Finite.proportional_to(logs, like.coordinate), float(log_total(logs))
    edges = np.clip(with_tails(np.append(like.u_breakpoints, breakpoints)), *support.hull)
    rule = integrate_rows(lambda u, _: log_f(u), edges)
    total, panel_edges = float(rule.log_totals[0]), np.append(np.sort(rule.lows), edges[-1])
    return Normalised(log_f, total, support, panel_edges, rule, like.coordinate), total
