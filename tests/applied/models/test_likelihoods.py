"""`Model` on likelihoods as people write them, each against a sum over a fine grid."""

import math
import warnings

import numpy as np
import pytest
from scipy import special, stats

import replicate as rb

rng = np.random.default_rng(0)
LINE, POSITIVE, UNIT = (-np.inf, np.inf), (0, np.inf), (0, 1)
COUNTS, OVERDISPERSED = rng.poisson(3, 30), rng.negative_binomial(2, 0.3, 60)
REAL, HEAVY, TIMES = rng.normal(0.4, 1, 40), rng.standard_t(3, 80), rng.weibull(1.6, 40)
SKEWED, SHARES, ANGLES = rng.lognormal(0, 0.7, 50), rng.beta(2, 2, 30), rng.vonmises(0, 2, 30)
OUTCOMES = rng.random(40) < special.expit(1.2 * REAL)
lgamma = special.gammaln


def logistic(slope):
    p = 1 / (1 + np.exp(-slope * REAL))
    return np.sum(OUTCOMES * np.log(p) + (1 - OUTCOMES) * np.log(1 - p))


def negative_binomial(size, x=OVERDISPERSED):
    p = size / (size + x.mean())
    return np.sum(lgamma(x + size) - lgamma(size) + size * np.log(p) + x * np.log(1 - p))


def student(df, x=HEAVY):
    constant = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df) / 2
    return len(x) * constant - (df + 1) / 2 * np.log(1 + x**2 / df).sum()


def box_cox(power):
    transformed = (SKEWED**power - 1) / power
    return (power - 1) * np.log(SKEWED).sum() - len(SKEWED) / 2 * np.log(transformed.var())


def summed(family, x, *fixed):
    log_density = getattr(family, "logpmf", None) or family.logpdf
    return lambda theta: log_density(x, theta, *fixed).sum()


LIKELIHOODS = {
    "log rate": (
        lambda b: stats.poisson.logpmf([3, 4, 2], np.exp(b)).sum(),
        LINE,
        stats.norm(0, 100),
    ),
    "log rate, by math": (lambda b: 9 * b - 3 * math.exp(b), LINE, stats.norm(0, 1000)),
    "Poisson rate": (summed(stats.poisson, COUNTS), POSITIVE, stats.lognorm(2)),
    "negative binomial size": (
        lambda r: stats.nbinom.logpmf(OVERDISPERSED, r, r / (r + 4.6)).sum(),
        POSITIVE,
        stats.halfcauchy(0, 5),
    ),
    "the same, by hand": (negative_binomial, POSITIVE, stats.gamma(0.5, scale=20)),
    "the same, for Poisson data": (
        lambda r: negative_binomial(r, np.array([2, 3, 3, 4, 2, 3, 4, 3])),
        POSITIVE,
        stats.lognorm(2),
    ),
    "degrees of freedom": (summed(stats.t, HEAVY), POSITIVE, stats.gamma(2, scale=10)),
    "the same, by math": (student, POSITIVE, stats.halfcauchy(0, 10)),
    "the same, for normal data": (lambda df: student(df, REAL / 2), POSITIVE, stats.expon(0, 30)),
    "logistic slope": (logistic, LINE, stats.norm(0, 10)),
    "logistic slope, by SciPy": (
        lambda b: stats.bernoulli.logpmf(OUTCOMES, special.expit(b * REAL)).sum(),
        LINE,
        stats.cauchy(0, 2.5),
    ),
    "probit slope": (
        lambda b: np.log(stats.norm.cdf(b * REAL * (2 * OUTCOMES - 1))).sum(),
        LINE,
        stats.norm(0, 5),
    ),
    "Box-Cox power": (lambda power: stats.boxcox_llf(power, SKEWED), LINE, stats.norm(1, 2)),
    "Box-Cox power, by hand": (box_cox, LINE, stats.norm(0, 2)),
    "Weibull shape": (summed(stats.weibull_min, TIMES), POSITIVE, stats.lognorm(1)),
    "gamma shape": (summed(stats.gamma, SKEWED), POSITIVE, stats.halfnorm(0, 10)),
    "symmetric beta shape": (
        lambda a: stats.beta.logpdf(SHARES, a, a).sum(),
        POSITIVE,
        stats.expon(0, 5),
    ),
    "concentration": (
        lambda k: k * np.cos(ANGLES).sum() - 30 * np.log(special.i0(k)),
        POSITIVE,
        stats.gamma(1.5, scale=3),
    ),
    "standard deviation": (
        lambda sd: stats.norm.logpdf(REAL, 0, sd).sum(),
        POSITIVE,
        stats.halfcauchy(),
    ),
    "Cauchy location": (lambda mu: stats.cauchy.logpdf(HEAVY, mu).sum(), LINE, stats.norm(0, 10)),
    "Laplace location": (lambda mu: -np.abs(REAL[1:] - mu).sum(), LINE, stats.t(3)),
    "Gumbel location": (summed(stats.gumbel_r, REAL), LINE, stats.norm(0, 100)),
    "a product of densities": (
        lambda mu: np.log(stats.norm.pdf(REAL, mu).prod()),
        LINE,
        stats.norm(0, 9),
    ),
    "geometric": (summed(stats.geom, COUNTS + 1), UNIT, stats.beta(0.5, 0.5)),
    "mixture weight": (
        lambda w: np.log(w * stats.norm.pdf(HEAVY) + (1 - w) * stats.norm.pdf(HEAVY, 0, 3)).sum(),
        UNIT,
        stats.uniform(),
    ),
    "autoregression": (
        lambda phi: math.log(1 - phi**2) / 2 - ((REAL[1:] - phi * REAL[:-1]) ** 2).sum() / 2,
        (-1, 1),
        stats.uniform(-1, 2),
    ),
    "Pareto index": (summed(stats.pareto, 1 + SKEWED), POSITIVE, stats.gamma(0.01, scale=100)),
}


