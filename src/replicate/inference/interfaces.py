"""What a belief, and through it the report and the plots, may ask of the model behind it."""

from typing import Any, Protocol, TypeVar

from replicate._numerics.arrays import Function, Real
from replicate.distributions.base import Distribution
from replicate.inference.conflict import Check, Checks

B_co = TypeVar("B_co", covariant=True)


class AnyModel(Protocol[B_co]):
    """Where a method takes a `part`, that is a key of its check's `parts`."""

    @property
    def parameters(self) -> tuple[str, ...]:
        """The choices of a parameter for `update`, if it has any."""

    def update(self, prior: object, /, *args: Any, **kwargs: Any) -> B_co: ...

    def check_prior(self, prior: object, /, *, invariant: bool = False) -> Check | Checks:
        """Raises `ArithmeticError` if the model cannot say what other data the prior predicts."""

    def log_marginal_ratio(self, prior: object, q: object) -> Real: ...

    def predictive_of(self, prior: object, part: str | None) -> Distribution:
        """The predictive distribution of the statistic that checks one part of the prior."""

    def widened(self, prior: object, factor: float, part: str | None) -> object:
        """The prior, with the spread of one part of it multiplied by a factor."""

    def describe(self) -> str:
        """The data in words."""

    @property
    def statistics(self) -> dict[str, float]:
        """The numbers that summarise the data, by name."""


class Nuisance(Protocol[B_co]):
    """What a model with nuisance parameters supplies, so that its whole prior π can be moved."""

    def accepts(self, q: object) -> bool:
        """Whether q is meant as a prior on the whole parameter, and not on ψ alone."""

    def update(self, q: object) -> B_co:
        """The belief under q, on the same coordinate."""

    def log_marginal_ratio(self, q: object) -> float:
        """log m_Q(x)/m(x)."""

    def geometric_mixture(self, q: object, epsilon: float) -> B_co:
        """The belief under the prior proportional to π^(1 − ε) q^ε."""

    def expected_log_quotient(self, q: object) -> tuple[Function, Function]:
        """The prior and the posterior mean of log(q/π) given ψ, less one common constant."""
