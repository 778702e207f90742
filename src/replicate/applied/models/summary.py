"""An estimate with a standard error that assumes nothing of the spread of the data."""

from typing import NamedTuple, Self

import numpy as np

from replicate.core import arguments
from replicate.core.inference.raw_data import Observations


class Summary(NamedTuple):
    """An estimate, its standard error and their degrees of freedom.

    With `log`, the standard error is that of the estimate's log.
    """

    value: float
    se: float
    df: float
    log: bool = False

    @classmethod
    def of_sample(cls, sample: Observations) -> Self:
        """The mean of a sample, or its total over the total exposure.

        With shares w of the exposure and residuals r, the total has the variance Σ r²/(1 − w). A
        few large shares leave it few degrees of freedom.
        """
        if sample.beside is None:
            mean, variance = arguments.mean_and_variance(sample.values)
            return cls(float(mean), (variance / len(sample)) ** 0.5, len(sample) - 1)
        total, exposure = float(sample.values.sum()), float(sample.beside.sum())
        shares = sample.beside / exposure
        residuals, squares = sample.values - total * shares, shares**2
        variance = float(residuals @ (residuals / (1 - shares)))
        df = max(float(squares.sum() ** 2 / (squares @ squares)) - 1, 1.0)
        return cls(total / exposure, variance**0.5 / exposure, df)

    def of_log(self) -> "Summary":
        """For a positive quantity, the same with the error of its log, by the delta method."""
        return Summary(self.value, float(np.divide(self.se, self.value)), self.df, log=True)

    def of_odds(self) -> "Summary":
        """For a proportion, its odds with the error of their log."""
        odds, se = np.divide([self.value, self.se], [1 - self.value, self.value * (1 - self.value)])
        return Summary(float(odds), float(se), self.df, log=True)

    def against(self, other: "Summary", by: str) -> "Summary":
        """The contrast of two independent groups, with Satterthwaite's degrees of freedom."""
        first, second, value = self, other, self.value - other.value
        if by != "difference":
            transform = Summary.of_odds if by == "odds_ratio" else Summary.of_log
            first, second = transform(self), transform(other)
            value = float(np.divide(first.value, second.value))
        variances, dfs = np.array([first.se, second.se]) ** 2, np.array([first.df, second.df])
        df = variances.sum() ** 2 / (variances**2 / dfs).sum()
        return Summary(value, float(variances.sum() ** 0.5), float(df), by != "difference")