@pytest.mark.parametrize("name", LIKELIHOODS)
def test_textbook_likelihoods(name):
    function, support, prior = LIKELIHOODS[name]
    belief = rb.Model(function, support).update(prior)
    low, value, high = belief.posterior.icdf([1e-9, 0.2, 1 - 1e-9])
    nodes, weights = special.roots_legendre(12)
    edges = (np.geomspace if support == POSITIVE else np.linspace)(low, high, 40)
    edges = np.union1d(edges, np.clip(REAL if "Laplace" in name else [], low, high))
    half = np.diff(edges)[:, None] / 2
    points = (edges[:-1, None] + half * (1 + nodes)).ravel()
    with warnings.catch_warnings(action="ignore"):
        relative = np.exp([function(x) - function(value) for x in points])
        plateau = np.exp(function(1e5) - function(value)) if " data" in name else 0
    masses = relative * prior.pdf(points) * (half * weights).ravel()
    evidence = belief.evidence(value)
    assert evidence.ratio == pytest.approx(1 / masses.sum(), rel=1e-6)
    assert evidence.strength == pytest.approx(masses[relative <= 1].sum() / masses.sum(), abs=0.03)
    assert belief.worst_case == pytest.approx(max(relative.max(), plateau) / masses.sum(), rel=0.01)


@pytest.mark.parametrize("takes_arrays", [True, False])
def test_the_function_is_called_once_for_each_point(takes_arrays):
    points = []

    def log_likelihood(rate):
        result = 7 * (np.log if takes_arrays else math.log)(rate) - 2 * rate
        points.extend(np.ravel(rate))
        return result

    model = rb.Model(log_likelihood, POSITIVE)
    for prior in stats.gamma(2), stats.gamma(2), stats.lognorm(1):
        rb.assess(model, prior, 3.0)
    assert len(points) == len(set(points))


def test_a_function_that_changes_later_is_refused():
    models = [rb.Model(lambda t: y * np.log(t) - t, POSITIVE) for y in (3, 9)]  # noqa: B023
    with pytest.raises(ValueError, match="variable that has changed"):
        models[0].update(stats.gamma(2))
    bound = [rb.Model(lambda t, y=y: y * np.log(t) - t, POSITIVE) for y in (3, 9)]
    assert bound[0].update(stats.gamma(2)).ratio(2) == pytest.approx(1.4436, abs=1e-4)


def test_a_function_that_changes_after_the_update_is_refused():
    data = np.array([3.0])
    belief = rb.Model(lambda t: data[0] * np.log(t) - t, POSITIVE).update(stats.gamma(2))
    data[0] = 9
    with pytest.raises(ValueError, match="has changed"):
        belief.ratio(2)


def test_the_advice_for_an_undefined_likelihood_works():
    def function(t):
        return 3 * np.log(t) - t

    with pytest.raises(ValueError, match=r"is nan.*a `support` and a prior"):
        rb.Model(function).update(stats.norm())
    assert rb.Model(function, POSITIVE).update(stats.halfnorm()).estimate == pytest.approx(3)


def test_an_error_in_the_function_is_named():
    with pytest.raises(ValueError, match="raised OverflowError"):
        rb.Model(lambda b: math.log(math.exp(800 * b)) - b * b).update(stats.norm())


def test_a_value_where_the_function_fails_gets_no_number():
    belief = rb.Model(lambda b: 9 * b - 3 * math.exp(b)).update(stats.norm(0, 1000))
    with pytest.raises(ArithmeticError, match="undefined"):
        belief.evidence(800)
