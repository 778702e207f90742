"""Designs whose statistic is a count, in the form that a plan's sums need."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy import special, stats

from replicate.applied.models.poisson import Poisson
from replicate.core.distributions.base import Distribution
from replicate.core.inference.model import BaseModel
from replicate.core.models.base import SamplingModel
from replicate.core.models.bernoulli import Bernoulli
from replicate.core.numerics.arrays import Array, Real


@dataclass(frozen=True)
class Counting(ABC):
    """A model for a count t, with log f(t|u) = t·u − size · A(u) + h(t) on its coordinate u.

    Its `size` is the number of trials or the exposure, and may be an array under any prior.
    """

    model: SamplingModel
    size: Real

    @abstractmethod
    def log_partition(self, u: Real) -> Real:
        """A(u)."""

    @abstractmethod
    def log_base(self, counts: Real) -> Real:
        """h(t)."""

    @abstractmethod
    def grid(self, step: float, largest: float) -> Array:
        """Counts that are `step` standard deviations apart, to the largest or the last."""

    @abstractmethod
    def coordinate_expecting(self, count: Real) -> Real:
        """The u at which so many are expected."""

    @abstractmethod
    def quantile(self, theta: float, share: float) -> Real:
        """The least count whose cdf, at a true value, is at least the share."""

    def given(self, theta: Real) -> Distribution:
        """The distribution of the count at a true value."""
        return self.model.distribution_given(theta)

    def panel_edges(self, expected: float) -> Array:
        """Values of u that resolve the likelihood of any count that can matter."""
        largest = replace(self, size=float(np.max(self.size)))
        grid = largest.grid(3.5, largest_count(expected))
        ends = np.exp(-np.r_[0:9:1.5, 9:46:6])
        counts = np.r_[ends, grid, grid[-1] - ends, grid[-1] * 1.1 ** np.arange(60)]
        u = np.asarray(largest.coordinate_expecting(counts))
        return np.unique(u[np.isfinite(u)])


class Successes(Counting):
    """A binomial count, whose coordinate is the log odds."""

    def log_partition(self, u: Real) -> Real:
        return np.logaddexp(0, u)

    def log_base(self, counts: Real) -> Real:
        return -np.log1p(self.size) - special.betaln(counts + 1, self.size - counts + 1)

    def grid(self, step: float, largest: float) -> Array:
        steps = int(np.pi * self.size**0.5 / step) + 2
        return np.asarray(self.size * np.sin(np.linspace(0, np.pi / 2, steps)) ** 2)

    def coordinate_expecting(self, count: Real) -> Real:
        return np.log(count / (self.size - count))

    def quantile(self, theta: float, share: float) -> Real:
        return np.asarray(stats.binom.ppf(share, self.size, theta))


class Events(Counting):
    """A Poisson count, whose coordinate is the log rate."""

    def log_partition(self, u: Real) -> Real:
        return np.exp(u)

    def log_base(self, counts: Real) -> Real:
        return counts * np.log(self.size) - special.gammaln(counts + 1)

    def grid(self, step: float, largest: float) -> Array:
        return np.asarray(np.arange(0, largest**0.5 + step, step / 2) ** 2)

    def coordinate_expecting(self, count: Real) -> Real:
        return np.log(count / self.size)

    def quantile(self, theta: float, share: float) -> Real:
        return np.asarray(stats.poisson.ppf(share, self.size * theta))


def counting(model: BaseModel) -> Counting | None:
    """The model as a `Counting`, if it is one of the two."""
    if isinstance(model, Bernoulli):
        return Successes(model, model.n)
    if isinstance(model, Poisson):
        return Events(model, model.exposure)
    return None


def largest_count(expected: float) -> float:
    """The largest count that can matter to a design that expects so many."""
    return 4 * expected + 100
