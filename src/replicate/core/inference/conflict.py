"""The result of checking a prior for conflict with the data (Section 5)."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from replicate.core.display import from_log, record
from replicate.core.distributions.base import Distribution
from replicate.core.inference import grids
from replicate.core.inference.parts import GROUPS, WHOLE, Part
from replicate.core.numerics.arrays import Array, Mask, Real, exp, quiet
from replicate.core.numerics.values import Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

THRESHOLD = 0.05


def is_conflict(log_tail_probability: Real, threshold: float = THRESHOLD) -> Mask:
    """Whether a tail probability is at or below the threshold."""
    return log_tail_probability <= (math.log(threshold) if threshold else -math.inf)


@dataclass(frozen=True, eq=False, repr=False)
class Check(Value):
    """How surprising the data are under the prior, and how much another prior could matter.

    Attributes
    ----------
    statistic : str
        The statistic that was checked, in words.
    observed : float or array
        Its value.
    predictive : Distribution
        Its distribution when the parameter is drawn from the prior.
    log_tail_probability, log_worst_case : float or array
        The logs of `tail_probability` and `worst_case`.
    blind_to : str or None
        "too small", if no value of the statistic could be found surprisingly small.
    in_logs : bool
        Whether `observed` and `predictive` are for the log of the statistic, as for a ratio.
    """

    statistic: str
    observed: Real
    predictive: Distribution
    log_tail_probability: Real
    log_worst_case: Real
    blind_to: str | None = None
    in_logs: bool = False

    # A check from draws has a Monte Carlo error, and may give only an upper bound.
    error = 0.0
    is_bound = False

    def conflicts(self, threshold: float = THRESHOLD) -> Mask:
        """Whether the tail probability is at or below the threshold."""
        return is_conflict(self.log_tail_probability, threshold)

    @property
    def tail_probability(self) -> Real:
        """The prior's chance of a value no more probable than this one. Near 0 is a conflict."""
        return exp(self.log_tail_probability, "tail_probability")

    @property
    def worst_case(self) -> Real:
        """The most that any other prior could multiply the probability of the data by."""
        return exp(self.log_worst_case, "worst_case")

    @property
    def discrete(self) -> bool:
        """Whether the statistic has probabilities in place of a density."""
        return self.predictive.discrete

    @property
    def is_flat(self) -> bool:
        """Whether the prior makes every count equally probable, and so could never conflict."""
        if not self.discrete or self.log_tail_probability < -1e-9:
            return False
        low, high = map(float, self.predictive.support())
        counts = np.rint(np.linspace(low, min(high, 1e15), 7))
        return bool(np.ptp(self.predictive.logpdf(counts)) < 1e-6)

    @property
    def parts(self) -> dict[Part, "Check"]:
        """Each check, by the part of the prior that it checks."""
        return {WHOLE: self}

    @quiet
    def profile(self) -> tuple[Array, Array]:
        """Values that cover the bulk and both tails, and their log predictive density."""
        if np.ndim(self.log_tail_probability):
            raise ValueError("this check holds an array of results: draw one check at a time")
        values = grids.for_check(self.predictive, float(self.observed))
        return values, np.asarray(self.predictive.logpdf(values))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the prior predictive on `ax` or a new figure, with the tail shaded."""
        from replicate.plots import plot_check

        return plot_check(self, ax)

    def __repr__(self) -> str:
        tail, worst = from_log(self.log_tail_probability), from_log(self.log_worst_case)
        return record(self, tail_probability=tail, worst_case=worst)


@dataclass(frozen=True)
class Checks(ABC):
    """One `Check` for each part of a prior, in the order in which to read them."""

    @property
    @abstractmethod
    def parts(self) -> dict[Part, Check]:
        """Each check, by the part of the prior that it checks."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the checks side by side, in `ax.child_axes`."""
        from replicate.plots import plot_checks

        return plot_checks(list(self.parts.values()), ax)


@dataclass(frozen=True)
class LocationScaleCheck(Checks):
    """The two checks of a prior on a normal mean and variance.

    Attributes
    ----------
    variance : Check
        (11), of the prior on the variance. Read it first, since the other relies on that prior.
    mean : Check
        (12), of the prior on the mean given the variance.
    """

    variance: Check
    mean: Check

    @property
    def parts(self) -> dict[Part, Check]:
        return {Part(parameter="variance"): self.variance, Part(parameter="mean"): self.mean}


@dataclass(frozen=True)
class GroupChecks(Checks):
    """The check of each group's prior in a comparison."""

    first: Check | Checks
    second: Check | Checks

    @property
    def parts(self) -> dict[Part, Check]:
        return {
            part.in_group(group): check
            for group, checks in zip(GROUPS, (self.first, self.second), strict=True)
            for part, check in checks.parts.items()
        }
