"""A posterior density over a prior density, as a curve, where there is no simple likelihood."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from replicate.core.distributions.difference import Difference
from replicate.core.distributions.families import StudentT
from replicate.core.numerics.arrays import Array, Flags, Mask, Real, patch
from replicate.core.numerics.curves import Curve
from replicate.core.numerics.multimodal import (
    Multimodal,
    bends,
    evaluate,
    is_flat,
    merge,
    outwards,
    pin_turns,
)
from replicate.core.numerics.sets import Intervals

BESIDE_A_POLE = 1e-100
_NEAR = np.sinh(np.linspace(-4, 4, 400))
_BULK = np.arange(-6, 6.5, 0.5)
_STRIDES = 3.0 ** np.arange(2, 13)
_NEAR_AN_END = 10.0 ** -np.arange(1, 10)


@dataclass(frozen=True, eq=False)
class DifferenceQuotient(Curve):
    """log(narrow / wide) for two `Difference`s, held level where u exceeds `limit`.

    Each value is two integrals, so its turning points are looked for only when they are needed.
    """

    narrow: Difference
    wide: Difference
    limit: float
    why_unknown = (
        "the prior's density is 0 or infinite there, whatever the data. Give an Interval around "
        "it or, for two probabilities under Jeffreys priors, compare them by the odds ratio"
    )

    def __call__(self, u: Real) -> Real:
        u = np.where(self._at_pole(u), BESIDE_A_POLE, np.clip(u, *self._reach))
        narrow = self.narrow.u_logpdf(u)
        return np.where(narrow > -np.inf, narrow - self.wide.u_logpdf(u), -np.inf)[()]

    def is_known(self, u: Real) -> Mask:
        return self.wide.u_support.contains(u) & ~self._at_pole(u)

    def _at_pole(self, u: Real) -> Flags:
        return np.asarray(np.equal(u, 0) & self.wide.has_pole_at_zero)

    @property
    def turns(self) -> Array:
        return self._searched.turns

    @property
    def top(self) -> float:
        return self._searched.top

    @property
    def bottom(self) -> float:
        return self._searched.bottom

    @property
    def breakpoints(self) -> Array:
        return np.append(self._searched.breakpoints, 0.0)

    def above(self, level: Real) -> Intervals:
        return self._searched.above(level)

    def above_point(self, u: Real) -> Intervals:
        return self._searched.above_point(u)

    def _possible_extremes(self, members: Intervals) -> Array:
        return super()._possible_extremes(members & self.wide.u_support)

    @cached_property
    def _reach(self) -> Array:
        """The least and the most u to evaluate: just inside the support, or far past the data."""
        ends = np.array(self.wide.u_support.hull)
        far = np.abs(self.narrow.u_centre - self.wide.u_centre) + self.wide.u_spread
        most = min(self.limit, float(far * _STRIDES[-1] + abs(self.wide.u_centre)))
        inset = 1e-10 * min(float(np.ptp(ends)), float(self.wide.u_spread)) + 1e-15 * np.abs(ends)
        return np.where(np.isfinite(ends), ends + inset * [1, -1], [-most, most])

    @cached_property
    def _searched(self) -> Multimodal:
        """The same curve, with its turning points found."""
        marks = [self._reach, self.narrow.u_breakpoints]
        for each in self.narrow, self.wide:
            marks += [each.u_centre + each.u_spread * np.r_[_BULK, _STRIDES, -_STRIDES]]
        if self.wide.ranges:  # the densities have a corner at 0
            near = self.narrow.u_spread * _NEAR_AN_END
            if self.wide.has_pole_at_zero:
                near = np.append(near, np.geomspace(BESIDE_A_POLE, near[-1], 30, endpoint=False))
            marks += [np.r_[-near, 0, near]]
        for end in self._reach[np.isfinite(np.array(self.wide.u_support.hull))]:
            marks += [end + (self.narrow.u_centre - end) * _NEAR_AN_END[::2]]
        grid, values = evaluate(self, np.clip(np.concatenate(marks), *self._reach))
        flat = is_flat(values)
        grid, values = merge(self, grid, values, bends(grid, values, 10))
        grid, values = pin_turns(self, grid, values, pole=BESIDE_A_POLE)
        grid = np.r_[grid[0] - 1 - abs(grid[0]), grid, grid[-1] + 1 + abs(grid[-1])]
        return Multimodal(self, grid, np.pad(values, 1, "edge"), 1e-11, flat)


@dataclass(frozen=True, eq=False)
class StudentQuotient(Multimodal):
    """The log of the ratio of two t densities, less its value `log_offset` at one point."""

    pair: tuple[StudentT, ...] = ()
    log_offset: float = 0.0

    @classmethod
    def of(cls, narrow: StudentT, wide: StudentT, start: float | None = None) -> Self:
        """narrow / wide, measured from `start`: by default from the maximum."""
        turns, width = _stationary_points(narrow, wide), float(narrow.scale)
        if start is None:
            start = float(turns[np.argmax(narrow.u_logpdf(turns) - wide.u_logpdf(turns))])
        function = partial(_log_quotient_change, narrow, wide, start)
        near = turns[:, None] + width * _NEAR  # tight brackets make roots quick
        grid = np.union1d(np.c_[turns, near], [outwards(t - width, t + width) for t in turns])
        values = np.asarray(function(grid))
        values[[0, -1]] = -np.inf
        offset = float(narrow.u_logpdf(start) - wide.u_logpdf(start))
        return cls(function, grid, values, pair=(narrow, wide), log_offset=offset)

    def log_probability_no_higher(
        self, than: Real, log_probability_outside: Callable[[Intervals], Real]
    ) -> Real:
        """Near the level of a lower peak, heights are measured from the point, and not the top."""

        def measured_from(start: float) -> Real:
            curve = self.of(self.pair[0], self.pair[1], start)
            return log_probability_outside(curve.above_point(start))

        logs = super().log_probability_no_higher(than, log_probability_outside)
        if len(self.turns) == 1:
            return logs
        lower = np.sort(self(self.turns))[:-1]
        delicate = np.isclose(np.asarray(self(than))[..., None], lower, 1e-4, 1e-4).any(axis=-1)
        return patch(logs, delicate, np.vectorize(measured_from), than)


def _log_quotient_change(narrow: StudentT, wide: StudentT, start: float, u: Real) -> Real:
    return np.fmax(_log_pdf_change(narrow, start, u) - _log_pdf_change(wide, start, u), -np.inf)


def _log_pdf_change(t: StudentT, start: float, u: Real) -> Real:
    """The change in a t log density from `start` to u, accurate however close they are."""
    before, after = (start - t.u_location) / t.scale, (u - t.u_location) / t.scale
    base = t.df + before * before
    growth = (u - start) / t.scale * (after + before) / base
    logs = np.where(growth > -0.5, np.log1p(growth), np.log((t.df + after * after) / base))
    return -(t.df + 1) / 2 * logs


def _stationary_points(narrow: StudentT, wide: StudentT) -> Array:
    """The points at which the quotient is level. They solve a cubic, so it can have two peaks."""
    gap = (narrow.u_location - wide.u_location) / narrow.scale
    new, old, breadth = narrow.df + 1, wide.df + 1, wide.df * (wide.scale / narrow.scale) ** 2
    linear = old * narrow.df - new * (breadth + gap**2)
    roots = np.roots(np.array([old - new, (old - 2 * new) * gap, linear, old * gap * narrow.df]))
    return np.asarray(narrow.u_location + narrow.scale * roots[roots.imag == 0].real)
