"""The check from prior predictive draws, held against exact tail probabilities."""

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import replicate as rb


def exact_tail(distribution, observed):
    masses = distribution.pmf(np.arange(2000))
    return 1 - masses[masses > distribution.pmf(observed) * (1 + 1e-9)].sum()


@pytest.mark.parametrize(
    ("predictive", "observed", "tail"),
    [
        (stats.norm(0.5, 2), 3.5, 2 * stats.norm.sf(1.5)),
        (stats.cauchy(), -5, 2 * stats.cauchy.sf(5)),
        (stats.expon(), 0.05, np.exp(-0.05)),
        (stats.lognorm(1), np.exp(0.5), stats.norm.sf(0.5) + stats.norm.cdf(-2.5)),
        (stats.dgamma(6), 8.0, None),
        (stats.betabinom(20, 5, 20), 8, None),
        (stats.betabinom(20, 0.5, 0.5), 3, None),
        (stats.betabinom(1500, 5, 20), 550, None),
        (stats.betabinom(200, 5, 20), 80, None),
        (stats.zipf(1.5), 150, None),
    ],
)
def test_the_error_covers_the_exact_tail(predictive, observed, tail):
    if hasattr(predictive.dist, "pmf"):
        tail = exact_tail(predictive, observed)
    elif tail is None:
        densities = predictive.pdf(predictive.ppf(np.linspace(0, 1, 20_001)[1:-1]))
        tail = np.mean(densities <= predictive.pdf(observed))
    checks = [rb.check_draws(predictive.rvs(4000, random_state=s), observed) for s in range(20)]
    misses = np.array([abs(check.tail_probability - tail) for check in checks])
    errors = np.array([check.error for check in checks])
    assert np.mean(misses < 2 * errors) >= 0.85
    assert np.median(errors) < 0.25 * tail


@pytest.mark.parametrize("predictive", [stats.norm(), stats.binom(20, 0.2), stats.uniform()])
def test_an_observation_past_every_draw_gets_a_bound_and_not_zero(predictive):
    check = rb.check_draws(predictive.rvs(999, random_state=0), 19)
    assert 3 / 999 < check.tail_probability < 5 / 999  # the rule of three, or a little surer
    assert check.is_bound
    assert "at most" in repr(check)


@pytest.mark.parametrize("predictive", [stats.betabinom(20, 1, 1), stats.uniform(0, 30)])
def test_a_flat_predictive_ties_every_value(predictive):
    check = rb.check_draws(predictive.rvs(4000, random_state=0), 20)
    assert check.tail_probability == pytest.approx(1)


def test_a_nearly_flat_predictive_admits_its_doubt():
    predictive = stats.betabinom(20, 1.03, 1.03)
    check = rb.check_draws(predictive.rvs(4000, random_state=0), 0)
    assert abs(check.tail_probability - exact_tail(predictive, 0)) < 2.5 * check.error


def test_a_value_between_two_modes_is_surprising():
    check = rb.check_draws(stats.dgamma.rvs(6, size=4000, random_state=0), 0.5)
    assert check.tail_probability < 0.01


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_proportion_is_as_discrete_as_its_count(dtype):
    flips = np.random.default_rng(0).random((4000, 30)) < 0.5
    check = rb.check_draws((flips / 30).sum(axis=1).astype(dtype), 13 / 30)
    assert check.discrete
    assert check.tail_probability == rb.check_draws(flips.sum(axis=1), 13).tail_probability


def test_a_rounded_observation_is_the_value_that_it_was_rounded_from():
    simulated = stats.betabinom.rvs(30, 5, 5, size=2000, random_state=0) / 30
    assert rb.check_draws(simulated, 0.467) == rb.check_draws(simulated, 14 / 30)
    with pytest.raises(ValueError, match="between the values"):
        rb.check_draws(simulated, 0.48)


def test_the_shoulder_of_a_plateau_is_not_part_of_it():
    rng = np.random.default_rng(0)
    samples = rng.uniform(-10, 10, (30, 1000)) + rng.normal(0, 0.2, (30, 1000))
    checks = [rb.check_draws(each, 10.2) for each in samples]
    assert np.median([check.tail_probability for check in checks]) < 0.02
    assert all(c.is_bound or abs(c.tail_probability - 0.0017) < 2 * c.error for c in checks)
    assert rb.check_draws(samples[0], 3).tail_probability == 1


def test_a_bound_allows_for_the_long_tail_on_the_other_side():
    """At a log-normal's 0.03% point, the density is still above that of its upper 8%."""
    predictive = stats.lognorm(1)
    observed = predictive.ppf(3e-4)
    tail = 3e-4 + predictive.sf(np.exp(-2) / observed)
    checks = [rb.check_draws(predictive.rvs(1000, random_state=s), observed) for s in range(20)]
    assert min(check.tail_probability for check in checks if check.is_bound) > tail


def test_the_check_is_calibrated():
    samples = np.random.default_rng(0).gamma(3, size=(300, 500))
    tails = [rb.check_draws(each[1:], each[0]).tail_probability for each in samples]
    assert stats.kstest(tails, "uniform").pvalue > 0.01


def test_refusals():
    draws = np.random.default_rng(0).normal(size=1000)
    with pytest.raises(ValueError, match="observed=nan"):
        rb.check_draws(draws, np.nan)
    with pytest.raises(ValueError, match="no density"):
        rb.check_draws(np.maximum(draws, 0), 1)
    with pytest.raises(ValueError, match="one quantity"):
        rb.check_draws(xr.DataArray(draws.reshape(2, -1), dims=["school", "sample"]), 1)
    with pytest.raises(ArithmeticError, match="worst case"):
        _ = rb.check_draws(draws, 1).worst_case
