"""Maps between a quantity ψ and the coordinate u on which the work is done.

Probabilities of sets do not depend on the parametrization, so u is free to be whatever floating
point resolves best: ψ less an origin, its log, or its logit. A probability of 1 − 1e-20 is then an
ordinary number.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from replicate.core.numerics.arrays import Array, Mask, Real
from replicate.core.numerics.quadrature import FAR
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.values import Value


class Coordinate(Value, ABC):
    """An increasing map from the values that a quantity can take, [low, high], to the line."""

    discrete: ClassVar[bool] = False
    low: float
    high: float

    @abstractmethod
    def forward(self, value: Real) -> Real: ...

    @abstractmethod
    def back(self, u: Real) -> Real: ...

    def log_jacobian(self, u: Real) -> Real:
        """log(dψ/du)."""
        return 0.0

    def holds(self, value: Real) -> Mask:
        """Whether these are values that the quantity can take."""
        return (self.low <= value) & (value <= self.high)

    @property
    def is_identity(self) -> bool:
        """Whether u is the quantity itself."""
        return False

    def has_range_of(self, other: "Coordinate") -> bool:
        """Whether both are for a quantity that runs between the same two ends."""
        return (self.low, self.high) == (other.low, other.high)

    def cut(self, value: Real) -> Real:
        """The point below which lie the values up to and including this one."""
        return self.forward(np.clip(value, self.low, self.high))

    def offset(self, value: float, steps: Array) -> Real:
        """`cut(value + steps)`, with the digits of small steps kept where the coordinate allows."""
        return self.cut(value + steps)

    def intervals(self, lows: Array, highs: Array) -> Intervals:
        """The set of values that lie in any of some closed intervals."""
        meets = (highs >= self.low) & (lows <= self.high)
        return Intervals.union(self.cut(lows[meets]), self.cut(highs[meets]))

    def excludes(self, support: Intervals, u: Real) -> Mask:
        """Whether each point lies outside a set by more than rounding."""
        lows, highs = np.asarray(self.back(support.lows)), np.asarray(self.back(support.highs))
        padded = Intervals(lows - 1e-15 * abs(lows), highs + 1e-15 * abs(highs))
        return ~padded.contains(self.back(u))

    @property
    def resolved(self) -> tuple[float, float]:
        """The range of u within which ψ can be told from the ends of its range."""
        low = self.low + _margin(self.low) if self.low > -np.inf else -FAR
        high = self.high - _margin(self.high) if self.high < np.inf else FAR
        return float(self.forward(low)), float(self.forward(high))


@dataclass(frozen=True, eq=False)
class Shift(Coordinate):
    """u = ψ − origin, on the line."""

    origin: Real = 0.0
    low = -np.inf
    high = np.inf

    @property
    def is_identity(self) -> bool:
        return not np.count_nonzero(self.origin)

    def forward(self, value: Real) -> Real:
        return value - self.origin

    def back(self, u: Real) -> Real:
        return u + self.origin

    def offset(self, value: float, steps: Array) -> Real:
        return self.forward(value) + steps


@dataclass(frozen=True, eq=False)
class Log(Coordinate):
    """u = ±log(distance from the finite end / unit), on a half-line."""

    low: float = 0.0
    high: float = np.inf
    unit: Real = 1.0

    def forward(self, value: Real) -> Real:
        if self.high == np.inf:
            return np.log((value - self.low) / self.unit)
        return -np.log((self.high - value) / self.unit)

    def back(self, u: Real) -> Real:
        if self.high == np.inf:
            return self.low + self.unit * np.exp(u)
        return self.high - self.unit * np.exp(-u)

    def log_jacobian(self, u: Real) -> Real:
        return np.log(self.unit) + (u if self.high == np.inf else -u)


@dataclass(frozen=True, eq=False)
class Logit(Coordinate):
    """u = log((ψ − low)/(high − ψ)), on a bounded interval."""

    low: float = 0.0
    high: float = 1.0

    def forward(self, value: Real) -> Real:
        return np.log(np.divide(value - self.low, self.high - value))

    def back(self, u: Real) -> Real:
        step = (self.high - self.low) * special.expit(-np.abs(u))
        return np.where(u < 0, self.low + step, self.high - step)[()]

    def log_jacobian(self, u: Real) -> Real:
        return np.asarray(
            np.log(self.high - self.low) - np.abs(u) - 2 * np.log1p(np.exp(-np.abs(u)))
        )


@dataclass(frozen=True, eq=False)
class Whole(Shift):
    """u = ψ, a whole number."""

    discrete = True

    def holds(self, value: Real) -> Mask:
        return np.asarray(np.rint(value) == value)

    def cut(self, value: Real) -> Real:
        return np.floor(value) + 0.5


@dataclass(frozen=True, eq=False)
class Labels(Coordinate):
    """u = the position of ψ among the sorted values of a finite space."""

    values: Array
    discrete = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "low", float(self.values[0]))
        object.__setattr__(self, "high", float(self.values[-1]))

    def forward(self, value: Real) -> Real:
        position = np.searchsorted(self.values, value - 1e-12 * np.abs(value))
        return np.minimum(position, len(self.values) - 1).astype(float)

    def back(self, u: Real) -> Real:
        return np.asarray(self.values[np.clip(np.rint(u), 0, len(self.values) - 1).astype(int)])

    def holds(self, value: Real) -> Mask:
        return np.isclose(self.back(self.forward(value)), value, rtol=1e-12, atol=0)

    def cut(self, value: Real) -> Real:
        return np.searchsorted(self.values, value + 1e-12 * np.abs(value), "right") - 0.5

    def intervals(self, lows: Array, highs: Array) -> Intervals:
        first = np.searchsorted(self.values, lows - 1e-12 * np.abs(lows)) - 0.5
        return ~~Intervals.union(first, self.cut(np.maximum(highs, -FAR)))

    def excludes(self, support: Intervals, u: Real) -> Mask:
        return ~support.contains(u)


def coordinate_for(low: float, high: float) -> Coordinate:
    """The coordinate that stretches [low, high] over the line."""
    finite_ends = int(low > -np.inf) + int(high < np.inf)
    return Shift() if finite_ends == 0 else Log(low, high) if finite_ends == 1 else Logit(low, high)


def _margin(end: float) -> float:
    """The least distance from an end of the space that floating point resolves well."""
    return max(abs(end) * 2.0**-48, 1 / FAR)
