"""The candidate forms of a log ratio: familiar log-likelihoods, and splines for all else."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import interpolate

from replicate.core.numerics.arrays import Array, Flags

Basis = Callable[[Array], Array]

# Prior standard deviations of the cubic term of each spline piece, on that piece's own scale.
ROUGHNESS = np.array([0.01, 0.04, 0.17, 0.7, 3.5])
DEPARTURE = (
    0.007  # the prior standard deviation of a slight one from a shape, which many draws show
)
SHAPE_LOG_ODDS = 2.0  # prior odds on a shape against one spline; one more for the normal
REMOTE = 30  # interquartile ranges from the draws, past which an end of the support is ignored


@dataclass(frozen=True)
class Candidates:
    """Forms of curve with equally many terms. Axis 0 of each array runs over them.

    A curve is basis @ coefficients, and roughness @ coefficients is standard normal a priori.
    """

    basis: Basis
    roughness: Array
    log_odds: Array
    finite_at_ends: Flags


@dataclass(frozen=True)
class Axis:
    """Where the draws lie, and the ends of their support (infinite if absent or remote)."""

    centre: float
    scale: float
    low: float
    high: float

    @classmethod
    def about(cls, ordered: Array, support: tuple[float, float]) -> Self:
        lower, centre, upper = ordered[np.arange(1, 4) * ordered.size // 4]
        near = np.abs(ordered[[0, -1]] - support) < REMOTE * (upper - lower)
        return cls(centre, upper - lower, *np.where(near, support, [-np.inf, np.inf]))

    def log_distances(self, values: Array) -> list[Array]:
        """The log of the distance to each finite end."""
        ends = [end for end in (self.low, self.high) if np.isfinite(end)]
        return [np.log(np.maximum(np.abs(values - end) / self.scale, 1e-300)) for end in ends]

    def coordinates(self, values: Array) -> list[Array]:
        """One coordinate that draws in the tails and, given ends, one that stretches them."""
        found = [np.arcsinh(1.2 * (values - self.centre) / self.scale)]
        if logs := self.log_distances(values):
            above_low = logs[0] if np.isfinite(self.low) else 0
            below_high = logs[-1] if np.isfinite(self.high) else 0
            found.append(np.asarray(above_low - below_high))
        return found

    def shapes(self, values: Array) -> Array:
        """Three-term log-likelihoods and two departures. Only the normal is finite at the ends."""
        z = (values - self.centre) / self.scale
        pairs = [(z, z**2)]
        match self.log_distances(values):
            case [low, high]:  # logit-normal, binomial
                pairs += [(low - high, (low - high) ** 2), (low, high)]
            case [log]:  # log-normal, Poisson, a normal's variance, and its standard deviation
                inverse = np.exp(-np.maximum(log, -100))
                pairs += [(log, log**2), (log, z), (log, inverse), (log, inverse**2)]
        return np.array([(np.ones_like(a), a, b, a * a * a, (a * a) ** 2) for a, b in pairs]).mT


def shapes(axis: Axis, centres: Array, counts: Array) -> Candidates:
    """The shapes, made orthonormal under the draws."""
    weighted = axis.shapes(centres) * np.sqrt((counts + 0.01) / counts.sum())[:, None]
    whiten = np.linalg.inv(np.linalg.qr(weighted, mode="r"))
    normal = np.arange(len(whiten)) == 0
    roughness = np.tile(np.eye(5)[3:] / DEPARTURE, (normal.size, 1, 1))
    return Candidates(partial(_whitened, axis, whiten), roughness, SHAPE_LOG_ODDS + normal, normal)


def _whitened(axis: Axis, whiten: Array, values: Array) -> Array:
    return np.asarray(axis.shapes(values) @ whiten)


def splines(axis: Axis, knots: list[Array]) -> Candidates:
    """Cubic splines on each coordinate at each roughness. The second has poles at the ends."""
    curves: list[Basis] = []
    penalties = []
    for points in knots:
        if np.diff(points).min() < 1e-6 * np.ptp(points):  # draws piled up on this coordinate
            points = np.linspace(points[0], points[-1], points.size)
        padded = np.concatenate([points[[0, 0, 0]], points, points[[-1, -1, -1]]])
        curves.append(spline := interpolate.BSpline(padded, np.eye(points.size + 2), 3))
        widths = np.diff(points)
        cubic = spline(points[:-1] + widths / 2, nu=3) * widths[:, None] ** 3
        penalties.append(cubic / ROUGHNESS[:, None, None])
    basis, first = (
        partial(_spline_rows, axis, curves),
        np.arange(len(knots)).repeat(ROUGHNESS.size) == 0,
    )
    return Candidates(basis, np.concatenate(penalties), np.zeros(first.size), first)


def _spline_rows(axis: Axis, curves: list[Basis], values: Array) -> Array:
    rows = [spline(t) for spline, t in zip(curves, axis.coordinates(values), strict=True)]
    return np.repeat(rows, ROUGHNESS.size, axis=0)
