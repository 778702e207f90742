"""Bayes' rule on a coordinate: in closed form if the prior is conjugate, or else by quadrature."""

from dataclasses import replace
from functools import partial

import numpy as np

from replicate import formulas
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.families import Beta, Gamma, Gaussian, LogConcave
from replicate.core.distributions.mixture import Mixture
from replicate.core.distributions.numerical import normalise
from replicate.core.numerics.arrays import Function, Real
from replicate.core.numerics.curves import Curve
from replicate.core.numerics.unimodal import BetaKernel, GammaKernel, NormalKernel


def update(prior: Distribution, likelihood: Curve) -> tuple[Distribution, Real]:
    """The posterior and log m(x). If the data are impossible, the prior stands in for the first."""
    if conjugate := _conjugate_posterior(prior, likelihood):
        mode = conjugate.u_centre  # Bayes' rule solved for m(x) holds anywhere, and is exact here
        return conjugate, prior.u_logpdf(mode) + likelihood(mode) - conjugate.u_log_height
    if prior.array_shape or likelihood.breakpoints.ndim > 1:
        raise ValueError(
            "a posterior for an array of statistics or of hyperparameters needs a conjugate "
            "prior: with this one, ask only for the ratio, or give one data set at a time"
        )
    if isinstance(prior, Mixture):
        return _update_each_component(prior, likelihood)
    shape, constant = likelihood.rebased(prior.u_support)
    joint = partial(_log_joint, prior, shape)
    posterior, log_total = normalise(joint, prior, likelihood.breakpoints, prior.u_support)
    prior.require_no_underflow(constant + log_total - likelihood.top)
    return posterior if log_total > -np.inf else prior, constant + log_total


def require_possible(log_marginal: Real) -> Real:
    if np.count_nonzero(log_marginal == -np.inf):
        raise ValueError(
            "the data are impossible under this prior: choose one that gives some probability "
            "to values with a positive likelihood"
        )
    return log_marginal


def _conjugate_posterior(prior: Distribution, likelihood: Curve) -> LogConcave | None:
    """The posterior, if it stays in the prior's family."""
    match prior, likelihood:
        case Gaussian(mu, sigma) as normal, NormalKernel(mean, error):
            mu, sigma = formulas.normal_posterior(mu, sigma, mean, error)
            return replace(normal, u_mu=mu, sigma=sigma)
        case Beta(a, b) as beta, BetaKernel(successes, failures):
            a, b = formulas.beta_posterior(a, b, successes, failures)
            return replace(beta, a=a, b=b)
        case Gamma() as gamma, GammaKernel(shape, rate) if type(likelihood) is gamma.kernel_class:
            return replace(
                gamma, shape=gamma.shape + shape, rate=gamma.rate + rate / gamma.rate_unit
            )
    return None


def _update_each_component(prior: Mixture, likelihood: Curve) -> tuple[Distribution, Real]:
    """The posterior is a mixture too, in which each weight has been multiplied by its m(x)."""
    posteriors, logs = zip(*(update(part, likelihood) for part in prior.components), strict=True)
    log_m = float(formulas.log_mixture(prior.all_log_weights, logs))
    if log_m == -np.inf:
        return prior, log_m
    log_weights = formulas.log_posterior(prior.all_log_weights, np.array(logs), log_m)
    return Mixture.from_logs(posteriors, np.asarray(log_weights)), log_m


def _log_joint(prior: Distribution, likelihood: Function, u: Real) -> Real:
    """The log posterior density, before it is divided by m(x)."""
    return formulas.log_posterior(prior.u_logpdf(u), likelihood(u), log_m=0.0)
