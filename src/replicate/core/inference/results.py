"""What inferences return. Each holds logs, and gives the plain values as properties."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import arguments
from replicate.core.display import from_log, interval, number, record
from replicate.core.numerics.arrays import Mask, Real, exp, plain
from replicate.core.numerics.coordinates import Coordinate
from replicate.core.numerics.sets import Intervals
from replicate.core.numerics.values import Value


@dataclass(frozen=True)
class Interval:
    """The hypothesis that the parameter lies from `low` to `high`. It goes wherever a value does.

    Parameters
    ----------
    low, high : float
        The ends, which belong to it. Leave one out for a one-sided hypothesis.

    Examples
    --------
    >>> belief = rb.Bernoulli(n=16, successes=13).update(stats.beta(2, 2))
    >>> belief.evidence(rb.Interval(low=0.6))
    Evidence(value=Interval(low=0.6), ratio=2.643, strength=0.9304, bayes_factor=24.6)
    """

    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        ends = arguments.numbers("Interval", [self.low, self.high])
        if ends.shape != (2,) or not ends[0] < ends[1]:
            raise ValueError(f"Interval({self.low}, {self.high}) is empty: give low < high")
        if np.isinf(ends).all():
            raise ValueError("Interval() holds every value: give low, high or both")
        arguments.store(self, low=float(ends[0]), high=float(ends[1]))

    def describe(self) -> str:
        """The hypothesis in words."""
        if math.isinf(self.low) or math.isinf(self.high):
            side, end = ("above", self.low) if self.high == math.inf else ("below", self.high)
            return f"a value {side} {end:.15g}"
        return f"a value from {self.low:.15g} to {self.high:.15g}"

    def __repr__(self) -> str:
        ends = {"low": self.low, "high": self.high}
        return record(
            self, **{name: f"{end:.15g}" for name, end in ends.items() if math.isfinite(end)}
        )


Hypothesis: TypeAlias = ArrayLike | Interval


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Value):
    """What the data say about a hypothesis.

    Attributes
    ----------
    value : float, array or Interval
        The hypothesis.
    log_ratio, log_strength : float or array
        The logs of `ratio` and `strength`.
    log_ratio_error : float, array or None
        For a belief from draws, the Monte Carlo standard error of `log_ratio`.
    strength_error : float, array or None
        The same for `strength`.
    is_bound : bool or array
        Whether draws could give only an upper bound on the ratio and the strength.
    log_prior_probability, log_opposite_ratio : float or array
        The logs of `prior_probability`, and of the ratio of the hypothesis's opposite.
    opposite_is_bound : bool or array
        Whether draws could only bound that last, so that `bayes_factor` is a lower bound.
    """

    value: Real | Interval
    log_ratio: Real
    log_strength: Real
    log_ratio_error: Real | None = None
    strength_error: Real | None = None
    is_bound: Mask = False
    log_prior_probability: Real = -math.inf
    log_opposite_ratio: Real = 0.0
    opposite_is_bound: Mask = False

    @classmethod
    def of_array(cls, results: Sequence[Self], shape: tuple[int, ...]) -> Self:
        """The evidence about an array of values of this shape, from that about each of them."""
        columns: dict[str, Any] = {}
        for name in (each.name for each in fields(cls)):
            column = np.reshape([getattr(one, name) for one in results], shape)
            columns[name] = column if shape else column.item()
        return cls(**columns)

    @property
    def ratio(self) -> Real:
        """Posterior belief over prior belief: above 1 is evidence in favour, below 1 against."""
        return exp(self.log_ratio, "ratio")

    @property
    def strength(self) -> Real:
        """The posterior probability of a ratio no greater than this; for an `Interval`, of it."""
        return exp(self.log_strength, "strength")

    @property
    def log_bayes_factor(self) -> Real:
        """The log of `bayes_factor`."""
        return plain(self.log_ratio - self.log_opposite_ratio)

    @property
    def bayes_factor(self) -> Real:
        """Posterior odds over prior odds. For one value of a continuous parameter, the ratio."""
        return exp(self.log_bayes_factor, "bayes_factor")

    @property
    def prior_probability(self) -> Real:
        """That of the hypothesis, which is 0 for one value of a continuous parameter."""
        return exp(self.log_prior_probability, "prior_probability")

    @property
    def posterior_probability(self) -> Real:
        """That of the hypothesis, given the data."""
        return exp(np.minimum(self.log_prior_probability + self.log_ratio, 0), "the probability")

    def __repr__(self) -> str:
        most = "at most " if np.all(self.is_bound) else ""
        shown = {"ratio": most + from_log(self.log_ratio)}
        shown["strength"] = most + from_log(self.log_strength)
        if self.log_ratio_error is not None and self.strength_error is not None and not most:
            shown["log_ratio_error"] = number(self.log_ratio_error, 2)
            shown["strength_error"] = number(self.strength_error, 2)
            if np.any(self.is_bound):
                shown["is_bound"] = str(np.asarray(self.is_bound).tolist())
        if not isinstance(self.value, Interval):
            return record(self, value=number(self.value), **shown)
        least = "at least " if self.opposite_is_bound else ""
        shown["bayes_factor"] = most + least + from_log(self.log_bayes_factor)
        return record(self, value=repr(self.value), **shown)


@dataclass(frozen=True, repr=False)
class Region:
    """A set of values of the parameter. `x in region` works.

    Attributes
    ----------
    content : float
        Its posterior probability.
    intervals : tuple of (low, high)
        The set, for a continuous parameter.
    points : tuple
        The set, for a discrete one.
    """

    content: float
    intervals: tuple[tuple[float, float], ...] = ()
    points: tuple[float, ...] = ()
    unrounded: tuple[Coordinate, Intervals] | None = field(default=None, compare=False)

    def __contains__(self, value: float) -> bool:
        return value in self.points or any(low <= value <= high for low, high in self.intervals)

    def __repr__(self) -> str:
        if self.points:
            return record(self, points=str(list(self.points)), content=number(self.content, 4))
        pairs = ", ".join(interval(*pair) for pair in self.intervals)
        return record(self, intervals=f"[{pairs}]", content=number(self.content, 4))


@dataclass(frozen=True, eq=False, repr=False)
class Bounds(Value):
    """The least and the most that a quantity can be.

    Attributes
    ----------
    log_lower, log_upper : float or array
        The logs of `lower` and `upper`.
    """

    log_lower: Real
    log_upper: Real

    @property
    def lower(self) -> Real:
        """The least."""
        return exp(self.log_lower, "lower")

    @property
    def upper(self) -> Real:
        """The most."""
        return exp(self.log_upper, "upper")

    def __repr__(self) -> str:
        return record(self, lower=from_log(self.log_lower), upper=from_log(self.log_upper))


@dataclass(frozen=True)
class EvidenceBounds:
    """The range of the evidence when a share of the prior is replaced by any other.

    Attributes
    ----------
    ratio, strength : Bounds
        The range of each.
    """

    ratio: Bounds
    strength: Bounds


@dataclass(frozen=True, eq=False, repr=False)
class Derivative(Value):
    """How fast the evidence changes as another prior gains weight ε, at ε = 0.

    Attributes
    ----------
    ratio, strength, posterior_density : float or array
        The derivative of each with respect to ε. For an `Interval`, the last is that of its
        posterior probability.
    """

    ratio: Real
    strength: Real
    posterior_density: Real

    def __repr__(self) -> str:
        return record(self, **{name: number(each, 4) for name, each in vars(self).items()})


class PartlyKnownError(ArithmeticError):
    """A region runs on beyond the draws, which show only the part that has this `span`."""

    def __init__(self, message: str, span: tuple[float, float] = (math.nan, math.nan)) -> None:
        super().__init__(message)
        self.span = span


class OutOfReachError(ArithmeticError):
    """Draws cannot follow a prior to one of some widths. They can to the first `within` of them."""

    def __init__(self, message: str, within: int = 0) -> None:
        super().__init__(message)
        self.within = within
