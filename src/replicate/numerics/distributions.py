"""Distributions on the coordinate: by quadrature from a log density, mixed, or on points."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from replicate.numerics.arrays import Array, Function, Real, choose, patch
from replicate.numerics.levels import Curve, Table
from replicate.numerics.quadrature import (
    FAR,
    DivergenceError,
    Rule,
    integrate,
    integrate_rows,
    with_tails,
)
from replicate.numerics.sets import LINE, Intervals, Subset
from replicate.numerics.special import log_difference, log_sum

FEW = 8
"""Up to this many intervals are integrated one by one, and more by sharing their tails."""
DISJOINT = "q and the prior have no value in common, so no path joins them: widen q"


class Distribution(ABC):
    """A continuous distribution. Given its log density, everything else is by quadrature."""

    support: Intervals = LINE

    @abstractmethod
    def log_pdf(self, u: Real) -> Real: ...

    @property
    @abstractmethod
    def landmarks(self) -> Array:
        """Points between which the density is smooth enough to start a quadrature."""

    @property
    @abstractmethod
    def centre(self) -> Real: ...

    @property
    @abstractmethod
    def spread(self) -> Real:
        """With `centre`, roughly where the bulk lies."""

    def log_cdf(self, u: Real) -> Real:
        return self._log_tail(u, -1)

    def log_sf(self, u: Real) -> Real:
        return self._log_tail(u, 1)

    def log_outside(self, low: Real, high: Real) -> Real:
        if np.size(low) > FEW:
            return self._log_outside_by_tails(low, high)
        far = np.full(np.shape(low), np.inf)
        return np.logaddexp(*self._log_direct([-far, high], [low, far]))

    def log_mass(self, low: Real, high: Real) -> Real:
        return (self._log_direct if np.size(low) <= FEW else self._log_mass_by_tails)(low, high)

    def _log_outside_by_tails(self, low: Real, high: Real) -> Real:
        return np.logaddexp(self.log_cdf(low), self.log_sf(high))

    def _log_mass_by_tails(self, low: Real, high: Real) -> Real:
        """From the nearer tail, or directly where a difference of tails would cancel."""
        ends = np.array(np.broadcast_arrays(low, high), dtype=float)
        below, beyond = self.log_cdf(ends), self.log_sf(ends)
        whole, part = choose(below[1] < beyond[0], below[::-1], beyond)
        mass = choose(low < high, log_difference(whole, part), -np.inf)
        return patch(mass, (part - whole > -1e-3) & (low < high), self._log_direct, low, high)

    def expect(self, function: Function, members: Intervals = LINE) -> float:
        """The mean of a function, conditional on a set of positive probability."""
        log_floor = -50 - np.log(self.spread)

        def log_size(u: Array, _: Array) -> Array:
            log_pdf = self.log_pdf(u)
            size = np.log(np.hypot(1, function(u)))
            if ((log_pdf > log_floor) & ~(size < np.inf)).any():
                raise DivergenceError("a function is infinite on a set of positive probability")
            return np.asarray(np.where(size < np.inf, log_pdf + size, -np.inf))

        edges = np.array([np.clip(self._edges, *pair) for pair in members.pairs])
        low, high = edges[:, :-1].ravel(), edges[:, 1:].ravel()
        low, high = low[low < high], high[low < high]
        rule = integrate(log_size, low, high, np.zeros(len(low), dtype=int), 1)
        held = rule.log_weights > -np.inf
        values = function(rule.nodes[held])
        weights = np.exp(rule.log_weights[held] - rule.log_totals) / np.hypot(1, values)
        return float(np.average(values, weights=weights))

    def times(self, curve: Curve) -> tuple["Distribution", Real]:
        """Bayes' rule: the posterior for a log likelihood, and the log of the likelihood's mean.

        If that mean is 0 there is no posterior, and the prior stands in for it.
        """
        if self.landmarks.ndim > 1 or curve.landmarks.ndim > 1:
            raise ValueError(
                "arrays of statistics or of hyperparameters need a conjugate prior: with this "
                "one, give one data set at a time"
            )
        landmarks = np.concatenate([self.landmarks, curve.landmarks])
        shape, base = curve.rebased(self.support)
        posterior = Density(lambda u: self.log_pdf(u) + shape(u), landmarks, self.support)
        log_mean = base + posterior.log_total
        self.require_reach(log_mean - curve.top)
        return posterior if log_mean > -np.inf else self, log_mean

    def log_mean(self, curve: Curve) -> Real:
        return self.times(curve)[1]

    def require_reach(self, log_mean: Real) -> None:  # noqa: B027
        """Raise if a likelihood with this log mean, and peak 0, lies where the density is lost."""

    def towards(self, other: "Distribution", epsilon: float) -> "Distribution":
        """The distribution with density proportional to self^(1 − ε) · other^ε."""
        if not (support := self.support & other.support).pairs:
            raise ValueError(DISJOINT)
        return Density(
            lambda u: (1 - epsilon) * self.log_pdf(u) + epsilon * other.log_pdf(u),
            np.concatenate([self.landmarks, other.landmarks]),
            support,
        )

    def mixed(self, other: "Distribution", log_odds: float) -> "Distribution":
        """The mixture that gives these log odds to the other."""
        return Mixture((self, other), -np.logaddexp(0, [log_odds, -log_odds]))

    @cached_property
    def _edges(self) -> Array:
        return np.unique(np.clip(with_tails(self.landmarks), *self.support.hull))

    def _log_direct(self, low: Real, high: Real) -> Real:
        edges = np.clip(self._edges, np.reshape(low, (-1, 1)), np.reshape(high, (-1, 1)))
        rule = integrate_rows(lambda u, _: self.log_pdf(u), edges)
        return rule.log_totals.reshape(np.shape(low))[()]

    def _log_tail(self, u: Real, side: int) -> Real:
        """The left (side −1) or right (+1) tail: integrate between the points, and accumulate."""
        flip = -side
        edges = flip * self._edges[::flip]
        cuts, order = np.unique(np.clip(flip * u, edges[0], edges[-1]), return_inverse=True)
        edges = np.union1d(edges[edges < cuts[-1]], cuts)
        owner = np.searchsorted(cuts, edges[1:])
        rule = integrate(
            lambda v, _: self.log_pdf(flip * v), edges[:-1], edges[1:], owner, len(cuts)
        )
        return np.logaddexp.accumulate(rule.log_totals)[order].reshape(np.shape(u))[()]


class Density(Distribution):
    """The distribution with density proportional to exp(log_f)."""

    def __init__(self, log_f: Function, landmarks: Array, support: Intervals = LINE) -> None:
        self._log_f, self.support = log_f, support
        edges = np.clip(with_tails(landmarks), *support.hull)
        self._rule: Rule = integrate_rows(lambda u, _: log_f(u), edges)
        self.log_total = float(self._rule.log_totals[0])
        self._edges = np.append(np.sort(self._rule.lows), edges[-1])

    def log_pdf(self, u: Real) -> Real:
        if abs(self.log_total) > 5e9:
            raise ArithmeticError(
                f"log likelihood plus log prior is about {self.log_total:.1g} where the posterior "
                "lies, too large to keep six decimals: drop any constant from the likelihood, or "
                "widen the prior"
            )
        low, high = self.support.hull
        return choose((u < low) | (u > high), -np.inf, self._log_f(u) - self.log_total)

    @property
    def landmarks(self) -> Array:
        return self._edges[np.abs(self._edges) < FAR]

    @cached_property
    def _quantiles(self) -> Array:
        order = np.argsort(self._rule.lows)
        weights = np.exp(self._rule.log_weights[order] - self._rule.log_weights.max()).ravel()
        running = (np.cumsum(weights) - weights / 2) / weights.sum()
        return np.interp([0.16, 0.5, 0.84], running, self._rule.nodes[order].ravel())

    @property
    def centre(self) -> float:
        return float(self._quantiles[1])

    @property
    def spread(self) -> float:
        return float(self._quantiles[2] - self._quantiles[0]) / 2


class Mixture(Distribution):
    """A weighted sum of distributions, which keeps whatever closed forms they have."""

    def __init__(self, parts: tuple[Distribution, ...], log_weights: Array) -> None:
        self.parts, self.log_weights = parts, log_weights
        self.support = Intervals.union(np.concatenate([part.support.pairs for part in parts]))

    def _sum(self, term: Callable[[Distribution], Real]) -> Real:
        terms = [term(part) + w for part, w in zip(self.parts, self.log_weights, strict=True)]
        return np.logaddexp.reduce(terms)

    def log_pdf(self, u: Real) -> Real:
        return self._sum(lambda part: part.log_pdf(u))

    def log_outside(self, low: Real, high: Real) -> Real:
        return self._sum(lambda part: part.log_outside(low, high))

    def log_mass(self, low: Real, high: Real) -> Real:
        return self._sum(lambda part: part.log_mass(low, high))

    @property
    def landmarks(self) -> Array:
        return np.concatenate([part.landmarks for part in self.parts])

    @property
    def centre(self) -> Real:
        return self.parts[np.argmax(self.log_weights)].centre

    @property
    def spread(self) -> Real:
        return self.parts[np.argmax(self.log_weights)].spread

    def require_reach(self, log_mean: Real) -> None:
        for part in self.parts:
            part.require_reach(log_mean)

    def times(self, curve: Curve) -> tuple[Distribution, Real]:
        posteriors, log_means = zip(*(part.times(curve) for part in self.parts), strict=True)
        log_weights = self.log_weights + log_means
        total = np.logaddexp.reduce(log_weights)
        return Mixture(posteriors, log_weights - total) if total > -np.inf else self, total


@dataclass(eq=False)
class Points:
    """A distribution on a finite space, with the methods of a `Distribution`."""

    log_weights: Array

    @classmethod
    def normalised(cls, logs: Array) -> tuple[Self, float]:
        total = log_sum(logs)
        if total == -np.inf:
            raise ValueError(DISJOINT)
        return cls(logs - total), total

    @property
    def support(self) -> Subset:
        return Subset(self.log_weights > -np.inf)

    def log_pdf(self, u: Real) -> Real:
        return self.log_weights[u]

    def expect(self, function: Function, members: Any = None) -> float:
        u = np.flatnonzero((self.support & (members or self.support)).mask)
        logs, values = self.log_weights[u], function(u)
        if not np.isfinite(values).all():
            raise DivergenceError("a function is infinite on a set of positive probability")
        return float(np.average(values, weights=np.exp(logs - logs.max())))

    def times(self, table: Table) -> tuple[Self, float]:
        logs = self.log_weights + table.values
        return self.normalised(logs) if logs.max() > -np.inf else (self, -np.inf)

    def log_mean(self, table: Table) -> float:
        return log_sum(self.log_weights + table.values)

    def towards(self, other: Self, epsilon: float) -> Self:
        return self.normalised((1 - epsilon) * self.log_weights + epsilon * other.log_weights)[0]

    def mixed(self, other: Self, log_odds: float) -> Self:
        return self.normalised(np.logaddexp(self.log_weights, log_odds + other.log_weights))[0]
