"""Plans for two groups and for one-sided questions, against known values and enumeration."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import special, stats
from test_sweep import SEED, SIZE

import replicate as rb

FLAT, HISTORICAL = stats.beta(1, 1), stats.beta(32, 468)
ROBUST, LOWER = rb.Mixture([HISTORICAL, FLAT], [0.8, 0.2]), rb.Interval(high=0)
SURE = {"probability": 0.975}


def arms(n, n2=None, by="difference"):
    return rb.TwoGroups(rb.Bernoulli(n), rb.Bernoulli(n2 or n), by)


@pytest.mark.parametrize(
    ("sizes", "second", "hypothesis", "baseline", "delta", "expected"),
    [
        ((300,), FLAT, 0, 0.17, 0.08, (0.02315557799, 0.4293798543)),
        ((704,), FLAT, 0, 0.17, 0.08, (0.0143219491, 0.09973839889)),
        ((300,), FLAT, LOWER, 0.17, 0.08, (0.1646783419, 0.02481816958)),
        ((274,), FLAT, LOWER, 0.17, 0.08, (0.198810177, 0.02483450221)),
        ((300, 150), HISTORICAL, LOWER, 0.064, 0.03, (0.5489583226, 0.009969863489)),
        ((300, 150), HISTORICAL, LOWER, 0.035, 0.03, (0.0001719524512, 0.2303508413)),
        ((300, 150), ROBUST, LOWER, 0.035, 0.03, (0.09374142373, 0.1777783527)),
    ],
)
def test_known_biases(sizes, second, hypothesis, baseline, delta, expected):
    rule = SURE if hypothesis else {}
    bias = arms(*sizes).bias((FLAT, second), hypothesis, delta, baseline=baseline, **rule)
    assert (bias.against, bias.in_favour) == pytest.approx(expected, rel=1e-8)


def test_known_sizes():
    assert rb.sample_size(arms, (FLAT, FLAT), 0, 0.08, baseline=0.17).n == 704
    assert (
        rb.sample_size(arms, (FLAT, FLAT), LOWER, 0.08, 0.2, 0.03, baseline=0.17, **SURE).n == 274
    )
    assert rb.sample_size(rb.Bernoulli, stats.beta(2, 18), 0.1, 0.05).n == 937


def test_a_single_favourable_count_is_found():
    bias = rb.Poisson(exposure=np.array([4, 4])).bias(stats.gamma(2, scale=0.05), 0.1, 0.05)
    assert bias.against == pytest.approx([1 - stats.poisson.pmf(1, 0.4)] * 2)
    assert bias.in_favour == pytest.approx([stats.poisson.pmf(1, 1)] * 2)


def test_a_size_does_not_depend_on_the_unit_of_exposure():
    small, large = (
        rb.sample_size(rb.Poisson, stats.gamma(2, scale=rate / 2), rate, rate / 2).n
        for rate in (1e-5, 1e-3)
    )
    assert (small, large) == (pytest.approx(100 * large, abs=100), 93440)


@pytest.mark.parametrize(
    ("by", "priors", "hypothesis", "delta", "true", "false"),
    [
        ("difference", (FLAT, ROBUST), 0.1, 0.2, [0.4], [(0, 0.2), (0.6, 1)]),
        ("difference", (stats.beta(30, 70), FLAT), 0, 0.1, [0.3], [(0, 0.2), (0.4, 1)]),
        (
            "difference",
            (FLAT, FLAT),
            rb.Interval(-0.25, 0.3),
            0.2,
            [0.25, 0.4],
            [(0, 0.05), (0.6, 1)],
        ),
        ("ratio", (stats.beta(0.5, 0.5),) * 2, rb.Interval(low=1.5), 1, [0.75], [(0, 0.45)]),
        ("ratio", (FLAT, stats.triang(0.3)), 1, 0.5, [0.3], [(0, 0.15), (0.45, 1)]),
        ("odds_ratio", (ROBUST, FLAT), rb.Interval(high=1), 0.5, [3 / 17], [(0.3, 1)]),
    ],
)
def test_the_bias_equals_an_analysis_of_every_outcome(by, priors, hypothesis, delta, true, false):
    def factor(x, y):
        model = rb.TwoGroups(rb.Bernoulli(9, x), rb.Bernoulli(6, y), by)
        return model.update(priors).evidence(hypothesis).bayes_factor

    reaches = np.array([[factor(x, y) >= 1.2 for y in range(7)] for x in range(10)])

    def chances(values):
        firsts = stats.binom.pmf(np.arange(10), 9, np.reshape(values, (-1, 1)))
        return firsts @ reaches @ stats.binom.pmf(np.arange(7), 6, 0.3)

    bias = arms(9, 6, by).bias(priors, hypothesis, delta, 1.2, baseline=0.3)
    assert bias.against == pytest.approx(1 - chances(true).min(), abs=1e-8)
    worst = chances([np.linspace(*each, 2001) for each in false]).max()
    assert bias.in_favour == pytest.approx(worst, abs=1e-6)


def beta_grid(n, a, b):
    t = np.arange(n + 1)
    return a + t, b + n - t


def one_probability(n, shapes, value, delta, one_sided):
    t, (a, b) = np.arange(n + 1), beta_grid(n, *shapes)
    if one_sided:
        reaches = stats.beta.sf(value, a, b) >= 0.975
        return 1 - stats.binom.pmf(t, n, value + delta) @ reaches, stats.binom.pmf(
            t, n, value
        ) @ reaches
    logs = stats.beta.logpdf(value, a, b) - stats.beta.logpdf(value, *shapes)
    thetas = np.r_[np.linspace(0, value - delta, 200), np.linspace(value + delta, 1, 200)]
    favour = stats.binom.pmf(t[logs > -1e-9], n, thetas[:, None]).sum(axis=1)
    return stats.binom.pmf(t, n, value) @ (logs < 1e-9), favour.max()


def two_probabilities(n, shapes, baseline, delta, one_sided):
    t, (a, b), (c, d) = np.arange(n + 1), beta_grid(n, 1, 1), beta_grid(n, *shapes)
    if one_sided:
        nodes, weights = special.roots_legendre(700)
        p = (nodes + 1) / 2
        below = stats.beta.cdf(p, a[:, None], b[:, None]) * weights / 2
        reaches = below @ stats.beta.pdf(p, c[:, None], d[:, None]).T >= 0.975
    else:
        joint = special.betaln(a[:, None] + c - 1, b[:, None] + d - 1)
        reaches = joint - special.betaln(a, b)[:, None] - special.betaln(c, d) >= 0
    by_first = reaches @ stats.binom.pmf(t, n, baseline)

    def chance(*thetas):
        return (stats.binom.pmf(t, n, np.hstack(thetas)[:, None]) @ by_first).max()

    if one_sided:
        return 1 - chance(baseline - delta), chance(baseline)
    far = np.linspace(0, baseline - delta, 200), np.linspace(baseline + delta, 1, 200)
    return 1 - chance(baseline), chance(*far)


def two_rates(n, shapes, baseline, delta, one_sided):
    """For a ratio, given the total, the first count is binomial."""
    t, shape = np.arange(int(2 * n * baseline + 60)), shapes[0]
    x, y = shape + t[:, None], shape + t
    reaches = stats.beta.cdf(0.5, x, y) >= 0.975
    if not one_sided:
        reaches = stats.beta.logpdf(0.5, x, y) >= stats.beta.logpdf(0.5, shape, shape) - 1e-9
    by_first = reaches @ stats.poisson.pmf(t, n * baseline)
    low, same, high = (stats.poisson.pmf(t, n * baseline * r) @ by_first for r in (0.5, 1, 1.5))
    return (1 - low, same) if one_sided else (1 - same, max(low, high))


@pytest.mark.parametrize("case", range(max(24, SIZE)))
def test_a_round_number_plan_agrees_with_enumeration(case):
    rng = np.random.default_rng([SEED, case])
    value, delta = rng.choice([0.2, 0.25, 0.3, 0.4, 0.5]), rng.choice([0.1, 0.15])
    weight, one_sided = rng.choice([5, 10, 20]), case % 2
    shapes = [(1, 1), (value * weight, (1 - value) * weight)][rng.integers(2)]
    rule, targets = (SURE, (0.2, 0.05)) if one_sided else ({}, (0.05, 0.1))
    if case % 6 < 2:
        enumerate_, hypothesis = one_probability, rb.Interval(low=value) if one_sided else value
        plan = rb.sample_size(
            rb.Bernoulli, stats.beta(*shapes), hypothesis, delta, *targets, **rule
        )
    elif case % 6 < 4:
        enumerate_, priors = two_probabilities, (FLAT, stats.beta(*shapes))
        hypothesis = LOWER if one_sided else 0
        plan = rb.sample_size(arms, priors, hypothesis, delta, *targets, baseline=value, **rule)
    else:
        enumerate_, priors = two_rates, (stats.gamma(shapes[0]),) * 2
        plan = rb.sample_size(
            lambda n: rb.TwoGroups(rb.Poisson(exposure=n), rb.Poisson(exposure=n), "ratio"),
            *(priors, rb.Interval(high=1) if one_sided else 1, 0.5, *targets),
            baseline=value,
            **rule,
        )
    before, at = (
        np.array(enumerate_(n, shapes, value, delta, one_sided)) for n in (plan.n - 1, plan.n)
    )
    assert (plan.against, plan.in_favour) == pytest.approx(at, abs=1e-5)
    assert (at <= np.multiply(targets, 1 + 1e-4 * one_sided)).all()
    assert (before > targets).any()


def test_a_one_sided_normal_plan_is_the_textbooks():
    """Under a flat prior the posterior probability is one minus the p value."""
    design, prior = rb.NormalLocation(30, sd=1), stats.norm(0, 1e5)
    bias = design.bias(prior, rb.Interval(low=0), 0.5, **SURE)
    power = stats.norm.sf(stats.norm.isf(0.025) - 0.5 * 30**0.5)
    assert (1 - bias.against, bias.in_favour) == pytest.approx((power, 0.025), rel=1e-6)


def test_one_sided_plans_reach_the_ends_of_the_space():
    ratio = rb.Estimate(se=0.1, log=True).bias(stats.lognorm(50), rb.Interval(high=1), 0.2, **SURE)
    power = stats.norm.cdf(-np.log(0.8) / 0.1 - stats.norm.isf(0.025))
    assert 1 - ratio.against == pytest.approx(power, rel=1e-4)
    plan = rb.sample_size(
        rb.Correlation, stats.uniform(-1, 2), rb.Interval(low=0), 0.3, 0.2, 0.03, **SURE
    )
    assert plan.n == pytest.approx(3 + (2.8016 / np.arctanh(0.3)) ** 2, abs=2)  # by Fisher's z


def test_shared_nodes_agree_with_the_belief_under_a_cut_prior():
    prior, t = rb.truncate(stats.norm(0.2, 0.1), 0, 1), np.arange(301)
    logs = rb.Bernoulli(300, t).update(prior).log_ratio(0.15)
    against = rb.Bernoulli(300).bias(prior, 0.15, 0.05).against
    assert against == pytest.approx(stats.binom.pmf(t, 300, 0.15) @ (logs <= 0))


def test_the_drift_is_drawn_with_the_chance_of_finding_the_conflict():
    plan = rb.sample_size(arms, (FLAT, HISTORICAL), LOWER, 0.03, 0.2, 0.03, baseline=0.064, **SURE)
    _, drift = plan.plot(Figure().add_subplot()).child_axes
    (baselines, errors), conflicts = drift.lines[2].get_data(), drift.lines[4].get_ydata()
    bias = arms(plan.n).bias((FLAT, HISTORICAL), LOWER, 0.01, baseline=baselines, **SURE)
    np.testing.assert_allclose(errors, bias.in_favour)
    t = np.arange(plan.n + 1)
    masses = stats.betabinom.pmf(t, plan.n, 32, 468)
    fails = (masses <= masses[:, None]) @ masses <= 0.05
    np.testing.assert_allclose(conflicts, stats.binom.pmf(t, plan.n, baselines[:, None]) @ fails)


@pytest.mark.parametrize(
    ("design", "hypothesis", "options", "message"),
    [
        (arms(9), 0, {}, "baseline=None"),
        (arms(9), 0, {"baseline": 17}, "between 0 and 1"),
        (arms(9), 0, {"baseline": 0.2, **SURE}, "probability is for an Interval"),
        (arms(9), LOWER, {"baseline": 0.05}, "delta=0.1 is too large"),
        (arms(10**6), 0, {"baseline": 0.2}, "over 40,000 trials"),
        (rb.TwoGroups(rb.TTest(9), rb.TTest(9)), 0, {"baseline": 0.2}, "two probabilities or two"),
    ],
)
def test_bad_plans(design, hypothesis, options, message):
    with pytest.raises(ValueError, match=message):
        design.bias((FLAT, FLAT), hypothesis, 0.1, **options)
