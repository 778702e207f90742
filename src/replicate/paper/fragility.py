"""What the notebooks add to each example: how far its evidence can move, and its repair."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.inference.belief import Belief
from replicate.core.inference.model import BaseModel
from replicate.core.inference.parts import Part
from replicate.core.models.location_scale import NormalLocationScale
from replicate.core.numerics.arrays import Real
from replicate.core.robustness.linear import LinearContamination
from replicate.core.robustness.widening import Widening
from replicate.paper.notebook import say, show
from replicate.paper.parameters import Parameters

REPAIR = ["c", "Tail before", "Tail after", "Worst case before", "Worst case after"]


def show_evidence(given: Parameters, beliefs: Sequence[Belief], epsilon: float) -> None:
    """Show the evidence about the hypothesis, and how far a weight ε can move it."""
    rows, value = {}, given.hypothesis
    for label, belief in zip(given.labels, beliefs, strict=True):
        evidence, bounds = belief.evidence(value), belief.evidence_bounds(value, epsilon).ratio
        rows[label] = {
            f"RB({value:.10g})": evidence.log_ratio,
            "Strength": evidence.log_strength,
            "Lowest RB": bounds.log_lower,
            "Highest RB": bounds.log_upper,
            "Breakdown point": belief.log_breakdown(value),
        }
    show(pd.DataFrame(rows).T, logs=True)


def show_repairs(given: Parameters, models: Sequence[BaseModel], prior: object) -> None:
    """Show the check and the worst case of each part in conflict, before and after its repair."""
    rows = {}
    for label, model in zip(given.labels, models, strict=True):
        try:
            found = _repairs(model, prior)
        except ArithmeticError as error:
            say(f"With {label}, {error}.")
            continue
        if not found:
            say(f"With {label}, there is nothing to repair.")
        for part, row in found.items():
            rows[f"{label}: the prior on the {part.parameter}" if part.parameter else label] = row
    if rows:
        show(pd.DataFrame(rows, REPAIR).T, logs=True)


def _repairs(model: BaseModel, prior: object) -> dict[Part, list[Real]]:
    """The logs of `REPAIR` for each part in turn, since a later check relies on an earlier part."""
    rows = {}
    for part in model.check_prior(prior).parts:
        if (before := model.check_prior(prior).parts[part]).conflicts():
            repair = Widening(model, prior, part.parameter).repair()
            prior = repair.prior
            after = model.check_prior(prior).parts[part]
            tails = before.log_tail_probability, after.log_tail_probability
            rows[part] = [
                np.log(repair.factor),
                *tails,
                before.log_worst_case,
                after.log_worst_case,
            ]
    return rows


def reversal() -> LinearContamination:
    """The path from Example 3's prior to one centred on the third sample, for the variance."""
    model = NormalLocationScale(20, 9.7941, 1.0082)
    belief = model.update(NormalGamma(0, 1, 5, 5), "variance")
    return LinearContamination(belief, NormalGamma(10, 1, 5, 5))
