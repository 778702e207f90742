"""Adaptive quadrature in log space, for many integrals at once.

Each round evaluates the integrand once, on all unfinished panels of all integrals, which is what
makes a SciPy density affordable. Every integral gets relative accuracy, however small it is.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre

from replicate.core.numerics.arrays import Array, Function, Indices, Real, patch

TOLERANCE = 1e-8
"""On the error of interpolating a panel. For a smooth integrand the rule's is about its square."""
NOISE = 3e-7
"""A relative error that survives several splits of its panel, and is this small, is rounding."""
FAR = 1e100
"""Stands in for infinity. An integral with mass near it is refused."""
ROUNDS = 600
SPARE_PANELS = 40_000

NODES, WEIGHTS = legendre.leggauss(16)
_COEFFICIENTS = np.linalg.inv(legendre.legvander(NODES, 15))
RUNNING = legendre.legval(NODES, legendre.legint(_COEFFICIENTS, lbnd=-1)) / WEIGHTS[:, None]
"""Within a panel, this matrix takes the mass at each node to the mass up to each node."""
_ENDS = legendre.legvander(np.array([-1.0, 1.0]), 15) @ _COEFFICIENTS
_MOMENTS = np.column_stack([WEIGHTS / 2, *_COEFFICIENTS[-2:], *_ENDS])
_POSITIONS = np.r_[(NODES + 1) / 2, 0, 1]
_FAR_NODES, _FAR_WEIGHTS = np.polynomial.laguerre.laggauss(20)
_QUARTERS = np.linspace(0, 1, 5)
_STEPS = np.array([1.13, 3.37, 5.71, 8.3, 16.1, 48.7])  # no round numbers, where formulas fail
_LADDER = np.r_[-_STEPS[::-1], _STEPS]

Integrand = Callable[[Array, Indices], Real]
"""The log integrand at a matrix of points, given the index of the integral that each row serves."""


@dataclass(frozen=True)
class Rule:
    """The value of each integral, and the panels used for them, with a row of nodes for each."""

    log_totals: Array
    lows: Array
    nodes: Array
    log_values: Array
    log_weights: Array


def ladder(centre: Real, spread: Real) -> Array:
    """Panel edges on both sides of a peak with this centre and spread, along a new last axis."""
    return np.asarray(np.asarray(centre)[..., None] + np.asarray(spread)[..., None] * _LADDER)


def snap(points: Real, step: Real) -> Array:
    """The distinct points, each rounded to a multiple of a power of 2 no larger than its step."""
    unit = 2.0 ** np.floor(np.log2(step))
    snapped = np.rint(points / unit) * unit
    return np.unique(snapped[np.isfinite(snapped)])


def with_tails(breakpoints: Array) -> Array:
    """Sorted edges for the whole line: the breakpoints, and a few long strides to either side."""
    breakpoints = np.clip(breakpoints, -FAR, FAR)
    low, high = breakpoints.min(axis=-1, keepdims=True), breakpoints.max(axis=-1, keepdims=True)
    strides = (high - low) * np.array([4, 1e3, 1e12])
    ends = np.broadcast_to([-FAR, FAR], (*low.shape[:-1], 2))
    edges = np.concatenate([breakpoints, low - strides, high + strides, ends], axis=-1)
    return np.sort(np.clip(edges, -FAR, FAR))


def integrate_rows(log_f: Integrand, edges: Array) -> Rule:
    """One integral for each row of sorted edges, from the row's first edge to its last."""
    edges = np.atleast_2d(edges)
    owner, column = np.nonzero(edges[:, 1:] > edges[:, :-1])
    return integrate(log_f, edges[owner, column], edges[owner, column + 1], owner, len(edges))


def integrate(log_f: Integrand, low: Array, high: Array, owner: Indices, count: int) -> Rule:
    """`count` integrals, each over the panels [low, high] that `owner` assigns to it."""
    done = np.full(count, -np.inf)
    doubt = done.copy()
    finished = []
    most_panels = 64 * len(low) + SPARE_PANELS
    for splits in range(ROUNDS):
        nodes, logs, estimate, error, edge_error = _examine(log_f, low, high, owner)
        totals = _add(done, owner, estimate)
        rounding = 1e-14 * np.minimum(np.abs(totals), 1e300)
        allowed = totals + np.log(TOLERANCE + rounding) + rounding
        noise = estimate + np.log(NOISE + 10 * rounding[owner]) if splits > 3 else -np.inf
        misfit = np.maximum(error, edge_error)
        # A panel that is far from resolved gains nothing from the rule, so it is held to more.
        misfit += np.clip(misfit - estimate + np.log(1e4), 0, np.log(1e3))
        rough = misfit > np.maximum(allowed[owner], noise)
        cramped = rough & (high - low < 2e-15 * np.abs(low) + 1e-290)
        doubt = _add(doubt, owner[cramped], error[cramped])
        split = rough & ~cramped
        keep = ~split
        done = _add(done, owner[keep], estimate[keep])
        finished.append((low[keep], high[keep], owner[keep], nodes[keep], logs[keep]))
        if not split.any() or 4 * split.sum() > most_panels:
            break
        low, high = _quarter(low[split], high[split], logs[split])
        owner = np.repeat(owner[split], 4)
    if split.any() or (doubt > allowed + np.log(30)).any():
        raise ArithmeticError(
            "an integral did not converge: its integrand is too narrow, too steep or too noisy "
            "for floating point. Recentre or rescale the parameter, or use a conjugate prior"
        )
    low, high, owner, nodes, logs = map(np.concatenate, zip(*finished, strict=True))
    log_weights = logs + np.log((high - low)[:, None] / 2 * WEIGHTS)
    if ((np.abs(nodes) > FAR * 1e-10) & (log_weights > allowed[owner, None])).any():
        raise DivergenceError(
            f"an integral diverges, or has tails so heavy that they reach beyond {FAR:g}"
        )
    return Rule(done, low, nodes, logs, log_weights)


