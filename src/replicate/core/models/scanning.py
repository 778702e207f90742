"""A log likelihood of unknown shape, which may be nan or noise far from any posterior mass.

It is scanned on a grid, trusted out to where it first breaks down, and held level beyond. That
changes no answer unless the posterior has mass there, and then the likelihood is refused.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from replicate.core.distributions.base import Distribution
from replicate.core.inference import bayes
from replicate.core.numerics.arrays import Array, Function, Mask, Real
from replicate.core.numerics.coordinates import Coordinate, Shift
from replicate.core.numerics.multimodal import Multimodal, find_turns

# No grid point is a round number, at which a formula may well be 0/0.
_MAGNITUDES = 1.0137 * 10.0 ** np.r_[np.arange(-4, 9, 0.125), 9:20, 20:100:5]
_LINE = np.r_[-_MAGNITUDES, _MAGNITUDES]
_STRETCHED = 0.0137 + np.r_[-220:-20:10, np.arange(-20, 20, 0.2), 20:221:10]
_BULK = np.sinh(np.linspace(-4, 4, 128))
NEGLIGIBLE = 1e-7
"""The share of the posterior that may rest on values which are not trusted."""


class UndefinedError(ValueError):
    """The log likelihood is not a number at `value`, where the posterior has mass."""

    def __init__(self, value: float, what: str = "is nan") -> None:
        self.value = value
        super().__init__(
            f"log_likelihood({value:g}) {what}, and the posterior has mass near there: if that "
            "value is impossible, give a `support` and a prior that both leave it out, and "
            "otherwise write the function so that it is stable there"
        )


@dataclass(frozen=True, eq=False)
class Scanned(Multimodal):
    """A log likelihood that is known on the `trusted` range, and held level outside it."""

    trusted: tuple[float, float] = (-np.inf, np.inf)
    why_unknown = (
        "the log likelihood is undefined or mostly rounding error there, so ask about a value "
        "nearer the data, or write it in a form that is stable"
    )

    def is_known(self, u: Real) -> Mask:
        return (self.trusted[0] <= u) & (u <= self.trusted[1])


def scan(log_likelihood: Function, coordinate: Coordinate, prior: Distribution) -> Scanned:
    """Scan the whole space coarsely and the prior's bulk finely, then refine."""

    def raw(u: Real) -> Array:
        return np.asarray(log_likelihood(coordinate.back(u)))

    limits, bulk = coordinate.resolved, prior.u_centre + prior.u_spread * _BULK
    coarse = _LINE if isinstance(coordinate, Shift) else _STRETCHED
    grid = np.unique(np.clip(np.r_[coarse, bulk, prior.u_breakpoints, limits], *limits))
    values = raw(grid)
    if not np.isfinite(values).any():
        if np.isnan(values).any():
            raise UndefinedError(float(coordinate.back(prior.u_centre)))
        raise ValueError("log_likelihood is -inf wherever it was tried: check the function")

    noisy = _noisy(raw, grid, values)
    first, last = _trusted_run(values, noisy)
    inner = np.arange(first, last + 1)[values[first : last + 1] < np.inf]
    weights = values[inner] + prior.u_logpdf(grid[inner]) + np.log(np.gradient(grid)[inner])
    matters = np.convolve(weights > weights.max() - 30, [1, 1], "full") > 0
    whole = first == 0, last == len(grid) - 1
    trusted = np.where(whole, [-np.inf, np.inf], grid[[first, last]])
    function = partial(_held, log_likelihood, coordinate, tuple(trusted), grid[inner], matters)
    points = np.r_[limits, grid[first : last + 1]]
    curve = replace(Scanned.search(function, points), trusted=tuple(trusted))

    posterior, log_marginal = bayes.update(prior, curve)
    bayes.require_possible(log_marginal)
    for edge, outward in (first, -1), (last, 1):
        steps = values[[edge, np.clip(edge - outward, first, last)]]
        rising = steps[0] == curve.top and steps[0] > steps[1] + 1e-3
        if whole[outward > 0] and rising:
            end = coordinate.high if outward > 0 else coordinate.low
            raise ValueError(
                f"log_likelihood grows without bound towards {end:g}, so there is no estimate and "
                "no worst case: give a `support` and a prior that both stop short of it"
            )
        if not whole[outward > 0]:
            beyond = prior.u_logccdf(grid[edge]) if outward > 0 else prior.u_logcdf(grid[edge])
            doubt = np.ptp(np.exp(np.minimum(steps + beyond - log_marginal, 0)))
            near = abs(grid[edge] - posterior.u_centre) < 4 * posterior.u_spread
            broken = edge + outward
            if rising or doubt > NEGLIGIBLE or (near and steps[0] < steps[1] - 1e-3):
                what = "is mostly rounding error" if noisy[broken] else f"is {values[broken]}"
                raise UndefinedError(float(coordinate.back(grid[broken])), what)
    return curve.including(posterior.u_breakpoints)


def _held(
    log_likelihood: Function,
    coordinate: Coordinate,
    trusted: tuple[float, float],
    grid: Array,
    matters: NDArray[np.bool_],
    u: Real,
) -> Real:
    """The log likelihood, held level outside the trusted range.

    Inside it, a nan becomes −∞ where the posterior has no mass, and is an error where it has.
    """
    u = np.clip(u, *trusted)
    logs = np.asarray(log_likelihood(coordinate.back(np.clip(u, *coordinate.resolved))))
    if np.isinf(u).any() and not isinstance(coordinate, Shift):  # at the very end of the space
        exact = np.asarray(log_likelihood(coordinate.back(u)))
        logs = np.where(exact < np.inf, exact, logs)
    broken = ~(logs < np.inf)
    if (harmful := broken & matters[np.searchsorted(grid, u)]).any():
        value = coordinate.back(np.extract(harmful, u)[0])
        raise UndefinedError(float(value), f"is {np.extract(harmful, logs)[0]}")
    return np.where(broken, -np.inf, logs)[()]


def _noisy(function: Function, grid: Array, values: Array) -> NDArray[np.bool_]:
    """Mark each turn of the values that is no larger than the rounding error at it."""
    usable = np.flatnonzero(np.isfinite(values))
    before, turns, after = (usable[each] for each in find_turns(values[usable]))
    step = 1e-4 * (grid[after] - grid[before])
    nearby = np.asarray(function(grid[turns, None] + step[:, None] * np.arange(7)))
    noise = np.abs(np.diff(nearby, 3)).max(axis=1, initial=0)
    height = np.abs(values[turns] - values[[before, after]]).max(axis=0, initial=0)
    noisy = np.zeros(len(grid), dtype=bool)
    noisy[turns[(noise > 0.01 * height) & (noise < np.inf)]] = True
    return noisy


def _trusted_run(values: Array, noisy: NDArray[np.bool_]) -> tuple[int, int]:
    """The first and last index of the longest stretch that has no noise and ends in numbers."""
    bounds = np.r_[-1, np.flatnonzero(noisy), len(values)]
    finite = np.cumsum(np.r_[0, np.isfinite(values)])
    run = np.argmax(finite[bounds[1:]] - finite[bounds[:-1] + 1])
    usable = bounds[run] + 1 + np.flatnonzero(values[bounds[run] + 1 : bounds[run + 1]] < np.inf)
    return int(usable[0]), int(usable[-1])
