"""The result of checking a prior against the data (Section 5)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from replicate.display import from_log, record
from replicate.numerics.arrays import Array, Real, exp, quiet

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Check:
    """How surprising a statistic is under the prior predictive, and what that leaves possible.

    The tail probability, (8), (11) or (12), is that of a value no more probable than the one
    observed. The worst case is the largest m_Q/m over all priors Q.
    """

    statistic: str
    observed: Real
    log_tail_probability: Real
    log_worst_case: Real
    tabulate: Callable[[], tuple[Array, Array]] = field(compare=False)
    discrete: bool = False

    @property
    def tail_probability(self) -> Real:
        return exp(self.log_tail_probability, "tail_probability")

    @property
    def worst_case(self) -> Real:
        return exp(self.log_worst_case, "worst_case")

    @quiet
    def profile(self) -> tuple[Array, Array]:
        """Values that cover the bulk and the observation, and their log predictive density."""
        if np.ndim(self.log_tail_probability):
            raise ValueError("this check holds an array of results: draw one check at a time")
        return self.tabulate()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the prior predictive, with the observation marked and its tail shaded."""
        from replicate.plots import plot_check

        return plot_check(self, ax)

    def __repr__(self) -> str:
        tail, worst = from_log(self.log_tail_probability), from_log(self.log_worst_case)
        return record(self, tail_probability=tail, worst_case=worst)


@dataclass(frozen=True)
class LocationScaleCheck:
    """The check (11) of the prior on the variance, then (12) of the prior on the mean given it."""

    variance: Check
    mean: Check

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the two checks side by side."""
        from replicate.plots import plot_checks

        return plot_checks(self, ax)


def covering(low: float, high: float, observed: float) -> Array:
    """A grid that is fine from low to high, and runs on a little past the observation."""
    beyond = observed + 0.08 * (observed - (low + high) / 2)
    whole = np.linspace(min(low, beyond), max(high, beyond), 161)
    return np.unique(np.r_[np.linspace(low, high, 161), whole, observed])
