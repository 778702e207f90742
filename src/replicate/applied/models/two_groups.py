"""Two independent groups, compared by their difference, ratio or odds ratio."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from replicate import formulas
from replicate.applied.models.model_check import ModelCheck, Summary
from replicate.applied.planning import two_groups
from replicate.applied.planning.bias import Design
from replicate.applied.planning.marginals import Counted
from replicate.applied.planning.question import Question
from replicate.applied.report.terms import Terms
from replicate.core import arguments
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.difference import Difference, LogOfShare, OwnScale, Range
from replicate.core.distributions.quotients import DifferenceQuotient
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check, GroupChecks
from replicate.core.inference.model import BaseModel, require_model
from replicate.core.inference.ratio import Ratio
from replicate.core.numerics.arrays import Array, Real, quiet
from replicate.core.numerics.coordinates import Coordinate, Log, Shift

Contrast = Literal["difference", "ratio", "odds_ratio"]
_NAMES = {
    "difference": "the difference in {}",
    "ratio": "the {} ratio",
    "odds_ratio": "the odds ratio",
}
_GROUPS = ("first", "second")


@quiet
def compare(
    first: Belief, second: Belief, by: Contrast = "difference", names: tuple[str, str] = _GROUPS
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
    for name, group in zip(_GROUPS, (first, second), strict=True):
        if not isinstance(group, Belief) or group.model is None or group.discrete:
            raise ValueError(
                f"{name}={group!r:.60} cannot be compared: give model.update(prior) for a "
                "continuous parameter. With draws, take their difference and use from_draws"
            )
        group.u_ratio.require_single("a comparison")
        models.append(group.model)
    model = TwoGroups(models[0], models[1], by, names, *first._choice)
    parameters = [first.parameter, second.parameter]
    coordinate, ranges = _contrast(
        first.u_ratio.coordinate, second.u_ratio.coordinate, by, parameters
    )
    prior = Difference(first.u_ratio.prior, second.u_ratio.prior, ranges, coordinate)
    posterior = Difference(first.posterior, second.posterior, ranges, coordinate)
    quotient = DifferenceQuotient(posterior, prior, coordinate.resolved[1])
    both = first.model_prior, second.model_prior
    return Belief(
        model,
        _NAMES[by].format(first.parameter.removeprefix("the ")),
        Ratio(prior, coordinate, quotient, (posterior, 0.0)),
        None if any(each is None for each in both) else both,
    )


def _contrast(
    x: Coordinate, y: Coordinate, by: Contrast, parameters: list[str]
) -> tuple[Coordinate, tuple[Range, Range] | None]:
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
class TwoGroups(Design):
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
    names: tuple[str, str] = _GROUPS
    parameter: str | None = None

    def __post_init__(self) -> None:
        require_model(self.first)
        require_model(self.second)
        if self.by not in _NAMES:
            raise ValueError(
                f"by={self.by!r} is unknown: give 'difference', 'ratio' or 'odds_ratio'"
            )
        vars(self).update(names=arguments.two_names(self.names))

    def update(self, prior: object) -> Belief:
        """The belief about the contrast, under a pair of priors."""
        choice = [self.parameter] * bool(self.parameter)
        first, second = (model.update(own, *choice) for _, model, own in self._each(prior))
        return compare(first, second, self.by, self.names)

    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        groups = zip(self._each(prior), _pair(q), strict=True)
        return sum((model.log_marginal_ratio(own, rival) for (_, model, own), rival in groups), 0.0)

    def check_prior(self, prior: object, *, invariant: bool = False) -> GroupChecks:
        """Check each group's prior against that group's data."""
        groups = self._each(prior)
        return GroupChecks(
            *(model.check_prior(own, invariant=invariant) for _, model, own in groups)
        )

    def check_part(self, prior: object, part: str) -> dict[str, Check]:
        return {
            _joined(group, name): check
            for group, model, own in self._each(prior)
            if _inside(part, group)
            for name, check in model.check_prior(own).parts.items()
        }

    def parts_to_widen(self, prior: object) -> list[str]:
        """Each group's alone, and both together if they have the same prior."""
        (_, _, first), (_, _, second) = groups = self._each(prior)
        groups += [("both", self.first, first)] * (first == second)
        return [_joined(name, part) for name, m, own in groups for part in m.parts_to_widen(own)]

    def widened(self, prior: object, factor: float, part: str | None) -> object:
        """Both groups' priors, unless `part` names one."""
        inner = (part or "").partition(" ")[2] or None
        return tuple(
            model.widened(own, factor, inner) if _inside(part, group) else own
            for group, model, own in self._each(prior)
        )

    def predictive_of(self, prior: object, part: str | None) -> Distribution:
        group, _, inner = (part or "").partition(" ")
        if group not in _GROUPS:
            raise ArithmeticError(
                "each group has its own check: give parameter='first' or 'second'"
            )
        _, model, own = self._each(prior)[_GROUPS.index(group)]
        return model.predictive_of(own, inner or None)

    @property
    def assumption(self) -> str:
        own = [text for model in self._models if (text := model.assumption)]
        return "in each group " + ", or ".join(dict.fromkeys(own)) if own else ""

    @quiet
    def check_model(self) -> ModelCheck | None:
        """The check of the group that fits worse, with its tail probability doubled for the two."""
        checks = [model.check_model() for model in self._models]
        made = [(name, check) for name, check in zip(self.names, checks, strict=True) if check]
        if not made:
            return None
        name, worst = min(made, key=lambda pair: (pair[1].fits, pair[1].tail_probability))
        # A group that had too few events to check keeps the standard error of its model.
        first, second = (
            check.summary
            if check
            else Summary(
                getattr(model, "mle", np.nan), getattr(model, "standard_error", np.nan), np.inf
            )
            for check, model in zip(checks, self._models, strict=True)
        )
        return ModelCheck(
            f"in the {name} group {worst.finding}",
            worst.inflation,
            min(1.0, len(made) * worst.tail_probability),
            first.against(second, self.by),
        )

    def terms(self, parameter: str) -> Terms:
        measure = (
            f"the {self.parameter}" if self.parameter else getattr(self.first, "parameter", "")
        )
        samples: tuple[str, ...] = ()
        with suppress(ValueError):  # a design has no data to describe
            samples = tuple(model.describe() for model in self._models)
        return Terms(measure or "the parameter", self.by, samples, self.names)

    def describe(self) -> str:
        return " against ".join(model.describe() for model in self._models)

    @property
    def statistics(self) -> dict[str, float]:
        return {
            f"{group}_{name}": value
            for group, model in zip(_GROUPS, self._models, strict=True)
            for name, value in model.statistics.items()
        }

    @classmethod
    def of_size(cls, n: int) -> Design:
        """Refused, since a design must say what its groups are."""
        raise ValueError("give lambda n: rb.TwoGroups(rb.Bernoulli(n), rb.Bernoulli(n))")

    def _prior_of_psi(self, prior: object, baseline: Real | None) -> Distribution:
        first, second = self._counted
        x, y = (
            m._prior_of_psi(own, None) for m, own in zip(self._counted, _pair(prior), strict=True)
        )
        scale = y.coordinate
        if baseline is None or not np.all((scale.low < baseline) & (baseline < scale.high)):
            raise ValueError(
                f"baseline={baseline} is not allowed: give the second group's true value, between "
                f"{scale.low:g} and {scale.high:g}"
            )
        names = [getattr(each, "parameter", "") for each in (first, second)]
        coordinate, ranges = _contrast(x.coordinate, scale, self.by, names)
        return Difference(x, y, ranges, coordinate)

    def _biases(self, question: Question) -> Array:
        baselines = np.asarray(question.baseline)
        found = [
            two_groups.biases(*self._counted, question, each, partial(_first_value, self.by, each))
            for each in baselines.ravel().tolist()
        ]
        return np.transpose(found).reshape(2, *baselines.shape)

    def _expected_count(self, question: Question) -> float:
        return float(np.max(np.asarray(question.baseline)) * self._counted[1]._size)

    def _conflict_chances(self, question: Question) -> Array:
        assert isinstance(question.prior, Difference)
        second, baselines = self._counted[1], np.asarray(question.baseline)
        counts = two_groups.likely_counts(second, baselines)
        tails = formulas.log_tail_probability(second.predictive(question.prior.y), counts)
        return np.asarray(second._given(baselines[:, None]).pdf(counts) @ (tails <= np.log(0.05)))

    @property
    def _counted(self) -> tuple[Counted, Counted]:
        first, second = self._models
        if not (isinstance(first, Counted) and isinstance(second, Counted)):
            raise ValueError(
                "only two probabilities or two rates can be planned as TwoGroups: for two means, "
                "use rb.TTest(n, n2) or rb.Estimate"
            )
        arguments.single("the size of a group", first._size + second._size)
        return first, second

    @property
    def _models(self) -> tuple[BaseModel, BaseModel]:
        return self.first, self.second

    def _each(self, prior: object) -> list[tuple[str, BaseModel, object]]:
        """For each group, "first" or "second", its model and its prior."""
        return list(zip(_GROUPS, self._models, _pair(prior), strict=True))


def _first_value(by: Contrast, second: float, psi: float) -> float:
    """The first group's true value, from the second's and the contrast."""
    if by == "difference":
        return second + psi
    if by == "ratio" or psi <= 0:
        return second * psi
    return 1 / (1 + (1 - second) / (second * psi))


def _inside(part: str | None, group: str) -> bool:
    """Whether a part such as "first" or "both variance" takes in this group."""
    return (part or "both").partition(" ")[0] in ("both", group)


def _joined(group: str, part: str) -> str:
    return group if part == "prior" else f"{group} {part}"


def _pair(prior: object) -> tuple[object, object]:
    if not isinstance(prior, (tuple, list)) or len(prior) != 2:
        raise ValueError("a comparison has two priors: give a pair, with one for each group")
    return prior[0], prior[1]
