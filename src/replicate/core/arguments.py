"""Validation of what users pass in. Each function returns a float or a float array, or raises."""

import numpy as np

from replicate.core.display import counted
from replicate.core.numerics.arrays import Array, Real

LARGEST = 1e50
"""No mean, variance or value may be larger, and no variance smaller than its reciprocal."""
LARGEST_COUNT = 1e9
SHAPES = (1e-6, 1e15)


def within(name: str, value: object, low: float, high: float, remedy: str) -> Real:
    """The value as a float or a float array, which must lie from low to high."""
    array = numbers(name, value)
    result = array if array.ndim else float(array)
    if np.count_nonzero(allowed := (low <= result) & (result <= high)) < array.size:
        culprit = np.extract(np.logical_not(allowed), array)[0]
        raise ValueError(f"{name}={culprit:.15g} is not allowed: {remedy}")
    return result


def numbers(name: str, value: object) -> Array:
    """A float array, from anything that is made of real numbers."""
    try:
        array = np.asarray(value)
        masked = isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value)
        if value is not None and array.dtype.kind in "biufO" and not masked:
            return array.astype(float, copy=False)
    except (TypeError, ValueError):
        pass
    shown = repr(value.tolist() if hasattr(value, "tolist") else value)
    shown = shown if len(shown) < 60 else f"{shown[:50]} ..."
    raise ValueError(f"{name}={shown} is not allowed: give a number or an array of numbers")


def real(name: str, value: object) -> Real:
    return within(name, value, -LARGEST, LARGEST, "give a finite number, at most 1e50 in size")


def positive(name: str, value: object) -> Real:
    return within(name, value, 1 / LARGEST, LARGEST, "give a positive number, from 1e-50 to 1e50")


def shape(name: str, value: object) -> Real:
    """A shape parameter of a beta or gamma distribution."""
    return within(name, value, *SHAPES, "give a positive number, from 1e-6 to 1e15")


def fraction(name: str, value: object) -> Real:
    return within(name, value, 0, 1, "give a number from 0 to 1")


def share(name: str, value: object) -> float:
    """One number strictly between 0 and 1."""
    return single(name, within(name, value, 1e-12, 1 - 1e-12, "give a number between 0 and 1"))


def count(name: str, value: object, least: int) -> Real:
    """A whole number, returned as an int or as a float array."""
    remedy = f"give a whole number from {least} to 1e9"
    counts = within(name, value, least, LARGEST_COUNT, remedy)
    if np.count_nonzero(broken := counts % 1 != 0):
        raise ValueError(f"{name}={np.extract(broken, counts)[0]} is not allowed: {remedy}")
    return counts if isinstance(counts, np.ndarray) else int(counts)


def probabilities(name: str, value: object, shape: tuple[int, ...]) -> Array:
    """An array of the given shape that sums to 1."""
    array = np.asarray(fraction(name, value))
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}: give an array of shape {shape}")
    if abs(array.sum() - 1) > 1e-6:
        raise ValueError(f"{name} sums to {array.sum():.7g}: give probabilities that sum to 1")
    return np.asarray(array / array.sum())


def single(name: str, value: Real) -> float:
    """The value as one float. An array is refused."""
    if np.ndim(value):
        raise ValueError(f"{name} is an array of shape {np.shape(value)}: give one at a time")
    return float(value)


def sample(x: object, least: int = 1, name: str = "x") -> Array:
    """The observations of one sample."""
    values = np.asarray(real(name, x))
    if values.ndim != 1 or len(values) < least:
        raise ValueError(
            f"{name} has shape {values.shape}: give one sample, as a flat list of at least "
            f"{counted(least, 'value')}"
        )
    return values


def exposures(value: object, x: Array, name: str = "exposure") -> Array:
    """An exposure for each observation of a sample, from one for each or one for all."""
    each = within(name, value, 0, LARGEST, "give finite numbers, none negative")
    if np.shape(each) not in ((), x.shape):
        raise ValueError(
            f"{name} has shape {np.shape(each)}: give one number, or one for each of the "
            f"{len(x)} counts"
        )
    return np.broadcast_to(each, x.shape)


def mean_and_variance(x: Array) -> tuple[float, float]:
    """With divisor n − 1, and accurate even if the mean dwarfs the spread."""
    centred = x - x[0]
    offset = centred.mean()
    centred -= offset
    return x[0] + offset, float(centred @ centred) / max(len(x) - 1, 1)


def store(record: object, **fields: object) -> None:
    """Set a frozen dataclass's fields to their validated values, whose arrays must broadcast."""
    arrays = {name: each.copy() for name, each in fields.items() if isinstance(each, np.ndarray)}
    if len(arrays) > 1:
        try:
            np.broadcast(*arrays.values())
        except ValueError:
            shapes = ", ".join(f"{name} has shape {each.shape}" for name, each in arrays.items())
            raise ValueError(f"{shapes}: give arrays that broadcast together") from None
    for name, value in (fields | arrays).items():
        object.__setattr__(record, name, value)


def two_names(names: object) -> tuple[str, str]:
    if not isinstance(names, (tuple, list)) or len({*map(str, names)}) != 2 or len(names) != 2:
        raise ValueError(f"names={names!r:.60} is not allowed: give two, as in ('drug', 'placebo')")
    return str(names[0]), str(names[1])
