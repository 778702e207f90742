"""A belief from MCMC output, which refuses what its draws cannot tell."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicate._numerics.arrays import Array, Mask, Real, blockwise, plain, quiet
from replicate._numerics.coordinates import Coordinate
from replicate._numerics.levels import Curve
from replicate._numerics.measures import Measure
from replicate._numerics.sets import Intervals
from replicate.display import record
from replicate.distributions.base import Distribution
from replicate.draws import agreement
from replicate.draws.chains import FEWEST_EFFECTIVE, Chains
from replicate.draws.counted import Counted
from replicate.draws.smoothed import Smoothed
from replicate.draws.weighing import Weighing
from replicate.inference import bayes, bounds, grids, hypotheses
from replicate.inference.belief import Belief
from replicate.inference.intervals import Side
from replicate.inference.results import (
    Bounds,
    Evidence,
    EvidenceBounds,
    Hypothesis,
    Interval,
    Region,
)


class DrawsBelief(Belief):
    """A `Belief` whose ingredients are estimated, and checked, when an answer first needs them."""

    _chains: Chains
    _given: Distribution | Chains
    _own_prior_draws: Chains | None
    _new_prior: Distribution | None = None

    def __init__(
        self, parameter: str, chains: Chains, prior: Distribution | Chains, own: Chains | None
    ) -> None:
        vars(self).update(
            model=None, parameter=parameter, _chains=chains, _given=prior, _own_prior_draws=own
        )

    @cached_property
    @quiet
    def _fit(self) -> Smoothed | Counted:
        chains, prior = self._chains, self._given
        if self._own_prior_draws:
            agreement.require_same(prior, self._own_prior_draws)
        return Counted.against(chains, prior) if prior.discrete else Smoothed(chains, prior)

    def under(self, prior: Distribution) -> Self:
        other = type(self)(self.parameter, self._chains, self._given, None)
        vars(other).update(_fit=self._fit, _new_prior=prior)
        return other

    @property
    def coordinate(self) -> Coordinate:
        return self._fit.coordinate

    @property
    @quiet
    def prior(self) -> Distribution:
        return self._new_prior or self._fit.prior

    @property
    @quiet
    def likelihood(self) -> Curve:
        return self._fit.curve

    @property
    def log_marginal(self) -> Real:
        """log m(x), relative to that under the prior of the fit."""
        return 0.0 if self._new_prior is None else self._update[1]

    @property
    def r_hat(self) -> float:
        """The rank-normalised split R-hat, as in ArviZ and Stan."""
        return self._chains.diagnostics[0]

    @property
    def effective_sample_size(self) -> float:
        """The bulk ESS, as in ArviZ and Stan; times Kish's fraction if the draws are reweighted."""
        size = self._chains.diagnostics[1]
        if self._new_prior is None:
            return size
        time, (weights, unseen) = self._chains.draws.size / size, self._importance
        return float(1 / (time * self._fit.counts @ weights**2 + ((time * unseen) ** 2).sum()))

    @quiet
    def covers(self, values: ArrayLike) -> Mask:
        """Whether there are draws about each value, so that its ratio can be estimated."""
        return self._fit.covers(hypotheses.in_space(self.coordinate, values))[()]

    @quiet
    def log_ratio(self, values: Hypothesis) -> Real:
        if isinstance(values, Interval):
            if (found := self.evidence(values)).is_bound:
                raise ArithmeticError(f"{values} lies beyond the draws: evidence() gives a bound")
            return found.log_ratio
        return plain(blockwise(self._fit, self._covered(values)) - self.log_marginal)

    @quiet
    def prior_density(self, values: ArrayLike) -> Real:
        if self._new_prior is None and isinstance(self._given, Chains):
            unknown = self.coordinate.excludes(self.prior_measure.support, self.locate(values))
            self._covered(np.extract(unknown, np.asarray(values)))
        return super().prior_density(values)

    def posterior_density(self, values: ArrayLike) -> Real:
        return super().posterior_density(self._covered(values))

    @quiet
    def evidence(self, value: Hypothesis, delta: float | None = None) -> Evidence:
        if isinstance(value, Interval):
            return self._weighing.interval(value, super().evidence(value, delta))
        values = hypotheses.in_space(self.coordinate, hypotheses.points(value))
        each = np.vectorize(lambda v: tuple(vars(self._weighing.point(v)).values()), "ddddd?dd?")
        found = Evidence(*(field if field.ndim else field.item() for field in each(values)))
        if delta is None:
            return found
        error, doubt = found.log_ratio_error, found.strength_error
        return replace(super().evidence(value, delta), log_ratio_error=error, strength_error=doubt)

    @quiet
    def evidence_bounds(self, value: Hypothesis, epsilon: ArrayLike) -> EvidenceBounds:
        found, base = super().evidence_bounds(value, epsilon), self.evidence(value)

        def honest(each: Bounds, log_base: Real) -> Bounds:
            lower = np.where(base.is_bound, -np.inf, each.log_lower)
            return Bounds(plain(lower), plain(np.maximum(each.log_upper, log_base)))

        return EvidenceBounds(
            honest(found.ratio, -np.inf), honest(found.strength, base.log_strength)
        )

    @quiet
    def log_breakdown(self, value: Hypothesis) -> Real:
        if isinstance(value, Interval):
            return super().log_breakdown(value)
        values = hypotheses.in_space(self.coordinate, hypotheses.points(value))
        log_ratio = np.vectorize(self._weighing.log_ratio_or_bound, "d")(values)
        in_favour = np.size(self._covered(np.extract(log_ratio > 0, values)))
        most = self.log_worst_case if in_favour else 0.0
        return bounds.log_breakdown(log_ratio, self._log_least, most)

    @property
    def log_worst_case(self) -> Real:
        return plain(self._fit(self._peak) - self.log_marginal)

    @quiet
    def grid(self) -> Array:
        if isinstance(self._fit, Counted):
            values = self._fit.coordinate.values
            logs = self.prior.logpdf(values)
            return np.union1d(values[logs > np.max(logs) - 7], self._fit.points)
        (low, high), measure = self.prior.support(), self.prior_measure
        values = grids.over(self.coordinate, [(float(measure.centre), 3.5 * float(measure.spread))])
        return np.union1d(values[(low < values) & (values < high)], self._fit.points)

    def locate_hypothesis(self, values: ArrayLike) -> Real:
        return super().locate_hypothesis(self._covered(values))

    def require_single(self, task: str) -> None:
        """Draws are always of one quantity."""

    def require_posterior(self) -> Self:
        if self._fit and (size := self.effective_sample_size) < FEWEST_EFFECTIVE:
            raise ArithmeticError(
                f"the draws of {self.parameter}, reweighted to this prior, have an effective "
                f"sample size of {size:.3g}, and {FEWEST_EFFECTIVE} are needed: refit the model "
                "with it, or lower ε"
            )
        return self

    def __repr__(self) -> str:
        try:
            return super().__repr__()
        except ValueError:
            return record(self, parameter=repr(self.parameter))

    def _content(self) -> tuple[object, ...]:
        return self.parameter, self._chains, self._given, self._new_prior

    @property
    def _weighing(self) -> Weighing:
        return Weighing(self, self._fit, None if self._new_prior is None else self._importance[0])

    @cached_property
    @quiet
    def _importance(self) -> tuple[Array, Array]:
        """The weight of a draw in each cell, and of each unseen stretch, as if it held one draw."""
        fit, u = self._fit, self.coordinate.forward(self._fit.points)
        logs = self.prior_measure.log_pdf(u) - fit.prior.on(self.coordinate).log_pdf(u)
        logs = np.where(fit.counts > 0, logs, -np.inf)
        total = max(special.logsumexp(logs, b=fit.counts), -1e300)
        unseen = np.array(fit.unseen(self.prior_measure))
        return np.exp(logs - total), np.exp(np.minimum(unseen - total, 300))

    @cached_property
    @quiet
    def _update(self) -> tuple[Measure, Real]:
        posterior, log_mean = bayes.update(self.require_posterior().prior_measure, self.likelihood)
        if self._new_prior is None:
            return posterior, 0.0
        original = bayes.update(self._fit.prior.on(self.coordinate), self.likelihood)[1]
        return posterior, float(log_mean - original)

    @property
    @quiet
    def _peak(self) -> float:
        if (peak := self._fit.peak) is None:
            raise ArithmeticError(
                f"the maximum of the ratio may lie beyond the draws of {self.parameter}, which do "
                "not show it falling on both sides: if they hug one side of the prior, refit with "
                "a wider one"
            )
        return peak

    @property
    @quiet
    def _summit(self) -> Real:
        peak = self.coordinate.forward(self._peak)
        excluded = self.coordinate.excludes(self.prior_measure.support, peak)
        return super()._summit if excluded else peak

    @property
    def _log_least(self) -> Real:
        """Past an open end of the draws, the ratio may be as low as 0."""
        return super()._log_least if self._fit.closed.all() else -np.inf

    def _side(self, members: Intervals) -> Side:
        if (thin := self._weighing.thin(members)) is None:
            return super()._side(members)
        prior = self.prior_measure.log_probability(members)
        return Side.from_logs(prior, prior + thin[0], -np.inf, self._log_sup(members))

    def _log_sup(self, members: Intervals) -> Real:
        thin = self._weighing.thin(members)
        return min(thin[1] if thin else super()._log_sup(members), self.log_worst_case)

    def _region(self, members: Intervals) -> Region:
        region = super()._region(members)
        ends = np.ravel(region.intervals or region.points)
        if not self._fit.encloses(ends):
            self._peak  # noqa: B018 (if the ratio is still rising, that is the reason)
            level = np.exp(np.max(self._fit(ends)) - self.log_marginal)
            raise ArithmeticError(
                f"the region runs on beyond the draws of {self.parameter}: among them it spans "
                f"{ends.min():.4g} to {ends.max():.4g}, and the ratio is still {level:.2g} where "
                "they give out. Ask for a smaller one, with a higher at_least or a lower gamma"
            )
        return region

    def _covered(self, values: ArrayLike) -> Real:
        """The values, if the draws reach them all."""
        fit, values = self._fit, hypotheses.in_space(self.coordinate, values)
        if not (covered := fit.covers(values)).all():
            value = np.extract(~covered, values)[0]
            known = np.extract(fit.covers(fit.points), fit.points)
            nearest = min(known, key=lambda each: abs(each - value), default=np.nan)
            raise ArithmeticError(
                f"value={value:g} lies beyond the draws of {self.parameter}, which cannot tell "
                f"its ratio: the nearest value they reach is {nearest:.4g}. On a side where the "
                "ratio is seen to fall, evidence() gives a bound"
            )
        return values
