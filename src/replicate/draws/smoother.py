"""The log ratio of the density of some draws to a reference density, with its error.

Binned counts are regressed on several forms of curve, with the reference's bin masses as the
offset, and the fits are averaged by their marginal likelihoods. Where a three-term log-likelihood
fits it takes the weight, and the estimate is nearly as precise as a parametric one.
"""

import numpy as np
from scipy import special

from replicate.draws import bases, noise
from replicate.draws.regression import regress
from replicate.numerics.arrays import Array, Function, Real

Range = tuple[float, float]

PIECES = (16, 32, 64)  # of a spline
MOST_USED = 0.55  # the share of its freedom that a spline may use before it gets more pieces
BINS_PER_PIECE = 7
SHAPE_LOG_ODDS = 2.0  # prior odds on a shape against one spline; one more for the normal
POLE_LOG_ODDS = 5.0  # the evidence needed to deny a finite ratio at an end that the draws reach
DOUBT = 0.4  # the weight, in the error alone, of a rough spline's disagreement
_QUANTILES = np.sin(np.linspace(0, np.pi / 2, 1001)) ** 2  # crowded in the tails


class Smoother:
    """The fitted log ratio, known from `low` to `high`.

    These are the extreme draws, or the ends of the support where the draws pile up against them.
    Draws outside the `window`, where the reference is unknown, only count towards the total.
    """

    def __init__(self, draws: Array, reference: Function, support: Range, window: Range) -> None:
        ordered = np.sort(draws)
        ordered = ordered[
            ordered.searchsorted(window[0], "right") : ordered.searchsorted(window[1])
        ]
        self._runs, self._ordered, self._reference = noise.Batches(draws), ordered, reference

        lower, centre, upper = ordered[np.arange(1, 4) * ordered.size // 4]
        extremes, inner, ends = ordered[[0, -1]], ordered[[30, -31]], np.array(support)
        gaps = np.abs(extremes - ends)
        near = np.where(gaps < 30 * (upper - lower), ends, [-np.inf, np.inf])
        self._axis = bases.Axis(centre, upper - lower, *near)
        reached = gaps < np.minimum(np.abs(inner - extremes), (upper - lower) / 2) / 2

        for pieces in PIECES:
            log_weights = self._fit(pieces)
            shapes = len(self._shapes.design)
            regular = np.zeros(log_weights.size, bool)  # the fits that are finite at the ends
            regular[0] = regular[shapes : shapes + bases.ROUGHNESS.size] = True
            finite = log_weights.max() < log_weights[regular].max() + POLE_LOG_ODDS
            if finite and reached.any():
                log_weights[~regular] = -np.inf
            self._weights = special.softmax(log_weights)
            best = int(log_weights.argmax()) - shapes
            if best < 0 or self._splines.share_used(best) < MOST_USED:
                break
        closed = reached & finite & (ends == window)
        self.low, self.high = map(float, np.where(closed, ends, extremes))
        del self._runs, self._ordered  # a belief need not hold the draws
        self._covered = np.convolve(self.counts, np.ones(3), "same") >= noise.FEWEST_NEARBY
        self._covered |= closed[0] & (self.edges[:-1] < inner[0])
        self._covered |= closed[1] & (self.edges[1:] > inner[1])

    def _fit(self, pieces: int) -> Array:
        """Bin the draws, run the regressions, and return their log weights."""
        size = self._ordered.size
        ranks = np.round((size - 1) * _QUANTILES)
        points = self._ordered[ranks.astype(int)]
        coordinates = self._axis.coordinates(points)
        progress = [bases.progress(coordinate, ranks) for coordinate in coordinates]
        bins = int(BINS_PER_PIECE * max(pieces, np.ptp(coordinates[-1])))
        steps = np.linspace(0, 1, bins + 1)
        self.edges = np.unique(np.interp(steps, np.mean(progress, axis=0), points))
        self._batches = self._runs.counts(self.edges)
        self.autocorrelation_time = noise.autocorrelation_time(self._batches)
        # Given the two extreme draws, the others are a sample from between them.
        self.counts = np.diff(self._ordered[1:-1].searchsorted(self.edges)).astype(float)

        self.centres, self.log_masses = _bin_masses(self._reference, self.edges)
        offset = self.log_masses + np.log(self._runs.size / self.autocorrelation_time)
        self._level = float(np.median(offset))
        histogram = self.centres, offset - self._level, self.counts / self.autocorrelation_time
        steps = np.linspace(0, 1, pieces + 1)
        knots = [np.interp(steps, *pair) for pair in zip(progress, coordinates, strict=True)]
        shapes = bases.shape_basis(self._axis, self.centres, self.counts)
        self._shapes = regress(shapes, np.zeros((3, 3)), *histogram)
        self._splines = regress(*bases.spline_basis(self._axis, knots), *histogram)
        odds = SHAPE_LOG_ODDS + (np.arange(len(self._shapes.design)) == 0)
        return np.hstack([self._shapes.log_evidence + odds, self._splines.log_evidence])

    def __call__(self, values: Real) -> Array:
        """The log ratio, held constant beyond `low` and `high`."""
        flat = np.clip(np.ravel(values), self.low, self.high)
        fits = [each.predict(each.basis(flat)) for each in (self._shapes, self._splines)]
        return np.reshape(self._weights @ np.concatenate(fits) - self._level, np.shape(values))

    def error(self, values: Real, minus: tuple[Array, Array] | None = None) -> Array:
        """The standard error of the curve at `values`, less its mean on some weighted points.

        It adds the sampling noise, the penalty's bias, and the disagreement between the fits.
        """
        parts = []
        for each in (self._shapes, self._splines):
            rows = each.basis(np.clip(np.ravel(values), self.low, self.high))
            if minus is not None:
                rows = rows - (minus[1] @ each.basis(minus[0]))[:, None]
            parts.append((each.predict(rows), *each.errors(rows)))
        fits, influence, bias = map(np.concatenate, zip(*parts, strict=True))
        influence = np.tensordot(self._weights, influence, 1) / self.autocorrelation_time
        disagreement = (fits - self._weights @ fits) ** 2
        by_coordinate = self._weights[len(self._shapes.design) :].reshape(-1, bases.ROUGHNESS.size)
        rough = (by_coordinate.max(axis=1).argmax() + 1) * bases.ROUGHNESS.size - 2
        variance = noise.variance_of_sum(self._batches @ influence)
        variance += self._weights @ (bias + disagreement)
        variance += DOUBT * disagreement[len(self._shapes.design) + rough]
        return np.sqrt(variance).reshape(np.shape(values))

    def covers(self, values: Real) -> Array:
        """Whether there are draws about each value: it is not past them, nor between two modes."""
        nearby = self._covered[self.edges[1:-1].searchsorted(values)]
        return np.asarray((self.low <= values) & (values <= self.high) & nearby)


def _bin_masses(log_density: Function, edges: Array) -> tuple[Array, Array]:
    """Each bin's centre of mass and log mass, by two-point Gaussian quadrature."""
    half = np.diff(edges) / 2
    nodes = edges[:-1] + half * (1 + np.array([[-1], [1]]) / np.sqrt(3))
    heights = np.maximum(log_density(nodes), -1e4)
    total = np.logaddexp(*heights)
    return (np.exp(heights - total) * nodes).sum(axis=0), total + np.log(half)
