"""ε-contamination (Section 4 and Proposition 8). Throughout, ρ is m_Q(x)/m(x)."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy import special

from replicate import formulas
from replicate.core.distributions.mixture import Mixture
from replicate.core.distributions.tabulated import on
from replicate.core.inference.belief import Belief
from replicate.core.inference.ratio import ExactRatio
from replicate.core.numerics.arrays import Real
from replicate.core.numerics.curves import Curve, Heights
from replicate.core.numerics.multimodal import Multimodal
from replicate.core.numerics.sets import Intervals
from replicate.core.robustness.path import Contamination


class LinearContamination(Contamination):
    """The priors (1 − ε)π + εq, which mix another prior q into yours, π.

    Parameters
    ----------
    belief : Belief
        The belief under π.
    q : prior
        A prior of the model, or a distribution of the parameter alone.
    part : {"both", "marginal", "conditional"}
        With nuisance parameters, what moves: the marginal prior of the parameter, the prior of
        the others given it, or both.

    Examples
    --------
    >>> belief = rb.NormalLocation(n=20, mean=0.2591, sd=1).update(stats.norm(0.5, 1))
    >>> path = rb.LinearContamination(belief, stats.norm(1, 1))
    >>> path.at(0.1).evidence(0)
    Evidence(value=0, ratio=2.459, strength=0.2362)
    >>> path.derivative(0)
    Derivative(ratio=0.5018, strength=0.004315, posterior_density=-0.08837)
    """

    kind = "linear"

    def _at(self, epsilon: float) -> Belief:
        """The posterior is a mixture too, in which the odds of q have been multiplied by ρ."""
        start, end, log_odds = self.belief.u_ratio, self._end.u_ratio, float(special.logit(epsilon))
        prior = Mixture([start.stated_prior, end.stated_prior], [1 - epsilon, epsilon])
        if not self._moving_nuisance:
            return self.belief.under(prior)
        coordinate, function = start.coordinate, partial(self._log_likelihood, log_odds)
        log_weights = special.log_expit(np.array([-1, 1]) * (log_odds + self._log_rho))
        posterior = on(coordinate, Mixture.from_logs([start.posterior, end.posterior], log_weights))
        likelihood: Curve
        if coordinate.discrete:
            likelihood = Heights(np.asarray(function(start.likelihood.turns)))
        else:
            marks = [start.likelihood.breakpoints, end.likelihood.breakpoints]
            marks += [on(coordinate, prior).u_breakpoints, posterior.u_breakpoints]
            likelihood = Multimodal.around(function, np.concatenate(marks))
        log_marginal = -formulas.log_contaminated_ratio(0.0, self._log_rho, epsilon)
        ratio = ExactRatio(prior, coordinate, likelihood, (posterior, log_marginal))
        return replace(self.belief, u_ratio=ratio, model_prior=None, nuisance=None)

    def _ratio_derivative(self, u: float) -> Real:
        """Proposition 3, 6 or 8, by which part of the prior moves."""
        log_rb, log_rho = self.belief.u_ratio(u), self._log_rho
        if not self._moving_nuisance or np.isinf(u):
            return formulas.ratio_derivative(log_rb, log_rho)
        if self.part == "conditional":
            return formulas.conditional_ratio_derivative(log_rb, self._end.u_ratio(u), log_rho)
        return formulas.whole_ratio_derivative(
            log_rb, self._end.u_ratio(u), log_rho, self._log_w(u)
        )

    def _density_derivative(self, u: float) -> Real:
        log_q, log_pi = (each.posterior.u_log_density_of_x(u) for each in (self._end, self.belief))
        return formulas.density_derivative(self._log_rho, log_q, log_pi)

    def _probability_derivative(
        self, members: Intervals, log_factor: float = 0.0, before_data: bool = False
    ) -> float:
        """Proposition 4, from the complement of the set if both its probabilities are near 1."""
        q, pi, log_rho = self._end.posterior, self.belief.posterior, self._log_rho
        if before_data:
            q, pi, log_rho = self._end.u_ratio.prior, self.belief.u_ratio.prior, 0.0
        first, second = q.u_log_probability(members), pi.u_log_probability(members)
        if min(float(first), float(second)) > -0.01:
            first, second = pi.u_log_probability(~members), q.u_log_probability(~members)
        return float(formulas.strength_derivative(log_factor + log_rho, first, second))

    def _likelihood_derivative(self, u: Real, log_factor: float = 0.0) -> Real:
        """On this path it is w(ρ RB_Q / RB − 1)."""
        log_gain = self._log_rho + self._end.u_ratio(u) - self.belief.u_ratio(u)
        log_size = log_factor + self._log_w(u) + formulas.log_distance(log_gain, 0.0)
        return formulas.exp_times(log_size, np.sign(log_gain))

    def _log_likelihood(self, log_odds: float, u: Real) -> Real:
        """The log of m(x|ψ)/m(x) when π and q are mixed, at these prior log odds on q."""
        given_psi = np.nan_to_num(log_odds + self._log_w(u), nan=0, posinf=1e300)
        log_weights = special.log_expit(-given_psi), special.log_expit(given_psi)
        own, other = self.belief.u_ratio(u), self._log_rho + self._end.u_ratio(u)
        return np.asarray(formulas.log_mixture(log_weights, (own, other)))

    def _log_w(self, u: Real) -> Real:
        """The log of w = q(ψ)/π(ψ)."""
        return self._end.u_ratio.prior.u_logpdf(u) - self.belief.u_ratio.prior.u_logpdf(u)

    @cached_property
    def _log_rho(self) -> float:
        """The log of ρ = m_Q(x)/m(x), where Q is the prior at the end of the path."""
        log_marginal = self._end.u_ratio.log_marginal
        if self._moving_nuisance and self._under_whole_q:
            # The model compares the whole priors. Add the effect of any part that was put back.
            put_back = log_marginal - self._under_whole_q.u_ratio.log_marginal
            return self._moving_nuisance.log_marginal_ratio(self.q) + float(put_back)
        return float(log_marginal - self.belief.u_ratio.log_marginal)
