"""A model with finitely many parameter values."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicate.core import arguments
from replicate.core.display import counted
from replicate.core.distributions.finite import Finite
from replicate.core.inference.bayes import require_possible
from replicate.core.inference.belief import Belief
from replicate.core.inference.model import BaseModel
from replicate.core.inference.ratio import ExactRatio
from replicate.core.numerics.arrays import Array, Function, Real, plain, quiet
from replicate.core.numerics.coordinates import Labels
from replicate.core.numerics.curves import Heights
from replicate.core.numerics.values import Value
from replicate.core.robustness.geometric import geometric_mixture


@dataclass(frozen=True, eq=False)
class FiniteModel(BaseModel):
    """A likelihood on finitely many values. A prior is an array of probabilities of its shape.

    Parameters
    ----------
    likelihood : array
        Axis 0 is the parameter ψ = 0, 1, …, and any other axes are nuisance parameters.

    Examples
    --------
    >>> rb.FiniteModel([0.1, 0.2, 0.3, 0.4]).update([0.25] * 4).evidence(2)
    Evidence(value=2, ratio=1.2, strength=0.6)
    """

    likelihood: Array
    _labels: list[list[object]] = field(repr=False)

    def __init__(self, likelihood: ArrayLike) -> None:
        largest, remedy = float(np.finfo(float).max), "give finite numbers, none negative"
        values = np.array(arguments.within("likelihood", likelihood, 0, largest, remedy))
        if not values.ndim or not values.any():
            raise ValueError("likelihood has no positive entry: give one number for each value")
        arguments.store(self, likelihood=values, _labels=_labels(likelihood))

    @quiet
    def update(self, prior: object) -> Belief:
        """The `Belief` about ψ under a prior, which is an array of probabilities."""
        log_prior = self._read(prior, "prior")
        marginal = special.logsumexp(log_prior, axis=1)
        if log_prior.shape[1] > 1 and marginal.min() == -np.inf:
            raise ValueError(
                f"prior gives no probability to ψ = {marginal.argmin()}, which leaves its nuisance "
                "parameters without a prior: give it some, or drop it from the likelihood"
            )
        belief = JointPrior(self, log_prior).belief(log_prior)
        belief.u_ratio.require_posterior()
        return belief

    @quiet
    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        """The log of `marginal_ratio`."""
        log_m, log_m_q = self._log_marginal(prior, "prior"), self._log_marginal(q, "q")
        return plain(log_m_q - require_possible(log_m))

    def describe(self) -> str:
        """The data in words."""
        return f"a likelihood for {counted(len(self.likelihood), 'value')} of the parameter"

    @property
    def _log_likelihood(self) -> Array:
        return np.log(self.likelihood.reshape(len(self.likelihood), -1))

    def _log_marginal(self, prior: object, name: str) -> float:
        return float(special.logsumexp(self._read(prior, name) + self._log_likelihood))

    def _read(self, prior: object, name: str) -> Array:
        """A prior as log probabilities, with one row for each ψ."""
        if self._labels and (given := _labels(prior)) and self._labels != given:
            raise ValueError(
                f"{name} is labelled {given}, but the likelihood {self._labels}: reindex it"
            )
        masses = arguments.probabilities(name, prior, self.likelihood.shape)
        return np.log(masses.reshape(len(masses), -1))


@dataclass(frozen=True, eq=False)
class JointPrior(Value):
    """A prior on ψ and any nuisance parameters, as log probabilities with one row for each ψ."""

    model: FiniteModel
    log_prior: Array

    def accepts(self, q: object) -> bool:
        return np.ndim(np.asarray(q, object)) > 1

    def update(self, q: object) -> Belief:
        return self.belief(self.model._read(q, "q"))

    def log_marginal_ratio(self, q: object) -> float:
        return float(self.model.log_marginal_ratio(self._as_model_takes_it(self.log_prior), q))

    def geometric_mixture(self, q: object, epsilon: float) -> Belief:
        ends = Finite(self.log_prior.ravel()), Finite(self.model._read(q, "q").ravel())
        cells = np.arange(self.log_prior.size, dtype=float).reshape(self.log_prior.shape)
        return self.belief(np.asarray(geometric_mixture(*ends, epsilon).u_logpdf(cells)))

    def expected_log_quotient(self, q: object) -> tuple[Function, Function]:
        log_quotient = self.model._read(q, "q") - self.log_prior

        def given(logs: Array) -> Function:
            weights = np.exp(_conditional(logs, otherwise=-np.inf))
            return Heights(np.sum(weights * log_quotient, axis=1, where=logs > -np.inf))

        return given(self.log_prior), given(self.log_prior + self.model._log_likelihood)

    def belief(self, log_q: Array) -> Belief:
        """The belief under q. Where q rules out a value of ψ, the nuisance prior stays."""
        conditional = _conditional(log_q, otherwise=_conditional(self.log_prior, otherwise=0.0))
        likelihood = Heights(special.logsumexp(conditional + self.model._log_likelihood, axis=1))
        labels = Labels(np.arange(len(log_q), dtype=float))
        marginal = Finite(special.logsumexp(log_q, axis=1), labels)
        nuisance = replace(self, log_prior=log_q) if log_q.shape[1] > 1 else None
        ratio = ExactRatio(marginal, labels, likelihood)
        return Belief(self.model, "the parameter", ratio, self._as_model_takes_it(log_q), nuisance)

    def _as_model_takes_it(self, logs: Array) -> Array:
        return np.exp(logs).reshape(self.model.likelihood.shape)


def _labels(table: object) -> list[list[object]]:
    """The labels on each axis of a pandas object. An array has none."""
    return [list(axis) for axis in getattr(table, "axes", [])]


def _conditional(logs: Array, otherwise: Real) -> Array:
    """The log probabilities given ψ, or `otherwise` in a row that has no probability."""
    totals = special.logsumexp(logs, axis=1, keepdims=True)
    return np.where(totals > -np.inf, logs - totals, otherwise)
