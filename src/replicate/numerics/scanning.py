"""Curves of unknown shape: their turning points are found on a grid and then pinned down."""

from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import scipy

from replicate.numerics.arrays import Array, Function, Real
from replicate.numerics.levels import TIE, Curve
from replicate.numerics.quadrature import FAR
from replicate.numerics.sets import Intervals

MOST_TURNS = 400
_ZOOM = np.linspace(0, 1, 13)[1:-1]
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
        knots = [0, *_turns(values)[1], last]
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
        grid, values = _evaluate(function, grid)
        flat = _is_flat(values)
        grid, values = _pin_turns(function, grid, values)
        for _ in range(6):
            grid, values = _merge(function, grid, values, _bends(grid, values))
        return cls(function, *_pin_turns(function, grid, values), 1e-14, flat)

    @classmethod
    def survey(
        cls, integral: Function, grid: Array, tie: float = TIE, *, flat: bool = False
    ) -> Self:
        """The same for a function that is costly and inexact: the grid must show every turn."""
        grid, values = _evaluate(integral, grid)
        return cls(integral, *_pin_turns(integral, grid, values), tie, flat or _is_flat(values))

    @classmethod
    def around(cls, function: Function, landmarks: Array) -> Self:
        """Search between some landmarks, and outwards from them to the ends of the line."""
        marks = np.unique(landmarks)
        between = marks[:-1, None] + np.diff(marks)[:, None] * np.linspace(0, 1, 5)
        return cls.search(function, np.r_[between.ravel(), outwards(marks[0], marks[-1])])

    def including(self, points: Array) -> Self:
        """The same curve, with any further turning points that these points reveal."""
        known = _merge(self.function, self.grid, self.values, points)
        return type(self)(self.function, *_pin_turns(self.function, *known), self.tie, self.flat)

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

    def above(self, level: Real) -> Intervals:
        level = level + self.tie * self.flat
        ends = [self._crossing(climb, heights, level) for climb, heights in self._flanks]
        return Intervals(tuple(zip(ends[::2], ends[1::2], strict=True)))

    def above_point(self, u: Real) -> Intervals:
        level = self(u)
        # Beside a smooth summit, the full allowance for ties would span real probability.
        return self.above(level + self.tie * (not self.flat) * np.fmin(1, self.top - level))

    def _crossing(self, climb: Array, heights: Array, level: Real) -> Real:
        """Where a flank passes a level: its foot if it is all higher, its peak if none of it is."""
        index = np.searchsorted(heights, level, "right")
        under, over = climb[np.maximum(index - 1, 0)], climb[np.minimum(index, len(climb) - 1)]
        result = np.array(self._places[under])
        inside = np.asarray(under != over)
        if inside.any():
            bracket = self.grid[under][inside], self.grid[over][inside]
            result[inside] = _roots(self.function, *bracket, np.asarray(level)[inside])
        return result[()]


def outwards(low: float, high: float) -> Array:
    """Points in growing strides from both ends of a range, as far as anything of interest."""
    strides = (high - low) * _STRIDES
    return np.asarray(np.clip(np.r_[low - strides, high + strides], -FAR, FAR))


def _roots(function: Function, under: Array, over: Array, levels: Array) -> Array:
    """Roots of function = level, each between a point not above the level and one above it."""

    def gap(step: Real, under: Real, over: Real, level: Real) -> Real:
        # The ends keep the sign they had on the grid, whatever rounding does to them now.
        value = np.fmin(np.fmax(function(under + step * (over - under)) - level, -1e100), 1e100)
        value = value + (step == 0) * (-abs(value) - value) + (step == 1) * (abs(value) - value)
        return value - 1e-300 * (value == 0) * (1 - 2 * (step == 1))

    if len(levels) < 50:
        problems = zip(under, over, levels, strict=True)
        steps = [scipy.optimize.brentq(gap, 0, 1, p, xtol=1e-15, maxiter=500) for p in problems]
        return np.asarray(under + np.array(steps) * (over - under))
    from scipy.optimize.elementwise import find_root

    tolerances: Any = {"xatol": 1e-15, "fatol": 0.0}
    found = find_root(gap, (0.0, 1.0), args=(under, over, levels), tolerances=tolerances)
    if not found.success.all():
        raise ArithmeticError("the boundary of a level set could not be found")
    return np.asarray(under + found.x * (over - under))


def _evaluate(function: Function, grid: Array) -> tuple[Array, Array]:
    grid = np.unique(grid)
    return grid, function(grid)


def _is_flat(values: Array) -> bool:
    return int(np.sum(values[1:-1] > values.max() - TIE)) > 3


def _noise(values: Real) -> Real:
    return TIE + 1e-13 * np.minimum(np.abs(values), 1e300)


def _turns(values: Array) -> tuple[Array, Array, Array]:
    """The indices where the values turn, between those of the nearest values clearly off it.

    Steps no larger than rounding do not count, so a turn may lie in a run of level values.
    """
    steps = np.diff(values)
    moves = np.flatnonzero(np.abs(steps) > _noise(np.maximum(values[1:], values[:-1])))
    signs = np.sign(steps[moves])
    changes = np.flatnonzero(signs[1:] != signs[:-1])
    if len(changes) > MOST_TURNS:
        raise ArithmeticError(
            f"the likelihood turns more than {MOST_TURNS} times: narrow its support, or "
            "if it is simulated, smooth it"
        )
    before, after = moves[changes], moves[changes + 1] + 1
    runs = zip(signs[changes], before, after, strict=True)
    turns = [start + np.argmax(sign * values[start:stop]) for sign, start, stop in runs]
    return before, np.array(turns, dtype=int), after


def _pin_turns(function: Function, grid: Array, values: Array) -> tuple[Array, Array]:
    """Zoom in on each turning point until it is level, then step to a parabola's vertex."""
    for _ in range(30):
        before, turns, after = _turns(values)
        falls = values[turns] - values[[before, after]]
        coarse = np.abs(falls).sum(axis=0) > 1e4 * _noise(values[turns])
        stops = grid[np.c_[before, before + 1, after - 1, after][coarse]]
        new = np.setdiff1d(stops[:, :-1, None] + np.diff(stops)[..., None] * _ZOOM, grid)
        if not len(new):
            break
        grid, values = _merge(function, grid, values, new)
    else:
        return grid, values
    right, left = reaches = grid[[after, before]] - grid[turns]
    offset = np.diff(falls * reaches**2, axis=0)[0] / np.diff(falls * reaches, axis=0)[0] / 2
    return _merge(
        function, grid, values, (grid[turns] + offset)[(left < offset) & (offset < right)]
    )


def _bends(grid: Array, values: Array) -> Array:
    """New points around each one that is far off the line through its neighbours."""
    weight = (grid[1:-1] - grid[:-2]) / (grid[2:] - grid[:-2])
    off_line = np.abs(values[1:-1] - (1 - weight) * values[:-2] - weight * values[2:])
    depth = values.max() - values[1:-1]
    bent = (off_line > 0.05 + 0.002 * depth) & (off_line < np.inf) & (depth < 750)
    cells = np.flatnonzero(np.r_[bent, False] | np.r_[False, bent])
    return np.ravel(grid[cells, None] + np.diff(grid)[cells, None] * [1 / 3, 2 / 3])


def _merge(function: Function, grid: Array, values: Array, new: Array) -> tuple[Array, Array]:
    if not len(new):
        return grid, values
    grid, first = np.unique(np.concatenate([grid, new]), return_index=True)
    return grid, np.concatenate([values, function(new)])[first]
