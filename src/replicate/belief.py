"""Relative belief inferences (Section 2) and their range over all contaminations (Section 3)."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np

from replicate import arguments, bounds
from replicate.binning import binned
from replicate.display import from_log, number, record
from replicate.numerics.arrays import (
    Array,
    Function,
    Real,
    anywhere,
    blockwise,
    choose,
    exp,
    plain,
    quiet,
)
from replicate.numerics.levels import Table
from replicate.numerics.scales import Scale
from replicate.results import Bounds, Evidence, EvidenceBounds, Region

if TYPE_CHECKING:
    from matplotlib.axes import Axes

END_OF_LINE = 10**6
"""A coordinate far enough out to stand for an end of the parameter space."""
_INSIDE = "it is unbounded at this end of the parameter space, so ask about a value inside"


class Nuisance(Protocol):
    """What a model with nuisance parameters supplies, so that its whole prior π can be moved."""

    def read(self, q: Any) -> Any:
        """q as a prior on the whole parameter, or None if it is not meant as one."""

    def update(self, q: Any) -> "Belief":
        """The belief under q, on the same scale."""

    def towards(self, q: Any, epsilon: float) -> Any:
        """The prior proportional to π^(1 − ε) q^ε."""

    def expected_log_quotient(self, q: Any) -> tuple[Function, Function]:
        """The prior and the posterior mean of log(q/π) given ψ, less one common constant."""


@dataclass(frozen=True, eq=False, repr=False)
class Belief:
    """What the data say of a parameter ψ, through RB(ψ) = π(ψ|x) / π(ψ) = m(x|ψ) / m(x).

    Get one from `model.update(prior)`. The fields are the model's ingredients, all on the
    coordinate of `scale`: log RB is `curve` + `lift`, and `log_marginal` is log m(x) less a
    constant that no prior affects.
    """

    parameter: str
    scale: Scale
    prior: Any
    posterior: Any
    curve: Any
    lift: Real
    log_marginal: Real
    nuisance: Nuisance | None = None

    @classmethod
    def from_likelihood(cls, parameter: str, scale: Scale, prior: Any, curve: Any) -> Self:
        """By Bayes' rule, where `curve` is log m(x|ψ)."""
        posterior, log_mean = prior.times(curve)
        require_possible(log_mean)
        return cls(parameter, scale, prior, posterior, curve, -log_mean, log_mean)

    def reweighted(self, prior: Any) -> Self:
        """The belief under another marginal prior of ψ, given on the coordinate."""
        posterior, log_mean = prior.times(self.curve)
        log_marginal = self.log_marginal + (self.lift + log_mean)
        changes = {"prior": prior, "posterior": posterior, "log_marginal": log_marginal}
        return replace(self, lift=-log_mean, nuisance=None, **changes)

    @property
    def discrete(self) -> bool:
        return isinstance(self.curve, Table)

    @property
    @quiet
    def estimate(self) -> Real:
        """The value with the most evidence in its favour, of those the prior allows."""
        estimate = self.scale.back(self._summit)
        if anywhere(np.isinf(estimate)):
            raise ArithmeticError(
                f"there is no estimate: the ratio stays high as {self.parameter} goes to infinity"
            )
        return plain(estimate)

    @property
    @quiet
    def log_max_ratio(self) -> Real:
        return plain(self.curve(self._summit) + self.lift)

    @property
    def max_ratio(self) -> Real:
        """RB at the estimate."""
        return exp(self.log_max_ratio, "max_ratio")

    @property
    def log_worst_case(self) -> Real:
        return plain(self.curve.top + self.lift)

    @property
    def worst_case(self) -> Real:
        """The largest m_Q(x)/m(x) of any marginal prior Q, even one outside the prior's support."""
        return exp(self.log_worst_case, "worst_case")

    @quiet
    def log_ratio(self, values: Real) -> Real:
        return plain(self._log_ratio(self.locate(values)))

    def ratio(self, values: Real) -> Real:
        """RB: the factor by which the data multiply the belief in each value."""
        return exp(self.log_ratio(values), "ratio")

    @quiet
    def prior_density(self, values: Real) -> Real:
        return exp(self.log_density(self.prior, self.locate(values)), "the density", _INSIDE)

    @quiet
    def posterior_density(self, values: Real) -> Real:
        return exp(self.log_density(self.posterior, self.locate(values)), "the density", _INSIDE)

    @quiet
    def evidence(self, value: Real, delta: float | None = None) -> Evidence:
        """RB(value) and its strength (3); with `delta`, for ψ in bins that wide (Section 4.2)."""
        value = arguments.real("value", value)
        u = self.locate_hypothesis(value)
        if delta is None:
            log_ratio = self._log_ratio(u)
            log_strength = self._each(lambda u: self.curve.log_below(self.posterior, u), u)
        else:
            self.require_single("binned evidence")
            each = np.vectorize(partial(binned, self), otypes=[float, float])
            log_ratio, log_strength = each(value, arguments.positive("delta", delta))
        return Evidence(value, plain(log_ratio), plain(log_strength))

    @quiet
    def credible_region(self, gamma: float = 0.95) -> Region:
        """The smallest set {RB ≥ c} with posterior probability at least γ."""
        gamma = arguments.single("gamma", arguments.fraction("gamma", gamma))
        self.require_single("a region")
        if gamma == 0 and not self.discrete:
            return self._region(self.scale.members(np.full(2, self.estimate)))
        support = self.prior.support
        if gamma == 1:
            return self._region(support & self.curve.above(-np.inf))
        return self._region(support & self.curve.smallest(self.posterior, gamma))

    @quiet
    def plausible_region(self) -> Region:
        """The values with evidence in their favour: {RB > 1}."""
        self.require_single("a region")
        return self._region(self.prior.support & self.curve.above(-self.lift))

    @quiet
    def content_bounds(self, region: Region | Any, epsilon: Real) -> Bounds:
        """Lemma 1: the range of a set's posterior probability over all (1 − ε)Π + εQ.

        The set is a `Region`, a list of (low, high) intervals, or on a finite space of points.
        """
        self.require_single("bounds on a set")
        if isinstance(region, Region) and region.origin and region.origin[0] is self.scale:
            members = region.origin[1]
        else:
            listed = region.intervals or region.points if isinstance(region, Region) else region
            listed = sorted(listed) if isinstance(listed, set) else listed
            members = self.scale.members(arguments.numbers("region", listed))
        inside, outside = (self._log_sup(each) for each in (members, ~members))
        return bounds.content(members.log_mass(self.posterior), inside, outside, epsilon)

    @quiet
    def evidence_bounds(self, value: Real, epsilon: Real) -> EvidenceBounds:
        """The range of the evidence over all marginal priors (1 − ε)Π + εQ, by (6) and Lemma 1."""
        extremes = self._log_least_ratio, self.log_worst_case
        return bounds.evidence(self.evidence(value), *extremes, epsilon)

    @quiet
    def log_breakdown(self, value: Real) -> Real:
        log_ratio = self._log_ratio(self.locate_hypothesis(value))
        most = self.log_worst_case if anywhere(log_ratio > 0) else 0.0  # draws may not know it
        return bounds.log_breakdown(log_ratio, choose(log_ratio > 0, most, self._log_least_ratio))

    def breakdown(self, value: Real) -> Real:
        """The smallest ε at which some (1 − ε)Π + εQ brings RB(value) to 1."""
        return exp(self.log_breakdown(value), "breakdown")

    @quiet
    def grid(self) -> Array:
        """Values that cover the prior, the posterior and the peak of the ratio, for plotting."""
        self.require_single("a plot")
        if self.discrete:
            return self.scale.grid([])
        reach, support = 6 * self.posterior.spread, self.prior.support
        spans = [(self.posterior.centre, reach), (self.prior.centre, 3.5 * self.prior.spread)]
        if np.isfinite(peak := self._summit):
            top = (self.curve.above(self.curve(peak) - 5) & support).pairs or ((peak, peak),)
            low, high = np.clip(top[0], peak - 30 * reach, peak + 30 * reach)
            spans.append(((low + high) / 2, (high - low) / 2))
        return self.scale.grid(spans)

    def plot(self, ax: "Axes | None" = None, value: float | None = None) -> "Axes":
        """Draw the prior, the posterior and the ratio, marking `value` if given."""
        from replicate.plots import plot_belief

        return plot_belief(self, ax, value)

    def __repr__(self) -> str:
        try:
            summary = {"estimate": number(self.estimate), "max_ratio": from_log(self.log_max_ratio)}
        except ArithmeticError:
            summary = {}
        return record(self, parameter=repr(self.parameter), **summary)

    def locate(self, values: Real) -> Real:
        """The coordinates of values in the parameter space."""
        return self.scale.locate(arguments.real("value", values))

    def locate_hypothesis(self, values: Real) -> Real:
        """The same, for values that the prior must allow."""
        u = self.locate(values)
        excluded = self.scale.excludes(self.prior.support, u)
        if anywhere(excluded):
            raise ValueError(
                f"value={np.extract(excluded, values)[0]:g} is outside the prior's support, so no "
                "data can be evidence about it: choose a prior that allows it"
            )
        return u

    def log_density(self, distribution: Any, u: Real) -> Real:
        """A distribution's log density for ψ itself; at an end of the space, its limit."""
        u = choose(abs(u) == np.inf, np.sign(u) * END_OF_LINE, u)
        return distribution.log_pdf(u) - self.scale.log_jacobian(u)

    def require_single(self, task: str) -> None:
        if np.ndim(self.log_marginal):
            raise ValueError(
                f"{task} needs one data set and one prior, but this belief holds an array of "
                f"shape {np.shape(self.log_marginal)}: update on one at a time"
            )

    def require_posterior(self) -> None:
        require_possible(self.log_marginal)

    @property
    def _summit(self) -> Real:
        return self.curve.highest(self.prior.support)

    @property
    def _log_least_ratio(self) -> Real:
        return self.curve.bottom + self.lift

    def _log_sup(self, members: Any) -> Real:
        return self.curve.sup(members) + self.lift

    def _log_ratio(self, u: Real) -> Real:
        return self._each(lambda u: self.curve(u) + self.lift, u)

    def _each(self, function: Function, u: Real) -> Real:
        whole = isinstance(self.log_marginal, np.ndarray) or self.discrete
        return function(u) if whole else blockwise(function, u)

    def _region(self, members: Any) -> Region:
        content = plain(np.exp(members.log_mass(self.posterior)))
        kind = "points" if self.discrete else "intervals"
        return Region(content, origin=(self.scale, members), **{kind: self.scale.listed(members)})


def require_possible(log_marginal: Real) -> Real:
    if anywhere(log_marginal == -np.inf):
        raise ValueError(
            "the data are impossible under this prior: choose one that gives some probability "
            "to values with a positive likelihood"
        )
    return log_marginal
