"""A user's function, called once for each point, on arrays if it can be."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from replicate.core.numerics.arrays import Array, Real


class CachedFunction:
    """A user's function at any array of values, with nan where it overflows or is undefined.

    Earlier values are reused, so the function must not change. To notice if it has, each batch of
    new values includes a point right beside one that is known.
    """

    def __init__(self, function: Callable[[Any], Any], probes: Array) -> None:
        self.function = function
        self.failures: dict[float, str] = {}
        self._values, self._logs = np.append(probes, np.nan), np.empty(0)
        self._takes_arrays = False
        self._logs = np.append(self._evaluate(probes), np.nan)
        self._takes_arrays = self._agrees_on_arrays(np.nextafter(probes, -np.inf))
        self._reference_point = self._best_known()

    def __call__(self, values: Real) -> Array:
        wanted = np.unique(values)
        new = wanted[self._values[np.searchsorted(self._values, wanted)] != wanted]
        if len(new):
            self._require_unchanged()
            places = np.searchsorted(self._values, new)
            self._logs = np.insert(self._logs, places, self._evaluate(new))
            self._values = np.insert(self._values, places, new)
            self._reference_point = self._reference_point or self._best_known()
        return np.asarray(self._logs[np.searchsorted(self._values, values)])

    def _best_known(self) -> tuple[float, float] | None:
        """The known point with the highest finite value, and that value."""
        logs = np.where(np.isfinite(self._logs), self._logs, -np.inf)
        best = logs.argmax()
        return (self._values[best], logs[best]) if logs[best] > -np.inf else None

    def _require_unchanged(self) -> None:
        """Raise if the function no longer gives what it gave at the reference point."""
        if self._reference_point is None:
            return
        value, before = self._reference_point
        value += 1e-14 * abs(value)
        (now,) = self._evaluate(np.array([value]))
        if not abs(now - before) <= 1e-6 + 1e-9 * abs(before):
            raise ValueError(
                f"log_likelihood({value:g}) was {before:.7g} and is now {now:.7g}: it is random, "
                "or reads a variable that has changed, as in a loop. Bind the data when you "
                "define it, as in lambda t, y=y: ..."
            )
        self._reference_point = value, now

    def _evaluate(self, values: Array) -> Array:
        """The function at new values: in one call if it takes arrays, or else one at a time."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            if self._takes_arrays and len(values) > 1:
                try:
                    return np.asarray(self.function(values), dtype=float).reshape(values.shape)
                except (ArithmeticError, ValueError):
                    pass
            return np.array([self._one(value) for value in values])

    def _one(self, value: float) -> float:
        """The function at one value. If it raises, the error is kept and the result is nan."""
        try:
            result = self.function(value)
        except (ArithmeticError, ValueError) as error:
            self.failures[value] = repr(error)
            return np.nan
        if np.size(result) != 1 or result is None:
            raise ValueError(
                f"log_likelihood({value:g}) returned {result!r:.40}: it must return one "
                "number, the sum over the observations"
            )
        return float(np.ravel(result)[0])

    def _agrees_on_arrays(self, probes: Array) -> bool:
        """Whether one call on an array gives what calls on its elements did, at two sizes."""
        try:
            with warnings.catch_warnings(action="ignore"):
                together = [
                    np.asarray(self.function(part), float) for part in np.split(probes, [4])
                ]
        except (ArithmeticError, ValueError, TypeError, IndexError):
            return False
        shapes_fit = [part.shape for part in together] == [(4,), (3,)]
        return shapes_fit and np.allclose(np.hstack(together), self._logs[:-1], equal_nan=True)
