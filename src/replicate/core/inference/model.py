"""What a belief, and through it the report and the plots, may ask of the model behind it."""

from abc import ABC, abstractmethod
from dataclasses import fields, is_dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Protocol

from replicate.core.distributions.base import Distribution
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check, Checks
from replicate.core.inference.parts import GROUPS, WHOLE, Part
from replicate.core.inference.raw_data import Observations
from replicate.core.numerics.arrays import Function, Real, exp
from replicate.core.numerics.values import Value

if TYPE_CHECKING:
    from replicate.applied.models.spread import ModelCheck

_NO_PREDICTIVE = (
    "a likelihood alone does not say what other data the prior predicts, so simulate them and use "
    "check_draws"
)


class BaseModel(Value, ABC):
    """A model with its data."""

    parameters: ClassVar[tuple[str, ...]] = ()
    """The choices for `update(prior, parameter=...)`, if it has any."""

    raw_data: tuple[Observations, ...] = ()
    """The observations of each group, if it was made by `from_sample`."""

    never_checked = ""
    """What it assumes besides its `assumption`, as a clause."""

    @abstractmethod
    def update(self, prior: object) -> Belief:
        """What the data say under a prior."""

    def update_about(self, parameter: str | None, prior: object) -> Belief:
        """`update`, for one of the `parameters` if the model has several."""
        return self.update(prior)

    @abstractmethod
    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        """The log of `marginal_ratio`."""

    def marginal_ratio(self, prior: object, q: object) -> Real:
        """m_Q(x)/m(x): how many times as probable the data are under q as under the prior."""
        return exp(self.log_marginal_ratio(prior, q), "marginal_ratio")

    @property
    def assumption(self) -> str:
        """What the model assumes about the spread of the data, if raw data could contradict it."""
        return ""

    def check_model(self) -> "ModelCheck | None":
        """Whether the data bear out `assumption`. It is None unless `from_sample` could tell."""
        return self._model_check

    @cached_property
    def _model_check(self) -> "ModelCheck | None":
        from replicate.applied.models.model_check import check

        return check(self)

    def full_name(self, parameter: str) -> str:
        """The name of a parameter with all that an axis's label should say of it."""
        return parameter

    @property
    def group_names(self) -> tuple[str, str]:
        """What two groups are called, if it has two."""
        return GROUPS

    def check_prior(self, prior: object, *, invariant: bool = False) -> Check | Checks:
        """Not available: a likelihood alone predicts no other data. See `check_draws`."""
        raise ArithmeticError(_NO_PREDICTIVE)

    def check_part(self, prior: object, part: Part) -> dict[Part, Check]:
        """At least those checks that a change to one part of the prior can move."""
        return self.check_prior(prior).parts

    def parts_to_widen(self, prior: object) -> list[Part]:
        """The parts of the prior whose widths can each be varied alone."""
        return [Part(parameter=name) for name in self.parameters] or [WHOLE]

    def main_part(self, parameter: str | None) -> Part:
        """The part to widen for a belief about this parameter, if the user names none."""
        return Part(parameter=parameter)

    def predictive_of(self, prior: object, part: Part) -> Distribution:
        """The predictive distribution of the statistic that checks one part of the prior."""
        raise ArithmeticError(_NO_PREDICTIVE)

    def widened(self, prior: object, factor: float, part: Part) -> object:
        """The prior with the spread of one part multiplied by a factor: see `Widening`."""
        raise ArithmeticError("a prior on finitely many values has no width to change")

    def widest(self, prior: object, part: Part, hypothesis: object) -> float:
        """The factor beyond which a part of the prior would put a pole at the hypothesis."""
        return float("inf")

    def describe(self) -> str:
        """The data in words."""
        listed = ", ".join(f"{name}={value:.10g}" for name, value in self.statistics.items())
        return f"{type(self).__name__}({listed})"

    @property
    def statistics(self) -> dict[str, float]:
        """The numbers that summarise the data, by name."""
        given = {f.name: getattr(self, f.name) for f in fields(self)} if is_dataclass(self) else {}
        return {name: each for name, each in given.items() if isinstance(each, (int, float))}


def require_model(model: object) -> None:
    if not isinstance(model, BaseModel):
        raise ValueError(f"model={model!r:.60} is not a model: give one like rb.Bernoulli(9, 3)")


def belief_of(model: object, prior: object, parameter: str | None) -> Belief:
    """The belief from a model and a prior, or as it was given."""
    if parameter is not None and not getattr(model, "parameters", ()):
        raise ValueError(f"parameter={parameter!r} is for NormalLocationScale only: leave it out")
    if isinstance(model, Belief):
        if prior is not None:
            raise ValueError(
                "a Belief already has its prior: leave it out, and name the other arguments, as in "
                "assess(belief, hypothesis=0)"
            )
        return model
    if not isinstance(model, BaseModel):
        raise ValueError(
            f"model={model!r:.60} is not a model or a Belief: give one such as "
            "Bernoulli(n=20, successes=17) or TTest.from_sample(x)"
        )
    if prior is None:
        raise ValueError("prior is missing: give it after the model")
    return model.update_about(parameter, prior)


class Nuisance(Protocol):
    """What a model with nuisance parameters supplies, so that its whole prior π can be moved."""

    def accepts(self, q: object) -> bool:
        """Whether q is meant as a prior on the whole parameter, and not on ψ alone."""

    def update(self, q: object) -> Belief:
        """The belief under q, on the same coordinate."""

    def log_marginal_ratio(self, q: object) -> float:
        """log m_Q(x)/m(x)."""

    def geometric_mixture(self, q: object, epsilon: float) -> Belief:
        """The belief under the prior proportional to π^(1 − ε) q^ε."""

    def expected_log_quotient(self, q: object) -> tuple[Function, Function]:
        """The prior and the posterior mean of log(q/π) given ψ, less one common constant."""
