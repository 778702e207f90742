"""Validation of what users pass in. Each function returns a float or a float array, or raises."""

import numpy as np

from replicate.numerics.arrays import Array, Real

LARGEST = 1e50
"""No mean, variance or value may be larger, and no variance smaller than its reciprocal."""
LARGEST_COUNT = 1e9
SHAPES = (1e-6, 1e15)
_SCALARS = (float, int, np.integer)


def within(name: str, value: Real, low: float, high: float, remedy: str) -> Real:
    """A number, or an array of them, from low to high."""
    if isinstance(value, _SCALARS):
        if low <= value <= high:
            return float(value)
        raise ValueError(f"{name}={value} is not allowed: {remedy}")
    array = numbers(name, value)
    if array.size and not low <= array.min() <= array.max() <= high:
        culprit = array[~((low <= array) & (array <= high))][0]
        raise ValueError(f"{name}={culprit:g} is not allowed: {remedy}")
    return array if array.ndim else float(array)


def numbers(name: str, value: Real) -> Array:
    """A float array, from anything that is made of real numbers."""
    try:
        array = np.asarray(value)
        if value is not None and array.dtype.kind in "biufO" and not np.ma.is_masked(value):
            return array.astype(float, copy=False)
    except (TypeError, ValueError):
        pass
    shown = repr(value.tolist() if hasattr(value, "tolist") else value)
    shown = shown if len(shown) < 60 else f"{shown[:50]} ..."
    raise ValueError(f"{name}={shown} is not allowed: give a number or an array of numbers")


def real(name: str, value: Real) -> Real:
    return within(name, value, -LARGEST, LARGEST, "give a finite number, at most 1e50 in size")


def positive(name: str, value: Real) -> Real:
    return within(name, value, 1 / LARGEST, LARGEST, "give a positive number, from 1e-50 to 1e50")


def shape(name: str, value: Real) -> Real:
    """A shape parameter of a beta or gamma distribution."""
    return within(name, value, *SHAPES, "give a positive number, from 1e-6 to 1e15")


def fraction(name: str, value: Real) -> Real:
    return within(name, value, 0, 1, "give a number from 0 to 1")


def count(name: str, value: Real, least: int) -> Real:
    """A whole number, returned as an int or as a float array."""
    remedy = f"give a whole number from {least} to 1e9"
    value = within(name, value, least, LARGEST_COUNT, remedy)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if (broken := np.extract(np.rint(value) != value, value)).size:
        raise ValueError(f"{name}={broken[0]} is not allowed: {remedy}")
    return value


def single(name: str, value: Real) -> float:
    if isinstance(value, np.ndarray):
        raise ValueError(f"{name} is an array of shape {value.shape}: give one number at a time")
    return float(value)


def sample(x: Real, least: int = 1) -> Array:
    """The observations of one sample."""
    values = np.asarray(real("x", x))
    if values.ndim != 1 or len(values) < least:
        raise ValueError(
            f"x has shape {values.shape}: give one sample, as a flat list of at least "
            f"{least} value{'s' * (least > 1)}"
        )
    return values


def store(record: object, **fields: Real) -> None:
    """Set a frozen dataclass's fields to their validated values, which must broadcast."""
    arrays = {name: each.copy() for name, each in fields.items() if isinstance(each, np.ndarray)}
    if len(arrays) > 1:
        try:
            np.broadcast(*arrays.values())
        except ValueError:
            shapes = ", ".join(f"{name} has shape {each.shape}" for name, each in arrays.items())
            raise ValueError(f"{shapes}: give arrays that broadcast together") from None
    vars(record).update(fields, **arrays)
