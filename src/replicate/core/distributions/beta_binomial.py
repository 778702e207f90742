"""The beta-binomial distribution: exact about ties, at a cost that does not grow with n."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from replicate import formulas
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.counts import LISTED, Binomial, Counts, MixedBinomial
from replicate.core.distributions.families import Beta
from replicate.core.distributions.finite import Finite
from replicate.core.numerics.arrays import Array, Real, patch
from replicate.core.numerics.curves import TIE, Heights
from replicate.core.numerics.multimodal import OnCounts, interpolated

SMALL = 3000
"""Up to this size, differences of log gamma functions keep eleven decimals."""
WINDOW = 1024
"""Within this many counts of the turning point, depths are summed from ratios of neighbours."""


@dataclass(frozen=True, eq=False, repr=False)
class BetaBinomial(Counts):
    """The number of successes in n trials, when their probability is beta(a, b).

    Its masses have one turning point: a peak, or for a + b < 2 a valley. Neighbours there can
    differ by one part in 1e18, so counts are ranked by their depth: the distance of their log mass
    from the turning point's, summed from exact ratios of neighbours.
    """

    n: Real
    a: Real
    b: Real

    @property
    def _most(self) -> Real:
        return self.n

    @property
    def u_centre(self) -> Real:
        return self.n * self.a / (self.a + self.b)

    @property
    def u_spread(self) -> Real:
        total = self.a + self.b
        return np.sqrt(self.u_centre * self.b / total * (total + self.n) / (total + 1) + 1)

    def u_logpdf(self, t: Real) -> Real:
        n, a, b = self.n, self.a, self.b
        logs = formulas.log_beta_predictive(a, b, n, t)
        return patch(logs, n + a + b > SMALL, _log_pdf_without_cancelling, n, a, b, t)

    def u_log_mass(self, low: Real, high: Real) -> Real:
        return self._summable.u_log_mass(low, high)

    def u_log_tail(self, u: Real, side: int) -> Real:
        return self._summable.u_logcdf(u) if side < 0 else self._summable.u_logccdf(u)

    def _log_probability_no_likelier(self, than: Real) -> Real:
        if self.n <= LISTED:
            ranks = Heights(self._sign * np.log(self._depths))
            return self._summable.u_log_probability_no_higher(ranks, than)
        n, strides = float(self.n), 2.0 ** np.arange(31)
        grid = np.unique(np.clip(self._turn + np.r_[-strides, 0, strides], -1, n + 1))
        rank = interpolated(self._rank, 0, n)
        curve = OnCounts(rank, grid, np.asarray(rank(grid)), TIE, flat=True)
        return self._summable.u_log_probability_no_higher(curve, than)

    @cached_property
    def _summable(self) -> Distribution:
        """The same distribution in a form that gives tails: a list of masses, or an integral."""
        if self.n <= LISTED:
            return Finite.proportional_to(self._sign * self._depths, self.coordinate)
        return MixedBinomial(Beta(self.a, self.b), float(self.n))

    @property
    def _sign(self) -> int:
        """The log mass is sign × depth, plus a constant."""
        return 1 if self.a + self.b < 2 else -1

    @cached_property
    def _turn(self) -> int:
        """The count at the peak or the valley."""
        n, a, b = float(self.n), float(self.a), float(self.b)
        turn = (n * (a - 1) - (b - 1)) / (a + b - 2) if a + b != 2 else n * (a > 1)
        return math.ceil(min(max(turn, 0), n))

    @property
    def _window(self) -> tuple[int, int]:
        """The first and the last count whose depth is summed from ratios of neighbours."""
        reach = LISTED if self.n <= LISTED else WINDOW
        return max(self._turn - reach, 0), min(self._turn + reach, int(self.n))

    @cached_property
    def _depths(self) -> Array:
        """The depth of each count in the window."""
        first, last = self._window
        k = np.arange(first, last, dtype=float)
        up, down = np.log1p((self.a - 1) / (k + 1)), np.log1p((self.b - 1) / (self.n - k))
        steps = np.abs(up - down)
        steps[steps < 1e-13 * np.abs(up)] = 0
        turn, depths = self._turn - first, np.zeros(last - first + 1)
        depths[:turn], depths[turn + 1 :] = steps[:turn][::-1].cumsum()[::-1], steps[turn:].cumsum()
        return depths

    def _rank(self, k: Real) -> Real:
        """A number that orders the counts as their masses do: the log depth, with a sign."""
        k = np.minimum(k, self.n - k) if self.a == self.b else k
        nearest = np.clip(k, *self._window)
        listed = self._depths[nearest.astype(int) - self._window[0]]
        logs = np.asarray(self.u_logpdf(np.append(k, self._turn)))
        far = np.maximum(np.abs(logs[:-1] - logs[-1]), listed) * self._depths.any()
        return np.asarray(self._sign * np.log(np.where(k == nearest, listed, far) + 1e-300))


def _log_pdf_without_cancelling(n: Array, a: Array, b: Array, t: Array) -> Real:
    """The log mass at large sizes, from Bayes' rule solved for m(t) at the posterior's peak."""
    posterior = Beta(*formulas.beta_posterior(a, b, t, n - t))
    joint = Beta(a, b).u_logpdf(posterior.u_centre) + Binomial(n, posterior.u_centre).u_logpdf(t)
    return joint - posterior.u_log_height