def log_integral_beyond(log_f: Function, slope: Real, u: Real, side: int) -> Real:
    """The log integral of a log-concave function from a point far in its tail, outwards.

    There the function is nearly exponential, so Gauss-Laguerre quadrature is nearly exact.
    """
    height, rate = log_f(u), np.abs(slope)
    steps = _FAR_NODES.reshape((-1,) + (1,) * np.ndim(height))
    bend = np.clip(log_f(u + side * steps / rate) - height + steps, -300, 1)
    correction = np.log(np.tensordot(_FAR_WEIGHTS, np.exp(bend), 1) / rate)
    return np.where(height > -np.inf, height + correction, -np.inf)


def at_many_points(function: Function, width: float, points: Array) -> Real:
    """A costly function that has no feature narrower than `width`, at a flat array of points.

    Where many points share a panel of that width, a polynomial through its nodes serves them all,
    provided that its last coefficients are negligible.
    """
    panels, panel, sizes = np.unique(points // width, return_inverse=True, return_counts=True)
    crowded, coefficients = sizes > 2 * len(NODES), np.full((len(panels), len(NODES)), np.nan)
    nodes = width * (panels[crowded, None] + (NODES + 1) / 2)
    coefficients[crowded] = function(nodes) @ _COEFFICIENTS.T
    smooth = np.abs(coefficients[:, -2:]).sum(axis=1) < 1e-10
    values = legendre.legval(2 * (points % width) / width - 1, coefficients[panel].T, tensor=False)
    return patch(values, ~smooth[panel], function, points)


class DivergenceError(ArithmeticError):
    """An integral has not died out by the end of the line."""


def _examine(log_f: Integrand, low: Array, high: Array, owner: Indices) -> tuple[Array, ...]:
    """Each panel's nodes, log values and log integral, and two log estimates of its error.

    The first is the size of the interpolant's last coefficients. The second compares the
    interpolant with a probe just inside each end, which notices mass hiding beyond the nodes.
    """
    width = high - low
    points = low[:, None] + width[:, None] * _POSITIONS
    points[:, -2] = low + 1e-9 * np.minimum(width, np.where(low == 0, width, np.abs(low)))
    points[:, -1] = high - 1e-9 * np.minimum(width, np.where(high == 0, width, np.abs(high)))
    points = np.clip(points, np.nextafter(low, high)[:, None], np.nextafter(high, low)[:, None])
    logs = np.asarray(log_f(points, owner[:, None]))
    if not (logs < np.inf).all():
        raise ArithmeticError("a density is infinite or undefined inside its support")
    top = np.maximum(logs[:, :-2].max(axis=1), -1e300)
    moments = np.exp(logs[:, :-2] - top[:, None]) @ _MOMENTS
    probes = logs[:, -2:] - top[:, None]
    misfit = top[:, None] + np.log(np.abs(np.exp(np.minimum(probes, 50)) - moments[:, 3:]))
    edge_error = np.where(probes > 50, logs[:, -2:], misfit).max(axis=1) + np.log(_POSITIONS[0])
    estimate = top + np.log(moments[:, 0])
    error = top + np.log(np.abs(moments[:, 1]) + np.abs(moments[:, 2]))
    return points[:, :-2], logs[:, :-2], *(np.log(width) + np.array([estimate, error, edge_error]))


def _add(totals: Array, owner: Indices, logs: Array) -> Array:
    """Log totals, with each panel's log value added to the integral that owns it."""
    totals = totals.copy()
    np.logaddexp.at(totals, owner, logs)
    return totals


def _quarter(low: Array, high: Array, logs: Array) -> tuple[Array, Array]:
    """Split each panel in four.

    The parts are equal, unless the panel spans orders of magnitude, or its integrand falls steeply
    from one end.
    """
    ratio, shares = (high / low)[:, None], np.tile(_QUARTERS, (len(low), 1))
    for order in 1, -1:
        inwards = logs[:, ::order]
        reach = 8 * (_POSITIONS[1] - _POSITIONS[0]) / (inwards[:, 0] - inwards[:, 1])
        plunges = (inwards.argmax(axis=1) == 0) & (reach > 0) & (reach < 1 / 64)
        # The cut in the middle makes sure of progress, should the peak lie further in.
        cuts = np.maximum(reach[plunges, None], 1e-6) * [0, 1, 6, 0, 0] + [0, 0, 0, 0.5, 1]
        shares[plunges] = cuts if order > 0 else 1 - cuts[:, ::-1]
    even = low[:, None] + (high - low)[:, None] * shares
    vast = (ratio > 0) & (ratio < np.inf) & ((ratio > 4) | (ratio < 1 / 4))
    edges = np.where(vast, low[:, None] * ratio**_QUARTERS, even)
    edges[:, -1] = high
    return edges[:, :-1].ravel(), edges[:, 1:].ravel()
