"""Curves of unknown shape: their turning points are found on a grid and then pinned down."""

from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import scipy

from replicate.numerics.arrays import Array, Function, Real, choose, patch
from replicate.numerics.levels import TIE, Curve
from replicate.numerics.quadrature import FAR
from replicate.numerics.sets import Intervals
from replicate.numerics.turning import bends, evaluate, find_turns, is_flat, merge, pin_turns

_STRIDES = 2.0 ** np.r_[-3:12, 12:64:4, 64:300:16]
_DEPTHS = np.array([1, 4, 16, 64, 256, 1024])


class Scanned(Curve):
    """A curve known at a grid that holds all its turning points, and level beyond the grid."""

    def __init__(
        self, function: Function, grid: Array, values: Array, tie: float = 0.0, flat: bool = False
    ) -> None:
        """Values within `tie` are tied. Unless the top is `flat`, that allowance fades near it."""
        self.function, self.grid, self.values = function, grid, values
        self.tie, self.flat = tie, flat
        self.top, self.bottom = float(values.max()), float(values.min())
        last = len(grid) - 1
        knots = [0, *find_turns(values)[1], last]
        if values[knots[1]] < values[0]:
            knots.insert(0, 0)
        if len(knots) % 2 == 0:
            knots.append(last)
        self._knots = knots  # valley, peak, valley, ..., valley
        self._places = np.r_[-np.inf, grid[1:-1], np.inf]
        self.turns = tuple(self._places[knots[1:-1]])

    @classmethod
    def search(cls, function: Function, grid: Array) -> Self:
        """Find the turning points from a first grid, adding points where the curve bends."""
        grid, values = evaluate(function, grid)
        flat = is_flat(values)
        grid, values = pin_turns(function, grid, values)
        for _ in range(6):
            grid, values = merge(function, grid, values, bends(grid, values))
        return cls(function, *pin_turns(function, grid, values), 1e-14, flat)

    @classmethod
    def survey(
        cls, integral: Function, grid: Array, points: Real, tie: float = TIE, *, flat: bool = False
    ) -> Self:
        """For a costly, inexact function that will be asked only about its level at some points.

        The grid must show every turn.
        """
        grid, values = evaluate(integral, np.r_[grid, np.ravel(points)])
        pinned = pin_turns(integral, grid, values, values[np.searchsorted(grid, points)])
        return cls(integral, *pinned, tie, flat or is_flat(values))

    @classmethod
    def around(cls, function: Function, landmarks: Array) -> Self:
        """Search between some landmarks, and outwards from them to the ends of the line."""
        marks = np.unique(landmarks)
        between = marks[:-1, None] + np.diff(marks)[:, None] * np.linspace(0, 1, 5)
        return cls.search(function, np.r_[between.ravel(), outwards(marks[0], marks[-1])])

    def including(self, points: Array) -> Self:
        """The same curve, with any further turning points that these points reveal."""
        known = merge(self.function, self.grid, self.values, points)
        return type(self)(self.function, *pin_turns(self.function, *known), self.tie, self.flat)

    def __call__(self, u: Real) -> Real:
        return self.function(u)

    @cached_property
    def _flanks(self) -> list[tuple[Array, Array]]:
        """Grid indices and heights from valley to peak, for each peak's left and right side."""
        flanks = []
        for number, (start, stop) in enumerate(pairwise(self._knots)):
            climb = np.arange(start, stop + 1)[:: -1 if number % 2 else 1]
            flanks.append((climb, np.maximum.accumulate(self.values[climb])))
        return flanks

    @cached_property
    def landmarks(self) -> Array:
        marks = [*self._knots]
        for climb, heights in self._flanks:
            below = np.searchsorted(heights, heights[-1] - _DEPTHS, "right")
            marks.extend(climb[np.maximum(below - 1, 0)])
        inner = np.clip(marks, 1, len(self.grid) - 2)
        return np.unique(self.grid[inner])

    def above(self, level: Real, through: Real = np.nan) -> Intervals:
        """`through` is a point known to be at the level, which saves searching for it."""
        level = level + self.tie * self.flat
        ends = [self._crossing(*flank, level, through) for flank in self._flanks]
        return Intervals(tuple(zip(ends[::2], ends[1::2], strict=True)))

    def above_point(self, u: Real) -> Intervals:
        level = self(u)
        # Beside a smooth summit, the full allowance for ties would span real probability.
        return self.above(level + self.tie * (not self.flat) * np.fmin(1, self.top - level), u)

    def _crossing(self, climb: Array, heights: Array, level: Real, through: Real) -> Real:
        """Where a flank passes a level: its foot if it is all higher, its peak if none of it is."""
        index = np.searchsorted(heights, level, "right")
        lower, upper = climb[np.maximum(index - 1, 0)], climb[np.minimum(index, len(climb) - 1)]
        under, over = self.grid[lower], self.grid[upper]

        def rises_at_once(u: Real, over: Real, level: Real) -> Real:
            return self(u + 1e-7 * (over - u)) > level

        near = ((through - under) * (over - through) >= 0) & (lower != upper)
        known = patch(near, near, rises_at_once, through, over, level)
        ends = choose(known, through, self._places[lower])
        return patch(ends, (lower != upper) & ~known, self._root, under, over, level)

    def _root(self, under: Real, over: Real, level: Real) -> Real:
        """Where the curve has this level, between a point not above it and one above it."""

        def gap(step: Real, under: Real, over: Real, level: Real) -> Real:
            value = np.fmin(np.fmax(self(under + step * (over - under)) - level, -1e100), 1e100)
            # The ends keep the sign they had on the grid, whatever rounding does to them now.
            rises = (step == 1) | ((value > 0) & (step > 0))
            return (abs(value) + 1e-300) * (2 * rises - 1)

        def one(*bracket: float) -> float:
            return scipy.optimize.brentq(gap, 0, 1, bracket, xtol=precision, maxiter=500)

        precision = max(1e-13, self.tie / 100)
        if np.size(level) < 50:
            step = (np.vectorize(one) if np.ndim(level) else one)(under, over, level)
            return under + step * (over - under)
        from scipy.optimize.elementwise import find_root

        tolerances: Any = {"xatol": precision, "fatol": 0.0}
        found = find_root(gap, (0.0, 1.0), args=(under, over, level), tolerances=tolerances)
        if not found.success.all():
            raise ArithmeticError("the boundary of a level set could not be found")
        return under + found.x * (over - under)


def outwards(low: float, high: float) -> Array:
    """Points in growing strides from both ends of a range, as far as anything of interest."""
    strides = (high - low) * _STRIDES
    return np.asarray(np.clip(np.r_[low - strides, high + strides], -FAR, FAR))
