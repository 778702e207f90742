"""Geometric contamination (the second paper). Throughout, L is log(q/π)."""

from functools import cached_property, partial

import numpy as np

from replicate._numerics.arrays import Function, Real
from replicate._numerics.families import Gaussian, LogGamma, LogitBeta
from replicate._numerics.measures import Measure
from replicate._numerics.quadrature import DivergenceError
from replicate._numerics.sets import Intervals
from replicate.distributions.base import END_OF_LINE, Computed, log_density
from replicate.inference.belief import Belief
from replicate.robustness.path import Contamination, DerivativeError, scaled

NEGLIGIBLE = -2000
"""A log weight that no value of L can lift into floating point."""


def geometric_mixture(prior: Measure, q: Measure, epsilon: float) -> Measure:
    """c(ε) π^(1 − ε) q^ε. Within an exponential family it interpolates the natural parameters."""

    def between(first: Real, second: Real) -> Real:
        return (1 - epsilon) * first + epsilon * second

    match prior, q:
        case Gaussian(mu0, sd0), Gaussian(mu1, sd1):
            precision = between(sd0**-2, sd1**-2)
            return Gaussian(between(mu0 / sd0**2, mu1 / sd1**2) / precision, precision**-0.5)
        case LogitBeta(a0, b0), LogitBeta(a1, b1):
            return LogitBeta(between(a0, a1), between(b0, b1))
        case LogGamma(shape0, rate0) as gamma, LogGamma(shape1, rate1) if type(q) is type(gamma):
            return type(gamma)(between(shape0, shape1), between(rate0, rate1))
    if not (support := prior.support & q.support):
        raise ValueError("q and the prior have no value in common, so no path joins them: widen q")
    return prior.normalise(partial(_log_product, prior, q, epsilon), q.breakpoints, support)[0]


def _log_product(prior: Measure, q: Measure, epsilon: float, u: Real) -> Real:
    return (1 - epsilon) * prior.log_pdf(u) + epsilon * q.log_pdf(u)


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
        if self._moving:
            return self._restricted(self._moving.geometric_mixture(self.q, epsilon))
        prior = geometric_mixture(self.belief.prior_measure, self._end.prior_measure, epsilon)
        return self.belief.under(Computed(prior, self.belief.coordinate))

    def _ratio_derivative(self, u: float) -> float:
        """Appendix A, corrected: RB · (E_prior L − E_post L), plus the tilt of m(x|ψ) if any."""
        prior_mean, posterior_mean = self._means
        tilt = self._tilt(u) if self._moving else 0.0
        return scaled(self.belief.log_ratio_at(u), prior_mean - posterior_mean + tilt)

    def _density_derivative(self, u: float) -> float:
        """π(ψ|x) · (E_post[L|ψ] − E_post L)."""
        log_pdf = log_density(self.belief.posterior_measure, self.belief.coordinate, u)
        score = self._scores[1](np.sign(u) * END_OF_LINE if np.isinf(u) else u)
        if np.isinf(u) and log_pdf > -700 and not np.abs(score) < END_OF_LINE * 1e-4:
            raise DerivativeError(
                f"the posterior density has no derivative at {self.belief.coordinate.back(u):g}: "
                "q/π is 0 or infinite at this end of the space, so the density there jumps"
            )
        return scaled(log_pdf, score - self._means[1])

    def _probability_derivative(
        self, members: Intervals, log_weight: float = 0.0, before_data: bool = False
    ) -> float:
        """Appendix B: the posterior covariance of L with lying in A, from the less likely side."""
        measure = self.belief.prior_measure if before_data else self.belief.posterior_measure
        score, mean, sign = self._scores[not before_data], self._means[not before_data], 1
        if measure.log_probability(members) > np.log(0.5):
            sign, members = -1, ~members
        if (log_size := measure.log_probability(members) + log_weight) < NEGLIGIBLE:
            return 0.0
        return sign * scaled(log_size, measure.expect(score, members) - mean)

    def _tilt(self, u: Real, log_weight: float = 0.0) -> Real:
        """E_post[L|ψ] − E_prior[L|ψ]."""
        before, after = self._scores
        return (after(u) - before(u)) * float(np.exp(log_weight)) if log_weight > NEGLIGIBLE else 0

    @property
    def _scores(self) -> tuple[Function, Function]:
        """E_prior[L|ψ] and E_post[L|ψ]."""
        prior, q = self.belief.prior_measure, self._end.prior_measure
        if self._moving:
            before, after = self._moving.expected_log_quotient(self.q)
            if self.part == "both":
                return before, after
            # 0 · before, not 0, so that a q that vanishes is still noticed.
            return lambda u: 0 * before(u), lambda u: after(u) - before(u)

        def log_quotient(u: Real) -> Real:
            return q.log_pdf(u) - prior.log_pdf(u)

        return log_quotient, log_quotient

    @cached_property
    def _means(self) -> tuple[float, float]:
        """E_prior L and E_post L."""
        prior, (before, after) = self.belief.prior_measure, self._scores
        if prior.log_probability(prior.support & ~self._end.prior_measure.support) > -np.inf:
            raise DerivativeError(
                "the geometric path has no derivative, because q vanishes where the prior does "
                "not and the path jumps at ε = 0: give a q that is positive wherever the prior is"
            )
        try:
            return prior.expect(before), self.belief.posterior_measure.expect(after)
        except DivergenceError:
            raise DerivativeError(
                "the geometric path has no derivative: log(q/π) has no finite mean under the "
                "prior, because q vanishes where the prior does not, or has far lighter tails"
            ) from None
