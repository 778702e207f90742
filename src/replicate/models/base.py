"""What models share."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NoReturn

from replicate import priors
from replicate.belief import Belief, require_possible
from replicate.numerics.arrays import Real, exp, plain, quiet
from replicate.numerics.scales import Scale


def marginal_ratio(log_ratio: Real) -> Real:
    return exp(log_ratio, "marginal_ratio")


def refuse_check() -> NoReturn:
    raise ArithmeticError(
        "a likelihood alone does not say what other data the prior predicts, so simulate them "
        "and use check_draws"
    )


class OneParameterModel(ABC):
    """A model that is fully described by a scale and a log likelihood on it."""

    parameter: ClassVar[str]

    @abstractmethod
    def _scale(self, prior: Any) -> Scale:
        """The coordinate to work on, given the user's prior."""

    @abstractmethod
    def _likelihood(self, scale: Any, prior: Any) -> Any:
        """The log likelihood as a curve on that coordinate, given the prior on it."""

    @quiet
    def update(self, prior: Any) -> Belief:
        """What the data say under a prior, which is any continuous SciPy distribution."""
        scale = self._scale(prior)
        prior = priors.read(prior, scale)
        return Belief.from_likelihood(self.parameter, scale, prior, self._likelihood(scale, prior))

    @quiet
    def log_marginal_ratio(self, prior: Any, q: Any) -> Real:
        scale = self._scale(None)
        prior, q = priors.read(prior, scale), priors.read(q, scale, "q")
        likelihood = self._likelihood(scale, prior)
        return plain(q.log_mean(likelihood) - require_possible(prior.log_mean(likelihood)))

    def marginal_ratio(self, prior: Any, q: Any) -> Real:
        """m_Q(x)/m(x): how much more probable the data are under q than under the prior."""
        return marginal_ratio(self.log_marginal_ratio(prior, q))
