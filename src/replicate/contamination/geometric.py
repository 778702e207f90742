"""Geometric contamination (the second paper)."""

from functools import cached_property
from typing import Any

import numpy as np

from replicate.belief import END_OF_LINE, Belief
from replicate.contamination.path import Contamination, DerivativeError, scaled
from replicate.numerics.arrays import Function, Real
from replicate.numerics.quadrature import DivergenceError

NEGLIGIBLE = -2000
"""A log weight that no score can lift into floating point."""


class GeometricContamination(Contamination):
    """The priors proportional to π^(1 − ε) q^ε.

    With L = log(q/π), a = E_post[L|ψ] − E_post L and b = E_prior[L|ψ] − E_prior L.
    """

    def _at(self, epsilon: float) -> Belief:
        if self._whole is None:
            return self.belief.reweighted(self.belief.prior.towards(self._end.prior, epsilon))
        return self._restricted(self._nuisance.update(self._nuisance.towards(self._whole, epsilon)))

    def _pointwise(self, u: Real) -> tuple[float, float]:
        belief, (prior_mean, posterior_mean) = self.belief, self._means
        tilt = 0.0 if self._whole is None else self._tilt(u)
        ratio = scaled(belief.curve(u) + belief.lift, tilt + prior_mean - posterior_mean)
        log_density = belief.log_density(belief.posterior, u)
        score = self._scores[1](np.sign(u) * END_OF_LINE if np.isinf(u) else u)
        if np.isinf(u) and log_density > -700 and not abs(score) < END_OF_LINE * 1e-4:
            raise DerivativeError(
                f"the posterior density has no derivative at value={belief.scale.back(u):g}: q/π "
                "is 0 or infinite at this end of the space, so the density there jumps"
            )
        return ratio, scaled(log_density, score - posterior_mean)

    def _gain(self, members: Any) -> float:
        """The posterior covariance of L with lying outside, from the less probable side."""
        posterior, sign, side = self.belief.posterior, 1, ~members
        log_mass = members.log_mass_outside(posterior)
        if log_mass > np.log(0.5):
            sign, side, log_mass = -1, members, members.log_mass(posterior)
        if log_mass < NEGLIGIBLE:
            return 0.0
        return sign * scaled(log_mass, posterior.expect(self._scores[1], side) - self._means[1])

    def _tilt(self, u: Real, log_weight: float = 0.0) -> Real:
        before, after = self._scores
        return np.exp(log_weight) * (after(u) - before(u)) if log_weight > NEGLIGIBLE else 0.0

    @cached_property
    def _scores(self) -> tuple[Function, Function]:
        """E_prior[L|ψ] and E_post[L|ψ]."""
        prior, q = self.belief.prior, self._end.prior
        if self._whole is not None:
            before, after = self._nuisance.expected_log_quotient(self._whole)
            if self.part == "both":
                return before, after
            # 0 · before, not 0, so that a q that vanishes is still noticed.
            return lambda u: 0 * before(u), lambda u: after(u) - before(u)
        if (prior.support & ~q.support).log_mass(prior) > -np.inf:
            raise DerivativeError(
                "the geometric path has no derivative, because q vanishes where the prior does "
                "not and the path jumps at ε = 0: give a q that is positive wherever the prior is"
            )

        def log_quotient(u: Real) -> Real:
            return q.log_pdf(u) - prior.log_pdf(u)

        return log_quotient, log_quotient

    @cached_property
    def _means(self) -> tuple[float, float]:
        """E_prior L and E_post L."""
        before, after = self._scores
        try:
            return self.belief.prior.expect(before), self.belief.posterior.expect(after)
        except DivergenceError:
            raise DerivativeError(
                "the geometric path has no derivative: log(q/π) has no finite mean under the "
                "prior, because q vanishes where the prior does not, or has far lighter tails"
            ) from None
