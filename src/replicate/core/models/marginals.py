"""Beliefs about a normal mean or variance, the other being a nuisance parameter."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy import special

from replicate import formulas
from replicate.core import arguments
from replicate.core.distributions.families import InverseGamma, StudentT
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.distributions.priors import read_normal_gamma
from replicate.core.distributions.quotients import StudentQuotient
from replicate.core.inference.belief import Belief
from replicate.core.inference.model import BaseModel
from replicate.core.inference.ratio import ExactRatio, Ratio
from replicate.core.numerics.arrays import Function, Real
from replicate.core.numerics.coordinates import Log, Shift
from replicate.core.numerics.unimodal import InverseGammaKernel
from replicate.formulas import NormalGamma as Numbers

Statistics = tuple[Real, Real, Real]  # n, x̄ and s²


@dataclass(frozen=True)
class Marginals:
    """The beliefs about μ or, given a `unit` for it, about σ², under any normal-gamma prior.

    Here every mean is measured from `origin`, that of `sample` included.
    """

    model: BaseModel
    sample: Statistics
    prior: NormalGamma
    origin: float
    unit: float | None

    @classmethod
    def of(cls, model: BaseModel, sample: Statistics, prior: NormalGamma, parameter: str) -> Self:
        """Put the origin and the unit at the posterior, where the digits are needed."""
        posterior = formulas.normal_gamma_posterior(prior.centred_on(0.0), *sample)
        rate = arguments.single("a statistic or hyperparameter", posterior.beta)
        origin, (n, mean, variance) = float(posterior.mu), sample
        unit = rate / float(posterior.alpha) if parameter == "variance" else None
        return cls(model, (n, mean - origin, variance), prior, origin, unit)

    def accepts(self, q: object) -> bool:
        return isinstance(q, NormalGamma)

    def update(self, q: object) -> Belief:
        return self._belief(read_normal_gamma(q, "q"), self._centred(q))

    def log_marginal_ratio(self, q: object) -> float:
        return float(self.model.log_marginal_ratio(self.prior, q))

    def geometric_mixture(self, q: object, epsilon: float) -> Belief:
        """The path stays normal-gamma. Its rate gains a term from the gap between the means."""
        pi, other = self._centred(self.prior), self._centred(q)
        between = partial(formulas.log_geometric_prior, epsilon=epsilon)
        precision = between(1 / pi.tau2, 1 / other.tau2)
        mu = between(pi.mu / pi.tau2, other.mu / other.tau2) / precision
        gap = epsilon * (1 - epsilon) * (pi.mu - other.mu) ** 2 / (pi.tau2 * other.tau2)
        rate = between(pi.beta, other.beta) + gap / (2 * precision)
        mixed = Numbers(mu, 1 / precision, between(pi.alpha, other.alpha), rate)
        return self._belief(NormalGamma(mu + self.origin, *mixed[1:]), mixed)

    def expected_log_quotient(self, q: object) -> tuple[Function, Function]:
        pi = self._centred(self.prior)
        mean_under = partial(self._mean_log_quotient, self._centred(q), pi)
        return partial(mean_under, pi), partial(mean_under, self._posterior(pi))

    def _mean_log_quotient(self, q: Numbers, pi: Numbers, under: Numbers, u: Real) -> Real:
        """The mean of log(q/π) given ψ, less a constant, when the other parameter follows `under`.

        With λ = 1/σ², each log density is α log λ − λ · `_rate_given(μ)` plus what they share.
        """
        if self.unit is None:
            shape, rate = under.alpha + 0.5, _rate_given(under, u)
            change = _rate_given(q, u) - _rate_given(pi, u)
            mean_log_precision = special.digamma(shape) - np.log(rate)
            return (q.alpha - pi.alpha) * mean_log_precision - shape / rate * change
        log_variance = float(np.log(self.unit)) + u
        change = _rate_given(q, under.mu) - _rate_given(pi, under.mu)
        scatter = (1 / q.tau2 - 1 / pi.tau2) * under.tau2 / 2
        return (pi.alpha - q.alpha) * log_variance - change * np.exp(-log_variance) - scatter

    def _belief(self, prior: NormalGamma, numbers: Numbers) -> Belief:
        """The belief under a prior, which `numbers` gives again with its mean from the origin."""
        nuisance = replace(self, prior=prior)
        if self.unit is None:
            ratio = self._ratio_of_mean(numbers)
            return Belief(self.model, "the mean", ratio, prior, nuisance, "mean")
        squares = self._posterior(numbers._replace(beta=0.0)).beta  # what the data add to the rate
        likelihood = InverseGammaKernel(self.sample[0] / 2, squares / self.unit)
        ratio = ExactRatio(
            InverseGamma(numbers.alpha, numbers.beta), Log(unit=self.unit), likelihood
        )
        return Belief(self.model, "the variance", ratio, prior, nuisance, "variance")

    def _ratio_of_mean(self, numbers: Numbers) -> Ratio:
        """μ is Student's t, both before and after the data."""
        coordinate = Shift(self.origin)
        before, after = (
            StudentT(*formulas.mean_marginal(each), coordinate)
            for each in (numbers, self._posterior(numbers))
        )
        quotient = StudentQuotient.of(after, before)
        return ExactRatio(before, coordinate, quotient, (after, -quotient.log_offset))

    def _posterior(self, numbers: Numbers) -> Numbers:
        return formulas.normal_gamma_posterior(numbers, *self.sample)

    def _centred(self, prior: object) -> Numbers:
        """A prior's four numbers, with its mean measured from the origin."""
        numbers = read_normal_gamma(prior, "q").centred_on(self.origin)
        arguments.single("a hyperparameter of q", sum(numbers))
        return numbers


def _rate_given(numbers: Numbers, mu: Real) -> Real:
    """The rate of the gamma distribution of 1/σ², given μ."""
    return numbers.beta + (mu - numbers.mu) ** 2 / (2 * numbers.tau2)
