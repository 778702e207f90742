"""A model of which questions can be asked before there are any data."""

from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from replicate.core.inference.model import BaseModel
from replicate.core.inference.results import Interval

if TYPE_CHECKING:
    from replicate.applied.planning.bias import Bias


class Design(BaseModel):
    """A model that can be built without its data."""

    def bias(
        self,
        prior: object,
        hypothesis: float | Interval,
        delta: float,
        cutoff: float = 1.0,
        *,
        probability: float | None = None,
        baseline: ArrayLike | None = None,
    ) -> "Bias":
        """How often the evidence would mislead. It needs no data.

        Parameters
        ----------
        prior : distribution
            That of the planned analysis; for two groups, a pair.
        hypothesis : float or Interval
            The value or the range that the study is to decide on.
        delta : float
            The least difference from the value, or from the interval's edge, that matters.
        cutoff : float
            The Bayes factor that separates evidence against from evidence in favour.
        probability : float, optional
            For an `Interval`, the posterior probability that does so in its place.
        baseline : float or array
            For two groups, the true value in the second.

        Returns
        -------
        Bias

        Examples
        --------
        >>> rb.Bernoulli(n=300).bias(stats.beta(2, 8), 0.15, delta=0.07)
        Bias(against=0.06235, in_favour=0.09095)
        """
        from replicate.applied.planning.bias import bias

        return bias(self, prior, hypothesis, delta, cutoff, probability, baseline)
