"""Relative belief inferences (Section 2): the ratio, its strength, the estimate and regions."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from replicate import arguments
from replicate._numerics.arrays import Array, Mask, Real, exp, plain, quiet
from replicate._numerics.coordinates import Labels
from replicate._numerics.sets import Intervals
from replicate.display import from_log, number, record
from replicate.distributions.base import Computed, Distribution
from replicate.inference import bounds, grids, hypotheses, intervals
from replicate.inference.binning import binned
from replicate.inference.ingredients import Ingredients
from replicate.inference.results import (
    Bounds,
    Evidence,
    EvidenceBounds,
    Hypothesis,
    Interval,
    Region,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Belief(Ingredients["Belief"]):
    """What the data say about a parameter ψ. Get one from `model.update(prior)`.

    The relative belief ratio RB(ψ) is the posterior density of ψ over its prior density. Above 1
    the data are evidence in favour of ψ, and below 1 against it.

    Attributes
    ----------
    model
        The model and its data, or None for a belief from draws.
    prior, posterior : Distribution
        Those of ψ, on its own scale.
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

    @property
    def posterior(self) -> Distribution:
        return Computed(self.posterior_measure, self.coordinate)

    @property
    def discrete(self) -> bool:
        """Whether ψ takes finitely many values."""
        return self.coordinate.discrete

    @quiet
    def log_ratio(self, values: Hypothesis) -> Real:
        """The log of `ratio`."""
        if isinstance(values, Interval):
            return self.evidence(values).log_ratio
        return plain(self.log_ratio_at(self.locate(values)))

    def ratio(self, values: Hypothesis) -> Real:
        """The relative belief ratio: the factor by which the data multiply belief in each value."""
        return exp(self.log_ratio(values), "ratio")

    def prior_density(self, values: ArrayLike) -> Real:
        """The prior density at each value or, if `discrete`, its probability."""
        return self.prior.pdf(hypotheses.in_space(self.coordinate, values))

    def posterior_density(self, values: ArrayLike) -> Real:
        """The posterior density at each value or, if `discrete`, its probability."""
        return self.posterior.pdf(hypotheses.in_space(self.coordinate, values))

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
        parts = self.prior_measure, self.posterior_measure
        if isinstance(value, Interval):
            if delta is not None:
                raise ValueError(f"delta={delta} is for a single value: leave it out")
            self.require_single("an Interval")
            return hypotheses.weigh(value, self.coordinate, *parts)
        values = hypotheses.points(value)
        u = self.locate_hypothesis(values)
        if delta is None:
            ratio, strength = self.log_ratio_at(u), self._log_strength(u)
            evidence = Evidence(values, plain(ratio), plain(strength))
            return (
                hypotheses.of_cell(evidence, u - 0.5, u + 0.5, *parts)
                if self.discrete
                else evidence
            )
        self.require_single("binned evidence")
        width = arguments.positive("delta", delta)
        each = np.vectorize(
            partial(binned, self.coordinate, *parts, self.likelihood, self.log_marginal), "dd"
        )
        ratio, strength = each(values, width)
        low, high = (self.coordinate.cut(values + side * width / 2) for side in (-1, 1))
        return hypotheses.of_cell(
            Evidence(values, plain(ratio), plain(strength)), low, high, *parts
        )

    def log_ratio_at(self, u: Real) -> Real:
        """(1): RB(ψ) = m(x|ψ) / m(x), at a coordinate."""
        return self.likelihood(u) - self.log_marginal

    def _log_strength(self, u: Real) -> Real:
        """(3): Π(RB(ψ) ≤ RB(ψ₀) | x). RB orders values as the likelihood does."""
        return self.likelihood.log_probability_no_higher(than=u, under=self.posterior_measure)

    @property
    @quiet
    def estimate(self) -> Real:
        """The value with the most evidence in its favour, of those that the prior allows."""
        estimate = self.coordinate.back(self._summit)
        if np.any(np.isinf(estimate)):
            raise ArithmeticError(
                f"there is no estimate: the ratio stays high as {self.parameter} goes to infinity"
            )
        return plain(estimate)

    @property
    @quiet
    def log_max_ratio(self) -> Real:
        """The log of `max_ratio`."""
        return plain(self.log_ratio_at(self._summit))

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
        self.require_single("a region")
        if gamma == 0 and not self.discrete:
            return self._region(Intervals.between(*[self.coordinate.forward(self.estimate)] * 2))
        if gamma == 1:
            return self._region(self.prior_measure.support & self.likelihood.above(-np.inf))
        best = self.likelihood.smallest(self.posterior_measure, gamma)
        return self._region(self.prior_measure.support & best)

    @quiet
    def plausible_region(self, at_least: float = 1.0) -> Region:
        """The values with evidence in their favour: those whose ratio exceeds `at_least`."""
        level = np.log(arguments.single("at_least", arguments.positive("at_least", at_least)))
        self.require_single("a region")
        supported = self.likelihood.above(level + self.log_marginal)
        return self._region(self.prior_measure.support & supported)

    @property
    def log_worst_case(self) -> Real:
        """The log of `worst_case`."""
        return plain(self.likelihood.top - self.log_marginal)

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
        self.require_single("bounds on a set")
        members = hypotheses.as_set(self.coordinate, region)
        content = self.posterior_measure.log_probability(members)
        return bounds.lemma_1(content, self._log_sup(members), self._log_sup(~members), epsilon)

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
        if isinstance(value, Interval):
            ratio = intervals.ratio_bounds(*self._sides(value), epsilon)
            return EvidenceBounds(ratio, self.content_bounds(value, epsilon))
        return bounds.evidence(self.evidence(value), self._log_least, self.log_worst_case, epsilon)

    @quiet
    def log_breakdown(self, value: Hypothesis) -> Real:
        """The log of `breakdown`."""
        if isinstance(value, Interval):
            return intervals.log_breakdown(*self._sides(value))
        log_ratio = self.log_ratio_at(self.locate_hypothesis(hypotheses.points(value)))
        most = self.log_worst_case if np.any(log_ratio > 0) else 0.0  # draws may not know it
        return bounds.log_breakdown(log_ratio, self._log_least, most)

    def breakdown(self, value: Hypothesis) -> Real:
        """The least weight at which some other prior, mixed in, overturns the evidence."""
        return exp(self.log_breakdown(value), "breakdown")

    @quiet
    def covers(self, values: ArrayLike) -> Mask:
        """Whether the ratio can be told at each value."""
        u = self.coordinate.forward(hypotheses.in_space(self.coordinate, values))
        return np.full(np.shape(u), self.likelihood.is_known(u))[()]

    @quiet
    def grid(self) -> Array:
        """Values that cover the prior, the posterior and the peak of the ratio, for plotting."""
        self.require_single("a plot")
        if isinstance(self.coordinate, Labels):
            return self.coordinate.values
        measures = self.prior_measure, self.posterior_measure
        return grids.for_belief(self.coordinate, *measures, self.likelihood, float(self._summit))

    def plot(self, ax: "Axes | None" = None, value: float | Interval | None = None) -> "Axes":
        """Draw the prior, the posterior and the ratio on `ax` or a new figure, marking `value`."""
        from replicate.plots import plot_belief

        return plot_belief(self, ax, value)

    def __repr__(self) -> str:
        try:
            summary = {"estimate": number(self.estimate), "max_ratio": from_log(self.log_max_ratio)}
        except ArithmeticError:
            summary = {}
        return record(self, parameter=repr(self.parameter), **summary)

    @property
    def _summit(self) -> Real:
        return self.likelihood.highest(self.prior_measure.support)

    @property
    def _log_least(self) -> Real:
        return self.likelihood.bottom - self.log_marginal

    def _log_sup(self, members: Intervals) -> Real:
        return self.likelihood.sup(members) - self.log_marginal

    def _sides(self, interval: Interval) -> tuple[intervals.Side, intervals.Side]:
        self.evidence(interval)  # which refuses one that the prior has settled
        members = hypotheses.as_set(self.coordinate, interval)
        return self._side(members), self._side(~members)

    def _side(self, members: Intervals) -> intervals.Side:
        masses = (m.log_probability(members) for m in (self.prior_measure, self.posterior_measure))
        least = self.likelihood.inf(members) - self.log_marginal
        return intervals.Side.from_logs(*masses, least, self._log_sup(members))

    def _region(self, members: Intervals) -> Region:
        content = np.exp(self.posterior_measure.log_probability(members))
        return hypotheses.as_region(self.coordinate, members, float(plain(content)))
