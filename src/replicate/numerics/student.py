"""Student's t distribution, and the ratio of two of them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from replicate.numerics.arrays import Array, Real, choose, patch
from replicate.numerics.families import Family, LogitBeta
from replicate.numerics.scanning import Scanned, outwards
from replicate.numerics.sets import Measure

_NEAR = np.sinh(np.linspace(-4, 4, 400))


@dataclass(eq=False)
class Student(Family):
    """location + scale · t, with df degrees of freedom."""

    df: Real
    location: Real
    scale: Real

    @property
    def centre(self) -> Real:
        return self.location

    @property
    def spread(self) -> Real:
        return self.scale

    def log_kernel(self, u: Real) -> Real:
        """The log density less its maximum."""
        z = (u - self.location) / self.scale
        return -(self.df + 1) / 2 * np.log1p(z * z / self.df)

    @property
    def log_height(self) -> Real:
        return np.log(special.poch(self.df / 2, 0.5) / (self.scale * (self.df * np.pi) ** 0.5))

    def log_pdf(self, u: Real) -> Real:
        return self.log_height + self.log_kernel(u)

    def log_rise(self, start: float, u: Real) -> Real:
        """The change in the log density from `start` to u, accurate however close they are."""
        before, after = (start - self.location) / self.scale, (u - self.location) / self.scale
        base = self.df + before * before
        growth = (u - start) / self.scale * (after + before) / base
        log_growth = choose(growth > -0.5, np.log1p(growth), np.log((self.df + after**2) / base))
        return -(self.df + 1) / 2 * log_growth

    def _folded(self, u: Real) -> tuple[LogitBeta, Real]:
        """log(t² / df) is logit-beta: that distribution, and its value at u."""
        distance = abs(u - self.location) / (self.scale * self.df**0.5)
        return LogitBeta(0.5, self.df / 2), 2 * np.log(distance)

    def log_both_tails(self, u: Real) -> Real:
        """The log probability of lying at least as far from the centre as u."""
        folded, value = self._folded(u)
        return folded.log_sf(value)

    def tail(self, u: Real, side: int) -> Real:
        folded, value = self._folded(u)
        outer = folded.tail(value, 1) / 2
        return choose(side * (u - self.location) > 0, outer, 1 - outer)

    def log_far_tail(self, u: Real, side: int) -> Real:
        return self.log_both_tails(u) - np.log(2)


class StudentRatio(Scanned):
    """log(posterior/prior), less `lift`, which is its value at `start`: by default its maximum."""

    def __init__(self, prior: Student, posterior: Student, start: float | None = None) -> None:
        self.prior, self.posterior, width = prior, posterior, posterior.scale
        turns = _stationary_points(prior, posterior)
        if start is None:
            start = float(turns[np.argmax(posterior.log_pdf(turns) - prior.log_pdf(turns))])
        self.lift = posterior.log_pdf(start) - prior.log_pdf(start)

        def log_ratio(u: Real) -> Real:
            return np.fmax(posterior.log_rise(start, u) - prior.log_rise(start, u), -np.inf)

        near = turns[:, None] + width * _NEAR  # tight brackets make roots quick
        grid = np.union1d(np.c_[turns, near], [outwards(t - width, t + width) for t in turns])
        values = log_ratio(grid)
        values[[0, -1]] = -np.inf
        super().__init__(log_ratio, grid, values)

    def log_below(self, measure: Measure, u: Real) -> Real:
        """At the level of a lower turning point, heights measured from the top are too coarse."""
        logs = super().log_below(measure, u)
        if len(self.turns) == 1:
            return logs

        def measured_from(start: float) -> Real:
            return Scanned.log_below(
                StudentRatio(self.prior, self.posterior, start), measure, start
            )

        lower = np.sort(self(np.array(self.turns)))[:-1]
        delicate = np.isclose(np.asarray(self(u))[..., None], lower, 1e-4, 1e-4).any(axis=-1)
        return patch(logs, delicate, np.vectorize(measured_from), u)


def _stationary_points(prior: Student, posterior: Student) -> Array:
    """The roots of a cubic, so under conflict the ratio can have two peaks."""
    width = posterior.scale
    gap = (posterior.location - prior.location) / width
    new, old, breadth = posterior.df + 1, prior.df + 1, prior.df * (prior.scale / width) ** 2
    cubic = [
        old - new,
        (old - 2 * new) * gap,
        old * posterior.df - new * (breadth + gap**2),
        old * gap * posterior.df,
    ]
    roots = np.roots(cubic)
    return np.asarray(posterior.location + width * roots[roots.imag == 0].real)
