"""The weights that move draws from the prior of the fit to another, and what they leave of them."""

from typing import NamedTuple

import numpy as np

from replicate.applied.draws.chains import FEWEST_EFFECTIVE
from replicate.applied.draws.counted import Counted
from replicate.applied.draws.smoothed import Smoothed
from replicate.core.distributions.base import Distribution
from replicate.core.inference.results import OutOfReachError
from replicate.core.numerics.arrays import Array, Real


class Reweighting(NamedTuple):
    """That of a draw in each cell, and the effective sample size. Many priors get a row each."""

    cells: Array
    effective_size: Real


def importance_weights(
    fit: Smoothed | Counted, fitted: Distribution, prior: Distribution, worth: float
) -> Reweighting:
    """From the `fitted` prior to another, for draws each `worth` so much of an independent one.

    Each stretch without draws counts as if it held one, so that mass moved there is noticed.
    """
    u = fit.coordinate.forward(fit.points)
    logs = prior.u_logpdf(u) - fitted.u_logpdf(u)
    logs = np.where(fit.counts > 0, logs, -np.inf)
    top = np.maximum(logs.max(axis=-1, keepdims=True), -1e300)
    cells = np.exp(logs - top)
    total = np.maximum(cells @ fit.counts, 1e-300)[..., None]
    cells /= total
    variance = (cells**2 @ fit.counts)[..., None] / worth
    for log_unseen in fit.unseen(prior):
        variance = variance + np.exp(2 * np.minimum(log_unseen - top - np.log(total * worth), 300))
    return Reweighting(cells, 1 / variance[..., 0])


def require_enough(name: str, effective_size: Real) -> None:
    sizes = np.ravel(effective_size)
    if (too_few := sizes < FEWEST_EFFECTIVE).any():
        first = int(too_few.argmax())
        raise OutOfReachError(
            f"the draws of {name}, reweighted to this prior, have an effective sample size of "
            f"{sizes[first]:.3g}, and {FEWEST_EFFECTIVE} are needed: refit the model with it, or "
            "move less far",
            within=first,
        )
