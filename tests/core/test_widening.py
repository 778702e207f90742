"""Wider priors: the ratio under each, the tipping point, the repair and its degree."""

import itertools
import pickle

import numpy as np
import pytest
from scipy import stats

import replicate as rb
from replicate.core.inference.parts import Part

CAUCHY, NORMAL_GAMMA = stats.cauchy(0, 0.5**0.5), rb.NormalGamma(0, 1, 5, 5)
T_TEST, MEAN = rb.TTest(n=30, n2=30, t=1.9153), rb.NormalLocation(20, 4.0867, sd=1)
CONFLICTS = [
    (MEAN, stats.norm(0.5, 1), None, 1.816269897),
    (rb.Bernoulli(20, 17), stats.beta(5, 20), None, 4.38342568),
    (rb.Bernoulli(307, 52), stats.beta(32, 468), None, 4.735615704),
    (MEAN, stats.t(5, 0.5, 0.3), None, None),
    (rb.TTest(n=40, t=25), stats.halfnorm(0, 0.5), None, None),
    (rb.Poisson(165, 190.5), stats.gamma(20, scale=1 / 40), None, None),
    (rb.Bernoulli(50, 30), rb.Mixture([stats.beta(5, 45), stats.beta(20, 80)]), None, None),
    (rb.NormalLocationScale(20, 9.7941, 1.0082), NORMAL_GAMMA, "mean", None),
    (rb.NormalLocationScale(20, 0.095, 23.9593), NORMAL_GAMMA, "variance", None),
]


@pytest.mark.parametrize(
    ("model", "prior", "wider"),
    [
        (MEAN, stats.norm(3, 2), stats.norm(3, 6)),
        (MEAN, stats.t(4, 3, 2), stats.t(4, 3, 6)),
        (T_TEST, stats.halfcauchy(0, 2), stats.halfcauchy(0, 6)),
        (T_TEST, stats.uniform(-1, 3), stats.uniform(-4, 9)),
        (rb.Bernoulli(9, 3), stats.beta(9, 18), stats.beta(1, 2)),
        (rb.Poisson(3, 2), stats.gamma(18, scale=2), stats.gamma(2, scale=18)),
        (rb.Poisson(3, 2), stats.halfnorm(0, 2), stats.halfnorm(0, 6)),
    ],
)
def test_a_prior_keeps_its_family(model, prior, wider):
    found = rb.Widening(model, prior).prior(3)
    assert found.dist.name == wider.dist.name
    assert found.ppf([0.1, 0.5, 0.8]) == pytest.approx(wider.ppf([0.1, 0.5, 0.8]))


def test_mixtures_normal_gammas_and_bounded_priors():
    mixture = rb.Widening(MEAN, rb.Mixture([stats.norm(), stats.norm(4, 2)], [0.3, 0.7])).prior(2)
    assert mixture.cdf(1) == pytest.approx(0.3 * stats.norm.cdf(0.5) + 0.7 * stats.norm.cdf(-0.75))
    sample = rb.NormalLocationScale(20, 0, 1)
    assert rb.Widening(sample, NORMAL_GAMMA).prior(2) == rb.NormalGamma(0, 4, 5, 5)
    assert rb.Widening(sample, NORMAL_GAMMA, "variance").prior(2) == rb.NormalGamma(
        0, 1, 1.25, 1.25
    )
    logit_normal = rb.Widening(rb.Bernoulli(9, 3), stats.johnsonsb(1, 2)).prior(2)
    assert logit_normal.cdf(0.7) == pytest.approx(stats.johnsonsb.cdf(0.7, 0.5, 1))


@pytest.mark.parametrize("value", [0.3, rb.Interval(0.2, 0.5)])
@pytest.mark.parametrize(
    ("model", "prior"),
    [
        (T_TEST, CAUCHY),
        (T_TEST, stats.halfnorm()),
        (T_TEST, stats.Uniform(a=-2, b=3)),
        (rb.NormalLocation(10**6, 0.3, 1), stats.laplace(0.1)),
        (rb.Model(lambda mu: -10 * np.log1p((mu - 1) ** 2)), stats.norm()),
        (rb.Bernoulli(20, 7), stats.triang(0.5)),
    ],
)
def test_the_ratio_at_many_widths_is_that_under_each_prior(model, prior, value):
    family, factors = rb.Widening(model, prior), [0.3, 1, 40]
    expected = [model.update(family.prior(factor)).ratio(value) for factor in factors]
    assert family.ratio(value, factors) == pytest.approx(expected, rel=1e-6)


def test_tipping_points():
    assert rb.Widening(T_TEST, CAUCHY).tipping_point(0) == pytest.approx(1.397680936, rel=1e-7)
    vague = rb.Widening(rb.NormalLocation(20, 0.2591, 1), stats.norm(0.5, 1000))
    assert vague.tipping_point(1) < 1
    assert vague.ratio(1, vague.tipping_point(1)) == pytest.approx(1)
    assert rb.Widening(rb.TTest(n=30, t=0.2), CAUCHY).tipping_point(0) is None


def test_a_search_stops_where_the_family_ends():
    groups = [rb.Bernoulli(100, t).update(stats.beta(1, 1)) for t in (30, 32)]
    belief = rb.compare(*groups)
    family = rb.Widening(belief.model, (stats.beta(1, 1), stats.beta(1, 1)))
    tipping, _, widest, _ = family.search(0)
    assert (tipping or widest) < 2**0.5  # at which both are Jeffreys priors


