"""What every path from the prior π towards another, q, has in common.

Let a(ψ) and b(ψ) be the derivatives at ε = 0 of the log posterior and log prior densities, and
ℓ = a − b. The ratio moves at RB·ℓ and the posterior density at π(ψ|x)·a. The strength, the
posterior probability of A = {RB ≤ RB(ψ₀)}, moves because the posterior does and because the
boundary of A does. Propositions 3 to 8 and both geometric results are special cases.
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np

from replicate import arguments, priors
from replicate.belief import Belief, Nuisance
from replicate.display import record
from replicate.numerics.arrays import Function, Real, exp, plain, quiet
from replicate.numerics.levels import TIE
from replicate.numerics.sets import Intervals, Subset
from replicate.results import Derivative

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Part = Literal["both", "marginal", "conditional"]


class DerivativeError(ValueError, ArithmeticError):
    """The derivative asked for does not exist."""


class Contamination(ABC):
    """A path of priors from π at ε = 0 to q at ε = 1.

    q is a prior of the model, or a distribution of ψ alone. With nuisance parameters, `part`
    says what moves: the marginal prior of ψ, the conditional prior given ψ, or both.
    """

    @quiet
    def __init__(self, belief: Belief, q: Any, part: Part = "both") -> None:
        if not isinstance(belief, Belief):
            raise ValueError(f"belief={belief!r:.60} is not a Belief: give model.update(prior)")
        if part not in ("both", "marginal", "conditional"):
            raise ValueError(f"part={part!r} is unknown: give 'both', 'marginal' or 'conditional'")
        belief.require_single("contamination")
        self.belief, self.q, self.part = belief, q, part
        self._nuisance = cast(Nuisance, belief.nuisance)
        whole = None if belief.nuisance is None else self._nuisance.read(q)
        self._whole = None if part == "marginal" else whole
        """q as a prior on ψ and the nuisance parameters, if the conditional prior moves."""
        if whole is not None:
            self._end = self._restricted(self._nuisance.update(whole))
        elif part == "conditional":
            raise ValueError(
                "part='conditional' needs a model with nuisance parameters, and for q a prior "
                "on the whole parameter"
            )
        else:
            self._end = belief.reweighted(priors.read(q, belief.scale, "q"))
        self._end.require_single("contamination")

    @quiet
    def at(self, epsilon: float) -> Belief:
        """The exact belief under the contaminated prior."""
        epsilon = arguments.single("epsilon", arguments.fraction("epsilon", epsilon))
        belief = self.belief if epsilon == 0 else self._end if epsilon == 1 else self._at(epsilon)
        belief.require_posterior()
        return belief

    @quiet
    def derivative(self, value: Real) -> Derivative:
        """The derivatives of the ratio, its strength and the posterior density, as ε ↓ 0."""
        u = self.belief.locate_hypothesis(value)
        if not isinstance(u, np.ndarray):
            return Derivative(*map(plain, self._derivatives(u)))
        return Derivative(*map(plain, np.vectorize(self._derivatives, otypes="ddd")(u)))

    def plot(self, ax: "Axes | None" = None, value: float | None = None) -> "Axes":
        """Draw RB(value) against ε, with its tangent at 0."""
        from replicate.plots import plot_path

        return plot_path(self, ax, value)

    def __repr__(self) -> str:
        return record(self, belief=repr(self.belief), part=repr(self.part))

    @abstractmethod
    def _at(self, epsilon: float) -> Belief:
        """For ε strictly between 0 and 1."""

    @abstractmethod
    def _pointwise(self, u: Real) -> tuple[float, float]:
        """The derivatives of the ratio and of the posterior density."""

    @abstractmethod
    def _gain(self, members: Any) -> float:
        """The derivative of the posterior probability that ψ lies outside a fixed set."""

    @abstractmethod
    def _tilt(self, u: Real, log_weight: float = 0.0) -> Real:
        """ℓ, less a constant, when the conditional prior moves; times a weight that may be tiny."""

    def _restricted(self, whole: Belief) -> Belief:
        """A belief under another whole prior, with the part that should not move put back."""
        if self.part == "marginal":
            return self.belief.reweighted(whole.prior)
        return whole.reweighted(self.belief.prior) if self.part == "conditional" else whole

    def _derivatives(self, u: Real) -> tuple[float, float, float]:
        ratio, density = self._pointwise(u)
        higher = self.belief.curve.above_point(u)
        if self._whole is None:  # RB keeps its shape, so A stays where it is
            strength = self._gain(higher)
        elif self.belief.discrete:
            strength = self._gain(Subset(higher.mask | self._overtaking(u)))
        else:
            strength = self._gain(higher) + self._boundary_flow(u, higher)
        return ratio, strength, density

    def _overtaking(self, u: int) -> Real:
        """On a finite space, the points tied with u that rise above it as soon as ε > 0."""
        belief, points = self.belief, np.arange(len(self.belief.curve.values))
        tied = np.isclose(belief.curve.values, belief.curve(u), rtol=0, atol=TIE) & (points != u)
        if not tied.any():
            return tied
        lead = self._tilt(points) - self._tilt(u)
        later = self._at(1e-3).curve.above_point(u).mask  # decides a tie that holds to first order
        rising = tied & np.where(np.abs(lead) > TIE, lead > 0, later)
        if Subset(rising).log_mass(belief.posterior) > -np.inf:
            raise DerivativeError(
                f"the strength has no derivative at value={belief.scale.back(u):g}: its ratio is "
                "tied with another value's, and q breaks the tie, so the strength jumps"
            )
        return rising

    def _boundary_flow(self, u: float, higher: Intervals) -> float:
        """The posterior probability that crosses the other ends of A as they move."""
        curve, posterior = self.belief.curve, self.belief.posterior
        if np.isinf(u):  # RB is 0 there, and A is that one point
            return 0.0
        turn = min(curve.turns, key=lambda turn: abs(u - turn))
        flow, own_end = 0.0, 1e-3 * abs(u - turn)
        if abs(u - turn) < 1e-5 * posterior.spread:  # the next end is too near, so take the limit
            step, own_end = 1e-2 * posterior.spread, 1e-4 * posterior.spread
            bend = _slope(lambda v: _slope(curve, v, step), u, step)
            lead = _slope(self._tilt, u, step)
            on_it = abs(u - turn) < 1e-9 * posterior.spread
            pull = abs(lead) / bend if on_it else lead * np.sign(u - turn) / abs(bend)
            flow = scaled(posterior.log_pdf(u), 2 * pull)
        ends = np.ravel([pair for pair in higher.pairs if pair[0] < pair[1]])
        for end in ends[np.isfinite(ends) & (np.abs(ends - u) > own_end)]:
            step = 1e-3 * max(min(abs(end - turn) for turn in curve.turns), posterior.spread)
            log_weight = posterior.log_pdf(end) - np.log(abs(_slope(curve, end, step)))
            flow += self._tilt(u, log_weight) - self._tilt(end, log_weight)
        return scaled(0.0, flow)


def scaled(log_size: float, factor: float) -> float:
    """e^size · factor, where e^size alone might overflow."""
    if log_size == -np.inf:
        return 0.0
    remedy = "compare the log ratios of path.at(epsilon) instead"
    return float(np.sign(factor) * exp(log_size + np.log(abs(factor)), "the derivative", remedy))


def _slope(function: Function, u: Real, step: float) -> Real:
    """A central difference of fourth order."""
    near, far = (function(u + k * step) - function(u - k * step) for k in (1, 2))
    return (8 * near - far) / (12 * step)
