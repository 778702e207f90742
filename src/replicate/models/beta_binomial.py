"""The check (8) under a beta prior: exact about ties, at a cost that does not grow with n."""

import math

import numpy as np

from replicate.models.binomial_predictive import CountPredictive, for_each_count, log_mode
from replicate.numerics.arrays import Array, Real
from replicate.numerics.distributions import Points
from replicate.numerics.families import LogitBeta
from replicate.numerics.hills import BetaHill
from replicate.numerics.levels import TIE, Table

LISTED = 30_000
"""Up to this many masses for each count asked about, listing them is quicker than integrating."""
WINDOW = 1024
"""Within this many counts of the turning point, depths are summed from ratios of neighbours."""


def log_tail(n: Real, t: Real, a: Real, b: Real) -> Real:
    """Under a beta(a, b) prior, sharing work between counts with the same n, a, b."""
    if not isinstance(n + a + b, np.ndarray):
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
        self.sign = 1 if a + b < 2 else -1  # the log mass is sign × depth, plus a constant
        turn = (n * (a - 1) - (b - 1)) / (a + b - 2) if a + b != 2 else n * (a > 1)
        self.turn = math.ceil(min(max(turn, 0), n))

    def log_tail(self, t: Real) -> Real:
        many = isinstance(t, np.ndarray)
        if self.n > min(LISTED * (t.size if many else 1), 10**7):
            return for_each_count(self._integrated, t)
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
