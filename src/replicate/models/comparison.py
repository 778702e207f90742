"""Two independent groups, compared by their difference, ratio or odds ratio."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from replicate._numerics.arrays import Real, quiet
from replicate._numerics.coordinates import Coordinate, Log, Shift
from replicate.distributions.base import Distribution
from replicate.distributions.difference import Difference, LogOfShare, OwnScale, Range
from replicate.distributions.quotients import DifferenceQuotient
from replicate.inference.belief import Belief
from replicate.inference.conflict import GroupChecks
from replicate.inference.model import BaseModel
from replicate.inference.model_check import ModelCheck, Summary
from replicate.inference.ratio import Ratio

Contrast = Literal["difference", "ratio", "odds_ratio"]
_NAMES = {
    "difference": "the difference in {}",
    "ratio": "the {} ratio",
    "odds_ratio": "the odds ratio",
}
_GROUPS = ("first", "second")


@quiet
def compare(first: Belief, second: Belief, by: Contrast = "difference") -> Belief:
    """The belief about how two independent groups differ, found by quadrature.

    Parameters
    ----------
    first, second : Belief
        About the same kind of parameter, such as `treated.update(prior)`.
    by : {"difference", "ratio", "odds_ratio"}
        The first less the second; the first over the second, for probabilities, rates or
        variances; or the first's odds over the second's, for probabilities. Equal groups get a
        different ratio under each, because each conditions the prior differently.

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
    for name, group in zip(_GROUPS, (first, second), strict=True):
        if not isinstance(group, Belief) or group.model is None or group.discrete:
            raise ValueError(
                f"{name}={group!r:.60} cannot be compared: give model.update(prior) for a "
                "continuous parameter. With draws, take their difference and use from_draws"
            )
        group._ratio.require_single("a comparison")
    coordinate, ranges = _contrast(first, second, by)
    prior = Difference(first._ratio.prior, second._ratio.prior, ranges, coordinate)
    posterior = Difference(first.posterior, second.posterior, ranges, coordinate)
    quotient = DifferenceQuotient(posterior, prior, coordinate.resolved[1])
    both = first._model_prior, second._model_prior
    return Belief(
        Comparison(first, second, by),
        _NAMES[by].format(first.parameter.removeprefix("the ")),
        Ratio(prior, coordinate, quotient, (posterior, 0.0)),
        None if any(each is None for each in both) else both,
    )


def _contrast(
    first: Belief, second: Belief, by: Contrast
) -> tuple[Coordinate, tuple[Range, Range] | None]:
    """The coordinate of a contrast, and the function g such that it is g(first) − g(second).

    Every contrast is a difference: of the parameters, of their logs, or of their logits.
    """
    x, y = first._ratio.coordinate, second._ratio.coordinate
    if by not in ("difference", "ratio", "odds_ratio"):
        raise ValueError(f"by={by!r} is unknown: give 'difference', 'ratio' or 'odds_ratio'")
    if not x.has_range_of(y):
        raise ValueError(
            f"{first.parameter} and {second.parameter} range over different values: compare two "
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
        f"by={by!r} needs the parameter to {needs}, and {first.parameter} ranges from {x.low:g} to "
        f"{x.high:g}: give by='difference'"
    )


@dataclass(frozen=True, eq=False)
class Comparison(BaseModel):
    """The model behind `compare`. Its prior is a pair, with one for each group."""

    first: Belief
    second: Belief
    by: Contrast

    def update(self, prior: object) -> Belief:
        first, second = _pair(prior)
        return compare(self.first._refit(first), self.second._refit(second), self.by)

    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        groups = zip(self._models, _pair(prior), _pair(q), strict=True)
        return sum((model.log_marginal_ratio(*priors) for model, *priors in groups), 0.0)

    def check_prior(self, prior: object, *, invariant: bool = False) -> GroupChecks:
        groups = zip(self._models, _pair(prior), strict=True)
        return GroupChecks(*(model.check_prior(own, invariant=invariant) for model, own in groups))

    @property
    def assumption(self) -> str:
        own = [text for model in self._models if (text := model.assumption)]
        return "in each group " + ", or ".join(dict.fromkeys(own)) if own else ""

    @quiet
    def check_model(self) -> ModelCheck | None:
        """The check of the group that fits worse, with its tail probability doubled for the two."""
        checks = [model.check_model() for model in self._models]
        made = [(name, check) for name, check in zip(_GROUPS, checks, strict=True) if check]
        if not made:
            return None
        name, worst = min(made, key=lambda pair: (pair[1].fits, pair[1].tail_probability))
        # A group that had too few events to check keeps the standard error of its posterior.
        first, second = (
            check.summary
            if check
            else Summary(float(each.estimate), float(each.posterior._spread_of_x), np.inf)
            for check, each in zip(checks, (self.first, self.second), strict=True)
        )
        return ModelCheck(
            f"in the {name} group {worst.finding}",
            worst.inflation,
            min(1.0, len(made) * worst.tail_probability),
            first.against(second, self.by),
        )

    def predictive_of(self, prior: object, part: str | None) -> Distribution:
        group, _, inner = (part or "").partition(" ")
        if group not in _GROUPS:
            raise ArithmeticError(
                "each group has its own check: give parameter='first' or 'second'"
            )
        index = _GROUPS.index(group)
        return self._models[index].predictive_of(_pair(prior)[index], inner or None)

    def widened(self, prior: object, factor: float, part: str | None) -> object:
        """Both groups' priors, unless `part` names one."""
        group, _, inner = (part or "").partition(" ")
        return tuple(
            model.widened(own, factor, inner or None) if group in ("", name) else own
            for name, model, own in zip(_GROUPS, self._models, _pair(prior), strict=True)
        )

    def describe(self) -> str:
        first, second = (model.describe() for model in self._models)
        link = "less" if self.by == "difference" else "over"
        return f"the first group ({first}) {link} the second ({second})"

    @property
    def statistics(self) -> dict[str, float]:
        return {
            f"{group}_{name}": value
            for group, model in zip(_GROUPS, self._models, strict=True)
            for name, value in model.statistics.items()
        }

    @property
    def _models(self) -> list[BaseModel]:
        return [group._source()[0] for group in (self.first, self.second)]


def _pair(prior: object) -> tuple[object, object]:
    if not isinstance(prior, (tuple, list)) or len(prior) != 2:
        raise ValueError("a comparison has two priors: give a pair, with one for each group")
    return prior[0], prior[1]
