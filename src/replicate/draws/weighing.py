"""The evidence for a value or a set: with its errors or, where draws are few, as a bound."""

from dataclasses import dataclass, replace

import numpy as np

from replicate._numerics.arrays import Array, Real
from replicate._numerics.sets import Intervals
from replicate.draws.counted import Counted
from replicate.draws.smoothed import Smoothed
from replicate.inference import hypotheses
from replicate.inference.belief import Belief
from replicate.inference.results import Evidence, Interval

FEWEST_INSIDE = 10  # effective draws in a set, for its probability to be estimated


@dataclass(frozen=True)
class Weighing:
    """A belief's draws, with their `weights` if its prior is not the fit's.

    A bound has its margin built in, and so has no error.
    """

    belief: Belief
    fit: Smoothed | Counted
    weights: Array | None

    def point(self, value: float) -> Evidence:
        belief, fit, u = self.belief, self.fit, self.fit.coordinate.forward(value)
        if self.weights is not None:
            hypotheses.require_allowed(fit.coordinate, belief.prior_measure.support, u)
        if fit.covers(value):
            corner = fit.corner_error(value)
            level, strength, error, doubt = fit.weigh(value, self.weights, corner)
            found = Evidence(value, level - belief.log_marginal, np.log(strength), error, doubt)
        else:
            most = self.log_ratio_or_bound(value)
            log_strength = fit.log_strength_bound(most + float(belief.log_marginal))
            found = Evidence(value, most, log_strength, 0.0, 0.0, is_bound=True)
        cell = Intervals.between(u - 0.5, u + 0.5)
        return self._with_opposite(found, cell) if belief.discrete else found

    def interval(self, interval: Interval, found: Evidence) -> Evidence:
        """From what was `found` by taking the fitted posterior as exact."""
        members = hypotheses.as_set(self.fit.coordinate, interval)
        if thin := self.thin(members):
            log_strength = min(thin[0] + float(found.log_prior_probability), 0)
            found = Evidence(interval, thin[0], log_strength, 0.0, 0.0, is_bound=True)
        else:
            error, doubt = self.fit.errors_between(interval.low, interval.high, self.weights)
            found = replace(found, log_ratio_error=error, strength_error=doubt)
        return self._with_opposite(found, members)

    def log_ratio_or_bound(self, value: float) -> float:
        most = np.inf if self.fit.covers(value) else self._log_bound(value, value)
        return most if most < np.inf else float(self.belief.log_ratio(value))

    def thin(self, members: Intervals) -> tuple[float, float] | None:
        """If a set has few draws, bounds on its log ratio and on that of any value in it."""
        fit, prior, discrete = self.fit, self.belief.prior_measure, self.belief.discrete
        members &= prior.support
        inset = 0.5 * discrete
        ends = np.asarray(fit.coordinate.back(np.c_[members.lows + inset, members.highs - inset]))
        few = fit.chains.count(*ends.T).sum() < FEWEST_INSIDE * fit.chains.time
        if not (members and few) or (not discrete and fit.covers(ends).all()):
            return None
        innermost = np.clip(np.median(fit.chains.ordered), *ends.T)
        most = np.inf if discrete else max(self._log_bound(each, each) for each in innermost)
        if self.weights is not None:  # another prior may put all the set's mass on its best value
            return (most if most < np.inf else float(self.belief.log_worst_case),) * 2
        shares = prior.log_mass(members.lows, members.highs) - prior.log_probability(members)
        return np.logaddexp.reduce(shares + np.array([self._log_bound(*e) for e in ends])), most

    def _with_opposite(self, found: Evidence, members: Intervals) -> Evidence:
        """With what the Bayes factor needs."""
        prior, posterior = self.belief.prior_measure, self.belief.posterior_measure
        opposite = posterior.log_probability(~members) - prior.log_probability(~members)
        thin = self.thin(~members)
        return replace(
            found,
            log_prior_probability=float(prior.log_probability(members)),
            log_opposite_ratio=float(thin[0] if thin else opposite),
            opposite_is_bound=bool(thin),
        )

    def _log_bound(self, low: float, high: float) -> float:
        """It is infinite if the draws set none."""
        fit, cut = self.fit, self.fit.coordinate.cut

        def log_mass(lows: Array, highs: Array) -> Real:
            return fit.prior.on(fit.coordinate).log_mass(
                cut(lows) - self.belief.discrete, cut(highs)
            )

        return fit.log_bound(low, high, fit.falls, log_mass) - float(self.belief.log_marginal)
