"""Two groups, against known values and independent quadrature."""

import pickle

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, optimize, special, stats
from test_sweep import SEED, SIZE

import replicate as rb

FLAT, JEFFREYS = [(1, 1, 1)], [(1, 0.5, 0.5)]
ROBUST = [(0.8, 32, 468), (0.2, 1, 1)]


def trials(n, t, parts):
    priors = [stats.beta(a, b) for _, a, b in parts]
    prior = rb.Mixture(priors, [w for w, *_ in parts]) if parts[1:] else priors[0]
    return rb.Bernoulli(n, t).update(prior)


def events(t, exposure):
    return rb.Poisson(t, exposure).update(stats.gamma(2, scale=1 / 4))


TRIAL = trials(295, 27, FLAT), trials(307, 52, [(1, 8, 110)])


@pytest.mark.parametrize(
    ("groups", "by", "value", "expected"),
    [
        ((trials(777, 424, FLAT), trials(9072, 5416, FLAT)), "difference", 0, 0.4497445563),
        (TRIAL, "difference", 0, 2.439202527),
        (TRIAL, "difference", -0.05, 21.71595162),
        (TRIAL, "odds_ratio", 1, 4.12904256),
        ((events(12, 40), events(25, 38)), "ratio", 1, 0.2879693511),
    ],
)
def test_known_values(groups, by, value, expected):
    assert rb.compare(*groups, by=by).ratio(value) == pytest.approx(expected, rel=2e-9)


def updated(n, t, parts):
    logs = [
        np.log(w) + special.betaln(a + t, b + n - t) - special.betaln(a, b) for w, a, b in parts
    ]
    return [
        (w, a + t, b + n - t) for w, (_, a, b) in zip(special.softmax(logs), parts, strict=True)
    ]


@mp.workdps(25)
def contrast(first, second, by, value, cdf=False):
    """The density or the cdf of the contrast, as an integral over the second probability."""
    value = mp.mpf(value)
    partner, slope, inverse = {
        "difference": (lambda y: y + value, lambda y: 1, lambda x: x - value),
        "ratio": (lambda y: y * value, lambda y: y, lambda x: x / value),
        "odds_ratio": (
            lambda y: y * value / (1 - y + y * value),
            lambda y: y * (1 - y) / (1 - y + y * value) ** 2,
            lambda x: x / (value - value * x + x),
        ),
    }[by]

    def pdf(parts, x):
        logs = (
            (a - 1) * mp.log(x) + (b - 1) * mp.log(1 - x) - special.betaln(a, b)
            for _, a, b in parts
        )
        return (
            sum(w * mp.exp(log) for (w, *_), log in zip(parts, logs, strict=True))
            if 0 < x < 1
            else 0
        )

    def integrand(y):
        if cdf:
            x = np.clip(float(partner(y)), 0, 1)
            return pdf(second, y) * sum(w * special.betainc(a, b, x) for w, a, b in first)
        return pdf(second, y) * pdf(first, partner(y)) * slope(y)

    def marks(parts):
        return [
            mp.mpf(x) for _, a, b in parts for x in stats.beta.ppf([1e-12, 0.5, 1 - 1e-12], a, b)
        ]

    points = [
        0,
        1,
        inverse(mp.mpf(0)),
        inverse(mp.mpf(1)),
        *marks(second),
        *map(inverse, marks(first)),
    ]
    return float(mp.quad(integrand, sorted({min(max(y, 0), 1) for y in points}), maxdegree=6))


def agree(groups, by, share=0.3):
    belief = rb.compare(*(trials(*group) for group in groups), by=by)
    before, after = [parts for *_, parts in groups], [updated(*group) for group in groups]
    value = belief.posterior.icdf(share)
    assert contrast(*after, by, value, cdf=True) == pytest.approx(share, rel=1e-6)
    ratio = contrast(*after, by, value) / contrast(*before, by, value)
    assert belief.ratio(value) == pytest.approx(ratio, rel=1e-6)
    below = belief.ratio(rb.Interval(high=value))
    assert below == pytest.approx(share / contrast(*before, by, value, cdf=True), rel=1e-6)
    return belief, before, after


@pytest.mark.parametrize("by", ["difference", "ratio", "odds_ratio"])
@pytest.mark.parametrize(
    "groups",
    [
        pytest.param([(30, 0, JEFFREYS), (25, 4, JEFFREYS)], id="no successes, Jeffreys"),
        pytest.param([(30, 0, FLAT), (25, 0, JEFFREYS)], id="none in either"),
        pytest.param([(295, 27, FLAT), (307, 52, ROBUST)], id="mixture"),
        pytest.param([(10**6, 300_900, FLAT), (10**6, 300_000, JEFFREYS)], id="a million"),
    ],
)
def test_probabilities_against_mpmath(groups, by):
    belief, *_ = agree(groups, by)
    region = belief.credible_region(0.9)
    assert region.content == pytest.approx(0.9, abs=1e-8)
    if by == "ratio" and groups[0][1] == groups[1][1] == 0:  # RB rises towards a limit
        with pytest.raises(ArithmeticError, match="no estimate"):
            _ = belief.estimate
    else:
        assert belief.estimate in region


