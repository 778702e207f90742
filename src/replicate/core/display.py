"""Numbers as text. Working from logs shows values that floating point cannot hold."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from replicate.core.numerics.arrays import Real


def from_log(log_value: Real, digits: int = 4) -> str:
    """exp(log_value) to so many significant digits: "2.407", "6.159e-70", "1.3e+21714"."""
    if np.ndim(log_value):
        return _array(log_value, lambda each: from_log(each, digits))
    log_value = float(log_value)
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


def show(value: Real, width: float = math.inf, digits: int = 4) -> str:
    """So many significant digits, or more if it takes more to place a value within `width`."""
    return f"{float(value) + 0.0:.{_digits_needed(float(value), width, digits)}g}"


def padded(value: Real, width: float = math.inf, digits: int = 4) -> str:
    """As `show`, with trailing zeros, so that an estimate of 1.20 is not taken for a rough one."""
    needed = _digits_needed(float(value), width, digits)
    return f"{float(value):#.{needed}g}".replace(".e", "e").removesuffix(".") if value else "0"


def _digits_needed(value: float, width: float, digits: int) -> int:
    size = abs(value) if math.isfinite(value) else 0.0
    whole = len(f"{size:.0f}") if size < 1e10 else 0
    extra = math.ceil(math.log10(size) - math.log10(width)) if size > width > 0 else 0
    return min(max(digits, whole, digits - 1 + extra), 17)


def span(low: float, high: float, width: float = math.inf, digits: int = 4) -> str:
    return " to ".join(show(end, min(width, high - low), digits) for end in (low, high))


def percent(share: float) -> str:
    return f"{100 * share:.14g}%"


def weight(log_share: float) -> str:
    """A share, from its log, as a percentage."""
    if log_share > math.log(0.999):
        return "over 99.9%"
    return f"{from_log(log_share + math.log(100), 3)}%"


def counted(count: Real, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}{plural}"


def interval(low: float, high: float) -> str:
    """With enough digits to give its width to about four."""
    blur = abs(low) / (high - low) if -math.inf < low < high else 1
    digits = int(min(4 + math.log10(max(blur, 1)), 17))
    return f"({number(low, digits)}, {number(high, digits)})"


def record(instance: object, **fields: str) -> str:
    """A result in the style of a dataclass, from fields that are already text."""
    listed = ", ".join(f"{name}={text}" for name, text in fields.items())
    return f"{type(instance).__name__}({listed})"


def _array(values: Real, write: Callable[[Any], str]) -> str:
    return np.array2string(
        np.asarray(values, float), separator=", ", threshold=8, formatter={"float_kind": write}
    )


def sample(size: int, mean: float, sd: float) -> str:
    """A sample in words. The mean has the decimals of its sd, or more if its error is smaller."""
    spread = f"standard deviation {padded(sd, digits=3)}, " if size > 1 else ""
    digits = 3
    if (step := sd / max(100, size**0.5)) > 0:
        mean = round(float(mean), -_decade(step))
        digits = _decade(mean or step) - _decade(step) + 1
    return f"a mean of {padded(mean, digits=digits)} ({spread}n = {size:,})"


def _decade(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def times_as_wide(factor: float) -> str:
    digits = 3 if abs(factor - 1) > 0.01 else 5
    return f"{factor:{',.0f' if 100 <= factor < 1e9 else f'.{digits}g'}} times as wide"
