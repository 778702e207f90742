"""A prior at many widths, and the mean under each of a ratio that was smoothed from draws."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from replicate import formulas
from replicate.core import arguments
from replicate.core.distributions.base import ByTails, Distribution
from replicate.core.distributions.mixture import unmixed
from replicate.core.numerics.arrays import Array, Function, Real
from replicate.core.numerics.quadrature import FAR, NODES, WEIGHTS, ladder
from replicate.core.numerics.special import log_total


@dataclass(frozen=True, eq=False, repr=False)
class Widened(ByTails):
    """A prior with its spread multiplied by each factor. Every result has a row for each."""

    prior: Distribution
    factors: Array

    def __post_init__(self) -> None:
        arguments.store(self, coordinate=self.prior.coordinate)

    @cached_property
    def parts(self) -> list[Distribution]:
        """Those of a mixture, each on the coordinate on which it widens."""
        return [part.at_widths(self.factors[:, None]) for _, part in unmixed(self.prior)]

    @property
    def u_centre(self) -> Real:
        return self.prior.u_centre

    @property
    def u_spread(self) -> Real:
        return self.prior.u_spread * self.factors

    def u_logpdf(self, u: Real) -> Real:
        x = self.coordinate.back(u)
        return self._sum(lambda part: part.logpdf(x)) + self.coordinate.log_jacobian(u)

    def u_log_tail(self, u: Real, side: int) -> Real:
        def of_part(part: Distribution) -> Real:
            return (part.u_logcdf if side < 0 else part.u_logccdf)(part.coordinate.cut(x))

        x = self.coordinate.back(u)
        return self._sum(of_part)

    def log_probability(self, low: float, high: float) -> Array:
        def of_part(part: Distribution) -> Real:
            return part.u_log_mass(part.coordinate.cut(low), part.coordinate.cut(high))

        return np.ravel(self._sum(of_part))

    def log_mean(self, log_f: Function, marks: Array) -> Array:
        """The log mean of a function that is smooth between sorted marks, and 0 outside them.

        Each width adds panels of its own, so one pass errs by far less than the draws do.
        """

        def of_part(part: Distribution) -> Real:
            shared = np.clip(part.coordinate.cut(marks), -FAR, FAR)
            own = ladder(np.ravel(part.u_centre), np.ravel(part.u_spread))
            rows = np.zeros((len(self.factors), 1))
            edges = np.hstack([each + rows for each in (own, part.u_corners, shared)])
            edges = np.sort(np.clip(edges, shared[0], shared[-1]))
            half = np.diff(edges)[..., None] / 2
            u = (edges[:, :-1, None] + half * (1 + NODES)).reshape(len(edges), -1)
            logs = part.u_logpdf(u) + log_f(part.coordinate.back(u))
            return log_total(logs + np.log(half * WEIGHTS).reshape(u.shape))

        return np.asarray(self._sum(of_part))

    def _sum(self, log_term: Callable[[Distribution], Real]) -> Real:
        log_weights = [log_weight for log_weight, _ in unmixed(self.prior)]
        return formulas.log_mixture(log_weights, map(log_term, self.parts))
