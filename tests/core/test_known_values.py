"""Values derived independently at 40 digits, and the inputs on which obvious routes go wrong."""

import math

import numpy as np
import pytest
from scipy import stats

import replicate as rb
from replicate.core.distributions.families import Beta, InverseGamma, StudentT
from replicate.core.numerics.arrays import quiet
from replicate.core.numerics.unimodal import BetaKernel

UNIFORM = np.full(4, 0.25)
D1 = rb.FiniteModel([0.1, 0.2, 0.3, 0.4]).update(UNIFORM)
D2 = rb.FiniteModel([[0.1, 0.3], [0.4, 0.8]]).update(UNIFORM.reshape(2, 2))
N1 = rb.NormalLocation(20, 0.2591, sd=1).update(stats.norm(0.5, 1))
SAMPLE, PRIOR = rb.NormalLocationScale(20, -0.1066, 0.9087), rb.NormalGamma(0, 1, 5, 5)
N3 = SAMPLE.update(PRIOR, "variance")
B = rb.Bernoulli(20, 3).update(stats.beta(5, 20))


def close(value, digits=10):
    return pytest.approx(value, rel=10.0**-digits, abs=0)


def test_evidence():
    assert N1.evidence(0).ratio == close(2.4074492639)
    assert N1.evidence(0).strength == close(0.23573804411)
    assert N3.evidence(2).ratio == close(0.12028494786)
    assert N3.evidence(2).strength == close(0.0052648646497)
    assert N1.breakdown(0) == close(0.37927, 4)


def test_factors_of_the_marginal_ratio():
    q = rb.NormalGamma(1, 1, 2, 5)
    assert SAMPLE.marginal_ratio(PRIOR, q) == close(0.13554748089)
    assert SAMPLE.marginal_ratio(PRIOR, q, factor="mean") == close(0.54074310332)
    assert SAMPLE.marginal_ratio(PRIOR, q, factor="variance") == close(0.25066890369)


def test_the_check_on_the_mean_has_the_corrected_scale():
    expected = 2 * stats.t.sf(0.1066 / math.sqrt(0.98719189655), 29)
    assert SAMPLE.check_prior(PRIOR).mean.tail_probability == close(expected)


def test_the_check_on_the_variance_uses_the_density_of_s2():
    assert SAMPLE.check_prior(PRIOR).variance.tail_probability == close(0.7627, 4)


def test_huber_bounds():
    bounds = D1.content_bounds([2, 3], 0.1)
    assert (bounds.lower, bounds.upper) == close((9 / 14, 79 / 106))


@pytest.mark.parametrize(
    ("belief", "gamma", "width"), [(N1, 0.95, 0.09047663282), (D1, 0.6, 0.10242587601)]
)
def test_range_of_a_credible_regions_content(belief, gamma, width):
    bounds = belief.content_bounds(belief.credible_region(gamma), 0.1)
    assert bounds.upper - bounds.lower == close(width)


def test_a_content_attained_exactly_takes_no_further_level():
    region = D1.credible_region(0.7)
    assert region.points == (2, 3)
    assert region.content == close(0.7)


def test_equation_6():
    assert rb.LinearContamination(N1, stats.norm(1, 1)).at(0.1).ratio(0) == close(2.4587008191)


LINEAR, GEOMETRIC = rb.LinearContamination, rb.GeometricContamination


@pytest.mark.parametrize(
    ("kind", "belief", "q", "value", "quantity", "expected"),
    [
        (LINEAR, N1, stats.norm(1, 1), 0, "ratio", 0.5018321784),
        (LINEAR, N1, stats.norm(1, 1), 0, "strength", 0.0043146306101),
        (LINEAR, N1, stats.norm(1, 1), 0, "posterior_density", -0.088369459266),
        (LINEAR, N3, rb.NormalGamma(1, 1, 5, 5), 2, "ratio", 0.025550894922),
        (LINEAR, N3, rb.NormalGamma(1, 1, 5, 5), 2, "strength", 0.0014918543633),
        (LINEAR, D2, [[0.05, 0.45], [0.45, 0.05]], 0, "strength", 0.125),
        (LINEAR, D2, [[0.08, 0.72], [0.18, 0.02]], 0, "ratio", 0.43),
        (LINEAR, N3, rb.NormalGamma(1, 1, 2, 5), 2, "ratio", 0.057628474381),
        (LINEAR, N3, rb.NormalGamma(1, 1, 2, 5), 2, "strength", 0.0067052225547),
        (GEOMETRIC, N1, stats.norm(1, 2**0.5), 0, "ratio", 0.67960610781),
        (GEOMETRIC, N1, stats.norm(1, 2**0.5), 0, "strength", 0.0062869775736),
        (GEOMETRIC, B, stats.beta(2, 2), 0.25, "ratio", 0.21878246282),
        (GEOMETRIC, B, stats.beta(2, 2), 0.25, "strength", 0.10808793656),
        (GEOMETRIC, N3, rb.NormalGamma(1, 2, 2, 3), 2, "ratio", 0.041925475323),
    ],
)
def test_derivatives(kind, belief, q, value, quantity, expected):
    assert getattr(kind(belief, q).derivative(value), quantity) == close(expected)


