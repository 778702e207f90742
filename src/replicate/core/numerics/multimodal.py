"""Curves of unknown shape: their turning points are found on a grid and then pinned down."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.optimize import elementwise

from replicate.core.numerics.arrays import Array, Function, Indices, Real, patch
from replicate.core.numerics.curves import TIE, Curve
from replicate.core.numerics.quadrature import FAR
from replicate.core.numerics.sets import Intervals

MOST_TURNS = 2000
_ZOOM = np.linspace(0, 1, 13)[1:-1]
_FROM_AN_END = np.rint(1.3 ** np.arange(80)) - 1
_STRIDES = 2.0 ** np.r_[-3:12, 12:64:4, 64:300:16]
_DEPTHS = np.array([1, 4, 16, 64, 256, 1024])


@dataclass(frozen=True, eq=False)
class Multimodal(Curve):
    """A curve known at a grid that holds all its turning points, and level beyond the grid.

    Values within `tie` of each other count as equal. Near a smooth peak that allowance shrinks to
    0, unless the top is `flat`. `cliffs` are points at which the curve is known to jump.
    """

    function: Function = field(compare=False)
    grid: Array
    values: Array
    tie: float = 0.0
    flat: bool = False
    cliffs: tuple[float, ...] = ()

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
    def around(cls, function: Function, breakpoints: Array) -> Self:
        """Search between some breakpoints, and outwards from them to the ends of the line."""
        marks = np.unique(breakpoints)
        between = marks[:-1, None] + np.diff(marks)[:, None] * np.linspace(0, 1, 5)
        return cls.search(function, np.r_[between.ravel(), outwards(marks[0], marks[-1])])

    @classmethod
    def survey(cls, function: Function, grid: Array, points: Real, tie: float = TIE) -> Self:
        """A curve for a costly function, accurate only in where it crosses its level at `points`.

        The grid must already show every peak and trough.
        """
        grid, values = evaluate(function, np.append(grid, points))
        flat, levels = is_flat(values), np.unique(values[np.searchsorted(grid, points)])
        grid, values = merge(function, grid, values, crossings(grid, values, levels))
        return cls(function, *pin_turns(function, grid, values, levels), tie, flat)

    def including(self, points: Array) -> Self:
        """The same curve, with any further turning points that these points reveal."""
        grid, values = pin_turns(self.function, *merge(self, self.grid, self.values, points))
        return replace(self, grid=grid, values=values)

    def __call__(self, u: Real) -> Real:
        return self.function(u)

    @property
    def top(self) -> float:
        return float(self.values.max())

    @property
    def bottom(self) -> float:
        return float(self.values.min())

    @property
    def turns(self) -> Array:
        return self._places[self._knots[1:-1]]

    @cached_property
    def breakpoints(self) -> Array:
        """The turning points, and points at several depths down each side of each peak."""
        marks = [*self._knots]
        for climb, heights in self._flanks:
            below = np.searchsorted(heights, heights[-1] - _DEPTHS, "right")
            marks.extend(climb[np.maximum(below - 1, 0)])
        return np.union1d(self.grid[np.clip(marks, 1, len(self.grid) - 2)], self.cliffs)

    def above(self, level: Real, through: Real = np.nan) -> Intervals:
        """Where the curve exceeds a level. Giving a point `through` it saves searching for that."""
        ends = self._crossings(level + self.tie * self.flat, through)
        return Intervals(ends[::2], ends[1::2])

    def above_point(self, u: Real) -> Intervals:
        level = self(u)
        # Beside a smooth summit, the full allowance for ties would span real probability.
        return self.above(level + self.tie * (not self.flat) * np.fmin(1, self.top - level), u)

    @cached_property
    def _places(self) -> Array:
        """The grid, with its first and last points moved to the ends of the line."""
        return np.concatenate([[-np.inf], self.grid[1:-1], [np.inf]])

    @cached_property
    def _knots(self) -> list[int]:
        """Grid indices of a valley, a peak, a valley, and so on to a valley."""
        last = len(self.grid) - 1
        knots = [0, *find_turns(self.values)[1], last]
        if self.values[knots[1]] < self.values[0]:
            knots.insert(0, 0)
        return knots if len(knots) % 2 else [*knots, last]

    @cached_property
    def _flanks(self) -> list[tuple[Indices, Array]]:
        """Grid indices and heights from valley to peak, for each peak's left and right side."""
        flanks = []
        for number, (start, stop) in enumerate(pairwise(self._knots)):
            climb = np.arange(start, stop + 1)[:: -1 if number % 2 else 1]
            flanks.append((climb, np.maximum.accumulate(self.values[climb])))
        return flanks

    def _crossings(self, level: Real, through: Real) -> Array:
        """Where each side of each peak crosses a level.

        A side that is all above the level gives its foot, and one that is all below gives its peak.
        """
        brackets = []
        for climb, heights in self._flanks:
            index = np.searchsorted(heights, level, "right")
            brackets.append(climb.take([index - 1, index], mode="clip"))
        lower, upper = np.moveaxis(np.array(brackets), 1, 0)
        under, over = self.grid[lower], self.grid[upper]

        def rise(u: Array, over: Array, level: Array) -> Real:
            return self(u + 1e-7 * (over - u)) - level

        near = ((through - under) * (over - through) >= 0) & (lower != upper)
        known = np.greater(patch(0.0, near, rise, through, over, level), 0)
        ends = np.where(known, through, self._places[lower])
        return np.asarray(patch(ends, (lower != upper) & ~known, self._root, under, over, level))

    def _root(self, under: Array, over: Array, level: Array) -> Real:
        """Where the curve has this level, between a point not above it and one above it."""

        def gap(step: Array, under: Array, over: Array, level: Array) -> Array:
            u, at_an_end = under + step * (over - under), (step == 0) | (step == 1)
            # The ends keep the values they had on the grid, whatever rounding would do to them now.
            known = self.values[np.searchsorted(self.grid, np.where(step == 0, under, over))]
            value = np.fmin(np.fmax(patch(known, ~at_an_end, self, u) - level, -1e100), 1e100)
            rises = (step == 1) | ((value > 0) & (step > 0))
            return np.where(rises, 1, -1) * (abs(value) + 1e-300)

        found = elementwise.find_root(
            gap,
            (0.0, 1.0),
            args=(under, over, level),
            tolerances={"xatol": max(1e-13, self.tie / 100), "fatol": max(2e-300, self.tie / 10)},
        )
        if not np.all(found.success):
            raise ArithmeticError("the boundary of a level set could not be found")
        return np.asarray(under + found.x * (over - under))


