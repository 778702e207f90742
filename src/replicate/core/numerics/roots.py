"""Where a function of one number reaches zero. At a jump, the answer is on the side that has."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import optimize

from replicate.core.numerics.arrays import Real


def crossing(function: Callable[[float], Real], before: float, after: float, xtol: float) -> float:
    """The point at which a function reaches 0, between a negative value and one that is not."""
    reached = [after]

    def tamed(x: float) -> float:
        value = float(function(x))
        if value > -1e-11:
            reached.append(x)
        return float(np.arcsinh(np.clip(value, -1e6, 1e6))) if abs(value) > 1e-11 else 0.0

    optimize.brentq(tamed, before, after, xtol=xtol, maxiter=1000)
    return min(reached, key=lambda x: abs(x - before))


def first_nonnegative(increasing: Callable[[float], Real]) -> float:
    """The least point at which an increasing function is not negative.

    The search starts at 0, so the function should change on a scale of about 1.
    """
    function = cache(increasing)

    def reached(x: float) -> bool:
        return bool(function(x) > -1e-11)

    near, far = 0.0, -2.0 if reached(0.0) else 2.0
    while reached(far) == reached(near):
        near, far = far, far * max(2.0, abs(far) / 16)
        if abs(far) > 1e150:
            raise ArithmeticError("no set has the probability asked for")
    return crossing(function, min(near, far), max(near, far), 1e-13)
