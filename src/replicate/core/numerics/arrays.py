"""Array types, and the guards on numbers that leave log space."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating]
Indices: TypeAlias = NDArray[np.intp]
Real: TypeAlias = float | Array
Flags: TypeAlias = NDArray[np.bool_]
Mask: TypeAlias = bool | np.bool_ | Flags
Function: TypeAlias = Callable[[Real], Real]

quiet = np.errstate(all="ignore")
"""Decorates an entry point: infinities are meant in log space, and `plain` catches any nan."""

LOG_LARGEST = float(np.log(np.finfo(float).max))


def patch(values: Real, mask: Mask, function: Callable[..., Real], *arguments: Real) -> Real:
    """`values`, with `function(*arguments)` in the masked places and evaluated only there."""
    if not np.count_nonzero(mask):
        return values
    patched, where, *arrays = np.broadcast_arrays(values, mask, *arguments)
    patched = patched.astype(float)
    patched[where] = function(*(array[where] for array in arrays))
    return patched[()]


def blockwise(function: Callable[..., Real], *arguments: Real, block: int = 2**14) -> Real:
    """An elementwise function, applied in blocks so that its working memory stays bounded."""
    shape = np.broadcast(*arguments).shape
    flat = [np.broadcast_to(each, shape).ravel() for each in arguments]
    result = np.empty(shape).ravel()
    for start in range(0, result.size, block):
        result[start : start + block] = function(*(each[start : start + block] for each in flat))
    return result.reshape(shape)[()]


def plain(values: Real) -> Real:
    """A result as the user gets it: a Python float or an array. A nan is an error."""
    if np.count_nonzero(values != values):
        raise ArithmeticError(
            "the result cannot be computed in floating point: the data, the prior and the value "
            "asked about are on scales too far apart"
        )
    return values if isinstance(values, np.ndarray) and values.ndim else float(values)


@quiet
def exp(logs: Real, name: str, remedy: str = "") -> Real:
    """A quantity from its log. It rounds to zero if it must, but never to infinity."""
    if np.count_nonzero(logs > LOG_LARGEST):
        raise OverflowError(
            f"{name} is about 10^{np.max(logs) / np.log(10):.0f}, too large for floating point: "
            f"{remedy or f'use log_{name}'}"
        )
    return plain(np.exp(logs))
