"""Finding where a function turns, by adding points to a grid of its values."""

import numpy as np

from replicate.numerics.arrays import Array, Function, Real
from replicate.numerics.levels import TIE

MOST_TURNS = 400
_ZOOM = np.linspace(0, 1, 13)[1:-1]


def evaluate(function: Function, grid: Array) -> tuple[Array, Array]:
    grid = np.unique(grid)
    return grid, function(grid)


def is_flat(values: Array) -> bool:
    return int(np.sum(values[1:-1] > values.max() - TIE)) > 3


def _noise(values: Real) -> Real:
    return TIE + 1e-13 * np.minimum(np.abs(values), 1e300)


def find_turns(values: Array) -> tuple[Array, Array, Array]:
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


def pin_turns(
    function: Function, grid: Array, values: Array, levels: Real = np.nan
) -> tuple[Array, Array]:
    """Zoom in on each turning point until it is level, then step to a parabola's vertex.

    If only some levels matter, a peak already above them or a valley below them is left alone.
    """
    least, most = np.min(levels) - 1e-6, np.max(levels) + 1e-6
    for _ in range(30):
        before, turns, after = find_turns(values)
        clear = np.where(
            values[turns] > values[before], values[turns] > most, values[turns] < least
        )
        before, turns, after = before[~clear], turns[~clear], after[~clear]
        falls = values[turns] - values[[before, after]]
        coarse = np.abs(falls).sum(axis=0) > 1e4 * _noise(values[turns])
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


def bends(grid: Array, values: Array) -> Array:
    """New points around each one that is far off the line through its neighbours."""
    weight = (grid[1:-1] - grid[:-2]) / (grid[2:] - grid[:-2])
    off_line = np.abs(values[1:-1] - (1 - weight) * values[:-2] - weight * values[2:])
    depth = values.max() - values[1:-1]
    bent = (off_line > 0.05 + 0.002 * depth) & (off_line < np.inf) & (depth < 750)
    cells = np.flatnonzero(np.r_[bent, False] | np.r_[False, bent])
    return np.ravel(grid[cells, None] + np.diff(grid)[cells, None] * [1 / 3, 2 / 3])


def merge(function: Function, grid: Array, values: Array, new: Array) -> tuple[Array, Array]:
    if not len(new):
        return grid, values
    grid, first = np.unique(np.concatenate([grid, new]), return_index=True)
    return grid, np.concatenate([values, function(new)])[first]
