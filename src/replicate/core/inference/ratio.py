"""The relative belief ratio as a function on the coordinate: the working part of a `Belief`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from replicate import formulas
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.tabulated import on
from replicate.core.inference import bayes, grids, hypotheses, widths
from replicate.core.inference.binning import binned
from replicate.core.inference.bounds import Side
from replicate.core.inference.results import Evidence, Interval
from replicate.core.numerics.arrays import Array, Mask, Real, plain
from replicate.core.numerics.coordinates import Coordinate, Labels
from replicate.core.numerics.curves import Curve
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.values import Value


class Ratio(Value, ABC):
    """RB(ψ) = m(x|ψ)/m(x), with the prior and the posterior whose quotient it is.

    `likelihood` is log m(x|ψ) less any constant, and `log_marginal` is log m(x) less the same one.
    Methods take `values` on the parameter's own scale, and `u` and `members` on the coordinate.
    """

    neutral = 1e-8
    """A log ratio this near 0 may have its sign from the method's own error."""

    @property
    @abstractmethod
    def stated_prior(self) -> Distribution:
        """The prior of ψ, on the coordinate on which it was given."""

    @property
    @abstractmethod
    def coordinate(self) -> Coordinate: ...

    @property
    @abstractmethod
    def likelihood(self) -> Curve: ...

    @cached_property
    def prior(self) -> Distribution:
        """The stated prior, on the coordinate."""
        return on(self.coordinate, self.stated_prior)

    @property
    def posterior(self) -> Distribution:
        return self._update[0]

    @property
    def log_marginal(self) -> Real:
        return self._update[1]

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array of data sets or priors, which is () if there is one of each."""
        return np.shape(self.log_marginal)

    @property
    def divergences(self) -> int:
        """From draws, how many of the sampler's transitions diverged."""
        return 0

    @property
    def diagnostics(self) -> tuple[float, float] | tuple[None, None]:
        """R-hat and the effective sample size, if the ratio is estimated from draws."""
        return None, None

    def under(self, prior: Distribution) -> "Ratio":
        """The ratio from the same likelihood under another prior for ψ."""
        return ExactRatio(prior, self.coordinate, self.likelihood)

    def widened_prior(self, factor: float) -> Distribution:
        """The prior for ψ with its spread multiplied by a factor, held to the same space."""
        space = self.coordinate.low, self.coordinate.high
        return priors.read(self.stated_prior.widened(factor), space)

    def require_posterior(self) -> None:
        bayes.require_possible(self.log_marginal)

    def require_single(self, task: str) -> None:
        if self.shape:
            raise ValueError(
                f"{task} needs one data set and one prior, but this belief holds an array of "
                f"shape {self.shape}: update on one at a time"
            )

    # ---- At a value

    def __call__(self, u: Real) -> Real:
        """log RB."""
        return formulas.log_ratio(self.likelihood(u), self.log_marginal)

    def at(self, values: Real) -> Real:
        """log RB, at values where it is known."""
        return self(self.locate(values))

    def at_most(self, values: Real) -> Real:
        """log RB, or an upper bound on it where only that is known. The prior must allow them."""
        return self(self.locate_hypothesis(values))

    def covers(self, values: Real) -> Mask:
        """Whether the ratio is known at each value."""
        u = self.coordinate.forward(values)
        return np.full(np.shape(u), self.likelihood.is_known(u))[()]

    def locate(self, values: Real) -> Real:
        """The coordinates of some values, at each of which the ratio must be known."""
        if not np.all(known := self.covers(values)):
            raise ArithmeticError(self._why_unknown(np.extract(np.logical_not(known), values)[0]))
        return self.coordinate.forward(values)

    def locate_hypothesis(self, values: Real) -> Real:
        """As `locate`, for values that the prior must allow too."""
        u = self.locate(values)
        hypotheses.require_allowed(values, self.prior.u_excludes(u))
        return u

    def density(self, distribution: Distribution, values: Real) -> Real:
        """The density of the stated prior or of the posterior."""
        return distribution.pdf(values)

    def posterior_mean(self) -> float:
        return float(self.posterior.mean())

    def median(self) -> float:
        """That of the posterior."""
        return float(self.posterior.icdf(0.5))

    def central_interval(self, gamma: float) -> tuple[float, float]:
        """The interval that leaves equal posterior probability on each side."""
        low, high = np.asarray(self.posterior.icdf([(1 - gamma) / 2, (1 + gamma) / 2]))
        return float(low), float(high)

    # ---- The evidence

    def of_hypothesis(self, hypothesis: float | Interval) -> float:
        """log RB alone, or an upper bound on it where only that is known."""
        if not isinstance(hypothesis, Interval):
            return float(self.at_most(hypothesis))
        members = hypotheses.as_set(self.coordinate, hypothesis)
        before, after = self.log_probabilities(members)
        hypotheses.require_open(hypothesis, [before])
        return float(formulas.log_ratio_of_set(after, before))

    def at_widths(self, hypothesis: float | Interval, factors: Array) -> widths.AtWidths:
        """`of_hypothesis`, with the prior's spread multiplied by each factor."""
        return widths.by_quadrature(self.prior, self.likelihood, hypothesis, factors)

    def log_prior_probability(self, interval: Interval) -> float:
        return self.log_probabilities(hypotheses.as_set(self.coordinate, interval))[0]

    def log_probabilities(self, members: Intervals) -> tuple[float, float]:
        """A set's prior and posterior one. They are kept, since a contrast's take a quadrature."""
        if members not in self._known_probabilities:
            self._known_probabilities[members] = (
                float(self.prior.u_log_probability(members)),
                float(self.posterior.u_log_probability(members)),
            )
        return self._known_probabilities[members]

    @cached_property
    def _known_probabilities(self) -> dict[Intervals, tuple[float, float]]:
        return {}

    def weigh_values(self, values: Real, width: Real | None) -> Evidence:
        """The evidence about each value or, given a width, about the bin centred on it."""
        u, coordinate = self.locate_hypothesis(values), self.coordinate
        if width is not None:
            parts = self.prior, self.posterior, self.likelihood, self.log_marginal
            ratio, strength = np.vectorize(partial(binned, *parts), "dd")(values, width)
            cell = (coordinate.cut(values + side * width / 2) for side in (-1, 1))
            return self._of_cell(Evidence(values, plain(ratio), plain(strength)), *cell)
        # The likelihood orders the values as RB does, and is the same curve under every prior.
        strength = self.posterior.u_log_probability_no_higher(self.likelihood, u)
        evidence = Evidence(values, plain(self(u)), plain(strength))
        return self._of_cell(evidence, u - 0.5, u + 0.5) if coordinate.discrete else evidence

    def weigh_interval(self, interval: Interval) -> Evidence:
        """With only a set and its complement to rank, the strength is the set's probability."""
        members = hypotheses.as_set(self.coordinate, interval)
        before, after = zip(*map(self.log_probabilities, (members, ~members)), strict=True)
        hypotheses.require_open(interval, before)
        own, opposite = map(formulas.log_ratio_of_set, after, before)
        return Evidence(
            interval,
            plain(own),
            after[0],
            log_prior_probability=before[0],
            log_opposite_ratio=opposite,
        )

    # ---- Over a set

    @property
    def peak(self) -> Real:
        """The coordinate of the highest ratio that the prior allows."""
        return self.likelihood.highest(self.prior.u_support)

    @property
    def log_most(self) -> Real:
        """The log of the highest ratio in the whole space."""
        return self.likelihood.top - self.log_marginal

    @property
    def log_least(self) -> Real:
        """The log of the lowest ratio in the whole space."""
        return self.likelihood.bottom - self.log_marginal

    def log_most_in(self, members: Intervals) -> Real:
        return self.likelihood.sup(members) - self.log_marginal

    def side(self, members: Intervals) -> Side:
        """What the bounds need to know of a hypothesis that is a set, or of its complement."""
        least = self.likelihood.inf(members) - self.log_marginal
        return Side.from_logs(*self.log_probabilities(members), least, self.log_most_in(members))

    def require_known_between(self, ends: Array) -> None:
        """Raise if the ratio is not known out to the ends of a region."""

    def grid(self) -> Array:
        """Values at which to draw the ratio."""
        if isinstance(self.coordinate, Labels):
            return self.coordinate.values
        return grids.for_belief(self.prior, self.posterior, self.likelihood, float(self.peak))

    @cached_property
    def _update(self) -> tuple[Distribution, Real]:
        return bayes.update(self.prior, self.likelihood)

    def _why_unknown(self, value: float) -> str:
        return f"there is no ratio at value={value:g}: {self.likelihood.why_unknown}"

    def _of_cell(self, evidence: Evidence, low: Real, high: Real) -> Evidence:
        """Add the prior probability of a bin or a point, and the ratio of everything else."""
        outside = (each.u_log_outside(low, high) for each in (self.posterior, self.prior))
        mass, opposite = (
            plain(self.prior.u_log_mass(low, high)),
            formulas.log_ratio_of_set(*outside),
        )
        return replace(evidence, log_prior_probability=mass, log_opposite_ratio=opposite)


@dataclass(frozen=True, eq=False)
class ExactRatio(Ratio):
    """The ratio from a prior and a likelihood.

    A model that has the posterior and `log_marginal` in closed form gives them too.
    """

    _prior: Distribution
    _coordinate: Coordinate
    _likelihood: Curve
    _closed_form: tuple[Distribution, Real] | None = None

    @property
    def stated_prior(self) -> Distribution:
        return self._prior

    @property
    def coordinate(self) -> Coordinate:
        return self._coordinate

    @property
    def likelihood(self) -> Curve:
        return self._likelihood

    @cached_property
    def _update(self) -> tuple[Distribution, Real]:
        return self._closed_form or bayes.update(self.prior, self.likelihood)
