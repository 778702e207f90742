"""Values and sets as users give them, to and from the coordinate."""

from dataclasses import replace

import numpy as np

from replicate import arguments
from replicate._numerics.arrays import Real, plain
from replicate._numerics.coordinates import Coordinate, Labels
from replicate._numerics.measures import Measure
from replicate._numerics.sets import LINE, Intervals
from replicate.display import number
from replicate.inference.results import Evidence, Interval, Region


def points(hypothesis: object, name: str = "value") -> Real:
    """A hypothesis that is not an `Interval`."""
    if isinstance(hypothesis, tuple):
        raise ValueError(
            f"{name}={hypothesis!r:.60} is a tuple, which could mean two things: give "
            "rb.Interval(low, high) for a range, or a list for several values"
        )
    return arguments.real(name, hypothesis)


def in_space(coordinate: Coordinate, given: object) -> Real:
    """Values that the parameter can take."""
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


def require_allowed(coordinate: Coordinate, support: Intervals, u: Real) -> None:
    if support is not LINE and np.any(excluded := coordinate.excludes(support, u)):
        raise ValueError(
            f"value={np.extract(excluded, coordinate.back(u))[0]:g} is outside the prior's "
            "support, so no data can be evidence about it: choose a prior that allows it"
        )


def as_set(coordinate: Coordinate, region: object) -> Intervals:
    """From an `Interval`, a `Region`, or a list of (low, high) or, if finite, of points."""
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


def weigh(
    interval: Interval, coordinate: Coordinate, prior: Measure, posterior: Measure
) -> Evidence:
    """RB(H) = Π(H|x)/Π(H). With only H and its complement to rank, the strength is Π(H|x)."""
    members = as_set(coordinate, interval)
    before, after = (
        [float(each.log_probability(side)) for side in (members, ~members)]
        for each in (prior, posterior)
    )
    if -np.inf in before:
        raise ValueError(
            f"value={interval} has {'no' if before[0] == -np.inf else 'all the'} prior "
            "probability, so no data can be evidence about it: move an end, or change the prior"
        )
    return Evidence(
        interval,
        plain(after[0] - before[0]),
        after[0],
        log_prior_probability=before[0],
        log_opposite_ratio=after[1] - before[1],
    )


def of_cell(
    evidence: Evidence, low: Real, high: Real, prior: Measure, posterior: Measure
) -> Evidence:
    """Evidence about a bin or a point of a finite space, which has a probability of its own."""
    opposite = posterior.log_outside(low, high) - prior.log_outside(low, high)
    mass = plain(prior.log_mass(low, high))
    return replace(evidence, log_prior_probability=mass, log_opposite_ratio=opposite)


def _tidy(point: float) -> float:
    return int(point) if point.is_integer() else point


def as_region(coordinate: Coordinate, members: Intervals, content: float) -> Region:
    """The reverse of `as_set`."""
    if isinstance(coordinate, Labels):
        values = coordinate.values[members.contains(coordinate.forward(coordinate.values))]
        return Region(
            content,
            points=tuple(map(_tidy, values.astype(float).tolist())),
            unrounded=(coordinate, members),
        )
    ends = np.asarray(coordinate.back(np.c_[members.lows, members.highs])).tolist()
    return Region(content, tuple(map(tuple, ends)), unrounded=(coordinate, members))
