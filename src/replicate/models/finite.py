"""A model with finitely many parameter values."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from scipy import special

from replicate import arguments, priors
from replicate.belief import Belief
from replicate.models.base import marginal_ratio, refuse_check
from replicate.numerics.arrays import Array, Function, Real, plain, quiet
from replicate.numerics.distributions import Points
from replicate.numerics.levels import Table
from replicate.numerics.scales import Labels


@dataclass(frozen=True, eq=False)
class FiniteModel:
    """The likelihood at every parameter value. Axis 0 is ψ = 0, 1, …; other axes are nuisance.

    A prior is an array of probabilities of the same shape.
    """

    likelihood: Array

    def __post_init__(self) -> None:
        largest, remedy = np.finfo(float).max, "give finite numbers, none negative"
        likelihood = np.asarray(arguments.within("likelihood", self.likelihood, 0, largest, remedy))
        if not likelihood.ndim or not likelihood.any():
            raise ValueError("likelihood has no positive entry: give one number for each value")
        arguments.store(self, likelihood=likelihood, _labels=_labels(self.likelihood))

    @quiet
    def update(self, prior: Any) -> Belief:
        """What the data say of ψ."""
        log_prior = self._read(prior, "prior")
        marginal = special.logsumexp(log_prior, axis=1)
        if log_prior.shape[1] > 1 and marginal.min() == -np.inf:
            raise ValueError(
                f"prior gives no probability to ψ = {marginal.argmin()}, which leaves its nuisance "
                "parameters without a prior: give it some, or drop it from the likelihood"
            )
        return Rows(self, Labels(np.arange(len(log_prior))), log_prior).update(log_prior)

    @quiet
    def log_marginal_ratio(self, prior: Any, q: Any) -> Real:
        joint = self._read(q, "q") + self._log_likelihood
        return plain(special.logsumexp(joint) - self.update(prior).log_marginal)

    def marginal_ratio(self, prior: Any, q: Any) -> Real:
        """m_Q(x)/m(x): how much more probable the data are under q than under the prior."""
        return marginal_ratio(self.log_marginal_ratio(prior, q))

    def check_prior(self, prior: Any) -> NoReturn:
        refuse_check()

    @property
    def _log_likelihood(self) -> Array:
        return np.log(self.likelihood.reshape(len(self.likelihood), -1))

    def _read(self, prior: Any, name: str) -> Array:
        """Log probabilities, with one row for each ψ."""
        own, given = vars(self)["_labels"], _labels(prior)
        if own and given and own != given:
            raise ValueError(f"{name} is labelled {given}, but the likelihood {own}: reindex it")
        masses = priors.masses(prior, self.likelihood.shape, name)
        return np.log(masses.reshape(len(masses), -1))


@dataclass(frozen=True, eq=False)
class Rows:
    """Beliefs about ψ under any prior, given as log probabilities with one row for each ψ."""

    model: FiniteModel
    scale: Labels
    prior: Array

    def read(self, q: Any) -> Array | None:
        return None if np.ndim(q) <= 1 else self.model._read(q, "q")

    def towards(self, q: Array, epsilon: float) -> Array:
        joint, _ = Points.normalised(((1 - epsilon) * self.prior + epsilon * q).ravel())
        return joint.log_weights.reshape(q.shape)

    def update(self, q: Array) -> Belief:
        """Where q gives a value of ψ no probability, the prior's conditional stands in for its."""
        conditional = _conditional(q, otherwise=_conditional(self.prior, otherwise=0.0))
        curve = Table(special.logsumexp(conditional + self.model._log_likelihood, axis=1))
        marginal = Points(special.logsumexp(q, axis=1))
        belief = Belief.from_likelihood("the parameter", self.scale, marginal, curve)
        return belief if q.shape[1] == 1 else replace(belief, nuisance=replace(self, prior=q))

    def expected_log_quotient(self, q: Array) -> tuple[Function, Function]:
        def given(logs: Array) -> Function:
            weights = np.exp(_conditional(logs, otherwise=-np.inf))
            means = np.sum(weights * (q - self.prior), axis=1, where=logs > -np.inf)
            return lambda u: means[u]

        return given(self.prior), given(self.prior + self.model._log_likelihood)


def _labels(table: Any) -> list[Any]:
    """Those of a pandas object, which is read by position."""
    return [list(axis) for axis in getattr(table, "axes", [])]


def _conditional(logs: Array, otherwise: Real) -> Array:
    totals = special.logsumexp(logs, axis=1, keepdims=True)
    return np.asarray(np.where(totals > -np.inf, logs - totals, otherwise))
