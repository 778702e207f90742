"""The relative belief ratio as estimated from draws, which refuses what they cannot tell."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from replicate import formulas
from replicate.applied.draws import agreement, weights
from replicate.applied.draws.chains import Chains
from replicate.applied.draws.counted import Counted
from replicate.applied.draws.smoothed import Smoothed
from replicate.applied.draws.widened import Widened
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.tabulated import on
from replicate.core.inference import bayes, grids, hypotheses, widths
from replicate.core.inference.bounds import Side
from replicate.core.inference.ratio import Ratio
from replicate.core.inference.results import Evidence, Interval, PartlyKnownError
from replicate.core.numerics.arrays import Array, Mask, Real, blockwise, quiet
from replicate.core.numerics.coordinates import Coordinate
from replicate.core.numerics.curves import Curve
from replicate.core.numerics.sets import Intervals

FEWEST_INSIDE = 10  # effective draws in a set, for its probability to be estimated
ENOUGH_TO_COUNT = 100  # effective draws in an interval, which the smoother would not better


class Measured(NamedTuple):
    """A set's log probabilities, and the errors of its log ratio and posterior probability."""

    log_before: float
    log_after: float
    log_ratio_error: float
    error: float


class FittedRatio(Ratio):
    """A ratio that is fitted to the draws, and checked, when an answer first needs it.

    Its evidence has standard errors. Where the draws are too few, it is an upper bound instead,
    which has its margin built in. Under a `new_prior`, the draws are reweighted.
    """

    neutral = 0.01

    def __init__(
        self,
        name: str,
        chains: Chains,
        given: Distribution | Chains,
        own_prior_draws: Chains | None = None,
        new_prior: Distribution | None = None,
    ) -> None:
        self.name, self.chains, self.given = name, chains, given
        self.own_prior_draws, self.new_prior = own_prior_draws, new_prior
        self._measured: dict[tuple[bytes, bytes], Measured] = {}
        self._levels: dict[float | Interval, tuple[float, bool]] = {}

    @cached_property
    @quiet
    def fit(self) -> Smoothed | Counted:
        chains, prior = self.chains, self.given
        if self.own_prior_draws:
            agreement.require_same(prior, self.own_prior_draws)
        return Counted.against(chains, prior) if prior.discrete else Smoothed(chains, prior)

    @cached_property
    def coordinate(self) -> Coordinate:
        return self.fit.coordinate

    @cached_property
    def stated_prior(self) -> Distribution:
        return self.new_prior or self.fit.prior

    @cached_property
    def likelihood(self) -> Curve:
        return self.fit.curve

    @property
    def log_marginal(self) -> Real:
        """log m(x), less its value under the prior that the model was fitted with."""
        return 0.0 if self.new_prior is None else self._update[1]

    @cached_property
    @quiet
    def diagnostics(self) -> tuple[float, float]:
        r_hat, size = self.chains.diagnostics
        if self.new_prior is None:
            return r_hat, size
        return r_hat, float(self._importance.effective_size)

    @property
    def divergences(self) -> int:
        return self.chains.divergences

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    def under(self, prior: Distribution) -> Ratio:
        other = FittedRatio(self.name, self.chains, self.given, new_prior=prior)
        other.fit, other._log_normaliser = self.fit, self._log_normaliser
        return other

    def widened_prior(self, factor: float) -> Distribution:
        if isinstance(self.given, Chains):
            raise ArithmeticError("draws of a prior have no width to change: give a distribution")
        return super().widened_prior(factor)

    def require_posterior(self) -> None:
        if self.fit:
            weights.require_enough(self.name, self.diagnostics[1])

    # ---- At a value

    def at(self, values: Real) -> Real:
        self.locate(values)
        return blockwise(self.fit, values) - self.log_marginal

    def at_most(self, values: Real) -> Real:
        def one(value: float) -> float:
            most = np.inf if self.fit.covers(value) else self._log_bound(value, value)
            return most if most < np.inf else float(self.at(value))

        return np.asarray(np.vectorize(one, "d")(values))

    def covers(self, values: Real) -> Mask:
        return self.fit.covers(values)[()]

    def density(self, distribution: Distribution, values: Real) -> Real:
        """A density that was itself estimated from draws is not known beyond them."""
        if distribution is not self.stated_prior:
            self.locate(values)
        elif self.new_prior is None and isinstance(self.given, Chains):
            beyond = self.prior.u_excludes(self.coordinate.forward(values))
            self.locate(np.extract(beyond, values))
        return super().density(distribution, values)

    def posterior_mean(self) -> float:
        if self.new_prior is None and self.fit:
            return float(self.chains.draws.mean())
        return super().posterior_mean()

    def median(self) -> float:
        if self.new_prior is None and self.fit:
            return float(self.chains.ordered[(self.chains.draws.size - 1) // 2])
        return super().median()

    def central_interval(self, gamma: float) -> tuple[float, float]:
        if self.new_prior is None and self.fit:
            shares = [(1 - gamma) / 2, (1 + gamma) / 2]
            low, high = np.quantile(self.chains.ordered, shares, method="inverted_cdf")
            return float(low), float(high)
        return super().central_interval(gamma)

    # ---- The evidence

    def weigh_values(self, values: Real, width: Real | None) -> Evidence:
        each = [self._weigh_value(value) for value in np.ravel(values)]
        found = Evidence.of_array(each, np.shape(values))
        if width is None:
            return found
        error, strength_error = found.log_ratio_error, found.strength_error
        binned = super().weigh_values(values, width)
        return replace(binned, log_ratio_error=error, strength_error=strength_error)

    def weigh_interval(self, interval: Interval) -> Evidence:
        members = hypotheses.as_set(self.coordinate, interval)
        before, after, *errors = self._measure(members)
        hypotheses.require_open(interval, [before, self._measure(~members).log_before])
        found = Evidence(interval, after - before, after, errors[0], errors[1])
        if bounds := self._bounds_if_sparse(members):
            found = Evidence(interval, bounds[0], min(bounds[0] + before, 0), 0, 0, is_bound=True)
        return self._with_opposite(found, members)

    def of_hypothesis(self, hypothesis: float | Interval) -> float:
        if isinstance(hypothesis, Interval):
            found = self.weigh_interval(hypothesis)
            log_ratio, is_bound = float(found.log_ratio), found.is_bound
        else:
            u = self.coordinate.forward(hypothesis)
            hypotheses.require_allowed(hypothesis, self.prior.u_excludes(u))
            log_ratio, is_bound = float(self.at_most(hypothesis)), not self.fit.covers(hypothesis)
        _require_a_direction(log_ratio, is_bound)
        return log_ratio

    def at_widths(self, hypothesis: float | Interval, factors: Array) -> widths.AtWidths:
        """These are smoothed, since noise in the weights would invent reversals."""
        fit, prior = self._smoothed, Widened(self.prior, factors)
        if isinstance(hypothesis, Interval):
            before = prior.log_probability(hypothesis.low, hypothesis.high)
            widths.require_allowed(hypothesis, before == -np.inf)
        else:
            before = np.array(-np.inf)
            widths.require_allowed(hypothesis, widths.excludes(prior.parts, hypothesis))
        weights.require_enough(self.name, self._importance_of(prior).effective_size)
        log_mean, (level, is_bound) = fit.log_mean(prior), self._level_of(hypothesis)
        if isinstance(hypothesis, Interval) and not is_bound:
            after = fit.log_mean(prior, hypothesis.low, hypothesis.high) - log_mean
            return widths.AtWidths(formulas.log_ratio_of_set(after, before), before)
        log_ratio = level - (log_mean - self._log_mean_as_fitted)
        _require_a_direction(log_ratio, is_bound)
        return widths.AtWidths(log_ratio, before)

    def _level_of(self, hypothesis: float | Interval) -> tuple[float, bool]:
        """A value's log ratio under the prior of the fit, and whether that is only a bound.

        A set with few draws gets the bound of its best value, where a prior may put all its mass.
        """
        if hypothesis not in self._levels:
            if not isinstance(hypothesis, Interval):
                level, is_bound = float(self.at_most(hypothesis)), not self.fit.covers(hypothesis)
            else:
                bounds = self._bounds_if_sparse(hypotheses.as_set(self.coordinate, hypothesis))
                level, is_bound = bounds[1] if bounds else np.nan, bool(bounds)
                level = float(self.log_most) if level == np.inf else level
            self._levels[hypothesis] = level + float(self.log_marginal), is_bound
        return self._levels[hypothesis]

    def _measure(self, members: Intervals) -> Measured:
        """A set's probabilities are shares of the draws, or the prior's own.

        One that is too narrow to hold many draws takes its ratio from the smoother.
        """
        key = members.lows.tobytes(), members.highs.tobytes()
        if key not in self._measured:
            self._measured[key] = self._measure_afresh(members)
        return self._measured[key]

    def _measure_afresh(self, members: Intervals) -> Measured:
        self.require_posterior()
        if (points := self._points_if_narrow(members)) is not None:
            before, logs = float(self.prior.u_log_probability(members)), self.at(points)
            error = np.hypot(self._weigh_value(points[2]).log_ratio_error or 0, np.ptp(logs) / 4)
            after = before + float(special.logsumexp(logs, b=1 / points.size))
            return Measured(before, after, float(error), float(error * np.exp(after)))
        lows, highs = self._ends_of(members).T
        share, error = self.chains.share(lows, highs, self._draw_weights)
        if self.new_prior is not None or isinstance(self.given, Distribution):
            before, doubt = float(self.prior.u_log_probability(members)), 0.0
        else:
            drawn, doubt = self.given.share(lows, highs)
            if drawn < min(share, FEWEST_INSIDE / self.given.draws.size):
                raise ArithmeticError(
                    f"fewer than {FEWEST_INSIDE} prior draws lie in the hypothesis or outside it: "
                    "give the prior as a SciPy distribution, or many more draws of it"
                )
            before, doubt = float(np.log(drawn)), doubt / (drawn or 1)
        return Measured(
            before, float(np.log(share)), math.hypot(error / (share or 1), doubt), error
        )

    def _points_if_narrow(self, members: Intervals) -> Array | None:
        """Points across an interval that lies among the draws, and yet holds few of them."""
        ends = self._ends_of(members)
        if self.coordinate.discrete or len(ends) != 1:
            return None
        samples = [each for each in (self.chains, self.given) if isinstance(each, Chains)]
        worth = min(each.count(*ends[0]) / each.autocorrelation_time for each in samples)
        if worth >= ENOUGH_TO_COUNT or not self.fit.covers(ends).all():
            return None
        points = np.asarray(ends[0, 0] + np.ptp(ends) * np.arange(0.1, 1, 0.2))
        return points if self.fit.covers(points).all() and np.ptp(self.fit(points)) < 0.5 else None

    def _ends_of(self, members: Intervals) -> Array:
        """A row for each interval of a set, with the least and the greatest value in it."""
        inset = 0.0
        if self.coordinate.discrete:  # a value is the middle of its cell
            members, inset = members & self.prior.u_support, 0.5
        return np.asarray(self.coordinate.back(np.c_[members.lows + inset, members.highs - inset]))

    def _weigh_value(self, value: float) -> Evidence:
        """The evidence about one value, with its standard errors; or beyond the draws, a bound."""
        fit, u = self.fit, self.coordinate.forward(value)
        if self.new_prior is not None:
            hypotheses.require_allowed(value, self.prior.u_excludes(u))
        if fit.covers(value):
            log_ratio, strength, *errors = fit.weigh(value, self._weights, fit.corner_error(value))
            found = Evidence(
                value, log_ratio - self.log_marginal, np.log(strength), errors[0], errors[1]
            )
        else:
            most = float(self.at_most(value))
            log_strength = fit.log_strength_bound(most + float(self.log_marginal))
            found = Evidence(value, most, log_strength, 0.0, 0.0, is_bound=True)
        cell = Intervals.between(u - 0.5, u + 0.5)
        return self._with_opposite(found, cell) if self.coordinate.discrete else found

    def _with_opposite(self, found: Evidence, members: Intervals) -> Evidence:
        """Add a set's prior probability, and its complement's ratio, for the Bayes factor."""
        before, after, *_ = self._measure(~members)
        bounds = self._bounds_if_sparse(~members)
        return replace(
            found,
            log_prior_probability=self._measure(members).log_before,
            log_opposite_ratio=float(
                bounds[0] if bounds else formulas.log_ratio_of_set(after, before)
            ),
            opposite_is_bound=bool(bounds),
        )

    # ---- Over a set

    @property
    def peak(self) -> Real:
        u = self.coordinate.forward(self._best_value())
        return super().peak if self.prior.u_excludes(u) else u

    @property
    def log_most(self) -> Real:
        return self.fit(self._best_value()) - self.log_marginal

    @property
    def log_least(self) -> Real:
        """Past an open end of the draws, the ratio may be as low as 0."""
        return super().log_least if self.fit.closed.all() else -np.inf

    def log_most_in(self, members: Intervals) -> Real:
        bounds = self._bounds_if_sparse(members)
        return np.minimum(
            bounds[1] if bounds else self._levels_in(members).max(initial=-np.inf), self.log_most
        )

    def side(self, members: Intervals) -> Side:
        (before, after, *_), most = self._measure(members), self.log_most_in(members)
        if bounds := self._bounds_if_sparse(members):
            return Side.from_logs(before, before + bounds[0], -np.inf, most)
        # A counted ratio may stray past the smoothed ones.
        least = np.minimum(self._levels_in(members).min(), after - before)
        return Side.from_logs(before, after, least, np.maximum(most, after - before))

    def _levels_in(self, members: Intervals) -> Array:
        """The log ratio at the ends of a set, at each cell in it, and at the peak if that is."""
        if isinstance(self.fit, Counted):
            extremes = np.array([self.likelihood.inf(members), self.likelihood.sup(members)])
            return np.asarray(extremes - self.log_marginal)
        u = np.asarray(self.coordinate.forward(np.append(self.fit.points, self._best_value())))
        levels = self.fit.log_ratio_at(np.r_[u[members.contains(u)], members.lows, members.highs])
        return np.asarray(levels - self.log_marginal)

    def require_known_between(self, ends: Array) -> None:
        if not self.fit.encloses(ends):
            self._best_value()  # if the ratio is still rising, that is the reason to give
            level = np.exp(np.max(self.fit(ends)) - self.log_marginal)
            raise PartlyKnownError(
                f"the region runs on beyond the draws of {self.name}: among them it spans "
                f"{ends.min():.4g} to {ends.max():.4g}, and the ratio is still {level:.2g} where "
                "they give out. Ask for a smaller one, with a higher at_least or a lower gamma",
                (float(ends.min()), float(ends.max())),
            )

    def grid(self) -> Array:
        prior = self.prior
        if isinstance(self.fit, Counted):
            values = self.fit.coordinate.values
            logs = prior.logpdf(values)
            return np.union1d(values[logs > np.max(logs) - 7], self.fit.points)
        low, high = prior.support()
        values = grids.over(self.coordinate, [(float(prior.u_centre), 3.5 * float(prior.u_spread))])
        return np.union1d(values[(low < values) & (values < high)], self.fit.points)

    def _best_value(self) -> float:
        if (peak := self.fit.peak) is None:
            raise ArithmeticError(
                f"the maximum of the ratio may lie beyond the draws of {self.name}, which do "
                "not show it falling on both sides: if they hug one side of the prior, refit with "
                "a wider one"
            )
        return peak

    def _bounds_if_sparse(self, members: Intervals) -> tuple[float, float] | None:
        """If a set has few draws, upper bounds on its log ratio and on that of any value in it."""
        fit, discrete, count = self.fit, self.coordinate.discrete, self.chains.count
        if (
            count(*self._ends_of(members).T).sum()
            >= FEWEST_INSIDE * fit.chains.autocorrelation_time
        ):
            return None
        members, prior = members & self.prior.u_support, self.prior
        if not members or self._points_if_narrow(members) is not None:
            return None
        ends = self._ends_of(members)
        innermost = [
            min(max(float(np.median(fit.chains.ordered)), low), high) for low, high in ends
        ]
        most = np.inf if discrete else max(self._log_bound(each, each) for each in innermost)
        if self.new_prior is not None:  # it may put all the set's mass on its best value
            return (most if most < np.inf else float(self.log_most),) * 2
        shares = prior.u_log_mass(members.lows, members.highs) - prior.u_log_probability(members)
        return np.logaddexp.reduce(shares + np.array([self._log_bound(*e) for e in ends])), most

    def _log_bound(self, low: float, high: float) -> float:
        """An upper bound on the log ratio of [low, high], which is ∞ if the draws set none."""
        prior, cut = self._fitted_prior, self.coordinate.cut

        def log_mass(lows: Array, highs: Array) -> Real:
            return prior.u_log_mass(cut(lows) - self.coordinate.discrete, cut(highs))

        return self.fit.log_bound(low, high, self.fit.falls, log_mass) - float(self.log_marginal)

    # ---- Under a new prior

    @cached_property
    def _update(self) -> tuple[Distribution, Real]:
        self.require_posterior()
        posterior, log_mean = bayes.update(self.prior, self.likelihood)
        return posterior, 0.0 if self.new_prior is None else float(log_mean - self._log_normaliser)

    @cached_property
    def _log_normaliser(self) -> Real:
        """The log prior mean of the fitted ratio, which but for smoothing would be 0."""
        return bayes.update(self._fitted_prior, self.likelihood)[1]

    @cached_property
    def _draw_weights(self) -> Array | None:
        """The weight of each draw under the new prior."""
        if self.new_prior is None:
            return None
        u = self.coordinate.forward(np.clip(self.chains.draws, *self.fit.points[[0, -1]]))
        logs = self.prior.u_logpdf(u) - self._fitted_prior.u_logpdf(u)
        return np.asarray(special.softmax(logs))

    @property
    def _weights(self) -> Array | None:
        return None if self.new_prior is None else self._importance.cells

    @cached_property
    def _importance(self) -> weights.Reweighting:
        return self._importance_of(self.prior)

    @cached_property
    def _fitted_prior(self) -> Distribution:
        """The prior that the model was fitted with, on the coordinate."""
        return on(self.coordinate, self.fit.prior)

    def _importance_of(self, prior: Distribution) -> weights.Reweighting:
        worth = self.chains.diagnostics[1] / self.chains.draws.size
        return weights.importance_weights(self.fit, self._fitted_prior, prior, worth)

    @cached_property
    def _log_mean_as_fitted(self) -> Array:
        """`_log_normaliser`, by the rule that serves many widths."""
        return self._smoothed.log_mean(Widened(self._fitted_prior, np.ones(1)))

    @property
    def _smoothed(self) -> Smoothed:
        if isinstance(self.fit, Counted):
            raise ArithmeticError("only a continuous prior has a width to change")
        return self.fit

    def _why_unknown(self, value: float) -> str:
        known = np.extract(self.fit.covers(self.fit.points), self.fit.points)
        nearest = min(known, key=lambda each: abs(each - value), default=np.nan)
        return (
            f"value={value:g} lies beyond the draws of {self.name}, which cannot tell "
            f"its ratio: the nearest value they reach is {nearest:.4g}. On a side where the "
            "ratio is seen to fall, evidence() gives a bound"
        )

    def _content(self) -> tuple[object, ...]:
        return self.chains, self.given, self.new_prior


def _require_a_direction(log_ratio: Real, is_bound: Mask) -> None:
    if is_bound and np.any(log_ratio >= 0):
        raise ArithmeticError("the draws then give only an upper bound on the ratio, above 1")
