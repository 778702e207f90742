"""ε-contamination (Section 4 and Proposition 8). Throughout, ρ is m_Q(x)/m(x)."""

from functools import cached_property, partial

import numpy as np

from replicate._numerics.arrays import Real
from replicate._numerics.levels import Curve, Table
from replicate._numerics.mixtures import mix
from replicate._numerics.multimodal import Multimodal
from replicate._numerics.sets import Intervals
from replicate._numerics.special import log_distance
from replicate.distributions.base import log_density
from replicate.distributions.mixture import Mixture
from replicate.inference.belief import Belief
from replicate.inference.bounds import log_contaminated_ratio, log_odds_of
from replicate.robustness.path import Contamination, scaled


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
        """(4). The posterior is a mixture too, in which the odds of q are multiplied by ρ."""
        start, end, log_odds = self.belief, self._end, float(log_odds_of(epsilon))
        prior = Mixture([start.prior, end.prior], [1 - epsilon, epsilon])
        if not self._moving:
            return start.under(prior)
        odds = np.array([1, -1]) * (log_odds + self._log_rho)
        posterior = mix([start.posterior_measure, end.posterior_measure], -np.logaddexp(0, odds))
        function = partial(self._log_likelihood, log_odds)
        likelihood: Curve
        if start.discrete:
            likelihood = Table(np.asarray(function(start.likelihood.turns)))
        else:
            parts = start.likelihood, end.likelihood, prior.on(start.coordinate), posterior
            likelihood = Multimodal.around(function, np.concatenate([p.breakpoints for p in parts]))
        update = posterior, -log_contaminated_ratio(0.0, self._log_rho, epsilon)
        return Belief(
            start.model, start.parameter, prior, start.coordinate, likelihood, known_update=update
        )

    def _ratio_derivative(self, u: float) -> float:
        """Proposition 3, RB(1 − ρ), plus w(ρ RB_Q − RB) if the conditional prior moves.

        Here w = q(ψ)/π(ψ). The sum is Proposition 8 corrected, and for w = 1 Proposition 6.
        """
        log_rb, log_rho = self.belief.log_ratio_at(u), self._log_rho
        derivative = _minus(log_rb, log_rb + log_rho)
        if self._moving and np.isfinite(u):
            log_w, log_rb_q = self._log_w(u), self._end.log_ratio_at(u)
            derivative += _minus(log_w + log_rho + log_rb_q, log_w + log_rb)
        return derivative

    def _density_derivative(self, u: float) -> float:
        """Proposition 5: ρ{q(ψ|x) − π(ψ|x)}."""
        log_q, log_pi = (
            log_density(each.posterior_measure, each.coordinate, u)
            for each in (self._end, self.belief)
        )
        return _minus(self._log_rho + log_q, self._log_rho + log_pi)

    def _probability_derivative(
        self, members: Intervals, log_weight: float = 0.0, before_data: bool = False
    ) -> float:
        """Proposition 4: ρ{Q(A|x) − Π(A|x)}, from the complement of A if both are close to 1."""
        q, pi = self._end.posterior_measure, self.belief.posterior_measure
        if before_data:
            q, pi = self._end.prior_measure, self.belief.prior_measure
        first, second = q.log_probability(members), pi.log_probability(members)
        if min(float(first), float(second)) > -0.01:
            first, second = pi.log_probability(~members), q.log_probability(~members)
        log_factor = log_weight + (0.0 if before_data else self._log_rho)
        return _minus(log_factor + first, log_factor + second)

    def _tilt(self, u: Real, log_weight: float = 0.0) -> Real:
        """w(ρ RB_Q / RB − 1)."""
        gain = self._log_rho + self._end.log_ratio_at(u) - self.belief.log_ratio_at(u)
        return np.sign(gain) * np.exp(log_weight + self._log_w(u) + log_distance(gain, 0.0))

    def _log_likelihood(self, log_odds: float, u: Real) -> Real:
        """m(x|ψ) and m_Q(x|ψ), each over m(x), mixed by the odds of q given ψ."""
        odds = np.nan_to_num(log_odds + self._log_w(u), nan=0, posinf=1e300)
        own, other = self.belief.log_ratio_at(u), self._log_rho + self._end.log_ratio_at(u)
        return np.asarray(np.logaddexp(own - np.logaddexp(0, odds), other - np.logaddexp(0, -odds)))

    def _log_w(self, u: Real) -> Real:
        return self._end.prior_measure.log_pdf(u) - self.belief.prior_measure.log_pdf(u)

    @cached_property
    def _log_rho(self) -> float:
        if self._moving and self._whole:
            put_back = self._end.log_marginal - self._whole.log_marginal
            return self._moving.log_marginal_ratio(self.q) + float(put_back)
        return float(self._end.log_marginal - self.belief.log_marginal)


def _minus(log_first: Real, log_second: Real) -> float:
    """e^first − e^second."""
    return scaled(log_distance(log_first, log_second), 1 if log_first >= log_second else -1)
