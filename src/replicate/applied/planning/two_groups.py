"""The biases of a comparison of two counts, as exact sums over pairs of counts.

The ratio of the hypothesis at every pair is one matrix product over the nodes of a quadrature.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import ndimage

from replicate.applied.models.two_groups import (
    Contrast,
    TwoGroups,
    coordinate_of_contrast,
    pair_of_priors,
)
from replicate.applied.planning import one_group
from replicate.applied.planning.counts import Counting, counting, largest_count
from replicate.applied.planning.marginals import (
    MOST_COUNTS,
    log_marginal,
    resolved,
)
from replicate.applied.planning.question import Question, Stretch
from replicate.core import arguments
from replicate.core.distributions.difference import Difference, Segment
from replicate.core.distributions.quotients import DifferenceQuotient
from replicate.core.inference.conflict import is_conflict
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array, Real
from replicate.core.numerics.peaks import highest
from replicate.core.numerics.quadrature import NODES, RUNNING

SAME_RATIO = 1e-8  # ratios from these sums that differ by less, relatively, are the same


class TooLargeError(ValueError):
    """A design has more counts than can be summed over."""


def prior_of_contrast(design: TwoGroups, prior: object, baseline: Real | None) -> Difference:
    """The prior of the contrast, once the design has accepted it and the baseline."""
    models = [group.model for group in _groups(design)]
    x, y = map(one_group.prior_of_parameter, models, pair_of_priors(prior))
    scale = y.coordinate
    if baseline is None or not np.all((scale.low < baseline) & (baseline < scale.high)):
        raise ValueError(
            f"baseline={baseline} is not allowed: give the second group's true value, between "
            f"{scale.low:g} and {scale.high:g}"
        )
    names = [model.parameter for model in models]
    coordinate, ranges = coordinate_of_contrast(x.coordinate, scale, design.by, names)
    return Difference(x, y, ranges, coordinate)


def expected_count(design: TwoGroups, question: Question) -> float:
    """About how many the second group expects, at the highest baseline."""
    _, second = _groups(design)
    return float(np.max(np.asarray(question.baseline)) * second.size)


def conflict_chances(design: TwoGroups, question: Question) -> Array:
    """At each of an array of baselines, the chance that the second group's check fails."""
    assert isinstance(question.prior, Difference)
    (_, second), baselines = _groups(design), np.asarray(question.baseline)
    counts = likely_counts(second, baselines)
    log_tails = second.model.predictive(question.prior.y).log_probability_no_denser(counts)
    return np.asarray(
        second.given(baselines[:, None]).pdf(counts) @ np.asarray(is_conflict(log_tails))
    )


def biases(design: TwoGroups, question: Question) -> Array:
    """Both biases along the first axis, at each of the baselines."""
    baselines = np.asarray(question.baseline)
    found = [
        _biases_at(*_groups(design), question, each, partial(_first_value, design.by, each))
        for each in baselines.ravel().tolist()
    ]
    return np.transpose(found).reshape(2, *baselines.shape)


def critical_log_ratio(design: TwoGroups, question: Question, type_one: float) -> float:
    """The highest log ratio of an interval that must not decide for it, given a type I error.

    That is over every baseline, with the contrast at the interval's edge.
    """
    assert isinstance(question.prior, Difference)
    (first, second), critical = _groups(design), []
    for baseline in np.ravel(np.asarray(question.baseline)).tolist():
        value_of = partial(_first_value, design.by, baseline)
        for edge, _ in question.when_false(question.prior.x, value_of):
            pairs = Pairs(first, second, question, (edge * first.size, baseline * second.size))
            rows, columns = likely_counts(first, edge), likely_counts(second, baseline)
            chances = np.outer(first.given(edge).pdf(rows), second.given(baseline).pdf(columns))
            ratios = pairs.ratio(rows, columns).ravel()
            order = np.argsort(-ratios)
            allowed = np.searchsorted(np.cumsum(chances.ravel()[order]), type_one, side="right")
            critical.append(ratios[order[min(int(allowed), len(order) - 1)]])
    return float(np.log(max(critical)))


def _groups(design: TwoGroups) -> tuple[Counting, Counting]:
    first, second = counting(design.first), counting(design.second)
    if not (first and second):
        raise ValueError(
            "only two probabilities or two rates can be planned as TwoGroups: for two means, "
            "use rb.TTest(n, n2) or rb.Estimate"
        )
    arguments.single("the size of a group", first.size + second.size)
    return first, second


