"""The ratio of a continuous quantity, by smoothing its draws against a prior."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from replicate.applied.draws import agreement
from replicate.applied.draws.chains import Chains, apparent_support, standard_error
from replicate.applied.draws.histogram import Reference
from replicate.applied.draws.smoother import Smoother
from replicate.applied.draws.widened import Widened
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.tabulated import on
from replicate.core.numerics.arrays import Array, Flags, Real
from replicate.core.numerics.coordinates import Shift, coordinate_for
from replicate.core.numerics.multimodal import Multimodal

CLEAR = 2.5  # standard errors by which the ratio must fall
TAIL = 0.05  # the share of the draws on one side, among which it must have fallen
_NEAR_AN_END = 8.0 ** -np.arange(2, 14)


class Smoothed(Smoother):
    """The posterior is taken to have no mass beyond its draws. Prior draws are smoothed first."""

    def __init__(self, chains: Chains, prior: Distribution | Chains) -> None:
        extremes = chains.ordered[[0, -1]]
        self._given: Distribution | Smoother
        if isinstance(prior, Chains):
            support = apparent_support(chains, prior)
            fit = Smoother(prior.continuous(support), Reference(), support, support)
            self._given, reference, window = fit, Reference(fit, fit=fit), (fit.low, fit.high)
            agreement.require_matched((chains.draws < fit.low) | (chains.draws > fit.high), prior)
        else:
            low, high = prior.support()
            support = window = float(low), float(high)
            self._given, reference = priors.read(prior, support), Reference(prior.logpdf, prior.cdf)
            agreement.require_allowed(extremes, (low <= extremes) & (extremes <= high))
        smooth = chains.continuous(support)
        chains.require_converged()
        agreement.require_no_wall(smooth, prior.cdf)
        super().__init__(smooth, reference, support, window)
        possible = self.bins.log_masses > self.bins.log_masses.max() - 1e3  # not in a gap
        agreement.require_allowed(self.points, possible | (self.counts < 3))

        self.coordinate = coordinate_for(*np.where(np.equal(window, support), support, priors.LINE))
        if isinstance(self.coordinate, Shift) and abs(extremes[0]) > 2 * np.ptp(extremes):
            self.coordinate = Shift(float(chains.draws[0]))  # which keeps the digits, far from 0
        self._ends = np.asarray(self.coordinate.forward(np.array([self.low, self.high])))

    @cached_property
    def prior(self) -> Distribution:
        given = self._given
        return given if isinstance(given, Distribution) else given.as_density(self.coordinate)

    @cached_property
    def curve(self) -> Multimodal:
        edges = np.asarray(self.coordinate.forward(self.bins.edges))
        cliffs = tuple(self._ends[np.isfinite(self._ends)])
        return replace(Multimodal.around(self.log_ratio_at, edges), cliffs=cliffs)

    def log_ratio_at(self, u: Real) -> Real:
        low, high = self._ends
        return np.where((low <= u) & (u <= high), self(self.coordinate.back(u)), -np.inf)[()]

    def log_mean(self, prior: Widened, low: float = -np.inf, high: float = np.inf) -> Array:
        """At each width of a prior, the log integral over a range of its product with the ratio."""
        values, levels = self._table
        marks = np.r_[self.low, self.bins.edges[::12], self.bins.edges[-1], self.high]
        steps = (self.high - self.low) * _NEAR_AN_END  # where a narrow prior's far tail plunges
        marks = np.clip(np.r_[marks, low + steps, high - steps], self.low, self.high)
        log_ratio = partial(np.interp, xp=values, fp=levels)
        return prior.log_mean(log_ratio, np.unique(np.clip(marks, low, high)))

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        """The log ratio at values so close that straight lines can join them."""
        edges = np.r_[self.low, self.bins.edges, self.high]
        values = np.interp(np.arange(0, edges.size - 0.9, 0.25), np.arange(edges.size), edges)
        return values, self(values)

    def unseen(self, prior: Distribution) -> list[Real]:
        """The log of a prior's mass past each open end, relative to the original prior's."""
        own = self._log_own_tails
        return [new - old for new, old in zip(self._log_tails(prior), own, strict=True)]

    def _log_tails(self, prior: Distribution) -> list[Real]:
        sides = zip((prior.u_logcdf, prior.u_logccdf), self._ends, self.closed, strict=True)
        return [log_tail(end) for log_tail, end, closed in sides if not closed]

    @cached_property
    def _log_own_tails(self) -> list[Real]:
        drawn = self._reference.fit
        floor = -np.log(drawn.chains.draws.size) if drawn else -1e300
        return [max(each, floor) for each in self._log_tails(on(self.coordinate, self.prior))]

    @cached_property
    def _drops(self) -> Flags:
        """For each side, whether the ratio in that tail is below its top by more than noise."""
        (levels, deviations), share = self.at_points, self.chains.cdf(self.points)
        best = levels.argmax()
        lower = levels[best] - levels > CLEAR * standard_error(deviations - deviations[:, [best]])
        return np.array(
            [(lower & (share < TAIL))[:best].any(), (lower & (share > 1 - TAIL))[best:].any()]
        )

    @cached_property
    def falls(self) -> Flags:
        """For each side, whether the ratio drops, and is nowhere seen to rise again on the way."""
        levels, errors = self.at_points[0], CLEAR * standard_error(self.at_points[1])
        best, least, most = levels.argmax(), levels - errors, levels + errors
        outwards = slice(best, None, -1), slice(best, None)
        steady = [(least[side] <= np.minimum.accumulate(most[side])).all() for side in outwards]
        return self._drops & steady

    @cached_property
    def peak(self) -> float | None:
        """The value with the highest ratio, if the draws show that none beyond is higher."""
        best, marks = self.at_points[0].argmax(), np.r_[self.low, self.points, self.high]
        nearby = np.linspace(marks[best], marks[best + 2], 101)
        peak = float(nearby[self(nearby).argmax()])
        return peak if self.covers(peak) and (self._drops | self.closed).all() else None

    def encloses(self, ends: Array) -> bool:
        """Whether a set with these ends stops among the draws."""
        first, last = self.points[[0, -1]]
        beyond = np.array([(ends < first).any(), (ends > last).any()]) & ~self.closed
        return not beyond.any() and bool(self.covers(np.clip(ends, first, last)).all())
