"""The log ratio of the density of some draws to a reference density, with its error.

Binned counts are regressed on several forms of curve, with the reference's bin masses as the
offset, and the fits are averaged by their marginal likelihoods. Where a three-term log-likelihood
fits it takes the weight, and the estimate is nearly as precise as a parametric one.
"""

from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
from scipy import special

from replicate.applied.draws import bases
from replicate.applied.draws.chains import Chains, Support
from replicate.applied.draws.estimate import FEWEST_NEARBY, RatioEstimate
from replicate.applied.draws.histogram import Reference, Spacing
from replicate.applied.draws.regression import Regressions
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.families import Normal
from replicate.core.distributions.numerical import normalise
from replicate.core.numerics.arrays import Array, Flags, Real
from replicate.core.numerics.coordinates import Coordinate
from replicate.core.numerics.sets import Intervals

PIECES = (16, 32, 64, 128)  # of a spline
MOST_USED = 0.55  # the share of its freedom that a spline may use before it gets more pieces
POLE_LOG_ODDS = 0.045  # for each bin, to deny a finite ratio at an end that the draws reach
CORNER = 3.0  # the weight, in the error alone, of the move that a corner at the value would make
DOUBT = 0.4  # the weight, in the error alone, of a rough spline's disagreement
OUTERMOST = 30  # draws, whose spread says whether they pile up against an end


