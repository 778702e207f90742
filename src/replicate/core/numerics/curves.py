"""Functions whose level sets can be found.

A strength, a credible region and each check for conflict is the probability of a level set.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from replicate.core.numerics.arrays import Array, Function, Mask, Real
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.values import Value

TIE = 1e-10
"""Two values whose logs are this close are tied, and a tie counts as "no greater"."""


class Curve(Value, ABC):
    """The log of a function on the coordinate, which is monotone between its turning points."""

    why_unknown: ClassVar[str] = ""
    """The reason to give for a point at which `is_known` is false."""

    @abstractmethod
    def __call__(self, u: Real) -> Real: ...

    @property
    @abstractmethod
    def turns(self) -> Array:
        """The turning points, which include an end of the line if the curve peaks there."""

    @property
    @abstractmethod
    def top(self) -> float: ...

    @property
    @abstractmethod
    def bottom(self) -> float: ...

    @property
    @abstractmethod
    def breakpoints(self) -> Array:
        """Points between which the curve is smooth enough to start a quadrature."""

    @abstractmethod
    def above(self, level: Real) -> Intervals:
        """Where the curve exceeds a level: one interval, perhaps empty, for each peak."""

    def above_point(self, u: Real) -> Intervals:
        """Where the curve is higher than it is at u."""
        return self.above(self(u))

    def log_probability_no_higher(
        self, than: Real, log_probability_outside: Callable[[Intervals], Real]
    ) -> Real:
        """The log probability of the set on which the curve is no higher than at a point."""
        return log_probability_outside(self.above_point(than))

    def is_known(self, u: Real) -> Mask:
        """Whether the value at u is the function's own, and not a stand-in for it."""
        return True

    def rebased(self, support: Intervals) -> tuple[Function, Real]:
        """The curve as a function plus a constant, such that the function is small on a support.

        Far from its peak a curve is huge, and its changes across the support would be lost in
        rounding.
        """
        return self, 0.0

    def highest(self, members: Intervals) -> Real:
        """The point of a set, or of its boundary, where the curve is highest."""
        candidates = self._possible_extremes(members)
        return float(candidates[np.argmax(self(candidates))])

    def sup(self, members: Intervals) -> float:
        """The most that the curve reaches on a set."""
        return float(np.max(self(self._possible_extremes(members)), initial=-np.inf))

    def inf(self, members: Intervals) -> float:
        """The least that the curve reaches on a set."""
        return float(np.min(self(self._possible_extremes(members)), initial=np.inf))

    def level_sets(self, centre: float, spread: float) -> Callable[[float], Intervals]:
        """A function that gives larger upper level sets for larger numbers.

        The sets that matter will have an end within a few times `spread` of `centre`.
        """
        return lambda step: self.above(self.top - step * abs(step))

    def _possible_extremes(self, members: Intervals) -> Array:
        """The points at which the curve can be highest or lowest on a set: turns and ends."""
        turns = self.turns[members.contains(self.turns)]
        return np.concatenate([turns, members.lows, members.highs])


@dataclass(frozen=True, eq=False)
class Heights(Curve):
    """A curve on the points 0, 1, …"""

    values: Array

    def __call__(self, u: Real) -> Real:
        return np.asarray(self.values[np.asarray(u, dtype=int)])

    @property
    def turns(self) -> Array:
        return np.arange(len(self.values), dtype=float)

    @property
    def top(self) -> float:
        return float(self.values.max())

    @property
    def bottom(self) -> float:
        return float(self.values.min())

    @property
    def breakpoints(self) -> Array:
        return self.turns

    def above(self, level: Real) -> Intervals:
        return Intervals.of_points(self.values > level + TIE)

    def _possible_extremes(self, members: Intervals) -> Array:
        return self.turns[members.contains(self.turns)]
