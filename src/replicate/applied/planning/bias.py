"""Bias: how often the evidence about a hypothesis would mislead, before there are any data."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from replicate.applied.models.two_groups import TwoGroups
from replicate.applied.planning import one_group, two_groups
from replicate.applied.planning.question import Question
from replicate.core import arguments
from replicate.core.display import number, record
from replicate.core.distributions.base import Distribution
from replicate.core.inference.decision import Bar
from replicate.core.inference.design import Design
from replicate.core.inference.results import Interval
from replicate.core.models.base import SamplingModel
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


@quiet
def bias(
    design: Design,
    prior: object,
    hypothesis: float | Interval,
    delta: float,
    cutoff: float,
    probability: float | None,
    baseline: ArrayLike | None,
) -> Bias:
    """What a design's `bias` method gives."""
    question = ask(design, prior, hypothesis, delta, cutoff, probability, baseline)
    against, in_favour = both_biases(design, question)
    return Bias(plain(against), plain(in_favour))


def ask(
    design: Design,
    prior: object,
    hypothesis: float | Interval,
    delta: float,
    cutoff: float,
    probability: float | None,
    baseline: ArrayLike | None,
) -> Question:
    """The question that these arguments put to a design, checked."""
    baselines = None if baseline is None else arguments.real("baseline", baseline)
    of_psi: Distribution
    if isinstance(design, TwoGroups):
        of_psi = two_groups.prior_of_contrast(design, prior, baselines)
    elif baselines is None:
        of_psi = one_group.prior_of_parameter(_one_group(design), prior)
    else:
        raise ValueError("baseline is for the second of two groups: leave it out")
    if isinstance(probability, str):
        raise ValueError(
            f"probability={probability!r} is not allowed: give a number, or in a plan 'auto'"
        )
    return Question(of_psi, hypothesis, delta, Bar.read(hypothesis, cutoff, probability), baselines)


def both_biases(design: Design, question: Question) -> Array:
    """The bias against and the bias in favour, along the first axis."""
    if isinstance(design, TwoGroups):
        return two_groups.biases(design, question)
    return one_group.biases(_one_group(design), question)


def calibrated(design: Design, question: Question, type_one: float) -> Question:
    """With the least posterior probability that keeps the type I error within a target."""
    if isinstance(design, TwoGroups):
        return question.above(two_groups.critical_log_ratio(design, question, type_one))
    return question.above(one_group.critical_log_ratio(_one_group(design), question, type_one))


def expected_count(design: Design, question: Question) -> float | None:
    """If the data are counts, about how many this design expects."""
    if isinstance(design, TwoGroups):
        return two_groups.expected_count(design, question)
    return one_group.expected_count(_one_group(design), question)


def _one_group(design: Design) -> SamplingModel:
    assert isinstance(design, SamplingModel), "a design has one statistic, or is TwoGroups"
    return design