class OnCounts(Multimodal):
    """A curve whose function is `interpolated` between the whole numbers."""

    @classmethod
    def between(
        cls, function: Function, low: float, high: float, grid: Array, points: Real, tie: float
    ) -> Self:
        """As `survey`, for a function of the counts from low to high."""
        joined = interpolated(function, low, high)
        grid = extended(joined, np.rint(grid), points, low - 1, high + 1)
        near_ends = np.clip(np.r_[low + _FROM_AN_END, high - _FROM_AN_END], grid.min(), grid.max())
        return replace(
            cls.survey(joined, np.rint(np.append(grid, near_ends)), points, tie), flat=True
        )

    def _crossings(self, level: Real, through: Real) -> Array:
        """Each end moves to the half-integer that puts its nearest count on the right side."""
        ends = super()._crossings(level, through)
        outward = np.resize([-0.5, 0.5], len(ends)).reshape(-1, *[1] * (ends.ndim - 1))
        nearest = np.rint(ends)
        inside = patch(0.0, np.isfinite(ends), self, nearest) > level
        return np.maximum.accumulate(nearest + np.where(inside, outward, -outward))


def interpolated(function: Function, low: float, high: float) -> Function:
    """A function of the counts from low to high, joined by straight lines and level beyond."""
    return partial(_interpolate, function, low, high)


def _interpolate(function: Function, low: float, high: float, u: Real) -> Real:
    u = np.clip(u, low, high)
    counts = np.union1d(np.floor(u), np.ceil(u))
    return np.interp(u, counts, np.maximum(function(counts), -1e300))


def outwards(low: float, high: float) -> Array:
    """Points in growing strides from both ends of a range, as far as anything of interest."""
    strides = (high - low) * _STRIDES
    return np.asarray(np.clip(np.append(low - strides, high + strides), -FAR, FAR))


def evaluate(function: Function, grid: Array) -> tuple[Array, Array]:
    """The distinct points of a grid in order, and the values of a function at them."""
    grid = np.unique(grid)
    return grid, np.asarray(function(grid))


def is_flat(values: Array) -> bool:
    """Whether the largest value is reached, to rounding, at more than three inner points."""
    return int(np.sum(values[1:-1] > values.max() - TIE)) > 3


def _noise(values: Real) -> Real:
    """How much rounding error a log of this size may carry."""
    return TIE + 1e-13 * np.minimum(np.abs(values), 1e300)


