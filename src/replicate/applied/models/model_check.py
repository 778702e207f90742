"""The check of a model, which comes before that of its prior (Section 5).

It tests the one assumption that sets the size of the evidence, the spread of the data, by setting
the standard error that the model implies beside one that assumes nothing.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicate.core import arguments
from replicate.core.display import number
from replicate.core.numerics.arrays import Array

HARMLESS = 0.8, 1.25
"""The range of the quotient of the two standard errors within which a model is good enough."""
LEVEL = 0.01
"""Outside that range, the model fails if so large a discrepancy has a smaller tail probability."""


class Summary(NamedTuple):
    """An estimate, with a standard error that assumes nothing of the spread, and its freedom.

    With `log`, the standard error is that of the estimate's log.
    """

    value: float
    se: float
    df: float
    log: bool = False

    @classmethod
    def of_sample(cls, x: Array, exposure: Array | None = None) -> Self:
        """The mean of a sample, or its total over the total exposure."""
        n = len(x)
        if exposure is None:
            mean, variance = arguments.mean_and_variance(x)
            return cls(float(mean), (variance / n) ** 0.5, n - 1)
        total = float(exposure.sum())
        residuals = x - x.sum() / total * exposure
        return cls(
            float(x.sum()) / total, float(residuals @ residuals * n / (n - 1)) ** 0.5 / total, n - 1
        )

    def against(self, other: Self, by: str) -> "Summary":
        """The contrast of two independent groups, with Satterthwaite's degrees of freedom."""
        values, errors, dfs = np.array([self[:3], other[:3]]).T
        value = values[0] - values[1]
        if by != "difference":  # the delta method, for the log of each value or of its odds
            rest = 1 - values if by == "odds_ratio" else np.ones(2)
            value, errors = np.divide(*values / rest), errors / (values * rest)
        variance = errors @ errors
        df = variance**2 / (errors**4 / dfs).sum()
        return Summary(float(value), float(variance**0.5), float(df), by != "difference")


@dataclass(frozen=True)
class ModelCheck:
    """Whether raw data are as spread out as their model assumes.

    Attributes
    ----------
    finding : str
        What the data show, in words.
    inflation : float
        The standard error that assumes nothing, over the one that the model implies.
    tail_probability : float
        The model's chance of a discrepancy so large, in either direction.
    summary : Summary
        The estimate and the standard error that do without the assumption.
    unit : float
        The size of one unit of the model's parameter, in the units of `summary`.
    """

    finding: str
    inflation: float
    tail_probability: float
    summary: Summary
    unit: float = 1.0

    @property
    def fits(self) -> bool:
        """Whether the discrepancy is either too small to matter, or could be chance."""
        return HARMLESS[0] <= self.inflation <= HARMLESS[1] or self.tail_probability >= LEVEL


def of_known_sd(x: Array, sd: float) -> ModelCheck | None:
    """(n − 1)s²/sd² is χ² with n − 1 degrees of freedom."""
    if len(x) < 2:
        return None
    summary = Summary.of_sample(x)
    seen, half = summary.se * len(x) ** 0.5, summary.df / 2
    statistic = half * (seen / sd) ** 2
    tail = _two_sided(special.gammainc(half, statistic), special.gammaincc(half, statistic))
    return ModelCheck(
        f"the values have a standard deviation of {number(seen, 3)}", seen / sd, tail, summary
    )


def of_pooling(x: Array, y: Array, pooled_sd: float) -> ModelCheck | None:
    """The quotient of two sample variances is F."""
    if min(len(x), len(y)) < 2:
        return None
    first, second = Summary.of_sample(x), Summary.of_sample(y)
    sds = first.se * len(x) ** 0.5, second.se * len(y) ** 0.5
    f, welch = np.divide(*sds) ** 2, first.against(second, "difference")
    tail = _two_sided(special.fdtr(first.df, second.df, f), special.fdtrc(first.df, second.df, f))
    inflation = welch.se / (pooled_sd * (1 / len(x) + 1 / len(y)) ** 0.5)
    finding = f"the groups have standard deviations of {number(sds[0], 3)} and {number(sds[1], 3)}"
    return ModelCheck(finding, inflation, tail, welch, pooled_sd)


def of_counts(counts: Array, exposure: Array, binomial: bool = False) -> ModelCheck | None:
    """Given their total, Poisson counts are multinomial, in proportion to their exposures.

    The discrepancy is the sum of their squared residuals, which unlike Pearson's is not swamped by
    an event in a tiny exposure, such as an early death. With `binomial`, the exposures are trials.
    """
    total, shares, shrinkage = counts.sum(), exposure / exposure.sum(), 1.0
    residuals = counts - total * shares
    if binomial:  # count the rarer outcome, and allow for drawing it without replacement
        total = min(total, exposure.sum() - total)
        shrinkage = (exposure.sum() - total) / (exposure.sum() - 1)
    if total < 2 or np.count_nonzero(exposure) < 2:
        return None
    squares, (mean, variance, third) = residuals @ residuals / shrinkage, _cumulants(total, shares)
    # Each tail is that of a gamma with those cumulants, from half a step beyond the statistic. The
    # lower one leaves out the third, since a shifted gamma would deny that small values can occur.
    step, scale, shape = 1 / shrinkage, third / (2 * variance), 4 * variance**3 / third**2
    tail = _two_sided(
        special.gammainc(mean**2 / variance, (squares + step) * mean / variance),
        special.gammaincc(shape, max(shape + float(squares - step - mean) / scale, 0.0)),
    )
    finding = f"the counts have {number(squares / mean, 3)} times the variance that it allows"
    summary = Summary.of_sample(counts, exposure)
    return ModelCheck(finding, float(squares / mean) ** 0.5, tail, summary)


def _cumulants(n: float, p: Array) -> tuple[float, float, float]:
    """The mean, variance and (nearly) third cumulant of Σ(yᵢ − npᵢ)², for multinomial(n, p)."""
    s2, s3, s4 = (float(np.sum(p**k)) for k in (2, 3, 4))
    # The traces of the square and the cube of the covariance matrix of one draw.
    square, cube = s2 - 2 * s3 + s2**2, s3 - 3 * s4 + 3 * s2 * s3 - s2**3
    pairs = n * (n - 1)
    variance = 2 * pairs * square + 4 * n * (s3 - s2**2)
    return n * (1 - s2), variance, 4 * pairs * (square + 2 * (n - 2) * cube)


def _two_sided(below: ArrayLike, above: ArrayLike) -> float:
    return min(1.0, 2 * float(np.minimum(below, above)))
