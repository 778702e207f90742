"""Laws that every route must obey: the form of a prior, the order of two groups, and units."""

import numpy as np
import pytest
from scipy import stats

import replicate as rb

FLAT, VAGUE = stats.beta(1, 1), stats.gamma(0.001, scale=1000)
NEW = {
    name: stats.make_distribution(getattr(stats, name))
    for name in ("beta", "gamma", "invgamma", "lognorm", "t", "cauchy", "halfnorm", "triang")
}
MEAN, TRIALS, EVENTS = rb.NormalLocation(20, 1, 1), rb.Bernoulli(30, 25), rb.Poisson(31, 2)

# A model, a value, and one prior in several forms.
FORMS = {
    "normal": (
        rb.NormalLocation(20, 4, 1),
        3.5,
        [
            stats.norm(0.5, 1),
            stats.Normal(mu=0.5),
            stats.Normal() + 0.5,
            rb.NormalLocation(1, 1, 2**0.5).update(stats.norm(0, 2**0.5)).posterior,
        ],
    ),
    "beta": (
        TRIALS,
        0.5,
        [
            stats.beta(8, 37),
            NEW["beta"](a=8, b=37),
            rb.Bernoulli(20, 3).update(stats.beta(5, 20)).posterior,
        ],
    ),
    "flat": (TRIALS, 0.7, [FLAT, stats.uniform(), stats.Uniform(a=0, b=1)]),
    "Jeffreys": (TRIALS, 0.7, [stats.beta(0.5, 0.5), stats.arcsine()]),
    "gamma": (
        EVENTS,
        9,
        [
            stats.gamma(12, scale=0.5),
            NEW["gamma"](a=12) / 2,
            stats.chi2(24, scale=0.25),
            stats.erlang(12, scale=0.5),
            rb.Poisson(10, 1).update(stats.gamma(2)).posterior,
        ],
    ),
    "exponential": (EVENTS, 12, [stats.expon(scale=9), stats.gamma(1, scale=9)]),
    "inverse gamma": (EVENTS, 9, [stats.invgamma(9, scale=40), NEW["invgamma"](a=9) * 40]),
    "log-normal": (
        EVENTS,
        9,
        [
            stats.lognorm(0.3, scale=5),
            NEW["lognorm"](s=0.3) * 5,
            5 * stats.exp(stats.Normal(sigma=0.3)),
        ],
    ),
    "half-normal rate": (EVENTS, 9, [stats.halfnorm(0, 4), NEW["halfnorm"]() * 4]),
    "gamma for a mean": (MEAN, 0.6, [stats.gamma(30, scale=0.1), NEW["gamma"](a=30) * 0.1]),
    "Cauchy": (
        rb.TTest(n=30, n2=30, t=1.9153),
        0,
        [stats.cauchy(0, 0.7), stats.t(1, 0, 0.7), NEW["cauchy"]() * 0.7, NEW["t"](df=1) * 0.7],
    ),
    "uniform": (MEAN, 1.9, [stats.uniform(-2, 4), stats.Uniform(a=-2, b=2)]),
    "triangular": (rb.Bernoulli(30, 12), 0.2, [stats.triang(0.3), NEW["triang"](c=0.3)]),
}


def answers(model, prior, value):
    belief, family = model.update(prior), rb.Widening(model, prior)
    evidence, above = belief.evidence(value), rb.Interval(low=value)
    return [
        belief.log_ratio(value),
        evidence.log_strength,
        belief.log_ratio(above),
        *belief.credible_region().intervals[0],
        *(check.log_tail_probability for check in model.check_prior(prior).parts.values()),
        *family.log_ratio(value, [1, 1.7, 6]),
        *family.log_ratio(above, [1, 1.7, 6]),
        family.tipping_point(value) or 0,
        family.repair().factor,
    ]


