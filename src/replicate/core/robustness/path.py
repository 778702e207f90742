"""What every path from the prior π towards another, q, has in common.

The strength is the posterior probability of A = {RB ≤ RB(ψ₀)}. It moves because the posterior
does and, if the conditional prior given ψ moves too, because the boundary of A does.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from replicate import formulas
from replicate.core import arguments
from replicate.core.display import record
from replicate.core.distributions import priors
from replicate.core.inference import hypotheses
from replicate.core.inference.belief import Belief
from replicate.core.inference.model import Nuisance
from replicate.core.inference.results import Derivative, Hypothesis, Interval
from replicate.core.numerics.arrays import Function, Real, plain, quiet
from replicate.core.numerics.curves import TIE
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.values import Value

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
        self.belief.u_ratio.require_single("contamination")
        self._end.u_ratio.require_single("contamination")

    @quiet
    def at(self, epsilon: float) -> Belief:
        """The exact `Belief` when q has the weight `epsilon`, from 0 to 1."""
        epsilon = arguments.single("epsilon", arguments.fraction("epsilon", epsilon))
        belief = self.belief if epsilon == 0 else self._end if epsilon == 1 else self._at(epsilon)
        belief.u_ratio.require_posterior()
        return belief

    @quiet
    def derivative(self, value: Hypothesis) -> Derivative:
        """How fast the ratio, the strength and the posterior density at `value` leave ε = 0."""
        if isinstance(value, Interval):
            return self._interval_derivative(value)
        each = np.vectorize(self._derivatives, otypes="ddd")
        u = self.belief.u_ratio.locate_hypothesis(self.belief.in_space(hypotheses.points(value)))
        return Derivative(*map(_finite, each(u)))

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
        """The belief at an ε strictly between 0 and 1."""

    @abstractmethod
    def _ratio_derivative(self, u: float) -> Real: ...

    @abstractmethod
    def _density_derivative(self, u: float) -> Real: ...

    @abstractmethod
    def _probability_derivative(
        self, members: Intervals, log_factor: float = 0.0, before_data: bool = False
    ) -> float:
        """The derivative in ε of a fixed set's posterior or prior probability, times a factor."""

    @abstractmethod
    def _likelihood_derivative(self, u: Real, log_factor: float = 0.0) -> Real:
        """The derivative in ε of log m(x|ψ), up to a constant, times a factor that may be tiny."""

    def _content(self) -> tuple[object, ...]:
        return self.belief, self._end, self.part

    @cached_property
    def _under_whole_q(self) -> Belief | None:
        """The belief under q, if that is a prior on ψ and the nuisance parameters together."""
        nuisance = self.belief.nuisance
        return nuisance.update(self.q) if nuisance and nuisance.accepts(self.q) else None

    @property
    def _moving_nuisance(self) -> Nuisance | None:
        """The model's nuisance parameters, if their prior given ψ moves along the path."""
        return self.belief.nuisance if self._under_whole_q and self.part != "marginal" else None

    @cached_property
    def _end(self) -> Belief:
        """The belief at ε = 1."""
        if self._under_whole_q:
            return self._with_fixed_part_restored(self._under_whole_q)
        if self.part == "conditional":
            raise ValueError(
                "part='conditional' needs a model with nuisance parameters, and for q a prior "
                "on the whole parameter"
            )
        return self.belief.under(priors.read_for(self.belief.u_ratio.coordinate, self.q, "q"))

    def _with_fixed_part_restored(self, whole: Belief) -> Belief:
        """A belief under another whole prior, with the part that should not move put back."""
        if self.part == "marginal":
            return self.belief.under(whole.prior)
        return whole.under(self.belief.prior) if self.part == "conditional" else whole

    def _derivatives(self, u: float) -> tuple[Real, Real, Real]:
        return self._ratio_derivative(u), self._strength_derivative(u), self._density_derivative(u)

    def _interval_derivative(self, interval: Interval) -> Derivative:
        """The derivative of RB(H) = Π(H|x)/Π(H) follows from the quotient rule."""
        evidence = self.belief.evidence(interval)
        members = hypotheses.as_set(self.belief.u_ratio.coordinate, interval)
        log_factor = -float(evidence.log_prior_probability)
        top = self._probability_derivative(members, log_factor)
        log_ratio = float(self.belief.log_ratio(interval))  # which refuses a mere bound
        bottom = self._probability_derivative(members, log_factor + log_ratio, True)
        probability = self._probability_derivative(members)
        return Derivative(*map(_finite, (top - bottom, probability, probability)))

    def _strength_derivative(self, u: float) -> float:
        """Proposition 4 and Appendix B, where A stays put; Proposition 7, corrected, where not."""
        higher = self.belief.u_ratio.likelihood.above_point(u)
        if not self._moving_nuisance:
            return self._probability_derivative(~higher)
        if self.belief.discrete:
            return self._probability_derivative(~(higher | self._overtaking(u)))
        fixed = self._probability_derivative(~higher)
        if np.isinf(u):  # RB is 0 there, and A is that one point
            return fixed
        flow_beside, too_near = self._flow_beside_a_turn(u)
        boundaries, growth = self._boundaries(u, higher, too_near), self._likelihood_derivative
        return flow_beside + formulas.conditional_strength_derivative(fixed, u, boundaries, growth)

    def _overtaking(self, u: float) -> Intervals:
        """On a finite space, the points tied with u that rise above it as soon as ε > 0."""
        likelihood = self.belief.u_ratio.likelihood
        points = likelihood.turns
        tied = np.isclose(likelihood(points), likelihood(u), rtol=0, atol=TIE) & (points != u)
        if not tied.any():
            return Intervals.of_points(tied)
        lead = self._likelihood_derivative(points) - self._likelihood_derivative(u)
        # A small step decides a tie that holds to first order.
        later = self._at(1e-3).u_ratio.likelihood.above_point(u)
        rises = np.where(np.abs(lead) > TIE, lead > 0, later.contains(points))
        rising = Intervals.of_points(tied & rises)
        if self.belief.posterior.u_log_probability(rising) > -np.inf:
            value = self.belief.u_ratio.coordinate.back(u)
            raise DerivativeError(
                f"the strength has no derivative at value={value:g}: its ratio is tied with "
                "another value's, and q breaks the tie, so the strength jumps"
            )
        return rising

    def _flow_beside_a_turn(self, u: float) -> tuple[float, float]:
        """Proposition 7's term for a boundary too near ψ₀ to resolve, and how near that is.

        There is one if ψ₀ is at or beside a peak or a trough of RB, and its term is then a limit.
        """
        curve, posterior = self.belief.u_ratio.likelihood, self.belief.posterior
        spread, turn = float(posterior.u_spread), curve.turns[np.abs(u - curve.turns).argmin()]
        if abs(u - turn) >= 1e-5 * spread:
            return 0.0, 1e-3 * abs(u - turn)
        step = 1e-2 * spread
        bend = _slope(lambda v: _slope(curve, v, step), u, step)
        lead = _slope(self._likelihood_derivative, u, step)
        on_it = abs(u - turn) < 1e-9 * spread
        pull = abs(lead) / bend if on_it else lead * np.sign(u - turn) / abs(bend)
        return float(formulas.exp_times(posterior.u_logpdf(u), 2 * pull)), 1e-4 * spread

    def _boundaries(self, u: float, higher: Intervals, too_near: float) -> list[formulas.Boundary]:
        """The ends of the set where RB is higher than at u, other than those too near u."""
        curve, posterior = self.belief.u_ratio.likelihood, self.belief.posterior
        ends, found = np.ravel(np.c_[higher.lows, higher.highs][higher.lows < higher.highs]), []
        for end in ends[np.isfinite(ends) & (np.abs(ends - u) > too_near)]:
            step = 1e-3 * max(np.abs(end - curve.turns).min(), float(posterior.u_spread))
            found.append(formulas.Boundary(end, posterior.u_logpdf(end), _slope(curve, end, step)))
        return found


def _finite(derivative: Real) -> Real:
    """A derivative as the user gets it. One that overflowed is an error."""
    if np.isinf(derivative).any():
        raise OverflowError(
            "the derivative is too large for floating point: compare the log ratios of "
            "path.at(epsilon) instead"
        )
    return plain(derivative)


def _slope(function: Function, u: Real, step: float) -> float:
    """A central difference of fourth order."""
    near, far = (function(u + k * step) - function(u - k * step) for k in (1, 2))
    return float(8 * near - far) / (12 * step)
