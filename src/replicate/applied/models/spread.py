"""The result of checking a model, which comes before the check of its prior (Section 5).

It tests the one assumption that sets the size of the evidence, the spread of the data, by setting
the standard error that the model implies beside one that assumes nothing.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from replicate.applied.models.summary import Summary

HARMLESS = 0.8, 1.25
"""The range of the quotient of the two standard errors within which a model is good enough."""
LEVEL = 0.01
"""Outside that range, the model fails if so large a discrepancy has a smaller tail probability."""


@dataclass(frozen=True)
class ModelCheck:
    """Whether raw data are as spread out as their model assumes.

    Attributes
    ----------
    finding : str
        What the data show, in words.
    inflation : float
        The standard error that assumes nothing, over the one that the model implies.
    tail_probability : float
        The model's chance of a discrepancy so large, in either direction.
    summary : Summary
        The estimate and the standard error that do without the assumption.
    unit : float
        The size of one unit of the model's parameter, in the units of `summary`.
    group : int, optional
        In a comparison, 0 or 1 for the group that `finding` is about.
    other_misfit : ModelCheck, optional
        The check of the other group, if that does not fit either.
    """

    finding: str
    inflation: float
    tail_probability: float
    summary: Summary
    unit: float = 1.0
    group: int | None = None
    other_misfit: "ModelCheck | None" = None

    @property
    def fits(self) -> bool:
        """Whether the discrepancy is either too small to matter, or could be chance."""
        return HARMLESS[0] <= self.inflation <= HARMLESS[1] or self.tail_probability >= LEVEL


def two_sided(below: ArrayLike, above: ArrayLike) -> float:
    """Twice the smaller of two tail probabilities."""
    return min(1.0, 2 * float(np.minimum(below, above)))
