"""Problems whose relative belief ratio is known by quadrature, and samplers for them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy import integrate, signal, special, stats

CHAINS = 4
WARM_UP = 200
SHARES = special.expit(np.linspace(-32, 32, 160_001))


@dataclass(frozen=True)
class Case:
    """A marginal prior and likelihood, and the value whose ratio is wanted."""

    prior: Any
    log_likelihood: Callable
    value: float
    autocorrelation: float = 0.0
    metropolis: bool = False
    derived: bool = False  # a user would have only draws of this prior

    @cached_property
    def _heights(self):
        return np.concatenate(
            [self.log_likelihood(part) for part in np.array_split(self.prior.ppf(SHARES), 16)]
        )

    @cached_property
    def _table(self):
        """The prior's quantiles, and the integral of likelihood × prior up to each."""
        running = integrate.cumulative_trapezoid(np.exp(self._heights), SHARES, initial=0)
        return self.prior.ppf(SHARES), running

    def log_ratio(self, value):
        return float(self.log_likelihood(np.float64(value)) - np.log(self._table[1][-1]))

    @cache  # noqa: B019 (the cases live as long as the run)
    def strength(self, value):
        """A step in which the likelihood crosses the value's level counts in part."""
        running, level = self._table[1], self.log_likelihood(np.float64(value))
        low, high = np.sort(np.maximum([self._heights[:-1], self._heights[1:]], -1e300), axis=0)
        below = np.clip(level - low + 1e-12, 0, high - low + 1e-12) / (high - low + 1e-12)
        return float(np.diff(running) @ below / running[-1])

    def log_interval_ratio(self, low, high):
        values, running = self._table
        before, after = (np.diff(np.interp([low, high], values, p))[0] for p in (SHARES, running))
        return np.log(after / running[-1] / before)

    def quantile(self, share):
        values, running = self._table
        return np.interp(share, running / running[-1], values)

    def posterior(self, rng, size=4000):
        """Chains by draws: a chain on the normal distribution, mapped through the quantiles."""
        scores = rng.normal(size=(CHAINS, size // CHAINS + WARM_UP))
        if self.metropolis:
            for now, then in zip(scores.T[1:], scores.T, strict=False):
                proposal = then + 2.4 * now
                accept = proposal**2 - then**2 < rng.exponential(2, CHAINS)
                now[:] = np.where(accept, proposal, then)
        rho = self.autocorrelation
        scores = signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], scores)[:, WARM_UP:]
        return self.quantile(special.ndtr(scores))


def normal(mean, n=20):
    return lambda mu: -n / 2 * (mu - mean) ** 2


def binomial(successes, n):
    return lambda p: special.xlogy(successes, p) + special.xlog1py(n - successes, -p)


def student(centre, n):
    """A normal mean, with the variance integrated out."""
    return lambda mu: -n / 2 * np.log1p((mu - centre) ** 2 / 0.9)


def two_events(rate):
    return 2 * np.log(rate) - rate


def each(values):
    return np.asarray(values)[..., None]


EFFECTS = np.array([28, 8, -3, 7, -1, 1, 18, 12])  # the eight schools, with μ ~ N(0, sd 5)
ERRORS = np.array([15, 10, 16, 11, 9, 11, 10, 18])
UNIT = (np.arange(200) + 0.5) / 200


def schools_scale(tau):
    variances = ERRORS**2 + each(tau) ** 2
    precision = (1 / variances).sum(-1) + 1 / 25
    squares = (EFFECTS**2 / variances).sum(-1) - (EFFECTS / variances).sum(-1) ** 2 / precision
    return -(np.log(variances).sum(-1) + np.log(precision) + squares) / 2


def schools_mean(mu):
    variances = ERRORS**2 + each(stats.halfcauchy(0, 5).ppf(UNIT)) ** 2
    weights = 1 / variances
    squares = (EFFECTS - each(mu)) ** 2 @ weights.T
    return special.logsumexp(-(squares + np.log(variances).sum(-1)) / 2, axis=-1)


def risk_difference(difference):
    """9 of 15 against 4 of 15, under uniform priors."""
    control = np.maximum(-each(difference), 0) + (1 - np.abs(each(difference))) * UNIT
    treated = np.clip(control + each(difference), 0, 1)
    return special.logsumexp(binomial(4, 15)(control) + binomial(9, 15)(treated), axis=-1)


def admissions(difference):
    """The log density of beta(425, 354) less beta(5417, 3657)."""
    other = np.linspace(0.56, 0.635, 61)
    first = stats.beta.logpdf(np.clip(each(difference) + other, 1e-9, 1 - 1e-9), 425, 354)
    return special.logsumexp(first + stats.beta.logpdf(other, 5417, 3657), axis=-1)


