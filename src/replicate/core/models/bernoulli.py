"""Example 2: successes in independent trials."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import arguments
from replicate.core.display import padded
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.beta_binomial import BetaBinomial
from replicate.core.distributions.counts import Binomial, MixedBinomial
from replicate.core.distributions.families import Beta
from replicate.core.inference.conflict import Check
from replicate.core.inference.raw_data import Observations
from replicate.core.models.base import SamplingModel
from replicate.core.numerics.arrays import Real, quiet
from replicate.core.numerics.coordinates import Coordinate, Logit
from replicate.core.numerics.unimodal import BetaKernel


@dataclass(frozen=True, eq=False)
class Bernoulli(SamplingModel):
    """A probability of success θ: the number of successes is binomial(n, θ).

    The conjugate prior is `stats.beta(a, b)`, and any other continuous prior on [0, 1] works too.

    Parameters
    ----------
    n : int
        The number of independent trials.
    successes : int, optional
        The number of successes. Leave it out for a design without data.

    Examples
    --------
    >>> model = rb.Bernoulli(n=20, successes=17)
    >>> model.predictive(stats.beta(5, 20))
    BetaBinomial(n=20, a=5.0, b=20.0)
    >>> model.check_prior(stats.beta(5, 20))
    Check(tail_probability=6.213e-06, worst_case=4.64e+04)
    """

    n: Real
    successes: Real | None = None
    parameter = "the success probability"
    statistic = "the number of successes"
    support = (0, 1)
    never_checked = "the outcomes are independent"

    def __post_init__(self) -> None:
        n = arguments.count("n", self.n, 1)
        t = None if self.successes is None else arguments.count("successes", self.successes, 0)
        arguments.store(self, n=n, successes=t)
        if t is not None and np.count_nonzero(excess := t > n):
            t, n = (np.extract(excess, each)[0] for each in np.broadcast_arrays(t, n))
            raise ValueError(
                f"successes={t:.0f} exceeds n={n:.0f}: give the number of successes, or use "
                "Bernoulli.from_sample for raw data"
            )

    @classmethod
    def from_sample(cls, x: ArrayLike, trials: ArrayLike | None = None) -> Self:
        """The model for outcomes `x`, each 1 or 0; or for the successes `x` in so many `trials`."""
        x = arguments.sample(x)
        if trials is None:
            if (others := x[(x != 0) & (x != 1)]).size:
                raise ValueError(f"x holds {others[0]:g}: give 1 for a success and 0 for a failure")
            return cls(len(x), x.sum())
        each = arguments.exposures(arguments.count("trials", trials, 0), x, "trials")
        if (excess := x[arguments.count("x", x, 0) > each]).size:
            raise ValueError(f"x holds {excess[0]:g}, which exceeds its trials: give the successes")
        model = cls(each.sum(), x.sum())
        if each.max() > 1:
            arguments.store(model, raw_data=(Observations.copied(x, each),))
        return model

    @property
    def assumption(self) -> str:
        """For rows of several trials, that they all have the same probability."""
        return "the probability is the same in every row" if self.raw_data else ""

    @property
    def observed(self) -> Real:
        """The number of successes."""
        return self._data("successes")

    @property
    def mle(self) -> Real:
        """The share of successes."""
        return self.observed / self.n

    @property
    def standard_error(self) -> Real:
        """That of the share of successes."""
        return (self.mle * (1 - self.mle) / self.n) ** 0.5

    @quiet
    def sampling(self, theta: ArrayLike) -> Binomial:
        """T ~ binomial(n, θ)."""
        return Binomial(self.n, Logit().forward(self._theta(theta)))

    def _predictive(self, prior: Distribution) -> Distribution:
        if isinstance(prior, Beta):
            return BetaBinomial(self.n, prior.a, prior.b)
        return MixedBinomial(prior, self.n)

    def check_prior(self, prior: object, *, invariant: bool = False) -> Check:
        """Check whether the prior conflicts with the data, as `SamplingModel.check_prior` says."""
        t = self.observed
        many = isinstance(t, np.ndarray) and t.size > np.max(self.n) + 1
        if not many or np.ndim(self.n) or self.predictive(prior).array_shape:
            return super().check_prior(prior)
        # More data sets than possible counts share n and the prior, so check each count once.
        each = Bernoulli(self.n, np.arange(float(self.n) + 1)).check_prior(prior)
        logs = np.array([each.log_tail_probability, each.log_worst_case])
        return Check(self.statistic, t, each.predictive, *logs[:, np.asarray(t, dtype=int)])

    def describe(self) -> str:
        """The data in words."""
        return f"{self.observed:,} of {self.n:,} ({padded(100 * self.mle, digits=3)}%)"

    def _likelihood(self, coordinate: Coordinate, prior: Distribution) -> BetaKernel:
        return BetaKernel(self.observed, self.n - self.observed)
