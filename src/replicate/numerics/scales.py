"""Maps between a parameter ψ and the coordinate u on which the work is done.

Relative belief is invariant under reparametrization, so u is free to be whatever floating point
resolves best: ψ less an origin, its log, or its logit. A probability of 1 − 1e-20 is then an
ordinary number.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from replicate.numerics.arrays import Array, Real, anywhere
from replicate.numerics.quadrature import FAR
from replicate.numerics.sets import LINE, Intervals, Subset


class Scale(ABC):
    """An increasing map from the parameter space, [low, high], to the coordinate."""

    low: float
    high: float

    @abstractmethod
    def forward(self, value: Real) -> Real: ...

    @abstractmethod
    def back(self, u: Real) -> Real: ...

    def log_jacobian(self, u: Real) -> Real:
        """log(dψ/du)."""
        return 0.0

    @property
    def resolved(self) -> tuple[float, float]:
        """The range of u within which ψ can be told from the ends of the parameter space."""
        low = self.low + _margin(self.low) if self.low > -np.inf else -FAR
        high = self.high - _margin(self.high) if self.high < np.inf else FAR
        return float(self.forward(low)), float(self.forward(high))

    def locate(self, value: Real) -> Real:
        """The coordinate of a value, which must lie in the parameter space."""
        outside = (value < self.low) | (value > self.high)
        if anywhere(outside):
            raise ValueError(
                f"value={np.extract(outside, value)[0]:g} is outside the parameter space: "
                f"give a value from {self.low:g} to {self.high:g}"
            )
        return self.forward(value)

    def offset(self, value: float, steps: Array) -> Real:
        """The coordinates of value + steps, held within the parameter space."""
        return self.forward(np.clip(value + steps, self.low, self.high))

    def excludes(self, support: Any, u: Real) -> Real:
        """Whether points lie outside a support by more than rounding."""
        if support is LINE:
            return False
        low, high = self.back(np.transpose(support.pairs))
        value = np.asarray(self.back(u))[..., None]
        return ((value < low - 1e-15 * abs(low)) | (value > high + 1e-15 * abs(high))).all(axis=-1)

    def members(self, listed: Array) -> Any:
        """A set on the coordinate, from rows of (low, high)."""
        pairs = listed.reshape(-1, 2) if listed.size in (0, 2) else listed
        if pairs.shape[1:] != (2,) or not (pairs[:, 0] <= pairs[:, 1]).all():
            raise ValueError(
                f"region={listed.tolist()!r:.60} is not a set: give a list of (low, high), each "
                "with low at most high"
            )
        pairs = pairs[(pairs[:, 1] >= self.low) & (pairs[:, 0] <= self.high)]
        return Intervals.union(self.forward(np.clip(pairs, self.low, self.high)))

    def listed(self, members: Any) -> tuple[Any, ...]:
        """The reverse of `members`."""
        return tuple((float(self.back(low)), float(self.back(high))) for low, high in members.pairs)

    def grid(self, spans: list[tuple[float, float]]) -> Array:
        """Values inside the space that cover some (centre, half-width) spans, and the gaps."""
        widest = np.inf if isinstance(self, Shift) else 3.5
        steps = np.linspace(-1, 1, 161)
        u = np.concatenate([centre + min(reach, widest) * steps for centre, reach in spans])
        values = self.back(np.clip(u, *self.resolved))
        return np.union1d(values, np.linspace(values.min(), values.max(), 201))


@dataclass(eq=False)
class Shift(Scale):
    """u = ψ − origin, on the line."""

    origin: Real = 0.0
    low = -np.inf
    high = np.inf

    def forward(self, value: Real) -> Real:
        return value - self.origin

    def back(self, u: Real) -> Real:
        return u + self.origin

    def locate(self, value: Real) -> Real:
        return self.forward(value)

    def offset(self, value: float, steps: Array) -> Real:
        return self.forward(value) + steps


@dataclass(eq=False)
class Log(Scale):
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


@dataclass(eq=False)
class Logit(Scale):
    """u = log((ψ − low)/(high − ψ)), on a bounded interval."""

    low: float = 0.0
    high: float = 1.0

    def forward(self, value: Real) -> Real:
        return np.log(np.divide(value - self.low, self.high - value))

    def back(self, u: Real) -> Real:
        step = (self.high - self.low) * special.expit(-np.abs(u))
        return np.where(u < 0, self.low + step, self.high - step)[()]

    def log_jacobian(self, u: Real) -> Real:
        distance = np.abs(u)
        return np.log(self.high - self.low) - distance - 2 * np.log1p(np.exp(-distance))


class Labels(Scale):
    """u = the position of ψ among the sorted values of a finite parameter space."""

    def __init__(self, values: Array) -> None:
        self.values = values
        self.low, self.high = values[0], values[-1]

    def forward(self, value: Real) -> Real:
        return np.minimum(np.searchsorted(self.values, value), len(self.values) - 1)

    def back(self, u: Real) -> Real:
        return self.values[u]

    def locate(self, value: Real) -> Real:
        u = self.forward(value)
        unknown = ~np.isclose(self.values[u], value, rtol=1e-12, atol=0)
        if anywhere(unknown):
            raise ValueError(
                f"value={np.extract(unknown, value)[0]:g} is not a point of the parameter space: "
                f"give one of {np.array2string(self.values, threshold=10, separator=', ')}"
            )
        return u

    def excludes(self, support: Subset, u: Real) -> Real:
        return ~support.mask[u]

    def members(self, listed: Array) -> Subset:
        if listed.ndim > 1:
            raise ValueError("region holds intervals, but the space is finite: list its points")
        return Subset(np.isin(np.arange(len(self.values)), self.locate(listed)))

    def listed(self, members: Subset) -> tuple[Any, ...]:
        return tuple(self.values[members.mask].tolist())

    def grid(self, spans: list[tuple[float, float]]) -> Array:
        return self.values


def scale_for(low: float, high: float) -> Scale:
    """The scale that stretches [low, high] over the line."""
    finite_ends = int(low > -np.inf) + int(high < np.inf)
    return Shift() if finite_ends == 0 else Log(low, high) if finite_ends == 1 else Logit(low, high)


def _margin(end: float) -> float:
    return max(abs(end) * 2.0**-48, 1 / FAR)
