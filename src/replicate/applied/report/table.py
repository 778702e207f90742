"""The evidence about several quantities, with a row for each."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from replicate.applied.models.quantity import quantity_of
from replicate.applied.report.model_free import model_free
from replicate.applied.report.verdict import Verdict, grade, judge, require_possible
from replicate.core.display import from_log, show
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
        Whether to search for them, which takes most of the time.

    Returns
    -------
    DataFrame
        Its `direction` and `grade` are the report's: "in favour" of the `hypothesis`, "against" it
        or, if a second analysis or Monte Carlo error leaves that open, "unsettled". If a model does
        not fit, its row does without the assumption. `lower` and `upper` end the central 95% of the
        posterior. Where `is_bound`, `ratio` and `strength` are at most, and `breakdown` at least,
        as shown. `reason` says why an answer is missing, unsettled or weakened.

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
) -> dict[str, object]:
    """One row. A question that cannot be answered leaves its cells empty, and gives its reason."""
    quantity = quantity_of(belief.model, belief.parameter)
    if hypothesis is None:
        hypothesis = quantity.no_effect or 0.0
    require_possible(belief, hypothesis)
    subject = f"{quantity.scale} of {name}" if quantity.scale else name
    row: dict[str, object] = {"hypothesis": hypotheses.in_symbols(subject, hypothesis)}
    row |= {"direction": "no answer", "is_bound": False}
    reasons: list[str] = []

    @contextmanager
    def attempt() -> Iterator[None]:
        try:
            yield
        except (ArithmeticError, ValueError) as error:
            reasons.append(str(error))

    check = belief.model.check_model() if belief.model else None
    if check and not check.fits:
        reasons.append(
            f"the model does not fit, so the row does without its assumption: {check.finding}"
        )
    with attempt():
        row |= {"r_hat": belief.r_hat, "effective_sample_size": belief.effective_sample_size}
        verdict = judge(belief, hypothesis)
        row |= _verdict_cells(verdict)
        reasons += _doubts(verdict)
    if check and not check.fits:
        with attempt():
            free = model_free(belief, check)
            if free.unit != 1 or free.as_odds:  # the other cells would be on another scale
                return row | {"reason": "; ".join(reasons)}
            belief = free.belief
        if row["direction"] == "no answer":
            return row | {"reason": "; ".join(dict.fromkeys(reasons))}
    with attempt():
        row["lower"], row["upper"] = belief.u_ratio.central_interval(0.95)
        row["posterior_median"] = belief.u_ratio.median()
        row["posterior_mean"] = belief.u_ratio.posterior_mean()
    if belief.model is not None:
        with attempt():
            row["estimate"] = belief.estimate
        with attempt():
            row["tail_probability"] = min(float(c.tail_probability) for c in belief.checks.values())
    if row["direction"] != "no answer":
        with attempt():
            row["breakdown"] = belief.breakdown(hypothesis)
    if row["direction"] != "no answer" and tipping_points:
        with attempt():
            nearest, searches = tipping.nearest(tipping.families(belief), hypothesis)
            row["tipping_point"] = nearest and nearest.factor
            reasons += [
                each.describe() for each in searches.values() if each.obstacle and not nearest
            ][:1]
    row = {key: value for key, value in row.items() if value is not None}
    return row | {"reason": "; ".join(dict.fromkeys(reasons))}


def _verdict_cells(verdict: Verdict) -> dict[str, object]:
    evidence = verdict.answer
    cells: dict[str, object] = {"direction": _DIRECTIONS[verdict.direction], "grade": verdict.grade}
    cells |= {"ratio": evidence.ratio, "is_bound": evidence.is_bound, "strength": evidence.strength}
    if error := evidence.log_ratio_error:
        cells |= {"log_ratio_error": error, "strength_error": evidence.strength_error}
        if abs(float(evidence.log_ratio)) <= 1.96 * error:
            cells |= {"direction": "unsettled", "grade": None}
    return cells


def _doubts(verdict: Verdict) -> list[str]:
    """The second analyses, if they change the verdict."""
    if len(verdict.analyses) == 1 or verdict.grade == grade(verdict.answer):
        return []
    others = {"the assumed spread": verdict.model_free if verdict.evidence else None}
    if verdict.outlier:
        others[f"the value {show(verdict.outlier.value)}"] = verdict.without_outlier
    return [
        f"without {name} the ratio is {from_log(other.log_ratio, 3)}"
        for name, other in others.items()
        if other
    ]