@pytest.mark.parametrize("case", range(SIZE // 2))
def test_random_trials(case):
    rng = np.random.default_rng([SEED, case])
    groups = []
    for n in (10 ** rng.uniform(0.3, 6, 2)).astype(int):
        t = rng.choice([0, n, *rng.binomial(n, 0.2, 4)])
        groups.append((n, t, [FLAT, JEFFREYS, ROBUST, [(1, 3, 9)]][rng.integers(4)]))
    agree(groups, rng.choice(["difference", "ratio", "odds_ratio"]), rng.uniform(0.05, 0.95))


def test_the_strength_against_mpmath():
    groups = [(295, 27, FLAT), (307, 52, FLAT)]
    belief, before, after = agree(groups, "difference")

    def ratio(value):
        return contrast(*after, "difference", value) / contrast(*before, "difference", value)

    level = ratio(0)
    other = optimize.brentq(lambda d: ratio(d) - level, -0.17, -0.14, xtol=1e-10)
    inside = np.diff([contrast(*after, "difference", end, cdf=True) for end in (other, 0)])[0]
    assert belief.evidence(0).strength == pytest.approx(1 - inside, rel=1e-6)


def test_normal_means_differ_by_a_normal():
    groups = [
        rb.NormalLocation(n, 1e6 + x, 2).update(stats.norm(1e6, 3)) for n, x in [(9, 1), (30, 0)]
    ]
    belief, (first, second) = rb.compare(*groups), (1 / (1 / 9 + n / 4) for n in (9, 30))
    prior, posterior = stats.norm(0, 18**0.5), stats.norm(first * 9 / 4, (first + second) ** 0.5)
    assert belief.ratio([0, 5]) == pytest.approx(posterior.pdf([0, 5]) / prior.pdf([0, 5]))
    ((low, high),) = belief.credible_region().intervals
    assert posterior.cdf(high) - posterior.cdf(low) == pytest.approx(0.95)
    assert belief.posterior.mean() == pytest.approx(posterior.mean())


def test_a_difference_of_rates():
    def density(first, second):
        return integrate.quad(lambda y: first.pdf(y - 0.1) * second.pdf(y), 0.1, 9, epsabs=0)[0]

    prior = stats.gamma(2, scale=1 / 4)
    expected = density(stats.gamma(14, scale=1 / 44), stats.gamma(27, scale=1 / 42))
    ratio = rb.compare(events(12, 40), events(25, 38)).ratio(-0.1)
    assert ratio == pytest.approx(expected / density(prior, prior))


def test_a_value_at_a_pole_of_the_prior_gets_no_number():
    belief = rb.compare(trials(30, 3, JEFFREYS), trials(25, 4, JEFFREYS))
    with pytest.raises(ArithmeticError, match="Interval around it"):
        belief.evidence(0)
    assert belief.ratio(rb.Interval(-0.01, 0.01)) > 1


def test_bounds_paths_and_values():
    belief = rb.compare(*TRIAL, by="odds_ratio")
    bounds = belief.evidence_bounds(1, 0.2).ratio
    assert (
        bounds.lower
        < rb.LinearContamination(belief, stats.lognorm(1)).at(0.2).ratio(1)
        < bounds.upper
    )
    assert pickle.loads(pickle.dumps(belief)) == rb.compare(*TRIAL, by="odds_ratio")


def test_the_mean_of_a_ratio_is_a_product_of_means_or_is_refused():
    first, second = (rb.Poisson(t, 3).update(stats.gamma(2, scale=0.5)) for t in (12, 25))
    assert rb.compare(first, second, "ratio").posterior.mean() == pytest.approx(14 / 26)
    odds = rb.compare(trials(20, 5, FLAT), trials(20, 9, FLAT), "odds_ratio")
    assert odds.posterior.mean() == pytest.approx(6 / 15 * 12 / 9)
    for prior in FLAT, JEFFREYS:  # 1/p has no mean after no successes
        with pytest.raises(ArithmeticError, match="too heavy to have a mean"):
            rb.compare(trials(20, 5, prior), trials(20, 0, prior), "ratio").posterior.mean()


def test_a_difference_of_heavy_tailed_means():
    prior = rb.NormalGamma(0, 1, 5, 5)
    first, second = (rb.NormalLocationScale(n, x, 2).update(prior) for n, x in [(30, 1), (25, 0.4)])
    assert rb.compare(first, second).posterior.mean() == pytest.approx(30 / 31 - 0.4 * 25 / 26)
    first, second = (rb.NormalLocation(20, x, 1).update(stats.cauchy()) for x in (0.5, 0))
    evidence = rb.compare(first, second).evidence(rb.Interval(low=0))
    assert evidence.prior_probability == pytest.approx(0.5)
