"""ε-contamination (Section 4 and Proposition 8)."""

from dataclasses import replace
from typing import Any

import numpy as np

from replicate.belief import Belief
from replicate.contamination.path import Contamination, scaled
from replicate.numerics.arrays import Real
from replicate.numerics.levels import Table
from replicate.numerics.scanning import Scanned
from replicate.numerics.special import log_difference, log_mix


class LinearContamination(Contamination):
    """The priors (1 − ε)π + εq.

    With ρ = m_Q(x)/m(x), a = ρ{q(ψ|x)/π(ψ|x) − 1} and b = q(ψ)/π(ψ) − 1.
    """

    def _at(self, epsilon: float) -> Belief:
        start, end, log_odds = self.belief, self._end, np.log(epsilon) - np.log1p(-epsilon)
        prior = start.prior.mixed(end.prior, log_odds)
        if self._whole is None:
            return start.reweighted(prior)
        posterior = start.posterior.mixed(end.posterior, log_odds + self._log_rho)

        def log_likelihood(u: Real) -> Real:
            """m(x|ψ) and m_Q(x|ψ), mixed by the odds of q given ψ."""
            odds = np.nan_to_num(log_odds + self._log_quotient(u), nan=0, posinf=1e300)
            own, other = self._log_likelihoods(u)
            return np.logaddexp(own - np.logaddexp(0, odds), other - np.logaddexp(0, -odds))

        curve: Table | Scanned
        if start.discrete:
            curve = Table(log_likelihood(np.arange(len(start.curve.values))))
        else:
            marks = [each.landmarks for each in (start.curve, end.curve, prior, posterior)]
            curve = Scanned.around(log_likelihood, np.concatenate(marks))
        growth = log_mix(epsilon, 0, self._log_rho)
        changes = {"prior": prior, "posterior": posterior, "curve": curve, "lift": -growth}
        return replace(start, log_marginal=start.log_marginal + growth, nuisance=None, **changes)

    def _pointwise(self, u: Real) -> tuple[float, float]:
        start, end, log_rho = self.belief, self._end, self._log_rho
        log_ratio = start.curve(u) + start.lift
        ratio = _minus(log_ratio, log_ratio + log_rho)
        if self._whole is not None and np.isfinite(u):
            own, other = self._log_likelihoods(u) + self._log_quotient(u)
            ratio += _minus(other, own)
        densities = (log_rho + start.log_density(each.posterior, u) for each in (end, start))
        return ratio, _minus(*densities)

    def _gain(self, members: Any) -> float:
        """ρ{Q(A|x) − Π(A|x)}, from the complement of A if both are close to 1."""
        posteriors = self._end.posterior, self.belief.posterior
        logs = [members.log_mass_outside(each) for each in posteriors]
        if min(logs) > -0.01:
            logs = [members.log_mass(each) for each in reversed(posteriors)]
        return _minus(logs[0] + self._log_rho, logs[1] + self._log_rho)

    def _tilt(self, u: Real, log_weight: float = 0.0) -> Real:
        own, other = self._log_likelihoods(u)
        size = log_difference(np.maximum(own, other), np.minimum(own, other)) - own
        return np.sign(other - own) * np.exp(log_weight + self._log_quotient(u) + size)

    @property
    def _log_rho(self) -> float:
        return float(self._end.log_marginal - self.belief.log_marginal)

    def _log_quotient(self, u: Real) -> Real:
        """log q(ψ)/π(ψ)."""
        return self._end.prior.log_pdf(u) - self.belief.prior.log_pdf(u)

    def _log_likelihoods(self, u: Real) -> Real:
        """log m(x|ψ)/m(x) and log m_Q(x|ψ)/m(x)."""
        start, end = self.belief, self._end
        return np.array([start.curve(u) + start.lift, end.curve(u) + (end.lift + self._log_rho)])


def _minus(log_first: float, log_second: float) -> float:
    """e^first − e^second."""
    size = log_difference(max(log_first, log_second), min(log_first, log_second))
    return scaled(size, 1 if log_first >= log_second else -1)
