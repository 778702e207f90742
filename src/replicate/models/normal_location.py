"""Example 1: a normal sample with a known standard deviation."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from replicate import arguments, priors
from replicate.conflict import Check, covering
from replicate.models.base import OneParameterModel
from replicate.numerics.arrays import Array, Real, blockwise, plain, quiet
from replicate.numerics.families import Normal
from replicate.numerics.hills import NormalHill
from replicate.numerics.predictive import Predictive
from replicate.numerics.quadrature import FAR, ladder
from replicate.numerics.scales import Shift
from replicate.numerics.scanning import Scanned


@dataclass(frozen=True)
class NormalLocation(OneParameterModel):
    """x̄ ~ N(μ, sd²/n), where `sd` is the known standard deviation of one observation.

    The conjugate prior is `stats.norm(mean, sd)`. Any other continuous prior works too.
    """

    n: Real
    mean: Real
    sd: Real = 1.0
    parameter = "the mean"

    def __post_init__(self) -> None:
        n, mean = arguments.count("n", self.n, 1), arguments.real("mean", self.mean)
        arguments.store(self, n=n, mean=mean, sd=arguments.positive("sd", self.sd))

    @classmethod
    def from_sample(cls, x: Any, sd: float | None = None) -> Self:
        """Without `sd` it is 1, as in the paper, unless the sample plainly rules that out."""
        x = arguments.sample(x)
        if sd is None and len(x) > 1 and not 1 / 25 < (variance := x.var(ddof=1)) < 25:
            chance = special.chdtr(len(x) - 1, (len(x) - 1) * variance)
            if not 1e-6 < chance < 1 - 1e-6:
                raise ValueError(
                    f"x has standard deviation {variance**0.5:.4g}, so the default sd=1 cannot "
                    "hold: give the known sd, or use NormalLocationScale to estimate it"
                )
        return cls(len(x), x.mean(), 1.0 if sd is None else sd)

    @quiet
    def check_prior(self, prior: Any) -> Check:
        """The check (8) on x̄, and the worst case (9)."""
        predictive: Any
        if (normal := priors.normal_parameters(prior, "prior")) is not None:
            scale, t = Shift(), self.mean
            prior, error = Normal(*normal), self._standard_error
            predictive = Normal(prior.mean, (prior.sd**2 + error**2) ** 0.5)
            log_tail = blockwise(_log_both_tails, t, predictive.mean, predictive.sd)
            log_worst = blockwise(_log_worst_case, t, error, *normal)
        else:
            scale = self._scale(prior)
            t, error = scale.forward(self.mean), arguments.single("sd / √n", self._standard_error)
            prior = priors.read(prior, scale)
            predictive = MeanPredictive(prior, error)
            log_worst = Normal(0.0, error).log_height - predictive.log_pdf(t)
            prior.require_reach(-log_worst)
            log_tail = predictive.density(t).log_below(predictive, t)

        def tabulate() -> tuple[Array, Array]:
            reach = 4 * np.hypot(prior.spread, error)
            grid = covering(prior.centre - reach, prior.centre + reach, t)
            return scale.back(grid), predictive.log_pdf(grid)

        return Check("the sample mean", self.mean, plain(log_tail), plain(log_worst), tabulate)

    @property
    def _standard_error(self) -> Real:
        return self.sd / self.n**0.5

    def _scale(self, prior: Any) -> Shift:
        """Centred where the posterior lies, unless 0 will do: a prior may have a pole there."""
        centre, error = self.mean, self._standard_error
        if (normal := priors.normal_parameters(prior, "prior")) is not None:
            return Shift(Normal(*normal).updated(NormalHill(centre, error)).mean)
        if not (isinstance(centre, float) and isinstance(error, float)):
            return Shift()
        if prior is not None:
            centre = float(np.clip(centre, *priors.read(prior, Shift()).support.hull))
        return Shift(centre if abs(centre) > 1e5 * error else 0.0)

    def _likelihood(self, scale: Shift, prior: Any) -> NormalHill:
        return NormalHill(scale.forward(self.mean), self._standard_error)


def _log_both_tails(mean: Real, centre: Real, sd: Real) -> Real:
    """The log probability that a normal variable lies at least as far from its centre."""
    return Normal(0.0, sd).log_sf(abs(mean - centre)) + np.log(2)


def _log_worst_case(mean: Real, error: Real, prior_mean: Real, prior_sd: Real) -> Real:
    return -Normal(prior_mean, prior_sd).log_mean(NormalHill(mean, error))


@dataclass(eq=False)
class MeanPredictive(Predictive):
    """The prior predictive of x̄."""

    error: float

    def density(self, observed: Real) -> Scanned:
        """Its log density, scanned out to where it has fallen below the observed one."""
        marks = ladder(self.prior.centre, np.hypot(self.prior.spread, self.error))[::2]
        marks = np.r_[marks, self.prior.landmarks, np.min(observed), np.max(observed)]
        low, high, level = marks.min(), marks.max(), np.min(self.log_pdf(observed))
        stride = high - low
        while (self.log_pdf(ends := np.array([low - stride, high + stride])) >= level).any():
            marks, stride = np.r_[marks, ends], stride * max(16, (stride / (high - low)) ** 0.5)
            if stride > FAR * 1e-12:
                raise ArithmeticError(
                    "the sample mean is so improbable under this prior that its tail "
                    "probability cannot be computed; the conflict is beyond doubt"
                )
        return Scanned.survey(self.log_pdf, np.r_[marks, ends], observed)

    def _log_pdf(self, t: Array) -> Array:
        """Far from the origin μ rounds too coarsely to resolve the kernel, so use μ − t there."""
        shift = np.clip(t, *self.prior.support.hull)
        shift[np.abs(shift) < 1e3 * self.error] = 0
        kernel, centre = Normal(0.0, self.error), t - shift
        return self._integrate(
            lambda v, i: kernel.log_pdf(v - centre[i]), self._landmarks(centre), shift
        )

    def _threshold(self, t: Real) -> Normal:
        return Normal(t, self.error)

    def _landmarks(self, t: Array) -> Array:
        return ladder(t, self.error)
