"""The paper's questions, asked of a user's own study."""

import re
from dataclasses import replace

from replicate.applied.models.quantity import quantity_of
from replicate.applied.report.findings import Inquiry, all_findings
from replicate.applied.report.report import Assessment
from replicate.core import arguments
from replicate.core.inference import hypotheses
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import THRESHOLD, Check, Checks
from replicate.core.inference.model import BaseModel, belief_of
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import quiet


@quiet
def assess(
    model: BaseModel | Belief,
    prior: object = None,
    hypothesis: float | Interval | None = None,
    *,
    parameter: str | None = None,
    threshold: float = THRESHOLD,
    gamma: float = 0.95,
    epsilon: float = 0.1,
    check: Check | Checks | None = None,
    outcome: str = "",
    names: tuple[str, str] | None = None,
) -> Assessment:
    """What is the evidence, does the prior conflict with the data, and what would overturn it?

    Parameters
    ----------
    model : model or Belief
        A `Belief` has its prior already, so write `assess(belief, hypothesis=...)`.
    prior : distribution
        One that the model takes, such as `stats.beta(1, 1)`; for `TwoGroups`, a pair.
    hypothesis : float or Interval, optional
        The value or the range whose evidence is wanted. Without it, the report only estimates.
    parameter : {"mean", "variance"}, optional
        For the location-scale model, the one of interest. By default, the mean.
    threshold : float
        A tail probability at or below it is called a conflict.
    gamma : float
        The posterior probability of the relative belief region and of the central interval.
    epsilon : float
        The weight that any other prior may have, in the ranges among the report's keys.
    check : Check, optional
        One to use in place of the model's own, such as `check_draws(simulated, observed)`.
    outcome : str, optional
        What was measured or counted, such as "pancreatitis", "weight in kg" or "falls per year".
        For a regression it is the response, and for an `Estimate` what that is an estimate of.
    names : (str, str), optional
        What to call two groups, or the two that an estimate compares.

    Returns
    -------
    Assessment
        A question that cannot be answered gets the reason in place of its answer.

    Examples
    --------
    >>> report = rb.assess(rb.Bernoulli(n=20, successes=17), stats.beta(5, 20), hypothesis=0.25)
    >>> report["direction"], report["conflict"], report["repaired_prior"]
    ('against', True, 'beta(0.2592, 1.037)')
    """
    threshold, gamma, epsilon = (
        arguments.single(name, arguments.fraction(name, value))
        for name, value in {"threshold": threshold, "gamma": gamma, "epsilon": epsilon}.items()
    )
    belief = belief_of(model, prior, parameter)
    belief.u_ratio.require_single("an assessment")
    hypothesis = None if hypothesis is None else hypotheses.one(hypothesis)
    if check is not None and not isinstance(check, (Check, Checks)):
        raise ValueError(
            f"check={check!r:.60} is not a Check: give check_draws(simulated, observed)"
        )

    outcome = outcome if isinstance(outcome, str) else str(outcome)
    quantity = replace(quantity_of(belief.model, belief.parameter), outcome=outcome)
    quantity = quantity if names is None else replace(quantity, names=arguments.two_names(names))
    question = Inquiry(belief, hypothesis, quantity, threshold, gamma, epsilon, check)
    try:
        return Assessment(all_findings(question))
    except ValueError as error:  # a belief calls the hypothesis its `value`
        raise ValueError(re.sub(r"^value=", "hypothesis=", str(error))) from None
