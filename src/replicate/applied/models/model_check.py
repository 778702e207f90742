"""The check of the spread that each model assumes, from its raw data."""

from dataclasses import replace

import numpy as np
from scipy import special, stats

from replicate.applied.models.poisson import Poisson
from replicate.applied.models.spread import ModelCheck, two_sided
from replicate.applied.models.summary import Summary
from replicate.applied.models.t_test import TTest
from replicate.applied.models.two_groups import TwoGroups
from replicate.core.display import number
from replicate.core.inference.model import BaseModel
from replicate.core.inference.raw_data import Observations
from replicate.core.models.bernoulli import Bernoulli
from replicate.core.models.normal_location import NormalLocation
from replicate.core.numerics.arrays import Array, quiet


@quiet
def check(model: BaseModel) -> ModelCheck | None:
    """What a model's `check_model` gives."""
    match model, model.raw_data:
        case NormalLocation() as normal, [sample]:
            return _of_known_sd(sample, float(normal.sd))
        case TTest() as test, [first, second]:
            return _of_pooling(first, second, test.quantity.sd or np.nan)
        case Poisson() | Bernoulli(), [sample]:
            return _of_counts(sample, binomial=isinstance(model, Bernoulli))
        case TwoGroups() as both, _:
            return _of_two_groups(both)
    return None


def _of_known_sd(sample: Observations, sd: float) -> ModelCheck | None:
    """(n − 1)s²/sd² is χ² with n − 1 degrees of freedom."""
    if len(sample) < 2:
        return None
    summary = Summary.of_sample(sample)
    seen, half = summary.se * len(sample) ** 0.5, summary.df / 2
    statistic = half * (seen / sd) ** 2
    tail = two_sided(special.gammainc(half, statistic), special.gammaincc(half, statistic))
    finding = f"the values have a standard deviation of {number(seen, 3)}"
    return ModelCheck(finding, seen / sd, tail, summary)


def _of_pooling(x: Observations, y: Observations, pooled_sd: float) -> ModelCheck | None:
    """By Brown and Forsythe's test, since the F test fires on any skewed sample."""
    if min(len(x), len(y)) < 2:
        return None
    first, second = Summary.of_sample(x), Summary.of_sample(y)
    sds = first.se * len(x) ** 0.5, second.se * len(y) ** 0.5
    welch = first.against(second, "difference")
    inflation = welch.se / (pooled_sd * (1 / len(x) + 1 / len(y)) ** 0.5)
    tail = float(stats.levene(x.values, y.values).pvalue) if len(x) + len(y) > 4 else 1.0
    finding = f"the groups have standard deviations of {number(sds[0], 3)} and {number(sds[1], 3)}"
    return ModelCheck(finding, inflation, 1.0 if np.isnan(tail) else tail, welch, pooled_sd)


def _of_two_groups(model: TwoGroups) -> ModelCheck | None:
    """The check of the group that fits worse, with its tail probability doubled for the two."""
    groups = model.first, model.second
    checks = [group.check_model() for group in groups]
    made = [(place, check) for place, check in enumerate(checks) if check]
    if not made:
        return None
    place, worst = min(made, key=lambda pair: (pair[1].fits, pair[1].tail_probability))
    first, second = (
        check.summary if check else _as_assumed(group)
        for check, group in zip(checks, groups, strict=True)
    )
    tail = min(1.0, len(made) * worst.tail_probability)
    summary = first.against(second, model.by)
    other = checks[1 - place]
    also = replace(other, group=1 - place) if other and not other.fits else None
    return ModelCheck(worst.finding, worst.inflation, tail, summary, group=place, other_misfit=also)


def _as_assumed(model: BaseModel) -> Summary:
    """A group with too few events to check keeps the standard error of its model."""
    return Summary(getattr(model, "mle", np.nan), getattr(model, "standard_error", np.nan), np.inf)


def _of_counts(sample: Observations, binomial: bool) -> ModelCheck | None:
    """Given their total, Poisson counts are multinomial, in proportion to their exposures.

    The discrepancy is the sum of their squared residuals, which unlike Pearson's is not swamped by
    an event in a tiny exposure, such as an early death. With `binomial`, the exposures are trials.
    """
    counts, exposure = sample.values, np.asarray(sample.beside)
    total, shares, shrinkage = counts.sum(), exposure / exposure.sum(), 1.0
    residuals = counts - total * shares
    if binomial:  # count the rarer outcome, and allow for drawing it without replacement
        total = min(total, exposure.sum() - total)
        shrinkage = (exposure.sum() - total) / (exposure.sum() - 1)
    if total == 0 or np.count_nonzero(exposure) < 2:
        return None
    summary = Summary.of_sample(sample)
    if total == 1:
        return ModelCheck("one event can show no spread", 1.0, 1.0, summary)
    squares, (mean, variance, third) = residuals @ residuals / shrinkage, _cumulants(total, shares)
    # Each tail is that of a gamma with those cumulants, from half a step beyond the statistic. The
    # lower one leaves out the third, since a shifted gamma would deny that small values can occur.
    step, scale, shape = 1 / shrinkage, third / (2 * variance), 4 * variance**3 / third**2
    tail = two_sided(
        special.gammainc(mean**2 / variance, (squares + step) * mean / variance),
        special.gammaincc(shape, max(shape + float(squares - step - mean) / scale, 0.0)),
    )
    finding = f"the counts have {number(squares / mean, 3)} times the variance that it allows"
    return ModelCheck(finding, float(squares / mean) ** 0.5, tail, summary)


def _cumulants(n: float, p: Array) -> tuple[float, float, float]:
    """The mean, variance and (nearly) third cumulant of Σ(yᵢ − npᵢ)², for multinomial(n, p)."""
    s2, s3, s4 = (float(np.sum(p**k)) for k in (2, 3, 4))
    # The traces of the square and the cube of the covariance matrix of one draw.
    square, cube = s2 - 2 * s3 + s2**2, s3 - 3 * s4 + 3 * s2 * s3 - s2**3
    pairs = n * (n - 1)
    variance = 2 * pairs * square + 4 * n * (s3 - s2**2)
    return n * (1 - s2), variance, 4 * pairs * (square + 2 * (n - 2) * cube)
