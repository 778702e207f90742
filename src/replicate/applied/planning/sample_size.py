"""The sample size at which misleading evidence becomes rare."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from replicate.applied.models.two_groups import TwoGroups
from replicate.applied.planning.bias import ask, both_biases, expected_count
from replicate.applied.planning.counts import counting
from replicate.applied.planning.designs import of_size
from replicate.applied.planning.question import Question
from replicate.applied.planning.two_groups import TooLargeError, conflict_chances
from replicate.core import arguments
from replicate.core.display import number, record
from replicate.core.inference.design import Design
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array, quiet
from replicate.core.numerics.values import Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LARGEST = 4**14
WINDOW = 5000
"""For one count, the targets must hold up to 2n, or for this many steps beyond n."""
STEP = 0.01
"""A step is one observation or, if it takes more, as many as add this to the expected count."""


@dataclass(frozen=True, eq=False, repr=False)
class SampleSize(Value):
    """The least size from which both biases stay within their targets.

    Attributes
    ----------
    n : int
        The size.
    against, in_favour : float
        The two biases at that size, as in `Bias`.
    checked_to : int
        How far the search looked. For counts, whose biases are saw-toothed in n, the targets were
        seen to hold from n to this size: see the planning page for the sizes that are tried.
    targets : (float, float)
        Those for `against` and `in_favour`.
    """

    n: int
    against: float
    in_favour: float
    checked_to: int
    targets: tuple[float, float]
    question: Question
    designs: dict[int, Design] = field(compare=False)

    @quiet
    def curves(self) -> tuple[Array, Array, Array]:
        """Sizes on both sides of n, and the bias against and the bias in favour at each."""
        against, in_favour = _biases(list(self.designs.values()), self.question)
        return np.array(list(self.designs), dtype=float), against, in_favour

    @quiet
    def drift(self, baselines: ArrayLike | None = None) -> tuple[Array, Array, Array, Array]:
        """For two groups of this size, what happens if the second's true value is not the baseline.

        Returns the baselines, the bias against and the bias in favour at each, and the chance that
        the check of the second group's prior finds a conflict, at a threshold of 0.05.
        """
        design, planned = self.designs[self.n], np.ravel(np.asarray(self.question.baseline, float))
        if not isinstance(design, TwoGroups):
            raise ValueError("only a plan for two groups has a baseline that can drift")
        around = np.union1d(np.linspace(planned.min() / 4, 2 * planned.max(), 22), planned)
        scale, rows = getattr(self.question.prior, "y", self.question.prior).coordinate, []
        for each in (
            around if baselines is None else np.ravel(arguments.real("baseline", baselines))
        ):
            with suppress(ValueError):  # there the effect that matters would be impossible
                if scale.low < each < scale.high:
                    rows += [[each, *both_biases(design, replace(self.question, baseline=each))]]
        kept, against, in_favour = np.reshape(rows, (-1, 3)).T
        return (
            kept,
            against,
            in_favour,
            conflict_chances(design, replace(self.question, baseline=kept)),
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw both biases against the size and, for two groups, against the true baseline."""
        from replicate.applied.planning.figure import plot_sample_size

        return plot_sample_size(self, ax)

    def __repr__(self) -> str:
        biases = {"against": number(self.against, 4), "in_favour": number(self.in_favour, 4)}
        return record(self, n=str(self.n), **biases, checked_to=str(self.checked_to))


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
    probability: float | None = None,
    baseline: ArrayLike | None = None,
) -> SampleSize:
    """How many observations make misleading evidence rare.

    Parameters
    ----------
    design : model class or callable
        `rb.Bernoulli`, `rb.TTest`, `rb.Poisson` (whose size is its exposure), or any function from
        a size to a model without data, such as `lambda n: rb.TTest(n=n, n2=n)`.
    prior, hypothesis, delta, cutoff, probability, baseline
        As for a model's `bias`. With several baselines, the targets must hold at all of them.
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
    question = ask(build(least), prior, hypothesis, delta, cutoff, probability, baseline)

    @cache
    def biases(n: int) -> Array:
        """A size whose biases cannot be computed counts as one that misses the targets."""
        with suppress(ArithmeticError):
            return _biases([build(n)], question)[:, 0]
        return np.ones(2)

    failing, passing = _bracket(biases, targets, least, build, question)
    n, checked_to = _least_passing(biases, targets, failing, passing), passing
    counts = expected_count(build(n), question)
    if counts is not None:
        step = max(1, int(STEP * n / counts)) if counts else 1
        n, checked_to = _past_the_last_tooth(biases, targets, n, step, build, question)
    points = 600 if counting(build(n)) else 20
    sizes = np.linspace(max(least, n // 8), max(checked_to, n + 2) if counts else 2 * n + 2, points)
    designs = {size: build(size) for size in np.union1d(sizes.astype(int), n).tolist()}
    against, in_favour = _biases([designs[n]], question)[:, 0].tolist()
    both = targets[0].item(), targets[1].item()
    return SampleSize(n, against, in_favour, checked_to, both, question, designs)


def _biases(designs: Sequence[Design], question: Question) -> Array:
    """Against and in favour, in two rows. Of several baselines, each is the worst."""
    first = designs[0]
    if counting(first) and len(designs) > 1:
        sizes = {k: np.array([d.statistics[k] for d in designs]) for k in first.statistics}
        return both_biases(replace(first, **sizes), question)
    return np.transpose([both_biases(d, question).reshape(2, -1).max(axis=1) for d in designs])


def _past_the_last_tooth(
    biases: Callable[[int], Array],
    targets: Array,
    n: int,
    step: int,
    build: Callable[[int], Design],
    question: Question,
) -> tuple[int, int]:
    """The first size from n on after which none tried misses a target, and the last tried."""
    seen = 0
    while (sizes := _sizes_after(n, step, counting(build(n)) is not None)).max() > seen:
        seen, sizes = int(sizes.max()), sizes[sizes > seen]
        found = _biases([build(each) for each in sizes.tolist()], question)
        if (missed := sizes[(targets < found.T).any(axis=1)]).size:
            last, later = int(missed[-1]), sizes[sizes > missed[-1]]
            passing = int(later[0]) if later.size else _first_passing(biases, targets, last, step)
            n = _least_passing(biases, targets, last, passing)
    return n, seen


def _sizes_after(n: int, step: int, every_one: bool) -> Array:
    """The sizes at which to look for another tooth of the saw: all, or 30 that start out dense."""
    if every_one:
        steps = np.arange(1, min(max(n // step, 50), WINDOW) + 1)
    else:
        steps = np.unique(np.ceil(max(n // step // 6, 12) * np.linspace(0, 1, 31)[1:] ** 2))
    return np.asarray(step * (n // step + steps), dtype=int)


def _bracket(
    biases: Callable[[int], Array],
    targets: Array,
    least: int,
    build: Callable[[int], Design],
    question: Question,
) -> tuple[int, int]:
    """A size that misses the targets, and a larger one that meets them."""
    is_value = not isinstance(question.hypothesis, Interval)
    failing, last, n = least - 1, 4, 4
    while n <= LARGEST:
        try:
            missed = (biases(n) > targets).any()
        except TooLargeError:
            if n <= 2 * last:
                break
            n //= 2
            continue
        # A small study may meet a target by never finding evidence, so go on until that is past.
        if not missed and not (is_value and biases(n)[1] > 0.5):
            return failing, n
        failing, last, n = n if missed else failing, n, 4 * n
    found = _biases([build(last)], question)[:, 0]  # which raises if that was the trouble
    worst = int(np.argmax(found / targets))
    remedies = (
        ("widen the prior", "raise delta")
        if is_value
        else ("raise delta", "ask for a higher probability or cutoff")
    )
    raise ArithmeticError(
        f"no size up to {last:,} meets the targets, for the bias {('against', 'in favour')[worst]} "
        f"is still {found[worst]:.2g} there: raise its target, or {remedies[worst]}"
    )


def _first_passing(biases: Callable[[int], Array], targets: Array, n: int, step: int) -> int:
    """A size beyond n that meets the targets, by strides that double."""
    while (biases(n + step) > targets).any():
        n, step = n + step, 2 * step
    return n + step


def _least_passing(
    biases: Callable[[int], Array], targets: Array, failing: int, passing: int
) -> int:
    """A size that meets the targets although the one before does not, by the secant method."""

    def excess(n: int) -> float:
        """Above 0 if a target is missed, on a scale that is nearly linear in log n."""
        return float(np.max(np.log(np.log(targets / 2) / np.log(biases(n) / 2 + 1e-300))))

    passing = min(passing, 4 * max(failing, 1))
    older, newer = max(failing, 4) if passing > 4 else passing, passing
    for attempt in itertools.count():
        if passing - failing <= 1:
            break
        drop = excess(older) - excess(newer)
        guess = older * (newer / older) ** np.clip(excess(older) / drop if drop else 0.5, -50, 50)
        if attempt > 7 or not failing < guess <= passing + 1:  # a saw tooth defeats the secant
            guess = (failing + passing) / 2
        older, newer = newer, int(np.clip(np.ceil(guess), failing + 1, passing - 1))
        failing, passing = (newer, passing) if excess(newer) > 0 else (failing, newer)
    return passing


def _accepts(build: Callable[[int], Design], n: int) -> bool:
    """Whether a design of this size is allowed."""
    try:
        build(n)
    except ValueError:
        return False
    return True
