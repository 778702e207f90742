"""Bias: how often the evidence about a value ψ₀ would mislead, before there are any data.

As a function of the statistic, RB(ψ₀) = f(t|ψ₀)/m(t) has one peak in each of the library's models,
so the values of t that favour ψ₀ form an interval. Both biases are probabilities of that interval.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from replicate import arguments
from replicate._numerics.arrays import Array, Function, Indices, Real, plain, quiet
from replicate._numerics.curves import TIE
from replicate._numerics.peaks import highest, interval_above
from replicate._numerics.special import log_difference
from replicate._numerics.values import Value, select, shape_of
from replicate.display import number, record
from replicate.distributions import priors
from replicate.distributions.base import Distribution
from replicate.distributions.external import wrap
from replicate.inference import hypotheses
from replicate.inference.model import BaseModel
from replicate.inference.results import Interval

_OUTWARDS = np.r_[0, 4.0 ** np.arange(-5, 5), 1e4, 1e8]


@dataclass(frozen=True, eq=False, repr=False)
class Bias(Value):
    """The chances that a study's evidence about a value ψ₀ points the wrong way.

    Attributes
    ----------
    against : float
        The probability of a ratio at or below the cutoff, when ψ₀ is true.
    in_favour : float
        The largest probability of a ratio at or above the cutoff, over the true values that the
        prior allows at least delta from ψ₀.
    """

    against: Real
    in_favour: Real

    def __repr__(self) -> str:
        return record(self, against=number(self.against, 4), in_favour=number(self.in_favour, 4))


class Design(BaseModel):
    """A model of a statistic, of which questions can be asked before there are any data."""

    support: tuple[float, float]
    broadcasts: ClassVar[bool] = False
    """Whether its size may be an array, under any prior."""

    @abstractmethod
    def sampling(self, theta: ArrayLike, /) -> object: ...

    @abstractmethod
    def predictive(self, prior: object) -> Distribution: ...

    @quiet
    def bias(self, prior: object, hypothesis: float, delta: float, cutoff: float = 1.0) -> Bias:
        """How often the evidence about a value would mislead. It needs no data.

        Parameters
        ----------
        prior : distribution
        hypothesis : float
            The value ψ₀ to be assessed.
        delta : float
            The least difference from ψ₀ that matters.
        cutoff : float
            The ratio that separates evidence against from evidence in favour.

        Returns
        -------
        Bias

        Examples
        --------
        >>> rb.Bernoulli(n=300).bias(stats.beta(2, 8), 0.15, delta=0.07)
        Bias(against=0.06235, in_favour=0.09095)
        """
        return _measure_bias(self, priors.read(prior, self.support), hypothesis, delta, cutoff)

    @classmethod
    def of_size(cls, n: int) -> "Design":
        """The design with n observations and no data."""
        build: Callable[..., Design] = cls
        return build(n=n)


def _measure_bias(
    design: Design, prior: Distribution, hypothesis: object, delta: float, cutoff: float
) -> Bias:
    """Both biases. The design's size may be an array, of which `row` picks entries."""
    value, delta = _read_question(prior, hypothesis, delta)
    log_cutoff = np.log(arguments.single("cutoff", arguments.positive("cutoff", cutoff)))
    shape = shape_of(design)
    rows = np.arange(int(np.prod(shape)))

    def at(row: Indices) -> Design:
        return select(design, shape, row)

    def sampling(theta: Real, row: Indices) -> Distribution:
        return wrap(at(row).sampling(theta), "sampling(θ)")

    predictive = design.predictive(prior)

    truth = sampling(value, rows)
    scale = truth._coordinate  # the search, and so low and high, are on this

    def log_ratio(u: Real, row: Indices) -> Real:
        m, t = at(row).predictive(prior) if shape else predictive, scale.back(u)
        return sampling(value, row).logpdf(t) - m.logpdf(t)

    where = truth._centre, truth._spread, *map(scale.forward, truth.support())
    low, high = interval_above(log_ratio, log_cutoff - TIE, rows, *where, whole=truth.discrete)
    if not shape:
        _require_one_peak(lambda t: log_ratio(t, rows) - log_cutoff, truth, low, high)
    first, last = low, high
    if truth.discrete:  # a count whose ratio is the cutoff belongs to both biases
        ends = np.clip([low + 0.5, high - 0.5], 0, np.minimum(truth.support()[1], 1e15))
        tied = np.asarray(log_ratio(ends, rows) <= log_cutoff + TIE) & (low < high)
        first, last = np.where(tied, ends + np.array([[0.5], [-0.5]]), [low, high])
    against = np.where(
        first < last, truth.cdf(scale.back(first)) + truth.ccdf(scale.back(last)), 1.0
    )

    def log_favour(theta: Array, row: Indices) -> Real:
        given, ends = sampling(theta, row), [scale.back(end[row]) for end in (low, high)]
        from_below = log_difference(given.logcdf(ends[1]), given.logcdf(ends[0]))
        return np.maximum(np.where(low[row] < high[row], from_below, -np.inf), -1e300)

    in_favour = np.full(len(rows), -np.inf)
    for near, far in _alternatives(prior, value, delta):
        thetas = np.clip(
            near + np.sign(far - near) * delta * _OUTWARDS, min(near, far), max(near, far)
        )
        in_favour = np.maximum(in_favour, highest(log_favour, np.unique(thetas), rows))
    return Bias(
        plain(np.minimum(against, 1).reshape(shape)), plain(np.exp(in_favour).reshape(shape))
    )


def _require_one_peak(excess: Function, truth: Distribution, low: Real, high: Real) -> None:
    """Raise if data outside the interval favour ψ₀ too, as they can if the tails are heavy."""
    t = truth._centre + truth._spread * np.sinh(np.linspace(-7, 7, 57))
    t = np.rint(t) if truth.discrete else t
    logs = truth.logpdf(truth._coordinate.back(t))
    t = t[logs > np.max(logs) - 20]
    if np.any(excess(t) * np.where((low < t) & (t < high), 1, -1) < -1e-6):
        raise ArithmeticError(
            "the data that favour the hypothesis do not form one interval under this model, so "
            "the bias cannot be computed: use cutoff=1, or simulate it"
        )


def _read_question(prior: Distribution, hypothesis: object, delta: float) -> tuple[float, float]:
    """The value to assess and the least difference that matters, both checked."""
    if isinstance(hypothesis, Interval):
        raise ValueError(
            f"hypothesis={hypothesis} has no bias of its own: give the value at its centre or its "
            "end, and as delta the distance from it that matters"
        )
    value = hypotheses.in_space(prior._coordinate, hypotheses.points(hypothesis, "hypothesis"))
    hypotheses.require_allowed(value, prior._excludes(prior._coordinate.forward(value)))
    delta = arguments.single("delta", arguments.positive("delta", delta))
    return arguments.single("hypothesis", value), delta


def _alternatives(prior: Distribution, value: float, delta: float) -> list[tuple[float, float]]:
    """The ranges that the prior allows at least delta from the value, as (near end, far end)."""
    coordinate, support, ranges = prior._coordinate, prior._support, []
    for low, high in np.asarray(coordinate.back(np.c_[support.lows, support.highs])):
        ranges += [(max(low, value + delta), high)] * bool(high >= value + delta)
        ranges += [(min(high, value - delta), low)] * bool(low <= value - delta)
    if not ranges:
        raise ValueError(f"delta={delta:g} is too large: the prior allows no value that far away")
    return ranges
