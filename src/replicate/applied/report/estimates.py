"""The estimates in a report: the ordinary posterior, and the best supported values."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import special

from replicate.applied.models.t_test import TTest
from replicate.core.distributions.difference import Difference
from replicate.core.distributions.mixture import Mixture
from replicate.core.inference.belief import Belief
from replicate.core.inference.model import BaseModel
from replicate.core.inference.parts import GROUPS, WHOLE, Part
from replicate.core.numerics.arrays import Array

SAME_HEIGHT = 1e-6  # log ratios from quadrature that differ by less are the same


class Posterior(NamedTuple):
    """Its median, and the ends of its central interval."""

    median: float
    low: float
    high: float


class Effect(NamedTuple):
    """A mean or a difference in means, and the ends of its confidence interval."""

    value: float
    low: float
    high: float


class Best(NamedTuple):
    """The value with the highest ratio, and up to three others that tie with it."""

    value: float
    ties: list[float]


class Weights(NamedTuple):
    """Those of a mixture, before the data and after."""

    before: Array
    after: Array


def posterior(belief: Belief, gamma: float) -> Posterior:
    ends = belief.u_ratio.central_interval(gamma)
    return Posterior(_without_dust(belief.u_ratio.median(), belief), *ends)


def observed_effect(model: BaseModel | None, gamma: float) -> Effect | None:
    """For a t test on raw data, that in the units of the data."""
    if not isinstance(model, TTest) or model.quantity.sd is None:
        return None
    error = model.quantity.sd / model.effective_size**0.5
    centre = model.quantity.origin + float(model.observed) * error
    margin = float(special.stdtrit(model.df, (1 + gamma) / 2)) * error
    return Effect(centre, centre - margin, centre + margin)


def mean(belief: Belief) -> float:
    return _without_dust(belief.u_ratio.posterior_mean(), belief)


def best(belief: Belief) -> Best:
    value, ratio, ties = _without_dust(float(belief.estimate), belief), belief.u_ratio, []
    with suppress(ArithmeticError):
        turns = ratio.likelihood.turns[ratio.prior.u_support.contains(ratio.likelihood.turns)]
        apart = turns[np.abs(turns - ratio.peak) > ratio.posterior.u_spread / 10]
        tied = apart[ratio(apart) > ratio(ratio.peak) - SAME_HEIGHT][:3] if apart.size else apart
        ties = [float(ratio.coordinate.back(u)) for u in tied]
    return Best(value, ties)


def mixture_weights(belief: Belief) -> dict[Part, Weights]:
    """They matter because a mixture can pass its check by giving way."""
    before = belief.model_prior
    if not isinstance(before, (Mixture, tuple)):
        return {}
    pairs = {WHOLE: (before, belief.posterior)}
    if isinstance(before, tuple) and isinstance(belief.posterior, Difference):
        groups = zip(before, belief.posterior.both, strict=True)
        pairs = dict(zip(map(Part.named, GROUPS), groups, strict=True))
    return {
        part: Weights(prior.weights, after.weights)
        for part, (prior, after) in pairs.items()
        if isinstance(prior, Mixture) and isinstance(after, Mixture)
    }


def _without_dust(number: float, belief: Belief) -> float:
    """0 in place of a number that differs from it only by rounding, as a difference can."""
    if belief.model is None or belief.u_ratio.coordinate.low >= 0 or belief.discrete:
        return number
    return 0.0 if abs(number) < 4e-8 * float(belief.posterior.spread) else number
