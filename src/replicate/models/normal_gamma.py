"""The conjugate prior for a normal mean and variance."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from replicate import arguments
from replicate._numerics.arrays import Real
from replicate._numerics.values import Value
from replicate.display import number
from replicate.distributions import priors


@dataclass(frozen=True, eq=False)
class NormalGamma(Value):
    """The prior μ | σ² ~ N(mean, tau2 · σ²) and 1/σ² ~ gamma(shape, rate).

    Parameters
    ----------
    mean : float
        The centre of the prior on μ.
    tau2 : float
        The prior variance of μ, as a multiple of the variance σ² of one observation.
    shape, rate : float
        Those of the gamma prior on the precision 1/σ², whose mean is shape / rate.
    """

    mean: Real
    tau2: Real
    shape: Real
    rate: Real

    def __post_init__(self) -> None:
        arguments.store(
            self,
            mean=arguments.real("mean", self.mean),
            tau2=arguments.positive("tau2", self.tau2),
            shape=arguments.shape("shape", self.shape),
            rate=arguments.positive("rate", self.rate),
        )

    @classmethod
    def require(cls, prior: object, name: str = "prior") -> Self:
        """The prior, if it is one of these."""
        if isinstance(prior, cls):
            return prior
        raise ValueError(
            f"{name}={priors.label(prior)} is the wrong kind of prior for the location-scale "
            "model: give NormalGamma(mean, tau2, shape, rate)"
        )

    def label(self, digits: int) -> str:
        """The prior as the command takes it."""
        others = ", ".join(number(each, digits) for each in (self.tau2, self.shape, self.rate))
        return f"normal_gamma({number(self.mean, 15)}, {others})"

    def describe(self) -> str:
        """The prior in words."""
        return (
            f"normal-gamma, in which 1/variance is gamma with shape {self.shape:.10g} and rate "
            f"{self.rate:.10g}, and the mean is normal around {self.mean:.15g} with "
            f"{self.tau2:.10g} times the variance of one observation"
        )


@dataclass(frozen=True)
class Kernel:
    """The function λ^shape · exp(−λ {rate + weight (μ − centre)² / 2}) of μ and λ = 1/σ².

    A normal likelihood has this form, and so, times λ^(−½), has a normal-gamma density.
    Products and powers keep it, which gives both Bayes' rule and the geometric path.
    """

    centre: Real
    weight: Real
    shape: Real
    rate: Real

    def __mul__(self, other: "Kernel") -> "Kernel":
        weight = self.weight + other.weight
        centre = (self.weight * self.centre + other.weight * other.centre) / weight
        clash = self.weight * other.weight / weight * (self.centre - other.centre) ** 2 / 2
        return Kernel(centre, weight, self.shape + other.shape, self.rate + other.rate + clash)

    def __pow__(self, power: float) -> "Kernel":
        return Kernel(self.centre, power * self.weight, power * self.shape, power * self.rate)

    def exponent(self, mean: Real) -> Real:
        """What multiplies −λ."""
        return self.rate + self.weight * (mean - self.centre) ** 2 / 2

    def log_quotient_given_mean(self, top: "Kernel", bottom: "Kernel", mean: Real) -> Real:
        """E log(top/bottom) given μ, when λ given μ is as this kernel says."""
        shape, rate = self.shape + 0.5, self.exponent(mean)
        log_precision = special.digamma(shape) - np.log(rate)
        change = top.exponent(mean) - bottom.exponent(mean)
        return (top.shape - bottom.shape) * log_precision - shape / rate * change

    def log_quotient_given_variance(self, top: "Kernel", bottom: "Kernel", log: Real) -> Real:
        """E log(top/bottom) given log σ², when μ given σ² is as this kernel says."""
        change = top.exponent(self.centre) - bottom.exponent(self.centre)
        scatter = (top.weight - bottom.weight) / (2 * self.weight)
        return (bottom.shape - top.shape) * log - change * np.exp(-log) - scatter
