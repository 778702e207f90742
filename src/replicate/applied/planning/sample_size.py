"""The sample size at which misleading evidence becomes rare."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from replicate.applied.models.two_groups import TwoGroups
from replicate.applied.planning.bias import ask, both_biases, calibrated
from replicate.applied.planning.designs import of_size
from replicate.applied.planning.question import Question
from replicate.applied.planning.search import Sizes, biases_of, find
from replicate.applied.planning.two_groups import conflict_chances
from replicate.core import arguments
from replicate.core.display import number, record
from replicate.core.distributions.difference import Difference
from replicate.core.inference.design import Design
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array, quiet
from replicate.core.numerics.values import Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class SampleSize(Value):
    """The size at which both biases meet their targets.

    Attributes
    ----------
    n : int
        The size. A bias that falls as the size grows keeps its target from there on. The type I
        error of an `Interval` does not fall, and meets its target at n itself.
    smallest : int
        The least size found to meet both targets. For counts it may be below n.
    probability : float or None
        The posterior probability that decides for an `Interval`, as given or as calibrated.
    against, in_favour : float
        The two biases at that size, as in `Bias`.
    checked_to : int
        How far the search looked. For counts, whose biases are saw-toothed in n, those that fall
        were seen to keep their targets from n to this size, at the sizes on the planning page.
    targets : (float, float)
        Those for `against` and `in_favour`.
    """

    n: int
    against: float
    in_favour: float
    checked_to: int
    smallest: int
    probability: float | None
    targets: tuple[float, float]
    question: Question
    is_calibrated: bool
    designs: dict[int, Design] = field(compare=False)

    @quiet
    def curves(self) -> tuple[Array, Array, Array]:
        """Sizes on both sides of n, and the bias against and the bias in favour at each."""
        type_one = self.targets[1] if self.is_calibrated else None
        against, in_favour = biases_of(list(self.designs.values()), self.question, type_one)
        return np.array(list(self.designs), dtype=float), against, in_favour

    @quiet
    def drift(self, baselines: ArrayLike | None = None) -> tuple[Array, Array, Array, Array]:
        """For two groups of this size, what happens if the second's true value is not the baseline.

        Returns the baselines, the bias against and the bias in favour at each, and the chance that
        the check of the second group's prior finds a conflict, at a threshold of 0.05. A bias
        is nan at a baseline where the effect that it is about would be impossible.
        """
        design, planned = self.designs[self.n], np.ravel(np.asarray(self.question.baseline, float))
        if not (isinstance(design, TwoGroups) and isinstance(self.question.prior, Difference)):
            raise ValueError("only a plan for two groups has a baseline that can drift")
        around = np.union1d(np.linspace(planned.min() / 4, 2 * planned.max(), 22), planned)
        scale = self.question.prior.y.coordinate
        values = around[around < scale.high]
        if baselines is not None:
            remedy = f"give true values between {scale.low:g} and {scale.high:g}"
            ends = np.nextafter([scale.low, scale.high], [scale.high, scale.low])
            values = np.ravel(arguments.within("baseline", baselines, ends[0], ends[1], remedy))
        rows = [_where_defined(design, replace(self.question, baseline=each)) for each in values]
        against, in_favour = np.transpose(rows)
        conflicts = conflict_chances(design, replace(self.question, baseline=values))
        return values, against, in_favour, conflicts

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw both biases against the size and, for two groups, against the true baseline."""
        from replicate.applied.planning.figure import plot_sample_size

        return plot_sample_size(self, ax)

    def __repr__(self) -> str:
        biases = {"against": number(self.against, 4), "in_favour": number(self.in_favour, 4)}
        shown = {"n": str(self.n), **biases, "checked_to": str(self.checked_to)}
        if self.smallest < self.n:
            shown["smallest"] = str(self.smallest)
        if self.is_calibrated:
            shown["probability"] = f"{self.probability:.15g}"
        return record(self, **shown)


@quiet
def sample_size(
    design: type[Design] | Callable[[int], Design],
    prior: object,
    hypothesis: float | Interval,
    delta: float,
    against: float = 0.05,
    in_favour: float = 0.1,
    cutoff: float = 1.0,
    *,
    probability: float | Literal["auto"] | None = None,
    baseline: ArrayLike | None = None,
) -> SampleSize:
    """How many observations make misleading evidence rare.

    Parameters
    ----------
    design : model class or callable
        `rb.Bernoulli`, `rb.TTest`, `rb.Poisson` (whose size is its exposure), or any function from
        a size to a model without data, such as `lambda n: rb.TTest(n=n, n2=n)`.
    prior, hypothesis, delta, cutoff, probability, baseline
        As for a model's `bias`. With several baselines, the targets must hold at all of them. With
        `probability="auto"`, each size has the least that keeps the type I error within its target.
    against, in_favour : float
        The most that each bias may be. A target of 1 asks nothing.

    Returns
    -------
    SampleSize

    Examples
    --------
    >>> rb.sample_size(rb.Bernoulli, stats.beta(2, 8), 0.15, delta=0.07).n
    493
    """
    build = partial(of_size, design)
    remedy = "no study has a bias of 0, so give a probability above 0 and at most 1"
    targets = np.array(
        [
            arguments.single(name, arguments.within(name, target, 1e-300, 1, remedy))
            for name, target in {"against": against, "in_favour": in_favour}.items()
        ]
    )
    least = next((n for n in range(1, 4) if _accepts(build, n)), 4)
    auto = isinstance(probability, str) and probability == "auto"
    if auto and (not isinstance(hypothesis, Interval) or targets[1] == 1):
        raise ValueError("probability='auto' needs an Interval, and a target in_favour below 1")
    given: Any = 0.5 if auto else probability
    question = ask(build(least), prior, hypothesis, delta, cutoff, given, baseline)
    sizes = Sizes(build, least, question, float(targets[1]) if auto else None)
    n, smallest, checked_to = find(sizes, targets)
    if auto:
        question = calibrated(build(n), question, float(targets[1]))
    last = 2 * n + 2 if sizes.step(n) is None else max(checked_to, n + 2)
    drawn = np.linspace(max(least, n // 8), last, 600 if sizes.is_one_count else 20)
    designs = {size: build(size) for size in np.union1d(drawn.astype(int), n).tolist()}
    against, in_favour = sizes.biases(n)[0].tolist()
    threshold = None if question.bar.probability is None else float(question.bar.probability)
    both = float(targets[0]), float(targets[1])
    return SampleSize(
        n, against, in_favour, checked_to, smallest, threshold, both, question, auto, designs
    )


def _where_defined(design: TwoGroups, question: Question) -> Array:
    """Both biases at one baseline. Only one rests on delta, which may be too large there."""
    with suppress(ValueError):
        return both_biases(design, question)
    found = np.full(2, np.nan)
    with suppress(ValueError):
        kept = 1 if isinstance(question.hypothesis, Interval) else 0
        found[kept] = both_biases(design, replace(question, delta=1e-9 * question.delta))[kept]
    return found


def _accepts(build: Callable[[int], Design], n: int) -> bool:
    """Whether a design of this size is allowed."""
    try:
        build(n)
    except ValueError:
        return False
    return True
