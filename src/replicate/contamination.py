"""Local robustness: paths from the prior π towards another, q, and derivatives along them.

On any path, let a(ψ) and b(ψ) be the derivatives at ε = 0 of the log posterior and log prior
densities, and ℓ = a − b. The ratio moves at RB·ℓ and the posterior density at π(ψ|x)·a. The
strength, the posterior probability of A = {RB ≤ RB(ψ₀)}, moves because the posterior does and
because the boundary of A does. Propositions 3 to 8 and both geometric results are special cases.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from replicate import arguments, priors
from replicate.belief import Belief
from replicate.display import record
from replicate.numerics.arrays import Function, Real, exp, plain, quiet
from replicate.numerics.levels import TIE, Table
from replicate.numerics.quadrature import DivergenceError
from replicate.numerics.scanning import Scanned
from replicate.numerics.special import log_difference, log_mix
from replicate.results import Derivative

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Part = Literal["both", "marginal", "conditional"]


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
        self._nuisance: Any = belief.nuisance
        self._whole = self._nuisance.read(q) if self._nuisance else None
        """q as a prior on ψ and the nuisance parameters, if the conditional prior moves."""
        if self._whole is not None:
            self._end = self._restricted(self._nuisance.update(self._whole))
            self._whole = None if part == "marginal" else self._whole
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
        return self.belief if epsilon == 0 else self._end if epsilon == 1 else self._at(epsilon)

    @quiet
    def derivative(self, value: Real) -> Derivative:
        """The Gâteaux derivatives of the ratio, the strength and the posterior density."""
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
    def _at(self, epsilon: float) -> Belief: ...

    @abstractmethod
    def _pointwise(self, u: Real) -> tuple[float, float]:
        """The derivatives of the ratio and of the posterior density."""

    @abstractmethod
    def _gain(self, members: Any) -> float:
        """The derivative of the posterior probability that ψ lies outside a fixed set."""

    @abstractmethod
    def _tilt(self, u: Real) -> Real:
        """ℓ, less a constant, when the conditional prior moves."""

    def _restricted(self, whole: Belief) -> Belief:
        """A belief under another whole prior, with the part that should not move put back."""
        if self.part == "marginal":
            return self.belief.reweighted(whole.prior)
        return whole.reweighted(self.belief.prior) if self.part == "conditional" else whole

    def _derivatives(self, u: Real) -> tuple[float, float, float]:
        ratio, density = self._pointwise(u)
        higher = self.belief.curve.above_point(u)
        strength = self._gain(higher)
        if self._whole is not None:
            strength += (
                self._tie_term(u) if self.belief.discrete else self._boundary_term(u, higher)
            )
        return ratio, strength, density

    def _tie_term(self, u: int) -> float:
        """On a finite space A stays as it is, unless the path breaks a tie."""
        belief = self.belief
        tied = np.abs(belief.curve.values - belief.curve(u)) <= TIE
        tilts = self._tilt(np.flatnonzero(tied & belief.posterior.support.mask))
        if not np.allclose(tilts, self._tilt(u), rtol=TIE, atol=TIE):
            raise DerivativeError(
                f"the strength has no derivative at value={belief.scale.back(u):g}: its ratio is "
                "tied with another value's, and q breaks the tie, so the strength jumps"
            )
        return 0.0

    def _boundary_term(self, u: float, higher: Any) -> float:
        """The posterior probability that crosses the other ends of A as they move."""
        belief, curve = self.belief, self.belief.curve
        ends = np.ravel([pair for pair in higher.pairs if pair[0] < pair[1]])
        nearest = min(abs(u - turn) for turn in curve.turns)
        if nearest < 1e-5 * belief.posterior.spread:
            if (
                abs(_slope(self._tilt, u, 0.01 * belief.posterior.spread) * belief.posterior.spread)
                < 1e-7
            ):
                return 0.0
            raise DerivativeError(
                f"the strength has no derivative at value={belief.scale.back(u):g}: the ratio "
                "turns there and q moves the turning point, so the strength has a corner"
            )
        total = 0.0
        for end in ends[np.isfinite(ends) & (np.abs(ends - u) > 1e-3 * nearest)]:
            step = 1e-3 * min(abs(end - turn) for turn in curve.turns)
            weight = belief.posterior.log_pdf(end) - np.log(abs(_slope(curve, end, step)))
            total += _scaled(weight, self._tilt(u) - self._tilt(end))
        return total


class DerivativeError(ValueError, ArithmeticError):
    """The derivative asked for does not exist."""


class LinearContamination(Contamination):
    """The priors (1 − ε)π + εq."""

    @property
    def _log_rho(self) -> float:
        """log m_Q(x)/m(x)."""
        return float(self._end.log_marginal - self.belief.log_marginal)

    def _at(self, epsilon: float) -> Belief:
        start, end, log_odds = self.belief, self._end, np.log(epsilon) - np.log1p(-epsilon)
        prior = start.prior.mixed(end.prior, log_odds)
        if self._whole is None:
            return start.reweighted(prior)
        posterior = start.posterior.mixed(end.posterior, log_odds + self._log_rho)

        def log_ratio(u: Real) -> Real:
            weight = np.nan_to_num(log_odds + self._log_quotient(u), nan=0, posinf=1e300)
            own = start.curve(u) + start.lift - np.logaddexp(0, weight)
            other = end.curve(u) + end.lift + self._log_rho - np.logaddexp(0, -weight)
            return np.logaddexp(own, other) - log_mix(epsilon, 0, self._log_rho)

        curve: Table | Scanned
        if start.discrete:
            curve = Table(log_ratio(np.arange(len(start.curve.values))))
        else:
            marks = [start.curve, end.curve, prior, posterior]
            curve = Scanned.around(log_ratio, np.concatenate([each.landmarks for each in marks]))
        log_marginal = start.log_marginal + log_mix(epsilon, 0, self._log_rho)
        changes = {"prior": prior, "posterior": posterior, "log_marginal": log_marginal}
        return replace(start, curve=curve, lift=0.0, nuisance=None, **changes)

    def _log_quotient(self, u: Real) -> Real:
        """log q(ψ)/π(ψ)."""
        return self._end.prior.log_pdf(u) - self.belief.prior.log_pdf(u)

    def _log_change(self, u: Real) -> Real:
        """log m_Q(x|ψ)/m(x|ψ)."""
        start, end = self.belief, self._end
        return (end.curve(u) + end.lift + self._log_rho) - (start.curve(u) + start.lift)

    def _tilt(self, u: Real) -> Real:
        return np.exp(self._log_quotient(u)) * np.expm1(self._log_change(u))

    def _pointwise(self, u: Real) -> tuple[float, float]:
        start, end, log_rho = self.belief, self._end, self._log_rho
        log_ratio = start.curve(u) + start.lift
        ratio = _minus(log_ratio, log_ratio + log_rho)
        if self._whole is not None and start.prior.log_pdf(u) > -np.inf:
            weight = self._log_quotient(u)
            ratio += _minus(weight + log_rho + end.curve(u) + end.lift, weight + log_ratio)
        densities = (log_rho + start.log_density(each.posterior, u) for each in (end, start))
        return ratio, _minus(*densities)

    def _gain(self, members: Any) -> float:
        """ρ{Q(A|x) − Π(A|x)}, from A or its complement, whichever is smaller."""
        posteriors = self._end.posterior, self.belief.posterior
        logs = [members.log_mass_outside(each) for each in posteriors]
        if min(logs) > -0.01:
            logs = [members.log_mass(each) for each in reversed(posteriors)]
        return _minus(logs[0] + self._log_rho, logs[1] + self._log_rho)


class GeometricContamination(Contamination):
    """The priors proportional to π^(1 − ε) q^ε."""

    def _at(self, epsilon: float) -> Belief:
        if self._whole is None:
            return self.belief.reweighted(self.belief.prior.towards(self._end.prior, epsilon))
        return self._restricted(self._nuisance.update(self._nuisance.towards(self._whole, epsilon)))

    @cached_property
    def _scores(self) -> tuple[Function, Function]:
        """b and a, each less a constant: the prior and posterior mean of log(q/π) given ψ."""
        start, end = self.belief, self._end
        if self._whole is None:
            if (start.prior.support & ~end.prior.support).log_mass(start.prior) > -np.inf:
                raise DerivativeError(VANISHES)
            quotient = lambda u: end.prior.log_pdf(u) - start.prior.log_pdf(u)  # noqa: E731
            return quotient, quotient
        before, after = self._nuisance.expected_log_quotient(self._whole)
        if self.part == "conditional":
            return np.zeros_like, lambda u: after(u) - before(u)
        return before, after

    @cached_property
    def _means(self) -> tuple[float, float]:
        before, after = self._scores
        try:
            means = self.belief.prior.expect(before), self.belief.posterior.expect(after)
        except DivergenceError:
            raise DerivativeError(
                "the geometric path has no derivative: log(q/π) has no finite mean under the "
                "prior, because q vanishes, or has far lighter tails, where the prior does not"
            ) from None
        return means

    def _tilt(self, u: Real) -> Real:
        before, after = self._scores
        return after(u) - before(u)

    def _pointwise(self, u: Real) -> tuple[float, float]:
        belief, (prior_mean, posterior_mean) = self.belief, self._means
        log_ratio, log_density = (
            belief.curve(u) + belief.lift,
            belief.log_density(belief.posterior, u),
        )
        tilt = 0.0 if self._whole is None else self._tilt(u)
        ratio = _scaled(log_ratio, tilt + prior_mean - posterior_mean)
        score = self._scores[1](u if belief.discrete else np.clip(u, -1e100, 1e100))
        return ratio, _scaled(log_density, score - posterior_mean)

    def _gain(self, members: Any) -> float:
        """The posterior covariance of the score with lying outside, from the less likely side."""
        posterior, sign, side = self.belief.posterior, 1, ~members
        log_mass = members.log_mass_outside(posterior)
        if log_mass > np.log(0.5):
            sign, side, log_mass = -1, members, members.log_mass(posterior)
        if log_mass < -2000:
            return 0.0
        return sign * _scaled(log_mass, posterior.expect(self._scores[1], side) - self._means[1])


VANISHES = (
    "the geometric path has no derivative, because q vanishes where the prior does not and the "
    "path jumps at ε = 0: give a q that is positive on the prior's support"
)
_TOO_LARGE = "compare the log ratios of path.at(epsilon) instead"


def _minus(log_first: float, log_second: float) -> float:
    """e^first − e^second."""
    size = log_difference(max(log_first, log_second), min(log_first, log_second))
    return float(exp(size, "the derivative", _TOO_LARGE) * (1 if log_first >= log_second else -1))


def _scaled(log_size: float, factor: float) -> float:
    """e^size · factor."""
    if log_size == -np.inf:
        return 0.0
    return float(
        np.sign(factor) * exp(log_size + np.log(abs(factor)), "the derivative", _TOO_LARGE)
    )


def _slope(function: Function, u: float, step: float) -> float:
    return float(function(u + step * np.array([-2, -1, 1, 2])) @ [1, -8, 8, -1] / (12 * step))