@pytest.mark.parametrize("name", FORMS)
def test_one_prior_in_every_form_gives_the_same_answers(name):
    model, value, (first, *others) = FORMS[name]
    expected = answers(model, first, value)
    for prior in [*others, rb.Mixture([first]), rb.Mixture([first, others[0]], [0.3, 0.7])]:
        assert answers(model, prior, value) == pytest.approx(expected, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("factor", [0.97, 3])
def test_the_ratio_at_a_width_is_that_of_a_fresh_update(name, factor):
    model, value, (prior, *_) = FORMS[name]
    family = rb.Widening(model, prior)
    belief = model.update(family.prior(factor))
    for hypothesis in value, rb.Interval(high=value):
        assert family.ratio(hypothesis, factor) == pytest.approx(belief.ratio(hypothesis), rel=1e-7)


def trials(n, t, prior):
    return rb.Bernoulli(n, t).update(prior)


def events(t, exposure, prior):
    return rb.Poisson(t, exposure).update(prior)


ROBUST = rb.Mixture([stats.beta(32, 468), stats.beta(0.01, 0.01)], [0.8, 0.2])
GROUPS = {
    "flat": (trials(100, 18, FLAT), trials(90, 25, stats.beta(2, 3))),
    "poles": (trials(100, 18, stats.beta(0.001, 0.001)), trials(90, 0, stats.beta(0.001, 0.001))),
    "a mixture with poles": (trials(100, 9, ROBUST), trials(90, 14, stats.beta(0.3, 0.2))),
    "vague rates": (events(18, 100, VAGUE), events(20, 100, VAGUE)),
    "unlike rates": (events(0, 10, VAGUE), events(4, 25, stats.gamma(0.2, scale=3))),
}


@pytest.mark.parametrize("name", GROUPS)
def test_swapping_two_groups_mirrors_every_answer(name):
    def mirrored(belief, sign):
        above = rb.Interval(**{"low" if sign > 0 else "high": 0})
        evidence = belief.evidence(sign * 0.03)
        return [
            evidence.log_ratio,
            evidence.log_strength,
            belief.log_ratio(above),
            belief.evidence(above).prior_probability,
            sign * belief.posterior.mean(),
            *sorted(sign * np.ravel(belief.credible_region(0.8).intervals)),
        ]

    first, second = GROUPS[name]
    expected = mirrored(rb.compare(first, second), 1)
    assert mirrored(rb.compare(second, first), -1) == pytest.approx(expected, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("name", GROUPS)
def test_a_one_sided_hypothesis_is_the_same_as_a_difference_and_as_a_ratio(name):
    expected = rb.compare(*GROUPS[name]).evidence(rb.Interval(low=0))
    for by in ["ratio"] + ["odds_ratio"] * ("rates" not in name):
        found = rb.compare(*GROUPS[name], by=by).evidence(rb.Interval(low=1))
        for field in "log_ratio", "log_bayes_factor", "log_prior_probability":
            assert getattr(found, field) == pytest.approx(getattr(expected, field), abs=1e-7)


# In units k times smaller: the model, the prior and the value.
UNITS = {
    "normal": lambda k: (rb.NormalLocation(20, 4 * k, k), stats.norm(0.5 * k, k), 3.5 * k),
    "t prior": lambda k: (rb.NormalLocation(20, 4 * k, k), stats.t(5, k, 0.3 * k), 3.5 * k),
    "half-normal": lambda k: (rb.NormalLocation(20, 4 * k, k), stats.halfnorm(0, k), 3.5 * k),
    "gamma rate": lambda k: (rb.Poisson(31, 2 / k), stats.gamma(12, scale=k / 2), 9 * k),
    "log-normal rate": lambda k: (rb.Poisson(31, 2 / k), stats.lognorm(0.3, scale=5 * k), 9 * k),
    "half-normal rate": lambda k: (rb.Poisson(31, 2 / k), stats.halfnorm(0, 4 * k), 9 * k),
    "location-scale": lambda k: (
        rb.NormalLocationScale(20, 9 * k, k**2),
        rb.NormalGamma(k, 1, 5, 5 * k**2),
        8 * k,
    ),
}


@pytest.mark.parametrize("k", [1e-6, 1e5])
@pytest.mark.parametrize("name", UNITS)
def test_a_change_of_units_changes_nothing(name, k):
    found = answers(*UNITS[name](k))
    found[3:5] = np.divide(found[3:5], k)  # the ends of the region
    assert found == pytest.approx(answers(*UNITS[name](1)), rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("k", [1e-6, 1e5])
def test_a_change_of_units_changes_no_comparison(k):
    def ratios(k):
        prior = stats.gamma(0.001, scale=1000 * k)
        belief = rb.compare(events(18, 100 / k, prior), events(20, 100 / k, prior))
        return belief.ratio(rb.Interval(low=0)), belief.evidence(0.03 * k).strength

    assert ratios(k) == pytest.approx(ratios(1), rel=1e-6)
