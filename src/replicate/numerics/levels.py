"""The probability of a level set of a function under a distribution.

A strength, a credible region and each check for prior-data conflict is such a probability. The
function is a `Curve` on the line or a `Table` on a finite space, and is always on the log scale.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from replicate.numerics.arrays import Array, Function, Real
from replicate.numerics.sets import Intervals, Measure, Subset

TIE = 1e-10
"""Two values whose logs are this close are tied, and a tie counts as "no greater"."""


class Curve(ABC):
    """A function on the line that is monotone between its turning points."""

    turns: tuple[Real, ...]
    """The turning points, which include an end of the line if the curve peaks there."""
    top: float
    bottom: float

    @abstractmethod
    def __call__(self, u: Real) -> Real: ...

    @property
    @abstractmethod
    def landmarks(self) -> Array:
        """Points between which the curve is smooth enough to start a quadrature."""

    @abstractmethod
    def above(self, level: Real) -> Intervals:
        """Where the curve exceeds a level: one interval, perhaps empty, for each peak."""

    @abstractmethod
    def above_point(self, u: Real) -> Intervals:
        """Where the curve is higher than it is at u."""

    def rebased(self, support: Intervals) -> tuple[Function, float]:
        """The curve as a function plus a constant, split so as to keep its digits on a support."""
        return self, 0.0

    def log_below(self, measure: Measure, u: Real) -> Real:
        """The log probability that the curve is no higher than it is at u."""
        return self.above_point(u).log_mass_outside(measure)

    def highest(self, members: Intervals) -> Real:
        """The point of a set, or of its boundary, where the curve is highest."""
        candidates = np.concatenate([np.clip([*self.turns, *p], *p) for p in members.pairs])
        return candidates[np.argmax(self(candidates))]

    def sup(self, members: Intervals) -> float:
        return float(self(self.highest(members))) if members.pairs else -np.inf

    def smallest(self, distribution: Any, content: float) -> Intervals:
        """The smallest upper level set with at least this probability, strictly inside (0, 1)."""
        nested, start, stride = self._nested(distribution)

        def surplus(step: float) -> float:
            members = nested(start + stride * step)
            if content > 0.5:
                gap = np.log1p(-content) - members.log_mass_outside(distribution)
            else:
                gap = members.log_mass(distribution) - np.log(content)
            return float(np.arcsinh(np.clip(gap, -1e6, 1e6))) if abs(gap) > 1e-11 else 0.0

        step = _first_nonnegative(surplus)
        return nested(start + stride * step)

    def _nested(self, distribution: Any) -> tuple[Callable[[float], Intervals], float, float]:
        """The upper level sets as a growing family, and a start and stride for searching it."""
        return lambda x: self.above(self.top - x * abs(x)), 0.0, 1.0


@dataclass(eq=False)
class Table:
    """A function on a finite space, with the methods of a `Curve`."""

    values: Array

    def __call__(self, u: Real) -> Real:
        return self.values[u]

    @property
    def top(self) -> float:
        return float(self.values.max())

    @property
    def bottom(self) -> float:
        return float(self.values.min())

    def above(self, level: float) -> Subset:
        return Subset(self.values > level + TIE)

    def above_point(self, u: int) -> Subset:
        return self.above(self.values[u])

    def log_below(self, points: Any, u: Real) -> Real:
        if not isinstance(u, np.ndarray):
            return self.above_point(u).log_mass_outside(points)
        order = np.argsort(self.values)
        running = np.minimum(np.logaddexp.accumulate(points.log_weights[order]), 0)
        return running[np.searchsorted(self.values[order], self.values + TIE, "right") - 1][u]

    def highest(self, members: Subset) -> Real:
        return np.flatnonzero(members.mask)[np.argmax(self.values[members.mask])]

    def sup(self, members: Subset) -> float:
        return float(self.values.max(where=members.mask, initial=-np.inf))

    def smallest(self, points: Any, content: float) -> Subset:
        order = np.argsort(-self.values)
        running = np.logaddexp.accumulate(points.log_weights[order])
        last = np.searchsorted(running, np.clip(np.log(content), -1e300, running[-1]) - 1e-14)
        return Subset(self.values >= self.values[order[last]] - TIE)


def _first_nonnegative(increasing: Callable[[float], float]) -> float:
    """Where an increasing function reaches zero; at a jump, the side that has reached it."""
    seen: dict[float, float] = {}

    def remembered(x: float) -> float:
        if x not in seen:
            seen[x] = increasing(x)
        return seen[x]

    near, far = 0.0, -2.0 if remembered(0.0) >= 0 else 2.0
    while (remembered(far) >= 0) == (remembered(near) >= 0):
        near, far = far, far * max(2.0, abs(far) / 16)
        if abs(far) > 1e150:
            raise ArithmeticError("no level set of the ratio has the content asked for")
    scipy.optimize.brentq(remembered, near, far, xtol=1e-13, maxiter=1000)
    return min(x for x, value in seen.items() if value >= 0)
