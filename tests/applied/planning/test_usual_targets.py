"""One-sided plans at the usual targets: known sizes, mirror images, and plain enumeration."""

import os
import re
from functools import cache

import numpy as np
import pytest
from scipy import special, stats

import replicate as rb
from replicate.__main__ import main

FLAT, USUAL = stats.beta(1, 1), {"against": 0.2, "in_favour": 0.025, "probability": 0.975}
NODES, WEIGHTS = special.roots_legendre(600)


def arms(n):
    return rb.TwoGroups(rb.Bernoulli(n), rb.Bernoulli(n))


def side(above, value):
    return rb.Interval(low=value) if above else rb.Interval(high=value)


@pytest.mark.parametrize(
    ("above", "baseline", "delta", "n"),
    [(False, 0.17, 0.08, 274), (True, 0.3, 0.2, 95), (False, 0.5, 0.15, 169)],
)
def test_two_arms_and_their_mirror_image(above, baseline, delta, n):
    for each, value in (above, baseline), (not above, 1 - baseline):
        plan = rb.sample_size(arms, (FLAT, FLAT), side(each, 0), delta, baseline=value, **USUAL)
        assert plan.n == n


@pytest.mark.parametrize("above", [True, False])
def test_one_group(above):
    rule, edge = {"against": 0.2, "in_favour": 0.05, "probability": 0.95}, 0.2 if above else 0.8
    assert rb.sample_size(rb.Bernoulli, FLAT, side(above, edge), 0.2, **rule).n == 36
    hypothesis, prior = side(above, -0.4 if above else 0.4), stats.norm(0, 100)
    plan = rb.sample_size(lambda n: rb.NormalLocation(n, sd=2), prior, hypothesis, 0.4, **rule)
    assert plan.n == np.ceil((2 * stats.norm.ppf([0.95, 0.8]).sum() / 0.4) ** 2) == 155


@pytest.mark.parametrize("exposure", [20, 2000, 13_000, 25_000, 10**6])
@pytest.mark.parametrize("above", [True, False])
def test_a_rate_at_every_size_of_method(above, exposure):
    delta, t = 4 / exposure**0.5, np.arange(3 * exposure + 100)
    posterior = stats.gamma(2 + t, scale=1 / (1 + exposure))
    wins = (posterior.sf(2) if above else posterior.cdf(2)) >= 0.95
    power, error = (
        stats.poisson.pmf(t[wins], exposure * r).sum()
        for r in (2 + (delta if above else -delta), 2)
    )
    bias = rb.Poisson(exposure=exposure).bias(
        stats.gamma(2), side(above, 2), delta, probability=0.95
    )
    assert (1 - bias.against, bias.in_favour) == pytest.approx((power, error), rel=1e-6)


@pytest.mark.parametrize("n", [30, 39_000, 250_000, 10**7])
@pytest.mark.parametrize("above", [True, False])
def test_a_proportion_whose_truth_may_be_at_an_end(above, n):
    t = np.arange(max(int(0.2 * n - 6 * n**0.5), 0), int(0.2 * n + 6 * n**0.5))
    t = t[t <= n]
    last = t[stats.beta.cdf(0.2, 1 + t, 1 + n - t) >= 2.5 / 3.5].max()
    bias = rb.Bernoulli(n).bias(FLAT, side(above, 0.8 if above else 0.2), 0.2, cutoff=10)
    assert bias.in_favour == pytest.approx(stats.binom.cdf(last, n, 0.2), rel=1e-6)


@pytest.mark.parametrize(
    ("design", "prior", "delta"),
    [
        (rb.TTest(25), stats.cauchy(0, 0.707), 0.5),
        (rb.TTest(20, 30), stats.norm(), 0.5),
        (rb.Correlation(40), stats.uniform(-1, 2), 0.3),
        (rb.Estimate(se=0.2), stats.t(3), 0.5),
        (rb.NormalLocation(10**6, sd=1), stats.norm(), 0.003),
    ],
)
def test_a_symmetric_design_is_its_own_mirror_image(design, prior, delta):
    up, down = (design.bias(prior, side(each, 0), delta, probability=0.95) for each in (1, 0))
    assert (up.against, up.in_favour) == pytest.approx((down.against, down.in_favour), rel=1e-6)
    assert 0.01 < up.against < 0.6


def test_a_threshold_that_no_size_suits_is_calibrated(capsys):
    question = arms, (FLAT, FLAT), rb.Interval(low=-0.1), 0.1
    with pytest.raises(ArithmeticError, match=r"size of 200, but .* at least 0.025[5-9].*'auto'"):
        rb.sample_size(*question, baseline=0.85, **USUAL)
    plan = rb.sample_size(*question, baseline=0.85, **USUAL | {"probability": "auto"})
    assert (plan.n, round(plan.probability, 3)) == (204, 0.976)
    errors = [
        two_arms(204, True, 0.85, -0.1, 0.1, plan.probability - less)[1] for less in (0, 2e-6)
    ]
    assert errors[0] == pytest.approx(plan.in_favour, abs=1e-6)
    assert errors[0] <= 0.025 < errors[1]
    options = "--baseline 0.85 --hypothesis >-0.1 --delta 0.1 --against 0.2 --in-favour 0.025"
    main(f"plan bernoulli --two-groups --prior beta(1,1) --probability auto {options}".split())
    assert f"at least {plan.probability:.15g}." in " ".join(capsys.readouterr().out.split())


