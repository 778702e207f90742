"""The evidence as the prior gets wider or narrower, and the least widening that ends a conflict."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from replicate import arguments
from replicate._numerics.arrays import Array, Real, blockwise, exp, plain, quiet
from replicate._numerics.roots import crossing
from replicate._numerics.values import Value
from replicate.display import from_log
from replicate.distributions import priors
from replicate.distributions.base import Distribution
from replicate.inference import hypotheses
from replicate.inference.belief import Belief
from replicate.inference.model import BaseModel, require_model
from replicate.inference.results import Interval
from replicate.robustness.informativity import weak_informativity
from replicate.robustness.widths import log_ratio_at_widths

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The factors at which the searches look, in the groups that are tried together.
_NEAR = [2.0 ** np.arange(0.5, 2, 0.5), 2.0 ** np.r_[2, 2.5, 3, 4], np.array([32, 100, 320, 1e3])]
_UPWARDS = list(2.0 ** np.r_[np.arange(0.5, 6, 0.5), 6:10, 10:51:2][:, None])


@dataclass(frozen=True, eq=False)
class Widening(Value):
    """A prior and its wider and narrower relatives: a factor c multiplies its spread.

    That is the scale of a normal, t, Cauchy or half of one. A beta's shapes, or a gamma's shape and
    rate, are divided by c², which keeps the mean. Each part of a mixture is widened.

    Parameters
    ----------
    model
        A model with data.
    base : prior
        The prior at factor 1. It must be continuous.
    parameter : {"mean", "variance"}, optional
        For the location-scale model, the one to widen and to assess. By default, the mean.

    Examples
    --------
    >>> family = rb.Widening(rb.TTest(n=30, n2=30, t=1.9153), stats.cauchy(0, 0.5**0.5))
    >>> family.ratio(0, [1, 2]).round(3)
    array([0.834, 1.285])
    >>> round(family.tipping_point(0), 3)
    1.398
    """

    model: BaseModel
    base: object
    parameter: str | None = None

    @quiet
    def __post_init__(self) -> None:
        require_model(self.model)
        if self.parameter and isinstance(self.belief._model_prior, Distribution):
            raise ValueError(f"parameter={self.parameter!r} is not needed here: leave it out")
        self._widened(1.0)
        self.belief._ratio.require_single("widening")

    @cached_property
    def belief(self) -> Belief:
        """The belief at factor 1."""
        chosen = [name for name in self.model.parameters if name == self.parameter]
        return self.model.update(self.base, *chosen)

    def prior(self, factor: float) -> object:
        """The prior that is `factor` times as wide: a frozen SciPy distribution, if it can be."""
        return priors.exported(self._widened(arguments.single("factor", _factors(factor))))

    @quiet
    def log_ratio(self, value: float | Interval, factors: ArrayLike) -> Real:
        """The log of `ratio`."""
        widths = _factors(factors)
        if not isinstance(value, Interval):
            value = arguments.single("value", self.belief._in_space(hypotheses.points(value)))
        if isinstance(self.belief._model_prior, Distribution):
            together = partial(log_ratio_at_widths, self.belief._ratio, value)
            return plain(blockwise(together, widths, block=256))

        def refitted(factor: float) -> Real:
            belief = self.belief._refit(self._widened(factor))
            return (
                belief.log_ratio(value)
                if isinstance(value, Interval)
                else belief._ratio.at_most(value)
            )

        return plain(np.vectorize(refitted, otypes="d")(widths))

    def ratio(self, value: float | Interval, factors: ArrayLike) -> Real:
        """The relative belief ratio of the hypothesis `value`, under the prior at each factor."""
        return exp(self.log_ratio(value, factors), "ratio")

    def tipping_point(self, value: float | Interval) -> float | None:
        """The factor nearest 1 at which the evidence about `value` changes direction.

        It is None if there is none from 1/1000 to 1000, or as far as the family reaches.
        """
        return self.search(value)[0]

    @quiet
    def search(self, value: float | Interval) -> tuple[float | None, float, float]:
        """The tipping point, and the narrowest and the widest factor that the search reached."""
        start = float(self.belief.log_ratio(value))
        if abs(start) < 1e-12:
            return 1.0, 1.0, 1.0

        def reversal(factors: Real) -> Real:
            # A ratio that only tends to 1, as at the centre of a shrinking prior, is no reversal.
            return -float(np.sign(start)) * self.log_ratio(value, factors) - 1e-8

        wider, widest = _first_crossing(reversal, _NEAR)
        nearer = [1 / factors for factors in _NEAR if not wider or factors[0] < 2 * wider]
        narrower, narrowest = _first_crossing(reversal, nearer)
        closest = narrower if narrower and (not wider or narrower * wider > 1) else wider
        return closest, narrowest, widest

    @quiet
    def repair(self, threshold: float = 0.05) -> "Repair":
        """The least widening at which the prior no longer conflicts with the data.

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

        def margin(width: Real) -> Real:
            best.append(self._log_tail(np.asarray(width).item()))
            return best[-1] - float(limit) - 1e-9

        factor, widest = (1.0, 1.0) if margin(1.0) >= 0 else _first_crossing(margin, _UPWARDS)
        if factor is None:
            raise ArithmeticError(
                f"no prior up to {widest:.2g} times as wide is free of conflict (the tail "
                f"probability reaches {from_log(max(best), 2)} at most): move its centre or its "
                "limits, or mix in a wide prior"
            )
        return Repair(factor, self.prior(factor), self, threshold)

    def plot(self, ax: "Axes | None" = None, value: float | Interval | None = None) -> "Axes":
        """Draw the ratio at `value`, by default the estimate, against the prior's width."""
        from replicate.plots import plot_widening

        return plot_widening(self, ax, value)

    def _content(self) -> tuple[object, ...]:
        return self.belief, self.parameter

    def _widened(self, factor: float) -> object:
        return self.model.widened(self.belief._model_prior, factor, self.parameter)

    def _log_tail(self, factor: float) -> float:
        """The log tail probability of the part that is being widened, or the least of several."""
        parts = self.model.check_prior(self._widened(factor)).parts
        own = self.parameter or next(iter(self.model.parameters), "")
        checks = [check for name, check in parts.items() if name.startswith(own)] or parts.values()
        return min(float(check.log_tail_probability) for check in checks)


