"""The evidence as the prior gets wider or narrower, and the nearest width that ends a conflict."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from replicate.core import arguments
from replicate.core.display import from_log
from replicate.core.distributions import priors
from replicate.core.inference import hypotheses
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import THRESHOLD, Check, is_conflict
from replicate.core.inference.decision import DIRECTION, Bar
from replicate.core.inference.model import BaseModel, belief_of
from replicate.core.inference.parts import WHOLE, Part
from replicate.core.inference.ratio import Ratio
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array, Real, blockwise, exp, plain, quiet
from replicate.core.numerics.values import Value
from replicate.core.robustness.informativity import degree
from replicate.core.robustness.search import FARTHEST, RUNGS, BothWays, Search

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The factors that a repair tries. A count's tail probability is saw-toothed, and so needs more.
_FOR_COUNTS = list(2.0 ** np.r_[np.arange(0.5, 4, 0.5), 4:11, 15, 25, 50][:, None])
_FOR_MEASUREMENTS = list(2.0 ** np.array([0.5, 1, 2, 4, 6, 8, 10, 15, 25, 50])[:, None])


@dataclass(frozen=True, eq=False, init=False)
class Widening(Value):
    """A prior and its wider and narrower relatives: a factor c multiplies its spread.

    That is the scale of a normal, t, Cauchy or half of one. A beta's shapes, or a gamma's shape and
    rate, are divided by c², which keeps the mean. Each part of a mixture is widened.

    Parameters
    ----------
    model : model or Belief
        A model with data. A belief, even one from draws, has its prior already.
    base : prior
        The prior at factor 1. It must be continuous.
    parameter : {"mean", "variance"}, optional
        For the location-scale model, the one to assess. By default, the mean.
    part : str, optional
        The part of the prior to widen: "mean" or "variance", by default the one assessed; or for
        two groups "first", "second" or by default "both".

    Examples
    --------
    >>> family = rb.Widening(rb.TTest(n=30, n2=30, t=1.9153), stats.cauchy(0, 0.5**0.5))
    >>> family.ratio(0, [1, 2]).round(3)
    array([0.834, 1.285])
    >>> round(family.tipping_point(0), 3)
    1.398
    """

    belief: Belief
    part: Part

    @quiet
    def __init__(
        self,
        model: BaseModel | Belief,
        base: object = None,
        parameter: str | None = None,
        part: str | Part | None = None,
    ) -> None:
        belief = belief_of(model, base, parameter)
        belief.u_ratio.require_single("widening")
        parts = belief.parts_to_widen
        default = belief.model.main_part(belief.choice) if belief.model else WHOLE
        chosen = Part.named(part) if isinstance(part, str) else part or default
        if chosen not in (default, *parts):
            known = ", ".join(each.name for each in parts)
            raise ValueError(f"part={part!r} is unknown: give one of {known}")
        arguments.store(self, belief=belief, part=chosen)
        self.widened_prior(1.0)

    def prior(self, factor: float) -> object:
        """The prior that is `factor` times as wide: a frozen SciPy distribution, if it can be."""
        return priors.exported(self.widened_prior(arguments.single("factor", _factors(factor))))

    @quiet
    def log_ratio(self, value: float | Interval, factors: ArrayLike) -> Real:
        """The log of `ratio`."""
        widths, value = _factors(factors), self._read(value)
        if self.belief.model is None:
            self.belief.log_ratio(value)  # which refuses one that the draws can only bound
        return self._margin_at_most(value, DIRECTION, widths)

    def _margin_at_most(self, value: float | Interval, bar: Bar, widths: Real) -> Real:
        """The log ratio at each width, less that at the bar. Draws may give only a bound."""

        def together(factors: Array) -> Real:
            log_ratio, log_before = self.belief.u_ratio.at_widths(value, factors)
            return log_ratio - bar.log_ratio(log_before)

        def refitted(factor: float) -> Real:
            if (value, factor) not in self._known_ratios:
                ratio = self.belief.refit(self.widened_prior(factor)).u_ratio
                self._known_ratios[value, factor] = ratio, ratio.of_hypothesis(value)
            return _margin(*self._known_ratios[value, factor], value, bar)

        if self.part == WHOLE:
            self.widened_prior(float(np.max(widths, initial=1)))  # it must stay within the space
            return plain(blockwise(together, widths, block=256))
        return plain(np.vectorize(refitted, otypes="d")(widths))

    def ratio(self, value: float | Interval, factors: ArrayLike) -> Real:
        """The relative belief ratio of the hypothesis `value`, under the prior at each factor."""
        return exp(self.log_ratio(value, factors), "ratio")

    def tipping_point(
        self, value: float | Interval, cutoff: float = 1.0, probability: float | None = None
    ) -> float | None:
        """The factor nearest 1 at which the evidence about `value` changes direction.

        It is None if there is none from 1/1000 to 1000, or as far as the family reaches. For "no
        difference" a beta or a gamma reaches only until a shape is 1, since beyond that it has a
        pole. If draws cannot follow the prior so far, an `ArithmeticError` says how far they did.

        Parameters
        ----------
        value : float or Interval
            The hypothesis.
        cutoff : float
            The Bayes factor in its favour that is to be crossed, as in a plan.
        probability : float, optional
            For an `Interval`, the posterior probability that is to be crossed instead.
        """
        found = self.search(value, Bar.read(value, cutoff, probability))
        if found.factor is None and found.obstacle and self.belief.model is None:
            raise ArithmeticError(found.describe())
        return found.factor

    @quiet
    def repair(self, threshold: float = THRESHOLD) -> "Repair":
        """The nearest width at which this part of the prior no longer conflicts with the data.

        It may be narrower, since a vague prior can conflict by piling its weight at the extremes.

        Parameters
        ----------
        threshold : float
            A tail probability at or below it is a conflict.

        Returns
        -------
        Repair
            Its factor is 1 if there is no conflict.

        Raises
        ------
        ArithmeticError
            If no factor will do.

        Examples
        --------
        >>> repair = rb.Widening(rb.NormalLocation(20, 4.0867, sd=1), stats.norm(0.5, 1)).repair()
        >>> round(repair.factor, 3), round(repair.degree, 3)
        (1.816, 0.991)
        """
        limit, best = np.log(arguments.share("threshold", threshold)), [-np.inf]

        def margin(factor: Real) -> Real:
            best.append(self.log_tail_probability(np.asarray(factor).item(), self.part))
            return best[-1] - float(limit) - 1e-9

        found = Search(1, 1, 1)
        if margin(1) < 0:
            of_counts = any(check.discrete for check in self.belief.checks.values())
            found = BothWays.along(margin, _FOR_COUNTS if of_counts else _FOR_MEASUREMENTS).nearest(
                self._why_not, np.inf
            )
        if found.factor is None:
            raise ArithmeticError(
                f"no prior from {found.narrowest:.2g} to {found.widest:.2g} times as wide is free "
                f"of conflict (the tail probability reaches {from_log(max(best), 2)} at most): "
                "move its centre or its limits, or mix in a prior that allows these data"
            )
        return Repair(float(found.factor), self.prior(found.factor), self, threshold)

    def plot(self, ax: "Axes | None" = None, value: float | Interval | None = None) -> "Axes":
        """Draw the ratio at `value`, by default the estimate, against the prior's width."""
        from replicate.plots import plot_widening

        return plot_widening(self, ax, value)

    @quiet
    def search(
        self,
        value: float | Interval,
        bar: Bar = DIRECTION,
        reach: float = FARTHEST,
        digits: int = 10,
    ) -> Search:
        """Look for the width at which the evidence crosses a bar, from 1/reach to reach."""
        value, ratio = self._read(value), self.belief.u_ratio
        if abs(start := _margin(ratio, ratio.of_hypothesis(value), value, bar)) < 1e-12:
            return Search(1.0, 1.0, 1.0)
        return self.walks(value, start, bar).nearest(self._why_not, reach, digits)

    def walks(self, value: float | Interval, start: float, bar: Bar = DIRECTION) -> BothWays:
        """Those that look for where the margin over the bar loses the sign of `start`.

        A ratio that only tends to 1, as at the centre of a shrinking prior, has not lost it.
        """
        noise = self.belief.u_ratio.neutral if bar == DIRECTION else 0.0

        def reversal(factors: Real) -> Real:
            return -float(np.sign(start)) * self._margin_at_most(value, bar, factors) - noise

        return BothWays.along(reversal, RUNGS, self.widest(value))

    def widest(self, value: float | Interval) -> float:
        """The factor beyond which the prior would have a pole that decides the evidence."""
        if self.belief.model is None:
            return np.inf
        model, prior = self.belief.source()
        return model.widest(prior, self.part, value)

    def _read(self, value: float | Interval) -> float | Interval:
        if isinstance(value, Interval):
            return value
        return arguments.single("value", self.belief.in_space(hypotheses.points(value)))

    def _why_not(self, factor: float, error: Exception) -> str:
        """Why the prior at this factor gave an error in place of an answer."""
        try:
            self.widened_prior(factor)
        except ValueError:
            return "is beyond the range of its family"
        if isinstance(error, ValueError):
            return "rules out the hypothesis or its opposite"
        if self.belief.model is None:
            return "is further than the draws can follow"
        return f"has no answer ({str(error).partition('. ')[0]})"

    def widened_prior(self, factor: float) -> object:
        """`prior`, as the model takes it."""
        if self.belief.model is None:
            return self.belief.u_ratio.widened_prior(factor)
        model, prior = self.belief.source()
        return model.widened(prior, factor, self.part)

    @quiet
    def log_tail_probability(self, factor: float, part: Part = WHOLE) -> float:
        """The least log tail probability at this factor, of one part of the prior or of all."""
        if factor not in self._known_checks:
            model, unchanged = self.belief.source()[0], self.belief.checks
            changed = {} if factor == 1 else model.check_part(self.widened_prior(factor), self.part)
            self._known_checks[factor] = unchanged | changed
        checks = self._known_checks[factor]
        return min(
            float(checks[each].log_tail_probability) for each in checks if part.includes(each)
        )

    def conflicts(self, factor: float, threshold: float, part: Part = WHOLE) -> bool:
        """Whether the prior at this factor conflicts with the data, in one part or in any."""
        return bool(is_conflict(self.log_tail_probability(factor, part), threshold))

    @cached_property
    def _known_checks(self) -> dict[float, dict[Part, Check]]:
        """The checks by factor, which the searches, the repair and the figure share."""
        return {}

    @cached_property
    def _known_ratios(self) -> dict[tuple[float | Interval, float], tuple[Ratio, float]]:
        return {}


@dataclass(frozen=True, eq=False)
class Repair(Value):
    """The nearest width of a prior that ends its conflict with the data.

    Attributes
    ----------
    factor : float
        How many times as wide it is.
    prior
        The widened prior.
    """

    factor: float
    prior: object = field(compare=False)
    family: Widening = field(repr=False)
    threshold: float = field(repr=False)

    @property
    def degree(self) -> float:
        """Its degree of weak informativity, relative to the original: see `weak_informativity`."""
        model, base = self.family.belief.source()
        return degree(model, base, self.prior, self.threshold, self.family.part)

    def __repr__(self) -> str:
        return f"Repair(factor={self.factor:.4g}, prior={priors.label(self.prior)})"


def _margin(ratio: Ratio, log_ratio: float, value: float | Interval, bar: Bar) -> float:
    """A hypothesis's log ratio, less that at which it would just reach the bar."""
    log_before: Real = -np.inf
    if isinstance(value, Interval) and bar != DIRECTION:
        log_before = ratio.log_prior_probability(value)
    return log_ratio - float(bar.log_ratio(log_before))


def _factors(factors: ArrayLike) -> Real:
    return arguments.within("factor", factors, 1e-15, 2e15, "give a number from 1e-15 to 1e15")
