"""Any continuous distribution on any coordinate, with its poles, jumps and gaps found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from replicate.core.distributions.base import Distribution, InSciPy
from replicate.core.distributions.families import Named
from replicate.core.distributions.numerical import Numerical
from replicate.core.distributions.truncated import Truncated
from replicate.core.numerics.arrays import LOG_LARGEST, Array, Real
from replicate.core.numerics.coordinates import Coordinate, Shift
from replicate.core.numerics.quadrature import Rule, integrate_rows, ladder
from replicate.core.numerics.sets import Intervals

_SHARES = np.array([0.02, 0.16, 0.5, 0.84, 0.98])  # SciPy's search for further ones can fail
_ZOOM = np.linspace(0, 1, 17)
UNDERFLOW = -700


def on(coordinate: Coordinate, distribution: Distribution) -> Distribution:
    """The same distribution, on any coordinate that holds its support."""
    return distribution.exactly_on(coordinate) or Tabulated(distribution, coordinate)


@dataclass(frozen=True, eq=False, repr=False)
class Tabulated(Numerical):
    """A distribution known only through the public methods of `source`, such as one of SciPy's.

    Its density is examined once, on the nodes of a quadrature. Probabilities on the coordinate
    come from that density, since the source's own tails often underflow or cancel.
    """

    source: Distribution
    coordinate: Coordinate

    def logpdf(self, x: ArrayLike) -> Real:
        return self.source.logpdf(x)

    def logcdf(self, x: ArrayLike) -> Real:
        return self.source.logcdf(x)

    def logccdf(self, x: ArrayLike) -> Real:
        return self.source.logccdf(x)

    def icdf(self, p: ArrayLike) -> Real:
        return self.source.icdf(p)

    def support(self) -> tuple[Real, Real]:
        return self.source.support()

    def mean(self) -> Real:
        return self.source.mean()

    def at_widths(self, c: Real) -> Distribution:
        """A family or a cut prior keeps its rule. A one-sided one stretches on its own scale."""
        if isinstance(self.source, (Named, Truncated)):
            return self.source.at_widths(c)
        if np.isinf(self._ends).any() and not isinstance(self.coordinate, Shift):
            return self._on_own_scale.at_widths(c)
        return super().at_widths(c)

    def describe(self) -> str:
        return self.source.describe()

    def __repr__(self) -> str:
        return repr(self.source)

    def in_scipy(self) -> InSciPy | None:
        return self.source.in_scipy()

    def exactly_on(self, coordinate: Coordinate) -> Distribution:
        return self if coordinate == self.coordinate else on(coordinate, self.source)

    @cached_property
    def _on_own_scale(self) -> Distribution:
        return on(Shift(), self.source)

    def u_logpdf(self, u: Real) -> Real:
        """Near an end of the space the value rounds, so the density goes on as a power law."""
        first, last = self.coordinate.resolved
        logs, reached = self._log_pdf_when_rounded(np.clip(u, first, last))
        if not isinstance(self.coordinate, Shift):
            left, right = self._end_slopes
            slope = np.where(u < first + 20, left, np.where(u > last - 20, right, 0))
            logs = np.where(slope != 0, logs + slope * (u - reached), logs)
        in_bulk = (u > self._quantiles[0]) & (u < self._quantiles[-1])
        outside = (u < self._hull[0]) | (u > self._hull[1])
        return np.where(outside | ~((logs < np.inf) | in_bulk), -np.inf, logs)

    @property
    def u_centre(self) -> float:
        return float(self._quantiles[2])

    @property
    def u_spread(self) -> float:
        return float(self._quantiles[3] - self._quantiles[1]) / 2 or 1.0

    @cached_property
    def u_support(self) -> Intervals:
        """The stretches between the ends, less any gap in which the density is 0."""
        (nodes, logs), (jumps, sides) = self._samples, self._jumps
        opens = (sides.min(axis=1) == -np.inf) & (sides.max(axis=1) > UNDERFLOW)
        cuts = np.concatenate([self._hull[:1], jumps[opens], self._hull[1:]])
        filled = np.unique(np.searchsorted(jumps[opens], nodes[logs > -np.inf]))
        return Intervals(cuts[filled], cuts[filled + 1])

    @cached_property
    def u_breakpoints(self) -> Array:
        return np.union1d(self._first_edges, self.u_corners)

    @cached_property
    def u_corners(self) -> Array:
        """The ends, poles and jumps, and the narrow panels in which the quadrature met a kink."""
        lows = np.sort(self._rule.lows)
        widths = np.pad(np.diff(lows), 1)
        narrowest = (widths[1:-1] < 1e-3 * self.u_spread) & (
            widths[1:-1] < 2 * np.minimum(widths[2:], widths[:-2])
        )
        kinks = np.append(lows[:-1][narrowest], lows[1:][narrowest])
        poles = self.coordinate.forward(self._poles[:, :2].ravel())
        return np.asarray(np.r_[self._hull[np.isfinite(self._hull)], poles, self._jumps[0], kinks])

    @cached_property
    def u_outline(self) -> Array:
        """Points across the bulk, and at each turn or corner of the density of u or of x.

        A turn or a corner is listed twice, which tells a `Compound` that it is sharp.
        """
        nodes, logs = self._samples
        turns = np.zeros(len(nodes), dtype=bool)
        for heights in logs, logs - self.coordinate.log_jacobian(nodes):
            moves = np.flatnonzero(np.abs(np.diff(heights)) > 1e-9)
            signs = np.sign(np.diff(heights)[moves])
            turns[moves[1:][signs[1:] != signs[:-1]]] = True
        sharp = np.r_[nodes[turns], self._jumps[0], self._hull[np.isfinite(self._hull)]]
        beside = nodes[np.convolve(turns, [1, 0, 1], "same") > 0]
        bulk = np.clip(self.u_centre + self.u_spread * np.linspace(-4, 4, 17), *self._hull)
        return np.sort(np.concatenate([bulk, self._first_edges, beside, sharp, sharp]))

    def require_no_underflow(self, log_mean: Real) -> None:
        """SciPy takes some log densities as the log of a density, which underflows at e⁻⁷⁴⁵."""
        if not np.any(log_mean < -650):
            return
        strides = self.u_spread * 2.0 ** np.arange(0, 40, 0.25)
        for u in self.u_centre - strides, self.u_centre + strides:
            logs = np.asarray(self.u_logpdf(u[(self._hull[0] < u) & (u < self._hull[1])]))
            if (logs == -np.inf).any() and -750 < logs[logs > -np.inf].min(initial=0) < -100:
                raise ArithmeticError(
                    "the data lie so far out that SciPy's density for the prior underflows "
                    "there: widen the prior, for the conflict is beyond doubt"
                )

    @cached_property
    def _ends(self) -> Array:
        """The ends of the support, on the quantity's own scale."""
        return np.asarray(
            np.clip(np.array(self.source.support()), self.coordinate.low, self.coordinate.high)
        )

    @cached_property
    def _hull(self) -> Array:
        """The ends of the support, on the coordinate."""
        return np.asarray(self.coordinate.forward(self._ends))

    @cached_property
    def _quantiles(self) -> Array:
        return self._quantiles_at(_SHARES)

    def _quantiles_at(self, shares: Array) -> Array:
        u = self.coordinate.forward(np.clip(self.source.icdf(shares), *self._ends))
        return np.clip(u, *self.coordinate.resolved)

    @cached_property
    def _first_edges(self) -> Array:
        """The edges of the first panels: quantiles, points in each tail, poles, and the ends."""
        rungs = ladder(self.u_centre, self.u_spread)[[0, 1, 3, -4, -2, -1]]
        near = self.u_centre + self.u_spread * np.array([-0.37, 0.37])
        poles = self.coordinate.forward(self._poles[:, :2].ravel())
        marks = np.r_[np.delete(self._quantiles, 2), near, rungs, poles, self._hull]
        return np.asarray(np.clip(marks[np.isfinite(marks)], *self._hull))

    def _log_pdf_when_rounded(self, u: Real) -> tuple[Real, Real]:
        """The log density at the nearest value that floating point holds, and that value's u."""
        value = np.clip(self.coordinate.back(u), *np.nextafter(self._ends, self._ends[::-1]))
        logs, reached = self.source.logpdf(value), self.coordinate.forward(value)
        for low, high, log_height in self._poles:
            logs = np.where((low <= value) & (value <= high), log_height, logs)
        return logs + self.coordinate.log_jacobian(reached), reached

    @cached_property
    def _end_slopes(self) -> tuple[float, float]:
        """The slope of the log density at each end of the range that floating point resolves."""
        low, high = self.coordinate.resolved
        logs, reached = self._log_pdf_when_rounded(np.array([low, low + 1, high - 1, high]))
        left, right = (np.diff(logs) / np.diff(reached))[::2]
        return left if 0 < left < np.inf else 1e3, right if -np.inf < right < 0 else -1e3

    @cached_property
    def _poles(self) -> Array:
        """A row of (low, high, log density) for each point at which the density is infinite.

        The mass too close to such a pole to resolve is spread evenly from low to high. A pole is
        looked for at the median, and at each end that the coordinate does not send to infinity.
        """
        u, sides = np.append(self._hull, [self.u_centre] * 2), np.array([1, -1, 1, -1])
        points = np.append(self._ends, [self.coordinate.back(self.u_centre)] * 2)
        steps = sides * np.maximum(2.0**-36 * np.maximum(np.abs(points), np.abs(u)), 1e-60)
        at, near, far = np.asarray(self.source.logpdf(points + np.outer([0, 1, 1e3], steps)))
        found = np.isfinite(u) & (near > far + 1e-3) & (at > LOG_LARGEST)
        ends = np.sort([points[found], points[found] + steps[found]], axis=0)
        masses = np.diff(self.source.cdf(ends), axis=0) if found.any() else ends[:1]
        return np.vstack([ends, np.log(masses / np.diff(ends, axis=0))]).T

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        """Sorted points that resolve the density, and its logs there."""
        order = np.argsort(self._rule.lows)
        return self._rule.nodes[order].ravel(), self._rule.log_values[order].ravel()

    @cached_property
    def _rule(self) -> Rule:
        """A quadrature of the density. If it finds less mass than the cdf, more edges are added."""
        reach = np.inf if isinstance(self.coordinate, Shift) else max(20, abs(self.u_centre) + 5)
        marks = self._first_edges
        for count in 64, 4096, 0:
            edges = np.unique(np.clip(marks, *np.clip([-reach, reach], *self.coordinate.resolved)))
            rule = integrate_rows(lambda u, _: self.u_logpdf(u), edges)
            expected = np.diff(self.source.cdf(self.coordinate.back(edges[[0, -1]])))[0]
            found = np.exp(rule.log_totals[0])
            if abs(found - expected) < (1e-6 if count == 64 else 1e-4):
                return rule
            marks = np.append(marks, self._quantiles_at((np.arange(count) + 0.4) / count))
        raise ArithmeticError(
            f"the prior's density integrates to {found:.6g} where its cdf gives {expected:.6g}: "
            "mend the one that is wrong, or write the prior as a mixture of simpler ones"
        )

    @cached_property
    def _jumps(self) -> tuple[Array, Array]:
        """Where the density jumps or starts to vanish, and its logs on either side."""
        nodes, logs = self._samples
        rises = _rises(logs)
        slopes = np.pad(rises / np.diff(nodes), 1, mode="edge")
        sudden = (slopes[1:-1] > 30 * np.maximum(slopes[2:], slopes[:-2])) & (rises > 1e-9)
        cells = np.flatnonzero(sudden | (rises > 1))
        ends, sides = np.c_[nodes[cells], nodes[cells + 1]], np.empty((0, 2))
        for _ in range(15 if len(cells) else 0):
            points = np.asarray(ends[:, :1] + np.diff(ends) * _ZOOM, dtype=float)
            heights = np.asarray(self.u_logpdf(points), dtype=float)
            pair = _rises(heights).argmax(axis=1)[:, None] + [0, 1]
            ends, sides = np.take_along_axis(points, pair, 1), np.take_along_axis(heights, pair, 1)
        return np.where(ends.prod(axis=1) <= 0, 0.0, ends[:, 1]), sides


def _rises(logs: Array) -> Array:
    """The change between neighbouring densities, as a share of the largest; above 1 if one is 0."""
    heights = np.exp(logs - np.maximum(logs.max(axis=-1, keepdims=True), -1e300))
    return np.asarray(np.abs(np.diff(heights)) + 2.0 * np.diff(logs > -np.inf))
