"""Records that compare by content, although their fields may be arrays."""

from dataclasses import Field, fields, replace
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

V = TypeVar("V", bound="Value")


class Value:
    """A base for dataclasses declared with `eq=False`."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def _content(self) -> tuple[object, ...]:
        return tuple(getattr(self, field.name) for field in fields(self) if field.compare)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value) or type(self) is not type(other):
            return False
        return _same(self._content(), other._content())

    def __hash__(self) -> int:
        return hash((type(self), *(each for each in self._content() if isinstance(each, float))))


def _same(first: object, second: object) -> bool:
    """Whether two fields are equal, looking inside arrays and tuples."""
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(np.asarray(first), np.asarray(second))
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    return bool(first == second)


def shape_of(record: Value) -> tuple[int, ...]:
    """The shape to which a record's array fields broadcast."""
    shapes = [array.shape for array in _arrays(record).values()]
    return np.broadcast_shapes(*shapes) if shapes else ()


def select(record: V, shape: tuple[int, ...], index: NDArray[np.intp]) -> V:
    """A copy of a record that keeps only some entries of each array field.

    The arrays are broadcast to `shape` and flattened before they are indexed.
    """
    chosen = {k: np.broadcast_to(array, shape).flat[index] for k, array in _arrays(record).items()}
    return replace(record, **chosen) if chosen else record


def _arrays(record: Value) -> dict[str, NDArray[Any]]:
    """A record's array fields, by name."""
    given = {field.name: getattr(record, field.name) for field in fields(record)}
    return {
        name: each for name, each in given.items() if isinstance(each, np.ndarray) and each.ndim
    }
