"""What every distribution can do."""

from abc import ABC, abstractmethod
from dataclasses import fields
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from replicate.core import arguments
from replicate.core.display import span
from replicate.core.numerics.arrays import Array, Function, Indices, Mask, Real, exp, plain, quiet
from replicate.core.numerics.coordinates import Coordinate, Log
from replicate.core.numerics.curves import TIE, Curve
from replicate.core.numerics.multimodal import Multimodal, OnCounts, extended
from replicate.core.numerics.quadrature import DivergenceError, integrate, ladder, snap, with_tails
from replicate.core.numerics.roots import first_nonnegative
from replicate.core.numerics.sets import LINE, Intervals
from replicate.core.numerics.special import CANCELS, log_between, log_sums
from replicate.core.numerics.values import Value

InSciPy: TypeAlias = tuple[stats.rv_continuous, dict[str, Real]]
"""A family in `scipy.stats`, and the arguments that freeze it."""

END_OF_LINE = 1e6
"""A coordinate far enough out to stand for an end of the space."""
INFINITE_MEAN = "a function is infinite on a set of positive probability"
_UNBOUNDED = "it is unbounded at this end of the space, so ask about a value inside"


class Distribution(Value, ABC):
    """A prior, a posterior, or the distribution of a statistic.

    Its methods have the names of SciPy's new-style distributions, take a number or an array, and
    keep their accuracy far into the tails. For counts, `pdf` and `pmf` are the same.

    Examples
    --------
    >>> posterior = rb.Bernoulli(n=20, successes=3).update(stats.beta(5, 20)).posterior
    >>> posterior
    Beta(a=8, b=37)
    >>> round(posterior.ccdf(0.25), 4), round(posterior.icdf(0.5), 4)
    (0.1081, 0.173)
    """

    # Members that start with `u_` are the interface of the library's other packages. They work on
    # `coordinate`, u, where floating point keeps the digits; all others are on the quantity's own
    # scale, x. A subclass gives `u_logpdf`, `u_centre` and `u_spread`, and the rest follow by
    # quadrature unless it overrides them.

    coordinate: Coordinate

    @property
    def discrete(self) -> bool:
        """Whether it has probabilities in place of a density."""
        return self.coordinate.discrete

    @quiet
    def logpdf(self, x: ArrayLike) -> Real:
        """The log of `pdf`."""
        x, coordinate = arguments.numbers("x", x), self.coordinate
        possible = coordinate.holds(x)
        u = coordinate.forward(np.where(possible, x, max(coordinate.low, 0.0)))
        return plain(np.where(possible, self.u_log_density_of_x(u), -np.inf))

    def pdf(self, x: ArrayLike) -> Real:
        """The density at x."""
        return exp(self.logpdf(x), "the density", _UNBOUNDED)

    def logpmf(self, x: ArrayLike) -> Real:
        """The log of `pmf`."""
        if not self.discrete:
            raise ValueError("this distribution is continuous, so it has no pmf: use pdf")
        return self.logpdf(x)

    def pmf(self, x: ArrayLike) -> Real:
        """The probability of x, for a discrete distribution."""
        return exp(self.logpmf(x), "pmf")

    @quiet
    def logcdf(self, x: ArrayLike) -> Real:
        """The log of `cdf`."""
        return plain(np.minimum(self.u_logcdf(self.coordinate.cut(arguments.numbers("x", x))), 0))

    def cdf(self, x: ArrayLike) -> Real:
        """The probability of x or less."""
        return exp(self.logcdf(x), "cdf")

    @quiet
    def logccdf(self, x: ArrayLike) -> Real:
        """The log of `ccdf`."""
        return plain(np.minimum(self.u_logccdf(self.coordinate.cut(arguments.numbers("x", x))), 0))

    def ccdf(self, x: ArrayLike) -> Real:
        """The probability of more than x."""
        return exp(self.logccdf(x), "ccdf")

    @quiet
    def icdf(self, p: ArrayLike) -> Real:
        """The least x whose `cdf` is at least p."""

        def one(share: float) -> Real:
            if share in (0, 1):
                return self.support()[int(share)]
            u = self.u_quantile(share)
            return self.coordinate.back(np.rint(u) if self.discrete else u)

        arguments.single("a parameter of this distribution", np.empty(self.array_shape))
        return plain(np.vectorize(one, otypes=[float])(arguments.fraction("p", p)))

    @quiet
    def support(self) -> tuple[Real, Real]:
        """The least and the greatest possible value."""
        (low, high), inset, back = self.u_support.hull, 0.5 * self.discrete, self.coordinate.back
        return plain(back(low + inset)), plain(back(high - inset))

    @quiet
    def mean(self) -> Real:
        """The expected value."""
        arguments.single("a parameter of this distribution", np.empty(self.array_shape))
        coordinate = self.coordinate
        if not isinstance(coordinate, Log):
            return self.u_expect(coordinate.back)
        # e^u overflows long before the line ends, so stop at the ends of its resolved range.
        low, high = coordinate.resolved
        inside = self.u_expect(coordinate.back, Intervals.between(low, high))
        if np.exp(self.u_logpdf(high)) * abs(coordinate.back(high)) > 1e-9 * abs(inside):
            raise ArithmeticError("its tail is too heavy to have a mean: use the median")
        share = np.exp(self.u_log_mass(low, high))
        return plain(share * inside + (1 - share) * coordinate.back(low))

    @quiet
    def log_probability_no_denser(self, than: Real) -> Real:
        """The log probability of all the values whose density is no greater than at a given one."""
        u = self.coordinate.forward(than)
        return self.u_log_probability_no_higher(self.u_density_curve(u), u)

    @quiet
    def widened(self, c: float) -> "Distribution":
        """The distribution with its spread multiplied by c, by the rule of its family."""
        return self.at_widths(arguments.single("c", arguments.positive("c", c)))

    def describe(self) -> str:
        """The distribution in words."""
        return f"a distribution {self._describe_central_interval()}"

    def __repr__(self) -> str:
        shown = [f"{f.name}={getattr(self, f.name)!r}" for f in fields(self) if f.name[0] != "_"]
        return f"{type(self).__name__}({', '.join(shown)})"

    # ---- Where it lies on the coordinate

    @abstractmethod
    def u_logpdf(self, u: Real) -> Real:
        """The log density of u, or the log probability of a count."""

    @property
    @abstractmethod
    def u_centre(self) -> Real:
        """A point near the median."""

    @property
    @abstractmethod
    def u_spread(self) -> Real:
        """A distance of about one standard deviation."""

    @property
    def array_shape(self) -> tuple[int, ...]:
        """The shape of its parameters, which is () unless they are arrays."""
        return ()

    @property
    def u_support(self) -> Intervals:
        return LINE

    @property
    def u_breakpoints(self) -> Array:
        """Points between which the density is smooth enough to start a quadrature."""
        return ladder(self.u_centre, self.u_spread)

    @property
    def u_corners(self) -> Array:
        """The points at which the density may jump or have a kink."""
        return np.empty(0)

    @property
    def u_outline(self) -> Array:
        """Points close enough together to show every peak and trough of the density."""
        return snap(self.u_centre + self.u_spread * np.linspace(-8, 8, 65), self.u_spread / 4)

    @property
    def density_tie(self) -> float:
        """How far apart rounding can put the logs of two equal densities."""
        return TIE

    @cached_property
    def u_edges(self) -> Array:
        """The edges of the first panels of a quadrature over the whole support."""
        return np.unique(np.clip(with_tails(self.u_breakpoints), *self.u_support.hull))

    def u_excludes(self, u: Real) -> Mask:
        """Whether each point lies outside the support."""
        return self.u_support is not LINE and self.coordinate.excludes(self.u_support, u)

    def require_no_underflow(self, log_mean: Real) -> None:
        """Raise if a likelihood with peak 1 and this log mean lies where the density underflows."""

    # ---- Probabilities and means

    def u_log_mass(self, low: Real, high: Real) -> Real:
        """The log probability of [low, high). Pieces that intervals share are integrated once."""
        ends = np.clip(np.broadcast_arrays(low, np.maximum(low, high)), *self.u_edges[[0, -1]])
        cuts = np.unique(ends)
        first, stop = np.searchsorted(cuts, ends)
        opened, closed = (np.bincount(end.ravel(), minlength=len(cuts)) for end in (first, stop))
        edges = np.union1d(self.u_edges, cuts)
        piece = np.searchsorted(cuts, edges[:-1], "right") - 1
        wanted = np.cumsum(opened - closed)[piece] > 0
        panels = edges[:-1][wanted], edges[1:][wanted], piece[wanted]
        pieces = integrate(lambda u, _: self.u_logpdf(u), *panels, len(cuts))
        return log_sums(pieces.log_totals, first, stop)

    def u_logcdf(self, u: Real) -> Real:
        return self.u_log_mass(-np.inf, u)

    def u_logccdf(self, u: Real) -> Real:
        return self.u_log_mass(u, np.inf)

    def u_log_outside(self, low: Real, high: Real) -> Real:
        """The log probability below low or above high."""
        far = np.full(np.shape(low), np.inf)
        left, right = np.asarray(self.u_log_mass(np.array([-far, high]), np.array([low, far])))
        return np.asarray(np.logaddexp(left, right))

    def u_log_probability(self, members: Intervals) -> Real:
        if not members:
            return -np.inf
        if np.size(members.lows) == 1 and np.isinf([members.lows, members.highs]).any():
            return self.u_log_probability_outside(~members)  # a half-line needs just one tail
        total = np.logaddexp.reduce(self.u_log_mass(members.lows, members.highs))
        return np.asarray(np.minimum(total, 0.0))

    def u_log_probability_outside(self, members: Intervals) -> Real:
        """Add up the tails and the gaps, because one minus the inside would lose the digits."""
        if not members:
            return 0.0
        total = self.u_log_outside(*members.hull)
        if gaps := Intervals(members.highs[:-1], members.lows[1:]):
            total = np.logaddexp(total, self.u_log_probability(gaps))
        return np.minimum(total, 0.0)

    def u_log_probability_no_higher(self, curve: Curve, than: Real) -> Real:
        """The log probability of the set on which a curve is no higher than at a point."""
        return curve.log_probability_no_higher(than, self.u_log_probability_outside)

    def u_smallest_level_set(self, curve: Curve, content: float) -> Intervals:
        """The smallest set {curve ≥ c} with at least this probability, which is not 0 or 1."""
        level_set = curve.level_sets(float(self.u_centre), float(self.u_spread))

        def surplus(size: float) -> Real:
            if content > 0.5:
                return float(np.log1p(-content) - self.u_log_probability_outside(level_set(size)))
            return float(self.u_log_probability(level_set(size)) - np.log(content))

        return level_set(first_nonnegative(surplus))

    def u_quantile(self, share: float) -> float:
        """The point with this probability below it, which is not 0 or 1."""
        # The search starts from a normal distribution's quantile, in short strides.
        start = float(self.u_centre + self.u_spread * special.ndtri(share))
        stride = float(self.u_spread) / 8

        def surplus(step: float) -> Real:
            if share > 0.5:
                return float(np.log1p(-share) - self.u_logccdf(start + stride * step))
            return float(self.u_logcdf(start + stride * step) - np.log(share))

        u, ends = start + stride * first_nonnegative(surplus), self.u_support.highs
        in_a_gap = ends[0] < u and not self.u_support.contains(u)  # where the cdf is level
        return float(ends[ends < u][-1]) - 0.5 * self.discrete if in_a_gap else u

    def u_expect(self, function: Function, members: Intervals = LINE) -> float:
        """The mean of a function of u, conditional on a set of positive probability."""
        log_floor = -50 - np.log(self.u_spread)

        def log_size(u: Array, _: Indices) -> Array:
            log_pdf, size = self.u_logpdf(u), np.log(np.hypot(1, function(u)))
            if np.any((log_pdf > log_floor) & ~(size < np.inf)):
                raise DivergenceError(INFINITE_MEAN)
            return np.where(size < np.inf, log_pdf + size, -np.inf)

        edges = np.clip(self.u_edges, members.lows[:, None], members.highs[:, None])
        low, high = edges[:, :-1].ravel(), edges[:, 1:].ravel()
        low, high = low[low < high], high[low < high]
        rule = integrate(log_size, low, high, np.zeros(len(low), dtype=int), 1)
        held = rule.log_weights > -np.inf
        values = function(rule.nodes[held])
        weights = np.exp(rule.log_weights[held] - rule.log_totals) / np.hypot(1, values)
        return float(np.average(values, weights=weights))

    # ---- Between the coordinate and the quantity's own scale

    def u_log_density_of_x(self, u: Real) -> Real:
        """The log density of the quantity itself at u. At an end of the space, it is the limit."""
        u = np.where(np.isinf(u), np.sign(u) * END_OF_LINE, u)
        return self.u_logpdf(u) - self.coordinate.log_jacobian(u)

    def u_density_curve(self, points: Real) -> Multimodal:
        """`u_log_density_of_x` as a curve, out to where it is lower than at each of the points."""
        if self.discrete:
            low, high = (float(end) for end in self.u_support.hull)
            grid = self.u_outline
            return OnCounts.between(
                self.u_logpdf, low + 0.5, high - 0.5, grid, points, self.density_tie
            )
        grid = extended(self.u_log_density_of_x, self.u_outline, points, *self.coordinate.resolved)
        return Multimodal.survey(self.u_log_density_of_x, grid, points)

    @property
    def spread(self) -> Real:
        """About one standard deviation, on the quantity's own scale."""
        back = self.coordinate.back
        return (back(self.u_centre + self.u_spread) - back(self.u_centre - self.u_spread)) / 2

    def at_widths(self, c: Real) -> "Distribution":
        """`widened`, for a factor that has been checked and may be an array."""
        raise ArithmeticError("only a continuous prior has a width to change")

    def exactly_on(self, coordinate: Coordinate) -> "Distribution | None":
        """The same distribution on another coordinate, if that needs no new tabulation."""
        return self if coordinate == self.coordinate else None

    def in_scipy(self) -> InSciPy | None:
        """Its family and arguments in `scipy.stats`, if it has a name there."""
        return None

    def _describe_central_interval(self) -> str:
        low, high = np.asarray(self.icdf([0.025, 0.975]))
        return f"(its central 95% runs from {span(low * (abs(low) > 1e-300), high)})"


class ByTails(Distribution):
    """A distribution that knows its tails, so that an interval's probability is a difference."""

    @abstractmethod
    def u_log_tail(self, u: Real, side: int) -> Real:
        """The log probability to the left (side −1) or right (+1) of u."""

    def u_logcdf(self, u: Real) -> Real:
        return self.u_log_tail(u, -1)

    def u_logccdf(self, u: Real) -> Real:
        return self.u_log_tail(u, 1)

    def u_log_outside(self, low: Real, high: Real) -> Real:
        return np.logaddexp(self.u_logcdf(low), self.u_logccdf(high))

    def u_log_mass(self, low: Real, high: Real) -> Real:
        return self._subtract_tails(low, high)[0]

    def _subtract_tails(self, low: Real, high: Real) -> tuple[Real, Mask]:
        """The log probability of [low, high), and whether subtracting lost too many digits."""
        tails = ([self.u_log_tail(low, side), self.u_log_tail(high, side)] for side in (-1, 1))
        mass, cancelled = log_between(*(np.array(np.broadcast_arrays(*each)) for each in tails))
        return np.where(low < high, mass, -np.inf), (cancelled > CANCELS) & (low < high)
