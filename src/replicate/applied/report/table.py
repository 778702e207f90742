"""The evidence about several quantities, with a row for each."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from replicate.applied.report import words
from replicate.applied.report.report import Section
from replicate.core.inference import hypotheses
from replicate.core.inference.belief import Belief
from replicate.core.inference.results import Evidence, Interval
from replicate.core.numerics.arrays import quiet
from replicate.core.robustness import tipping

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = (
    "hypothesis direction ratio is_bound strength estimate posterior_mean lower upper "
    "tail_probability tipping_point breakdown log_ratio_error strength_error r_hat "
    "effective_sample_size reason"
)
_DIRECTIONS = {"for": "in favour", "against": "against", "neither": "unsettled"}


@quiet
def evidence_table(
    beliefs: Mapping[str, Belief] | Belief,
    hypothesis: float | Interval = 0,
    tipping_points: bool = True,
) -> "DataFrame":
    """The evidence about one hypothesis for each of several quantities, as a DataFrame.

    Parameters
    ----------
    beliefs : dict of Belief
        By name, as `from_fit` and `from_draws` give them.
    hypothesis : float or Interval
        The value or the range to assess, the same for each.
    tipping_points : bool
        Whether to search for them, which takes most of the time.

    Returns
    -------
    DataFrame
        Its `direction` is "in favour" of the `hypothesis`, "against" it or, if Monte Carlo error
        leaves that open, "unsettled". `lower` and `upper` end the central 95% of the posterior.
        Where `is_bound`, `ratio` and `strength` are at most, and `breakdown` at least, as shown.
        Where an answer is missing, `reason` says why.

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
    hypothesis = hypotheses.one(hypothesis)
    rows = [_row(name, belief, hypothesis, tipping_points) for name, belief in named.items()]
    return pd.DataFrame(rows, index=list(named), columns=COLUMNS.split())


def _row(
    name: str, belief: Belief, hypothesis: float | Interval, tipping_points: bool
) -> dict[str, object]:
    """One row. A question that cannot be answered leaves its cells empty, and gives its reason."""
    section, refusals = Section(), (ArithmeticError, ValueError)
    row = section.numbers
    row |= {"hypothesis": hypotheses.in_symbols(name, hypothesis), "direction": "no answer"}
    row |= {"is_bound": False}
    if belief.model and (check := belief.model.check_model()) and not check.fits:
        return row | {"reason": f"the model does not fit: {check.finding}"}
    with section.attempt("evidence", refusals):
        row |= {"r_hat": belief.r_hat, "effective_sample_size": belief.effective_sample_size}
        row |= _cells(belief.evidence(hypothesis))
        row["breakdown"] = belief.breakdown(hypothesis)
    with section.attempt("posterior", refusals):
        row["lower"], row["upper"] = belief.u_ratio.central_interval(0.95)
        row["posterior_mean"] = belief.u_ratio.posterior_mean()
    if belief.model is not None:
        with section.attempt("estimate", refusals):
            row["estimate"] = belief.estimate
        with section.attempt("tail probability", refusals):
            tails = [float(check.tail_probability) for check in belief.checks.values()]
            row["tail_probability"] = min(tails)
    if tipping_points and row["direction"] != "no answer":
        with section.attempt("tipping point", refusals):
            nearest, searches = tipping.nearest(tipping.families(belief), hypothesis)
            row["tipping_point"] = nearest and nearest.factor
            if stopped := [each for each in searches.values() if each.obstacle and not nearest]:
                raise ArithmeticError(stopped[0].describe())
    row = {key: value for key, value in row.items() if value is not None}
    return row | {"reason": "; ".join(dict.fromkeys(section.unanswered.values()))}


def _cells(evidence: Evidence) -> dict[str, object]:
    error = evidence.log_ratio_error or 0
    settled = abs(float(evidence.log_ratio)) > 1.96 * error
    names = ["ratio", "is_bound", "strength"]
    if error:
        names += ["log_ratio_error", "strength_error"]
    cells = {name: getattr(evidence, name) for name in names}
    return cells | {"direction": _DIRECTIONS[words.direction(evidence) if settled else "neither"]}
