"""The ratio of a discrete quantity, as a quotient of frequencies."""

from typing import Self

import numpy as np

from replicate.applied.draws import agreement
from replicate.applied.draws.chains import FEWEST_DISTINCT, FEWEST_EFFECTIVE, Chains
from replicate.applied.draws.estimate import FEWEST_NEARBY, RatioEstimate
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.external import FromSciPy
from replicate.core.distributions.finite import Finite
from replicate.core.numerics.arrays import Array, Flags, Indices, Real
from replicate.core.numerics.coordinates import Labels
from replicate.core.numerics.curves import Heights

MOST_POINTS = 10**6


class Counted(RatioEstimate):
    """Draws against the log masses of some values, which may be counts of a prior's `sample`."""

    falls = np.array([False, False])  # the values may be mere labels, in no order
    closed = ~falls  # and no others are possible

    def __init__(
        self, chains: Chains, values: Array, log_masses: Array, sample: Chains | None = None
    ) -> None:
        self.chains, self._sample, self.coordinate = chains, sample, Labels(values)
        self.prior = Finite.proportional_to(log_masses, self.coordinate)
        self._counts = chains.count(values, values)
        self.curve = Heights(
            np.log(self._counts / chains.draws.size) - np.maximum(log_masses, -1e300)
        )
        self.points, self.counts = values[self._counts > 0], self._counts[self._counts > 0]
        self.shares, self.runs = self.counts / chains.draws.size, _runs(chains, self.points)

    @classmethod
    def against(cls, chains: Chains, prior: Distribution | Chains) -> Self:
        """The counts of the draws, set against a discrete prior or against draws of it."""
        chains.require_converged()
        if isinstance(prior, Chains):
            values, counts = np.unique(prior.draws, return_counts=True)
            agreement.require_matched(np.isin(chains.draws, values, invert=True), prior)
            return cls(chains, values, np.log(counts / counts.sum()), prior)
        seen = np.unique(chains.draws)
        agreement.require_allowed(seen, prior.logpdf(seen) > -np.inf)
        values = np.union1d(seen, _likely_values(prior))
        return cls(chains, values, np.asarray(prior.logpdf(values)))

    def __call__(self, values: Real) -> Array:
        return np.asarray(self.curve.values[self._index(values)])

    def deviations(self, values: Array) -> Array:
        cells = self.points.searchsorted(self.coordinate.values[self._index(values)])
        rows = [self.runs / self.counts]
        if sample := self._sample:
            rows.append(_runs(sample, self.points) / sample.count(self.points, self.points))
        return np.vstack(rows)[:, cells]

    def covers(self, values: Real) -> Flags:
        return np.asarray(self._counts[self._index(values)] >= FEWEST_NEARBY)

    def unseen(self, prior: Distribution) -> list[Real]:
        """The log of a prior's probability on the values never drawn, over the original prior's."""
        never = ~self.curve.above(-np.inf)
        new, old = prior.u_log_probability(never), self.prior.u_log_probability(never)
        return [new - old] if new > -np.inf else []

    @property
    def peak(self) -> float | None:
        """The value with the highest ratio, if that would have shown at its neighbours too."""
        u, tau = int(self.curve.values.argmax()), self.chains.autocorrelation_time
        if self._counts[u] < FEWEST_EFFECTIVE * tau and self.points.size > FEWEST_DISTINCT:
            raise ArithmeticError(
                f"the draws are spread over {self.points.size} values, too thinly to rank their "
                "ratios: give many more draws, or a continuous prior, so that they are smoothed"
            )
        nearby = self.prior.logpdf(self.coordinate.values[max(u - 1, 0) : u + 2])
        expected = self.counts.sum() * np.exp(
            np.extract(nearby > -np.inf, nearby).min() + self.curve.top
        )
        return float(self.coordinate.values[u]) if expected > 10 * tau else None

    def encloses(self, ends: Array) -> bool:
        return self.peak is not None

    def _index(self, values: Real) -> Indices:
        return np.asarray(self.coordinate.forward(values), dtype=int)


def _runs(chains: Chains, values: Array) -> Array:
    """For each run of draws, how far its count of each value is from the runs' mean."""
    return chains.deviations(np.c_[values, np.nextafter(values, np.inf)].ravel())[:, ::2].copy()


def _likely_values(prior: Distribution) -> Array:
    """The values that a discrete prior can take, less tails of 1e-12 if there are many."""
    low, high = prior.support()
    if isinstance(prior, FromSciPy) and (listed := getattr(prior.family, "xk", None)) is not None:
        return np.asarray(listed + (low - listed[0]), dtype=float)
    if not high - low < 1000:
        low, high = np.asarray(prior.icdf([1e-12, 1 - 1e-12]))
    if not high - low < MOST_POINTS:
        raise ValueError("prior has over a million likely values: give a continuous prior instead")
    return np.arange(float(low), float(high) + 1)
