"""A distribution on finitely many values."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from replicate.core.display import counted
from replicate.core.distributions.base import INFINITE_MEAN, Distribution
from replicate.core.numerics.arrays import Array, Function, Real
from replicate.core.numerics.coordinates import Coordinate, Whole
from replicate.core.numerics.curves import TIE, Curve
from replicate.core.numerics.quadrature import DivergenceError
from replicate.core.numerics.sets import LINE, Intervals
from replicate.core.numerics.special import log_sums, log_total


@dataclass(frozen=True, eq=False, repr=False)
class Finite(Distribution):
    """A log probability for each of some values, which on the coordinate are 0, 1, …"""

    log_probabilities: Array
    coordinate: Coordinate = field(default=Whole())

    @classmethod
    def proportional_to(cls, logs: Array, coordinate: Coordinate) -> Self:
        """The distribution whose log probabilities are these, plus a constant."""
        return cls(logs - log_total(logs), coordinate)

    def describe(self) -> str:
        return f"probabilities for {counted(len(self.log_probabilities), 'point')}"

    def __repr__(self) -> str:
        return f"<{self.describe()}>"

    @property
    def u_points(self) -> Array:
        return np.arange(len(self.log_probabilities), dtype=float)

    @cached_property
    def u_support(self) -> Intervals:
        return Intervals.of_points(self.log_probabilities > -np.inf)

    @property
    def u_centre(self) -> float:
        return float(self.log_probabilities.argmax())

    @property
    def u_spread(self) -> float:
        return 1.0

    def u_logpdf(self, u: Real) -> Real:
        return np.asarray(self.log_probabilities[np.asarray(u, dtype=int)])

    def u_log_mass(self, low: Real, high: Real) -> Real:
        logs = self.log_probabilities
        first, stop = (np.ceil(np.clip(end, 0, len(logs))).astype(int) for end in (low, high))
        return log_sums(logs, first, stop)

    def u_log_probability_no_higher(self, curve: Curve, than: Real) -> Real:
        heights = np.asarray(curve(self.u_points))
        order = heights.argsort(kind="stable")
        running = np.minimum(np.logaddexp.accumulate(self.log_probabilities[order]), 0)
        return np.asarray(running[heights[order].searchsorted(curve(than) + TIE, "right") - 1])

    def u_smallest_level_set(self, curve: Curve, content: float) -> Intervals:
        heights = np.asarray(curve(self.u_points))
        order = np.argsort(-heights)
        running = np.logaddexp.accumulate(self.log_probabilities[order])
        last = np.searchsorted(running, np.clip(np.log(content), -1e300, running[-1]) - 1e-14)
        return Intervals.of_points(heights >= heights[order[last]] - TIE)

    def u_expect(self, function: Function, members: Intervals = LINE) -> float:
        u = self.u_points[(self.u_support & members).contains(self.u_points)]
        logs, values = self.u_logpdf(u), function(u)
        if not np.isfinite(values).all():
            raise DivergenceError(INFINITE_MEAN)
        return float(np.average(values, weights=np.exp(logs - np.max(logs))))
