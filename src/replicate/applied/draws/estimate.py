"""What follows from an estimate of a log ratio, whether it was counted or smoothed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from replicate.applied.draws.chains import Chains, standard_error
from replicate.core.numerics.arrays import Array, Flags, Real
from replicate.core.numerics.curves import TIE

FEWEST_NEARBY = 3  # draws about a value, for its ratio to be estimated at all
Z = 1.96  # standard errors, on each side of a 95% interval
OUTER = 50  # effective draws on one side, which may serve to bound the ratio beyond them


class RatioEstimate(ABC):
    """The log of the draws' density over a reference density: a prior, or a flat one.

    The draws lie in cells. Each has a point, a count, a fitted share of the probability, and a
    column of `runs`, the deviations of its count. To be ranked, a cell is cut into `parts`.
    """

    chains: Chains
    points: Array
    counts: Array
    shares: Array
    runs: Array
    closed: Flags  # for each side, whether the cells reach the end of the support
    parts = 1

    @abstractmethod
    def __call__(self, values: Real) -> Array: ...

    @abstractmethod
    def deviations(self, values: Array) -> Array:
        """A column of deviations for each value, from which `standard_error` gives its error."""

    @abstractmethod
    def covers(self, values: Real) -> Flags:
        """Whether there are draws about each value: it is not past them, nor between two modes."""

    def corner_error(self, value: float) -> float:
        """The further error at a value if the ratio has a corner there that was smoothed away."""
        return 0.0

    @cached_property
    def at_points(self) -> tuple[Array, Array]:
        """The log ratio and its deviations in each cell."""
        return self(self.points), self.deviations(self.points)

    def weigh(self, value: float, weights: Array | None, corner: float) -> tuple[float, ...]:
        """The log ratio at a value, its strength, and the standard error of each.

        The value counts as one more draw. The strength's error adds the noise in the probability
        of a set to the doubt about which cells are in it, which is most if the ratio is flat.
        `weights` moves the cells' draws to another prior, and the ratio is then up to a factor.
        `corner` is a further error at the value alone.
        """
        (levels, deviations), level = self.at_points, float(self(value))
        own = self.deviations(np.array([value]))
        rise, error = levels - level, np.hypot(standard_error(deviations - own), corner)
        own = own[:, 0] - (0 if weights is None else deviations @ (self.counts * weights))
        weights = np.full(rise.size, 1 / self.counts.sum()) if weights is None else weights
        size, cells = self.chains.draws.size, np.arange(rise.size)
        places = (np.arange(rise.size * self.parts) + 0.5) / self.parts - 0.5
        heights = np.array([np.interp(places, cells, rise + z * error) for z in (Z, 0, -Z)])
        within = (heights <= TIE).reshape(3, rise.size, -1).mean(axis=-1)
        least, share, most = np.average(within, axis=1, weights=self.shares * weights)
        noise = standard_error(self.runs @ (weights * (within[1] - share)))
        unranked = (size - self.counts.sum() + self.chains.autocorrelation_time) / size
        errors = noise, max(most - share, share - least) / Z, unranked
        strength = (size * share + 1) / (size + 1)
        return level, strength, math.hypot(standard_error(own), corner), math.hypot(*errors)

    def log_bound(
        self, low: float, high: float, falls: Flags, log_mass: Callable[[Array, Array], Real]
    ) -> float:
        """The most that the log ratio of [low, high] can be, given the reference's `log_mass`.

        On a side where the ratio `falls` outwards, it is no higher there than its mean over a
        stretch that runs on in among the draws. That mean is a probability over a known one.
        """
        points, outer = self.points, OUTER * self.chains.autocorrelation_time
        left = points[falls[0] & (points > high) & (self.chains.count(-np.inf, points) < outer)]
        right = points[falls[1] & (points < low) & (self.chains.count(points, np.inf) < outer)]
        lows = np.r_[low, np.full(left.size, low), right]
        highs = np.r_[high, left, np.full(right.size, high)]
        most = self.chains.log_most(self.chains.count(lows, highs))
        return float(np.min(most - log_mass(lows, highs)))

    def log_strength_bound(self, log_bound: float) -> float:
        """The most that the probability of a log ratio below a bound can be."""
        return float(self.chains.log_most(self.counts[self.at_points[0] <= log_bound].sum()))