def test_calibration_gives_the_exact_test_whatever_the_prior():
    """The posterior probability rises with the statistic, so only a quantile of that counts."""
    rule = {"against": 0.2, "in_favour": 0.05, "probability": "auto"}
    n = np.arange(1, 200)
    power = stats.binom.sf(stats.binom.isf(0.05, n, 0.2), n, 0.4)
    for prior in FLAT, stats.beta(8, 2):
        plan = rb.sample_size(rb.Bernoulli, prior, rb.Interval(low=0.2), 0.2, **rule)
        assert (plan.smallest, plan.n) == (n[power >= 0.8].min(), n[power < 0.8].max() + 1)
    power = stats.nct.sf(stats.t.isf(0.05, n[1:] - 1), n[1:] - 1, 0.5 * n[1:] ** 0.5)
    plan = rb.sample_size(rb.TTest, stats.cauchy(0, 0.3), rb.Interval(low=0), 0.5, **rule)
    assert plan.n == n[1:][power < 0.8].max() + 1


def test_drift_keeps_the_riskiest_baselines(capsys):
    priors = FLAT, stats.beta(50, 450)
    plan = rb.sample_size(arms, priors, rb.Interval(high=0), 0.08, baseline=0.1, **USUAL)
    _, against, errors, _ = plan.drift([0.04, 0.05, 0.06, 0.07, 0.1])
    assert (plan.n, list(errors[:4].round(2))) == (86, [0.33, 0.19, 0.11, 0.06])
    assert list(np.isnan(against)) == [True] * 4 + [False]
    options = "--baseline 0.1 --hypothesis <0 --delta 0.08 --against 0.2 --in-favour 0.025"
    options += " --prior beta(1,1);beta(50,450) --probability 0.975"
    main(f"plan bernoulli --two-groups {options}".split())
    worst = f"type I error reaches {np.nanmax(plan.drift()[2]):.2g}"
    assert worst in " ".join(capsys.readouterr().out.split())


def test_a_trial_too_large_to_sum_is_given_a_plan_that_runs():
    lower = rb.Interval(high=0)
    with pytest.raises(ArithmeticError, match="over 40,000 trials") as refusal:
        rb.sample_size(arms, (FLAT, FLAT), lower, 0.002, baseline=0.05, **USUAL)
    prior, design = re.search(
        r"prior (norm.*?\)), by (lambda.*?\)), or", str(refusal.value)
    ).groups()
    plan = rb.sample_size(eval(design), eval(f"stats.{prior}"), lower, 0.002, **USUAL)
    assert plan.n == pytest.approx((2.8016 / 0.002) ** 2 * (0.05 * 0.95 + 0.048 * 0.952), rel=0.03)


def one_arm(n, above, _, edge, delta, probability):
    t = np.arange(n + 1)
    below = stats.beta.cdf(edge, 1 + t, 1 + n - t)
    wins = t[(1 - below if above else below) >= probability]
    return [stats.binom.pmf(wins, n, p).sum() for p in (edge + (delta if above else -delta), edge)]


def two_arms(n, above, baseline, edge, delta, probability):
    """The power and the type I error, from the posterior probability at every likely pair."""
    firsts = baseline + edge + np.array([delta if above else -delta, 0])
    x, y = (
        np.arange(stats.binom.ppf(1e-10, n, np.min(p)), stats.binom.isf(1e-10, n, np.max(p)) + 1)[
            :, None
        ]
        for p in (firsts, baseline)
    )
    p = (NODES + 1) / 2
    second = stats.beta.pdf(p, 1 + y, 1 + n - y) * WEIGHTS / 2
    below = special.betainc(1 + x, 1 + n - x, np.clip(p + edge, 0, 1)) @ second.T
    wins = (1 - below if above else below) >= probability
    return (stats.binom.pmf(x, n, firsts).T @ wins @ stats.binom.pmf(y, n, baseline)).ravel()


@pytest.mark.parametrize("case", range(int(os.environ.get("PLANS", 12))))
def test_a_random_plan_agrees_with_enumeration(case):
    rng = np.random.default_rng([31, case])
    error, power = rng.choice([0.025, 0.05]), rng.choice([0.8, 0.9])
    above, value, delta = case % 2, rng.integers(25, 76) / 100, rng.choice([0.12, 0.15, 0.2])
    rule = {"against": 1 - power, "in_favour": error, "probability": 1 - error}
    design, prior, edge, enumerate_ = rb.Bernoulli, FLAT, value, one_arm
    if case % 6 > 1:  # superiority, and then non-inferiority
        design, prior, enumerate_, rule["baseline"] = arms, (FLAT, FLAT), two_arms, value
        edge = 0 if case % 6 < 4 else -delta if above else delta

    @cache
    def meets(n):
        found = enumerate_(n, above, value, edge, delta, 1 - error)
        return 1 - found[0] <= (1 - power) * 1.0001, found[1] <= error * 1.0001

    try:
        plan, powered = rb.sample_size(design, prior, side(above, edge), delta, **rule), None
    except ArithmeticError as refusal:
        plan, powered = None, int(re.search(r"size of (\d+)", str(refusal))[1])
    if plan is None:
        assert meets(powered)[0] > meets(powered - 1)[0]
        assert not any(meets(n)[1] for n in range(powered, powered + 31))
        return
    assert all(meets(plan.n) + meets(plan.smallest))
    assert all(meets(n)[0] for n in range(plan.n, plan.n + 12))
    n = plan.n - 1
    while meets(n)[0]:  # no size that keeps the power from there on would have done
        assert not meets(n)[1]
        n -= 1
    assert not any(all(meets(n)) for n in range(max(plan.smallest - 8, 1), plan.smallest))
