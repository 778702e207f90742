"""Intervals by counting, the prior's width, and draws as samplers really give them."""

import numpy as np
import pytest
from scipy import signal, stats

import replicate as rb
from replicate.core.inference.ratio import Ratio

PRIOR = stats.norm(0, 1)


def fitted(mean, size=4000, seed=0):
    exact = rb.NormalLocation(1, mean, sd=0.3).update(PRIOR)
    draws = exact.posterior.icdf(np.random.default_rng(seed).random((4, size // 4)))
    return exact, draws


def test_an_intervals_ratio_is_a_quotient_of_shares():
    rng = np.random.default_rng(0)
    prior, posterior = rng.gamma(0.1, 10, 4000), rng.gamma(25851.1, 1 / 25941.1, (4, 1000))
    found = rb.from_draws(posterior, prior).evidence(rb.Interval(low=1))
    assert found.ratio == pytest.approx((posterior > 1).mean() / (prior > 1).mean())
    assert abs(np.log(found.ratio / 1.666)) < 2 * found.log_ratio_error


@pytest.mark.parametrize(
    ("mean", "hypothesis"), [(0.6, 0), (0.75, 0), (0.6, rb.Interval(-0.1, 0.1))]
)
def test_the_tipping_point_from_draws_is_near_the_exact_one(mean, hypothesis):
    exact, draws = fitted(mean, 40_000)
    ours, truth = rb.Widening(rb.from_draws(draws, PRIOR)), rb.Widening(exact)
    assert ours.ratio(hypothesis, [0.5, 3]) == pytest.approx(truth.ratio(hypothesis, [0.5, 3]), 0.1)
    assert ours.tipping_point(hypothesis) == pytest.approx(truth.tipping_point(hypothesis), 0.12)


def test_the_table_and_the_report_have_the_tipping_point():
    _, draws = fitted(0.6)
    belief = rb.from_draws(draws, PRIOR)
    row, factor = rb.evidence_table(belief).iloc[0], rb.Widening(belief).tipping_point(0)
    assert (row.hypothesis, row.tipping_point) == ("the parameter = 0", factor)
    assert (row.posterior_mean, row.lower) == pytest.approx(
        (draws.mean(), np.quantile(draws, 0.025)), abs=1e-3
    )
    assert f"direction at a prior {factor:.3g} times as wide" in str(
        rb.assess(belief, hypothesis=0)
    )
    assert np.isnan(rb.evidence_table(belief, tipping_points=False).tipping_point.item())


def test_a_bound_gives_how_far_the_draws_follow_and_no_tipping_point():
    exact, draws = fitted(1.6)
    family = rb.Widening(rb.from_draws(draws, PRIOR))
    with pytest.raises(ArithmeticError, match="further than the draws can follow"):
        family.tipping_point(0)
    found = family.search(0)
    assert found.widest > 2
    assert rb.Widening(exact).ratio(0, [found.narrowest, found.widest]).max() < 1


@pytest.mark.parametrize("hypothesis", [0, rb.Interval(low=0)])
def test_noise_invents_no_tipping_point_where_the_ratio_tends_to_one(hypothesis):
    beliefs = {seed: rb.from_draws(fitted(0.15, seed=seed)[1], PRIOR) for seed in range(8)}
    assert rb.Widening(fitted(0.15)[0]).tipping_point(hypothesis) is None
    assert rb.evidence_table(beliefs, hypothesis).tipping_point.isna().all()


def test_prior_draws_have_no_width():
    with pytest.raises(ArithmeticError, match="give a distribution"):
        rb.Widening(rb.from_draws(fitted(0.6)[1], PRIOR.rvs(4000, random_state=0)))


def test_a_region_that_runs_past_the_draws_is_given_in_part():
    draws = np.random.default_rng(0).normal(0.7, 0.47, (4, 1000))
    report = rb.assess(rb.from_draws(draws, stats.norm(0, 0.7)), gamma=0.9999)
    low, high = report["credible_region_shown"]
    assert draws.min() <= low < high <= draws.max()
    assert "runs on beyond the draws" in " ".join(str(report).split())


@pytest.mark.parametrize("seed", range(20))
def test_one_event_under_a_vague_prior_is_answered(seed):
    prior, posterior = stats.gamma(0.001, scale=1000), stats.gamma(1.001, scale=1 / 48.001)
    found = rb.from_draws(posterior.rvs((4, 1000), random_state=seed), prior).evidence(0.02)
    truth = posterior.logpdf(0.02) - prior.logpdf(0.02)
    assert abs(found.log_ratio - truth) < 4 * found.log_ratio_error


def walkers(memory, steps=300):
    noise = np.random.default_rng(0).normal(0, 0.2 * (1 - memory**2) ** 0.5, (steps + 2000, 64))
    return signal.lfilter([1], [1, -memory], noise, axis=0)[2000:]


def test_interleaved_chains_are_refused_with_a_remedy_that_works():
    with pytest.raises(ArithmeticError, match=r"reshape\(-1, 64\).T"):
        rb.from_draws(walkers(0.995).ravel(), PRIOR)
    with pytest.raises(ArithmeticError, match="R-hat"):
        rb.from_draws(walkers(0.995).ravel().reshape(-1, 64).T, PRIOR)
    assert rb.from_draws(walkers(0.5).T, PRIOR).ratio(0) == pytest.approx(5, rel=0.1)


def test_draws_by_chains_by_parameters_get_advice_that_works():
    draws = np.stack([walkers(0.3), walkers(0.2) + 0.1], axis=-1)
    with pytest.raises(ValueError, match="swapaxes"):
        rb.from_draws(draws, PRIOR)
    assert list(rb.from_draws(np.swapaxes(draws, 0, 1), PRIOR, "b")) == ["b[0]", "b[1]"]


def test_observed_sites_among_the_prior_draws_are_left_out():
    rng = np.random.default_rng(0)
    prior = {"mu": rng.normal(size=4000), "y": rng.normal(size=(4000, 8))}
    assert list(rb.from_draws({"mu": rng.normal(0, 0.3, 4000)}, prior)) == ["mu"]


def test_the_advice_for_a_bound_and_for_another_librarys_prior_works():
    draws = np.abs(np.random.default_rng(0).normal(0, 2.5, 4000))
    with pytest.raises(ValueError, match=r"rb.truncate\(prior, lb="):
        rb.from_draws(draws, stats.cauchy(0, 5))
    cut, half = rb.truncate(stats.cauchy(0, 5), lb=0), stats.halfcauchy(0, 5)
    assert rb.from_draws(draws, cut).ratio(1) == pytest.approx(rb.from_draws(draws, half).ratio(1))
    with pytest.raises(ValueError, match="give a continuous SciPy distribution"):
        rb.from_draws(draws, type("Normal", (), {"cdf": None})())


@pytest.mark.parametrize(
    "prior",
    [
        stats.norm(),
        stats.cauchy(0, 0.7),
        stats.uniform(-1, 2),
        stats.truncnorm(-1, 2),
        stats.beta(2, 2, -1, 2),
        rb.Mixture([stats.norm(0, 0.05), stats.norm()]),
    ],
)
@pytest.mark.parametrize("hypothesis", [0.0, rb.Interval(low=0.1), rb.Interval(0.05, 0.2)])
@np.errstate(all="ignore")
def test_many_widths_at_once_agree_with_one_adaptive_quadrature_for_each(prior, hypothesis):
    x = np.linspace(-0.99, 0.99, 20_001)
    weights = prior.pdf(x) * stats.norm.pdf(x, 0.1, 0.1)
    shares = np.random.default_rng(0).uniform(size=(4, 10_000))
    belief = rb.from_draws(np.interp(shares, weights.cumsum() / weights.sum(), x), prior)
    family, factors = rb.Widening(belief), [0.25, 0.7, 1, 3]
    if hypothesis == rb.Interval(low=0.1) and prior.support()[0] == -np.inf:
        factors.append(0.003)  # the interval is then far in the prior's tail
    for factor, found in zip(factors, family.log_ratio(hypothesis, factors), strict=True):
        ratio = belief.refit(family.widened_prior(factor)).u_ratio
        assert found == pytest.approx(Ratio.of_hypothesis(ratio, hypothesis), abs=1e-3)
