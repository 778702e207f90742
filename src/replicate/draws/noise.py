"""The Monte Carlo noise in counts of draws, allowing for autocorrelation."""

import numpy as np

from replicate.numerics.arrays import Array

BATCHES = 64
FEWEST_NEARBY = 3  # draws about a value, for its ratio to be estimated at all


class Batches:
    """The draws cut into equal runs, each sorted once so that any histogram of it is cheap."""

    def __init__(self, draws: Array) -> None:
        self.size = draws.size
        self._runs = np.sort(draws[draws.size % BATCHES :].reshape(BATCHES, -1))

    def counts(self, edges: Array) -> Array:
        """A histogram to a row, scaled up for the few draws left over."""
        counts = np.diff([run.searchsorted(edges) for run in self._runs])
        return np.asarray(counts * self.size / self._runs.size)


def variance_of_sum(batches: Array) -> Array:
    """The variance of each column's sum, by Geyer's initial monotone sequence.

    Chains lie end to end, so chains that disagree show as slowly decaying autocorrelation.
    """
    spectrum = np.fft.rfft(batches - batches.mean(axis=0), 2 * BATCHES, axis=0)
    lags = np.fft.irfft(np.abs(spectrum) ** 2, axis=0)[:BATCHES]
    pairs = np.minimum.accumulate(np.maximum(lags[0::2] + lags[1::2], 0))
    return np.asarray(np.maximum(2 * pairs.sum(axis=0) - lags[0], lags[0]))


def autocorrelation_time(batches: Array) -> float:
    """How many draws are worth one independent draw, judged on the sixths of the histogram."""
    counts = batches.sum(axis=0)
    sixth = (counts.cumsum() - counts / 2) * 6 // counts.sum()
    pooled = batches @ (sixth[:, None] == np.arange(6))
    totals = pooled.sum(axis=0)
    if_independent = totals @ (1 - totals / totals.sum())
    return float(max(1, variance_of_sum(pooled).sum() / max(1, if_independent)))
