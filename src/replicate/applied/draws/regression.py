"""Penalised regressions of one histogram, fitted side by side."""

import numpy as np

from replicate.applied.draws.bases import Candidates
from replicate.applied.draws.histogram import Histogram
from replicate.core.numerics.arrays import Array


class Regressions:
    """Candidates fitted by Newton's method from `link`, and scored by Laplace's approximation."""

    def __init__(self, candidates: Candidates, data: Histogram, link: Array) -> None:
        self.candidates, self._design = candidates, candidates.basis(data.centres)
        design, counts, total = self._design, data.counts, data.counts.sum()
        penalty = candidates.roughness.mT @ candidates.roughness + 1e-9 * np.eye(design.shape[-1])
        mean, variance = data.moments(link)[:2]
        for _ in range(50):
            precision = (design.mT * variance[..., None, :]) @ design + penalty
            score = design.mT @ (variance * (link - data.log_masses) + counts - mean)[..., None]
            coefficients = np.linalg.solve(precision, score)
            fitted = np.minimum((design @ coefficients)[..., 0] + data.log_masses, np.log(total))
            step, link = (variance * (fitted - link) ** 2).sum(axis=-1), fitted
            mean, variance, height = data.moments(link)
            height -= (coefficients.mT @ penalty @ coefficients)[:, 0, 0] / 2
            if step[height > height.max() - 60].max() < 0.05:  # the rest will get no weight
                break
        # Unpenalised directions get one vague prior on the curve itself, whatever the basis.
        vague = 1e-4 * (design.mT * (counts / total)) @ design
        occam = np.linalg.slogdet(penalty + vague)[1] - np.linalg.slogdet(precision)[1]
        self.log_odds = height + occam / 2 + candidates.log_odds
        self._coefficients, self._variance, self._residuals = coefficients, variance, counts - mean
        self._covariance = np.linalg.inv((design.mT * variance[:, None]) @ design + penalty)
        self.freedom_used = 1 - (self._covariance * penalty).sum(axis=-1).mean(axis=-1)

    def __call__(self, values: Array) -> Array:
        return np.asarray(self.candidates.basis(values) @ self._coefficients)[..., 0]

    def errors(self, values: Array) -> tuple[Array, Array]:
        """Each count's influence on each fit at the values, and the parts of the penalty's bias."""
        response = self._covariance @ self.candidates.basis(values).mT
        return self._design @ response, self.candidates.roughness @ response

    def with_corner(self, value: float, corner: Array) -> Array:
        """For each fit, the log Bayes factor for one more term, and the fit at a value given it.

        The term is `corner` in the bins and 1 at the value, with a standard normal coefficient.
        """
        shared = self._design.mT @ (self._variance * corner)[..., None]
        mimic, row = self._covariance @ shared, self.candidates.basis(np.array([value]))
        precision = 1 + self._variance @ corner**2 - (shared * mimic).sum(axis=(1, 2))
        size = self._residuals @ corner / precision
        moved = size + (row @ (self._coefficients - size[:, None, None] * mimic)).ravel()
        return np.array([(size**2 * precision - np.log(precision)) / 2, moved])
