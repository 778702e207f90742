"""The most outlying observation, if so large a residual among n is improbable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from replicate.applied.models.correlation import Correlation
from replicate.applied.models.estimate import Estimate
from replicate.applied.models.poisson import Poisson
from replicate.applied.models.spread import LEVEL, two_sided
from replicate.applied.models.t_test import TTest
from replicate.applied.models.two_groups import TwoGroups
from replicate.core import arguments
from replicate.core.inference.model import BaseModel
from replicate.core.inference.raw_data import Observations
from replicate.core.models.bernoulli import Bernoulli
from replicate.core.models.location_scale import NormalLocationScale
from replicate.core.models.normal_location import NormalLocation
from replicate.core.numerics.arrays import quiet


@dataclass(frozen=True)
class Outlier:
    """An observation, its exposure, trials or paired value, its group, and the model without it."""

    value: float
    beside: float | None
    group: int | None
    without: BaseModel


class Suspect(NamedTuple):
    """An observation by its group and its place, and the chance of such a residual there."""

    tail_probability: float
    group: int
    place: int


@quiet
def outlier(model: BaseModel, by_own_spread: bool = False) -> Outlier | None:
    """The worst of the residuals, if its tail probability, times n, is below the level.

    A residual is judged by the model or, if that does not fit, by the spread of its own group.
    """
    samples = _samples(model)
    if by_own_spread:
        suspects = _by_own_spread(samples)
    elif isinstance(model, TwoGroups):
        groups = enumerate((model.first, model.second))
        suspects = [each._replace(group=i) for i, group in groups for each in _suspects(group)]
    else:
        suspects = _suspects(model)
    if not suspects or not min(suspects).tail_probability * sum(map(len, samples)) < LEVEL:
        return None
    _, group, place = min(suspects)
    try:
        without = _without(model, group, place)
    except ValueError:  # too few values are left, or they do not vary
        return None
    values, beside = samples[group].values, samples[group].beside
    partner = None if beside is None else float(beside[place])
    return Outlier(float(values[place]), partner, group if len(samples) == 2 else None, without)


def _samples(model: BaseModel) -> Sequence[Observations]:
    """The raw data of each group. That of a comparison's group is empty if there is none."""
    if not isinstance(model, TwoGroups):
        return model.raw_data
    groups = model.first.raw_data, model.second.raw_data
    return [each[0] if len(each) == 1 else Observations(np.empty(0)) for each in groups]


def _suspects(model: BaseModel) -> list[Suspect]:
    match model, model.raw_data:
        case NormalLocation() as normal, [sample]:
            return _by_known_sd(sample, float(normal.sd))
        case Poisson() | Bernoulli(), [sample]:
            return _of_counts(sample, binomial=isinstance(model, Bernoulli))
        case Correlation(), [sample]:
            return _of_pairs(sample)
        case TTest(), samples:
            return _by_pooled_spread(samples)
    return _by_own_spread(model.raw_data)


def _by_known_sd(sample: Observations, sd: float) -> list[Suspect]:
    if len(sample) < 3:
        return []
    place, residual, _ = _largest_residual(sample)
    return [Suspect(2 * special.ndtr(-residual / sd), 0, place)]


def _by_own_spread(samples: Sequence[Observations]) -> list[Suspect]:
    return [
        each._replace(group=group)
        for group, sample in enumerate(samples)
        for each in _by_pooled_spread([sample])
    ]


def _by_pooled_spread(samples: Sequence[Observations]) -> list[Suspect]:
    """A residual over the spread of all the others is t."""
    df = sum(len(sample) - 1 for sample in samples) - 1
    if df < 1:
        return []
    largest = {i: _largest_residual(each) for i, each in enumerate(samples) if len(each) > 1}
    squares = sum(own for _, _, own in largest.values())
    return [
        Suspect(
            2 * special.stdtr(df, -size / np.sqrt(max(squares - size**2, 0) / df)), group, place
        )
        for group, (place, size, _) in largest.items()
        if size > 0
    ]


def _largest_residual(sample: Observations) -> tuple[int, float, float]:
    """Its place, its size on the scale of one observation, and the sum of all their squares."""
    if sample.beside is None:
        mean, variance = arguments.mean_and_variance(sample.values)
        ends = int(sample.values.argmin()), int(sample.values.argmax())
        place = max(ends, key=lambda end: abs(sample.values[end] - mean))
        size = abs(sample.values[place] - mean) / np.sqrt(1 - 1 / len(sample))
        return place, size, variance * (len(sample) - 1)
    shares = sample.beside / sample.beside.sum()
    residuals = np.nan_to_num((sample.values - sample.values.sum() * shares) / np.sqrt(shares))
    sizes = np.nan_to_num(np.abs(residuals) / np.sqrt(1 - shares), posinf=0.0)
    return int(sizes.argmax()), sizes.max(), float(residuals @ residuals)


def _of_counts(sample: Observations, binomial: bool) -> list[Suspect]:
    """Given their total, a Poisson count is binomial, and a count of successes hypergeometric.

    Only the count with the largest deviance on each side of its mean is tried.
    """
    counts, exposure = sample.values, np.asarray(sample.beside)
    if np.count_nonzero(exposure) < 3:  # of two counts, neither is the odd one out
        return []
    total, whole = int(counts.sum()), exposure.sum()
    expected = exposure * (total / whole)
    deviance = special.kl_div(counts, expected)
    if binomial:
        deviance += special.kl_div(exposure - counts, exposure - expected)
    signed, suspects = np.sign(counts - expected) * deviance, []
    for place in int(signed.argmin()), int(signed.argmax()):
        own: Any = stats.binom(total, exposure[place] / whole)
        if binomial:
            own = stats.hypergeom(int(whole), total, int(exposure[place]))
        suspects.append(
            Suspect(two_sided(own.cdf(counts[place]), own.sf(counts[place] - 1)), 0, place)
        )
    return suspects


def _of_pairs(sample: Observations) -> list[Suspect]:
    """The leverage of a centred normal pair, times n/(n − 1), is beta(1, (n − 3)/2)."""
    n, x = len(sample), sample.values - sample.values.mean()
    y = np.asarray(sample.beside) - np.mean(np.asarray(sample.beside))
    y -= x * (x @ y) / (x @ x)
    leverages = x**2 / (x @ x) + y**2 / (y @ y)
    share = min(leverages.max() * n / (n - 1), 1.0)
    return [Suspect((1 - share) ** ((n - 3) / 2), 0, int(leverages.argmax()))]


def _without(model: BaseModel, group: int, place: int) -> BaseModel:
    """The same kind of model, from all the observations but one."""
    if isinstance(model, TwoGroups):
        if group == 0:
            return replace(model, first=_without(model.first, 0, place))
        return replace(model, second=_without(model.second, 0, place))
    samples = list(model.raw_data)
    samples[group] = samples[group].without(place)
    values, beside = [each.values for each in samples], [each.beside for each in samples]
    make: Callable[..., BaseModel]
    match model:
        case NormalLocation():
            make = partial(model.from_sample, sd=float(model.sd))
        case TTest():
            make = partial(model.from_sample, test_value=model.quantity.origin)
        case Estimate():
            exposure: Any = beside[0] if len(samples) == 1 or beside[0] is None else beside
            by: Any = model.quantity.contrast or "difference"
            make = partial(model.from_sample, by=by, exposure=exposure)
        case Poisson() | Bernoulli() | Correlation():
            return model.from_sample(values[0], np.asarray(beside[0]))
        case _:
            make = NormalLocationScale.from_sample
    return make(*values)