@pytest.mark.parametrize(("model", "prior", "parameter", "factor"), CONFLICTS)
def test_a_repaired_prior_passes_and_a_narrower_one_does_not(model, prior, parameter, factor):
    family = rb.Widening(model, prior, parameter)
    repair = family.repair()
    passes, fails = (
        model.check_prior(each).parts[Part(parameter=parameter)].tail_probability
        for each in (repair.prior, family.prior(repair.factor * (1 - 1e-6)))
    )
    assert fails <= 0.05 < passes
    assert repair.factor == pytest.approx(factor or repair.factor, rel=1e-8)
    assert pickle.loads(pickle.dumps(repair)) == repair


def test_a_prior_without_conflict_needs_no_repair():
    assert rb.Widening(T_TEST, CAUCHY).repair().factor == 1


def test_degrees():
    assert rb.Widening(MEAN, stats.norm(0.5, 1)).repair().degree == pytest.approx(
        0.9907039362, 1e-8
    )
    normal = rb.NormalLocation(20, sd=1), stats.norm(), stats.norm(0, 2**0.5)
    assert rb.weak_informativity(*normal) == pytest.approx(0.876601399, rel=1e-8)
    counts = rb.Bernoulli(n=20), stats.beta(6, 6), stats.beta(3, 3)
    assert rb.weak_informativity(*counts) == pytest.approx(0.8762178714, rel=1e-9)


@pytest.mark.parametrize("base", [(6, 6), (2, 9), (0.5, 0.7)])
@pytest.mark.parametrize("other", [(6, 6), (1, 1), (0.4, 0.4), (3, 20)])
def test_the_degree_for_counts_equals_a_sum(base, other):
    masses = [stats.betabinom.pmf(np.arange(26), 25, *shapes) for shapes in (base, other)]
    first, second = ((m[:, None] * (m[:, None] <= m * (1 + 1e-10))).sum(axis=0) for m in masses)
    x = first[first >= 0.1].min()
    degree = rb.weak_informativity(rb.Bernoulli(n=25), stats.beta(*base), stats.beta(*other), 0.1)
    assert degree == pytest.approx(1 - masses[0][second <= x * (1 + 1e-12)].sum() / x, abs=1e-9)


def test_the_degree_for_a_variance_agrees_with_simulation():
    model, other = rb.NormalLocationScale(10, 0, 1), rb.NormalGamma(0, 1, 3, 3)
    variances = stats.f.ppf((np.arange(40_000) + 0.5) / 40_000, 9, 10)
    tails = rb.NormalLocationScale(10, 0, variances).check_prior(other).variance.tail_probability
    degree = rb.weak_informativity(model, NORMAL_GAMMA, other, parameter="variance")
    assert degree == pytest.approx(1 - np.mean(tails <= 0.05) / 0.05, abs=2e-3)


@pytest.mark.parametrize(
    ("variance", "expected"), [(0.9087, 0.92707853), (23.9593, 6.5311494e-6), (1.0082, 0.78901003)]
)
def test_the_invariant_check(variance, expected):
    check = rb.NormalLocationScale(20, 0, variance).check_prior(NORMAL_GAMMA, invariant=True)
    assert check.variance.tail_probability == pytest.approx(expected, rel=1e-7)


def test_the_invariant_check_sees_a_small_variance_at_n_3():
    model = rb.NormalLocationScale(3, 0, 1e-6)
    usual, invariant = (
        model.check_prior(NORMAL_GAMMA, invariant=x).variance for x in (False, True)
    )
    assert (usual.blind_to, invariant.blind_to) == ("too small", None)
    assert invariant.tail_probability < 0.01 < 0.99 < usual.tail_probability
    assert MEAN.check_prior(CAUCHY, invariant=True) == MEAN.check_prior(CAUCHY)


SHAPES = [(1, 1), (2, 8), (0.5, 0.5), (2, 2), (0.3, 4)]


@pytest.mark.parametrize("n", [5, 10, 50])
def test_the_degree_is_the_sum_over_counts_despite_ties_and_troughs(n):
    def tails(shapes):
        m = stats.betabinom.pmf(np.arange(n + 1), n, *shapes)
        return m, (m * (m <= m[:, None] * (1 + 1e-10))).sum(axis=1)

    for base, other in itertools.product(SHAPES, repeat=2):
        m, first = tails(base)
        x = first[first >= 0.05].min()
        expected = 1 - m[tails(other)[1] <= x + 1e-12].sum() / x
        degree = rb.weak_informativity(rb.Bernoulli(n), stats.beta(*base), stats.beta(*other))
        assert degree == pytest.approx(expected, abs=1e-8), (base, other)


@pytest.mark.parametrize("prior", [stats.norm(), stats.uniform(-3, 6)])
def test_a_prior_is_no_less_informative_than_itself(prior):
    degree = rb.weak_informativity(rb.NormalLocation(10_000, sd=1), prior, prior)
    assert degree == pytest.approx(0, abs=1e-8)


def test_the_search_stops_where_a_narrower_prior_excludes_the_hypothesis():
    family = rb.Widening(rb.NormalLocation(20, 1, sd=1), stats.uniform(-2, 4))
    tipping, narrowest, *_ = family.search(1.9)
    assert tipping == pytest.approx(1 / (4 * stats.norm.pdf(1.9, 1, 20**-0.5)), rel=1e-6)
    assert narrowest == pytest.approx(0.95, abs=0.01)
    with pytest.raises(ValueError, match="outside the support"):
        family.ratio(1.9, [0.5, 1])


def test_a_prior_cut_at_both_ends_tends_to_a_flat_one_at_many_widths_at_once():
    model = rb.NormalLocation(20, 0.3, sd=1)
    ratios = rb.Widening(model, stats.truncnorm(-1, 1)).ratio(0, [2e3, 5e3, 1e5])
    assert ratios == pytest.approx(model.update(stats.uniform(-1, 2)).ratio(0), rel=1e-6)
