"""From a sampler's output to a belief about each quantity in it, and a table of their evidence."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from replicate import arguments
from replicate._numerics.arrays import quiet
from replicate.distributions.base import Distribution
from replicate.distributions.external import recognise
from replicate.draws import reading
from replicate.draws.chains import Chains
from replicate.draws.estimate import Z
from replicate.draws.ratio import FittedRatio
from replicate.inference import hypotheses
from replicate.inference.belief import Belief
from replicate.inference.results import Interval

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = (
    "direction ratio is_bound log_ratio_error strength strength_error breakdown r_hat "
    "effective_sample_size reason"
)


@quiet
def from_draws(
    posterior: object, prior: object, var_name: str | None = None
) -> Belief | dict[str, Belief]:
    """The `Belief` about a quantity, from its posterior draws and its marginal prior.

    Parameters
    ----------
    posterior : array or container
        Draws, or chains by draws; or an ArviZ container, a DataFrame or a dict of them by name.
    prior : distribution, array or container
        The prior that the model was fitted with: a SciPy distribution, or independent draws. It
        may be the fit itself, if that has a group of prior draws, or a dict of priors by name.
    var_name : str, optional
        A variable, or one element of it, as in "theta[3]". By default, all that `prior` names.

    Returns
    -------
    Belief or dict of Belief
        One has `r_hat` and `effective_sample_size`, and its evidence has standard errors. A dict
        holds several by name, and any that cannot be trusted raises only when it is asked.

    Examples
    --------
    >>> draws = np.random.default_rng(0).normal(0.4, 0.1, size=(4, 1000))
    >>> belief = rb.from_draws(draws, stats.norm(0, 1))
    >>> round(belief.ratio(0.3)), belief.evidence(0).is_bound
    (6, True)
    """
    draws = reading.variables(posterior, "posterior", var_name)
    given, own = reading.variables(prior, "prior", var_name), reading.prior_group(posterior)
    every = var_name is None and reading.is_container(posterior) and reading.is_container(prior)
    names = list(dict.fromkeys(map(reading.stem, given))) if every else [var_name]
    beliefs = {}
    for variable in names:
        tables, priors = reading.elements(draws, "posterior", variable), _priors(given, variable)
        held = prior is not posterior and reading.stem(variable or "") in own
        checks = reading.elements(own, "prior", variable) if held else {}
        for name, table in tables.items():
            if (marginal := priors.get(name, priors.get(reading.stem(name)))) is None:
                raise ValueError(f"prior has nothing for {name}: give draws, or a distribution")
            check = Chains("the fit's prior", checks[name]) if name in checks else None
            ratio = FittedRatio(name, Chains("posterior", table), marginal, check)
            beliefs[name] = Belief(None, name, ratio)
    if not every and ("[" in (var_name or "") or (var_name or reading.UNNAMED) in beliefs):
        _, belief = beliefs.popitem()
        belief._ratio.require_posterior()
        return belief
    return beliefs


def _priors(given: reading.Variables, name: str | None) -> dict[str, Distribution | Chains]:
    """The prior of each element of a variable, or one under the name of the whole variable."""
    stem, found = reading.stem(name or reading.UNNAMED), {}
    for key in given:
        if reading.stem(key) == stem and hasattr(type(given[key]), "support"):
            found[key] = recognise(given[key], "prior")
            if found[key]._shape or np.ndim(found[key].support()[0]):
                raise ValueError("prior has array parameters: give that of one quantity at a tau")
    tables = {} if found else reading.elements(given, "prior", name and stem)
    return found | {key: Chains("prior", each, markov=False) for key, each in tables.items()}


def evidence_table(
    beliefs: Mapping[str, Belief] | Belief, hypothesis: float | Interval = 0
) -> "DataFrame":
    """The evidence for one hypothesis about each of several quantities, as a DataFrame.

    Parameters
    ----------
    beliefs : dict of Belief
        By name, as `from_draws` gives them.
    hypothesis : float or Interval

    Returns
    -------
    DataFrame
        Its `direction` is "in favour", "against" or, if a 95% interval holds a ratio of 1,
        "unsettled". Where `is_bound`, `ratio` and `strength` are at most, and `breakdown` at
        least, as shown. Where an answer is missing, `reason` says why.

    Examples
    --------
    >>> fit = {"b": np.random.default_rng(0).normal([0, 0.4], 0.1, size=(4000, 2))}
    >>> table = rb.evidence_table(rb.from_draws(fit, stats.norm(0, 1), "b"), hypothesis=0)
    >>> table[["direction", "is_bound"]]
          direction  is_bound
    b[0]  in favour     False
    b[1]    against      True
    """
    import pandas as pd

    named = {beliefs.parameter: beliefs} if isinstance(beliefs, Belief) else beliefs
    if not (isinstance(named, Mapping) and all(isinstance(b, Belief) for b in named.values())):
        raise ValueError(f"beliefs={beliefs!r:.60} is not a dict of beliefs: use from_draws")
    if not isinstance(hypothesis, Interval):
        arguments.single("hypothesis", hypotheses.points(hypothesis, "hypothesis"))
    rows = [_row(belief, hypothesis) for belief in named.values()]
    return pd.DataFrame(rows, index=list(named), columns=COLUMNS.split())


def _row(belief: Belief, hypothesis: float | Interval) -> dict[str, object]:
    """One row of the table, with as many answers as come before the first refusal."""
    row: dict[str, object] = {"direction": "no answer", "is_bound": False, "reason": ""}
    try:
        if belief.r_hat is not None:
            row |= {"r_hat": belief.r_hat, "effective_sample_size": belief.effective_sample_size}
        evidence = belief.evidence(hypothesis)
        numbers = ["ratio", "is_bound", "strength"]
        if error := evidence.log_ratio_error or 0:
            numbers += ["log_ratio_error", "strength_error"]
        row |= {name: getattr(evidence, name) for name in numbers}
        row["direction"] = "against" if evidence.log_ratio < 0 else "in favour"
        if abs(float(evidence.log_ratio)) <= Z * error or (
            evidence.is_bound and evidence.log_ratio > 0
        ):
            row["direction"] = "unsettled"
        row["breakdown"] = belief.breakdown(hypothesis)
    except (ArithmeticError, ValueError) as refusal:
        row["reason"] = str(refusal)
    return row
