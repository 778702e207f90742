"""The prior predictive of a number of successes under any prior."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from replicate.numerics.arrays import Array, Real, choose
from replicate.numerics.families import LogitBeta
from replicate.numerics.hills import BetaHill
from replicate.numerics.levels import TIE
from replicate.numerics.predictive import Predictive
from replicate.numerics.scanning import Scanned
from replicate.numerics.sets import Intervals
from replicate.numerics.special import log_gamma_peak


def log_mode(n: Real, t: Real) -> Real:
    """The log binomial probability of t successes when θ = t/n."""

    def part(k: Real) -> Real:
        return choose(k > 0, log_gamma_peak(np.maximum(k, 1e-300)) - np.log(k), 0.0)

    return part(t) + part(n - t) - part(n)


@dataclass(eq=False)
class CountPredictive(Predictive):
    """Its mass function extends smoothly to counts that are not whole."""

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

        return for_each_count(one, t)

    def log_others(self, runs: Real) -> Real:
        """The log probability of the counts outside some runs, each from first to last + 1."""
        runs = np.asarray(runs, dtype=float)
        ends = np.select([runs <= 0, runs > self.n], [-np.inf, np.inf], runs)
        return (~Intervals(tuple(ends))).log_mass(self)

    def _log_pdf(self, t: Array) -> Array:
        def kernel(u: Array, i: Array) -> Real:
            return BetaHill(t[i], self.n - t[i])(u)

        return np.asarray(log_mode(self.n, t) + self._integrate(kernel, self._landmarks(t), 0 * t))

    def _threshold(self, t: Real) -> LogitBeta:
        return LogitBeta(t, self.n - t + 1)

    def _landmarks(self, t: Array) -> Array:
        return BetaHill(t, self.n - t).landmarks


def for_each_count(function: Callable[[int], Real], t: Real) -> Real:
    counts, order = np.unique(t, return_inverse=True)
    return np.array([function(int(count)) for count in counts])[order]
