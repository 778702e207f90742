"""Fits that must be refused, and errors and bounds that must hold."""

import pickle
import warnings

import numpy as np
import pytest
from scipy import signal, stats

import replicate as rb

with warnings.catch_warnings(action="ignore"):  # it announces its next version
    import arviz

PRIOR = stats.norm(0, 3)


def normal(mean=0.0, sd=1.0, size=(4, 1000), seed=0):
    return np.random.default_rng(seed).normal(mean, sd, size)


def test_the_diagnostics_are_those_of_arviz():
    chains = signal.lfilter([0.6], [1, -0.8], normal())
    belief = rb.from_draws(chains, PRIOR)
    assert belief.r_hat == pytest.approx(float(arviz.rhat(chains)), rel=1e-6)
    assert belief.effective_sample_size == pytest.approx(float(arviz.ess(chains)), rel=1e-6)


@pytest.mark.parametrize(
    "chains",
    [
        normal(size=(32, 500)) + 8 * (np.arange(32) % 2)[:, None],
        normal() + np.c_[[0, 0, 0, 1]],
        normal() * np.c_[[1, 1, 1, 4]],
        normal(size=4000) + np.linspace(0, 3, 4000),
    ],
    ids=["alternate", "one shifted", "one wider", "one that drifts"],
)
def test_chains_that_disagree_are_refused(chains):
    with pytest.raises(ArithmeticError, match=r"R-hat of 1\.[1-9]"):
        rb.from_draws(chains, PRIOR)


def test_chains_that_disagree_a_little_widen_the_error():
    agreed, apart = (rb.from_draws(normal() + np.c_[[0, 0, -d, d]], PRIOR) for d in (0, 0.2))
    assert apart.r_hat < 1.05
    assert apart.evidence(1.5).log_ratio_error > 2 * agreed.evidence(1.5).log_ratio_error


@pytest.mark.parametrize("sign", [1, -1])
def test_a_bound_that_the_prior_lacks_is_refused(sign):
    proposals = np.abs(normal(sd=3, size=6000))
    scale = proposals[np.random.default_rng(1).random(6000) < 1 / (1 + (proposals / 5) ** 2)]
    with pytest.raises(ValueError, match="stop dead"):
        rb.from_draws(sign * scale, stats.cauchy(0, 5))
    assert rb.from_draws(scale, stats.halfcauchy(0, 5)).ratio(1) == pytest.approx(2.4678, rel=0.05)


def test_the_fits_own_prior_draws_are_held_against_the_prior():
    fit = {"posterior": {"b": normal(0.5, 0.2)}, "prior": {"b": normal(size=(1, 500))}}
    for wrong in (stats.norm(0, 10), normal(sd=10, size=4000)):
        with pytest.raises(ValueError, match="own prior draws contradict"):
            rb.from_draws(fit, wrong, "b")
    assert rb.from_draws(fit, stats.norm(), "b") == rb.from_draws(
        fit["posterior"], stats.norm(), "b"
    )


def test_sticky_prior_draws_do_not_contradict_their_own_prior():
    for seed in range(10):
        sticky = signal.lfilter([0.02**0.5], [1, -(0.98**0.5)], normal(size=(4, 1500), seed=seed))
        fit = {"posterior": {"b": normal(0.5, 0.2)}, "prior": {"b": sticky[:, 500:]}}
        assert rb.from_draws(fit, stats.norm(), "b").ratio(0.5) > 1


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("drawn", [False, True])
def test_a_clear_effect_gets_a_bound(sign, drawn):
    prior = normal(size=4000, seed=1) if drawn else stats.norm()
    belief = rb.from_draws(normal(sign * 0.45, 0.1), prior)
    evidence, truth = belief.evidence(0), stats.norm.pdf(0, 0.45, 0.1) / stats.norm.pdf(0)
    assert evidence.is_bound is True
    assert truth < evidence.ratio < 0.1
    assert 2 * stats.norm.sf(4.5) < evidence.strength < 0.01
    assert repr(evidence).count("at most") == 2
    assert belief.breakdown(0) == pytest.approx(1 - evidence.ratio)
    ratio = belief.evidence_bounds(0, 0.1).ratio
    assert (ratio.lower, ratio.upper) == (0, pytest.approx(evidence.ratio / 0.9))
    assert belief.evidence([0, sign * 0.4]).is_bound.tolist() == [True, False]
    with pytest.raises(ArithmeticError, match=r"evidence\(\) gives a bound"):
        belief.ratio(0)


