"""Penalised Poisson regressions of one histogram, fitted side by side."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from replicate.numerics.arrays import Array

Basis = Callable[[Array], Array]


@dataclass(frozen=True)
class Regressions:
    """Fits of log E[count] = offset + basis(centre) @ coefficients. Axis 0 runs over the fits."""

    basis: Basis
    design: Array
    penalty: Array
    coefficients: Array
    precision: Array
    log_evidence: Array

    def predict(self, rows: Array) -> Array:
        """Each fit at rows of its basis."""
        return (rows @ self.coefficients)[..., 0]

    def errors(self, rows: Array) -> tuple[Array, Array]:
        """Each bin count's influence on `predict(rows)`, and the penalty's mean squared bias."""
        response = np.linalg.solve(self.precision, rows.mT)
        return self.design @ response, (response * (self.penalty @ response)).sum(axis=-2)

    def share_used(self, fit: int) -> float:
        """The effective degrees of freedom of one fit, as a share of its coefficients."""
        return float(1 - np.linalg.solve(self.precision[fit], self.penalty[fit]).diagonal().mean())


def regress(
    basis: Basis, penalty: Array, centres: Array, offset: Array, counts: Array
) -> Regressions:
    """Fit by Newton's method, and score each fit by Laplace's marginal likelihood."""
    design = basis(centres)
    ridged = penalty + 1e-9 * np.eye(design.shape[-1])
    total = counts.sum()
    mean = counts + 0.3 * counts[counts > 0].min().clip(max=1)
    log_mean = np.log(mean)
    for _ in range(50):
        precision = (design.mT * mean[..., None, :]) @ design + ridged
        score = design.mT @ (mean * (log_mean - offset - 1) + counts)[..., None]
        coefficients = np.linalg.solve(precision, score)
        fitted = np.minimum((design @ coefficients)[..., 0] + offset, np.log(total))
        step = (mean * (fitted - log_mean) ** 2).sum(axis=-1)
        log_mean, mean = fitted, np.exp(np.maximum(fitted, -30))
        roughness = (coefficients.mT @ penalty @ coefficients)[:, 0, 0]
        height = log_mean @ counts - mean.sum(axis=-1) - roughness / 2
        if step[height > height.max() - 60].max() < 0.05:  # the rest will get no weight
            break
    # Unpenalised directions get one vague prior on the curve itself, whatever the basis.
    vague = 1e-4 * (design.mT * (counts / total)) @ design
    occam = np.linalg.slogdet(ridged + vague)[1] - np.linalg.slogdet(precision)[1]
    return Regressions(basis, design, penalty, coefficients, precision, height + occam / 2)
