"""Distributions of counts. Each tail is that of a beta or gamma variable, at any size.

Their parameters may be arrays. On the coordinate, a count is the interval of width 1 around it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicate.core import arguments
from replicate.core.distributions.base import ByTails
from replicate.core.distributions.compound import Compound
from replicate.core.distributions.families import Beta, Gamma
from replicate.core.distributions.finite import Finite
from replicate.core.numerics.arrays import Array, Real, patch, plain, quiet
from replicate.core.numerics.coordinates import Whole
from replicate.core.numerics.curves import Heights
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.special import log_gamma_peak
from replicate.core.numerics.unimodal import BetaKernel, GammaKernel
from replicate.core.numerics.values import select, shape_of

LISTED = 30_000
"""Up to this many masses, listing them is quicker than integrating."""
HUGE = 1e11
"""Past this count, Poisson noise is too narrow to resolve, or to matter."""


class Counts(ByTails):
    """A distribution on 0, 1, …"""

    coordinate = Whole()

    @quiet
    def logpdf(self, x: ArrayLike) -> Real:
        t = arguments.numbers("x", x)[()]
        possible = (t >= 0) & (t <= self._most) & (t % 1 == 0)
        return plain(np.where(possible, self.u_logpdf(np.where(possible, t, 0.0)[()]), -np.inf))

    def mean(self) -> Real:
        return plain(self.u_centre)

    @quiet
    def log_probability_no_denser(self, than: Real) -> Real:
        """Counts that share their parameters are ranked together."""
        if not self.array_shape:
            return self._log_probability_no_likelier(than)
        arrays = [each for each in self._content() if isinstance(each, np.ndarray)]
        t, *parameters = np.broadcast_arrays(than, *arrays)
        _, group = np.unique(np.reshape(parameters, (len(arrays), -1)), axis=1, return_inverse=True)
        logs, group = np.empty(t.shape), group.ravel()
        for places in np.split(np.argsort(group), np.cumsum(np.bincount(group))[:-1]):
            single = select(self, t.shape, places[0])
            logs.flat[places] = single._log_probability_no_likelier(t.flat[places])
        return logs

    def _log_probability_no_likelier(self, than: Real) -> Real:
        """`log_probability_no_denser`, when no parameter is an array."""
        return super().log_probability_no_denser(than)

    @property
    def _most(self) -> Real:
        """The largest possible count."""
        return np.inf

    @property
    def array_shape(self) -> tuple[int, ...]:
        return shape_of(self)

    @property
    def u_support(self) -> Intervals:
        return Intervals.between(*np.broadcast_arrays(-0.5, self._most + 0.5))

    def _tail_from(self, log_tail: Callable[[Array], Real], u: Real, side: int) -> Real:
        """`u_log_tail` at any u, from a function that needs a count k from 1 to the largest.

        That gives the log probability of fewer than k (side −1), or of k or more (+1).
        """
        k = np.ceil(u)
        inside = (k > 0) & (k <= self._most) & (k < np.inf)
        at_an_end = np.where((k <= 0) == (side > 0), 0.0, -np.inf)
        return np.where(inside, log_tail(np.where(inside, k, 1.0)), at_an_end)


def _log_poisson_peak(t: Real) -> Real:
    """The log Poisson probability of t events when t are expected."""
    return np.where(t > 0, log_gamma_peak(t) - np.log(t), 0.0)[()]


@dataclass(frozen=True, eq=False, repr=False)
class Binomial(Counts):
    """The number of successes in n trials, each with the same odds of success."""

    n: Real
    log_odds: Real

    @property
    def _most(self) -> Real:
        return self.n

    @property
    def u_centre(self) -> Real:
        return np.asarray(self.n * special.expit(self.log_odds))

    @property
    def u_spread(self) -> Real:
        return np.sqrt(self.u_centre * special.expit(-self.log_odds) + 1)

    def u_logpdf(self, t: Real) -> Real:
        """The probability when θ = t/n, times the likelihood relative to that maximum."""
        peak = _log_poisson_peak(t) + _log_poisson_peak(self.n - t) - _log_poisson_peak(self.n)
        return peak + BetaKernel(t, self.n - t)(self.log_odds)

    def u_log_tail(self, u: Real, side: int) -> Real:
        def log_tail(k: Array) -> Real:
            return Beta(k, self.n - k + 1).u_log_tail(self.log_odds, -side)

        return self._tail_from(log_tail, u, side)


@dataclass(frozen=True, eq=False, repr=False)
class MixedBinomial(Compound, Counts):
    """The number of successes in n trials, when their probability has any distribution."""

    n: Real

    def mean(self) -> Real:
        return self.n * self.prior.mean()

    @property
    def _most(self) -> Real:
        return self.n

    def _given(self, u: Real) -> Binomial:
        return Binomial(self.n, u)

    def _likelihood_breakpoints(self, t: Array) -> Array:
        t = np.clip(t, 0, self.n)
        return BetaKernel(t, self.n - t).breakpoints


@dataclass(frozen=True, eq=False, repr=False)
class PoissonCount(Counts):
    """The number of events, when so many are expected."""

    expected: Real

    @property
    def u_centre(self) -> Real:
        return self.expected

    @property
    def u_spread(self) -> Real:
        return np.sqrt(self.expected + 1)

    def u_logpdf(self, t: Real) -> Real:
        return _log_poisson_peak(t) + GammaKernel(t, self.expected)(0.0)

    def u_log_tail(self, u: Real, side: int) -> Real:
        return self._tail_from(lambda k: Gamma(k, self.expected).u_log_tail(0.0, -side), u, side)


@dataclass(frozen=True, eq=False, repr=False)
class NegativeBinomial(Counts):
    """The number of events, when the number expected is gamma(shape, scale)."""

    shape: Real
    scale: Real

    @property
    def u_centre(self) -> Real:
        return self.shape * self.scale

    @property
    def u_spread(self) -> Real:
        return np.sqrt(self.u_centre * (1 + self.scale) + 1)

    def u_logpdf(self, t: Real) -> Real:
        peak = _log_poisson_peak(t) + log_gamma_peak(self.shape) - log_gamma_peak(self.shape + t)
        return peak + BetaKernel(t, self.shape)(np.log(self.scale))

    def u_log_tail(self, u: Real, side: int) -> Real:
        log_odds = np.log(self.scale)
        return self._tail_from(lambda k: Beta(k, self.shape).u_log_tail(log_odds, -side), u, side)

    def _log_probability_no_likelier(self, than: Real) -> Real:
        """Where the masses that matter are few, list them from the ratios of neighbours."""
        t = np.asarray(than, dtype=int)
        size = 2 * (t.max() + self.shape * self.scale) + 40 * (1 + self.scale)
        while size <= LISTED:
            k = np.arange(float(size))
            logs = np.append(0, np.log((k + self.shape) / (k + 1) / (1 + 1 / self.scale)).cumsum())
            if logs[-1] < logs[t].min() - 30 - np.log1p(self.scale):
                listed = Finite.proportional_to(logs, self.coordinate)
                return listed.u_log_probability_no_higher(Heights(logs), than)
            size *= 2
        return super()._log_probability_no_likelier(than)


@dataclass(frozen=True, eq=False, repr=False)
class MixedPoisson(Compound, Counts):
    """The number of events in an exposure, when their rate has any distribution."""

    exposure: Real

    def mean(self) -> Real:
        return self.exposure * self.prior.mean()

    def _given(self, u: Real) -> PoissonCount:
        return PoissonCount(self.exposure * np.exp(np.minimum(u, 500)))

    def _likelihood_breakpoints(self, t: Array) -> Array:
        return GammaKernel(np.maximum(t, 0), self.exposure).breakpoints

    def _log_pdf_of_block(self, t: Array) -> Real:
        limit = self.prior.u_logpdf(np.log(np.maximum(t, 1) / self.exposure)) - np.log(t)
        return np.where(t > HUGE, limit, super()._log_pdf_of_block(np.minimum(t, HUGE)))

    def u_log_tail(self, t: Real, side: int) -> Real:
        def limit(t: Array) -> Real:
            tail = self.prior.u_logcdf if side < 0 else self.prior.u_logccdf
            return tail(np.log(t / self.exposure))

        huge = np.isfinite(t) & (t > HUGE)
        return patch(super().u_log_tail(np.where(huge, np.inf, t), side), huge, limit, t)
