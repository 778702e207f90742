"""Bayes' rule: π(ψ|x) = π(ψ) f(x|ψ) / m(x), in closed form where the prior is conjugate."""

from functools import partial

import numpy as np

from replicate._numerics.arrays import Function, Real
from replicate._numerics.families import Gaussian, LogConcave, LogGamma, LogitBeta
from replicate._numerics.levels import Curve
from replicate._numerics.measures import Measure
from replicate._numerics.mixtures import Mixed, mix
from replicate._numerics.unimodal import BetaKernel, GammaKernel, NormalKernel


def update(prior: Measure, likelihood: Curve) -> tuple[Measure, Real]:
    """The posterior and log m(x). If the data are impossible, the prior stands in for the first."""
    if posterior := conjugate_posterior(prior, likelihood):
        mode = (
            posterior.centre
        )  # Bayes' rule solved for m(x) holds anywhere, and is most exact here
        return posterior, prior.log_pdf(mode) + likelihood(mode) - posterior.log_height
    if np.ndim(prior.spread) or likelihood.breakpoints.ndim > 1:
        raise ValueError(
            "arrays of statistics or of hyperparameters need a conjugate prior: with this "
            "one, give one data set at a time"
        )
    if isinstance(prior, Mixed):
        return _update_each_part(prior, likelihood)
    return _by_quadrature(prior, likelihood)


def conjugate_posterior(prior: Measure, likelihood: Curve) -> LogConcave | None:
    """The posterior, if it stays in the prior's family."""
    match prior, likelihood:
        case Gaussian(mu, sigma), NormalKernel(mean, error):
            total = sigma**2 + error**2
            return Gaussian((mu * error**2 + mean * sigma**2) / total, sigma * error / total**0.5)
        case LogitBeta(a, b), BetaKernel(successes, failures):
            return LogitBeta(a + successes, b + failures)
        case LogGamma() as gamma, GammaKernel(shape, rate) if type(likelihood) is gamma.form:
            return type(gamma)(gamma.shape + shape, gamma.rate + rate)
    return None


def require_possible(log_marginal: Real) -> Real:
    if np.count_nonzero(log_marginal == -np.inf):
        raise ValueError(
            "the data are impossible under this prior: choose one that gives some probability "
            "to values with a positive likelihood"
        )
    return log_marginal


def _update_each_part(prior: Mixed, likelihood: Curve) -> tuple[Measure, Real]:
    """Each part's weight is multiplied by its own m(x)."""
    posteriors, log_marginals = zip(*(update(p, likelihood) for p in prior.parts), strict=True)
    log_weights = prior.log_weights + np.array(log_marginals)
    total = float(np.logaddexp.reduce(log_weights))
    return mix(posteriors, log_weights - total) if total > -np.inf else prior, total


def _by_quadrature(prior: Measure, likelihood: Curve) -> tuple[Measure, Real]:
    shape, constant = likelihood.rebased(prior.support)
    joint = partial(_log_joint, prior, shape)
    posterior, log_total = prior.normalise(joint, likelihood.breakpoints, prior.support)
    prior.require_reach(constant + log_total - likelihood.top)
    return posterior if log_total > -np.inf else prior, constant + log_total


def _log_joint(prior: Measure, likelihood: Function, u: Real) -> Real:
    return prior.log_pdf(u) + likelihood(u)
