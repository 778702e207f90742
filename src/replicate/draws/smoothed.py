"""The ingredients of a belief about a continuous quantity, by smoothing its draws."""

from functools import cached_property
from typing import Any

import numpy as np

from replicate import priors
from replicate.draws import noise, reading
from replicate.draws.histogram import Reference
from replicate.draws.smoother import Smoother
from replicate.numerics.arrays import Array, Real, blockwise
from replicate.numerics.distributions import Density
from replicate.numerics.scales import Scale, Shift, scale_for
from replicate.numerics.scanning import Scanned
from replicate.numerics.sets import Intervals


class _Cut(Scanned):
    """A curve that drops to −∞ where the draws end, which a quadrature needs to be told."""

    cliffs: Array

    @cached_property
    def landmarks(self) -> Array:
        return np.append(super().landmarks, self.cliffs[np.isfinite(self.cliffs)])


class _Known:
    """A continuous prior given as a distribution."""

    fit = None
    least_log_mass = -1e300  # that a stretch past the posterior's draws is taken to have

    def __init__(self, prior: Any, draws: Array) -> None:
        self.support = self.window = low, high = reading.support_of(prior)
        self.scale = _scale(low, high, draws)
        self.distribution = priors.read(prior, self.scale)
        self.reference = Reference(prior.logpdf, prior.cdf)
        extremes = np.array([draws.min(), draws.max()])
        reading.require_allowed(extremes, (low <= extremes) & (extremes <= high))


class _Drawn:
    """A continuous prior given as draws, and smoothed."""

    def __init__(self, prior: Array, draws: Array) -> None:
        self.support = reading.apparent_support(draws, prior)
        prior = reading.continuous("prior", prior, self.support)
        self.fit = fit = Smoother(prior, Reference(), self.support, self.support)
        self.window = fit.low, fit.high
        reading.require_matched((draws < fit.low) | (draws > fit.high))
        ends = np.where(np.equal(self.window, self.support), self.support, reading.LINE)
        self.scale = _scale(ends[0], ends[1], draws)
        self.reference = Reference(fit, sample=np.sort(prior))
        self.least_log_mass = -np.log(prior.size)

    @cached_property
    def distribution(self) -> Density:
        scale, fit = self.scale, self.fit
        known = Intervals(((scale.forward(fit.low), scale.forward(fit.high)),))
        landmarks = scale.forward(fit.bins.edges)
        return Density(lambda u: fit(scale.back(u)) + scale.log_jacobian(u), landmarks, known)


class Smoothed:
    """A continuous quantity. The posterior is taken to have no mass beyond its draws."""

    def __init__(self, draws: Array, prior: Any) -> None:
        self._prior = given = (_Drawn if isinstance(prior, np.ndarray) else _Known)(prior, draws)
        draws = reading.continuous("posterior", draws, given.support)
        self._fit = fit = Smoother(draws, given.reference, given.support, given.window)
        self.scale, self.points, self.counts = given.scale, fit.bins.centres, fit.bins.counts
        possible = fit.bins.log_masses > fit.bins.log_masses.max() - 1e3  # not in a gap
        reading.require_allowed(self.points, possible | (self.counts < noise.FEWEST_NEARBY))
        self.autocorrelation_time = fit.autocorrelation_time
        self._ends = self.scale.forward(np.array([fit.low, fit.high]))
        self._open = fit.low != given.support[0], fit.high != given.support[1]

    @property
    def prior(self) -> Any:
        return self._prior.distribution

    @cached_property
    def curve(self) -> Scanned:
        low, high = self._ends

        def log_ratio(u: Real) -> Real:
            return np.where((low <= u) & (u <= high), self._fit(self.scale.back(u)), -np.inf)[()]

        curve = _Cut.around(log_ratio, self.scale.forward(self._fit.bins.edges))
        curve.cliffs = self._ends
        return curve

    def log_ratio(self, values: Real) -> Real:
        return blockwise(self._fit, values)

    def error(self, values: Real, weights: Array | None) -> Real:
        """The standard error of log RB, after reweighting the draws at `points` if asked."""
        minus = None if weights is None else (self.points, self.counts * weights)
        own = blockwise(lambda part: self._fit.error(part, minus), values, block=2**10)
        if self._prior.fit is None or self._fit.bins.rivals is not None:
            return own
        return np.hypot(own, blockwise(self._prior.fit.error, values, block=2**10))

    def covers(self, values: Real) -> Array:
        return self._fit.covers(values) & (not self._prior.fit or self._prior.fit.covers(values))

    def unseen(self, prior: Any) -> list[float]:
        """The log of a prior's mass past each open end, relative to the original prior's."""
        low, high = self._ends
        tails = [(-np.inf, low)] * self._open[0] + [(high, np.inf)] * self._open[1]
        floor = self._prior.least_log_mass
        return [prior.log_mass(*t) - max(self.prior.log_mass(*t), floor) for t in tails]

    def shows_peak(self, peak: float) -> bool:
        """Whether the ratio falls by more than noise from its peak towards each open end."""
        fall = self._fit(peak) - self._fit(self.points)
        clear = fall > 2.5 * self._fit.error(self.points, (np.array([peak]), np.ones(1)))
        sides = np.array([clear[self.points < peak].any(), clear[self.points > peak].any()])
        return bool(self.covers(peak) and sides[list(self._open)].all())

    def encloses(self, members: Any) -> bool:
        """Whether a set ends among the draws."""
        ends = np.ravel(self.scale.listed(members))
        below, above = (ends < self.points[0]).any(), (ends > self.points[-1]).any()
        runs_off = (self._open[0] and below) or (self._open[1] and above)
        return not runs_off and bool(self.covers(np.clip(ends, *self.points[[0, -1]])).all())


def _scale(low: float, high: float, draws: Array) -> Scale:
    """On the whole line, the origin moves to the draws if they are far from 0."""
    if (low, high) == reading.LINE and abs(draws[0]) > 2 * np.ptp(draws):
        return Shift(float(draws[0]))
    return scale_for(low, high)
