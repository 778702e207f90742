"""Events in an exposure: counts, and exponential survival times."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import arguments
from replicate.core.display import counted, padded
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.counts import MixedPoisson, NegativeBinomial, PoissonCount
from replicate.core.distributions.families import Gamma
from replicate.core.distributions.tabulated import on
from replicate.core.inference.raw_data import Observations
from replicate.core.models.base import SamplingModel
from replicate.core.numerics.arrays import Real
from replicate.core.numerics.coordinates import Coordinate, Log
from replicate.core.numerics.unimodal import GammaKernel


@dataclass(frozen=True, eq=False)
class Poisson(SamplingModel):
    """A rate λ of events per unit of exposure: their number is Poisson(λ · exposure).

    The conjugate prior is `stats.gamma(shape, scale=1 / rate)`, and any other continuous prior on
    the positive numbers works too. For exponential survival, give the deaths and the total time at
    risk; the check then takes that time as fixed.

    Parameters
    ----------
    events : int, optional
        The total number of events. Leave it out for a design without data.
    exposure : float
        The total time, area or number of units in which they were counted.

    Examples
    --------
    >>> model, prior = rb.Poisson(events=165, exposure=190.5), stats.gamma(20, scale=1 / 40)
    >>> round(model.check_prior(prior).tail_probability, 4)
    0.0074
    >>> round(model.update(prior).ratio(0.8), 2)
    41.06
    """

    events: Real | None = None
    exposure: Real = 1.0
    parameter = "the rate"
    statistic = "the number of events"
    support = (0, np.inf)
    never_checked = "the counts are independent"

    def __post_init__(self) -> None:
        events = None if self.events is None else arguments.count("events", self.events, 0)
        arguments.store(self, events=events, exposure=arguments.positive("exposure", self.exposure))

    @classmethod
    def from_sample(cls, counts: ArrayLike, exposure: ArrayLike | None = None) -> Self:
        """The model for some `counts`. `exposure` is that of each count, by default 1."""
        counts = arguments.sample(arguments.count("counts", counts, 0), name="counts")
        each = arguments.exposures(1 if exposure is None else exposure, counts)
        model = cls(counts.sum(), each.sum())
        arguments.store(model, raw_data=(Observations.copied(counts, each),))
        return model

    @property
    def observed(self) -> Real:
        """The number of events."""
        return self._data("events")

    @property
    def mle(self) -> Real:
        """Events per unit of exposure."""
        return self.observed / self.exposure

    @property
    def standard_error(self) -> Real:
        """That of the observed rate."""
        return (self.mle / self.exposure) ** 0.5

    def sampling(self, rate: ArrayLike) -> PoissonCount:
        """T ~ Poisson(λ · exposure)."""
        return PoissonCount(self._theta(rate) * self.exposure)

    def _predictive(self, prior: Distribution) -> Distribution:
        if type(prior) is Gamma:
            return NegativeBinomial(prior.shape, self.exposure / prior.rate)
        return MixedPoisson(on(Log(), prior), self.exposure)

    @property
    def assumption(self) -> str:
        """That of a Poisson process."""
        return "events occur singly, at one constant rate"

    def describe(self, exposure: str = "") -> str:
        """The data in words. The `exposure` may be given in its own units."""
        events, rate = counted(self.observed, "event"), padded(self.mle, digits=3)
        exposure = exposure or f"an exposure of {self.exposure:.10g}"
        return f"a rate of {rate} ({events} in {exposure})"

    def _likelihood(self, coordinate: Coordinate, prior: Distribution) -> GammaKernel:
        return GammaKernel(self.observed, self.exposure)
