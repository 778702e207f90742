"""Example 3: a normal sample with unknown mean and variance."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from replicate import formulas
from replicate.core import arguments
from replicate.core.display import show
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.families import F, Gamma, Normal, StudentT
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.distributions.priors import read_normal_gamma
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check, LocationScaleCheck
from replicate.core.inference.model import BaseModel
from replicate.core.inference.parts import Part
from replicate.core.inference.raw_data import Observations
from replicate.core.models.marginals import Marginals
from replicate.core.numerics.arrays import Real, exp, plain, quiet
from replicate.core.numerics.coordinates import Shift

Factor = Literal["mean", "variance"]


class Statistic(NamedTuple):
    """T = (x̄, s²)."""

    mean: Real
    variance: Real


@dataclass(frozen=True, eq=False)
class NormalLocationScale(BaseModel):
    """A normal sample whose mean μ and variance σ² are both unknown, under a `NormalGamma` prior.

    Its statistic has two factors: "variance" is s², and "mean" is x̄ given s².

    Parameters
    ----------
    n : int
        The sample size, at least 2.
    mean : float
        The sample mean x̄.
    variance : float
        The sample variance s², with divisor n − 1.

    Examples
    --------
    >>> model = rb.NormalLocationScale(n=20, mean=0.0950, variance=23.9593)
    >>> model.check_prior(rb.NormalGamma(mean=0, tau2=1, shape=5, rate=5)).variance
    Check(tail_probability=6.355e-06, worst_case=4.048e+04)
    """

    n: Real
    mean: Real
    variance: Real
    parameters = ("mean", "variance")
    never_checked = "the values are independent and normal"

    def __post_init__(self) -> None:
        n, mean = arguments.count("n", self.n, 2), arguments.real("mean", self.mean)
        variance = arguments.positive("variance", self.variance)
        arguments.store(self, n=n, mean=mean, variance=variance)

    @classmethod
    def from_sample(cls, x: ArrayLike) -> Self:
        """The model for the observations `x`."""
        x = arguments.sample(x, least=2)
        mean, variance = arguments.mean_and_variance(x)
        if not variance:
            raise ValueError("x has variance=0: this model needs values that differ")
        model = cls(len(x), mean, variance)
        arguments.store(model, raw_data=(Observations.copied(x),))
        return model

    @property
    def observed(self) -> Statistic:
        """The sample `mean` and the sample `variance`."""
        return Statistic(self.mean, self.variance)

    def sampling(self, theta: tuple[ArrayLike, ArrayLike], factor: Factor) -> Distribution:
        """Given θ = (μ, σ²), x̄ ~ N(μ, σ²/n) and, independently, s² ~ σ² χ²(n − 1)/(n − 1)."""
        mu, sigma2 = arguments.real("μ", theta[0]), arguments.positive("σ²", theta[1])
        if _choice("factor", factor) == "mean":
            return Normal(mu, np.sqrt(sigma2 / self.n))
        return Gamma((self.n - 1) / 2, (self.n - 1) / (2 * sigma2))

    def predictive(self, prior: object, factor: Factor) -> Distribution:
        """The prior predictive of s², for `factor="variance"`, or of x̄ given s², for "mean".

        They are `formulas.variance_predictive` and `formulas.mean_predictive`.
        """
        numbers = read_normal_gamma(prior).centred_on(0.0)
        if _choice("factor", factor) == "variance":
            return F.scaled(*formulas.variance_predictive(numbers, self.n))
        df, mu, scale = formulas.mean_predictive(numbers, self.n, self.variance)
        return StudentT(df, 0.0, scale, Shift(mu))

    @quiet
    def check_prior(self, prior: object, *, invariant: bool = False) -> LocationScaleCheck:
        """Check the prior on the variance, then the prior on the mean given the variance.

        Parameters
        ----------
        prior : NormalGamma
            The prior of the mean and the variance together.
        invariant : bool
            Rank samples by the density of s, which makes (11) independent of the scale of the
            statistic (Section 5). By default they are ranked by that of s², as in the paper.

        Returns
        -------
        LocationScaleCheck
        """
        prior = read_normal_gamma(prior)
        return LocationScaleCheck(self._check_variance(prior, invariant), self._check_mean(prior))

    def _check_variance(self, prior: NormalGamma, invariant: bool) -> Check:
        """(11), with its worst case RB₁(s²|V), which is (9) for the statistic s²."""
        s2, parameters = self.variance, formulas.variance_predictive(prior.centred_on(0.0), self.n)
        predictive = F.scaled(*parameters, of_root=invariant)
        log_tail = plain(predictive.log_probability_no_denser(s2))
        log_worst = formulas.log_worst_case(self.sampling((0, s2), "variance"), predictive, s2)
        peaks_at_zero = np.any(self.n <= (2 if invariant else 3))
        blind = "too small" if peaks_at_zero else None
        return Check("the sample variance", s2, predictive, log_tail, log_worst, blind)

    def _check_mean(self, prior: NormalGamma) -> Check:
        """(12), with its worst case (14)."""
        predictive, numbers = self.predictive(prior, "mean"), prior.centred_on(0.0)
        log_tail = plain(predictive.log_probability_no_denser(self.mean))
        log_worst = formulas.log_conditional_worst_case(numbers, self.n, self.mean, self.variance)
        return Check("the sample mean", self.mean, predictive, log_tail, plain(log_worst))

    @quiet
    def log_marginal_ratio(self, prior: object, q: object, factor: Factor | None = None) -> Real:
        """The log of `marginal_ratio`. By (13), the whole is the product of its two factors."""
        if factor is None:
            given_s2 = self.log_marginal_ratio(prior, q, "mean")
            of_s2 = self.log_marginal_ratio(prior, q, "variance")
            return formulas.log_factored_marginal_ratio(given_s2, of_s2)
        rival = self.predictive(read_normal_gamma(q, "q"), factor)
        observed = self.mean if factor == "mean" else self.variance
        return plain(formulas.log_marginal_ratio(rival, self.predictive(prior, factor), observed))

    def marginal_ratio(self, prior: object, q: object, factor: Factor | None = None) -> Real:
        """m_Q(x)/m(x) or, given `factor`, the part of it due to s² or to x̄ given s²."""
        return exp(self.log_marginal_ratio(prior, q, factor), "marginal_ratio")

    @quiet
    def update(self, prior: object, parameter: Factor = "mean") -> Belief:
        """What the data say under a prior.

        Parameters
        ----------
        prior : NormalGamma
            The prior of the mean and the variance together.
        parameter : {"mean", "variance"}
            The one of interest. The other is a nuisance parameter.

        Returns
        -------
        Belief
        """
        prior, sample = read_normal_gamma(prior), (self.n, self.mean, self.variance)
        return Marginals.of(self, sample, prior, _choice("parameter", parameter)).update(prior)

    def update_about(self, parameter: str | None, prior: object) -> Belief:
        """`update`, by default about the mean."""
        return self.update(prior, "mean" if parameter is None else _choice("parameter", parameter))

    def predictive_of(self, prior: object, part: Part) -> Distribution:
        """The same as `predictive`, by default of the mean."""
        return self.predictive(prior, _choice("parameter", part.parameter or "mean"))

    def widened(self, prior: object, factor: float, part: Part) -> NormalGamma:
        """For the mean, tau2 times factor². For the variance, the shape and the rate over it."""
        prior = read_normal_gamma(prior)
        if _choice("parameter", part.parameter or "mean") == "mean":
            return replace(prior, tau2=prior.tau2 * factor**2)
        return replace(prior, shape=prior.shape / factor**2, rate=prior.rate / factor**2)

    def describe(self) -> str:
        """The data in words."""
        n, variance = int(self.n), float(self.variance)
        mean = show(float(self.mean), 4 * (variance / n) ** 0.5, 3)
        return (
            f"a mean of {mean} and a variance of {show(variance, digits=3)} "
            f"(standard deviation {show(variance**0.5, digits=3)}, n = {n:,})"
        )


def _choice(name: str, value: str) -> Factor:
    if value not in ("mean", "variance"):
        raise ValueError(f"{name}={value!r} is unknown: give 'mean' or 'variance'")
    return "mean" if value == "mean" else "variance"
