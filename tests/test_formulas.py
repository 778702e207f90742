"""The small library on its own: against closed forms, exact sums, and the core's own method."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import replicate as rb
from replicate import formulas

PRIOR = formulas.NormalGamma(0, 1, 5, 5)
VAGUE_POSTERIOR = stats.gamma(0.001, scale=0.2)  # half of it lies below 1e-300


def tail(distribution, t):
    return np.exp(formulas.log_tail_probability(distribution, t))


def test_the_file_runs_without_the_package(tmp_path):
    script = (
        f"import runpy, sys; from scipy import stats; f = runpy.run_path({formulas.__file__!r}); "
        "print(f['log_tail_probability'](stats.norm(0.5, 1.05**0.5), 0.2591)); "
        "assert 'replicate' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert np.exp(float(printed)) == pytest.approx(0.8141355, abs=1e-7)


@pytest.mark.parametrize(
    ("distribution", "t", "right"),
    [
        (stats.norm(), 10, 2 * stats.norm.sf(10)),
        (stats.norm(), 0, 1),
        (stats.norm(), [-1, 2], 2 * stats.norm.sf([1, 2])),
        (stats.Normal(mu=3, sigma=2), -1, 2 * stats.norm.sf(2)),
        (stats.cauchy(), 1e9, 2 * stats.cauchy.sf(1e9)),
        (stats.expon(), 3, np.exp(-3)),
        (stats.expon(), 0, 1),
        (stats.uniform(), 0.3, 1),
        (stats.arcsine(), 0.25, 1 / 3),  # a trough, so the tail is the middle
        (stats.triang(0.5), 1, 0),
        (stats.betabinom(20, 1, 1), 20, 1),  # rounding must not break these ties
        (stats.betabinom(22, 5, 20), 4, 1),
        (stats.betabinom(20, 0.5, 0.5), 10, stats.betabinom.pmf(10, 20, 0.5, 0.5)),
        (stats.binom(10, 0.5), 2, 112 / 1024),
        (stats.Binomial(n=10, p=0.5), 8, 112 / 1024),
        (stats.binom(10**6, 0.5), 499_000, 2 * stats.binom.cdf(499_000, 10**6, 0.5)),
        (stats.poisson(3), 40, stats.poisson.sf(39, 3)),
        (stats.zipf(3), 5, stats.zipf.sf(4, 3)),
        (stats.truncate(stats.Normal(), 0), 2, 2 * stats.norm.sf(2)),
        (stats.geom(0.01), 500, 0.99**499),
        (stats.dlaplace(0.1), -30, 2 * stats.dlaplace.cdf(-30, 0.1)),
    ],
)
def test_tail_probabilities_with_a_closed_form(distribution, t, right):
    assert tail(distribution, t) == pytest.approx(right, rel=1e-8, abs=0)


def test_a_tail_beyond_floating_point_keeps_its_log():
    found = formulas.log_tail_probability(stats.norm(), 1e4)
    assert found == pytest.approx(np.log(2) + stats.norm.logsf(1e4), rel=1e-12)


def test_a_density_with_two_peaks_equals_a_sum_over_cells():
    humps = stats.Mixture([stats.Normal(mu=-2, sigma=0.5), stats.Normal(mu=3, sigma=1)])
    density = humps.pdf(np.linspace(-10, 12, 2_200_001))
    assert tail(humps, 1) == pytest.approx(density[density <= humps.pdf(1)].sum() / 1e5, rel=1e-4)


@pytest.mark.parametrize(
    ("distribution", "t", "error", "complaint"),
    [
        (stats.t(1000), 60, ArithmeticError, "underflows"),
        (stats.betabinom(10**9, 5, 20), 3 * 10**8, ArithmeticError, "do not add up to 1"),
        (stats.betabinom(20, 1e12, 4e12), 3, ArithmeticError, "do not add up to 1"),
        (stats.binom(20, 0.5), 2.5, ValueError, "no probability to 2.5"),
        (stats.norm([0, 1]), 0, ValueError, "are valid and are not arrays"),
        (stats.norm(0, -1), 0, ValueError, "are valid and are not arrays"),
    ],
)
def test_what_scipy_cannot_give_is_refused(distribution, t, error, complaint):
    with pytest.raises(error, match=complaint):
        formulas.log_tail_probability(distribution, t)


def test_a_density_that_is_nan_is_refused():
    with pytest.raises(ValueError, match="check the distribution's parameters"):
        formulas.log_marginal_ratio(stats.norm(0, -1), stats.norm(), 5)


@pytest.mark.parametrize(
    ("posterior", "prior", "value", "right"),
    [
        (stats.expon(0.3), stats.expon(), 2.9, 1),  # RB is level, so all of it ties
        (stats.laplace(1), stats.laplace(), -1, np.exp(-1) / 2),
        (VAGUE_POSTERIOR, stats.gamma(0.001, scale=1000), 0.01, VAGUE_POSTERIOR.sf(0.01)),
    ],
)
def test_the_strength_where_rounding_could_decide_it(posterior, prior, value, right):
    log_rb = partial(formulas.log_relative_belief, posterior, prior)
    assert np.exp(formulas.log_strength(log_rb, value, posterior)) == pytest.approx(right, 1e-8)


@pytest.mark.parametrize(
    ("posterior", "prior", "gamma", "right"),
    [
        (stats.norm(1), stats.norm(), 0.95, (stats.norm.ppf(0.05, 1), np.inf)),
        (stats.norm(1), stats.norm(), 0.5, (1, np.inf)),
        (stats.uniform(0, 1), stats.uniform(0, 2), 0.5, (0, 1)),
    ],
)
def test_a_region_that_runs_to_an_end(posterior, prior, gamma, right):
    log_rb = partial(formulas.log_relative_belief, posterior, prior)
    assert formulas.credible_region(log_rb, posterior, gamma) == [pytest.approx(right)]


def test_table_3_from_two_beta_binomials():
    m_q, m = stats.betabinom(20, 20, 5), stats.betabinom(20, 5, 20)
    assert np.exp(formulas.log_marginal_ratio(m_q, m, 17)) == pytest.approx(32647.89, abs=0.005)


def test_the_librarys_own_distributions_serve_too():
    predictive = rb.Bernoulli(10**9).predictive(stats.beta(5, 20))
    check = rb.Bernoulli(10**9, 3 * 10**8).check_prior(stats.beta(5, 20))
    assert formulas.log_tail_probability(predictive, 3 * 10**8) == check.log_tail_probability
    assert formulas.log_strength(np.negative, 2.0, lambda log_rb, psi: log_rb(psi)) == -2


def test_a_discrete_region_and_strength():
    prior, posterior = (
        stats.randint(0, 4),
        stats.rv_discrete(values=(range(4), [0.1, 0.2, 0.3, 0.4])),
    )
    log_rb = partial(formulas.log_relative_belief, posterior, prior)
    assert formulas.credible_region(log_rb, posterior, 0.7) == [(2, 2), (3, 3)]  # attained exactly
    assert formulas.credible_region(log_rb, posterior, 0.71) == [(1, 1), (2, 2), (3, 3)]
    assert np.exp(formulas.log_strength(log_rb, 2, posterior)) == pytest.approx(0.6)


# ---- The two methods for a level set, held to each other

sizes, positive = st.integers(2, 2000), st.floats(0.2, 50)


@given(sizes, st.floats(0, 1), positive, positive)
def test_the_check_of_a_count_is_the_cores(n, share, alpha, beta):
    t = round(n * share)
    check = rb.Bernoulli(n, t).check_prior(stats.beta(alpha, beta))
    found = formulas.log_tail_probability(stats.betabinom(n, alpha, beta), t)
    assert found == pytest.approx(check.log_tail_probability, abs=1e-8)


@given(sizes, st.floats(-5, 5), positive, positive, positive)
def test_the_checks_of_a_variance_and_a_mean_are_the_cores(n, mean, s2, alpha, beta):
    checks = rb.NormalLocationScale(n, mean, s2).check_prior(rb.NormalGamma(0, 1, alpha, beta))
    prior = formulas.NormalGamma(0, 1, alpha, beta)
    dfn, dfd, scale = formulas.variance_predictive(prior, n)
    found = [
        formulas.log_marginal_tail_probability(stats.f(dfn, dfd, scale=scale), s2),
        formulas.log_conditional_tail_probability(
            stats.t(*formulas.mean_predictive(prior, n, s2)), mean
        ),
    ]
    expected = checks.variance.log_tail_probability, checks.mean.log_tail_probability
    assert found == pytest.approx(expected, abs=1e-6)


def examples():
    """The prior, the posterior, the core's belief and a hypothesis, for each of the samples."""
    prior = stats.norm(0.5, 1)
    for mean in 0.2591, 4.0867:
        posterior = stats.norm(*formulas.normal_posterior(0.5, 1, mean, 20**-0.5))
        yield prior, posterior, rb.NormalLocation(20, mean, sd=1).update(prior), 0
    prior = stats.beta(5, 20)
    for t in 0, 3, 17:
        posterior = stats.beta(*formulas.beta_posterior(5, 20, t, 20 - t))
        yield prior, posterior, rb.Bernoulli(20, t).update(prior), 0.85
    for sample in (20, -0.1066, 0.9087), (20, 0.0950, 23.9593), (20, 9.7941, 1.0082), (2, 9, 0.01):
        both = PRIOR, formulas.normal_gamma_posterior(PRIOR, *sample)
        update = partial(rb.NormalLocationScale(*sample).update, rb.NormalGamma(*PRIOR))
        yield *(stats.t(*formulas.mean_marginal(each)) for each in both), update("mean"), 0.5
        yield *(stats.invgamma(each.alpha, scale=each.beta) for each in both), update("variance"), 2


@pytest.mark.parametrize(("prior", "posterior", "belief", "value"), list(examples()))
def test_the_strength_and_the_regions_are_the_cores(prior, posterior, belief, value):
    log_rb = partial(formulas.log_relative_belief, posterior, prior)
    found = formulas.log_strength(log_rb, value, posterior)
    assert found == pytest.approx(belief.evidence(value).log_strength, abs=1e-9)
    for gamma in 0.5, 0.95:
        region = np.ravel(formulas.credible_region(log_rb, posterior, gamma))
        assert region == pytest.approx(np.ravel(belief.credible_region(gamma).intervals), rel=1e-7)
