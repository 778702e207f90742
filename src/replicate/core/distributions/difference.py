"""The distribution of g(X) − g(Y) for independent X and Y, by quadrature.

Its density at d is an integral along the segment on which g(X) − g(Y) = d. A density may have a
pole where that segment meets an end of the range of g, so the segment gets a coordinate w of its
own, from which the distances to both ends follow without cancellation.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from replicate.core.distributions.base import ByTails, Distribution
from replicate.core.distributions.numerical import Numerical
from replicate.core.numerics.arrays import Array, Function, Mask, Real, blockwise, patch
from replicate.core.numerics.coordinates import Coordinate, Log, Shift
from replicate.core.numerics.quadrature import FAR, NODES, WEIGHTS, integrate_rows, snap, with_tails
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.special import log_difference
from replicate.core.numerics.values import Value


class Transform(Value, ABC):
    """An increasing function g of the coordinate, whose values have at least one finite end.

    A value's position is the log of its distance from the lower end, and of that from the upper.
    For an end that is infinite, 0 stands in.
    """

    @property
    @abstractmethod
    def ends(self) -> tuple[float, float]: ...

    @abstractmethod
    def value(self, u: Real) -> Real:
        """g(u)."""

    @abstractmethod
    def log_jacobian(self, u: Real) -> Real:
        """log g′(u)."""

    @abstractmethod
    def position(self, u: Real) -> tuple[Real, Real]:
        """The position of g(u)."""

    @abstractmethod
    def locate(self, above_low: Real, below_high: Real) -> Real:
        """The u at which g has this position."""


@dataclass(frozen=True, eq=False)
class OwnScale(Transform):
    """g is the quantity itself, on a log or logit coordinate."""

    coordinate: Coordinate

    @property
    def ends(self) -> tuple[float, float]:
        return self.coordinate.low, self.coordinate.high

    def value(self, u: Real) -> Real:
        return self.coordinate.back(u)

    def log_jacobian(self, u: Real) -> Real:
        return self.coordinate.log_jacobian(u)

    def position(self, u: Real) -> tuple[Real, Real]:
        low, high = self.ends
        if isinstance(self.coordinate, Log):
            distance = self.log_jacobian(u)
            return (distance, 0.0) if high == np.inf else (0.0, distance)
        return np.log(high - low) + special.log_expit(u), np.log(high - low) + special.log_expit(-u)

    def locate(self, above_low: Real, below_high: Real) -> Real:
        start = self.position(0.0)
        return (above_low - below_high) - (start[0] - start[1])


@dataclass(frozen=True, eq=False)
class LogOfShare(Transform):
    """g is the log of a probability, on the logit coordinate."""

    ends = (-np.inf, 0.0)

    def value(self, u: Real) -> Real:
        return np.asarray(special.log_expit(u))

    def log_jacobian(self, u: Real) -> Real:
        return self.value(-u)

    def position(self, u: Real) -> tuple[Real, Real]:
        return 0.0, np.where(u > 40, -u, np.log(-self.value(u)))

    def locate(self, above_low: Real, below_high: Real) -> Real:
        return np.where(below_high < -40, -below_high, -log_difference(np.exp(below_high), 0.0))


class Segment(NamedTuple):
    """A quadrature along the segment on which g(X) − g(Y) = d, with its nodes in order.

    `nodes` and `log_masses` have a row for X and a row for Y: the coordinate, and the probability
    that each node stands for. `log_lengths` is the range of g that it stands for.
    """

    d: float
    nodes: Array
    log_masses: Array
    log_lengths: Array


@dataclass(frozen=True, eq=False, repr=False)
class Difference(Numerical, ByTails):
    """A contrast whose coordinate is g(X) − g(Y): a difference, a log ratio or a log odds ratio.

    `ranges` holds g for X and for Y. Without it, g is the coordinate of each.
    """

    x: Distribution
    y: Distribution
    ranges: tuple[Transform, Transform] | None
    coordinate: Coordinate

    def mean(self) -> Real:
        if isinstance(self.coordinate, Shift):
            return self.x.mean() - self.y.mean()
        return super().mean()

    def u_logpdf(self, d: Real) -> Real:
        pole = np.equal(d, 0) & self.has_pole_at_zero
        integrals = partial(self._integrate_along_segment, self._log_pdf_of_g)
        return patch(np.where(pole, np.inf, -np.inf), self._inside(d) & ~pole, integrals, d)

    def u_log_tail(self, d: Real, side: int) -> Real:
        """The integral of X's tail over Y on the segment, plus the probability of Y beyond it.

        For a Y beyond that end of the segment, every X puts the difference in the tail.
        """

        def tails(d: Array) -> Real:
            tail_of_x = partial(self._tail_of_x, side, self._range_with_mass(d))
            logs = self._integrate_along_segment(tail_of_x, d)
            end = self._points(d, np.full(d.shape, -side * np.inf))[1]
            return np.logaddexp(logs, (self.y.u_logccdf if side < 0 else self.y.u_logcdf)(end))

        at_an_end = np.where(side * (d - self.u_centre) < 0, 0.0, -np.inf)
        return patch(at_an_end, self._inside(d), tails, d)

    @cached_property
    def has_pole_at_zero(self) -> bool:
        """Whether the density is infinite at 0, as its integrand does not die out at an end."""
        if not self.ranges:
            return False
        w = np.array([[-1e4, 1e4], [-2e4, 2e4]])
        near, far = np.asarray(self._log_integrand(self._log_pdf_of_g, 0.0, w))
        return bool(np.any(far > near - 0.01))

    @cached_property
    def u_support(self) -> Intervals:
        (x_low, x_high), (y_low, y_high) = self._g(*(np.array(m.u_support.hull) for m in self.both))
        return Intervals.between(x_low - y_high, x_high - y_low)

    @property
    def u_centre(self) -> Real:
        return float(np.subtract(*self._g(self.x.u_centre, self.y.u_centre)))

    @cached_property
    def u_spread(self) -> Real:
        """The spreads of g(X) and g(Y), added in quadrature."""
        steps = np.array([-1, 1]) * 0.5
        x, y = self._g(*(m.u_centre + np.minimum(m.u_spread, 4) * steps for m in self.both))
        if not self.ranges:
            return float(np.hypot(self.x.u_spread, self.y.u_spread))
        return float(np.hypot(np.ptp(x), np.ptp(y)))

    @cached_property
    def u_breakpoints(self) -> Array:
        """Each quantity's breakpoints, with the other quantity held at its centre."""
        x, y = self._g(self.x.u_breakpoints, self.y.u_breakpoints)
        x_centre, y_centre = self._g(self.x.u_centre, self.y.u_centre)
        marks = np.r_[super().u_breakpoints, x - y_centre, x_centre - y]
        marks = np.r_[
            snap(marks, self.u_spread + np.abs(marks - self.u_centre) / 2),
            [0.0] if self.ranges else [],
        ]
        return np.asarray(np.clip(marks[np.isfinite(marks)], *self.u_support.hull))

    @property
    def both(self) -> tuple[Distribution, Distribution]:
        return self.x, self.y

    def _range_with_mass(self, d: Array) -> tuple[float, float]:
        """The range of X that has enough probability to matter to a tail at d.

        Where X's own tails need a quadrature, keeping to this range saves most of the work.
        """
        if isinstance(self.x, ByTails):
            return -np.inf, np.inf
        marks = np.unique(with_tails(self.x.u_breakpoints))
        w = self._on_segment(d[:, None], self.x.u_breakpoints, self.y.u_breakpoints)
        heights = np.asarray(self._log_integrand(self._log_pdf_of_g, d[:, None], w))
        roughly = np.fmin(np.fmax.reduce(heights, axis=1).min(), 0)  # the least log density at d
        live = np.flatnonzero(self.x.u_logpdf(marks) > roughly - 120)
        ends = marks.take([live[0] - 1, live[-1] + 1], mode="clip")
        low, high = np.clip(ends, -(FAR**0.5), FAR**0.5)  # a heavy tail needs room beyond its start
        return low, high

    def _tail_of_x(self, side: int, within: tuple[float, float], u: Real) -> Real:
        """The log probability of X to one side of u, with u held within a range."""
        return (self.x.u_logcdf if side < 0 else self.x.u_logccdf)(np.clip(u, *within))

    def _g(self, x: Real, y: Real) -> tuple[Array, Array]:
        """g at the coordinates of X and of Y."""
        if self.ranges:
            x, y = self.ranges[0].value(x), self.ranges[1].value(y)
        return np.asarray(x), np.asarray(y)

    def _inside(self, d: Real) -> Mask:
        """Whether d lies strictly between the ends of the support."""
        low, high = self.u_support.hull
        return np.asarray((low < d) & (d < high))

    def _log_pdf_of_g(self, u: Real) -> Real:
        """The log density of g(X), where X has the coordinate u."""
        return self.x.u_logpdf(u) - (self.ranges[0].log_jacobian(u) if self.ranges else 0.0)

    def _integrate_along_segment(self, log_f: Function, d: Array) -> Real:
        """For each d, the log integral of f(X) times the density of Y, where g(X) − g(Y) = d."""

        def integrals(d: Array) -> Real:
            edges = with_tails(
                self._on_segment(d[:, None], self.x.u_breakpoints, self.y.u_breakpoints)
            )
            rule = integrate_rows(lambda w, row: self._log_integrand(log_f, d[row], w), edges)
            return rule.log_totals

        return blockwise(integrals, d, block=256)

    def u_segment(self, d: float, marks: list[Array]) -> Segment:
        """A quadrature that resolves both densities, and has edges at some marks of X and of Y."""
        if not self._inside(d):
            return Segment(np.inf if d > self.u_centre else -np.inf, *[np.empty(0)] * 3)

        def parts(w: Array) -> tuple[Array, Array, Real]:
            x, y, log_speed = self._points(d, w)
            speed = log_speed + (self.ranges[1].log_jacobian(y) if self.ranges else 0.0)
            logs = np.array([self._log_pdf_of_g(x) + speed, self.y.u_logpdf(y) + log_speed])
            return np.array([x, y]), np.where(np.isnan(logs), -np.inf, logs), speed

        both = (
            np.append(each.u_breakpoints, own) for each, own in zip(self.both, marks, strict=True)
        )
        edges = with_tails(self._on_segment(np.array([[d]]), *both))
        rule = integrate_rows(lambda w, _: np.logaddexp(*parts(w)[1]), edges)
        w = rule.nodes[np.argsort(rule.lows)]
        log_weights = np.log(np.ptp(w, axis=1, keepdims=True) / np.ptp(NODES) * WEIGHTS).ravel()
        nodes, logs, speed = parts(w.ravel())
        return Segment(d, nodes, logs + log_weights, speed + log_weights)

    def _log_integrand(self, log_f: Function, d: Real, w: Array) -> Real:
        x, y, log_speed = self._points(d, w)
        logs = log_f(x) + self.y.u_logpdf(y) + log_speed
        return np.where(np.isnan(logs) & (np.abs(w) > 500), -np.inf, logs)

    def _points(self, d: Real, w: Real) -> tuple[Real, Real, Real]:
        """The coordinates of X and Y at the point w of the segment, and log(dY/dw) for Y's."""
        if not self.ranges:
            return w + d, w, 0.0
        has_low, has_high = np.isfinite(self.ranges[0].ends)
        if has_low and has_high:
            length = np.log(np.ptp(self.ranges[0].ends) - np.abs(d))
            low, high = length + special.log_expit(w), length + special.log_expit(-w)
        else:
            length, (low, high) = 0.0, (w, 0.0) if has_low else (0.0, -w)
        x, y = (
            scale.locate(np.logaddexp(low, before), np.logaddexp(high, after))
            for scale, (before, after) in zip(self.ranges, self._margins(d), strict=True)
        )
        return x, y, low + high - length - self.ranges[1].log_jacobian(y)

    def _margins(self, d: Real) -> list[tuple[Real, Real]]:
        """For X and for Y, the log lengths of its range before and after the segment."""
        has_low, has_high = np.isfinite(self.ranges[0].ends) if self.ranges else (False, False)
        gap = np.log(np.abs(d))
        return [
            (np.where(has_low & larger, gap, -np.inf), np.where(has_high & ~larger, gap, -np.inf))
            for larger in (np.greater_equal(d, 0), np.less(d, 0))
        ]

    def _on_segment(self, d: Array, x: Array, y: Array) -> Array:
        """For each d in a column, the values of w at which X is at a point of x, or Y of y."""
        if not self.ranges:
            return np.hstack([x - d, y + 0 * d])
        gap = np.log(np.abs(d))
        marks: list[Real] = [gap, -gap]
        for points, scale, margins in zip((x, y), self.ranges, self._margins(d), strict=True):
            low, high = scale.position(points)
            marks.append(log_difference(low, margins[0]) - log_difference(high, margins[1]))
        return np.asarray(np.nan_to_num(np.hstack(marks), posinf=0.0, neginf=0.0))
