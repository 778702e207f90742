"""Example 1: a normal sample with a known standard deviation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from replicate import formulas
from replicate.core import arguments
from replicate.core.display import show
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.compound import Convolution
from replicate.core.distributions.families import Normal
from replicate.core.distributions.tabulated import on
from replicate.core.inference.raw_data import Observations
from replicate.core.models.base import SamplingModel
from replicate.core.numerics.arrays import Real
from replicate.core.numerics.coordinates import Coordinate, Shift
from replicate.core.numerics.unimodal import NormalKernel


@dataclass(frozen=True, eq=False)
class NormalLocation(SamplingModel):
    """A normal mean μ, with the standard deviation known: x̄ ~ N(μ, sd²/n).

    The conjugate prior is `stats.norm(mean, sd)`, and any other continuous prior works too.

    Parameters
    ----------
    n : int
        The sample size.
    mean : float, optional
        The sample mean x̄. Leave it out for a design without data.
    sd : float
        The known standard deviation of one observation. It is required.

    Examples
    --------
    >>> model = rb.NormalLocation(n=20, mean=0.2591, sd=1)
    >>> model.check_prior(stats.norm(0.5, 1))
    Check(tail_probability=0.8141, worst_case=4.711)
    >>> round(model.marginal_ratio(stats.norm(0.5, 1), q=stats.norm(-1, 1)), 4)
    0.4832
    """

    n: Real
    mean: Real | None
    sd: Real
    parameter = "the mean"
    statistic = "the sample mean"
    never_checked = "the values are independent and normal"
    _linear_in_data = True

    def __init__(
        self, n: ArrayLike, mean: ArrayLike | None = None, sd: ArrayLike | None = None
    ) -> None:
        if sd is None:
            raise ValueError(
                "sd is missing: give the known standard deviation of one observation, or use "
                "NormalLocationScale or TTest, which estimate it"
            )
        n, mean = arguments.count("n", n, 1), None if mean is None else arguments.real("mean", mean)
        arguments.store(self, n=n, mean=mean, sd=arguments.positive("sd", sd))

    @classmethod
    def from_sample(cls, x: ArrayLike, sd: float | None = None) -> Self:
        """The model for the observations `x`, whose known standard deviation is `sd`."""
        x = arguments.sample(x)
        model = cls(len(x), x.mean(), sd)
        arguments.single("sd", model.sd)
        arguments.store(model, raw_data=(Observations.copied(x),))
        return model

    @property
    def observed(self) -> Real:
        """The sample mean."""
        return self._data("mean")

    @property
    def mle(self) -> Real:
        """The sample mean."""
        return self.observed

    @property
    def standard_error(self) -> Real:
        """sd / √n."""
        return self.sd / self.n**0.5

    def sampling(self, mu: ArrayLike) -> Normal:
        """x̄ ~ N(μ, sd²/n)."""
        return Normal(self._theta(mu), self.standard_error)

    def _predictive(self, prior: Distribution) -> Distribution:
        if isinstance(prior, Normal):
            mu, sigma = formulas.normal_predictive(prior.u_mu, prior.sigma, self.standard_error)
            return Normal(mu, sigma, prior.coordinate)
        return Convolution(on(Shift(), prior), arguments.single("sd / √n", self.standard_error))

    @property
    def assumption(self) -> str:
        """The known standard deviation."""
        return f"the standard deviation is {self.sd:.10g}"

    def describe(self) -> str:
        """The data in words."""
        mean = show(float(self.observed), 4 * float(self.standard_error), 3)
        return f"a mean of {mean} (known standard deviation {self.sd:.10g}, n = {self.n:,})"

    def _likelihood(self, coordinate: Coordinate, prior: Distribution) -> NormalKernel:
        return NormalKernel(coordinate.forward(self.observed), self.standard_error)

    def coordinate_under(self, prior: Distribution | None) -> Shift:
        return coordinate_near(self.observed, self.standard_error, prior) if prior else Shift()


def coordinate_near(estimate: Real, error: Real, prior: Distribution) -> Shift:
    """Measure a location from near its posterior, if that is too far from 0 to keep its digits.

    Otherwise keep the origin at 0, where a prior may have a pole.
    """
    if isinstance(prior, Normal):
        return Shift(np.where(prior.sigma > error, estimate, prior.mu)[()])
    if prior.array_shape or np.ndim(estimate + error):
        return Shift()
    centre = float(np.clip(estimate, *prior.support()))
    return Shift(centre if abs(centre) > 1e5 * error else 0.0)
