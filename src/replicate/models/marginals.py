"""Beliefs about a normal mean or variance, the other being a nuisance parameter."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from replicate import arguments
from replicate._numerics.arrays import Function, Real
from replicate._numerics.coordinates import Log, Shift
from replicate._numerics.student import Student, StudentRatio
from replicate._numerics.unimodal import InverseGammaKernel
from replicate.distributions.base import Computed
from replicate.distributions.families import InverseGamma
from replicate.inference.belief import Belief
from replicate.inference.interfaces import AnyModel
from replicate.models.normal_gamma import Kernel, NormalGamma


@dataclass(frozen=True)
class Marginals:
    """Kernels are centred on `origin`. Given a `unit` the parameter is σ², and otherwise μ."""

    model: AnyModel[Belief]
    likelihood: Kernel
    prior: NormalGamma
    origin: float
    unit: float | None

    @classmethod
    def of(
        cls, model: AnyModel[Belief], likelihood: Kernel, prior: NormalGamma, parameter: str
    ) -> Self:
        """With the origin and the unit at the posterior, where the digits are needed."""
        posterior = _kernel(prior, 0.0) * likelihood
        rate = arguments.single("a statistic or hyperparameter", posterior.rate)
        origin = float(posterior.centre)
        unit = rate / float(posterior.shape) if parameter == "variance" else None
        return cls(
            model, replace(likelihood, centre=likelihood.centre - origin), prior, origin, unit
        )

    def accepts(self, q: object) -> bool:
        return isinstance(q, NormalGamma)

    def update(self, q: object) -> Belief:
        return self._belief(NormalGamma.require(q, "q"), self._centred(q))

    def log_marginal_ratio(self, q: object) -> float:
        return float(self.model.log_marginal_ratio(self.prior, q))

    def geometric_mixture(self, q: object, epsilon: float) -> Belief:
        mixed = self._centred(self.prior) ** (1 - epsilon) * self._centred(q) ** epsilon
        prior = NormalGamma(mixed.centre + self.origin, 1 / mixed.weight, mixed.shape, mixed.rate)
        return self._belief(prior, mixed)

    def expected_log_quotient(self, q: object) -> tuple[Function, Function]:
        top, bottom = self._centred(q), self._centred(self.prior)

        def given(kernel: Kernel, u: Real) -> Real:
            if self.unit is None:
                return kernel.log_quotient_given_mean(top, bottom, u)
            return kernel.log_quotient_given_variance(top, bottom, float(np.log(self.unit)) + u)

        return partial(given, bottom), partial(given, bottom * self.likelihood)

    def _belief(self, prior: NormalGamma, kernel: Kernel) -> Belief:
        """μ is Student's t before and after the data; σ² is inverse gamma."""
        nuisance = replace(self, prior=prior)
        if self.unit is None:
            before, after = _student(kernel), _student(kernel * self.likelihood)
            ratio, shift = StudentRatio.of(after, before), Shift(self.origin)
            marginal, update = Computed(before, shift), (after, -ratio.log_offset)
            return Belief(self.model, "the mean", marginal, shift, ratio, prior, nuisance, update)
        squares = (replace(kernel, rate=0.0) * self.likelihood).rate
        likelihood = InverseGammaKernel(self.likelihood.shape, squares / self.unit)
        variance, log = InverseGamma(kernel.shape, kernel.rate), Log(unit=self.unit)
        return Belief(self.model, "the variance", variance, log, likelihood, prior, nuisance)

    def _centred(self, prior: object) -> Kernel:
        kernel = _kernel(NormalGamma.require(prior, "q"), self.origin)
        total = kernel.centre + kernel.weight + kernel.shape + kernel.rate
        arguments.single("a hyperparameter of q", total)
        return kernel


def _kernel(prior: NormalGamma, origin: float) -> Kernel:
    return Kernel(prior.mean - origin, 1 / prior.tau2, prior.shape, prior.rate)


def _student(kernel: Kernel) -> Student:
    scale = (kernel.rate / (kernel.shape * kernel.weight)) ** 0.5
    return Student(2 * kernel.shape, kernel.centre, scale)
