"""The ingredients of a belief, estimated from draws: smoothed if continuous, counted if not."""

from functools import cached_property
from typing import Any

import numpy as np

from replicate import priors
from replicate.draws import noise, reading
from replicate.draws.histogram import Reference
from replicate.draws.smoother import Smoother
from replicate.numerics.arrays import Array, Real, blockwise
from replicate.numerics.distributions import Density, Points
from replicate.numerics.levels import Table
from replicate.numerics.scales import Labels, Scale, Shift, scale_for
from replicate.numerics.scanning import Scanned
from replicate.numerics.sets import Intervals

MOST_UNMATCHED = 0.01  # the share of posterior draws that may lie where the prior has no draws
MOST_POINTS = 10**6


class _Cut(Scanned):
    """A curve that drops to −∞ where the draws end, which a quadrature needs to be told."""

    cliffs: Array

    @cached_property
    def landmarks(self) -> Array:
        return np.append(super().landmarks, self.cliffs[np.isfinite(self.cliffs)])


class _Known:
    """A continuous prior given as a distribution."""

    fit = None
    least_log_mass = -1e300  # of any stretch

    def __init__(self, prior: Any, draws: Array) -> None:
        self.support = self.window = low, high = _support(prior)
        self.scale = _scale(low, high, draws)
        self.distribution = priors.read(prior, self.scale)
        self.reference = Reference(prior.logpdf, prior.cdf)
        extremes = np.array([draws.min(), draws.max()])
        _require_allowed(extremes, (low <= extremes) & (extremes <= high))


class _Drawn:
    """A continuous prior given as draws, and smoothed."""

    def __init__(self, prior: Array, draws: Array) -> None:
        self.support = reading.apparent_support(draws, prior)
        prior = reading.continuous("prior", prior, self.support)
        self.fit = fit = Smoother(prior, Reference(), self.support, self.support)
        self.window = fit.low, fit.high
        _require_matched((draws < fit.low) | (draws > fit.high))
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
        _require_allowed(self.points, possible | (self.counts < noise.FEWEST_NEARBY))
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


class Counted:
    """A discrete quantity, whose ratio is a quotient of frequencies."""

    def __init__(self, draws: Array, prior: Any) -> None:
        seen = np.unique(draws)
        if isinstance(prior, np.ndarray):
            self.points, counts = np.unique(prior, return_counts=True)
            _require_matched(np.isin(draws, self.points, invert=True))
            log_masses, self._prior_variance = np.log(counts), 1 / counts - 1 / prior.size
        else:
            _require_allowed(seen, prior.logpmf(seen) > -np.inf)
            self.points = np.union1d(seen, _likely_points(prior))
            log_masses, self._prior_variance = prior.logpmf(self.points), np.zeros(self.points.size)
        self.scale = Labels(self.points)
        self.prior = Points.normalised(log_masses)[0]
        self._seen = np.flatnonzero(np.isin(self.points, seen))
        matched = draws[np.isin(draws, self.points)]
        batches = noise.Batches(matched)
        self._batches = batches.counts(np.r_[self.points[self._seen], np.inf])
        self.autocorrelation_time = batches.autocorrelation_time(np.sort(matched))
        self.counts = np.zeros(self.points.size)
        self.counts[self._seen] = np.unique(matched, return_counts=True)[1]
        ratios = np.log(self.counts / draws.size) - self.prior.log_weights
        self.curve = Table(np.where(self.counts > 0, ratios, -np.inf))

    def log_ratio(self, values: Real) -> Real:
        return self.curve(self.scale.locate(values))

    def error(self, values: Real, weights: Array | None) -> Real:
        counts = self.counts[self._seen]
        shares = 1 / counts.sum() * np.ones(counts.size) if weights is None else weights[self._seen]
        variance = np.zeros(self.points.size)
        variance[self._seen] = noise.variance_of_sum(
            self._batches / counts - (self._batches @ shares)[:, None]
        )
        return np.sqrt(variance + self._prior_variance)[self.scale.locate(values)]

    def covers(self, values: Real) -> Array:
        return np.asarray(self.counts[self.scale.locate(values)] >= noise.FEWEST_NEARBY)

    def unseen(self, prior: Any) -> list[float]:
        new, old = ((~self.curve.above(-np.inf)).log_mass(each) for each in (prior, self.prior))
        return [new - old] if new > -np.inf else []

    def shows_peak(self, peak: float) -> bool:
        """Whether the highest ratio would have shown in many draws, here and at its neighbours."""
        u, size = self.scale.locate(peak), self._seen.size
        thin = self.counts[u] < noise.FEWEST_EFFECTIVE * self.autocorrelation_time
        if thin and size > reading.FEWEST_DISTINCT:
            raise ArithmeticError(
                f"the posterior's draws are spread over {size} values, too thinly to rank their "
                "ratios: give many more draws, or a continuous prior, so that they are smoothed"
            )
        log_masses = self.prior.log_weights[max(u - 1, 0) : u + 2]
        expected = self.counts.sum() * np.exp(log_masses[log_masses > -np.inf] + self.curve(u))
        return bool(expected.min() > 10 * self.autocorrelation_time)

    def encloses(self, members: Any) -> bool:
        return self.shows_peak(self.points[self.curve.values.argmax()])


def estimate(draws: Array, prior: Any) -> Smoothed | Counted:
    """Count or smooth, as the prior is discrete or not."""
    if isinstance(prior, np.ndarray):
        discrete = reading.looks_discrete(prior)
    else:
        kinds = {kind.__name__ for kind in type(getattr(prior, "dist", prior)).__mro__}
        discrete = bool(kinds & {"rv_discrete", "DiscreteDistribution"})
    return Counted(draws, prior) if discrete else Smoothed(draws, prior)


def _scale(low: float, high: float, draws: Array) -> Scale:
    """On the whole line, the origin is put where the draws can be resolved."""
    if (low, high) == reading.LINE:
        return Shift(float(np.clip(0, draws.min(), draws.max())))
    return scale_for(low, high)


def _support(prior: Any) -> tuple[float, float]:
    """Any fault in the prior is left for `priors.read` to name."""
    try:
        low, high = map(float, prior.support())
    except TypeError:
        raise ValueError(
            "prior must be the marginal prior of one quantity: give a SciPy distribution with "
            "one number for each parameter, such as stats.norm(0, 1)"
        ) from None
    return low, high


def _likely_points(prior: Any) -> Array:
    """The points of a discrete distribution, less tails of probability 1e-12 if there are many."""
    if hasattr(prior, "xk"):
        return np.asarray(prior.xk, dtype=float)
    low, high = _support(prior)
    if not high - low < 1000:
        low, high = (getattr(prior, "ppf", None) or prior.icdf)([1e-12, 1 - 1e-12])
    if not high - low < MOST_POINTS:
        raise ValueError("prior has over a million likely values: give a continuous prior instead")
    return np.arange(low, high + 1)


def _require_allowed(values: Array, allowed: Array) -> None:
    if not allowed.all():
        raise ValueError(
            f"posterior has draws at {values[~allowed][0]:g}, outside the prior's support: give "
            "the prior that the model was fitted with, on the scale of the draws"
        )


def _require_matched(unmatched: Array) -> None:
    if (share := unmatched.mean()) > MOST_UNMATCHED:
        raise ArithmeticError(
            f"{share:.1%} of the posterior draws lie where the prior has no draws, which may be "
            "prior-data conflict: give the prior as a SciPy distribution, or many more draws of it"
        )
