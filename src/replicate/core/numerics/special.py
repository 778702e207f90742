"""Small functions that keep their accuracy where the textbook expression cancels."""

import numpy as np
from scipy import special

from replicate.core.numerics.arrays import Array, Indices, Real, patch

LOG_TWO_PI = float(np.log(2 * np.pi))
TINY = 1e-100
"""A tail below this is computed in log space, and not by SciPy's incomplete functions."""
CANCELS = -1e-3
"""A difference of two probabilities loses too many digits if their logs are closer than this."""


def excess(x: Real) -> Real:
    """eˣ − 1 − x."""
    return np.expm1(x) - x


def log_gamma_peak(a: Real) -> Real:
    """log(aᵃ e⁻ᵃ / Γ(a)), the log density at the mode of the log of a gamma(a) variable."""
    s = 1 / np.square(a)
    series = (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / a
    stirling = (np.log(a) - LOG_TWO_PI) / 2 - series
    return np.where(a < 15, a * np.log(a) - a - special.gammaln(a), stirling)[()]


def log_difference(larger: Real, smaller: Real) -> Real:
    """log(e^larger − e^smaller), and −∞ unless the first is indeed the larger."""
    return np.where(larger > smaller, larger + np.log(-np.expm1(smaller - larger)), -np.inf)


def log_between(below: Array, above: Array) -> tuple[Real, Real]:
    """The log probability between two points, from the log tails below and above each.

    Also the log of the smaller tail over the larger, which is near 0 if subtracting them lost
    digits.
    """
    whole, part = np.where(below[1] < above[0], below[::-1], above)
    return log_difference(whole, part), part - whole


def log_total(logs: Array) -> Real:
    """log Σ e^logs along the last axis. On a short array SciPy's takes ten times as long."""
    top = np.maximum(logs.max(axis=-1), -1e300)
    return np.asarray(top + np.log(np.exp(logs - top[..., None]).sum(axis=-1)))[()]


def log_sums(logs: Array, first: Indices, stop: Indices) -> Real:
    """log Σ e^logs[first:stop] for many ranges, from running sums unless they would cancel."""
    padded = np.concatenate([[-np.inf], logs, [-np.inf]])
    before = np.logaddexp.accumulate(padded[:-1])
    after = np.logaddexp.accumulate(padded[:0:-1])[::-1]
    ends = np.array(np.broadcast_arrays(first, stop))
    sums, cancelled = log_between(before[ends], after[ends])

    def directly(*ends: Indices) -> Real:
        return np.logaddexp.reduceat(padded[1:], np.column_stack(ends).ravel())[::2]

    return patch(sums, (cancelled > CANCELS) & (first < stop), directly, *ends)
