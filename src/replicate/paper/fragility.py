"""What the notebooks add to each example: how far its evidence can move, and its repair."""

import numpy as np
import pandas as pd

from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.inference.belief import Belief
from replicate.core.inference.model import BaseModel
from replicate.core.models.location_scale import NormalLocationScale
from replicate.core.numerics.arrays import Real
from replicate.core.robustness.linear import LinearContamination
from replicate.core.robustness.widening import Widening
from replicate.paper.comparison import Comparison
from replicate.paper.notebook import say, show

COLUMNS = ["RB", "Lowest", "Highest", "Breakdown point", "Strength"]


def edge(belief: Belief, towards: float) -> float:
    """The end of the 95% region that is nearer to a value."""
    ends = np.ravel(belief.credible_region(0.95).intervals)
    return float(ends[np.abs(ends - towards).argmin()])


def show_evidence(comparison: Comparison, beliefs: list[Belief], epsilon: float) -> None:
    """Show the evidence about the hypothesis, the edge and the estimate, for each sample."""
    rows, hypothesis = {}, comparison.given.hypothesis
    for label, belief in zip(comparison.given.labels, beliefs, strict=True):
        near, best = edge(belief, hypothesis), float(belief.estimate)
        for name, x in ("hypothesis", hypothesis), ("edge", near), ("estimate", best):
            rows[label, f"{x:.6g} ({name})"] = _logs(belief, x, epsilon)
    show(pd.DataFrame(rows, COLUMNS).T.rename_axis(["Sample", "Value"]), logs=True)


def show_repairs(
    comparison: Comparison, models: list[BaseModel], prior: object, epsilon: float
) -> None:
    """Show the check and the evidence about the edge, before and after each repair."""
    rows: dict[tuple[str, ...], list[Real]] = {}
    for label, model in zip(comparison.given.labels, models, strict=True):
        try:
            found = _repairs(model, prior, comparison.given.hypothesis, epsilon)
        except ArithmeticError as error:
            say(f"With {label}, {error}.")
            continue
        rows |= {(label, *key): row for key, row in found.items()}
        if not found:
            say(f"With {label}, there is nothing to repair.")
    if rows:
        repairs = pd.DataFrame(rows, ["Tail probability", "Worst case", *COLUMNS]).T
        show(repairs.rename_axis(["Sample", "Edge", "c"]), logs=True)


def reversal() -> LinearContamination:
    """The path from Example 3's prior to one centred on the third sample, for the variance."""
    model = NormalLocationScale(20, 9.7941, 1.0082)
    belief = model.update(NormalGamma(0, 1, 5, 5), "variance")
    return LinearContamination(belief, NormalGamma(10, 1, 5, 5))


def _repairs(
    model: BaseModel, prior: object, hypothesis: float, epsilon: float
) -> dict[tuple[str, str], list[Real]]:
    """Two rows for each part of the prior that conflicts, by its edge and its factor."""
    rows = {}
    for part in model.check_prior(prior).parts:
        family = Widening(model, prior, part.parameter)
        if (factor := family.repair().factor) == 1:
            continue
        towards = (
            float(family.belief.prior.icdf(0.5)) if part.parameter == "variance" else hypothesis
        )
        value, symbol = edge(family.belief, towards), {"mean": "μ = ", "variance": "σ² = "}
        for c in 1, factor:
            prior = family.prior(c)
            check = model.check_prior(prior).parts[part]
            evidence = _logs(family.belief.refit(prior), value, epsilon)
            row = [check.log_tail_probability, check.log_worst_case, *evidence]
            rows[f"{symbol.get(part.name, '')}{value:.6g}", f"{c:.4g}"] = row
    return rows


def _logs(belief: Belief, value: float, epsilon: float) -> list[Real]:
    """The log of each of `COLUMNS`."""
    evidence, bounds = belief.evidence(value), belief.evidence_bounds(value, epsilon).ratio
    ends = bounds.log_lower, bounds.log_upper
    return [evidence.log_ratio, *ends, belief.log_breakdown(value), evidence.log_strength]
