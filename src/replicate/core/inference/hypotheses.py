"""Values and sets as users give them, to and from the coordinate."""

from collections.abc import Sequence

import numpy as np

from replicate.core import arguments
from replicate.core.display import number
from replicate.core.inference.results import Interval, Region
from replicate.core.numerics.arrays import Mask, Real
from replicate.core.numerics.coordinates import Coordinate, Labels
from replicate.core.numerics.sets import Intervals


def points(hypothesis: object, name: str = "value") -> Real:
    """The value or values of a hypothesis that is not an `Interval`."""
    if isinstance(hypothesis, tuple):
        raise ValueError(
            f"{name}={hypothesis!r:.60} is a tuple, which could mean two things: give "
            "rb.Interval(low, high) for a range, or a list for several values"
        )
    return arguments.real(name, hypothesis)


def in_space(coordinate: Coordinate, given: object) -> Real:
    """The values given, all of which the parameter must be able to take."""
    values = arguments.real("value", given)
    if np.all(held := coordinate.holds(values)):
        return values
    culprit = f"value={np.extract(np.logical_not(held), values)[0]:g}"
    if isinstance(coordinate, Labels):
        known = number(coordinate.values)
        raise ValueError(f"{culprit} is not a point of the parameter space: give one of {known}")
    raise ValueError(
        f"{culprit} is outside the parameter space: give a value from {coordinate.low:g} to "
        f"{coordinate.high:g}"
    )


def require_allowed(values: Real, excluded: Mask) -> None:
    if np.any(excluded):
        raise ValueError(
            f"value={np.extract(*np.broadcast_arrays(excluded, values))[0]:g} is outside the "
            "prior's support, so no data can be evidence about it: choose a prior that allows it"
        )


def as_set(coordinate: Coordinate, region: object) -> Intervals:
    """The set on the coordinate for an `Interval`, a `Region`, or a list of ranges or points."""
    if isinstance(region, Interval):
        return coordinate.intervals(np.array([region.low]), np.array([region.high]))
    if isinstance(region, Region):
        if region.unrounded and region.unrounded[0] == coordinate:
            return region.unrounded[1]
        region = region.intervals or region.points
    listed = arguments.numbers("region", sorted(region) if isinstance(region, set) else region)
    if coordinate.discrete:
        if listed.ndim > 1:
            raise ValueError("region holds intervals, but the space is finite: list its points")
        values = np.ravel(in_space(coordinate, listed))
        return coordinate.intervals(values, values)
    pairs = listed.reshape(-1, 2) if listed.size in (0, 2) else listed
    if pairs.shape[1:] != (2,) or not (pairs[:, 0] <= pairs[:, 1]).all():
        raise ValueError(
            f"region={listed.tolist()!r:.60} is not a set: give a list of (low, high), each "
            "with low at most high"
        )
    return coordinate.intervals(pairs[:, 0], pairs[:, 1])


def _whole_if_possible(point: float) -> float:
    return int(point) if point.is_integer() else point


def as_region(coordinate: Coordinate, members: Intervals, content: float) -> Region:
    """The reverse of `as_set`."""
    if isinstance(coordinate, Labels):
        values = coordinate.values[members.contains(coordinate.forward(coordinate.values))]
        return Region(
            content,
            points=tuple(map(_whole_if_possible, values.astype(float).tolist())),
            unrounded=(coordinate, members),
        )
    ends = np.asarray(coordinate.back(np.c_[members.lows, members.highs])).tolist()
    return Region(content, tuple(map(tuple, ends)), unrounded=(coordinate, members))


def require_open(interval: Interval, log_priors: Sequence[float]) -> None:
    """Refuse an interval unless both it and its opposite have some prior probability."""
    if -np.inf in log_priors:
        raise ValueError(
            f"value={interval} has {'no' if log_priors[0] == -np.inf else 'all the'} prior "
            "probability, so no data can be evidence about it: move an end, or change the prior"
        )


def one(hypothesis: object) -> float | Interval:
    """An `Interval`, or a single value."""
    if isinstance(hypothesis, Interval):
        return hypothesis
    return arguments.single("hypothesis", points(hypothesis, "hypothesis"))


def in_symbols(name: str, hypothesis: float | Interval) -> str:
    """A hypothesis such as "age = 0" or "age > 0"."""
    if not isinstance(hypothesis, Interval):
        return f"{name} = {hypothesis:.15g}"
    if hypothesis.high == np.inf:
        return f"{name} > {hypothesis.low:.15g}"
    if hypothesis.low == -np.inf:
        return f"{name} < {hypothesis.high:.15g}"
    return f"{hypothesis.low:.15g} < {name} < {hypothesis.high:.15g}"
