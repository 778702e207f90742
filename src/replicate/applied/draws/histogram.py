"""Draws in bins, with a reference density's mass in each."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from replicate.applied.draws.bases import Axis
from replicate.applied.draws.estimate import RatioEstimate
from replicate.core.numerics.arrays import Array, Function

BINS = 112  # for up to 4,000 draws, and then growing as the cube root of their number
BINS_PER_E_FOLD = 7  # at least, where the draws span many decades
MOST_MISFIT = 4.2  # standard errors, between a smoothed density and its own sample
RESOLVED = 1e-6  # the least mass that a difference of two cumulative probabilities is trusted for
_QUANTILES = np.sin(np.linspace(0, np.pi / 2, 1001)) ** 2  # crowded in the tails
_GAUSS = 1 + np.array([[-1], [1]]) / np.sqrt(3)  # in half-widths from the left edge of a bin


@dataclass(frozen=True)
class Histogram:
    """Poisson counts, whose `link`, the log mean, is the log mass plus a curve at the centre.

    Given `rivals`, the counts of the reference's own sample, the link is instead the log odds of a
    draw against a rival, and each mass is that of one rival.
    """

    edges: Array
    counts: Array
    centres: Array
    log_masses: Array
    rivals: Array | None

    def moments(self, link: Array) -> tuple[Array, Array, Array]:
        """Each count's mean and variance, and the log-likelihood of them all."""
        if self.rivals is None:
            mean = np.exp(np.maximum(link, -30))
            return mean, mean, link @ self.counts - mean.sum(axis=-1)
        trials, share = self.counts + self.rivals, special.expit(link)
        height = link @ self.counts - np.logaddexp(0, link) @ trials
        return trials * share, trials * share * (1 - share), height

    def start(self) -> Array:
        """The link that fits every bin, kept finite in the empty ones."""
        least = 0.3 * min(self.counts[self.counts > 0].min(), 1)
        against = 1 if self.rivals is None else self.rivals + least
        return np.asarray(np.log((self.counts + least) / against))


@dataclass(frozen=True)
class Reference:
    """The density that the draws are compared with; by default a flat one."""

    log_pdf: Function = np.zeros_like
    cdf: Function | None = None
    fit: RatioEstimate | None = None  # if the density was itself smoothed from a sample

    def histogram(self, ordered: Array, edges: Array) -> Histogram:
        """Given the two extreme draws, the others are a sample from between them."""
        counts = np.diff(ordered[1:-1].searchsorted(edges)).astype(float)
        centres, log_masses = self._in_bins(edges)
        if self.fit:
            sample = self.fit.chains.ordered
            rivals = np.diff(sample.searchsorted(edges)).astype(float)
            if _misfit(rivals, sample.size * np.exp(log_masses)):
                each = np.full(counts.size, -np.log(sample.size))
                return Histogram(edges, counts, centres, each, rivals)
        return Histogram(edges, counts, centres, log_masses, None)

    def _in_bins(self, edges: Array) -> tuple[Array, Array]:
        """Each bin's centre of mass and log mass.

        Quadrature holds far into a tail, and the cdf across a pole, a step or a gap.
        """
        half = np.diff(edges) / 2
        nodes = edges[:-1] + half * _GAUSS
        heights = np.maximum(self.log_pdf(nodes), -1e4)
        total = np.logaddexp(*heights)
        log_masses = total + np.log(half)
        if self.cdf is not None:
            masses = np.diff(self.cdf(edges))
            np.log(masses, out=log_masses, where=masses > RESOLVED)
        return (np.exp(heights - total) * nodes).sum(axis=0), log_masses


class Spacing:
    """Bins and knots that crowd where the sorted draws do, yet still resolve the tails."""

    def __init__(self, ordered: Array, axis: Axis) -> None:
        ranks = np.round((ordered.size - 1) * _QUANTILES)
        self._points = ordered[ranks.astype(int)]
        self._coordinates = axis.coordinates(self._points)
        self._progress = [_progress(coordinate, ranks) for coordinate in self._coordinates]
        self._bins = max(
            BINS * max(1, ordered.size / 4000) ** (1 / 3),
            BINS_PER_E_FOLD * np.ptp(self._coordinates[-1]),
        )

    def edges(self, pieces: int) -> Array:
        """Of bins enough for a spline of so many pieces."""
        steps = np.linspace(0, 1, int(max(self._bins, 3.5 * pieces)) + 1)
        return np.unique(np.interp(steps, np.mean(self._progress, axis=0), self._points))

    def knots(self, pieces: int) -> list[Array]:
        """On each coordinate."""
        steps = np.linspace(0, 1, pieces + 1)
        pairs = zip(self._progress, self._coordinates, strict=True)
        return [np.interp(steps, *pair) for pair in pairs]


def _misfit(seen: Array, expected: Array) -> bool:
    """Whether smoothing blurred a spike or a step, so that some run of bins is far off."""
    running = np.cumsum([seen, expected], axis=1)
    runs = np.hstack([running[:, bins:] - running[:, :-bins] for bins in (1, 3, 9)])
    roots = 2 * np.sqrt(runs + 3 / 8)  # Anscombe's transform, of unit variance
    return bool(np.abs(roots[0] - roots[1]).max() > MOST_MISFIT)


def _progress(points: Array, ranks: Array) -> Array:
    """A map of sorted draws to [0, 1] that lies between their ranks and their values.

    Each side of the median gets half, so that one long tail cannot starve the other.
    """
    steps = np.diff(points) ** 0.6 * np.diff(ranks) ** 0.4
    for half in steps.reshape(2, -1):
        half /= 2 * half.sum()
    return np.concatenate([[0], steps.cumsum()])
