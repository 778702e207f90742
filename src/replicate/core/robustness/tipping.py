"""Over the priors that someone could hold, does the evidence keep its direction?"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from replicate.core.distributions import priors
from replicate.core.inference.belief import Belief
from replicate.core.inference.decision import DIRECTION, Bar
from replicate.core.inference.parts import GROUPS, Part
from replicate.core.inference.results import Interval
from replicate.core.numerics.roots import crossing
from replicate.core.robustness.widening import FARTHEST, RUNGS, Search, Widening

JEFFREYS = 0.5  # a beta or a gamma with a smaller shape piles its weight at the extremes


class Width(NamedTuple):
    """The prior with one of its parts `factor` times as wide."""

    family: Widening
    factor: float

    def conflicts(self, threshold: float) -> bool | None:
        """Whether any part of this prior conflicts with the data, if that can be told."""
        with suppress(ArithmeticError):
            return self.family.conflicts(self.factor, threshold)
        return None

    @property
    def distance(self) -> float:
        """How many times as wide, or as narrow, it is."""
        return max(self.factor, 1 / self.factor)

    @property
    def varied(self) -> tuple[object, ...]:
        """The widened prior or, in a comparison, that of each group that was widened."""
        prior, part = self.family.widened_prior(self.factor), self.family.part
        if not isinstance(prior, tuple):
            return (prior,)
        return tuple(own for group, own in zip(GROUPS, prior, strict=True) if part.within(group))

    @property
    def is_extreme(self) -> bool:
        return self.factor > 1 and priors.least_shape(self.varied) < JEFFREYS * (1 - 1e-9)

    def can_be_held(self, threshold: float) -> bool:
        """Whether it is neither extreme nor known to conflict with the data."""
        return not self.is_extreme and not self.conflicts(threshold)


def families(belief: Belief) -> dict[Part, Widening]:
    """Each part of the prior that can be varied alone."""
    with suppress(ArithmeticError):
        return {part: Widening(belief, part=part) for part in belief.parts_to_widen}
    return {}


def nearest(
    parts: dict[Part, Widening],
    hypothesis: float | Interval,
    bar: Bar = DIRECTION,
    reach: float = FARTHEST,
    digits: int = 10,
) -> tuple[Width | None, dict[Part, Search]]:
    """The tipping point nearest 1 of any part, and how the search of each part ended."""
    best, searches = None, {}
    for part, family in parts.items():
        searches[part] = found = family.search(hypothesis, bar, reach, digits)
        if found.factor and (width := Width(family, found.factor)).distance <= reach:
            best, reach = width, width.distance * (1 - 1e-6)
    return best, searches


def nearest_held(
    parts: dict[Part, Widening], hypothesis: float | Interval, start: float, threshold: float
) -> Width | None:
    """The first width tried that reverses the log ratio `start`, and that someone could hold."""
    walks = [
        _overturning(family, hypothesis, start, power)
        for family in parts.values()
        for power in (1, -1)
    ]
    for _ in np.concatenate(RUNGS):
        for walk in walks:
            for width in next(walk, []):
                if width.can_be_held(threshold):
                    return width
    return None


def _overturning(
    family: Widening, hypothesis: float | Interval, start: float, power: int
) -> Iterator[list[Width]]:
    """For each step outwards, the widths in it that overturn the evidence.

    They are its rung and any crossing on the way, where a conflict may have ended or not yet begun.
    """
    reversal, widest = partial(family.reversal, hypothesis, start), family.widest(hypothesis)
    last, overturned = 1.0, False
    for rung in np.concatenate(RUNGS):
        factor = float(min(rung, widest) if power > 0 else 1 / rung)
        if factor == last or Width(family, last).is_extreme:
            return
        try:
            overturns = bool(reversal(factor) >= 0)
            factors = [factor] if overturns else []
            if overturns != overturned:
                inner, outer = (last, factor) if overturns else (factor, last)
                edge = crossing(lambda x: reversal(np.exp(x)), np.log(inner), np.log(outer), 1e-4)
                factors.insert(0, float(np.exp(edge)))
            family.widened_prior(factor)
        except (ValueError, ArithmeticError):  # and so would any width beyond it
            return
        yield [Width(family, each) for each in factors]
        last, overturned = factor, overturns
