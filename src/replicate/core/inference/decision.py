"""The level that the evidence must reach to decide for a hypothesis."""

import math
from dataclasses import dataclass

import numpy as np

from replicate.core import arguments
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Real


@dataclass(frozen=True)
class Bar:
    """A Bayes factor of `cutoff` or, for an interval, a posterior `probability`."""

    cutoff: float = 1.0
    probability: Real | None = None

    @classmethod
    def read(cls, hypothesis: float | Interval, cutoff: float, probability: float | None) -> "Bar":
        """From a user's arguments."""
        cutoff = arguments.single("cutoff", arguments.positive("cutoff", cutoff))
        if probability is None:
            return cls(cutoff)
        if cutoff != 1 or not isinstance(hypothesis, Interval):
            raise ValueError("probability is for an Interval, in place of cutoff: leave one out")
        return cls(probability=arguments.share("probability", probability))

    def log_ratio(self, log_prior_probability: Real) -> Real:
        """The log relative belief ratio at which a hypothesis just reaches it."""
        if self.probability is not None:
            return np.log(self.probability) - log_prior_probability
        if self.cutoff != 1 and np.any(log_prior_probability > -1e-7):
            raise ValueError("the prior all but settles the hypothesis: widen it, or move an end")
        return math.log(self.cutoff) - np.log1p((self.cutoff - 1) * np.exp(log_prior_probability))


DIRECTION = Bar()
"""Evidence changes its direction where the Bayes factor, and so the ratio, is 1."""
