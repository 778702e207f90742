"""Bias and sample size, against known values, sums and simulation."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import replicate as rb

CAUCHY = stats.cauchy(0, 0.5**0.5)


@pytest.mark.parametrize(
    ("design", "prior", "value", "delta", "expected"),
    [
        (rb.NormalLocation(20, sd=1), stats.norm(), 0, 0.5, (0.07378482597, 0.3270037404)),
        (rb.NormalLocation(1, sd=1), stats.norm(2, 1), 0, 0.5, (0.1437311618, 0.9978138635)),
        (rb.Bernoulli(n=300), stats.beta(2, 8), 0.15, 0.07, (0.06234620741, 0.09094587351)),
        (rb.TTest(n=50, n2=50), CAUCHY, 0, 0.5, (0.06311643841, 0.2677736908)),
    ],
)
def test_known_biases(design, prior, value, delta, expected):
    bias = design.bias(prior, value, delta)
    assert (bias.against, bias.in_favour) == pytest.approx(expected, rel=1e-8)


def test_known_sizes():
    assert (
        rb.sample_size(lambda n: rb.NormalLocation(n, sd=1), stats.norm(), 0, 0.5, 0.05, 0.05).n
        == 54
    )
    plan = rb.sample_size(
        lambda n: rb.TTest(n=n, n2=n), CAUCHY, 0, 0.5, in_favour=0.05, cutoff=1 / 6
    )
    assert plan.n == 164
    assert pickle.loads(pickle.dumps(plan)) == plan


def test_a_size_for_counts_is_past_the_last_tooth_of_the_saw():
    plan = rb.sample_size(rb.Bernoulli, stats.beta(2, 8), 0.15, delta=0.07)
    sizes = np.arange(1, plan.checked_to + 1)
    bias = rb.Bernoulli(sizes).bias(stats.beta(2, 8), 0.15, 0.07)
    holds = (bias.against <= 0.05) & (bias.in_favour <= 0.1)
    assert (sizes[holds][0], sizes[~holds][-1] + 1, plan.n, plan.checked_to) == (318, 493, 493, 986)


@given(
    st.integers(1, 80),
    st.sampled_from([(1, 1), (2, 8), (0.5, 0.5), (30, 10)]),
    st.sampled_from([0.0, 0.1, 0.5, 0.77]),
    st.sampled_from([1, 1 / 3, 3]),
)
def test_the_bias_of_counts_equals_a_sum(n, shapes, value, cutoff):
    t, thetas = np.arange(n + 1), np.linspace(0, 1, 2001)
    ratios = stats.binom.pmf(t, n, value) / stats.betabinom.pmf(t, n, *shapes)
    thetas = thetas[np.abs(thetas - value) > 0.1 - 1e-9]
    favour = stats.binom.pmf(t[ratios >= cutoff * (1 - 1e-11)], n, thetas[:, None]).sum(axis=1)
    bias = rb.Bernoulli(n).bias(stats.beta(*shapes), value, 0.1, cutoff)
    against = stats.binom.pmf(t[ratios <= cutoff * (1 + 1e-11)], n, value).sum()
    assert (bias.against, bias.in_favour) == pytest.approx((against, favour.max()), abs=1e-5)


def t_statistics(rng, delta, size):
    return stats.ttest_1samp(rng.normal(delta, 1, (15, size)), 0).statistic


@pytest.mark.parametrize(
    ("build", "simulate", "prior", "value", "alternatives"),
    [
        (
            lambda *t: rb.NormalLocation(9, *t, sd=2),
            lambda rng, mu, size: rng.normal(mu, 2 / 3, size),
            stats.t(3, 1),
            0,
            [-0.5, 0.5],
        ),
        (
            lambda *t: rb.Bernoulli(40, *t),
            lambda rng, p, size: rng.binomial(40, p, size),
            stats.triang(0.2),
            0.6,
            [0.45, 0.75],
        ),
        (
            lambda *t: rb.Poisson(*t, exposure=12),
            lambda rng, rate, size: rng.poisson(12 * rate, size),
            stats.lognorm(1),
            1,
            [0.5, 1.5],
        ),
        (lambda *t: rb.TTest(15, None, *t), t_statistics, stats.halfcauchy(0, 0.7), 0, [0.5]),
    ],
    ids=["normal", "Bernoulli", "Poisson", "t test"],
)
def test_bias_agrees_with_simulation(build, simulate, prior, value, alternatives):
    """Each simulated study is analysed as a real one would be, by way of a grid of statistics."""
    rng, size = np.random.default_rng(0), 40_000
    delta = alternatives[-1] - value
    studies = [simulate(rng, theta, size) for theta in (value, *alternatives)]
    grid = np.unique(studies)
    grid = grid if len(grid) < 99 else np.linspace(-5, 5, 81)
    logs = [build(t).update(prior).log_ratio(value) for t in grid]
    against, *favour = (np.mean(np.interp(t, grid, logs) > 0) for t in studies)
    bias = build().bias(prior, value, delta)
    assert (bias.against, bias.in_favour) == pytest.approx((1 - against, max(favour)), abs=0.008)


@pytest.mark.parametrize(
    "prior", [stats.lognorm(1), rb.Mixture([stats.gamma(9, scale=0.1), stats.expon()])]
)
def test_a_size_under_any_prior_meets_its_targets(prior):
    plan = rb.sample_size(rb.Poisson, prior, 1, 0.6, against=0.2, in_favour=0.2)
    before, at = (rb.Poisson(exposure=n).bias(prior, 1, 0.6) for n in (plan.n - 1, plan.n))
    assert max(at.against, at.in_favour) <= 0.2 < max(before.against, before.in_favour)


def test_a_target_that_no_size_meets_says_why():
    with pytest.raises(ArithmeticError, match=r"bias against is still .* raise its target"):
        rb.sample_size(rb.Bernoulli, stats.beta(1, 1), 0.5, 0.1, against=1e-8)


@dataclass(frozen=True, eq=False)
class CauchyLocation(rb.SamplingModel):
    observed: float

    def sampling(self, theta):
        return stats.cauchy(theta)


def test_a_ratio_with_several_peaks_gives_the_right_bias_or_none():
    t = np.linspace(-200, 200, 400_001)
    density = stats.cauchy.pdf(t)
    favours = density > special.voigt_profile(t, 3, 1)
    against = CauchyLocation(0.0).bias(stats.norm(0, 3), 0, delta=1).against
    assert against == pytest.approx(1 - np.trapezoid(density * favours, t), abs=1e-3)
    with pytest.raises(ArithmeticError, match="one interval"):
        CauchyLocation(0.0).bias(stats.norm(0, 3), 0, delta=1, cutoff=0.8)
