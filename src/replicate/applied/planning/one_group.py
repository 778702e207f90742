"""The biases of a design with one statistic.

As a function of the statistic, the ratio of a hypothesis has one peak in each of the library's
models, so the values that favour it form an interval. Both biases are probabilities of that.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from replicate.applied.planning.counts import counting
from replicate.applied.planning.marginals import log_marginal
from replicate.applied.planning.question import Question, Stretch
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.tabulated import on
from replicate.core.distributions.truncated import Truncated
from replicate.core.inference.results import Interval
from replicate.core.models.base import SamplingModel
from replicate.core.numerics.arrays import Array, Function, Indices, Real
from replicate.core.numerics.curves import TIE
from replicate.core.numerics.peaks import Rowwise, highest, interval_above
from replicate.core.numerics.special import log_difference
from replicate.core.numerics.values import select, shape_of

_OUTWARDS = np.r_[0, 4.0 ** np.arange(-5, 5), 1e4, 1e8]


def prior_of_parameter(design: SamplingModel, prior: object) -> Distribution:
    """The prior, which for a count is on the coordinate of its `Counting`."""
    own = priors.read(prior, design.support)
    return on(design.coordinate_under(None), own) if counting(design) else own


def expected_count(design: SamplingModel, question: Question) -> float | None:
    """If the data are counts, about how many this design expects."""
    typical = design.distribution_given(typical_value(question))
    return float(typical.u_centre) if typical.discrete else None


def biases(design: SamplingModel, question: Question) -> Array:
    """Both biases. The design's size may be an array, of which `row` picks entries."""
    shape, hypothesis = shape_of(design), question.hypothesis
    rows, at = np.arange(int(np.prod(shape))), partial(select, design, shape)
    true, false = question.when_true(question.prior), question.when_false(question.prior)
    typical = at(rows).distribution_given(typical_value(question))
    scale = typical.coordinate  # the search is on that scale
    levels = np.broadcast_to(question.log_level, shape).ravel()
    centre, spread, largest = typical.u_centre, typical.u_spread, np.max(typical.u_centre)
    for edge, _ in false if isinstance(hypothesis, Interval) else []:
        at_edge = at(rows).distribution_given(edge).u_centre  # near which the decision changes
        spread = np.maximum(spread, np.abs(at_edge - centre) / 16)
        largest = max(largest, np.max(at_edge))
    ratio = _log_ratio(design, question, float(largest))

    def excess(u: Real, row: Indices) -> Real:
        return np.asarray(ratio(at(row), scale.back(u)) - levels[row])

    where = centre, spread, *map(scale.forward, typical.support())
    low, high = interval_above(excess, -TIE, rows, *where, whole=typical.discrete)
    if not shape:
        _require_one_peak(lambda t: excess(t, rows), typical, low, high)
    first, last = low, high
    if typical.discrete and not isinstance(hypothesis, Interval):
        # A count whose ratio is the cutoff belongs to both biases of a value.
        ends = np.clip([low + 0.5, high - 0.5], 0, np.minimum(typical.support()[1], 1e15))
        tied = np.asarray(excess(ends, rows) <= TIE) & (low < high)
        first, last = np.where(tied, ends + np.array([[0.5], [-0.5]]), [low, high])

    def log_miss(theta: Array, row: Indices) -> Real:
        given = at(row).distribution_given(theta)
        logs = np.logaddexp(
            given.logcdf(scale.back(first[row])), given.logccdf(scale.back(last[row]))
        )
        return np.where(first[row] < last[row], np.clip(logs, -1e300, 0), 0.0)

    def log_favour(theta: Array, row: Indices) -> Real:
        given = at(row).distribution_given(theta)
        logs = log_difference(*(given.logcdf(scale.back(end[row])) for end in (high, low)))
        return np.maximum(np.where(low[row] < high[row], logs, -np.inf), -1e300)

    worst = (
        _worst(*each, question.delta, rows) for each in ((log_miss, true), (log_favour, false))
    )
    return np.exp(list(worst)).reshape(2, *shape)


def critical_log_ratio(design: SamplingModel, question: Question, type_one: float) -> Real:
    """The highest log ratio of an interval that must not decide for it, given a type I error.

    It is that at a quantile of the statistic, when the truth is at the interval's edge.
    """
    counts, ratios = counting(design), []
    for edge, far in question.when_false(question.prior):
        share = 1 - type_one if far <= edge else type_one * (1 + 1e-12)
        given = design.distribution_given(edge)
        t = counts.quantile(edge, share) if counts else given.icdf(share)
        ratios.append(_log_ratio(design, question, float(np.max(t)))(design, t))
    return np.asarray(np.array(ratios).max(axis=0))


def typical_value(question: Question) -> float:
    """A value of the hypothesis that is near the ones that it must be told from."""
    return question.when_true(question.prior)[0][0]


def _log_ratio(
    design: SamplingModel, question: Question, count: float
) -> Callable[[SamplingModel, Real], Real]:
    """log RB of the hypothesis, as a function of a design like this one and of its statistic."""
    hypothesis, prior = question.hypothesis, question.prior
    if not isinstance(hypothesis, Interval):
        whole = log_marginal(design, prior, count)
        return lambda sized, t: sized.distribution_given(hypothesis).logpdf(t) - whole(sized, t)
    # Far from `count` a marginal loses its digits, but still tells which side is the larger. So
    # the whole is taken as the sum of the sides, and never computed apart from them.
    ends = -np.inf, hypothesis.low, hypothesis.high, np.inf
    cuts = [Truncated(prior, low, high) for low, high in pairwise(ends) if low < high]
    sides = [(cut, log_marginal(design, cut, count)) for cut in cuts if cut.log_share > -np.inf]
    own = next(i for i, (cut, _) in enumerate(sides) if cut.lb == hypothesis.low)

    def log_ratio(sized: SamplingModel, t: Real) -> Real:
        joint = np.array([cut.log_share + marginal(sized, t) for cut, marginal in sides])
        return np.asarray(-np.logaddexp.reduce(joint - joint[own]) - sides[own][0].log_share)

    return log_ratio


def _worst(log_chance: Rowwise, stretches: list[Stretch], step: float, rows: Indices) -> Array:
    """The highest log chance over some stretches of true values.

    Each stops just short of its far end, where the statistic's distribution may be degenerate.
    """
    ends = ((near, np.nextafter(far, near)) for near, far in stretches)
    grids = (
        np.unique(
            np.clip(near + np.sign(far - near) * step * _OUTWARDS, min(near, far), max(near, far))
        )
        for near, far in ends
    )
    return np.asarray(np.max([highest(log_chance, grid, rows) for grid in grids], axis=0))


def _require_one_peak(excess: Function, truth: Distribution, low: Real, high: Real) -> None:
    """Raise if data outside the interval favour ψ₀ too, as they can if the tails are heavy."""
    t = truth.u_centre + truth.u_spread * np.sinh(np.linspace(-7, 7, 57))
    t = np.rint(t) if truth.discrete else t
    logs = truth.logpdf(truth.coordinate.back(t))
    t = t[logs > np.max(logs) - 20]
    if np.any(excess(t) * np.where((low < t) & (t < high), 1, -1) < -1e-6):
        raise ArithmeticError(
            "the data that favour the hypothesis do not form one interval under this model and "
            "prior, so the bias cannot be computed: try another cutoff, or simulate it"
        )
