"""The prior predictive of a number of successes, at a cost that does not grow with n."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from replicate.numerics.arrays import Array, Real, choose
from replicate.numerics.distributions import Points
from replicate.numerics.families import LogitBeta
from replicate.numerics.hills import BetaHill
from replicate.numerics.levels import TIE, Table
from replicate.numerics.predictive import Predictive
from replicate.numerics.scanning import Scanned
from replicate.numerics.sets import Intervals
from replicate.numerics.special import log_gamma_peak

LISTED = 30_000
"""Up to this many masses for each count asked about, listing them is quicker than integrating."""
WINDOW = 1024


def log_mode(n: Real, t: Real) -> Real:
    """The log binomial probability of t successes when θ = t/n."""

    def part(k: Real) -> Real:
        return choose(k > 0, log_gamma_peak(np.maximum(k, 1e-300)) - np.log(k), 0.0)

    return part(t) + part(n - t) - part(n)


@dataclass(eq=False)
class CountPredictive(Predictive):
    """Under any prior. Its mass function extends smoothly to counts that are not whole."""

    n: float

    def log_tail(self, t: Real) -> Real:
        """The check (8)."""
        n, rounding = self.n, 1e-15 * self.n
        marks = np.r_[n * special.expit(self.prior.landmarks), np.linspace(0, n, 9)]
        grid = np.r_[-1, np.rint(marks), n + 1]
        # A narrow prior's log density is a difference of large terms, and rounds accordingly.
        tie = min(TIE + 1e-14 / self.prior.spread**2, 1e-7)
        masses = Scanned.survey(lambda k: self.log_pdf(np.clip(k, 0, n)), grid, t, tie, flat=True)

        def one(count: int) -> Real:
            low, high = np.transpose(masses.above_point(count).pairs)
            return self.log_others(np.c_[np.floor(low + rounding) + 1, np.ceil(high - rounding)])

        return _for_each_count(one, t)

    def log_others(self, runs: Real) -> Real:
        """The log probability of the counts outside some runs, each from first to last + 1."""
        ends = np.where(
            np.less_equal(runs, 0), -np.inf, np.where(np.greater(runs, self.n), np.inf, runs)
        )
        return (~Intervals(tuple(ends))).log_mass(self)

    def _log_pdf(self, t: Array) -> Array:
        def kernel(u: Array, i: Array) -> Real:
            return BetaHill(t[i], self.n - t[i])(u)

        return np.asarray(log_mode(self.n, t) + self._integrate(kernel, self._landmarks(t), 0 * t))

    def _threshold(self, t: Real) -> LogitBeta:
        return LogitBeta(t, self.n - t + 1)

    def _landmarks(self, t: Array) -> Array:
        return BetaHill(t, self.n - t).landmarks


def _for_each_count(function: Callable[[int], Real], t: Real) -> Real:
    counts, order = np.unique(t, return_inverse=True)
    return np.array([function(int(count)) for count in counts])[order]


def beta_binomial_log_tail(n: Real, t: Real, a: Real, b: Real) -> Real:
    """The check (8) under a beta(a, b) prior, sharing work between counts with the same n, a, b."""
    if not any(isinstance(each, np.ndarray) for each in (n, a, b)):
        return BetaBinomial(n, a, b).log_tail(t)
    n, t, a, b = np.broadcast_arrays(n, t, a, b)
    settings, group = np.unique(np.c_[n.ravel(), a.ravel(), b.ravel()], axis=0, return_inverse=True)
    members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
    result = np.empty(t.shape)
    for (size, *shapes), places in zip(settings, members, strict=True):
        result.flat[places] = BetaBinomial(int(size), *shapes).log_tail(t.flat[places])
    return result


class BetaBinomial:
    """Its masses have one turning point: a peak, or for a + b < 2 a valley.

    Neighbours there can differ by one part in 1e18, so counts are compared by their depth: the
    distance of their log mass from the turning point's, summed from exact ratios of neighbours.
    """

    def __init__(self, n: int, a: float, b: float) -> None:
        self.n, self.a, self.b = n, a, b
        self.sign = 1 if a + b < 2 else -1
        turn = (n * (a - 1) - (b - 1)) / (a + b - 2) if a + b != 2 else n * (a > 1)
        self.turn = int(-(-min(max(turn, 0), n) // 1))

    def log_tail(self, t: Real) -> Real:
        many = isinstance(t, np.ndarray)
        if self.n > min(LISTED * (t.size if many else 1), 10**7):
            return _for_each_count(self._integrated, t)
        depths = self._depths(0, self.n)
        masses, _ = Points.normalised(self.sign * depths)
        return Table(self.sign * np.log(depths)).log_below(masses, t.astype(int) if many else t)

    def _depths(self, first: int, last: int) -> Array:
        """For the counts from first to last, which include the turning point."""
        k = np.arange(first, last, dtype=float)
        up, down = np.log1p((self.a - 1) / (k + 1)), np.log1p((self.b - 1) / (self.n - k))
        steps = np.abs(up - down)
        steps[steps < 1e-13 * np.abs(up)] = 0
        turn, depths = self.turn - first, np.zeros(last - first + 1)
        depths[:turn], depths[turn + 1 :] = steps[:turn][::-1].cumsum()[::-1], steps[turn:].cumsum()
        return depths

    def _integrated(self, t: int) -> Real:
        """Find by search the run of counts that are no deeper than t, then integrate."""
        n, turn, prior = self.n, self.turn, LogitBeta(self.a, self.b)
        first, last = max(turn - WINDOW, 0), min(turn + WINDOW, n)
        near = self._depths(first, last)

        def depth(k: Array) -> Array:
            k = np.r_[turn, np.minimum(k, n - k) if self.a == self.b else k]
            logs = log_mode(n, k) + prior.log_mean(BetaHill(k, n - k))
            listed = near[np.clip(k, first, last).astype(int) - first]
            far = np.maximum(np.abs(logs - logs[0]), listed) * (near.max() > 0)
            return np.asarray(np.where((first <= k) & (k <= last), listed, far)[1:])

        level = depth(np.array([float(t)]))[0] * (1 + self.sign * TIE)

        def first_deeper(shallow: float, deep: float) -> float:
            while abs(deep - shallow) > 1:
                k = np.rint(np.linspace(shallow, deep, 65))
                inner = np.clip(k[1:-1], 0, n)
                deeper = depth(inner) > level if self.sign > 0 else depth(inner) >= level
                deeper = (deeper | (k[1:-1] == deep)) & (k[1:-1] != shallow)
                index = np.argmax(np.r_[False, deeper, True])
                shallow, deep = k[index - 1], k[index]
            return deep

        if level == 0 and self.sign < 0:
            return 0.0
        low, high = first_deeper(turn, -1) + 1, first_deeper(turn, n + 1)
        runs = [(low, high)] if self.sign < 0 else [(0, low), (high, n + 1)]
        return CountPredictive(prior, n).log_others(runs)
