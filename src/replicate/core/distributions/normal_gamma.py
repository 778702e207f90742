"""The conjugate prior for a normal mean and variance."""

from dataclasses import dataclass

from replicate import formulas
from replicate.core import arguments
from replicate.core.numerics.arrays import Real
from replicate.core.numerics.values import Value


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

    def describe(self) -> str:
        """The prior in words."""
        return (
            f"normal-gamma, in which 1/variance is gamma with shape {self.shape:.10g} and rate "
            f"{self.rate:.10g}, and the mean is normal around {self.mean:.15g} with "
            f"{self.tau2:.10g} times the variance of one observation"
        )

    def centred_on(self, origin: float) -> formulas.NormalGamma:
        """The four numbers as the formulas take them, with the mean measured from an origin."""
        return formulas.NormalGamma(self.mean - origin, self.tau2, self.shape, self.rate)
