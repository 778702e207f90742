"""The observations that a model was made from, which its second analyses need."""

from dataclasses import dataclass

import numpy as np

from replicate.core.numerics.arrays import Array


@dataclass(frozen=True, eq=False)
class Observations:
    """One group's values and, beside each, any exposure, number of trials or paired value."""

    values: Array
    beside: Array | None = None

    @classmethod
    def copied(cls, values: Array, beside: Array | None = None) -> "Observations":
        """From a user's arrays, which may change later."""
        return cls(values.copy(), None if beside is None else beside.copy())

    def __len__(self) -> int:
        return len(self.values)

    def without(self, index: int) -> "Observations":
        beside = None if self.beside is None else np.delete(self.beside, index)
        return Observations(np.delete(self.values, index), beside)
