"""Example 3: a normal sample with unknown mean and variance."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from replicate import arguments, priors
from replicate.belief import Belief
from replicate.conflict import Check, LocationScaleCheck, covering
from replicate.models.base import marginal_ratio
from replicate.models.normal_gamma import Kernel, NormalGamma
from replicate.numerics.arrays import BLOCK, Array, Function, Real, plain, quiet
from replicate.numerics.families import LogInverseGamma, LogitBeta
from replicate.numerics.hills import BetaHill, GammaHill
from replicate.numerics.scales import Log, Shift
from replicate.numerics.student import Student, StudentRatio

Component = Literal["mean", "variance"]


@dataclass(frozen=True)
class NormalLocationScale:
    """n observations from N(μ, σ²), with sample mean x̄ and sample variance s² (divisor n − 1).

    The prior is a `NormalGamma`.
    """

    n: Real
    mean: Real
    variance: Real

    def __post_init__(self) -> None:
        n, mean = arguments.count("n", self.n, 2), arguments.real("mean", self.mean)
        arguments.store(
            self, n=n, mean=mean, variance=arguments.positive("variance", self.variance)
        )

    @classmethod
    def from_sample(cls, x: Any) -> Self:
        x = arguments.sample(x, least=2)
        blocks = np.array_split(x, 1 + len(x) // BLOCK)  # a large sample is never copied
        offset = sum((block - x[0]).sum() for block in blocks) / len(x)
        squares = sum(np.square(block - x[0] - offset).sum() for block in blocks)
        return cls(len(x), x[0] + offset, squares / (len(x) - 1))

    @quiet
    def check_prior(self, prior: NormalGamma) -> LocationScaleCheck:
        """The checks (11) and (12), with the worst cases RB₁(s²|V) and (14)."""
        kernel = _read(prior, "prior")
        return LocationScaleCheck(self._check_variance(kernel), self._check_mean(kernel))

    @quiet
    def log_marginal_ratio(
        self, prior: NormalGamma, q: NormalGamma, factor: Component | None = None
    ) -> Real:
        if factor not in (None, "mean", "variance"):
            raise ValueError(f"factor={factor!r} is unknown: give 'mean', 'variance' or None")
        first, second = _read(q, "q"), _read(prior, "prior")
        return plain(self._log_marginal(first, factor) - self._log_marginal(second, factor))

    def marginal_ratio(
        self, prior: NormalGamma, q: NormalGamma, factor: Component | None = None
    ) -> Real:
        """m_Q(x)/m(x), or one factor of it in (13): that of s², or that of x̄ given s²."""
        return marginal_ratio(self.log_marginal_ratio(prior, q, factor))

    @quiet
    def update(self, prior: NormalGamma, parameter: Component = "mean") -> Belief:
        """What the data say of μ or of σ², the other being a nuisance parameter."""
        if parameter not in ("mean", "variance"):
            raise ValueError(f"parameter={parameter!r} is unknown: give 'mean' or 'variance'")
        kernel = _read(prior, "prior")
        posterior = kernel * self._likelihood(0.0)
        arguments.single("a statistic or hyperparameter", posterior.rate)
        origin = posterior.centre
        unit = posterior.rate / posterior.shape if parameter == "variance" else None
        family = Marginals(self, _read(prior, "prior", origin), origin, unit)
        return family.update(family.prior)

    def _likelihood(self, origin: float) -> Kernel:
        return Kernel(self.mean - origin, self.n, self.n / 2, (self.n - 1) * self.variance / 2)

    def _log_marginal(self, prior: Kernel, factor: Component | None, origin: float = 0.0) -> Real:
        """The log predictive density, less the largest log likelihood that s² can have."""
        total = 0.0
        if factor != "mean":
            likelihood = GammaHill(
                (self.n - 1) / 2, np.log(self.variance * prior.shape / prior.rate)
            )
            total += LogInverseGamma(prior.shape, 0.0).log_mean(likelihood)
        if factor != "variance":
            total += self._mean_predictive(prior).log_pdf(self.mean - origin)
        return total

    def _mean_predictive(self, prior: Kernel) -> Student:
        """x̄ given s². The paper's σ̃² has a spurious "+ 1"."""
        df = self.n + 2 * prior.shape - 1
        squares = 2 * prior.rate + (self.n - 1) * self.variance
        return Student(df, prior.centre, ((1 / prior.weight + 1 / self.n) * squares / df) ** 0.5)

    def _check_variance(self, prior: Kernel) -> Check:
        """s² is (rate/shape) F(n − 1, 2 shape), so that u = log(s²/unit) is logit-beta."""
        half, unit = (self.n - 1) / 2, 2 * prior.rate / (self.n - 1)
        predictive = LogitBeta(half, prior.shape)
        density = BetaHill(np.maximum(half - 1, 0), prior.shape + 1)  # that of s², not that of u
        log_tail = density.log_below(predictive, np.log(self.variance / unit))

        def tabulate() -> tuple[Array, Array]:
            reach = min(4 * predictive.spread, 2.5) * np.array([-1.5, 1])
            low, high = unit * np.exp(predictive.centre + reach)
            grid = covering(low, high, self.variance)
            grid = grid[grid > 0]
            return grid, predictive.log_pdf(np.log(grid / unit)) - np.log(grid)

        log_worst = -self._log_marginal(prior, "variance")
        return Check(
            "the sample variance", self.variance, plain(log_tail), plain(log_worst), tabulate
        )

    def _check_mean(self, prior: Kernel) -> Check:
        predictive = self._mean_predictive(prior)
        log_worst = np.log1p(self.n / prior.weight) / 2 - predictive.log_kernel(self.mean)

        def tabulate() -> tuple[Array, Array]:
            reach = 4.5 * predictive.scale
            grid = covering(prior.centre - reach, prior.centre + reach, self.mean)
            return grid, predictive.log_pdf(grid)

        log_tail = predictive.log_both_tails(self.mean)
        return Check("the sample mean", self.mean, plain(log_tail), plain(log_worst), tabulate)