def weibull_shape(shape):
    times = np.array([0.3, 0.6, 0.8, 1.1, 1.5]) / 1.5
    powers = (times ** each(shape)).sum(-1)
    return 4 * np.log(shape) + shape * np.log(times).sum() - 5 * np.log(powers)


# The method was tuned on these.
DEVELOPMENT = {
    "normal mean": Case(stats.norm(0.5, 1), normal(0.2591), 0),
    "normal mean, conflict": Case(stats.norm(0.5, 1), normal(4.0867), 3.7),
    "Cauchy prior": Case(stats.cauchy(0, 0.707), normal(0.2591), 0),
    "3 of 20": Case(stats.beta(5, 20), binomial(3, 20), 0.25),
    "17 of 20, conflict": Case(stats.beta(5, 20), binomial(17, 20), 0.4),
    "0 of 20, Jeffreys prior": Case(stats.beta(0.5, 0.5), binomial(0, 20), 0.02),
    "half-normal prior, boundary": Case(stats.halfnorm(), normal(0.1), 0),
    "variance, unknown mean": Case(
        stats.invgamma(5, scale=5), lambda v: -9.5 * np.log(v) - 8.63 / v, 1.5
    ),
    "mean, unknown variance": Case(stats.t(3), student(0.8, 6), 0),
    "the same, in the tail": Case(stats.t(3), student(0.8, 12), -0.1),
    "skewed rate": Case(stats.lognorm(1.5), two_events, 1),
    "rate over 40 decades": Case(stats.gamma(0.1, scale=10), lambda rate: -rate, 0.01),
    "two modes": Case(stats.norm(0.3, 1.5), lambda x: -2 * (x**2 - 1.5) ** 2, 1),
    "two narrow modes": Case(stats.norm(0, 3), lambda x: -2 * (x**2 - 9) ** 2, 3.05),
    "funnel: eight schools τ, boundary": Case(stats.halfcauchy(0, 5), schools_scale, 0),
    "heavy-tailed posterior": Case(stats.cauchy(0, 5), lambda x: -np.log1p((x - 1) ** 2) / 2, 0),
    "autocorrelation 0.9": Case(stats.norm(0.5, 1), normal(0.2591), 0, autocorrelation=0.9),
    "skewed, autocorrelation 0.8": Case(stats.expon(0, 5), two_events, 1, autocorrelation=0.8),
    "at a cusp of the likelihood": Case(stats.norm(0, 2), lambda x: -3 * np.abs(x - 0.5), 0.5),
    "logistic slope, separation": Case(
        stats.cauchy(0, 2.5), lambda b: special.log_expit(each(b) * [0.2, 0.5, 1, 2]).sum(-1), 1
    ),
    "correlation": Case(
        stats.uniform(-1, 2), lambda r: 7 * np.log1p(-(r**2)) - 13.5 * np.log1p(-0.5 * r), 0
    ),
    "Cauchy data, between two modes": Case(
        stats.norm(1, 5), lambda x: -np.log1p((each(x) - [-3, 3]) ** 2).sum(-1), 0
    ),
    "eight schools μ": Case(stats.norm(0, 5), schools_mean, 0),
    "exponential rate, conflict": Case(
        stats.gamma(20, scale=0.05), lambda rate: 10 * np.log(rate) - 2 * rate, 1
    ),
    "Student prior, conflict": Case(stats.t(3, scale=0.3), normal(4, n=1), 0),
    "Laplace prior": Case(stats.laplace(0, 0.5), normal(0.4, n=10), 0),
    "0 of 30, boundary": Case(stats.uniform(), binomial(0, 30), 0),
    "Weibull shape, Metropolis": Case(stats.lognorm(1), weibull_shape, 1, metropolis=True),
    "derived: risk difference": Case(stats.triang(0.5, -1, 2), risk_difference, 0, derived=True),
    "derived: squared effect": Case(
        stats.chi2(1),
        lambda s: np.logaddexp(normal(0.7, 8)(np.sqrt(s)), normal(0.7, 8)(-np.sqrt(s))),
        0.1,
        derived=True,
    ),
    "t test, Cauchy prior": Case(stats.cauchy(0, 0.707), normal(0.35, n=40), 0),
    "vague normal prior": Case(stats.norm(0, 100), normal(1.2, n=2), 0),
    "probit slope": Case(
        stats.t(7, scale=2.5), lambda b: special.log_ndtr(each(b) * [-0.4, 0.3, 1, 1.5]).sum(-1), 0
    ),
    "log odds, 2 of 12": Case(stats.logistic(), lambda b: 2 * b - 12 * np.logaddexp(0, b), -0.5),
    "9 of 10, conflict": Case(stats.beta(10, 30), binomial(9, 10), 0.5),
    "12 of 12, upper boundary": Case(stats.triang(0.3), binomial(12, 12), 0.9),
    "sd, half-Cauchy prior": Case(
        stats.halfcauchy(0, 2.5), lambda sd: -4 * np.log(sd) - 3 / sd**2, 1
    ),
    "signal over background, boundary": Case(
        stats.expon(0, 10), lambda signal: 5 * np.log(signal + 3) - signal, 0
    ),
    "mixture weight, boundary": Case(
        stats.uniform(), lambda w: np.log1p(each(w) * [-0.9, -0.6, -0.5, 0.4, 2]).sum(-1), 0
    ),
    "Gumbel location": Case(stats.norm(0, 3), lambda m: 2 * m - 1.5 * np.exp(m), -1),
    "three modes": Case(stats.norm(0, 1.5), lambda x: 2 * np.cos(3 * x) - x**2 / 8, 0),
    "outlier, autocorrelation 0.7": Case(
        stats.cauchy(0, 2),
        lambda x: -2 * np.log1p((each(x) - [0.5, 1.5, 9]) ** 2 / 3).sum(-1),
        0,
        autocorrelation=0.7,
    ),
    "Poisson rate, Metropolis": Case(
        stats.halfcauchy(0, 10), lambda rate: 7 * np.log(rate) - 2 * rate, 2, metropolis=True
    ),
    "derived: ratio of variances": Case(
        stats.f(4, 4), lambda r: 4.5 * np.log(r) - 9 * np.log(r + 2), 1, derived=True
    ),
    "derived: R²": Case(
        stats.beta(1.5, 3), lambda r2: normal(0.6, 15)(np.sqrt(r2 / (1 - r2))), 0.1, derived=True
    ),
    "slope, Student prior": Case(stats.t(3, scale=2.5), normal(0.5, n=9), 0),
    "informative prior, weak data": Case(stats.norm(1, 0.3), normal(0.2, n=4), 0.6),
    "Laplace prior, conflict": Case(stats.laplace(0, 0.1), normal(0.9, n=25), 0.2),
    "truncated prior, boundary": Case(stats.truncnorm(0, 3), normal(0.4, n=6), 0),
    "52 of 90": Case(stats.beta(2, 2), binomial(52, 90), 0.5),
    "2 of 400, rare event": Case(stats.beta(0.5, 10), binomial(2, 400), 0.01),
    "1 of 15, conflict": Case(stats.beta(18, 6), binomial(1, 15), 0.6),
    "log hazard ratio": Case(stats.norm(0, 1), lambda b: 4 * b - 15 * np.logaddexp(0, b), 0),
    "precision, gamma prior": Case(stats.gamma(1, scale=4), lambda p: 3 * np.log(p) - 2.5 * p, 2),
    "log-uniform rate": Case(stats.loguniform(0.01, 100), lambda r: 3 * np.log(r) - 4 * r, 1.5),
    "AR(1) coefficient": Case(
        stats.uniform(-1, 2), lambda a: np.log1p(-(a**2)) / 2 + student(0.7, 14)(a), 0.3
    ),
    "between-study sd, boundary": Case(
        stats.halfnorm(0, 0.5), lambda t: -2.5 * np.log(t**2 + 0.04) - 0.15 / (t**2 + 0.04), 0
    ),
    "Pareto index, conflict": Case(
        stats.gamma(30, scale=0.1), lambda a: 8 * np.log(a) - 9 * a, 2.5
    ),
    "concentration of angles": Case(
        stats.expon(0, 3), lambda k: 6 * k - 10 * np.log(np.i0(k)), 0.5
    ),
    "median, Laplace errors": Case(
        stats.norm(0, 2), lambda m: -np.abs(each(m) - [-0.8, -0.1, 0.4, 0.9, 1.7]).sum(-1), 0
    ),
    "unequal modes": Case(
        stats.norm(0, 2), lambda x: np.logaddexp(normal(-1, 12)(x) - 1, normal(1.5, 4)(x)), -1
    ),
    "sign of a loading": Case(stats.t(4), lambda x: student(1.2, 8)(x**2), 0.5),
    "Cauchy prior, autocorrelation 0.5": Case(
        stats.cauchy(), student(1, 10), 0, autocorrelation=0.5
    ),
    "sd, conflict, autocorrelation 0.85": Case(
        stats.expon(0, 0.3), lambda sd: -7 * np.log(sd) - 20 / sd**2, 2, autocorrelation=0.85
    ),
    "6 of 8, Metropolis": Case(stats.uniform(), binomial(6, 8), 0.5, metropolis=True),
    "derived: odds": Case(
        stats.betaprime(1, 1), lambda o: binomial(7, 25)(o / (1 + o)), 0.6, derived=True
    ),
    "derived: shrunken effect": Case(
        stats.dweibull(0.6, scale=0.5), normal(0.4, 10), 0, derived=True
    ),
    "derived: median survival": Case(
        stats.invgamma(2, scale=10), lambda m: -6 * np.log(m) - 50 / m, 12, derived=True
    ),
    "a corner of the prior, in the tail": Case(
        stats.triang(0.5, -1, 2),
        lambda d: admissions(d) - np.log1p(-np.minimum(np.abs(d), 0.999)),
        0,
    ),
    "a flat ratio": Case(stats.norm(), lambda x: 0 * x, 0.5),
    "a nearly flat ratio": Case(stats.norm(), normal(1, n=0.02), 0),
    "beside a cusp": Case(stats.norm(0, 2), lambda x: -3 * np.abs(x - 0.5), 0.4),
    "a clear effect": Case(stats.norm(), normal(0.404, n=99), 0),
    "lasso-like cusp, off centre": Case(stats.t(5), lambda x: -2 * np.abs(x) + normal(1, 2)(x), 0),
    "a quantile's corner, asymmetric": Case(
        stats.norm(0, 3), lambda q: -np.maximum(4 * (q - 1), 1.5 * (1 - q)), 1
    ),
    "log odds ratio, 3 of 40": Case(
        stats.norm(0, 2.5), lambda b: 3 * (b - 2) - 40 * np.logaddexp(0, b - 2), 0
    ),
    "overdispersion, boundary": Case(stats.expon(), lambda a: -4 * np.log1p(a) - 5 / (1 + a), 0),
    "degrees of freedom, levelling off": Case(
        stats.gamma(2, scale=10), lambda nu: -20 * (1 / nu - 0.1) ** 2, 5
    ),
    "a null inside a wide mixture": Case(
        stats.cauchy(0, 1), lambda x: np.logaddexp(normal(0.2, 30)(x), normal(1, 1)(x) - 2), 0
    ),
    "reliability, 47 of 50, autocorrelation 0.6": Case(
        stats.beta(8, 2), binomial(47, 50), 0.85, autocorrelation=0.6
    ),
    "slope, antithetic chains": Case(
        stats.logistic(0, 0.8), student(0.6, 25), 0.2, autocorrelation=-0.4
    ),
    "a change point, Metropolis": Case(
        stats.uniform(0, 10), lambda t: np.sin(2 * t) + normal(4, 0.8)(t), 5, metropolis=True
    ),
    "one event, vague gamma prior": Case(
        stats.gamma(0.05, scale=20), lambda r: np.log(r) - 48 * r, 0.03
    ),
    "nine events, vague gamma prior": Case(
        stats.gamma(0.05, scale=20), lambda r: 9 * np.log(r) - 12 * r, 1
    ),
    "derived: a precise rate, vague gamma prior": Case(
        stats.gamma(0.1, scale=10), lambda r: 400 * (np.log(r) - r + 1), 1.05, derived=True
    ),
    "derived: hazard ratio": Case(
        stats.lognorm(0.8), lambda h: 12 * np.log(h) - 30 * np.log1p(h), 1, derived=True
    ),
}