class Smoother(RatioEstimate):
    """The fitted log ratio, known from `low` to `high` and held constant beyond.

    These are the extreme draws, or the ends of the support where the draws pile up against them.
    Draws outside the `window`, where the reference is unknown, only count towards the total.
    """

    parts = 8

    def __init__(
        self, chains: Chains, reference: Reference, support: Support, window: Support
    ) -> None:
        self.chains, self._reference, ordered = chains, reference, chains.ordered
        inside = ordered[ordered.searchsorted(window[0], "right") : ordered.searchsorted(window[1])]
        self._axis, ends = bases.Axis.about(inside, support), np.array(support)
        extremes, inner = inside[[0, -1]], inside[[OUTERMOST, -1 - OUTERMOST]]
        near = np.minimum(np.abs(inner - extremes), self._axis.scale / 2) / 2
        reached = np.abs(extremes - ends) < near
        finite = self._refine(Spacing(inside, self._axis), inside, reached.any())
        self.points, self.counts = self.bins.centres, self.bins.counts
        self.runs = chains.deviations(self.bins.edges)

        self.closed = reached & finite & (ends == window)
        self.low, self.high = map(float, np.where(self.closed, ends, extremes))
        self._covered = np.convolve(self.counts, np.ones(3), "same") >= FEWEST_NEARBY
        self._covered |= self.closed[0] & (self.bins.edges[:-1] < inner[0])
        self._covered |= self.closed[1] & (self.bins.edges[1:] > inner[1])
        fitted = np.exp(self(self.points) + self.bins.log_masses)
        self.shares = fitted if self.bins.rivals is None else self.counts / ordered.size

    def _refine(self, spacing: Spacing, inside: Array, at_end: bool) -> bool:
        """Add pieces until the best fit has enough. Say whether it is finite at the ends."""
        tau, log_size = (
            self.chains.autocorrelation_time,
            np.log(self.chains.draws.size / self.chains.autocorrelation_time),
        )
        for pieces in PIECES:
            self.bins = bins = self._reference.histogram(inside, spacing.edges(pieces))
            level = float(np.median(bins.log_masses))  # taken out, to keep the coefficients small
            data = replace(bins, counts=bins.counts / tau, log_masses=bins.log_masses - level)
            families = [bases.splines(self._axis, spacing.knots(pieces))]
            if pieces == PIECES[0]:  # later, the shapes have already lost to a spline
                families.append(bases.shapes(self._axis, bins.centres, bins.counts))
            start = data.start() if pieces == PIECES[0] else self._link()
            self._fits = [Regressions(each, data, start) for each in families]
            self._level, finite = level + log_size, self._weigh(at_end)
            best, used = self._weights.argmax(), self._fits[0].freedom_used
            if best >= used.size or used[best] < MOST_USED:
                break
        return finite

    def _weigh(self, at_end: bool) -> bool:
        """At an end that the draws reach, fits with a pole there count only if they are needed."""
        log_odds = np.concatenate([fit.log_odds for fit in self._fits])
        regular = np.concatenate([fit.candidates.finite_at_ends for fit in self._fits])
        finite = bool(
            log_odds.max() - log_odds[regular].max() < POLE_LOG_ODDS * self.bins.counts.size
        )
        self._log_odds = np.where(regular | (not (finite and at_end)), log_odds, -np.inf)
        self._weights = special.softmax(self._log_odds)
        return finite

    def __call__(self, values: Real) -> Array:
        curves = self._curves(np.clip(np.ravel(values), self.low, self.high))
        return np.reshape(self._weights @ curves, np.shape(values))

    def _curves(self, values: Array) -> Array:
        return np.concatenate([fit(values) - self._level for fit in self._fits])

    def _link(self) -> Array:
        """The log of each bin's fitted effective count, or of its odds against the rivals."""
        shares = self._weights @ self._curves(self.bins.centres) + self.bins.log_masses
        return np.asarray(
            np.minimum(shares, 0)
            + np.log(self.chains.draws.size / self.chains.autocorrelation_time)
        )

    def as_density(self, coordinate: Coordinate) -> Distribution:
        """For a fit against a flat reference, the distribution of the draws that it estimates."""
        known = Intervals.between(*map(coordinate.forward, (self.low, self.high)))
        edges = np.asarray(coordinate.forward(self.bins.edges))
        bulk = Normal(float(np.median(edges)), float(np.ptp(edges)) / 8, coordinate)
        return normalise(partial(self._log_density_on, coordinate), bulk, edges, known)[0]

    def _log_density_on(self, coordinate: Coordinate, u: Real) -> Real:
        return self(coordinate.back(u)) + coordinate.log_jacobian(u)

    def covers(self, values: Real) -> Flags:
        nearby = self._covered[self.bins.edges[1:-1].searchsorted(values)]
        known = not self._reference.fit or self._reference.fit.covers(values)
        return np.asarray((self.low <= values) & (values <= self.high) & nearby & known)

    def deviations(self, values: Array) -> Array:
        """Sampling noise, the penalty's bias, and the disagreement between the fits."""
        values, weights, levels = (
            np.clip(values, self.low, self.high),
            self._weights,
            bases.ROUGHNESS.size,
        )
        influences, biases = zip(*(fit.errors(values) for fit in self._fits), strict=True)
        apart = (curves := self._curves(values)) - weights @ curves
        rough = weights[: len(biases[0])].argmax() // levels * levels + levels - 2
        return np.vstack([
            *self._noise(values, np.tensordot(weights, np.concatenate(influences), 1)),
            *(w**0.5 * bias for w, bias in zip(weights, chain(*biases), strict=True) if w > 1e-6),
            np.sqrt(weights)[:, None] * apart,
            np.sqrt(DOUBT) * apart[rough],
        ])  # fmt: skip

    def corner_error(self, value: float) -> float:
        """Each fit is given a corner at the value, and counts as far as the draws support that."""
        places = self._axis.coordinates(np.r_[value, self.points])[0]
        corner = np.exp(-np.abs(places[1:] - places[0]))
        log_factors, moved = np.hstack([fit.with_corner(value, corner) for fit in self._fits])
        near = np.where(self._weights > 1e-12, self._log_odds, -np.inf)  # where one step is enough
        chances = special.softmax([near + log_factors, near])[0]
        own = np.sqrt(CORNER * chances @ (moved - self._level - self(value)) ** 2)
        other = self._reference.fit if self.bins.rivals is None else None
        return float(np.hypot(own, other.corner_error(value) if other else 0))

    def _noise(self, values: Array, influence: Array) -> list[Array]:
        """That of the draws, and of the reference if it too comes from draws."""
        runs, other = self.runs / self.chains.autocorrelation_time, self._reference.fit
        if other is None or self.bins.rivals is None:
            return [runs @ influence, *([other.deviations(values)] if other else [])]
        share, rivals = special.expit(self._link()), other.chains.deviations(self.bins.edges)
        return [runs * (1 - share) @ influence, rivals * share @ influence]
