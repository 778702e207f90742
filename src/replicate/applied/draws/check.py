"""The check (8) for prior-data conflict, from prior predictive draws of a statistic.

Its tail probability is the strength of the evidence for the observation, under a flat prior.
"""

from dataclasses import replace
from functools import cached_property
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from replicate.applied.draws import reading
from replicate.applied.draws.chains import FEWEST_DISTINCT, Chains, apparent_support
from replicate.applied.draws.counted import Counted
from replicate.applied.draws.estimate import RatioEstimate
from replicate.applied.draws.histogram import Reference
from replicate.applied.draws.smoother import Smoother
from replicate.core import arguments
from replicate.core.display import from_log, number, record
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.finite import Finite
from replicate.core.inference.conflict import Check
from replicate.core.numerics.arrays import Array, Real, quiet
from replicate.core.numerics.coordinates import Shift

FEWEST_REPEATS = 30  # of the observed value, for counting to beat smoothing
ROUNDING = 0.2  # the share of the gap between two values, by which an observation may miss one


class DrawsCheck(Check):
    """A `Check` with the Monte Carlo standard `error` of its tail probability.

    If `is_bound`, the draws hardly reach the observation, and that probability is an upper bound.
    """

    statistic = "the statistic"
    _fit: Smoother | Counted

    def __init__(
        self, fit: RatioEstimate, observed: float, log_tail: float, error: float, is_bound: bool
    ) -> None:
        """It has its own constructor because the `predictive` is found only if it is asked for."""
        arguments.store(self, observed=observed, log_tail_probability=log_tail)
        arguments.store(self, error=error, is_bound=is_bound, _fit=fit)

    @cached_property
    @quiet
    def predictive(self) -> Distribution:
        """The distribution of the statistic, as the draws estimate it."""
        if isinstance(fit := self._fit, Smoother):
            return fit.as_density(Shift())
        return Finite.proportional_to(fit.curve.values, fit.coordinate)

    @property
    def log_worst_case(self) -> NoReturn:
        raise ArithmeticError("draws of a statistic cannot tell the worst case: use from_draws")

    @property
    def discrete(self) -> bool:
        return isinstance(self._fit, Counted)

    @quiet
    def profile(self) -> tuple[Array, Array]:
        fit, values = self._fit, np.union1d(self._fit.points, self.observed)
        if not isinstance(fit, Smoother):
            return values, fit(values)
        past = self.observed + 0.08 * (self.observed - (fit.low + fit.high) / 2)
        values = np.union1d(values, np.r_[np.linspace(fit.low, fit.high, 161), past])
        return values, np.where((fit.low <= values) & (values <= fit.high), fit(values), -np.inf)

    def _content(self) -> tuple[object, ...]:
        return self.observed, self._fit.chains

    def __repr__(self) -> str:
        tail = from_log(self.log_tail_probability, 3)
        if self.is_bound:
            return record(self, tail_probability=f"at most {tail}")
        return record(self, tail_probability=tail, error=number(self.error, 2))


@quiet
def check_draws(simulated: ArrayLike, observed: float) -> DrawsCheck:
    """Check a prior: the probability of a value of a statistic no more probable than that seen.

    Parameters
    ----------
    simulated : array
        Independent draws of the statistic from its prior predictive distribution.
    observed : float
        Its value for the data.

    Returns
    -------
    Check
        With the standard `error` of `tail_probability`, which is an upper bound if `is_bound`.

    Examples
    --------
    >>> simulated = np.random.default_rng(0).normal(size=4000)
    >>> round(rb.check_draws(simulated, observed=1.96).tail_probability, 2)
    0.05
    """
    tables = reading.elements({reading.UNNAMED: simulated}, "simulated", None)
    if reading.UNNAMED not in tables:
        raise ValueError("simulated holds a vector: give the draws of one quantity")
    chains = Chains("simulated", tables[reading.UNNAMED], markov=False)
    observed = arguments.single("observed", arguments.real("observed", observed))
    fit, observed, step = _density(chains, observed)

    def log_size(lows: Array, highs: Array) -> Real:
        return np.log((highs - lows) / step + 1 if isinstance(fit, Counted) else highs - lows)

    reached = (
        fit.low <= observed <= fit.high if isinstance(fit, Smoother) else observed in fit.points
    )
    if reached:
        _, tail, _, error = fit.weigh(observed, weights=None, corner=0)
        if _is_on_plateau(fit, observed):  # ranking the noise in ties would invent surprise
            tail, error = 1.0, (1 - tail) / 2 + error
        log_tail = float(np.log(tail))
    else:
        most = fit.log_bound(observed, observed, np.array([True, True]), log_size)
        edge = float(fit(observed)) if isinstance(fit, Smoother) else most
        log_tail, error = fit.log_strength_bound(min(most, edge)), 0.0
    return DrawsCheck(fit, observed, log_tail, error, is_bound=not reached)


def _density(chains: Chains, observed: float) -> tuple[RatioEstimate, float, float]:
    """The fit; the observation, with any rounding undone; and the least step between values."""
    values = np.unique(chains.draws)
    spread = values[3 * values.size // 4] - values[values.size // 4]
    values = values[np.diff(values, prepend=-np.inf) > 1e-9 * spread]  # ties that sums have split
    merged = replace(chains, table=values[values.searchsorted(chains.table, "right") - 1])
    step = float(np.diff(values).min(initial=spread or 1))
    if merged.discrete:
        nearest = float(values[np.abs(values - observed).argmin()])
        observed = nearest if abs(observed - nearest) < ROUNDING * step else observed
        steps = np.diff(values) / step
        even = np.allclose(steps, np.rint(steps), rtol=1e-3)
        if even and ROUNDING <= abs(observed - nearest) / step <= 0.5:
            raise ValueError(
                f"observed={observed:g} lies between the values that the statistic takes, of "
                f"which {nearest:g} is the nearest: compute it as for the draws, without rounding"
            )
        often = merged.count(observed, observed) >= FEWEST_REPEATS
        if often or not even or values.size <= FEWEST_DISTINCT:
            values = np.union1d(values, observed)
            return Counted(merged, values, np.zeros(values.size)), observed, step
        chains = merged.dithered(step)
    chains = chains.continuous()
    support = apparent_support(chains)
    return Smoother(chains, Reference(), support, support), observed, step


def _is_on_plateau(fit: RatioEstimate, observed: float) -> bool:
    """Whether the draws look uniform. A density's outermost hundredths may be its shoulders."""
    counts = fit.counts
    if isinstance(fit, Smoother):
        low, high = np.quantile(fit.chains.ordered, [0.01, 0.99])
        if not low < observed < high:
            return False
        counts = np.histogram(fit.chains.draws, 20, (low, high))[0].astype(float)
    return counts.size == 1 or bool(stats.chisquare(counts).pvalue > 0.01)
