"""Small functions that keep their accuracy where the textbook expression cancels."""

import numpy as np
from scipy import special

from replicate.numerics.arrays import Array, Real, choose, patch

LOG_TWO_PI = float(np.log(2 * np.pi))


def excess(x: Real) -> Real:
    """eˣ − 1 − x."""
    return np.expm1(x) - x


def log_gamma_peak(a: Real) -> Real:
    """log(aᵃ e⁻ᵃ / Γ(a)), the log density at the mode of the log of a gamma(a) variable."""
    s = 1 / (a * a)
    stirling = (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / a
    series = (np.log(a) - LOG_TWO_PI) / 2 - stirling
    return patch(series, a < 15, lambda a: a * np.log(a) - a - special.gammaln(a), a)


def log_difference(larger: Real, smaller: Real) -> Real:
    """log(e^larger − e^smaller), and −∞ unless the first is indeed the larger."""
    return choose(larger > smaller, larger + np.log(-np.expm1(smaller - larger)), -np.inf)


def log_sum(logs: Array) -> float:
    """log Σ e^logs, and −∞ if there are none. SciPy's logsumexp takes 100 µs to start."""
    if logs.size < 200 or (top := logs.max()) == -np.inf:
        return float(np.logaddexp.reduce(logs))
    return float(top + np.log(np.exp(logs - top).sum()))


def log_mix(epsilon: Real, first: Real, second: Real) -> Real:
    """log((1 − ε) e^first + ε e^second)."""
    return np.logaddexp(np.log1p(-epsilon) + first, np.log(epsilon) + second)
