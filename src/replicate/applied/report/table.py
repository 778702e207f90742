"""The evidence about several quantities, with a row for each."""

import math
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from replicate.applied.models.quantity import quantity_of
from replicate.applied.report import words
from replicate.applied.report.findings import ANY_REFUSAL, Findings, Inquiry, main_findings
from replicate.applied.report.verdict import Verdict, grade, require_possible
from replicate.core.display import counted
from replicate.core.inference import hypotheses
from replicate.core.inference.belief import Belief
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import quiet
from replicate.core.robustness import tipping

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = (
    "hypothesis direction grade ratio is_bound strength estimate posterior_median posterior_mean "
    "lower upper tail_probability tipping_point breakdown log_ratio_error strength_error r_hat "
    "effective_sample_size reason"
)
Cells = dict[str, object]
_DIRECTIONS = {
    "for": "in favour",
    "against": "against",
    "neither": "unsettled",
    "unsettled": "unsettled",
}


@quiet
def evidence_table(
    beliefs: Mapping[str, Belief] | Belief,
    hypothesis: float | Interval | None = None,
    tipping_points: bool = True,
) -> "DataFrame":
    """The evidence about one hypothesis for each of several quantities, as a DataFrame.

    Parameters
    ----------
    beliefs : dict of Belief
        By name, as `from_fit` and `from_draws` give them.
    hypothesis : float or Interval, optional
        The value or the range to assess. By default it is no effect: 0, or 1 for a ratio.
    tipping_points : bool
        Whether to search for them, which takes half of the time or more.

    Returns
    -------
    DataFrame
        Its `direction` and `grade` are the report's: "in favour" of the `hypothesis`, "against" it
        or, if a second analysis or Monte Carlo error leaves that open, "unsettled". If a model does
        not fit, its row does without the assumption. `lower` and `upper` end the central 95% of the
        posterior. Where `is_bound`, `ratio` and `strength` are at most, and `breakdown` at least,
        as shown. `tipping_point` is nan if no width from 1/1000 to 1000 times overturns the
        evidence. `reason` says why any other answer is missing, unsettled or weakened.

    Examples
    --------
    >>> fit = {"b": np.random.default_rng(0).normal([0, 0.4], 0.1, size=(4000, 2))}
    >>> table = rb.evidence_table(rb.from_draws(fit, stats.norm(0, 1), "b"), hypothesis=0)
    >>> table[["hypothesis", "direction", "is_bound"]]
         hypothesis  direction  is_bound
    b[0]   b[0] = 0  in favour     False
    b[1]   b[1] = 0    against      True
    """
    import pandas as pd

    named = {beliefs.parameter: beliefs} if isinstance(beliefs, Belief) else beliefs
    if not (isinstance(named, Mapping) and all(isinstance(b, Belief) for b in named.values())):
        raise ValueError(
            f"beliefs={beliefs!r:.60} is not a dict of beliefs: use from_draws or from_fit"
        )
    hypothesis = None if hypothesis is None else hypotheses.one(hypothesis)
    rows = [_row(name, belief, hypothesis, tipping_points) for name, belief in named.items()]
    return pd.DataFrame(rows, index=list(named), columns=COLUMNS.split())


def _row(
    name: str, belief: Belief, hypothesis: float | Interval | None, tipping_points: bool
) -> Cells:
    """One row. A question that cannot be answered leaves its cells empty, and gives its reason."""
    quantity = quantity_of(belief.model, belief.parameter)
    if hypothesis is None:
        hypothesis = quantity.no_effect or 0.0
    require_possible(belief, hypothesis)
    subject = f"{quantity.scale} of {name}" if quantity.scale else name
    found = main_findings(Inquiry(belief, hypothesis, quantity), ANY_REFUSAL)
    row: Cells = {"hypothesis": hypotheses.in_symbols(subject, hypothesis)}
    row |= (
        _verdict(found.verdict) if found.verdict else {"direction": "no answer", "is_bound": False}
    )
    if belief.model is None:
        found.refused.pop("tail probability")  # which draws never have
        row |= found.refused.attempt("diagnostics", lambda: _diagnostics(belief), ANY_REFUSAL) or {}
    if found.fits or (found.model_free and found.verdict):
        row |= _estimates(found)
    reasons = _doubts(found)
    analysed, asked = found.analysed
    if found.verdict and asked is not None and tipping_points:
        search = partial(tipping.nearest, tipping.families(analysed), asked)
        if searched := found.refused.attempt("tipping point", search, ANY_REFUSAL):
            nearest, searches = searched
            if nearest:
                row["tipping_point"] = nearest.factor
            elif stopped := [each for each in searches.values() if each.obstacle]:
                reasons.append(stopped[0].describe())
    reasons += map(str, found.refused.values())
    row = {key: value for key, value in row.items() if value is not None}
    return row | {"reason": "; ".join(dict.fromkeys(reasons))}


def _verdict(verdict: Verdict) -> Cells:
    evidence = verdict.answer
    cells: Cells = {"direction": _DIRECTIONS[verdict.direction], "grade": verdict.grade}
    cells |= {"ratio": evidence.ratio, "is_bound": evidence.is_bound, "strength": evidence.strength}
    if error := evidence.log_ratio_error:
        cells |= {"log_ratio_error": error, "strength_error": evidence.strength_error}
    return cells


def _diagnostics(belief: Belief) -> Cells:
    return {"r_hat": belief.r_hat, "effective_sample_size": belief.effective_sample_size}


def _estimates(found: Findings) -> Cells:
    """With the prior's check. Any that would be on another scale than the row's are left out."""
    cells: Cells = {}
    if found.checks:
        cells["tail_probability"] = min(float(c.tail_probability) for c in found.checks.values())
    if found.log_breakdown is not None:
        cells["breakdown"] = math.exp(found.log_breakdown)
    if (free := found.model_free) and (free.unit != 1 or free.as_odds):
        return cells
    if found.posterior:
        cells["posterior_median"], cells["lower"], cells["upper"] = found.posterior
    belief, _ = found.analysed
    if belief.model:
        cells["estimate"] = found.refused.attempt("estimate", lambda: belief.estimate, ANY_REFUSAL)
    return cells | {"posterior_mean": found.posterior_mean}


def _doubts(found: Findings) -> list[str]:
    """A misfit, any divergences, and the second analyses if they change the verdict."""
    verdict, question, doubts = found.verdict, found.question, []
    if (check := found.model_check) and not check.fits:
        finding = words.misfit(check, question.quantity)
        doubts.append(f"the model does not fit, so the row does without its assumption: {finding}")
    if count := question.belief.u_ratio.divergences:
        doubts.append(f"the sampler had {counted(count, 'divergence')}")
    if verdict and verdict.is_within_error:
        doubts.append("the ratio's 95% Monte Carlo interval holds 1")
    if verdict and verdict.grade != grade(verdict.answer):
        others = words.second_analyses(verdict, question).items()
        doubts += [f"without {name}, {words.in_brief(other)}" for name, other in others]
    return doubts