@dataclass(frozen=True)
class Marginals:
    """Beliefs about μ − origin or, given a unit, about log(σ²/unit), under any normal-gamma."""

    model: NormalLocationScale
    prior: Kernel
    origin: float
    unit: float | None

    def read(self, q: Any) -> Kernel | None:
        if not isinstance(q, NormalGamma):
            return None
        arguments.single("a hyperparameter of q", q.mean + q.tau2 + q.shape + q.rate)
        return _read(q, "q", self.origin)

    def towards(self, q: Kernel, epsilon: float) -> Kernel:
        return self.prior ** (1 - epsilon) * q**epsilon

    def update(self, q: Kernel) -> Belief:
        likelihood, nuisance = self.model._likelihood(self.origin), replace(self, prior=q)
        log_marginal = self.model._log_marginal(q, None, self.origin)
        if self.unit is None:
            before, after = _student(q), _student(q * likelihood)
            curve, shift = StudentRatio(before, after), Shift(self.origin)
            return Belief(
                "the mean", shift, before, after, curve, curve.lift, log_marginal, nuisance
            )
        rate = (replace(q, rate=0.0) * likelihood).rate
        hill = GammaHill(likelihood.shape, np.log(rate / likelihood.shape / self.unit))
        prior = LogInverseGamma(q.shape, np.log(q.rate / q.shape / self.unit))
        belief = Belief.from_likelihood("the variance", Log(unit=self.unit), prior, hill)
        return replace(belief, log_marginal=log_marginal, nuisance=nuisance)

    def expected_log_quotient(self, q: Kernel) -> tuple[Function, Function]:
        def given(kernel: Kernel, u: Real) -> Real:
            if self.unit is None:
                return kernel.log_quotient_given_mean(q, self.prior, u)
            return kernel.log_quotient_given_variance(q, self.prior, np.log(self.unit) + u)

        posterior = self.prior * self.model._likelihood(self.origin)
        return partial(given, self.prior), partial(given, posterior)


def _read(prior: Any, name: str, origin: float = 0.0) -> Kernel:
    if not isinstance(prior, NormalGamma):
        raise ValueError(
            f"{name}={priors.describe(prior)} is the wrong kind of prior for the location-scale "
            "model: give NormalGamma(mean, tau2, shape, rate)"
        )
    return Kernel(prior.mean - origin, 1 / prior.tau2, prior.shape, prior.rate)


def _student(kernel: Kernel) -> Student:
    """The marginal distribution of μ."""
    scale = (kernel.rate / (kernel.shape * kernel.weight)) ** 0.5
    return Student(2 * kernel.shape, kernel.centre, scale)