# These were chosen after the method was fixed.
HELD_OUT = {
    "treatment effect, Student prior": Case(stats.t(4, scale=0.5), normal(0.3, n=60), 0),
    "11 of 13, arcsine prior": Case(stats.beta(0.5, 0.5), binomial(11, 13), 0.5),
    "count rate, half-normal prior": Case(
        stats.halfnorm(0, 10), lambda rate: 14 * np.log(rate) - 3 * rate, 3
    ),
    "random-effect sd, boundary": Case(
        stats.halfcauchy(0, 1), lambda t: -3 * np.log(t**2 + 0.25) - 0.9 / (t**2 + 0.25), 0
    ),
    "a corner on a slope": Case(
        stats.logistic(), lambda x: -1.5 * np.abs(x - 0.3) + normal(1.2, 3)(x), 0.3
    ),
    "interaction, autocorrelation 0.8": Case(
        stats.cauchy(0, 2.5), student(-0.5, 14), 0, autocorrelation=0.8
    ),
    "skew-normal slant": Case(
        stats.norm(0, 4),
        lambda a: special.log_ndtr(each(a) * [-0.2, 0.1, 0.6, 0.9, 1.4]).sum(-1),
        0,
    ),
    "a period and its alias": Case(
        stats.lognorm(0.7, scale=3),
        lambda p: np.logaddexp(normal(2, 40)(p), normal(4, 10)(p) - 0.5),
        4,
    ),
    "prevalence, imperfect test, Metropolis": Case(
        stats.beta(1, 4), lambda p: binomial(9, 80)(0.04 + 0.86 * p), 0.05, metropolis=True
    ),
    "derived: intraclass correlation": Case(
        stats.beta(1, 2), lambda r: 10 * np.log1p(-r) + 14 * np.log1p(3 * r), 0.2, derived=True
    ),
}
