"""The search outwards from a factor of 1, for the first at which a negative function reaches 0."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from replicate.core.inference.results import OutOfReachError
from replicate.core.numerics.arrays import Array, Function, Real
from replicate.core.numerics.roots import crossing

FARTHEST = 1e3
"""The search for a tipping point looks at priors up to this many times as wide, or as narrow."""
Ladder = list[Array]
"""The factors at which a search looks, in the groups that are tried together."""
RUNGS = [2.0 ** np.arange(0.5, 2, 0.5), 2.0 ** np.r_[2, 2.5, 3, 4], np.array([32, 100, 320, 1e3])]


def distance(factor: float) -> float:
    """How many times as wide, or as narrow, it makes a prior."""
    return max(factor, 1 / factor)


class Search(NamedTuple):
    """The factor that a search found, if any; how far it looked; and why, if it stopped short."""

    factor: float | None
    narrowest: float
    widest: float
    obstacle: str = ""

    def describe(self) -> str:
        return (
            f"no prior from {self.narrowest:.3g} to {self.widest:.3g} times as wide overturns the "
            f"evidence, and the search stopped because {self.obstacle}"
        )


class Walk:
    """One side of a search. Where the function raises an error, it closes in on that edge.

    Attributes
    ----------
    last
        The farthest factor at which the function has a value so far.
    obstacle
        If the walk was stopped, the factor just beyond `last`, and the error there.
    """

    def __init__(self, function: Function, ladder: Ladder) -> None:
        self._function, self._ladder = function, ladder
        self._heights: dict[float, float] = {}
        self.last = 1.0
        self.obstacle: tuple[float, Exception] | None = None

    def steps(self, reach: float = np.inf) -> Iterator[tuple[float, float]]:
        """The inner and the outer end of each step, until one has gone as far as `reach`."""
        ladder = self._ladder
        while ladder and distance(self.last) < reach * (1 - 1e-9):
            factors, *ladder = ladder
            try:
                heights = np.atleast_1d(self._function(factors))
            except (ValueError, ArithmeticError) as error:
                if abs(np.log(factors[-1] / self.last)) < self._resolution:
                    self.obstacle = float(factors[-1]), error
                    return
                ladder = self._closer(factors, error)
                continue
            for factor, height in zip(factors.tolist(), heights.tolist(), strict=True):
                self._heights[np.log(factor)] = height
                inner, self.last = self.last, factor
                yield inner, factor

    def has_reached(self, factor: float) -> bool:
        """Whether the function is 0 or more at an end of a step."""
        return self._heights.get(np.log(factor), -1) >= 0

    def edge(self, inner: float, outer: float, digits: int) -> float:
        """Where the function is 0, within a step that has reached that at just one end."""

        def at_log(x: float) -> Real:
            return self._heights[x] if x in self._heights else self._function(np.exp(x))

        before, after = (inner, outer) if self.has_reached(outer) else (outer, inner)
        return float(np.exp(crossing(at_log, np.log(before), np.log(after), 10.0**-digits)))

    def first_crossing(self, reach: float, digits: int) -> float | None:
        for inner, outer in self.steps(reach):
            if self.has_reached(outer):
                return self.edge(inner, outer, digits)
        return None

    def _closer(self, factors: Array, error: Exception) -> Ladder:
        """What to try after an error: many finer steps if it says where, or else one at a time."""
        if isinstance(error, OutOfReachError):
            good, bad = factors[: error.within], factors[error.within]
            start = good[-1] if len(good) else self.last
            if abs(np.log(bad / start)) < self._resolution:
                return [good, np.array([bad])] if len(good) else [np.array([bad])]
            return [np.r_[good, np.geomspace(start, bad, 13)[1:]]]
        halfway = factors[:-1, None] if len(factors) > 1 else [np.sqrt(self.last * factors)]
        return [*halfway, factors[-1:]]

    @property
    def _resolution(self) -> float:
        """How near an edge to go: very, if the function climbs as it does towards a pole."""
        heights = list(self._heights.values())[-2:]
        return 1e-9 if len(heights) == 2 and heights[1] > heights[0] + 0.3 else 0.01


class BothWays(NamedTuple):
    """The walks to wider and to narrower priors. Beyond `pole` times as wide, one has a pole."""

    wider: Walk
    narrower: Walk
    pole: float

    @classmethod
    def along(cls, function: Function, rungs: Ladder, pole: float = np.inf) -> "BothWays":
        upwards = [np.unique(np.minimum(each, pole)) for each in rungs]
        return cls(Walk(function, upwards), Walk(function, [1 / each for each in rungs]), pole)

    @property
    def both(self) -> tuple[Walk, Walk]:
        return self.wider, self.narrower

    def nearest(
        self, why_not: Callable[[float, Exception], str], reach: float, digits: int = 10
    ) -> Search:
        """The crossing nearest 1. `why_not` words the error that a factor gave."""
        wider = self.wider.first_crossing(min(reach, self.pole), digits)
        narrower = self.narrower.first_crossing(min(reach, wider or FARTHEST), digits)
        factor = min(filter(None, (wider, narrower)), key=distance, default=None)
        walks = {"narrower": self.narrower, "wider": self.wider}
        reasons = {side: why_not(*walk.obstacle) for side, walk in walks.items() if walk.obstacle}
        if not wider and self.wider.last == self.pole:
            reasons["wider"] = "would pile its weight at an extreme"
        if len(reasons) == 2 and reasons["narrower"] == reasons["wider"]:
            reasons = {"narrower or wider": reasons["wider"]}
        obstacle = ", and ".join(f"a {side} one {reason}" for side, reason in reasons.items())
        return Search(factor, self.narrower.last, self.wider.last, obstacle)
