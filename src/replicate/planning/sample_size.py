"""The sample size at which misleading evidence becomes rare."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from replicate import arguments
from replicate._numerics.arrays import Array, quiet
from replicate._numerics.values import Value
from replicate.display import number, record
from replicate.distributions import priors
from replicate.distributions.base import Distribution
from replicate.planning.bias import Design

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LARGEST = 4**14
WINDOW = 5000
"""For counts, the targets must hold at every size up to 2n, or to n plus this many."""


@dataclass(frozen=True, eq=False)
class Question(Value):
    """The arguments of `bias`."""

    prior: Distribution
    hypothesis: float
    delta: float
    cutoff: float

    def biases(self, designs: Sequence[Design]) -> Array:
        """Against and in favour, in two rows."""
        first = designs[0]
        if first.broadcasts and len(designs) > 1:
            sizes = {k: np.array([d.statistics[k] for d in designs]) for k in first.statistics}
            designs = [replace(first, **sizes)]
        found = [d.bias(self.prior, self.hypothesis, self.delta, self.cutoff) for d in designs]
        return np.hstack([np.reshape([b.against, b.in_favour], (2, -1)) for b in found])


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
        seen to hold at every size from n to this one.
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
        against, in_favour = self.question.biases(list(self.designs.values()))
        return np.array(list(self.designs), dtype=float), against, in_favour

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw both biases against the size, with their targets."""
        from replicate.plots import plot_sample_size

        return plot_sample_size(self, ax)

    def __repr__(self) -> str:
        biases = {"against": number(self.against, 4), "in_favour": number(self.in_favour, 4)}
        return record(self, n=str(self.n), **biases, checked_to=str(self.checked_to))


@quiet
def sample_size(
    design: type[Design] | Callable[[int], Design],
    prior: object,
    hypothesis: float,
    delta: float,
    against: float = 0.05,
    in_favour: float = 0.1,
    cutoff: float = 1.0,
) -> SampleSize:
    """How many observations make misleading evidence about a value rare.

    Parameters
    ----------
    design : model class or callable
        `rb.Bernoulli`, `rb.TTest`, `rb.Poisson` (whose size is its exposure), or any function from
        a size to a model without data, such as `lambda n: rb.TTest(n=n, n2=n)`.
    prior, hypothesis, delta, cutoff
        As for a model's `bias`.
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
    build = _builder(design)
    remedy = "no study has a bias of 0, so give a probability above 0 and at most 1"
    targets = np.array(
        [
            arguments.single(name, arguments.within(name, target, 1e-300, 1, remedy))
            for name, target in {"against": against, "in_favour": in_favour}.items()
        ]
    )
    least = next((n for n in range(1, 4) if _accepts(build, n)), 4)
    question = Question(priors.read(prior, build(least).support), hypothesis, delta, cutoff)

    @cache
    def biases(n: int) -> Array:
        return question.biases([build(n)])[:, 0]

    n, checked_to = _search(biases, targets, least)
    counts = build(n).predictive(question.prior).discrete
    unseen = n
    while counts and unseen <= (checked_to := n + min(max(n, 50), WINDOW)):
        window, unseen = np.arange(unseen, checked_to + 1), checked_to + 1
        missed = targets < question.biases([build(each) for each in window.tolist()]).T
        n = int(window[missed.any(axis=1)].max(initial=n - 1)) + 1
    sizes = np.linspace(max(least, n // 8), 2 * n + 2, 600 if counts else 20, dtype=int)
    designs = {size: build(size) for size in np.union1d(sizes, n).tolist()}
    both = targets[0].item(), targets[1].item()
    against, in_favour = biases(n).tolist()
    return SampleSize(n, against, in_favour, checked_to, both, question, designs)


def _search(biases: Callable[[int], Array], targets: Array, least: int) -> tuple[int, int]:
    """A size that meets the targets although the one before does not, and how far that holds."""

    def excess(n: int) -> float:
        """Above 0 if a target is missed, on a scale that is nearly linear in log n."""
        return float(np.max(np.log(np.log(targets / 2) / np.log(biases(n) / 2 + 1e-300))))

    # A small study may meet a target by never finding evidence, so go on until that is past.
    failing, n = least - 1, 4
    while excess(n) > 0 or biases(n)[1] > 0.5:
        failing = n if excess(n) > 0 else failing
        if n >= LARGEST:
            worst = int(np.argmax(biases(n) / targets))
            raise ArithmeticError(
                f"no size up to {n:,} meets the targets, for the bias "
                f"{('against', 'in favour')[worst]} is still {biases(n)[worst]:.2g} there: raise "
                f"its target, or {('widen the prior', 'raise delta')[worst]}"
            )
        n *= 4
    checked_to, passing = n, min(n, 4 * max(failing, 1))
    older, newer = max(failing, least), passing
    while passing - failing > 1:  # the secant method, held within the sizes still in doubt
        drop = excess(older) - excess(newer)
        guess = older * (newer / older) ** np.clip(excess(older) / drop if drop else 0.5, -50, 50)
        if not failing < guess <= passing + 1:
            guess = (failing + passing) / 2
        older, newer = newer, int(np.clip(np.ceil(guess), failing + 1, passing - 1))
        failing, passing = (newer, passing) if excess(newer) > 0 else (failing, newer)
    return passing, checked_to


def _builder(design: object) -> Callable[[int], Design]:
    """A function from a size to a design, from a model class or from a function that is one."""

    def build(n: int) -> Design:
        if isinstance(design, type) and issubclass(design, Design):
            return design.of_size(n)
        if isinstance(design, type) or not callable(design):
            model = None
        elif isinstance(model := design(n), Design):
            return model
        raise ValueError(
            f"design={design!r:.60} gives no model for a size: give rb.Bernoulli, rb.Poisson, "
            "rb.TTest, or a function such as lambda n: rb.NormalLocation(n, sd=1)"
        )

    return build


def _accepts(build: Callable[[int], Design], n: int) -> bool:
    """Whether a design of this size is allowed."""
    try:
        build(n)
    except ValueError:
        return False
    return True
