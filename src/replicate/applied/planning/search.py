"""The search over sizes for one at which both biases meet their targets."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from replicate.applied.planning.bias import both_biases, calibrated, expected_count
from replicate.applied.planning.counts import counting
from replicate.applied.planning.question import Question
from replicate.applied.planning.two_groups import TooLargeError
from replicate.core.inference.design import Design
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array

LARGEST = 4**14
WINDOW = 5000
"""For one count, the targets must hold up to 2n, or for this many steps beyond n."""
STEP = 0.01
"""A step is one observation or, if it takes more, as many as add this to the expected count."""
NEARBY = 30
"""For two counts, how many sizes are tried beyond n."""
SLACK = 1e-4
"""A bias of an interval that is within this share of its target meets it."""
_ASK_FOR_AUTO = "give probability='auto', or --probability auto"


def biases_of(designs: Sequence[Design], question: Question, type_one: float | None) -> Array:
    """Against and in favour, in two rows. Of several baselines, each is the worst.

    With `type_one`, each design has its threshold calibrated to that error.
    """

    def both(design: Design) -> Array:
        asked = question if type_one is None else calibrated(design, question, type_one)
        return both_biases(design, asked)

    first = designs[0]
    if counting(first) and len(designs) > 1:
        sizes = {k: np.array([d.statistics[k] for d in designs]) for k in first.statistics}
        return both(replace(first, **sizes))
    return np.transpose([both(design).reshape(2, -1).max(axis=1) for design in designs])


@dataclass(frozen=True)
class Sizes:
    """A design at every size from `least`, with the biases of those that have been tried."""

    build: Callable[[int], Design]
    least: int
    question: Question
    type_one: float | None
    known: dict[int, Array] = field(default_factory=dict)

    def biases(self, *sizes: int) -> Array:
        """A row for each size."""
        if new := [n for n in sizes if n not in self.known]:
            found = biases_of([self.build(n) for n in new], self.question, self.type_one)
            self.known.update(zip(new, found.T, strict=True))
        return np.array([self.known[n] for n in sizes])

    def at(self, n: int) -> Array:
        """A size whose biases cannot be computed counts as one that misses the targets."""
        with suppress(ArithmeticError):
            return np.asarray(self.biases(n)[0])
        return np.ones(2)

    def misses(self, n: int, targets: Array) -> bool:
        return bool((self.at(n) > targets).any())

    def step(self, n: int) -> int | None:
        """How far apart the teeth of the saw are looked for, or None if the data are no counts."""
        counts = expected_count(self.build(n), self.question)
        if counts is None:
            return None
        return max(1, int(STEP * n / counts)) if counts else 1

    @property
    def is_one_count(self) -> bool:
        """Whether many sizes can be tried at once."""
        return counting(self.build(self.least)) is not None


def find(sizes: Sizes, targets: Array) -> tuple[int, int, int]:
    """The size to plan for, the smallest that meets both targets, and the largest checked.

    A bias that falls with the size must keep its target from n on. The type I error of an interval
    does not fall, so it need hold only at n itself.
    """
    falling = targets
    if isinstance(sizes.question.hypothesis, Interval):
        targets = np.minimum(targets * (1 + SLACK), 1)
        falling = np.array([targets[0], 1.0])
    n, checked_to = _holding_from(sizes, falling)
    if sizes.misses(n, targets):
        n = _within_type_one(sizes, targets, n)
    return n, _smallest(sizes, targets, falling, n), max(n, checked_to)


def _holding_from(sizes: Sizes, targets: Array) -> tuple[int, int]:
    """The first size after which none tried misses a target, and the last tried."""
    failing, passing = _bracket(sizes, targets)
    n, seen = _least_passing(sizes, targets, failing, passing), 0
    if (step := sizes.step(n)) is None:
        return n, passing
    while (later := _sizes_after(n, step, sizes.is_one_count))[-1] > seen:
        seen, later = later[-1], [each for each in later if each > seen]
        missed = np.extract((sizes.biases(*later) > targets).any(axis=1), later)
        if missed.size:
            last = int(missed[-1])
            beyond = (each for each in later if each > last)
            passing = next(beyond, None) or _first_passing(sizes, targets, last, step)
            n = _least_passing(sizes, targets, last, passing)
    return n, seen


def _within_type_one(sizes: Sizes, targets: Array, powered: int) -> int:
    """The first size that has the power and also keeps the type I error."""
    limit, step, nearby = sizes.question.limit_of_type_one, sizes.step(powered), [powered]
    if step and limit < 2 * targets[1]:  # a tooth of the saw may serve
        nearby += [powered + step * k for k in range(1, NEARBY + 1)]
        nearby += _sizes_after(powered, step, True) if sizes.is_one_count else []
        if n := _first_meeting(sizes, targets, sorted(set(nearby))):
            return n
    if limit * (1 + SLACK) ** 2 < targets[1]:  # the prior's pull fades as the size grows
        n = _least_passing(sizes, targets, *_bracket(sizes, targets, powered))
        earlier = range(max(powered, n - NEARBY * (step or 0)), n, step or 1)
        return _first_meeting(sizes, targets, list(earlier)) or n
    errors = sizes.biases(*nearby)[:, 1]
    tried = f"{errors[0]:.4g} there"
    if len(nearby) > 1:
        tried = f"at least {errors.min():.4g} from there to {max(nearby):,}"
    raise ArithmeticError(
        f"the power needs a size of {powered:,}, but the type I error is {tried}, and tends to "
        f"{limit:.3g} as the size grows. Only another threshold helps: {_ASK_FOR_AUTO}"
    )


def _first_meeting(sizes: Sizes, targets: Array, candidates: list[int]) -> int | None:
    if sizes.is_one_count and candidates:
        sizes.biases(*candidates)
    return next((n for n in candidates if not sizes.misses(n, targets)), None)


def _smallest(sizes: Sizes, targets: Array, falling: Array, n: int) -> int:
    """The least size that meets both targets, among the teeth of the saw below n."""
    if (step := sizes.step(n)) is None:
        return n
    below = range(n - step, max(sizes.least - 1, n - WINDOW * step), -step)
    if sizes.is_one_count:
        return _first_meeting(sizes, targets, list(reversed(below))) or n
    smallest, misses = n, 0
    for each in below[:NEARBY]:
        misses = misses + 1 if sizes.misses(each, falling) else 0
        smallest = smallest if sizes.misses(each, targets) else each
        if misses == 5:
            break
    return smallest


def _sizes_after(n: int, step: int, every_one: bool) -> list[int]:
    """The sizes at which to look for another tooth of the saw: all, or some that start dense."""
    if every_one:
        steps = np.arange(1, min(max(n // step, 50), WINDOW) + 1)
    else:
        shares = np.linspace(0, 1, NEARBY + 1)[1:] ** 2
        steps = np.unique(np.ceil(max(n // step // 6, 12) * shares))
    return [step * (n // step + int(k)) for k in steps]


def _bracket(sizes: Sizes, targets: Array, start: int | None = None) -> tuple[int, int]:
    """A size that misses the targets, and a larger one that meets them."""
    is_value = not isinstance(sizes.question.hypothesis, Interval)
    failing, last, n = sizes.least - 1, start or 4, start or 4
    while n <= LARGEST:
        try:
            missed = sizes.misses(n, targets)
        except TooLargeError as error:
            if n <= 2 * last:
                raise ArithmeticError(
                    f"a size of {last:,} is not enough, and beyond it {error}"
                ) from None
            n //= 2
            continue
        # A small study may meet a target by never finding evidence, so go on until that is past.
        if not missed and not (is_value and sizes.at(n)[1] > 0.5):
            return failing, n
        failing, last, n = n if missed else failing, n, 4 * n
    found = sizes.biases(last)[0]  # which raises if that was the trouble
    worst = int(np.argmax(found / targets))
    remedies = ["widen the prior", "raise delta"] if is_value else ["raise delta", _ASK_FOR_AUTO]
    raise ArithmeticError(
        f"no size up to {last:,} meets the targets, for the bias {('against', 'in favour')[worst]} "
        f"is still {found[worst]:.2g} there: raise its target, or {remedies[worst]}"
    )


def _first_passing(sizes: Sizes, targets: Array, n: int, step: int) -> int:
    """A size beyond n that meets the targets, by strides that double."""
    while sizes.misses(n + step, targets):
        n, step = n + step, 2 * step
    return n + step


def _least_passing(sizes: Sizes, targets: Array, failing: int, passing: int) -> int:
    """A size that meets the targets although the one before does not, by the secant method."""
    asked = targets < 1

    def excess(n: int) -> float:
        """Above 0 if a target is missed, on a scale that is nearly linear in log n."""
        each = np.log(np.log(targets / 2) / np.log(sizes.at(n) / 2 + 1e-300))
        return float(np.max(each[asked], initial=-700))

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