@dataclass(frozen=True, eq=False)
class Repair(Value):
    """The least widening of a prior that ends its conflict with the data.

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
        model, base, parameter = self.family.model, self.family.base, self.family.parameter
        return weak_informativity(model, base, self.prior, self.threshold, parameter)

    def __repr__(self) -> str:
        return f"Repair(factor={self.factor:.4g}, prior={priors.label(self.prior)})"


def _factors(factors: ArrayLike) -> Real:
    return arguments.within("factor", factors, 1e-15, 2e15, "give a number from 1e-15 to 1e15")


def _first_crossing(
    function: Callable[[Real], Real], ladder: list[Array]
) -> tuple[float | None, float]:
    """The first factor, if any, at which a function that is negative at 1 reaches 0.

    Also how far the search got: it stops short where a prior leaves its family's range, or what can
    be computed. Each entry of the ladder is an array of factors to try together.
    """
    last, seen = 1.0, dict[float, float]()

    def is_climbing() -> bool:
        """Whether the last step rose clearly, as it does all the way to a pole of the prior."""
        heights = list(seen.values())[-2:]
        return len(heights) == 2 and heights[1] > heights[0] + 0.3

    def at_log(x: float) -> Real:
        return seen[x] if x in seen else function(np.exp(x))

    while ladder:
        factors, *ladder = ladder
        try:
            values = np.atleast_1d(function(factors))
        except (ValueError, ArithmeticError):
            if abs(np.log(factors[-1] / last)) < (1e-9 if is_climbing() else 0.01):
                break
            halfway = factors[:-1, None] if len(factors) > 1 else [np.sqrt(last * factors)]
            ladder = [*halfway, factors[-1:]]
            continue
        for factor, value in zip(factors.tolist(), values, strict=True):
            seen[np.log(factor)] = value
            if value >= 0:
                root = crossing(at_log, np.log(last), np.log(factor), 1e-10)
                return float(np.exp(root)), factor
            last = factor
    return None, last
