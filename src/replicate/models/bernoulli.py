"""Example 2: successes in independent trials."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from replicate import arguments, priors
from replicate.conflict import Check
from replicate.models import beta_binomial
from replicate.models.base import OneParameterModel
from replicate.models.binomial_predictive import CountPredictive, log_mode
from replicate.numerics.arrays import Array, Real, anywhere, plain, quiet
from replicate.numerics.distributions import Distribution
from replicate.numerics.families import LogitBeta
from replicate.numerics.hills import BetaHill
from replicate.numerics.scales import Logit

_SCALE = Logit()


@dataclass(frozen=True)
class Bernoulli(OneParameterModel):
    """successes ~ binomial(n, θ).

    The conjugate prior is `stats.beta(a, b)`. Any other continuous prior on [0, 1] works too.
    """

    n: Real
    successes: Real
    parameter = "the success probability"

    def __post_init__(self) -> None:
        n, successes = arguments.count("n", self.n, 1), self.successes
        arguments.store(self, n=n, successes=arguments.count("successes", successes, 0))
        if anywhere(excess := self.successes > n):
            t, n = (np.extract(excess, each)[0] for each in np.broadcast_arrays(self.successes, n))
            raise ValueError(
                f"successes={t:.0f} exceeds n={n:.0f}: give the number of successes, or use "
                "Bernoulli.from_sample for raw data"
            )

    @classmethod
    def from_sample(cls, x: Any) -> Self:
        x = arguments.sample(x)
        if (others := x[(x != 0) & (x != 1)]).size:
            raise ValueError(f"x holds {others[0]:g}: give 1 for a success and 0 for a failure")
        return cls(len(x), x.sum())

    @quiet
    def check_prior(self, prior: Any) -> Check:
        """The check (8) on the number of successes, and the worst case (9)."""
        prior, n, t = priors.read(prior, _SCALE), self.n, self.successes
        if isinstance(t, np.ndarray) and np.ndim(n + prior.spread) == 0 and t.size > 4 * n:
            # So many data sets repeat every count: check each count once.
            log_tail, log_worst = (
                each[t.astype(int)] for each in _check(prior, n, np.arange(n + 1.0))
            )
        else:
            log_tail, log_worst = _check(prior, n, t)

        def tabulate() -> tuple[Array, Array]:
            bulk = n * _SCALE.back(prior.centre + prior.spread * np.linspace(-4, 4, 101))
            noise = 4 * np.sqrt(bulk[50] + 1) * np.linspace(-1, 1, 101)
            counts = np.r_[np.linspace(0, n, 201), bulk, bulk[50] + noise, t]
            counts = np.unique(np.clip(np.rint(counts), 0, n))
            return counts, log_mode(n, counts) - _log_worst_case(prior, n, counts)

        name = "the number of successes"
        return Check(name, t, plain(log_tail), plain(log_worst), tabulate, discrete=True)

    def _scale(self, prior: Any) -> Logit:
        return _SCALE

    def _likelihood(self, scale: Logit, prior: Any) -> BetaHill:
        return BetaHill(self.successes, self.n - self.successes)


def _check(prior: Distribution, n: Real, t: Real) -> tuple[Real, Real]:
    """The logs of the tail probability and of the worst case."""
    log_worst = _log_worst_case(prior, n, t)
    prior.require_reach(-log_worst)
    if isinstance(prior, LogitBeta):
        return beta_binomial.log_tail(n, t, prior.a, prior.b), log_worst
    return CountPredictive(prior, n).log_tail(t), log_worst


def _log_worst_case(prior: Distribution, n: Real, t: Real) -> Real:
    if isinstance(prior, LogitBeta):
        return -prior.log_mean(BetaHill(t, n - t))
    return log_mode(n, t) - CountPredictive(prior, arguments.single("n", n)).log_pdf(t)
