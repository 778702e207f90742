"""What a belief is made of, on the coordinate where the rest of the library works with it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from replicate._numerics.arrays import Real, quiet
from replicate._numerics.coordinates import Coordinate
from replicate._numerics.levels import Curve
from replicate._numerics.measures import Measure
from replicate._numerics.values import Value
from replicate.distributions.base import Distribution
from replicate.inference import bayes, hypotheses
from replicate.inference.interfaces import AnyModel, Nuisance

B = TypeVar("B")


@dataclass(frozen=True, eq=False, repr=False)
class Ingredients(Value, Generic[B]):
    """A prior, a likelihood, their posterior, and the model that makes more beliefs of type B."""

    model: AnyModel[B] | None
    parameter: str
    prior: Distribution
    coordinate: Coordinate
    likelihood: Curve
    """log m(x|ψ) on the coordinate, less any constant."""
    model_prior: object = None
    """The prior as the model takes it, unless a contamination has left the model's family."""
    nuisance: Nuisance[B] | None = None
    known_update: tuple[Measure, Real] | None = None
    """The posterior and log m(x), if the model has them in closed form."""

    @quiet
    def __post_init__(self) -> None:
        self.log_marginal  # noqa: B018 (so that a failure shows at once)

    @cached_property
    def prior_measure(self) -> Measure:
        return self.prior.on(self.coordinate)

    @property
    def posterior_measure(self) -> Measure:
        return self._update[0]

    @property
    def log_marginal(self) -> Real:
        """log m(x), less the same constant as `likelihood`."""
        return self._update[1]

    def under(self, prior: Distribution) -> Self:
        """The belief under another marginal prior of ψ."""
        whole = prior if self.model_prior is self.prior else None
        return replace(self, prior=prior, model_prior=whole, nuisance=None, known_update=None)

    def source(self) -> tuple[AnyModel[B], object]:
        """The model and its prior."""
        if self.model is None:
            raise ArithmeticError("draws do not say what other data or another prior would give")
        if self.model_prior is None:
            raise ArithmeticError("the model does not take this contaminated prior as its own")
        return self.model, self.model_prior

    def refit(self, prior: object) -> B:
        """The belief about the same parameter under another prior of the model."""
        return self.source()[0].update(prior, *self.choice)

    @property
    def choice(self) -> list[str]:
        """The argument that picks this parameter, if the model has several."""
        return [name for name in self.source()[0].parameters if self.parameter == f"the {name}"]

    def locate(self, values: ArrayLike) -> Real:
        """The coordinates of values at which the likelihood is known."""
        values = hypotheses.in_space(self.coordinate, values)
        u = self.coordinate.forward(values)
        if not np.all(known := self.likelihood.is_known(u)):
            raise ArithmeticError(
                f"there is no ratio at value={np.extract(np.logical_not(known), values)[0]:g}: "
                f"{self.likelihood.why_unknown}"
            )
        return u

    def locate_hypothesis(self, values: ArrayLike) -> Real:
        """The same, for values that the prior must allow."""
        u = self.locate(values)
        hypotheses.require_allowed(self.coordinate, self.prior_measure.support, u)
        return u

    def require_single(self, task: str) -> None:
        if np.ndim(self.log_marginal):
            raise ValueError(
                f"{task} needs one data set and one prior, but this belief holds an array of "
                f"shape {np.shape(self.log_marginal)}: update on one at a time"
            )

    def require_posterior(self) -> Self:
        bayes.require_possible(self.log_marginal)
        return self

    @cached_property
    def _update(self) -> tuple[Measure, Real]:
        return self.known_update or bayes.update(self.prior_measure, self.likelihood)