def test_a_bound_holds_where_the_ratio_levels_off():
    """One draw in 5,000 comes from the prior, so that the ratio never falls below 1/5,000."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        draws = np.where(rng.random(4000) < 2e-4, rng.normal(0, 3, 4000), rng.normal(4, 0.1, 4000))
        evidence = rb.from_draws(draws, PRIOR).evidence(-2)
        assert evidence.is_bound
        assert 2e-4 < evidence.ratio < 0.01


def test_there_is_no_bound_on_a_side_where_the_ratio_rises():
    belief = rb.from_draws(np.random.default_rng(0).beta(22, 23, 4000), stats.beta(5, 20))
    assert belief.evidence(0.1).is_bound
    with pytest.raises(ArithmeticError, match="beyond the draws"):
        belief.evidence(0.9)


def test_there_is_no_bound_on_a_side_where_the_ratio_falls_and_rises_again():
    modes = np.random.default_rng(1).choice([0, 2], (4, 1000), p=[0.8, 0.2])
    belief = rb.from_draws(modes + normal(sd=0.3), PRIOR)
    assert belief.evidence(-3).is_bound
    with pytest.raises(ArithmeticError, match="beyond the draws"):
        belief.evidence(4)


def test_a_value_never_drawn_gets_a_bound():
    belief = rb.from_draws(np.random.default_rng(0).poisson(12, 4000), stats.poisson(3))
    assert belief.evidence(0).is_bound
    assert np.exp(-9) < belief.evidence(0).ratio < 0.03


def test_a_vague_prior_gets_what_the_draws_can_tell_and_advice_that_works():
    belief = rb.from_draws(normal(0.45, 0.1), stats.norm(0, 1000))
    assert belief.evidence(0).ratio > 1
    with pytest.raises(ArithmeticError, match="beyond the draws"):
        belief.breakdown(0)
    with pytest.raises(ArithmeticError, match=r"spans 0\.0.* higher at_least"):
        belief.plausible_region()
    half = 0.1 * np.sqrt(2 * np.log(10))
    ends = belief.plausible_region(at_least=1000).intervals[0]
    assert ends == pytest.approx((0.45 - half, 0.45 + half), abs=0.01)


def test_the_error_covers_a_cusp_and_more_draws_remove_its_bias():
    rng, prior, misses = np.random.default_rng(0), stats.uniform(-20, 40), {}
    for size, seeds in ((4000, 30), (200_000, 2)):
        found = [rb.from_draws(rng.laplace(size=size), prior).evidence(0) for _ in range(seeds)]
        misses[size] = np.abs([each.log_ratio - np.log(20) for each in found])
        assert np.mean(misses[size] < [1.96 * each.log_ratio_error for each in found]) >= 0.85
    assert misses[200_000].mean() < misses[4000].mean() / 2


@pytest.mark.parametrize(("sd", "value", "strength"), [(3, 1, 1), (1, 1.5, 2 * stats.norm.sf(1.5))])
def test_the_strength_has_an_error_that_is_wide_only_if_the_ratio_is_flat(sd, value, strength):
    found = [rb.from_draws(normal(sd=sd, seed=s), PRIOR).evidence(value) for s in range(30)]
    errors = np.array([each.strength_error for each in found])
    assert np.mean(np.abs([each.strength - strength for each in found]) < 1.96 * errors) >= 0.85
    assert (np.median(errors) > 0.2) if sd == 3 else (np.median(errors) < 0.015)


@pytest.mark.parametrize("frozen", [False, True])
def test_listed_points_that_no_draw_visits_keep_their_prior(frozen):
    prior = stats.rv_discrete(values=([0.1, 0.5, 0.9], [0.5, 0.25, 0.25]))
    draws = np.random.default_rng(0).choice([0.5, 0.9], 4000)
    belief = rb.from_draws(draws, prior() if frozen else prior)
    assert belief.prior_density([0.1, 0.5]) == pytest.approx([0.5, 0.25])
    assert belief.ratio(0.5) == pytest.approx(4 * np.mean(draws == 0.5))


@pytest.mark.parametrize(
    ("draws", "prior"),
    [
        (normal(), PRIOR),
        (normal(), normal(sd=3, size=4000, seed=1)),
        (np.random.default_rng(0).binomial(3, 0.3, 4000), stats.binom(3, 0.5)),
    ],
)
def test_results_pickle_and_compare(draws, prior):
    belief = rb.from_draws(draws, prior)
    region, check = belief.credible_region(0.5), rb.check_draws(draws, 1)
    for each in (belief, belief.evidence(1), belief.posterior, region, check):
        assert pickle.loads(pickle.dumps(each)) == each
    assert pickle.loads(pickle.dumps(belief)).evidence(1) == belief.evidence(1)
    assert belief == rb.from_draws(draws.copy(), prior) != rb.from_draws(draws[::-1], prior)
