"""Two independent groups, compared by their difference, ratio or odds ratio."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from replicate.applied.models.quantity import Described, Quantity, quantity_of
from replicate.core import arguments
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.difference import Difference, LogOfShare, OwnScale, Transform
from replicate.core.distributions.quotients import DifferenceQuotient
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check, GroupChecks
from replicate.core.inference.design import Design
from replicate.core.inference.model import BaseModel, require_model
from replicate.core.inference.parts import GROUPS, WHOLE, Part
from replicate.core.inference.ratio import ExactRatio
from replicate.core.numerics.arrays import Real, quiet
from replicate.core.numerics.coordinates import Coordinate, Log, Shift

Contrast = Literal["difference", "ratio", "odds_ratio"]
KEPT = 100  # beliefs about one group
_NAMES = {
    "difference": "the difference in {}",
    "ratio": "the {} ratio",
    "odds_ratio": "the odds ratio",
}


@quiet
def compare(
    first: Belief, second: Belief, by: Contrast = "difference", names: tuple[str, str] = GROUPS
) -> Belief:
    """The belief about how two independent groups differ, found by quadrature.

    Parameters
    ----------
    first, second : Belief
        About the same kind of parameter, such as `treated.update(prior)`.
    by : {"difference", "ratio", "odds_ratio"}
        The first less the second; the first over the second, for probabilities, rates or
        variances; or the first's odds over the second's, for probabilities. Equal groups get a
        different ratio under each, because each conditions the prior differently.
    names : (str, str)
        What the report and the figures call the groups, such as ("drug", "placebo").

    Returns
    -------
    Belief

    Examples
    --------
    >>> treated = rb.Bernoulli(n=295, successes=27).update(stats.beta(1, 1))
    >>> control = rb.Bernoulli(n=307, successes=52).update(stats.beta(8, 110))
    >>> round(rb.compare(treated, control).ratio(0), 3)
    2.439
    """
    models = []
    for name, group in zip(GROUPS, (first, second), strict=True):
        if not isinstance(group, Belief) or group.model is None or group.discrete:
            raise ValueError(
                f"{name}={group!r:.60} cannot be compared: give model.update(prior) for a "
                "continuous parameter. With draws, take their difference and use from_draws"
            )
        group.u_ratio.require_single("a comparison")
        models.append(group.model)
    model = TwoGroups(models[0], models[1], by, names, first.choice)
    parameters = [first.parameter, second.parameter]
    coordinate, ranges = coordinate_of_contrast(
        first.u_ratio.coordinate, second.u_ratio.coordinate, by, parameters
    )
    prior = Difference(first.u_ratio.prior, second.u_ratio.prior, ranges, coordinate)
    posterior = Difference(first.posterior, second.posterior, ranges, coordinate)
    quotient = DifferenceQuotient(posterior, prior, coordinate.resolved[1])
    both = first.model_prior, second.model_prior
    return Belief(
        model,
        _NAMES[by].format(first.parameter.removeprefix("the ")),
        ExactRatio(prior, coordinate, quotient, (posterior, 0.0)),
        None if any(each is None for each in both) else both,
    )


def coordinate_of_contrast(
    x: Coordinate, y: Coordinate, by: Contrast, parameters: list[str]
) -> tuple[Coordinate, tuple[Transform, Transform] | None]:
    """The coordinate of a contrast, and the function g such that it is g(first) − g(second).

    Every contrast is a difference: of the parameters, of their logs, or of their logits.
    """
    if not x.has_range_of(y):
        raise ValueError(
            f"{' and '.join(parameters)} range over different values: compare two "
            "parameters of the same kind"
        )
    shares = (x.low, x.high) == (0, 1)
    if by == "difference" and isinstance(x, Shift) and isinstance(y, Shift):
        return Shift(x.origin - y.origin), None
    if by == "difference":
        return Shift(), (OwnScale(x), OwnScale(y))
    if by == "ratio" and isinstance(x, Log) and isinstance(y, Log) and x.low == 0:
        return Log(unit=np.divide(x.unit, y.unit)), None
    if shares:
        return Log(), (LogOfShare(), LogOfShare()) if by == "ratio" else None
    needs = "be positive" if by == "ratio" else "be a probability"
    raise ValueError(
        f"by={by!r} needs the parameter to {needs}, and {parameters[0]} ranges from {x.low:g} to "
        f"{x.high:g}: give by='difference'"
    )


@dataclass(frozen=True, eq=False)
class TwoGroups(Design, Described):
    """The model behind `compare`. Its prior is a pair, with one for each group.

    Two `Bernoulli` or two `Poisson` models without data make a design, which has a `bias`.

    Parameters
    ----------
    first, second : model
        For the same kind of parameter, with data or without.
    by : {"difference", "ratio", "odds_ratio"}
        As for `compare`.
    names : (str, str)
        What to call the groups.
    parameter : {"mean", "variance"}, optional
        For two location-scale models, the one to compare.

    Examples
    --------
    >>> trial = rb.TwoGroups(rb.Bernoulli(295, 27), rb.Bernoulli(307, 52))
    >>> round(trial.update((stats.beta(1, 1), stats.beta(8, 110))).ratio(0), 3)
    2.439
    """

    first: BaseModel
    second: BaseModel
    by: Contrast = "difference"
    names: tuple[str, str] = GROUPS
    parameter: str | None = None

    def __post_init__(self) -> None:
        require_model(self.first)
        require_model(self.second)
        if self.parameter and not self.first.parameters:
            raise ValueError(
                f"parameter={self.parameter!r} is for location-scale only: leave it out"
            )
        if self.by not in _NAMES:
            raise ValueError(
                f"by={self.by!r} is unknown: give 'difference', 'ratio' or 'odds_ratio'"
            )
        arguments.store(self, names=arguments.two_names(self.names))

    def update(self, prior: object) -> Belief:
        """The belief about the contrast, under a pair of priors."""
        first, second = (self._update_group(*each) for each in self._each(prior))
        return compare(first, second, self.by, self.names)

    def _update_group(self, group: str, model: BaseModel, prior: object) -> Belief:
        """Recent beliefs are kept, since a search over widths pairs each with several others."""
        if not isinstance(prior, Distribution):
            return model.update_about(self.parameter, prior)
        if len(self._recent) > KEPT:
            self._recent.clear()
        if (group, prior) not in self._recent:
            self._recent[group, prior] = model.update_about(self.parameter, prior)
        return self._recent[group, prior]

    @cached_property
    def _recent(self) -> dict[tuple[str, Distribution], Belief]:
        return {}

    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        groups = zip(self._each(prior), pair_of_priors(q), strict=True)
        return sum((model.log_marginal_ratio(own, rival) for (_, model, own), rival in groups), 0.0)

    def check_prior(self, prior: object, *, invariant: bool = False) -> GroupChecks:
        """Check each group's prior against that group's data."""
        groups = self._each(prior)
        return GroupChecks(
            *(model.check_prior(own, invariant=invariant) for _, model, own in groups)
        )

    def check_part(self, prior: object, part: Part) -> dict[Part, Check]:
        return {
            checked.in_group(group): check
            for group, model, own in self._each(prior)
            if part.within(group)
            for checked, check in model.check_prior(own).parts.items()
        }

    def parts_to_widen(self, prior: object) -> list[Part]:
        """Each group's alone, and both together if they have the same prior."""
        groups, (first, second) = self._each(prior), pair_of_priors(prior)
        if first == second:
            groups.append(("both", self.first, first))
        return [
            part.in_group(group)
            for group, model, own in groups
            for part in model.parts_to_widen(own)
        ]

    def main_part(self, parameter: str | None) -> Part:
        return WHOLE.in_group("both")

    def widened(self, prior: object, factor: float, part: Part) -> object:
        """Both groups' priors, unless `part` lies within one."""
        return tuple(
            model.widened(own, factor, inner) if (inner := part.within(group)) else own
            for group, model, own in self._each(prior)
        )

    def widest(self, prior: object, part: Part, hypothesis: object) -> float:
        """With shapes below 1, both groups pile up at one end, and so at "no difference"."""
        if hypothesis != self.quantity.no_effect:
            return float("inf")
        widened = [own for group, _, own in self._each(prior) if part.within(group)]
        return float(max(min(map(priors.least_shape, widened)), 1.0) ** 0.5)

    def predictive_of(self, prior: object, part: Part) -> Distribution:
        found = [
            model.predictive_of(own, inner)
            for group, model, own in self._each(prior)
            if (inner := part.within(group))
        ]
        if len(found) != 1:
            raise ArithmeticError(
                "each group has its own check: give parameter='first' or 'second'"
            )
        return found[0]

    @property
    def assumption(self) -> str:
        own = [text for model in self._models if (text := model.assumption)]
        return "in each group " + ", or ".join(dict.fromkeys(own)) if own else ""

    @property
    def never_checked(self) -> str:  # type: ignore[override]
        return " and ".join(dict.fromkeys(filter(None, (m.never_checked for m in self._models))))

    @property
    def group_names(self) -> tuple[str, str]:
        return self.names

    @property
    def quantity(self) -> Quantity:
        measure = (
            f"the {self.parameter}" if self.parameter else getattr(self.first, "parameter", "")
        )
        share = quantity_of(self.first, measure).is_share
        return Quantity(measure or "the parameter", self.by, names=self.names, is_share=share)

    def describe(self) -> str:
        return " against ".join(model.describe() for model in self._models)

    @property
    def statistics(self) -> dict[str, float]:
        return {
            f"{group}_{name}": value
            for group, model in zip(GROUPS, self._models, strict=True)
            for name, value in model.statistics.items()
        }

    @property
    def _models(self) -> tuple[BaseModel, BaseModel]:
        return self.first, self.second

    def _each(self, prior: object) -> list[tuple[str, BaseModel, object]]:
        """For each group, "first" or "second", its model and its prior."""
        return list(zip(GROUPS, self._models, pair_of_priors(prior), strict=True))


def pair_of_priors(prior: object) -> tuple[object, object]:
    if not isinstance(prior, (tuple, list)) or len(prior) != 2:
        raise ValueError("a comparison has two priors: give a pair, with one for each group")
    return prior[0], prior[1]
