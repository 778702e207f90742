"""Weak informativity: how much rarer conflict becomes under another prior."""

import numpy as np

from replicate.core import arguments
from replicate.core.distributions.base import Distribution
from replicate.core.inference.conflict import THRESHOLD
from replicate.core.inference.model import BaseModel, require_model
from replicate.core.inference.parts import Part
from replicate.core.numerics.arrays import quiet
from replicate.core.numerics.multimodal import Multimodal
from replicate.core.numerics.sets import Intervals


def weak_informativity(
    model: BaseModel,
    base: object,
    other: object,
    level: float = THRESHOLD,
    parameter: str | None = None,
) -> float:
    """The share of the conflicts expected under one prior that another prior would avoid.

    With Pᵢ the tail probability under prior i and M₁ the base prior's predictive, this degree is
    1 − M₁(P₂ ≤ x)/x, where x is the least value of P₁ that is at least the level.

    Parameters
    ----------
    model
        A model, which needs no data unless it is location-scale.
    base, other : distribution
        The prior that predicts the data, and the one that is meant to be less informative.
    level : float
        The tail probability that counts as a conflict.
    parameter : {"mean", "variance"}, optional
        For the location-scale model, the check to use.

    Returns
    -------
    float
        1 if the other prior avoids them all, 0 if it does no better, and negative if it does worse.

    Examples
    --------
    >>> round(rb.weak_informativity(rb.Bernoulli(n=20), stats.beta(6, 6), stats.beta(3, 3)), 4)
    0.8762
    """
    require_model(model)
    level = arguments.share("level", level)
    return degree(model, base, other, level, Part.named(parameter or "prior"))


@quiet
def degree(model: BaseModel, base: object, other: object, level: float, part: Part) -> float:
    """`weak_informativity`, by the check of one part of the prior."""
    first, second = (model.predictive_of(prior, part) for prior in (base, other))
    arguments.single("a size or hyperparameter", first.u_spread + second.u_spread)
    # Rounding must not decide about a tail that equals the limit.
    slack = 1e-9 if first.discrete else 0.0
    density, height = _density_at_edge_of_region(first, 1 - level * (1 - slack))
    x = np.exp(first.u_log_probability_outside(density.above(height + density.tie)))
    if x > 1 - 1e-12:
        return 0.0
    density, height = _density_at_edge_of_region(second, 1 - float(x) * (1 + slack))
    calm = density.above(height - 2 * density.tie)  # where P₂ exceeds x
    ends = (first.coordinate.forward(second.coordinate.back(u)) for u in (calm.lows, calm.highs))
    conflicts = first.u_log_probability_outside(Intervals(*map(np.asarray, ends)))
    return float(1 - np.exp(conflicts) / x)


def _density_at_edge_of_region(
    predictive: Distribution, content: float
) -> tuple[Multimodal, float]:
    """The log density, and its height at the edge of the highest-density region of this content."""
    coordinate = predictive.coordinate
    far = predictive.u_centre + predictive.u_spread * np.array([-10, 10]) / (1 - content)
    points = np.append(predictive.u_outline, far)
    if predictive.discrete:
        points = np.clip(np.rint(points), *predictive.support())
    points = np.clip(points, *coordinate.resolved)
    points = points[predictive.u_logpdf(points) > np.max(predictive.u_logpdf(points)) - 60]
    density = predictive.u_density_curve(points)
    members = predictive.u_smallest_level_set(density, content) & predictive.u_support
    half = 0.5 if predictive.discrete else 0.0  # a count is the middle of its cell
    ends = np.clip([members.lows + half, members.highs - half], *coordinate.resolved)
    return density, density.inf(Intervals(*ends))
