"""The distribution of a statistic whose parameter is random: m(t) = ∫ f(t|θ) Π(dθ)."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import arguments
from replicate.core.distributions.base import ByTails, Distribution
from replicate.core.distributions.external import wrap
from replicate.core.distributions.families import Normal, StudentT
from replicate.core.numerics.arrays import Array, Indices, Real, blockwise, patch, plain, quiet
from replicate.core.numerics.coordinates import Shift
from replicate.core.numerics.curves import TIE
from replicate.core.numerics.multimodal import outwards
from replicate.core.numerics.quadrature import (
    at_many_points,
    integrate_rows,
    ladder,
    snap,
    with_tails,
)
from replicate.core.numerics.sets import LINE, Intervals
from replicate.core.numerics.values import select, shape_of

_ABOUT_A_CORNER = np.r_[-7, -5.5, np.arange(-4, 4.5, 0.5), 5.5, 7]


@dataclass(frozen=True, eq=False, repr=False)
class Compound(ByTails):
    """The distribution of T, by quadrature, when θ is drawn from `prior` and T from `_given(u)`.

    Here u is θ on the prior's coordinate.
    """

    prior: Distribution

    def __post_init__(self) -> None:
        if self.prior.array_shape:
            raise ValueError(
                "prior has array parameters, as only a conjugate prior may: give one at a time"
            )

    @abstractmethod
    def _given(self, u: Real) -> ByTails:
        """The distribution of T at each value of the parameter."""

    @quiet
    def logpdf(self, x: ArrayLike) -> Real:
        t = arguments.numbers("x", x)
        if self.discrete or t.size < 100 or not self.coordinate.is_identity:
            logs = super().logpdf(t)
        else:  # averaging adds no feature narrower than the spread of T given θ
            narrowest = float(np.nanmin(self._given(self._response[0]).u_spread))
            logs = blockwise(partial(at_many_points, super().logpdf, narrowest), t, block=2**17)
        self.prior.require_no_underflow(logs)
        return plain(logs)

    def u_logpdf(self, t: Real) -> Real:
        """Here, though not in the tails, a subclass's own parameters may be arrays."""
        shape = np.broadcast_shapes(np.shape(t), shape_of(self))
        places = np.arange(np.prod(shape), dtype=float).reshape(shape)

        def block(t: Array, index: Array) -> Real:
            return select(self, shape, index.astype(int))._log_pdf_of_block(t)

        return blockwise(block, t, places, block=256)

    def _log_pdf_of_block(self, t: Array) -> Real:
        return self._average(lambda given, t: given.u_logpdf(t), t)

    def u_log_tail(self, t: Real, side: int) -> Real:
        def tails(t: Array) -> Real:
            return self._average(lambda given, t: given.u_log_tail(t, side), t)

        at_an_end = np.where(side * t < 0, 0.0, -np.inf)
        return patch(at_an_end, np.isfinite(t), partial(blockwise, tails, block=256), t)

    def u_log_mass(self, low: Real, high: Real) -> Real:
        masses = partial(blockwise, partial(self._average, ByTails.u_log_mass), block=128)
        return patch(-np.inf, np.less(low, high), masses, low, high) + np.zeros(np.shape(low))

    @property
    def u_centre(self) -> Real:
        return self._given(self.prior.u_centre).u_centre

    @property
    def u_spread(self) -> Real:
        ends = self._given(self.prior.u_centre + self.prior.u_spread * np.array([-1, 1])).u_centre
        return np.hypot(self._given(self.prior.u_centre).u_spread, np.ptp(ends) / 2)

    @property
    def u_outline(self) -> Array:
        """The prior's outline on the scale of T, with each sharp feature spread out by T's noise.

        For the usual families this hides no peak or trough, because the noise adds none.
        """
        given = self._given(self.prior.u_outline)
        centres, spreads = np.broadcast_arrays(given.u_centre, given.u_spread)
        gaps = np.abs(np.diff(centres, prepend=-np.inf, append=np.inf))
        sharp = np.minimum(gaps[1:], gaps[:-1]) < spreads
        blurred = centres[sharp, None] + spreads[sharp, None] * _ABOUT_A_CORNER
        return np.union1d(snap(centres, spreads / 2), snap(blurred, spreads[sharp, None] / 2))

    @property
    def density_tie(self) -> float:
        """A narrow prior's log density is a difference of large terms, and so is less exact."""
        return min(TIE + 1e-14 / float(self.prior.u_spread) ** 2, 1e-7)

    def _likelihood_breakpoints(self, t: Array) -> Array:
        """For each t, a row of breakpoints for f(t|θ) as a function of u."""
        u, centres, widths = self._response
        return ladder(np.interp(t, centres, u), np.interp(t, centres, widths))

    @cached_property
    def _response(self) -> tuple[Array, Array, Array]:
        """How T responds to θ, as three arrays that are sorted by the second.

        They are a grid of u, the centre of T at each, and the change in u that moves that centre
        by one spread of T.
        """
        marks = np.append(self.prior.u_outline, self.prior.u_breakpoints)
        u = np.unique(np.r_[marks, outwards(marks.min(), marks.max()), np.arange(-30, 30, 0.25)])
        given = self._given(u)
        centres, spreads = np.broadcast_arrays(given.u_centre, given.u_spread)
        widths = spreads / np.abs(np.gradient(centres, u))
        order = np.argsort(centres)
        order = order[np.isfinite(centres[order] + widths[order])]
        return u[order], centres[order], widths[order]

    def _average(self, log_term: Callable[..., Real], *points: Array, shift: Real = 0.0) -> Array:
        """The log of the prior mean of a density or probability of T, for each of some points.

        `log_term(given, *points)` gives its log under one sampling distribution. With a `shift`,
        the integral runs over v = u − shift, and it is v that goes to `_given`.
        """
        offset = np.broadcast_to(shift, points[0].shape)[:, None]
        low, high = self.prior.u_support.hull
        # An infinite end needs no breakpoints, so another point of its row stands in for it.
        finite = np.nan_to_num(np.fmax.reduce(np.where(np.isinf(points), np.nan, points)))
        marks = [self._likelihood_breakpoints(np.where(np.isinf(t), finite, t)) for t in points]
        edges = with_tails(np.hstack([*marks, self.prior.u_breakpoints - offset]))

        def integrand(v: Array, row: Indices) -> Real:
            log_weight = self.prior.u_logpdf(np.clip(v + offset[row, 0], low, high))
            given = select(self, points[0].shape, row)._given(v)
            logs = log_weight + log_term(given, *(each[row] for each in points))
            return np.where(np.isnan(logs) & (log_weight < -40), -np.inf, logs)

        return integrate_rows(integrand, np.clip(edges, low - offset, high - offset)).log_totals


