"""Two comparisons that can change what a verdict means: with its boundary, and on another scale."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from replicate.applied.models.two_groups import TwoGroups
from replicate.applied.report import phrases
from replicate.applied.report.verdict import Verdict
from replicate.core.inference.belief import Belief
from replicate.core.inference.results import Evidence, Interval


class AgainstBoundary(NamedTuple):
    """Log Bayes factors over the value at the end of a one-sided hypothesis.

    They are that of the hypothesis, and that of whichever side the data favour.
    """

    log_factor: float
    log_factor_of_favoured: float


class OtherScale(NamedTuple):
    """The evidence for "no difference" by another contrast, and whether it is reversed."""

    contrast: str
    evidence: Evidence
    reverses: bool


def boundary(belief: Belief, evidence: Evidence) -> AgainstBoundary | None:
    hypothesis, bounded = evidence.value, evidence.is_bound or evidence.opposite_is_bound
    if not isinstance(hypothesis, Interval) or belief.discrete or bounded:
        return None
    if (end := phrases.boundary(hypothesis)) is None:
        return None
    own, at_end = float(evidence.log_ratio), float(belief.log_ratio(end))
    return AgainstBoundary(own - at_end, max(own, float(evidence.log_opposite_ratio)) - at_end)


def other_scale(belief: Belief, verdict: Verdict) -> OtherScale | None:
    """A difference of 0 and a ratio of 1 are one event, but have different ratios."""
    model = belief.model
    if not isinstance(model, TwoGroups) or verdict.answer.value != model.quantity.no_effect:
        return None
    other = replace(model, by="ratio" if model.by == "difference" else "difference")
    with suppress(ArithmeticError, ValueError):  # the groups may have no ratio
        evidence = other.update(belief.source()[1]).evidence(float(other.by == "ratio"))
        return OtherScale(other.by, evidence, verdict.is_overturned_by(evidence))
    return None