def _first_value(by: Contrast, second: float, psi: float) -> float:
    """The first group's true value, from the second's and the contrast."""
    if by == "difference":
        return second + psi
    if by == "ratio" or psi <= 0:
        return second * psi
    return 1 / (1 + (1 - second) / (second * psi))


def _biases_at(
    first: Counting,
    second: Counting,
    question: Question,
    baseline: float,
    value_of: Callable[[float], float],
) -> Array:
    """Both biases at one baseline. `value_of` gives the first group's true value from ψ."""
    contrast = question.prior
    assert isinstance(contrast, Difference)
    true, false = (when(contrast.x, value_of) for when in (question.when_true, question.when_false))
    nearest = max(near for near, _ in true + false)
    pairs = Pairs(first, second, question, (nearest * first.size, baseline * second.size))
    columns = likely_counts(second, baseline)

    def chances(rows: Array, columns: Array, missing: bool) -> Array:
        """For each first count, the chance of a second that decides for the hypothesis, or not."""
        ratio, level = pairs.ratio(rows, columns), np.exp(question.log_level)
        ties_miss = missing and not isinstance(question.hypothesis, Interval)
        reaches = ratio >= level * (1 + SAME_RATIO if ties_miss else 1 - SAME_RATIO)
        weights = second.given(baseline).pdf(columns)
        return np.asarray((reaches != missing) @ weights / np.sum(weights))

    # A coarse survey of every first count finds where, away from the edges, an error is likeliest.
    survey = np.unique(np.rint(first.grid(0.5, largest_count(nearest * float(first.size)))))
    rough = ndimage.gaussian_filter1d(chances(survey, columns[:: 1 + len(columns) // 24], False), 2)
    worst = []
    for missing, stretches in (True, true), (False, false):
        errors = 1 - rough if missing else rough
        grids = [_suspects(each, survey / first.size, errors) for each in stretches]
        rows = np.unique(np.hstack([likely_counts(first, grid) for grid in grids]))
        log_chance = partial(_log_chance, first, rows, chances(rows, columns, missing))
        worst.append(max(highest(log_chance, grid, np.arange(1))[0] for grid in grids))
    return np.minimum(np.exp(worst), 1)


def likely_counts(design: Counting, values: Real) -> Array:
    """The counts that have more than a negligible probability at any of some true values."""
    truth = design.given(np.reshape(values, (-1, 1)))
    reach = 8 * np.max(truth.u_spread) + 12
    counts = np.arange(
        max(np.floor(np.min(truth.u_centre) - reach), 0), np.max(truth.u_centre) + reach
    )
    return np.asarray(counts[np.max(truth.logpdf(counts), axis=0) > -32])


def _suspects(stretch: Stretch, values: Array, chances: Array) -> Array:
    """The near end of a stretch, and values around any worse place that the survey finds."""
    near, (low, high) = stretch[0], sorted(stretch)
    inside = np.flatnonzero((low <= values) & (values <= high))
    at_edge = np.interp(near, values, chances)
    if not inside.size or chances[inside].max() <= at_edge + 1e-9:
        return np.array([near])
    peak = inside[np.argmax(chances[inside])]
    return np.union1d(np.clip(values[max(peak - 4, 0) : peak + 5], low, high), [near])


def _log_chance(first: Counting, rows: Array, errors: Array, theta: Array, _: object) -> Real:
    """The log chance of an error at each true value, from that chance for each first count."""
    return np.asarray(np.log(first.given(theta[..., None]).pdf(rows) @ errors + 1e-300))


def _as_normal(first: Counting, second: Counting, question: Question, counts: list[float]) -> str:
    """The plan that serves for so large a study, in which the contrast is about normal."""
    groups = zip((first, second), counts, strict=True)
    variances = [float(each.given(n / each.size).u_spread) ** 2 for each, n in groups]
    spread = float(question.prior.u_spread)
    if question.prior.coordinate.low < 0:
        error = (variances[0] / first.size**2 + variances[1] / second.size**2) ** 0.5
        sd = f"{error * second.size**0.5:.3g}"
        return (
            f"plan the difference as a normal mean, with no baseline and the prior norm(0, "
            f"{spread:.2g}), by lambda n: rb.NormalLocation(n, sd={sd}), or plan normal-location "
            f"--sd {sd}"
        )
    error = sum(each / n**2 for each, n in zip(variances, counts, strict=True)) ** 0.5
    return (
        f"plan the ratio in Python, with no baseline and the prior lognorm({spread:.2g}), by "
        f"lambda n: rb.Estimate(se={error * second.size**0.5:.3g} / n**0.5, log=True)"
    )


class Pairs:
    """The relative belief ratio of a hypothesis, for any pairs of counts."""

    def __init__(
        self, first: Counting, second: Counting, question: Question, expected: tuple[Real, Real]
    ) -> None:
        contrast, hypothesis = question.prior, question.hypothesis
        assert isinstance(contrast, Difference)
        self.question, self.groups = question, (first, second)
        counts = [float(count) for count in expected]
        if max(*counts, *(each.grid(9, 0)[-1] for each in self.groups)) > MOST_COUNTS:
            raise TooLargeError(
                f"a group has over {MOST_COUNTS:,} trials or expected events, too many to sum "
                f"over: {_as_normal(first, second, question, counts)}"
            )
        self.marginals = list(map(log_marginal, (first.model, second.model), contrast.both, counts))
        self.marks = [each.panel_edges(n) for each, n in zip(self.groups, counts, strict=True)]
        if hypothesis == contrast.coordinate.back(0.0) and contrast.has_pole_at_zero:
            raise ValueError(
                f"hypothesis={hypothesis} has no ratio: {DifferenceQuotient.why_unknown}"
            )
        ends = (
            [hypothesis.low, hypothesis.high] if isinstance(hypothesis, Interval) else [hypothesis]
        )
        self.segments = [
            contrast.u_segment(float(contrast.coordinate.cut(end)), self.marks) for end in ends
        ]

    def ratio(self, rows: Array, columns: Array) -> Array:
        """RB, with a row for each first count and a column for each second."""
        if not isinstance(self.question.hypothesis, Interval):
            return self._ratio_of_value(self.segments[0], rows, columns)
        low, high = (self._probability_below(each, rows, columns) for each in self.segments)
        return np.asarray((high - low) / np.exp(self.question.log_prior_probability))

    def _ratio_of_value(self, segment: Segment, rows: Array, columns: Array) -> Array:
        """The mean, under the prior given ψ, of f(x₁|θ₁) f(x₂|θ₂) / m(x₁) m(x₂)."""
        segment, (first, second) = self._log_ratios(segment, rows, columns)
        joint = segment.log_masses.sum(axis=0) - segment.log_lengths
        top = second.max(axis=0)
        first += np.nan_to_num(joint, nan=-np.inf) + top - self.question.prior.u_logpdf(segment.d)
        return np.asarray(_exp(first) @ _exp(second - top).T)

    def _probability_below(self, segment: Segment, rows: Array, columns: Array) -> Real:
        """The posterior probability of a contrast below the segment's.

        A group's value that lies off the segment can only put the contrast on the side of 0.
        """
        if np.isinf(segment.d):
            return float(segment.d > 0)
        segment, (first, second) = self._log_ratios(segment, rows, columns)
        first, second = _exp(first + segment.log_masses[0]), _exp(second + segment.log_masses[1])
        panels = second.reshape(len(columns), -1, len(NODES))
        totals = panels.sum(axis=2, keepdims=True)
        running = (totals.cumsum(axis=1) - totals + panels @ RUNNING).reshape(second.shape)
        if segment.d > 0:
            return np.asarray(1 - first @ running.T)
        return np.asarray(first @ (totals.sum(axis=1) - running).T)

    def _log_ratios(self, segment: Segment, *counts: Array) -> tuple[Segment, list[Array]]:
        """Each group's log f(x|θ)/m(x) at the nodes, and the part of the segment that matters.

        A posterior moves one way with its count, so the extreme counts tell which part that is.
        """

        def logs(group: int, x: Array, nodes: Array) -> Array:
            design, marks = self.groups[group], self.marks[group]
            u = resolved(nodes, marks)
            constant = design.log_base(x) - self.marginals[group](design.model, x)
            terms = np.array([u, -design.size * design.log_partition(u), np.ones(len(u))])
            return np.asarray(np.c_[x, np.ones(len(x)), constant] @ terms)

        extremes = np.vstack(
            [logs(i, counts[i][[0, -1]], segment.nodes[i]) + segment.log_masses[i] for i in (0, 1)]
        )
        live = np.flatnonzero((extremes >= extremes.max(axis=1, keepdims=True) - 40).any(axis=0))
        start, stop = (live[[0, -1]] // len(NODES) + [0, 1]) * len(NODES)
        part = Segment(segment.d, *(each[..., start:stop] for each in segment[1:]))
        return part, [logs(i, counts[i], part.nodes[i]) for i in (0, 1)]


def _exp(logs: Array) -> Array:
    """The exponential, held within the range in which sums of products stay fast and finite."""
    return np.asarray(np.exp(np.clip(logs, -300, 300)))