@dataclass(frozen=True, eq=False, repr=False)
class Convolution(Compound):
    """The prior's coordinate, plus `sigma` times a normal variable or, at finite `df`, a t."""

    sigma: float
    df: float = np.inf
    coordinate = Shift()

    @quiet
    def mean(self) -> Real:
        own_scale = self.prior.coordinate.is_identity
        return self.prior.mean() if own_scale else self.prior.u_expect(lambda u: u)

    def _given(self, u: Real) -> ByTails:
        return Normal(u, self.sigma) if self.df == np.inf else StudentT(self.df, u, self.sigma)

    def _likelihood_breakpoints(self, t: Array) -> Array:
        return ladder(t, self.sigma)

    def _log_pdf_of_block(self, t: Array) -> Real:
        """Far from 0, θ rounds too coarsely to resolve the noise, so integrate over θ − t there."""
        shift = np.clip(t, *self.prior.u_support.hull)
        shift[np.abs(shift) < 1e3 * self.sigma] = 0
        return self._average(lambda given, t: given.u_logpdf(t), t - shift, shift=shift)


class Sampled(Protocol):
    """Whatever says how a statistic is distributed given θ."""

    def sampling(self, theta: Real, /) -> object: ...


@dataclass(frozen=True, eq=False, repr=False)
class Predictive(Compound):
    """The prior predictive of any model, from its `sampling` distribution alone."""

    model: Sampled

    def __post_init__(self) -> None:
        super().__post_init__()
        arguments.store(self, coordinate=self._given(self.prior.u_centre).coordinate)

    @quiet
    def mean(self) -> Real:
        if not self.discrete:
            return super().mean()
        # A count's centre is its mean.
        return self.prior.u_expect(lambda u: self._given(u).u_centre)

    def _given(self, u: Real) -> ByTails:
        coordinate = self.prior.coordinate
        theta = coordinate.back(np.clip(u, *coordinate.resolved))
        return wrap(self.model.sampling(theta), "sampling(θ)")

    @property
    def u_outline(self) -> Array:
        """Counts above 1e7 are left out, since SciPy's masses there are mostly rounding error."""
        return np.minimum(super().u_outline, 1e7 if self.discrete else np.inf)

    @cached_property
    def u_support(self) -> Intervals:
        if not self.discrete:
            return LINE
        lows, highs = self._given(self.prior.u_breakpoints).support()
        return Intervals.between(float(np.min(lows)) - 0.5, float(np.max(highs)) + 0.5)
