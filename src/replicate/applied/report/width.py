"""Which other widths of the prior overturn the evidence, or lower its grade?"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from replicate.applied.report.verdict import Verdict, bars, direction, strength_needed
from replicate.core.inference import hypotheses
from replicate.core.inference.decision import Bar
from replicate.core.inference.parts import Part
from replicate.core.inference.results import Interval
from replicate.core.numerics.roots import crossing
from replicate.core.robustness import tipping
from replicate.core.robustness.search import FARTHEST, Search
from replicate.core.robustness.tipping import Width
from replicate.core.robustness.widening import Widening


@dataclass(frozen=True)
class Widths:
    """What the searches found.

    Attributes
    ----------
    nearest, nearest_conflicts
        The tipping point nearest 1, and whether that prior conflicts with the data.
    searches
        How far each part was tried.
    overturns, log_prior_probability
        The nearest width found that overturns the evidence and that someone could hold; and for an
        interval its probability under that prior, which may all but settle the question itself.
    lowers, bar, lowers_conflicts
        Failing that, one that lowers the grade, the bar that the evidence then meets (for one
        value, its probability is a strength), and whether it conflicts.
    """

    nearest: Width | None
    nearest_conflicts: bool | None
    searches: dict[Part, Search]
    overturns: Width | None = None
    log_prior_probability: float | None = None
    lowers: Width | None = None
    bar: Bar | None = None
    lowers_conflicts: bool = False

    @property
    def reported(self) -> Width | None:
        return self.overturns or self.lowers or self.nearest


def widths(parts: dict[Part, Widening], verdict: Verdict, threshold: float) -> Widths:
    evidence = verdict.answer
    hypothesis = hypotheses.one(evidence.value)
    nearest, searches = tipping.nearest(parts, hypothesis)
    found = Widths(nearest, nearest.conflicts(threshold) if nearest else None, searches)
    if direction(evidence) == "neither":
        return found
    held = nearest
    if nearest and not nearest.can_be_held(threshold):
        held = tipping.nearest_held(parts, hypothesis, float(evidence.log_ratio), threshold)
    if held and isinstance(hypothesis, Interval):
        log_before = held.belief.u_ratio.log_prior_probability(hypothesis)
        return replace(found, overturns=held, log_prior_probability=log_before)
    if held:
        return replace(found, overturns=held)
    if verdict.grade in (None, "weak"):
        return found
    reach = nearest.distance if nearest else FARTHEST  # a grade falls before the direction changes
    for bar in bars(str(verdict.grade), evidence):
        width, _ = tipping.nearest(parts, hypothesis, bar, reach, digits=5)
        if width is None or width.is_extreme:
            continue
        width, met = _strength_first(width, verdict) or (width, bar)
        conflicts = bool(width.conflicts(threshold))
        if not (conflicts and nearest):  # that refuted priors move the evidence is said already
            found = replace(found, lowers=width, bar=met, lowers_conflicts=conflicts)
            reach = width.distance
    return found


def _strength_first(width: Width, verdict: Verdict) -> tuple[Width, Bar] | None:
    """Where a value's strength lowers its grade, if it does so on the way to a width."""
    evidence = verdict.answer
    needed = strength_needed(str(verdict.grade), evidence)

    def shortfall(log_factor: float) -> float:
        under = Width(width.family, math.exp(log_factor)).belief
        gap = math.log(needed) - float(under.evidence(evidence.value).log_strength)
        return gap if direction(evidence) == "for" else -gap

    with suppress(ArithmeticError):  # the tipping point stands, even if no strength can be found
        if not isinstance(evidence.value, Interval) and shortfall(math.log(width.factor)) >= 0:
            factor = math.exp(crossing(shortfall, 0, math.log(width.factor), 1e-4))
            return Width(width.family, factor), Bar(probability=needed)
    return None
