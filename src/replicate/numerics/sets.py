"""Sets on the coordinate, and their probabilities: unions of intervals, or subsets of points."""

from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any, Protocol, Self

import numpy as np

from replicate.numerics.arrays import Array, Real
from replicate.numerics.special import log_sum


class Measure(Protocol):
    """What it takes to weigh intervals."""

    def log_mass(self, low: Real, high: Real) -> Real: ...

    def log_outside(self, low: Real, high: Real) -> Real: ...


@dataclass(frozen=True)
class Intervals:
    """Ordered intervals that do not overlap. Array ends stand for many such sets at once."""

    pairs: tuple[tuple[Real, Real], ...]

    @property
    def hull(self) -> tuple[Real, Real]:
        return (self.pairs[0][0], self.pairs[-1][1]) if self.pairs else (0.0, 0.0)

    def log_mass(self, measure: Measure) -> Real:
        return _log_probability([measure.log_mass(*pair) for pair in self.pairs] or [-np.inf])

    def log_mass_outside(self, measure: Measure) -> Real:
        """Summed from the tails and gaps, because one minus the inside would cancel."""
        if not self.pairs:
            return 0.0
        tails = measure.log_outside(*self.hull)
        gaps = [measure.log_mass(left[1], right[0]) for left, right in pairwise(self.pairs)]
        return _log_probability([tails, *gaps])

    def __invert__(self) -> Self:
        ends = [-np.inf, *(end for pair in self.pairs if pair[0] < pair[1] for end in pair), np.inf]
        gaps = zip(ends[::2], ends[1::2], strict=True)
        return type(self)(tuple((low, high) for low, high in gaps if low < high))

    def __and__(self, other: Self) -> Self:
        """The intersection, with neighbours that touch joined and empty intervals dropped."""
        meets = ((max(a, c), min(b, d)) for a, b in self.pairs for c, d in other.pairs)
        return ~~type(self)(tuple(meets))

    @classmethod
    def union(cls, pairs: Array) -> Self:
        """From intervals in any order, which may overlap."""
        merged: list[tuple[float, float]] = []
        for low, high in sorted(pairs.tolist()):
            if merged and low <= merged[-1][1]:
                low, high = merged[-1][0], max(high, merged.pop()[1])
            merged.append((low, high))
        return cls(tuple(merged))


@dataclass(frozen=True)
class Subset:
    """Some of the points of a finite space."""

    mask: Array

    def log_mass(self, points: Any) -> Real:
        return min(log_sum(points.log_weights[self.mask]), 0.0)

    def log_mass_outside(self, points: Any) -> Real:
        return (~self).log_mass(points)

    def __invert__(self) -> Self:
        return type(self)(~self.mask)

    def __and__(self, other: Self) -> Self:
        return type(self)(self.mask & other.mask)


LINE = Intervals(((-np.inf, np.inf),))


def _log_probability(parts: list[Real]) -> Real:
    return np.minimum(reduce(np.logaddexp, parts), 0.0)
