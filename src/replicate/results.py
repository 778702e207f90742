"""What inferences return. Each holds logs, and gives the plain values as properties."""

from dataclasses import dataclass, field
from typing import Any

from replicate.display import from_log, interval, number, record
from replicate.numerics.arrays import Real, exp


@dataclass(frozen=True, repr=False)
class Evidence:
    """The evidence for a value: in favour if the ratio exceeds 1, against if it is below.

    The strength (3) is the posterior probability of a ratio no greater than this one.
    `log_ratio_error` is a Monte Carlo standard error, and None unless the belief is from draws.
    """

    value: Real
    log_ratio: Real
    log_strength: Real
    log_ratio_error: Real = None

    @property
    def ratio(self) -> Real:
        return exp(self.log_ratio, "ratio")

    @property
    def strength(self) -> Real:
        return exp(self.log_strength, "strength")

    def __repr__(self) -> str:
        fields = {"ratio": from_log(self.log_ratio), "strength": from_log(self.log_strength)}
        if self.log_ratio_error is not None:
            fields["log_ratio_error"] = number(self.log_ratio_error, 2)
        return record(self, value=number(self.value), **fields)


@dataclass(frozen=True, repr=False)
class Region:
    """A set of values and its posterior probability: `intervals`, or on a finite space `points`."""

    content: float
    intervals: tuple[tuple[float, float], ...] = ()
    points: tuple[Any, ...] = ()
    origin: tuple[Any, Any] | None = field(default=None, compare=False)
    """The scale it was found on and the set there, whose ends have not been rounded."""

    def __contains__(self, value: float) -> bool:
        return value in self.points or any(low <= value <= high for low, high in self.intervals)

    def __repr__(self) -> str:
        if self.points:
            return record(self, points=str(list(self.points)), content=number(self.content, 4))
        pairs = ", ".join(interval(*pair) for pair in self.intervals)
        return record(self, intervals=f"[{pairs}]", content=number(self.content, 4))


@dataclass(frozen=True, repr=False)
class Bounds:
    """The least and the most that a quantity can be."""

    log_lower: Real
    log_upper: Real

    @property
    def lower(self) -> Real:
        return exp(self.log_lower, "lower")

    @property
    def upper(self) -> Real:
        return exp(self.log_upper, "upper")

    def __repr__(self) -> str:
        return record(self, lower=from_log(self.log_lower), upper=from_log(self.log_upper))


@dataclass(frozen=True)
class EvidenceBounds:
    """The range of the evidence over all ε-contaminations of the marginal prior."""

    ratio: Bounds
    strength: Bounds


@dataclass(frozen=True, repr=False)
class Derivative:
    """Gâteaux derivatives: rates of change with ε, at ε = 0."""

    ratio: Real
    strength: Real
    posterior_density: Real

    def __repr__(self) -> str:
        return record(self, **{name: number(each, 4) for name, each in vars(self).items()})
