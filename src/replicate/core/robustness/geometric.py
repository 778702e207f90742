"""Geometric contamination (the second paper). Throughout, L is log(q/π)."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from replicate import formulas
from replicate.core.distributions.base import END_OF_LINE, Distribution
from replicate.core.distributions.families import Beta, Gamma, Gaussian
from replicate.core.distributions.numerical import normalise
from replicate.core.inference.belief import Belief
from replicate.core.numerics.arrays import Function, Real
from replicate.core.numerics.quadrature import DivergenceError
from replicate.core.numerics.sets import Intervals
from replicate.core.robustness.path import Contamination, DerivativeError

NEGLIGIBLE = -2000
"""A log weight that no value of L can lift into floating point."""


def geometric_mixture(prior: Distribution, q: Distribution, epsilon: float) -> Distribution:
    """c(ε) π^(1 − ε) q^ε, for two distributions on one coordinate. It keeps a family they share."""
    between = partial(formulas.log_geometric_prior, epsilon=epsilon)
    match prior, q:
        case Gaussian(mu0, sd0) as normal, Gaussian(mu1, sd1):
            precision = between(sd0**-2, sd1**-2)
            mu = between(mu0 / sd0**2, mu1 / sd1**2) / precision
            return replace(normal, u_mu=mu, sigma=precision**-0.5)
        case Beta(a0, b0) as beta, Beta(a1, b1):
            return replace(beta, a=between(a0, a1), b=between(b0, b1))
        case Gamma(shape0, rate0) as gamma, Gamma(shape1, rate1) if type(q) is type(gamma):
            return replace(gamma, shape=between(shape0, shape1), rate=between(rate0, rate1))
    if not (support := prior.u_support & q.u_support):
        raise ValueError("q and the prior have no value in common, so no path joins them: widen q")
    return normalise(partial(_log_product, prior, q, epsilon), prior, q.u_breakpoints, support)[0]


def _log_product(prior: Distribution, q: Distribution, epsilon: float, u: Real) -> Real:
    return formulas.log_geometric_prior(prior.u_logpdf(u), q.u_logpdf(u), epsilon)


class GeometricContamination(Contamination):
    """The priors proportional to π^(1 − ε) q^ε, which bend yours, π, towards another, q.

    Parameters
    ----------
    belief, q, part
        As for `LinearContamination`.

    Examples
    --------
    >>> belief = rb.Bernoulli(n=20, successes=3).update(stats.beta(5, 20))
    >>> round(rb.GeometricContamination(belief, stats.beta(2, 2)).derivative(0.25).ratio, 4)
    0.2188
    """

    kind = "geometric"

    def _at(self, epsilon: float) -> Belief:
        """The belief under c(ε) π^(1 − ε) q^ε."""
        if self._moving_nuisance:
            return self._with_fixed_part_restored(
                self._moving_nuisance.geometric_mixture(self.q, epsilon)
            )
        prior = geometric_mixture(self.belief.u_ratio.prior, self._end.u_ratio.prior, epsilon)
        return self.belief.under(prior)

    def _ratio_derivative(self, u: float) -> Real:
        """Proposition 1, with one more term if m(x|ψ) moves too."""
        prior_mean, posterior_mean = self._means
        extra = self._likelihood_derivative(u) if self._moving_nuisance else 0.0
        log_rb = self.belief.u_ratio(u)
        return formulas.geometric_ratio_derivative(log_rb, prior_mean + extra, posterior_mean)

    def _density_derivative(self, u: float) -> Real:
        """On this path it is π(ψ|x) · {E(L|ψ, x) − E(L|x)}."""
        log_pdf = self.belief.posterior.u_log_density_of_x(u)
        given_psi = self._means_given_psi[1](np.sign(u) * END_OF_LINE if np.isinf(u) else u)
        if np.isinf(u) and log_pdf > -700 and not np.abs(given_psi) < END_OF_LINE * 1e-4:
            end = self.belief.u_ratio.coordinate.back(u)
            raise DerivativeError(
                f"the posterior density has no derivative at {end:g}: q/π is 0 or infinite at this "
                "end of the space, so the density there jumps"
            )
        return formulas.exp_times(log_pdf, given_psi - self._means[1])

    def _probability_derivative(
        self, members: Intervals, log_factor: float = 0.0, before_data: bool = False
    ) -> float:
        """Proposition 2, from the complement of the set if that is the less probable."""
        under = self.belief.u_ratio.prior if before_data else self.belief.posterior
        which, sign = 0 if before_data else 1, 1
        given_psi, mean = self._means_given_psi[which], self._means[which]
        if under.u_log_probability(members) > np.log(0.5):
            sign, members = -1, ~members
        if (log_size := under.u_log_probability(members) + log_factor) < NEGLIGIBLE:
            return 0.0
        within = under.u_expect(given_psi, members)
        return sign * float(formulas.geometric_strength_derivative(log_size, within, mean))

    def _likelihood_derivative(self, u: Real, log_factor: float = 0.0) -> Real:
        """On this path it is E(L|ψ, x) − E(L|ψ)."""
        before, after = self._means_given_psi
        return (after(u) - before(u)) * float(np.exp(log_factor)) if log_factor > NEGLIGIBLE else 0

    @property
    def _means_given_psi(self) -> tuple[Function, Function]:
        """The prior and the posterior mean of L given ψ, as functions of the coordinate."""
        prior, q = self.belief.u_ratio.prior, self._end.u_ratio.prior
        if self._moving_nuisance:
            before, after = self._moving_nuisance.expected_log_quotient(self.q)
            if self.part == "both":
                return before, after
            # 0 · before, not 0, so that a q that vanishes is still noticed.
            return lambda u: 0 * before(u), lambda u: after(u) - before(u)

        def log_quotient(u: Real) -> Real:
            return q.u_logpdf(u) - prior.u_logpdf(u)

        return log_quotient, log_quotient

    @cached_property
    def _means(self) -> tuple[float, float]:
        """The prior and the posterior mean of L."""
        prior, (before, after) = self.belief.u_ratio.prior, self._means_given_psi
        if prior.u_log_probability(prior.u_support & ~self._end.u_ratio.prior.u_support) > -np.inf:
            raise DerivativeError(
                "the geometric path has no derivative, because q vanishes where the prior does "
                "not and the path jumps at ε = 0: give a q that is positive wherever the prior is"
            )
        try:
            return prior.u_expect(before), self.belief.posterior.u_expect(after)
        except DivergenceError:
            raise DerivativeError(
                "the geometric path has no derivative: log(q/π) has no finite mean under the "
                "prior, because q vanishes where the prior does not, or has far lighter tails"
            ) from None
