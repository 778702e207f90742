"""Over the priors that the data do not refute, does the evidence keep its direction?"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from replicate.core.inference.belief import Belief
from replicate.core.inference.parts import Part
from replicate.core.inference.results import Interval
from replicate.core.robustness.widening import FARTHEST, RUNGS, Search, Widening


class Width(NamedTuple):
    """The prior with one of its parts `factor` times as wide."""

    family: Widening
    factor: float

    def conflicts(self, threshold: float) -> bool | None:
        """Whether any part of this prior conflicts with the data, if that can be told."""
        with suppress(ArithmeticError):
            return self.family.conflicts(self.factor, threshold)
        return None


def families(belief: Belief) -> dict[Part, Widening]:
    """Each part of the prior that can be varied alone."""
    with suppress(ArithmeticError):
        return {part: Widening(belief, part=part) for part in belief.parts_to_widen}
    return {}


def nearest(
    parts: dict[Part, Widening], hypothesis: float | Interval
) -> tuple[Width | None, dict[Part, Search]]:
    """The tipping point nearest 1 of any part, and how the search of each part ended."""
    best, reach, searches = None, FARTHEST, {}
    for part, family in parts.items():
        searches[part] = found = family.search(hypothesis, reach)
        if found.factor and (distance := max(found.factor, 1 / found.factor)) <= reach:
            best, reach = Width(family, found.factor), distance * (1 - 1e-6)
    return best, searches


def unrefuted(
    parts: dict[Part, Widening], hypothesis: float | Interval, start: float, threshold: float
) -> Iterator[Width]:
    """Widths on the search's ladder that reverse the log ratio `start` and pass the check."""
    sides = [(family, power) for family in parts.values() for power in (1, -1)]
    for rung in np.concatenate(RUNGS):
        for family, power in list(sides):
            width = Width(family, float(rung if power > 0 else 1 / rung))
            try:
                overturns = family.reversal(hypothesis, start, width.factor) >= 0
            except (ValueError, ArithmeticError):  # and so would any width beyond it
                sides.remove((family, power))
                continue
            if overturns and width.conflicts(threshold) is False:
                yield width
