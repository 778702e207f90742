"""What models share. A model is the distribution of a statistic T, given θ and under a prior."""

from abc import abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from replicate import formulas
from replicate.core import arguments
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.compound import Predictive
from replicate.core.distributions.external import wrap
from replicate.core.distributions.families import Normal
from replicate.core.distributions.mixture import Mixture
from replicate.core.distributions.tabulated import on
from replicate.core.inference import bayes
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check
from replicate.core.inference.design import Design
from replicate.core.inference.model import BaseModel
from replicate.core.inference.parts import Part
from replicate.core.inference.ratio import Ratio
from replicate.core.models.scanning import scan
from replicate.core.numerics.arrays import Real, plain, quiet
from replicate.core.numerics.coordinates import Coordinate, coordinate_for
from replicate.core.numerics.curves import Curve


class OneParameterModel(BaseModel):
    """A likelihood for one real parameter θ, under any continuous prior."""

    parameter: str = "the parameter"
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
        ratio = self._ratio(prior)
        ratio.require_posterior()
        return Belief(self, self.parameter, ratio, prior)

    @quiet
    def widened(self, prior: object, factor: float, part: Part) -> Distribution:
        """The prior with its spread multiplied by a factor: see `Widening`."""
        return priors.read(priors.read(prior, self.support).widened(factor), self.support)

    @abstractmethod
    def _ratio(self, prior: Distribution) -> Ratio: ...


class SamplingModel(OneParameterModel, Design):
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

    statistic: str = "the statistic"
    _linear_in_data: ClassVar[bool] = False
    """Whether T is linear in the data, so that its check is already the invariant one."""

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
        t, predictive = self.observed, self._mixed_predictive(priors.read(prior, self.support))
        if invariant and not (self._linear_in_data or predictive.discrete):
            raise ArithmeticError(
                f"the invariant check is not known for {self.statistic}: leave out invariant=True"
            )
        log_worst = plain(formulas.log_worst_case(self.distribution_given(self.mle), predictive, t))
        log_tail = plain(predictive.log_probability_no_denser(t))
        return Check(self.statistic, t, predictive, log_tail, log_worst)

    @quiet
    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        """The log of `marginal_ratio`, by (10)."""
        rival = self._mixed_predictive(priors.read(q, self.support, "q"))
        return plain(formulas.log_marginal_ratio(rival, self.predictive(prior), self.observed))

    def predictive_of(self, prior: object, part: Part) -> Distribution:
        """The same as `predictive`, since the prior has one part."""
        return self.predictive(prior)

    @property
    @quiet
    def mle(self) -> Real:
        """The maximum likelihood estimate of θ."""
        coordinate = self.coordinate_under(None)
        likelihood = self._likelihood(coordinate, Normal(0.0, 1.0, coordinate))
        peak = likelihood.turns[np.argmax(likelihood(likelihood.turns))]
        return plain(coordinate.back(np.clip(peak, *coordinate.resolved)))

    def _predictive(self, prior: Distribution) -> Distribution:
        """The predictive under a prior that is no mixture. A model may have a closed form."""
        return Predictive(on(self.coordinate_under(None), prior), self)

    def _mixed_predictive(self, prior: Distribution) -> Distribution:
        if isinstance(prior, Mixture):
            return prior.with_components(
                [self._mixed_predictive(part) for part in prior.components]
            )
        return self._predictive(prior)

    def _ratio(self, prior: Distribution) -> Ratio:
        return SamplingRatio(self, prior)

    def coordinate_under(self, prior: Distribution | None) -> Coordinate:
        """The coordinate on which to find the posterior under this prior."""
        return coordinate_for(*self.support)

    def _likelihood(self, coordinate: Coordinate, prior: Distribution) -> Curve:
        """The log likelihood, less any constant. The prior says where to look closely."""
        arguments.single(self.statistic, self.observed)
        return scan(self._log_likelihood, coordinate, prior)

    def _log_likelihood(self, theta: Real) -> Real:
        return self.distribution_given(theta).logpdf(self.observed)

    def distribution_given(self, theta: Real) -> Distribution:
        """`sampling`, as one of the library's own distributions."""
        return wrap(self.sampling(theta), "sampling(θ)")

    def _data(self, name: str) -> Real:
        """The statistic of this name, which must have been given."""
        value: Real | None = getattr(self, name)
        if value is None:
            raise ValueError(f"{name}=None, so this is a design without data: give {name}")
        return value

    def _theta(self, theta: ArrayLike) -> Real:
        low, high = self.support
        return arguments.within("theta", theta, low, high, f"give a value from {low:g} to {high:g}")


class SamplingRatio(Ratio):
    """The ratio of a `SamplingModel`. At a value it is f(t|θ)/m(t), which needs no posterior."""

    def __init__(self, model: SamplingModel, prior: Distribution) -> None:
        self.model, self._prior = model, prior
        self.log_m = model._mixed_predictive(prior).logpdf(model.observed)

    @property
    def stated_prior(self) -> Distribution:
        return self._prior

    @cached_property
    def coordinate(self) -> Coordinate:
        return self.model.coordinate_under(self._prior)

    @cached_property
    def likelihood(self) -> Curve:
        return self.model._likelihood(self.coordinate, self.prior)

    @property
    def shape(self) -> tuple[int, ...]:
        return np.shape(self.log_m)

    def require_posterior(self) -> None:
        bayes.require_possible(self.log_m)

    def at(self, values: Real) -> Real:
        return formulas.log_ratio(self.model._log_likelihood(values), self.log_m)

    def _content(self) -> tuple[object, ...]:
        return self.model, self.stated_prior