@pytest.mark.parametrize(
    ("n", "successes", "a", "b", "expected", "digits"),
    [
        pytest.param(20, 20, 1, 1, 1, 12, id="all masses tied"),
        pytest.param(22, 4, 5, 20, 1, 12, id="two modes tied"),
        pytest.param(20, 3, 5, 20, 1, 12, id="at the mode"),
        pytest.param(10**6, 499900, 5, 5, 0.99951, 5, id="neighbours nearly tied"),
        pytest.param(20, 10, 0.5, 0.5, 0.0310, 2.5, id="U-shaped"),
        pytest.param(100, 100, 5, 20, 1.7678e-19, 4, id="far tail"),
    ],
)
def test_beta_binomial_checks(n, successes, a, b, expected, digits):
    check = rb.Bernoulli(n, successes).check_prior(stats.beta(a, b))
    assert check.tail_probability == close(expected, digits)


def test_beta_binomial_mass_under_a_nearly_certain_prior():
    ratio = rb.Bernoulli(20, 3).marginal_ratio(stats.beta(1, 1), stats.beta(1e12, 4e12))
    assert ratio / 21 == close(stats.binom.pmf(3, 20, 0.2))


def test_the_check_at_a_billion_trials_reaches_its_limit():
    check = rb.Bernoulli(10**9, 7 * 10**8).check_prior(stats.beta(5, 5))
    assert check.tail_probability == close(2 * stats.beta.cdf(0.3, 5, 5), 7)


@quiet
def test_log_tails_that_underflow_in_scipy():
    assert StudentT(1000, 0, 1).logccdf(60.0) == close(-767.27893, 8)
    assert Beta(500, 500).logccdf(20 / 21) == close(-857.78232, 8)
    assert Beta(855, 170).logcdf(0.2) == close(-958.44180, 8)


@quiet
def test_the_gamma_tail_that_scipy_gets_wrong_at_a_large_shape():
    shape, x = 1e8, 1e8 - 5e4
    z = ((x / shape) ** (1 / 3) - 1 + 1 / (9 * shape)) * 3 * shape**0.5  # Wilson-Hilferty
    assert InverseGamma(shape, shape).logccdf(shape / x) == close(stats.norm.logcdf(z), 8)


def test_a_normal_tail_at_ten_standard_deviations():
    check = rb.NormalLocation(1, 50.0, sd=3).check_prior(stats.norm(0, 4))
    assert check.tail_probability == close(1.5239706048e-23)


def test_a_narrow_likelihood_under_a_wide_prior_by_quadrature():
    check = rb.NormalLocation(10**4, 4.0867, sd=1).check_prior(stats.t(np.inf, 0.5, 10))
    assert stats.norm.pdf(0, scale=0.01) / check.worst_case == close(0.0374089, 5.5)


@quiet
def test_a_root_close_to_zero():
    assert np.exp(BetaKernel(1, 19).mirror(np.log(0.85 / 0.15))) == close(1.884e-16, 3)


def test_the_worst_case_looks_beyond_the_priors_support():
    model, prior = rb.Bernoulli(20, 17), stats.uniform(0, 0.5)
    belief = model.update(prior)
    assert model.check_prior(prior).worst_case == close(3423, 3.5)
    assert belief.worst_case == close(3423, 3.5)
    assert (belief.estimate, belief.max_ratio) == close((0.5, 15.3), 2.5)


def test_ratios_that_density_estimates_miss():
    assert rb.NormalLocation(20, 4.0867, sd=1).update(stats.norm(0.5, 1)).ratio(0) == close(
        6.15929e-70, 5
    )
    assert rb.NormalLocation(20, 0.2591, sd=1).update(stats.cauchy(0, 0.707)).ratio(0) == close(
        2.40909, 5
    )
