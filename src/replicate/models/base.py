"""What models share. A model is the distribution of a statistic T, given θ and under a prior."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from replicate import arguments
from replicate._numerics.arrays import Real, exp, plain, quiet
from replicate._numerics.coordinates import Coordinate, coordinate_for
from replicate._numerics.families import Gaussian
from replicate._numerics.levels import Curve
from replicate._numerics.measures import Measure
from replicate._numerics.values import Value
from replicate.distributions import priors
from replicate.distributions.base import Distribution
from replicate.distributions.compound import Compound
from replicate.distributions.external import wrap
from replicate.distributions.mixture import Mixture
from replicate.inference import bayes, conflict
from replicate.inference.belief import Belief
from replicate.inference.conflict import Check, Checks
from replicate.models.scanning import scan
from replicate.planning.bias import Bias, measure_bias
from replicate.robustness.spread import widen


class BaseModel(Value, ABC):
    """The interface through which the report, the plots and the command know a model."""

    parameters: ClassVar[tuple[str, ...]] = ()
    """The choices for `update(prior, parameter=...)`, if it has any."""

    @abstractmethod
    def update(self, prior: object) -> Belief:
        """What the data say under a prior."""

    @abstractmethod
    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        """The log of `marginal_ratio`."""

    def marginal_ratio(self, prior: object, q: object) -> Real:
        """m_Q(x)/m(x): how many times as probable the data are under q as under the prior."""
        return exp(self.log_marginal_ratio(prior, q), "marginal_ratio")

    def check_prior(self, prior: object, *, invariant: bool = False) -> Check | Checks:
        """Not available: a likelihood alone predicts no other data. See `check_draws`."""
        raise ArithmeticError(_NO_PREDICTIVE)

    def predictive_of(self, prior: object, part: str | None) -> Distribution:
        """The predictive distribution of the statistic that checks one part of the prior."""
        raise ArithmeticError(_NO_PREDICTIVE)

    def widened(self, prior: object, factor: float, part: str | None) -> object:
        """The prior with the spread of one part multiplied by a factor: see `Widening`."""
        raise ArithmeticError("a prior on finitely many values has no width to change")

    def describe(self) -> str:
        """The data in words."""
        listed = ", ".join(f"{name}={value:.10g}" for name, value in self.statistics.items())
        return f"{type(self).__name__}({listed})"

    @property
    def statistics(self) -> dict[str, float]:
        """The numbers that summarise the data, by name."""
        given = {f.name: getattr(self, f.name) for f in fields(self)} if is_dataclass(self) else {}
        return {name: each for name, each in given.items() if isinstance(each, (int, float))}


_NO_PREDICTIVE = (
    "a likelihood alone does not say what other data the prior predicts, so simulate them and use "
    "check_draws"
)


class OneParameterModel(BaseModel):
    """A likelihood for one real parameter θ, under any continuous prior."""

    parameter: ClassVar[str] = "the parameter"
    support: tuple[float, float] = (-np.inf, np.inf)

    @quiet
    def update(self, prior: object) -> Belief:
        """What the data say under a prior.

        Parameters
        ----------
        prior : distribution
            Any continuous SciPy distribution within the parameter space, or a `Mixture`.

        Returns
        -------
        Belief
        """
        prior = priors.read(prior, self.support)
        coordinate = self._coordinate(prior)
        likelihood = self._likelihood(coordinate, prior.on(coordinate))
        return Belief(
            self, self.parameter, prior, coordinate, likelihood, prior
        ).require_posterior()

    @quiet
    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        """The log of `marginal_ratio`."""
        belief = self.update(prior)
        rival = priors.read(q, self.support, "q").on(belief.coordinate)
        return plain(bayes.update(rival, belief.likelihood)[1] - belief.log_marginal)

    @quiet
    def widened(self, prior: object, factor: float, part: str | None) -> Distribution:
        """The prior with its spread multiplied by a factor: see `Widening`."""
        return widen(priors.read(prior, self.support), self.support, factor)

    def _coordinate(self, prior: Distribution | None) -> Coordinate:
        return coordinate_for(*self.support)

    @abstractmethod
    def _likelihood(self, coordinate: Coordinate, prior: Measure) -> Curve:
        """The log likelihood, less any constant. The prior says where to look closely."""


class SamplingModel(OneParameterModel):
    """The base class for a model of your own, given by the distribution of a statistic T.

    Write a frozen dataclass with `observed` and `sampling`. Beliefs, the check for conflict, both
    contaminations, the report and the plots follow, under any prior.

    Attributes
    ----------
    observed : float
        T(x), the value of the statistic for the data: a field or a property.
    parameter, statistic : str
        θ and T in words, such as "the correlation".
    support : (float, float)
        The values that θ can take. By default, the whole line.
    """

    statistic: ClassVar[str] = "the statistic"
    broadcasts: ClassVar[bool] = False
    """Whether its size may be an array, under any prior."""
    _linear_in_data: ClassVar[bool] = False

    if TYPE_CHECKING:  # at run time a property here would keep a subclass from making it a field

        @property
        def observed(self) -> Real: ...

    @abstractmethod
    def sampling(self, theta: ArrayLike, /) -> object:
        """The distribution of T given θ, which may be an array: one of SciPy's will do."""

    @quiet
    def predictive(self, prior: object) -> Distribution:
        """The prior predictive: the distribution of T when θ is drawn from the prior."""
        return self._mixed_predictive(priors.read(prior, self.support))

    @quiet
    def check_prior(self, prior: object, *, invariant: bool = False) -> Check:
        """Check whether the prior conflicts with the data.

        Parameters
        ----------
        prior : distribution
            Any continuous SciPy distribution within the parameter space, or a `Mixture`.
        invariant : bool
            Ask for the check that does not depend on the scale of the statistic (Section 5). For
            a sample mean or a count that is the same check, and other models refuse it.

        Returns
        -------
        Check
            The tail probability (8) of the statistic, and the worst case (9).
        """
        t, predictive = self.observed, self.predictive(prior)
        if invariant and not (self._linear_in_data or predictive.discrete):
            raise ArithmeticError(
                f"the invariant check is not known for {self.statistic}: leave out invariant=True"
            )
        log_worst = conflict.log_worst_case(self._given(self.mle), predictive, t)
        log_tail = conflict.log_tail_probability(predictive, t)
        return Check(self.statistic, t, predictive, log_tail, log_worst)

    @quiet
    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        """The log of `marginal_ratio`, by (10)."""
        rival = self._mixed_predictive(priors.read(q, self.support, "q"))
        return conflict.log_marginal_ratio(rival, self.predictive(prior), self.observed)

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
        return measure_bias(self, priors.read(prior, self.support), hypothesis, delta, cutoff)

    @classmethod
    def of_size(cls, n: int) -> "SamplingModel":
        """The design with n observations and no data."""
        build: Callable[..., SamplingModel] = cls
        return build(n=n)

    def predictive_of(self, prior: object, part: str | None) -> Distribution:
        """The same as `predictive`, since the prior has one part."""
        return self.predictive(prior)

    @property
    @quiet
    def mle(self) -> Real:
        """The maximum likelihood estimate of θ."""
        coordinate = self._coordinate(None)
        likelihood = self._likelihood(coordinate, Gaussian(0.0, 1.0))
        peak = likelihood.turns[np.argmax(likelihood(likelihood.turns))]
        return plain(coordinate.back(np.clip(peak, *coordinate.resolved)))

    def _predictive(self, prior: Distribution) -> Distribution:
        """By quadrature, unless a model has a closed form for this prior."""
        return Compound(self, prior, self._coordinate(None))

    def _mixed_predictive(self, prior: Distribution) -> Distribution:
        if isinstance(prior, Mixture):
            return Mixture([self._mixed_predictive(p) for p in prior.components], prior.weights)
        return self._predictive(prior)

    def _likelihood(self, coordinate: Coordinate, prior: Measure) -> Curve:
        arguments.single(self.statistic, self.observed)
        return scan(self._log_likelihood, coordinate, prior)

    def _log_likelihood(self, theta: Real) -> Real:
        return self._given(theta).logpdf(self.observed)

    def _given(self, theta: Real) -> Distribution:
        return wrap(self.sampling(theta), "sampling(θ)")

    def _data(self, name: str) -> Real:
        """A statistic, which a design does not have."""
        value: Real | None = getattr(self, name)
        if value is None:
            raise ValueError(f"{name}=None, so this is a design without data: give {name}")
        return value

    def _theta(self, theta: ArrayLike) -> Real:
        low, high = self.support
        return arguments.within("theta", theta, low, high, f"give a value from {low:g} to {high:g}")
