"""Sets on the coordinate. A point of a discrete space is the interval of width 1 around it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from replicate.core.numerics.arrays import Array, Real
from replicate.core.numerics.values import Value


@dataclass(frozen=True, eq=False)
class Intervals(Value):
    """Ordered intervals that do not overlap, along axis 0. Further axes hold many such sets."""

    lows: Array
    highs: Array

    @classmethod
    def between(cls, low: Real, high: Real) -> Self:
        return cls(np.asarray(low)[None], np.asarray(high)[None])

    @classmethod
    def union(cls, lows: ArrayLike, highs: ArrayLike) -> Self:
        """The set made of some intervals, which may be in any order and may overlap."""
        order = np.argsort(lows)
        starts = np.asarray(lows, float)[order]
        reach = np.maximum.accumulate(np.asarray(highs, float)[order])
        apart = np.flatnonzero(starts[1:] > reach[:-1])
        return cls(np.append(starts[:1], starts[apart + 1]), np.append(reach[apart], reach[-1:]))

    @classmethod
    def of_points(cls, mask: NDArray[np.bool_]) -> Self:
        """The set of those points 0, 1, … for which the mask is true."""
        ends = np.flatnonzero(np.diff(mask, prepend=False, append=False)) - 0.5
        return cls(ends[::2], ends[1::2])

    def __len__(self) -> int:
        return len(self.lows)

    @property
    def hull(self) -> tuple[Real, Real]:
        """The lowest and the highest point of the set."""
        return self.lows[0], self.highs[-1]

    def contains(self, u: Real) -> NDArray[np.bool_]:
        return np.asarray(np.searchsorted(self.lows, u, "right") > np.searchsorted(self.highs, u))

    def __invert__(self) -> Self:
        wide = self.lows < self.highs
        lows, highs = np.append(-np.inf, self.highs[wide]), np.append(self.lows[wide], np.inf)
        return type(self)(lows[lows < highs], highs[lows < highs])

    def __or__(self, other: Self) -> Self:
        return self.union(np.append(self.lows, other.lows), np.append(self.highs, other.highs))

    def __and__(self, other: Self) -> Self:
        return ~(~self | ~other)


LINE = Intervals.between(-np.inf, np.inf)
