"""The ratio of a hypothesis under a prior at many widths, from one quadrature for all of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from replicate import formulas
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.mixture import unmixed
from replicate.core.distributions.numerical import Stretched
from replicate.core.inference import hypotheses
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array, Indices, Mask, Real
from replicate.core.numerics.coordinates import Coordinate
from replicate.core.numerics.curves import Curve
from replicate.core.numerics.quadrature import FAR, integrate_rows
from replicate.core.numerics.sets import LINE, Intervals


class AtWidths(NamedTuple):
    """At each width, a hypothesis's log ratio and its log prior probability."""

    log_ratio: Real
    log_prior_probability: Real = -np.inf


def by_quadrature(
    prior: Distribution, likelihood: Curve, hypothesis: float | Interval, factors: Array
) -> AtWidths:
    """The prior's spread is multiplied by each factor. The likelihood is on its coordinate."""
    log_weights, parts = zip(*unmixed(prior), strict=True)
    families = [_Widths(part, factors, likelihood, prior.coordinate) for part in parts]

    def log_integral(members: Intervals, with_likelihood: bool = True) -> Real:
        logs = (family.log_integral(members, with_likelihood) for family in families)
        return formulas.log_mixture(log_weights, logs)

    def log_probability(members: Intervals, with_likelihood: bool) -> Real:
        """From both sides, so that one near 1 keeps its digits."""
        inside, outside = log_integral(members, with_likelihood), ~members
        rest = [
            log_integral(Intervals.between(low, high), with_likelihood)
            for low, high in zip(outside.lows, outside.highs, strict=True)
        ]
        if not with_likelihood:
            require_allowed(hypothesis, inside == -np.inf)
        log_odds = inside - np.logaddexp.reduce(np.array(rest), initial=-np.inf)
        return np.asarray(special.log_expit(log_odds))

    if isinstance(hypothesis, Interval):
        members = hypotheses.as_set(prior.coordinate, hypothesis)
        before, after = log_probability(members, False), log_probability(members, True)
        return AtWidths(formulas.log_ratio_of_set(after, before), before)
    require_allowed(hypothesis, excludes([each.family for each in families], hypothesis))
    height = likelihood(prior.coordinate.forward(hypothesis))
    return AtWidths(formulas.log_ratio(height, log_integral(LINE)))


def excludes(families: Sequence[Distribution], value: float) -> Mask:
    """At each width, whether the value lies outside the support of every part of a prior."""
    outside: Mask = True
    for family in families:
        coordinate = family.coordinate
        outside = outside & (
            family.u_excludes(coordinate.cut(value)) | (not coordinate.holds(value))
        )
    return outside


def require_allowed(hypothesis: float | Interval, excluded: Mask) -> None:
    if np.any(excluded):
        raise ValueError(
            f"value={hypothesis} is outside the support of one of these priors: use larger "
            "factors, or a prior without limits"
        )


class _Widths:
    """One prior at many widths. It is integrated on the coordinate on which it widens."""

    def __init__(
        self, prior: Distribution, factors: Array, likelihood: Curve, its_coordinate: Coordinate
    ) -> None:
        self.prior, self.factors = prior, factors
        self.likelihood, self.its_coordinate = likelihood, its_coordinate
        self.family = prior.at_widths(factors[:, None])
        self.coordinate = self.family.coordinate

    def log_integral(self, members: Intervals, with_likelihood: bool) -> Array:
        """For each width, the log integral over an interval of the prior, times the likelihood."""

        def log_integrand(v: Array, row: Indices) -> Real:
            log_prior = self.prior.at_widths(self.factors[row]).u_logpdf(v)
            return log_prior + self._log_likelihood(v) if with_likelihood else log_prior

        ends = np.clip(
            _moved(np.array(members.hull), self.its_coordinate, self.coordinate), -FAR, FAR
        )
        return integrate_rows(log_integrand, np.clip(self.u_edges(), *ends)).log_totals

    def _log_likelihood(self, v: Array) -> Array:
        """The log likelihood on panels, computed once for each that several widths share."""
        _, first, again = np.unique(v[:, 0] + 1j * v[:, 1], return_index=True, return_inverse=True)
        u = _moved(v[first], self.coordinate, self.its_coordinate)
        return np.asarray(np.asarray(self.likelihood(u))[again])

    def u_edges(self) -> Array:
        """A row of panel edges for each width, rounded to powers of 4 so that many rows agree."""
        family, rows = self.family, len(self.factors)
        pivot = family.u_pivot if isinstance(family, Stretched) else np.ravel(family.u_centre)[0]
        steps = family.u_centre + family.u_spread * np.array([-4, -1, 1, 4]) - pivot
        bulk = pivot + np.sign(steps) * 4.0 ** np.rint(np.log2(np.abs(steps)) / 2)
        peak = _moved(self.likelihood.breakpoints, self.its_coordinate, self.coordinate)
        shared = np.r_[peak, pivot, -FAR, FAR]
        marks = [np.broadcast_to(x, (rows, x.shape[-1])) for x in (bulk, shared, family.u_corners)]
        return np.sort(np.hstack(marks))


def _moved(points: Array, old: Coordinate, new: Coordinate) -> Array:
    """Points on one coordinate, as points on another."""
    return points if old == new else np.asarray(new.cut(old.back(points)))
