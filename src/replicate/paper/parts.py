"""The four priors that the paper checks: one in each of Examples 1 and 2, and two in Example 3."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from replicate import formulas
from replicate.formulas import Distribution, NormalGamma, Real

Values = Mapping[str, Any]
Pair = tuple[float, ...]  # the two hyperparameters of a rival prior Q


# Each statistic's distribution under a prior, and the worst case, from the sample's statistics.


def _mean_given_sd(data: Values, mu: float, variance: float) -> Distribution:
    se = data["sd"] / data["n"] ** 0.5
    return stats.norm(*formulas.normal_predictive(mu, variance**0.5, se))


def _worst_of_mean_given_sd(data: Values, mu: float, variance: float) -> Real:
    at_mle = stats.norm(data["mean"], data["sd"] / data["n"] ** 0.5)
    return formulas.log_worst_case(at_mle, _mean_given_sd(data, mu, variance), data["mean"])


def _successes(data: Values, alpha: float, beta: float) -> Distribution:
    return stats.betabinom(int(data["n"]), alpha, beta)


def _worst_of_successes(data: Values, alpha: float, beta: float) -> Real:
    at_mle = stats.binom(int(data["n"]), data["successes"] / data["n"])
    return formulas.log_worst_case(at_mle, _successes(data, alpha, beta), data["successes"])


def _variance(data: Values, *prior: float) -> Distribution:
    dfn, dfd, scale = formulas.variance_predictive(NormalGamma(*prior), data["n"])
    return stats.f(dfn, dfd, scale=scale)


def _worst_of_variance(data: Values, *prior: float) -> Real:
    at_mle = stats.chi2(data["n"] - 1, scale=data["variance"] / (data["n"] - 1))
    return formulas.log_worst_case(at_mle, _variance(data, *prior), data["variance"])


def _mean_given_variance(data: Values, *prior: float) -> Distribution:
    return stats.t(*formulas.mean_predictive(NormalGamma(*prior), data["n"], data["variance"]))


def _worst_of_mean_given_variance(data: Values, *prior: float) -> Real:
    sample = data["n"], data["mean"], data["variance"]
    return formulas.log_conditional_worst_case(NormalGamma(*prior), *sample)


@dataclass(frozen=True)
class PaperPrior:
    """A prior, or one factor of a prior, and the family of priors Q that contaminate it."""

    name: str
    notebook: str
    statistic: str  # the one of the sample's that checks it
    predictive: Callable[..., Distribution]
    log_worst_case: Callable[..., Real]
    prior: Values  # the paper's hyperparameters, under the notebook's names for them
    varied: tuple[str, str]  # the two that Q changes
    symbols: tuple[str, str]
    axis_labels: tuple[str, str]
    factor: str | None = None  # which factor of (13)
    parameter: str = "the mean μ"  # what its notebook's hypothesis is about
    support: tuple[float, float] = (-np.inf, np.inf)

    @property
    def subject(self) -> str:
        return f"the prior on the {self.factor}" if self.factor else "the prior"

    def log_tail_probability(self, data: Values) -> Real:
        """(8), (11) or (12)."""
        predictive = self.predictive(data, *self.prior.values())
        return formulas.log_tail_probability(predictive, data[self.statistic])

    def log_marginal_ratio(self, data: Values, direction: Pair) -> Real:
        """m_Q/m, or its factor of (13), for the rival whose varied hyperparameters are these."""
        rival = {**self.prior, **dict(zip(self.varied, direction, strict=True))}
        m_q, m = (self.predictive(data, *each.values()) for each in (rival, self.prior))
        return formulas.log_marginal_ratio(m_q, m, data[self.statistic])


_NORMAL_GAMMA = {"prior_mean": 0, "prior_tau2": 1, "prior_shape": 5, "prior_rate": 5}

PARTS = {
    part.name: part
    for part in (
        PaperPrior(
            name="normal_location",
            notebook="normal_location",
            statistic="mean",
            predictive=_mean_given_sd,
            log_worst_case=_worst_of_mean_given_sd,
            prior={"prior_mean": 0.5, "prior_variance": 1},
            varied=("prior_mean", "prior_variance"),
            symbols=("μ₁", "σ₁²"),
            axis_labels=("Mean μ₁ of Q", "Variance σ₁² of Q"),
        ),
        PaperPrior(
            name="bernoulli",
            notebook="bernoulli",
            statistic="successes",
            predictive=_successes,
            log_worst_case=_worst_of_successes,
            prior={"prior_alpha": 5, "prior_beta": 20},
            varied=("prior_alpha", "prior_beta"),
            symbols=("α₁", "β₁"),
            axis_labels=("Prior successes α₁ of Q", "Prior failures β₁ of Q"),
            parameter="the proportion θ",
            support=(0, 1),
        ),
        PaperPrior(
            name="variance",
            notebook="location_scale",
            statistic="variance",
            predictive=_variance,
            log_worst_case=_worst_of_variance,
            prior=_NORMAL_GAMMA,
            varied=("prior_shape", "prior_rate"),
            symbols=("α₁", "β₁"),
            axis_labels=("Shape α₁ of Q", "Rate β₁ of Q"),
            factor="variance",
        ),
        PaperPrior(
            name="mean",
            notebook="location_scale",
            statistic="mean",
            predictive=_mean_given_variance,
            log_worst_case=_worst_of_mean_given_variance,
            prior=_NORMAL_GAMMA,
            varied=("prior_mean", "prior_tau2"),
            symbols=("μ₁", "τ₁²"),
            axis_labels=("Mean μ₁ of Q", "Variance factor τ₁² of Q"),
            factor="mean",
        ),
    )
}
