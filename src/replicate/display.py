"""Numbers as text. Working from logs shows values that floating point cannot hold."""

import math
from collections.abc import Callable

import numpy as np

from replicate.numerics.arrays import Real


def from_log(log_value: Real, digits: int = 4) -> str:
    """exp(log_value) to so many significant digits: "2.407", "6.159e-70", "1.3e+21714"."""
    if np.ndim(log_value):
        return _array(log_value, lambda each: from_log(each, digits))
    if not 700 < abs(log_value) < math.inf:
        return f"{math.exp(log_value):.{digits}g}"
    exponent, rest = divmod(log_value / math.log(10), 1)
    if abs(exponent) > 1e9:  # rounding in the log has reached the leading digits
        return f"10^({exponent:.{digits}g})"
    mantissa, carry = f"{10**rest:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.{digits}g}e{int(exponent) + int(carry):+d}"


def number(value: Real, digits: int = 6) -> str:
    if np.ndim(value):
        return _array(value, lambda each: number(each, digits))
    return f"{value:.{digits}g}"


def interval(low: float, high: float) -> str:
    """With enough digits to give its width to about four."""
    blur = abs(low) / (high - low) if -math.inf < low < high else 1
    digits = int(min(4 + math.log10(max(blur, 1)), 17))
    return f"({number(low, digits)}, {number(high, digits)})"


def record(instance: object, **fields: str) -> str:
    """A result in the style of a dataclass, from fields that are already text."""
    listed = ", ".join(f"{name}={text}" for name, text in fields.items())
    return f"{type(instance).__name__}({listed})"


def _array(values: Real, show: Callable[[Real], str]) -> str:
    return np.array2string(values, separator=", ", threshold=8, formatter={"all": show})