def find_turns(values: Array) -> tuple[Indices, Indices, Indices]:
    """The indices where the values turn, between those of the nearest values clearly off it.

    Steps no larger than rounding do not count, so a turn may lie in a run of level values.
    """
    steps = np.diff(values)
    moves = np.flatnonzero(np.abs(steps) > _noise(np.maximum(values[1:], values[:-1])))
    signs = np.sign(steps[moves])
    changes = np.flatnonzero(signs[1:] != signs[:-1])
    if len(changes) > MOST_TURNS:
        raise ArithmeticError(
            f"a likelihood or density turns more than {MOST_TURNS:,} times: if it is simulated, "
            "smooth it, and if it is periodic, give one period as the support"
        )
    before, after = moves[changes], moves[changes + 1] + 1
    runs = zip(signs[changes], before, after, strict=True)
    turns = [start + np.argmax(sign * values[start:stop]) for sign, start, stop in runs]
    return before, np.array(turns, dtype=int), after


def pin_turns(
    function: Function, grid: Array, values: Array, levels: Array | None = None, pole: float = -1
) -> tuple[Array, Array]:
    """Add points around each turning point until its height is known, and then add its vertex.

    If only some sorted `levels` matter, a turn that cannot reach any of them is left alone. So
    is one within `pole` of 0, which no number of points would resolve.
    """
    for _ in range(30):
        before, turns, after = find_turns(values)
        falls = values[turns] - values[[before, after]]
        if levels is not None:
            slopes = np.abs(falls / (grid[turns] - grid[[before, after]]))
            most = slopes.max(axis=0) * (grid[after] - grid[before])  # if the turn is convex
            reach = np.sort(
                values[turns]
                + np.sign(falls[0]) * np.array([np.full_like(most, -1e-6), most + 1e-6]),
                0,
            )
            near = np.searchsorted(levels, reach[0]) < np.searchsorted(levels, reach[1])
            before, turns, after, falls = before[near], turns[near], after[near], falls[:, near]
        coarse = np.abs(falls).sum(axis=0) > 1e4 * _noise(values[turns])
        coarse &= np.abs(grid[turns]) > pole
        stops = grid[np.c_[before, before + 1, after - 1, after][coarse]]
        new = np.setdiff1d(stops[:, :-1, None] + np.diff(stops)[..., None] * _ZOOM, grid)
        if not len(new):
            break
        grid, values = merge(function, grid, values, new)
    else:
        return grid, values
    right, left = reaches = grid[[after, before]] - grid[turns]
    offset = np.diff(falls * reaches**2, axis=0)[0] / np.diff(falls * reaches, axis=0)[0] / 2
    return merge(function, grid, values, (grid[turns] + offset)[(left < offset) & (offset < right)])


def bends(grid: Array, values: Array, deepest: float = 750) -> Array:
    """New points beside each one that lies far off the line through its two neighbours."""
    weight = (grid[1:-1] - grid[:-2]) / (grid[2:] - grid[:-2])
    off_line = np.abs(values[1:-1] - (1 - weight) * values[:-2] - weight * values[2:])
    depth = values.max() - values[1:-1]
    bent = (off_line > 0.05 + 0.002 * depth) & (off_line < np.inf) & (depth < deepest)
    cells = np.flatnonzero(np.r_[bent, False] | np.r_[False, bent])
    return np.ravel(grid[cells, None] + np.diff(grid)[cells, None] * [1 / 3, 2 / 3])


def crossings(grid: Array, values: Array, levels: Array) -> Array:
    """New points where the values pass one of some sorted levels, to show any wiggle there."""
    passed = np.searchsorted(levels, values)
    cells = np.flatnonzero(np.convolve(passed[1:] != passed[:-1], [1, 1, 1])[1:-1])
    return np.ravel(grid[cells, None] + np.diff(grid)[cells, None] * [0.25, 0.5, 0.75])


def merge(function: Function, grid: Array, values: Array, new: Array) -> tuple[Array, Array]:
    """A grid and its values, with some new points added."""
    if not len(new):
        return grid, values
    grid, first = np.unique(np.concatenate([grid, new]), return_index=True)
    return grid, np.concatenate([values, function(new)])[first]


def extended(function: Function, grid: Array, points: Real, low: float, high: float) -> Array:
    """The grid, carried on at each end to a limit or to below the function's value at `points`."""
    grid = np.clip(np.append(grid, points), low, high)
    starts, level = np.array([grid.min(), grid.max()]), np.min(function(points))
    stride = width = max(np.ptp(starts), 1e-9 * abs(starts[1]))
    sides = np.array([0, 1])  # those that have further to go
    while True:
        ends = np.clip(starts + stride * np.array([-1, 1]), low, high)[sides]
        grid = np.append(grid, ends)
        at_limit = (ends == np.array([low, high])[sides]) & (np.abs(ends) < FAR * 1e-10)
        if not len(sides := sides[~(at_limit | (function(ends) < level))]):
            return grid
        stride *= max(16, (stride / width) ** 0.5)
        if stride > FAR * 1e-12:
            raise ArithmeticError(
                "the observation is so improbable under this prior that its tail probability "
                "cannot be computed; the conflict is beyond doubt"
            )
