"""Bias: how often the evidence about a hypothesis would mislead, before there are any data."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from numpy.typing import ArrayLike

from replicate.applied.planning.question import Question
from replicate.core import arguments
from replicate.core.display import number, record
from replicate.core.distributions.base import Distribution
from replicate.core.inference.model import BaseModel
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array, Real, plain, quiet
from replicate.core.numerics.values import Value


@dataclass(frozen=True, eq=False, repr=False)
class Bias(Value):
    """The chances that a study's evidence points the wrong way.

    Attributes
    ----------
    against : float or array
        For a value ψ₀, the probability of a ratio at or below the cutoff when it is true. For an
        `Interval`, the largest probability of missing the cutoff when the truth is at least delta
        inside it, which is one minus the power.
    in_favour : float or array
        The largest probability of reaching the cutoff, over the true values that the prior allows
        at least delta from ψ₀; or outside the `Interval` or on its edge, which is the type I error.
    """

    against: Real
    in_favour: Real

    def __repr__(self) -> str:
        return record(self, against=number(self.against, 4), in_favour=number(self.in_favour, 4))


class Design(BaseModel):
    """A model of which questions can be asked before there are any data."""

    broadcasts: ClassVar[bool] = False
    """Whether its size may be an array, under any prior."""

    @quiet
    def bias(
        self,
        prior: object,
        hypothesis: float | Interval,
        delta: float,
        cutoff: float = 1.0,
        *,
        probability: float | None = None,
        baseline: ArrayLike | None = None,
    ) -> Bias:
        """How often the evidence would mislead. It needs no data.

        Parameters
        ----------
        prior : distribution, or for two groups a pair
        hypothesis : float or Interval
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
        question = self._ask(prior, hypothesis, delta, cutoff, probability, baseline)
        against, in_favour = self._biases(question)
        return Bias(plain(against), plain(in_favour))

    @classmethod
    def of_size(cls, n: int) -> "Design":
        """The design with n observations and no data."""
        build: Callable[..., Design] = cls
        return build(n=n)

    def _ask(
        self,
        prior: object,
        hypothesis: float | Interval,
        delta: float,
        cutoff: float,
        probability: float | None,
        baseline: ArrayLike | None,
    ) -> Question:
        rates = None if baseline is None else arguments.real("baseline", baseline)
        return Question(
            self._prior_of_psi(prior, rates), hypothesis, delta, cutoff, probability, rates
        )

    @abstractmethod
    def _prior_of_psi(self, prior: object, baseline: Real | None) -> Distribution:
        """The prior of the parameter, once the design has accepted it and the baseline."""

    @abstractmethod
    def _biases(self, question: Question) -> Array:
        """The bias against and the bias in favour, along the first axis."""

    @abstractmethod
    def _expected_count(self, question: Question) -> float | None:
        """If the data are counts, about how many this design expects."""

    def _conflict_chances(self, question: Question) -> Array:
        """At each of an array of baselines, the chance that the second group's check fails."""
        raise ValueError("only a plan for two groups has a baseline that can drift")
