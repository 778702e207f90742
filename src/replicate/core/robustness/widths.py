"""The ratio of a hypothesis under a prior at many widths, from one quadrature for all of them."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from replicate import formulas
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.mixture import Mixture
from replicate.core.distributions.numerical import Stretched
from replicate.core.inference import hypotheses
from replicate.core.inference.decision import Bar
from replicate.core.inference.ratio import Ratio
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array, Indices, Real
from replicate.core.numerics.coordinates import Coordinate
from replicate.core.numerics.quadrature import FAR, integrate_rows
from replicate.core.numerics.sets import LINE, Intervals


def margin_at_widths(ratio: Ratio, hypothesis: float | Interval, bar: Bar, factors: Array) -> Real:
    """log RB of the hypothesis less that at the bar, with the prior's spread times each factor."""
    log_weights, parts = zip(*_unmixed(ratio.prior), strict=True)
    families = [_Widths(part, factors, ratio) for part in parts]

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
        if np.any(inside == -np.inf) and not with_likelihood:
            raise ValueError(f"value={hypothesis} is outside the support of one of {_REMEDY}")
        log_odds = inside - np.logaddexp.reduce(np.array(rest), initial=-np.inf)
        return np.asarray(special.log_expit(log_odds))

    if isinstance(hypothesis, Interval):
        members = hypotheses.as_set(ratio.coordinate, hypothesis)
        before, after = log_probability(members, False), log_probability(members, True)
        return formulas.log_ratio_of_set(after, before) - bar.log_ratio(before)
    u = ratio.locate(hypothesis)
    if np.any(np.all([family.excludes(hypothesis) for family in families], axis=0)):
        raise ValueError(f"value={hypothesis:g} is outside the support of one of {_REMEDY}")
    return formulas.log_ratio(ratio.likelihood(u), log_integral(LINE)) - bar.log_ratio(-np.inf)


_REMEDY = "these priors: use larger factors, or a prior without limits"


def _unmixed(prior: Distribution, log_weight: float = 0.0) -> Iterator[tuple[float, Distribution]]:
    """The log weight and the distribution of each part of a prior that is not itself a mixture."""
    if isinstance(prior, Mixture):
        for own, part in zip(prior.log_weights, prior.parts, strict=True):
            yield from _unmixed(part, log_weight + own)
    else:
        yield log_weight, prior


class _Widths:
    """One prior at many widths. It is integrated on the coordinate on which it widens."""

    def __init__(self, prior: Distribution, factors: Array, ratio: Ratio) -> None:
        self.prior, self.factors, self.ratio = prior, factors, ratio
        self.family = prior.at_widths(factors[:, None])
        self.coordinate = self.family.coordinate

    def excludes(self, value: float) -> Array:
        """For each width, whether the value lies outside the prior's support."""
        outside = self.family.u_excludes(self.coordinate.cut(value)) | (
            not self.coordinate.holds(value)
        )
        return np.broadcast_to(np.ravel(outside), self.factors.shape)

    def log_integral(self, members: Intervals, with_likelihood: bool) -> Array:
        """For each width, the log integral over an interval of the prior, times the likelihood."""

        def log_integrand(v: Array, row: Indices) -> Real:
            log_prior = self.prior.at_widths(self.factors[row]).u_logpdf(v)
            return log_prior + self._log_likelihood(v) if with_likelihood else log_prior

        ends = np.clip(
            _moved(np.array(members.hull), self.ratio.coordinate, self.coordinate), -FAR, FAR
        )
        return integrate_rows(log_integrand, np.clip(self.u_edges(), *ends)).log_totals

    def _log_likelihood(self, v: Array) -> Array:
        """The log likelihood on panels, computed once for each that several widths share."""
        _, first, again = np.unique(v[:, 0] + 1j * v[:, 1], return_index=True, return_inverse=True)
        u = _moved(v[first], self.coordinate, self.ratio.coordinate)
        return np.asarray(np.asarray(self.ratio.likelihood(u))[again])

    def u_edges(self) -> Array:
        """A row of panel edges for each width, rounded to powers of 4 so that many rows agree."""
        family, rows = self.family, len(self.factors)
        pivot = family.u_pivot if isinstance(family, Stretched) else np.ravel(family.u_centre)[0]
        steps = family.u_centre + family.u_spread * np.array([-4, -1, 1, 4]) - pivot
        bulk = pivot + np.sign(steps) * 4.0 ** np.rint(np.log2(np.abs(steps)) / 2)
        peak = _moved(self.ratio.likelihood.breakpoints, self.ratio.coordinate, self.coordinate)
        shared = np.r_[peak, pivot, -FAR, FAR]
        marks = [np.broadcast_to(x, (rows, x.shape[-1])) for x in (bulk, shared, family.u_corners)]
        return np.sort(np.hstack(marks))


def _moved(points: Array, old: Coordinate, new: Coordinate) -> Array:
    """Points on one coordinate, as points on another."""
    return points if old == new else np.asarray(new.cut(old.back(points)))
