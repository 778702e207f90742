"""The check (8) for prior-data conflict, from prior predictive draws of a statistic."""

from typing import Any, NoReturn

import numpy as np
from scipy import special

from replicate import arguments
from replicate.conflict import Check, covering
from replicate.display import from_log, number, record
from replicate.draws import reading
from replicate.draws.smoother import Smoother
from replicate.numerics.arrays import Array, quiet
from replicate.numerics.distributions import Points
from replicate.numerics.levels import Table

FEWEST_REPEATS = 30  # of a typical whole number, for counting to beat smoothing


class DrawsCheck(Check):
    """A `Check` with the Monte Carlo standard `error` of its tail probability.

    If `is_bound`, the draws never reached the observation, and the tail probability is only the
    least that they can show.
    """

    error: float
    is_bound: bool

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields, statistic="the statistic")

    @property
    def log_worst_case(self) -> NoReturn:
        raise ArithmeticError("draws of a statistic cannot tell the worst case: use from_draws")

    def __repr__(self) -> str:
        tail = "at most " * self.is_bound + from_log(self.log_tail_probability, 3)
        return record(self, tail_probability=tail, error=number(self.error, 2))


@quiet
def check_draws(simulated: Any, observed: float) -> DrawsCheck:
    """The probability of a value of the statistic no more probable than the one observed.

    `simulated` holds independent draws. The observation counts as one more, so the result is
    never 0.
    """
    draws = reading.flat("simulated", simulated)
    observed = arguments.single("observed", arguments.real("observed", observed))
    values, counts = np.unique(np.r_[draws, observed], return_counts=True)
    own = int(values.searchsorted(observed))
    discrete = reading.looks_discrete(draws)
    if discrete and counts[own] == 1 and np.isclose(values, observed, 1e-9, 0).sum() > 1:
        return check_draws(draws, draws[np.abs(draws - observed).argmin()])  # a rounding error
    whole = bool((values == np.rint(values)).all())
    sparse = whole and values.size > 50 and np.median(counts.repeat(counts)) < FEWEST_REPEATS
    counted = discrete and not sparse
    if counted:
        levels, errors = np.log(counts / counts.sum()), np.sqrt(1 / counts + 1 / counts[own])
        errors[own], profile, cells = 0, (values, levels), counts
    else:
        levels, errors, profile = _smooth(draws, values, observed, discrete)
        cells = np.histogram(draws, 20, (draws.min() - discrete / 2, draws.max() + discrete / 2))[0]
    # A flat predictive ties every value, and ranking its noise would invent surprise.
    unevenness = ((cells - cells.mean()) ** 2).sum() / cells.mean()
    if levels[own] > -np.inf and special.chdtrc(cells.size - 1, unevenness) > 0.01:
        levels, errors = np.zeros(values.size), np.zeros(values.size)

    points = Points.normalised(np.log(counts))[0]
    lower, tail, upper = (
        np.exp(Table(levels + shift * errors).log_below(points, own)) for shift in (2, 0, -2)
    )
    ranking = max(upper - tail, tail - lower) / 2
    return DrawsCheck(
        observed=observed,
        log_tail_probability=float(np.log(tail)),
        error=float(np.sqrt(tail * (1 - tail) / draws.size + ranking**2)),
        is_bound=bool(counts[own] == 1 and (counted or levels[own] == -np.inf)),
        tabulate=lambda: profile,
        discrete=counted,
    )


def _smooth(
    draws: Array, values: Array, observed: float, whole: bool
) -> tuple[Array, Array, tuple[Array, Array]]:
    """The log density at the values, the error of its rise from the observation, and a profile."""
    if whole:  # spread each whole number over its cell
        draws = draws + np.random.default_rng(0).uniform(-0.5, 0.5, draws.size)
    reading.require_continuous("simulated", draws)
    support = reading.apparent_support(draws)
    fit = Smoother(draws, np.zeros_like, support, support)
    grid = np.union1d(np.r_[fit.edges, fit.centres], covering(fit.low, fit.high, observed))
    logs = fit(grid)
    levels = np.interp(values, grid, logs)
    errors = np.interp(
        values, grid, fit.error(grid, (np.clip([observed], fit.low, fit.high), np.ones(1)))
    )
    if not fit.low <= observed <= fit.high:
        levels[values == observed] = -np.inf
    return levels, errors, (grid, np.where((fit.low <= grid) & (grid <= fit.high), logs, -np.inf))
