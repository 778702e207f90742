"""What every path from the prior π towards another, q, has in common.

The strength is the posterior probability of A = {RB ≤ RB(ψ₀)}. It moves because the posterior
does and, if the conditional prior given ψ moves too, because the boundary of A does.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from replicate import arguments
from replicate._numerics.arrays import Function, Real, exp, plain, quiet
from replicate._numerics.measures import TIE
from replicate._numerics.sets import Intervals
from replicate._numerics.values import Value
from replicate.display import record
from replicate.distributions import priors
from replicate.inference import hypotheses
from replicate.inference.belief import Belief
from replicate.inference.interfaces import Nuisance
from replicate.inference.results import Derivative, Hypothesis, Interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class DerivativeError(ValueError, ArithmeticError):
    """The derivative asked for does not exist."""


@dataclass(frozen=True, eq=False, repr=False)
class Contamination(Value, ABC):
    """A path of priors from π at ε = 0 to q at ε = 1."""

    belief: Belief
    q: object
    part: Literal["both", "marginal", "conditional"] = "both"
    kind: ClassVar[str]

    @quiet
    def __post_init__(self) -> None:
        if not isinstance(self.belief, Belief):
            raise ValueError(
                f"belief={self.belief!r:.60} is not a Belief: give model.update(prior)"
            )
        if self.part not in ("both", "marginal", "conditional"):
            raise ValueError(
                f"part={self.part!r} is unknown: give 'both', 'marginal' or 'conditional'"
            )
        self.belief.require_single("contamination")
        self._end.require_single("contamination")

    @quiet
    def at(self, epsilon: float) -> Belief:
        """The exact `Belief` when q has the weight `epsilon`, from 0 to 1."""
        epsilon = arguments.single("epsilon", arguments.fraction("epsilon", epsilon))
        belief = self.belief if epsilon == 0 else self._end if epsilon == 1 else self._at(epsilon)
        return belief.require_posterior()

    @quiet
    def derivative(self, value: Hypothesis) -> Derivative:
        """How fast the ratio, the strength and the posterior density at `value` leave ε = 0."""
        if isinstance(value, Interval):
            return self._interval_derivative(value)
        each = np.vectorize(self._derivatives, otypes="ddd")
        return Derivative(
            *map(plain, each(self.belief.locate_hypothesis(hypotheses.points(value))))
        )

    def plot(self, ax: "Axes | None" = None, value: float | Interval | None = None) -> "Axes":
        """Draw the ratio at `value`, by default the estimate, against ε, with its tangent at 0."""
        from replicate.plots import plot_path

        return plot_path(self, ax, value)

    @property
    def rival(self) -> str:
        """q, in a few characters."""
        return "the other prior" if np.ndim(np.asarray(self.q, object)) else priors.label(self.q)

    def __repr__(self) -> str:
        return record(self, belief=repr(self.belief), part=repr(self.part))

    @abstractmethod
    def _at(self, epsilon: float) -> Belief:
        """For ε strictly between 0 and 1."""

    @abstractmethod
    def _ratio_derivative(self, u: float) -> float: ...

    @abstractmethod
    def _density_derivative(self, u: float) -> float: ...

    @abstractmethod
    def _probability_derivative(
        self, members: Intervals, log_weight: float = 0.0, before_data: bool = False
    ) -> float:
        """That of the posterior or the prior probability of a fixed set, times a weight."""

    @abstractmethod
    def _tilt(self, u: Real, log_weight: float = 0.0) -> Real:
        """That of log m(x|ψ), less a constant; times a weight that may be tiny."""

    def _content(self) -> tuple[object, ...]:
        return self.belief, self._end, self.part

    @cached_property
    def _whole(self) -> Belief | None:
        """The belief under q, if that is a prior on ψ and the nuisance parameters together."""
        nuisance = self.belief.nuisance
        return nuisance.update(self.q) if nuisance and nuisance.accepts(self.q) else None

    @property
    def _moving(self) -> Nuisance[Belief] | None:
        """The nuisance parameters, if their conditional prior moves."""
        return self.belief.nuisance if self._whole and self.part != "marginal" else None

    @cached_property
    def _end(self) -> Belief:
        if self._whole:
            return self._restricted(self._whole)
        if self.part == "conditional":
            raise ValueError(
                "part='conditional' needs a model with nuisance parameters, and for q a prior "
                "on the whole parameter"
            )
        return self.belief.under(priors.read_for(self.belief.coordinate, self.q, "q"))

    def _restricted(self, whole: Belief) -> Belief:
        """A belief under another whole prior, with the part that should not move put back."""
        if self.part == "marginal":
            return self.belief.under(whole.prior)
        return whole.under(self.belief.prior) if self.part == "conditional" else whole

    def _derivatives(self, u: float) -> tuple[float, float, float]:
        return self._ratio_derivative(u), self._strength_derivative(u), self._density_derivative(u)

    def _interval_derivative(self, interval: Interval) -> Derivative:
        """RB(H) = Π(H|x)/Π(H), by the quotient rule."""
        evidence = self.belief.evidence(interval)
        members = hypotheses.as_set(self.belief.coordinate, interval)
        log_weight = -float(evidence.log_prior_probability)
        top = self._probability_derivative(members, log_weight)
        log_ratio = float(self.belief.log_ratio(interval))  # which refuses a mere bound
        bottom = self._probability_derivative(members, log_weight + log_ratio, True)
        probability = self._probability_derivative(members)
        return Derivative(top - bottom, probability, probability)

    def _strength_derivative(self, u: float) -> float:
        """Proposition 4 and Appendix B, where A stays put; Proposition 7, corrected, where not."""
        higher = self.belief.likelihood.above_point(u)
        if not self._moving:
            return self._probability_derivative(~higher)
        if self.belief.discrete:
            return self._probability_derivative(~(higher | self._overtaking(u)))
        return self._probability_derivative(~higher) + self._boundary_flow(u, higher)

    def _overtaking(self, u: float) -> Intervals:
        """On a finite space, the points tied with u that rise above it as soon as ε > 0."""
        likelihood = self.belief.likelihood
        points = likelihood.turns
        tied = np.isclose(likelihood(points), likelihood(u), rtol=0, atol=TIE) & (points != u)
        if not tied.any():
            return Intervals.of_points(tied)
        lead = self._tilt(points) - self._tilt(u)
        later = self._at(1e-3).likelihood.above_point(u)  # decides a tie that holds to first order
        rises = np.where(np.abs(lead) > TIE, lead > 0, later.contains(points))
        rising = Intervals.of_points(tied & rises)
        if self.belief.posterior_measure.log_probability(rising) > -np.inf:
            raise DerivativeError(
                f"the strength has no derivative at value={self.belief.coordinate.back(u):g}: its "
                "ratio is tied with another value's, and q breaks the tie, so the strength jumps"
            )
        return rising

    def _boundary_flow(self, u: float, higher: Intervals) -> float:
        """Σ π(ψⱼ|x) {ℓ(ψ₀) − ℓ(ψⱼ)} / |(log RB)′(ψⱼ)| over A's other ends ψⱼ; ℓ is the tilt."""
        curve, posterior = self.belief.likelihood, self.belief.posterior_measure
        if np.isinf(u):  # RB is 0 there, and A is that one point
            return 0.0
        spread, turn = float(posterior.spread), curve.turns[np.abs(u - curve.turns).argmin()]
        flow, own_end = 0.0, 1e-3 * abs(u - turn)
        if abs(u - turn) < 1e-5 * spread:  # the next end is too near, so take the limit
            step, own_end = 1e-2 * spread, 1e-4 * spread
            bend = _slope(lambda v: _slope(curve, v, step), u, step)
            lead = _slope(self._tilt, u, step)
            on_it = abs(u - turn) < 1e-9 * spread
            pull = abs(lead) / bend if on_it else lead * np.sign(u - turn) / abs(bend)
            flow = scaled(posterior.log_pdf(u), 2 * pull)
        ends = np.ravel(np.c_[higher.lows, higher.highs][higher.lows < higher.highs])
        for end in ends[np.isfinite(ends) & (np.abs(ends - u) > own_end)]:
            step = 1e-3 * max(np.abs(end - curve.turns).min(), spread)
            log_weight = float(posterior.log_pdf(end) - np.log(abs(_slope(curve, end, step))))
            flow += float(self._tilt(u, log_weight) - self._tilt(end, log_weight))
        return scaled(0.0, flow)


def scaled(log_size: Real, factor: Real) -> float:
    """e^size · factor, where e^size alone might overflow."""
    if log_size == -np.inf:
        return 0.0
    remedy = "compare the log ratios of path.at(epsilon) instead"
    return float(np.sign(factor) * exp(log_size + np.log(np.abs(factor)), "the derivative", remedy))


def _slope(function: Function, u: Real, step: float) -> float:
    """A central difference of fourth order."""
    near, far = (function(u + k * step) - function(u - k * step) for k in (1, 2))
    return float(8 * near - far) / (12 * step)
