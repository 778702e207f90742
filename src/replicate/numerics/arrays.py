"""Helpers that let one formula serve a float quickly and an array of any size."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Real: TypeAlias = Any
"""A float or an array of floats. Types cannot follow broadcasting, so they do not try."""
Function: TypeAlias = Callable[[Real], Real]

quiet = np.errstate(all="ignore")
"""Decorates an entry point: infinities are meant in log space, and `plain` catches any nan."""

BLOCK = 2**14
LOG_LARGEST = float(np.log(np.finfo(float).max))


def anywhere(mask: Real) -> bool:
    return bool(mask.any() if isinstance(mask, np.ndarray) else mask)


def choose(mask: Real, if_true: Real, if_false: Real) -> Real:
    """`np.where`, without its cost on floats."""
    if isinstance(mask, np.ndarray):
        return np.where(mask, if_true, if_false)
    return if_true if mask else if_false


def patch(values: Real, mask: Real, function: Callable[..., Real], *arguments: Real) -> Real:
    """`values`, with `function(*arguments)` in the masked places and evaluated only there."""
    if not anywhere(mask):
        return values
    if np.ndim(mask) == 0:
        return function(*arguments)
    values, mask, *arrays = np.broadcast_arrays(values, mask, *arguments)
    values = values.copy()
    values[mask] = function(*(array[mask] for array in arrays))
    return values


def blockwise(function: Callable[..., Real], *arguments: Real, block: int = BLOCK) -> Real:
    """An elementwise function, applied in blocks so that its temporaries stay in the cache."""
    if not any(isinstance(each, np.ndarray) and each.size > block for each in arguments):
        return function(*arguments)
    shape = np.broadcast_shapes(*map(np.shape, arguments))
    flat = [np.broadcast_to(each, shape).ravel() if np.ndim(each) else each for each in arguments]
    result = np.empty(shape).ravel()
    for start in range(0, result.size, block):
        part = slice(start, start + block)
        result[part] = function(*(each[part] if np.ndim(each) else each for each in flat))
    return result.reshape(shape)


def plain(values: Real) -> Real:
    """A result on its way out: a Python float or an array, and never nan."""
    if anywhere(values != values):
        raise ArithmeticError(
            "the result cannot be computed in floating point: the data, the prior and the value "
            "asked about are on scales too far apart"
        )
    return values if isinstance(values, np.ndarray) and values.ndim else float(values)


@quiet
def exp(logs: Real, name: str, remedy: str = "") -> Real:
    """A quantity from its log. It rounds to zero if it must, but never to infinity."""
    if anywhere(logs > LOG_LARGEST):
        raise OverflowError(
            f"{name} is about 10^{np.max(logs) / np.log(10):.0f}, too large for floating point: "
            f"{remedy or f'use log_{name}'}"
        )
    return plain(np.exp(logs))
