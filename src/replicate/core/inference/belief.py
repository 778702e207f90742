"""Relative belief inferences (Section 2): the ratio, its strength, the estimate and regions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import arguments
from replicate.core.display import from_log, number, record
from replicate.core.distributions.base import Distribution
from replicate.core.inference import bounds, hypotheses
from replicate.core.inference.conflict import Check
from replicate.core.inference.parts import WHOLE, Part
from replicate.core.inference.ratio import Ratio
from replicate.core.inference.results import (
    Bounds,
    Evidence,
    EvidenceBounds,
    Hypothesis,
    Interval,
    Region,
)
from replicate.core.numerics.arrays import Array, Mask, Real, exp, plain, quiet
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.values import Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from replicate.core.inference.model import BaseModel, Nuisance


@dataclass(frozen=True, eq=False, repr=False)
class Belief(Value):
    """What the data say about a parameter ψ. Get one from `model.update(prior)`.

    The relative belief ratio RB(ψ) is the posterior density of ψ over its prior density. Above 1
    the data are evidence in favour of ψ, and below 1 against it.

    Attributes
    ----------
    model
        The model and its data, or None for a belief from draws.
    parameter : str
        What ψ is, in words.

    Examples
    --------
    >>> belief = rb.NormalLocation(n=20, mean=0.2591, sd=1).update(stats.norm(0.5, 1))
    >>> belief.evidence(0)
    Evidence(value=0, ratio=2.407, strength=0.2357)
    >>> belief.credible_region(0.95)
    Region(intervals=[(-0.1692, 0.6874)], content=0.95)
    """

    model: "BaseModel | None"
    parameter: str
    u_ratio: Ratio
    """The working part, on the coordinate, for the library's other packages."""
    model_prior: object = None
    """The prior as the model takes it, unless a contamination has left the model's family."""
    nuisance: "Nuisance | None" = None
    choice: str | None = None
    """Which of the model's `parameters` ψ is, if it has several."""

    @property
    @quiet
    def prior(self) -> Distribution:
        """The prior distribution of ψ."""
        return self.u_ratio.stated_prior

    @property
    @quiet
    def posterior(self) -> Distribution:
        """The posterior of ψ, which keeps the family of a conjugate prior or a mixture."""
        return self.u_ratio.posterior

    @property
    @quiet
    def discrete(self) -> bool:
        """Whether ψ takes finitely many values."""
        return self.u_ratio.coordinate.discrete

    @property
    def r_hat(self) -> float | None:
        """For a belief from draws, the rank-normalised split R-hat, as in ArviZ and Stan."""
        return self.u_ratio.diagnostics[0]

    @property
    def effective_sample_size(self) -> float | None:
        """For a belief from draws, their bulk ESS; times Kish's fraction if they are reweighted."""
        return self.u_ratio.diagnostics[1]

    @quiet
    def log_ratio(self, values: Hypothesis) -> Real:
        """The log of `ratio`."""
        if not isinstance(values, Interval):
            return plain(self.u_ratio.at(self.in_space(values)))
        if (evidence := self.evidence(values)).is_bound:
            raise ArithmeticError(f"{values} lies beyond the draws: evidence() gives a bound")
        return evidence.log_ratio

    def ratio(self, values: Hypothesis) -> Real:
        """The relative belief ratio: the factor by which the data multiply belief in each value."""
        return exp(self.log_ratio(values), "ratio")

    @quiet
    def prior_density(self, values: ArrayLike) -> Real:
        """The prior density at each value or, if `discrete`, its probability."""
        return self.u_ratio.density(self.prior, self.in_space(values))

    @quiet
    def posterior_density(self, values: ArrayLike) -> Real:
        """The posterior density at each value or, if `discrete`, its probability."""
        return self.u_ratio.density(self.posterior, self.in_space(values))

    @quiet
    def evidence(self, value: Hypothesis, delta: float | None = None) -> Evidence:
        """Weigh the evidence for a hypothesis.

        Parameters
        ----------
        value : float, array or Interval
            The hypothesis. The prior must allow it.
        delta : float, optional
            Cut ψ into bins this wide, and assess the one centred on `value` (Section 4.2).

        Returns
        -------
        Evidence
            The ratio, its strength and the Bayes factor.
        """
        if isinstance(value, Interval):
            if delta is not None:
                raise ValueError(f"delta={delta} is for a single value: leave it out")
            self.u_ratio.require_single("an Interval")
            return self.u_ratio.weigh_interval(value)
        values = self.in_space(hypotheses.points(value))
        if delta is None:
            return self.u_ratio.weigh_values(values, None)
        self.u_ratio.require_single("binned evidence")
        return self.u_ratio.weigh_values(values, arguments.positive("delta", delta))

    @property
    @quiet
    def estimate(self) -> Real:
        """The value with the most evidence in its favour, of those that the prior allows."""
        estimate = self.u_ratio.coordinate.back(self.u_ratio.peak)
        if np.any(np.isinf(estimate)):
            raise ArithmeticError(
                f"no estimate has the highest ratio, which stays high as {self.parameter} goes to "
                "infinity, so use the posterior median"
            )
        return plain(estimate)

    @property
    @quiet
    def log_max_ratio(self) -> Real:
        """The log of `max_ratio`."""
        return plain(self.u_ratio(self.u_ratio.peak))

    @property
    def max_ratio(self) -> Real:
        """The ratio at the estimate."""
        return exp(self.log_max_ratio, "max_ratio")

    @quiet
    def credible_region(self, gamma: float = 0.95) -> Region:
        """The best supported values, down to a posterior probability of at least `gamma`.

        This is the relative belief region {RB ≥ c}, not a central or highest-density interval.
        """
        gamma = arguments.single("gamma", arguments.fraction("gamma", gamma))
        self.u_ratio.require_single("a region")
        ratio = self.u_ratio
        if gamma == 0 and not self.discrete:
            return self._region(Intervals.between(*[ratio.coordinate.forward(self.estimate)] * 2))
        if gamma == 1:
            return self._region(ratio.prior.u_support & ratio.likelihood.above(-np.inf))
        best = ratio.posterior.u_smallest_level_set(ratio.likelihood, gamma)
        return self._region(ratio.prior.u_support & best)

    @quiet
    def plausible_region(self, at_least: float = 1.0) -> Region:
        """The values with evidence in their favour: those whose ratio exceeds `at_least`."""
        level = np.log(arguments.single("at_least", arguments.positive("at_least", at_least)))
        self.u_ratio.require_single("a region")
        supported = self.u_ratio.likelihood.above(level + self.u_ratio.log_marginal)
        return self._region(self.u_ratio.prior.u_support & supported)

    @property
    @quiet
    def log_worst_case(self) -> Real:
        """The log of `worst_case`."""
        return plain(self.u_ratio.log_most)

    @property
    def worst_case(self) -> Real:
        """The most that any other prior for ψ could multiply the probability of the data by."""
        return exp(self.log_worst_case, "worst_case")

    @quiet
    def content_bounds(self, region: object, epsilon: ArrayLike) -> Bounds:
        """The range of a set's posterior probability when any other prior is mixed in (Lemma 1).

        Parameters
        ----------
        region : Region, Interval or list
            The set; a list holds (low, high) intervals or, if `discrete`, points.
        epsilon : float or array
            The weight of the other prior, from 0 up to but not including 1.
        """
        self.u_ratio.require_single("bounds on a set")
        members = hypotheses.as_set(self.u_ratio.coordinate, region)
        inside, outside = (self.u_ratio.log_most_in(side) for side in (members, ~members))
        return bounds.on_content(
            self.posterior.u_log_probability(members), inside, outside, epsilon
        )

    @quiet
    def evidence_bounds(self, value: Hypothesis, epsilon: ArrayLike) -> EvidenceBounds:
        """The range of the ratio and the strength when any other prior for ψ is mixed in.

        Parameters
        ----------
        value : float, array or Interval
            The hypothesis.
        epsilon : float or array
            The weight of the other prior, from 0 up to but not including 1.
        """
        base = self.evidence(value)
        if isinstance(value, Interval):
            ratio = bounds.on_ratio_of_set(*self._sides(value), epsilon)
            found = EvidenceBounds(ratio, self.content_bounds(value, epsilon))
        else:
            found = bounds.on_value(base, self.u_ratio.log_least, self.log_worst_case, epsilon)
        return bounds.allowing_for_draws(found, base)

    @quiet
    def log_breakdown(self, value: Hypothesis) -> Real:
        """The log of `breakdown`."""
        if isinstance(value, Interval):
            self.evidence(value)  # which refuses one that the prior has settled
            return bounds.log_breakdown_of_set(*self._sides(value))
        values = self.in_space(hypotheses.points(value))
        log_ratio = self.u_ratio.at_most(values)
        most: Real = 0.0
        if np.any(log_ratio > 0):  # only evidence in favour needs the worst case, or an exact ratio
            self.u_ratio.locate(np.extract(*np.broadcast_arrays(log_ratio > 0, values)))
            most = self.log_worst_case
        return bounds.log_breakdown_of_value(log_ratio, self.u_ratio.log_least, most)

    def breakdown(self, value: Hypothesis) -> Real:
        """The least weight at which some other prior, mixed in, overturns the evidence."""
        return exp(self.log_breakdown(value), "breakdown")

    @quiet
    def covers(self, values: ArrayLike) -> Mask:
        """Whether the ratio can be told at each value."""
        return self.u_ratio.covers(self.in_space(values))

    @quiet
    def grid(self) -> Array:
        """Values that cover the prior, the posterior and the peak of the ratio, for plotting."""
        self.u_ratio.require_single("a plot")
        return self.u_ratio.grid()

    def plot(self, ax: "Axes | None" = None, value: float | Interval | None = None) -> "Axes":
        """Draw the prior, the posterior and the ratio on `ax` or a new figure, marking `value`."""
        from replicate.plots import plot_belief

        return plot_belief(self, ax, value)

    def __repr__(self) -> str:
        try:
            summary = {"estimate": number(self.estimate), "max_ratio": from_log(self.log_max_ratio)}
        except (ArithmeticError, ValueError):
            summary = {}
        return record(self, parameter=repr(self.parameter), **summary)

    # ---- For the library's other packages

    def under(self, prior: Distribution) -> "Belief":
        """The belief under another marginal prior for ψ, with any other parameters' left alone."""
        whole = prior if isinstance(self.model_prior, Distribution) else None
        return replace(self, u_ratio=self.u_ratio.under(prior), model_prior=whole, nuisance=None)

    def refit(self, prior: object) -> "Belief":
        """The belief about the same parameter under another prior of the model."""
        if self.model is None and isinstance(prior, Distribution):
            return self.under(prior)
        model, _ = self.source()
        return model.update_about(self.choice, prior)

    def source(self) -> "tuple[BaseModel, object]":
        """The model and its whole prior, from which this belief can be made again."""
        if self.model is None:
            raise ArithmeticError("draws do not say what other data or another prior would give")
        if self.model_prior is None:
            raise ArithmeticError("the model does not take this contaminated prior as its own")
        return self.model, self.model_prior

    @cached_property
    def checks(self) -> dict[Part, Check]:
        """The check for conflict of each part of the prior, which is computed once."""
        model, prior = self.source()
        return model.check_prior(prior).parts

    @property
    def parts_to_widen(self) -> list[Part]:
        """The parts of the prior whose widths can each be varied alone."""
        if self.model is None:
            return [WHOLE]
        model, prior = self.source()
        return model.parts_to_widen(prior)

    def in_space(self, values: object) -> Real:
        """The values given, all of which ψ must be able to take."""
        return hypotheses.in_space(self.u_ratio.coordinate, values)

    def _sides(self, interval: Interval) -> tuple[bounds.Side, bounds.Side]:
        members = hypotheses.as_set(self.u_ratio.coordinate, interval)
        return self.u_ratio.side(members), self.u_ratio.side(~members)

    def _region(self, members: Intervals) -> Region:
        content = float(plain(np.exp(self.posterior.u_log_probability(members))))
        region = hypotheses.as_region(self.u_ratio.coordinate, members, content)
        self.u_ratio.require_known_between(np.ravel(region.intervals or region.points))
        return region
