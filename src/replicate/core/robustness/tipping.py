"""Over the priors that someone could hold, does the evidence keep its direction?"""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from typing import NamedTuple

from replicate.core.distributions import priors
from replicate.core.inference.belief import Belief
from replicate.core.inference.decision import DIRECTION, Bar
from replicate.core.inference.parts import GROUPS, Part
from replicate.core.inference.results import Interval
from replicate.core.robustness.search import FARTHEST, Search, Walk, distance
from replicate.core.robustness.widening import Widening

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
    def belief(self) -> Belief:
        """The belief under this prior."""
        return self.family.belief.refit(self.family.widened_prior(self.factor))

    @property
    def distance(self) -> float:
        """How many times as wide, or as narrow, it is."""
        return distance(self.factor)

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
    steps = [
        _steps(family, walk)
        for family in parts.values()
        for walk in family.walks(hypothesis, start).both
    ]
    for _, widths in heapq.merge(*steps, key=itemgetter(0)):
        for width in widths:
            if width.can_be_held(threshold):
                return width
    return None


def _steps(family: Widening, walk: Walk) -> Iterator[tuple[float, Iterator[Width]]]:
    """How far each step goes, and the widths in it that overturn the evidence."""
    for inner, outer in walk.steps():
        yield distance(outer), _overturning(family, walk, inner, outer)
        if Width(family, outer).is_extreme:
            return


def _overturning(family: Widening, walk: Walk, inner: float, outer: float) -> Iterator[Width]:
    """A step's rung, and any crossing on the way, where a conflict may have ended or not begun."""
    if walk.has_reached(inner) != walk.has_reached(outer):
        yield Width(family, walk.edge(inner, outer, digits=4))
    if walk.has_reached(outer):
        yield Width(family, outer)
