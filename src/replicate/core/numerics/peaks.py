"""Many functions at once, each with one peak. A function takes points and the row of each."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import elementwise

from replicate.core.numerics.arrays import Array, Indices, Real

Rowwise: TypeAlias = Callable[[Array, Indices], Real]

_STRIDES = np.r_[1, 2, 3, 4.5, 7, 16, 64, 1e3, 1e6]
_LADDER = np.r_[-_STRIDES[::-1], 0, _STRIDES]
_ZOOM = np.linspace(0, 1, 9)[1:-1]


def highest(function: Rowwise, grid: Array, rows: Indices) -> Array:
    """The maximum of each function between the first and the last point of a grid."""
    values = np.broadcast_to(function(grid, rows[:, None]), (len(rows), len(grid)))
    best, tops = values.argmax(axis=1), values.max(axis=1)
    if (inner := (best > 0) & (best < len(grid) - 1) & (tops > -700) & (tops < -1e-12)).any():

        def depth(x: NDArray[np.float64], row: Indices) -> NDArray[np.float64]:
            return -np.asarray(function(x, row.astype(int)), dtype=float)

        left, middle, right = np.asarray(grid, dtype=float)[best[inner] + np.c_[[-1, 0, 1]]]
        bracket = left, middle, right
        found = elementwise.find_minimum(depth, bracket, args=(rows[inner],))
        tops[inner] = np.fmax(tops[inner], -found.f_x)
    return np.asarray(tops)


def interval_above(
    function: Rowwise,
    level: float,
    rows: Indices,
    centre: Real,
    spread: Real,
    least: Real,
    most: Real,
    *,
    whole: bool,
) -> tuple[Array, Array]:
    """The ends of the interval about each function's peak on which it exceeds a level, or 0 and 0.

    The search starts from a centre and a spread. With `whole`, the points are whole numbers and
    the ends are half-integers.
    """

    def gap(x: Array, row: Indices) -> Array:
        values = function(np.rint(x) if whole else x, row.astype(int)) - level
        return np.asarray(np.clip(values, -1e100, 1e100))

    centre, spread, least, most = (
        np.resize(x, (len(rows), 1)) for x in (centre, spread, least, most)
    )
    grid = np.clip(centre + spread * _LADDER, least, most)
    values = gap(grid, rows[:, None])
    for _ in range(6):  # a low peak may rise above the level between two points of the grid
        if values.max(axis=1).min() > 0:
            break
        points = np.rint(grid) if whole else grid  # the grid may repeat its best point
        best = np.take_along_axis(points, values.argmax(axis=1)[:, None], axis=1)
        beside = np.c_[(points < best).sum(axis=1) - 1, (points <= best).sum(axis=1)]
        beside = np.clip(beside, 0, grid.shape[1] - 1)
        ends = np.take_along_axis(grid, beside, axis=1)
        new = ends[:, :1] + np.diff(ends) * _ZOOM
        order = np.argsort(np.c_[grid, new], axis=1)
        values = np.take_along_axis(np.c_[values, gap(new, rows[:, None])], order, axis=1)
        grid = np.take_along_axis(np.c_[grid, new], order, axis=1)

    above, last = values > 0, grid.shape[1] - 1
    places, peak = np.arange(last + 1), values.argmax(axis=1)[:, None]
    before = np.where(~above & (places < peak), places, -1).max(axis=1)
    after = np.where(~above & (places > peak), places, last + 1).min(axis=1)
    outside, inside = np.array([before, after]), np.array([before + 1, after - 1])
    ends = np.where(above.any(axis=1), [[-np.inf], [np.inf]], 0.0)
    if (bracketed := (outside >= 0) & (outside <= last) & above.any(axis=1)).any():
        row = np.nonzero(bracketed)[1]
        bracket = np.sort([grid[row, inside[bracketed]], grid[row, outside[bracketed]]], axis=0)
        tolerance = 0.4 if whole else 1e-9 * float(spread.min())
        found = elementwise.find_root(
            gap, tuple(bracket), args=(rows[row],), tolerances={"xatol": tolerance, "fatol": 0.0}
        )
        ends[bracketed] = np.floor(found.x) + 0.5 if whole else found.x
    return ends[0], ends[1]
