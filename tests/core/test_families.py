"""What a family keeps: its kind after an update, its digits, and its mass at a pole."""

import mpmath as mp
import numpy as np
import pingouin
import pytest
from scipy import integrate, special, stats

import replicate as rb

FLAT, VAGUE = stats.beta(1, 1), stats.gamma(0.001, scale=1000)


def trials(prior, *groups, by="difference"):
    return rb.compare(*(rb.Bernoulli(n, t).update(prior) for t, n in groups), by=by)


def test_a_conjugate_posterior_keeps_its_family():
    assert repr(rb.Bernoulli(20, 3).update(stats.beta(5, 20)).posterior) == "Beta(a=8, b=37)"
    assert repr(rb.Poisson(3, 1).update(stats.gamma(2)).posterior) == "Gamma(a=5, scale=0.5)"
    normal = rb.NormalLocation(3, 4, 1).update(stats.norm()).posterior
    assert repr(normal) == "Normal(loc=3, scale=0.5)"


def test_a_mixtures_posterior_is_a_mixture_with_new_weights():
    prior = rb.Mixture([stats.beta(32, 468), FLAT], [0.8, 0.2])
    posterior = rb.Bernoulli(307, 52).update(prior).posterior
    weights = prior.weights * stats.betabinom.pmf(52, 307, [32, 1], [468, 1])
    assert posterior.weights == pytest.approx(weights / weights.sum(), rel=1e-10)
    assert [(part.a, part.b) for part in posterior.components] == [(84, 723), (53, 256)]


def test_a_weight_that_underflows_still_counts_in_the_tail():
    prior = rb.Mixture([stats.norm(0, 0.01), stats.norm(60, 0.01)])
    posterior = rb.NormalLocation(1, 0, 1).update(prior).posterior
    assert posterior.logccdf(30) == pytest.approx(-1800 / 1.0001)


def test_mass_at_a_pole_is_shared_between_the_two_sides():
    belief = rb.compare(*(rb.Poisson(t, 100).update(VAGUE) for t in (18, 20)))
    evidence = belief.evidence(rb.Interval(low=0))
    assert evidence.ratio == pytest.approx(2 * stats.beta.sf(0.5, 18.001, 20.001), rel=1e-8)
    assert evidence.prior_probability == pytest.approx(0.5, rel=1e-8)
    for by, end in ("difference", 0), ("ratio", 1):
        belief = trials(stats.beta(0.001, 0.001), (18, 100), (20, 100), by=by)
        assert belief.evidence(rb.Interval(low=end)).prior_probability == pytest.approx(0.5, 1e-8)


def test_equal_arms_and_priors_cannot_change_sides():
    belief = trials(FLAT, (50, 1000), (54, 1000))
    assert rb.Widening(belief.model, (FLAT, FLAT)).tipping_point(rb.Interval(low=0)) is None


def log_density_at_zero(a, b, c, d):
    """That of the difference of a beta(a, b) and a beta(c, d) variable."""
    return special.betaln(a + c - 1, b + d - 1) - special.betaln(a, b) - special.betaln(c, d)


@pytest.mark.parametrize("shape", [0.5001, 0.51, 0.7])
def test_a_finite_density_is_not_taken_for_a_pole(shape):
    belief = trials(stats.beta(shape, shape), (3, 30), (4, 25))
    expected = np.exp(log_density_at_zero(*[shape] * 4))
    assert belief.prior_density(0) == pytest.approx(expected, rel=1e-7)
    after = np.exp(log_density_at_zero(shape + 3, shape + 27, shape + 4, shape + 21))
    assert belief.evidence(0).ratio == pytest.approx(after / expected, rel=1e-7)


@pytest.mark.parametrize("first", [10_400, 10_100])
def test_the_search_for_a_tipping_point_stops_short_of_a_pole(first):
    family = rb.Widening(trials(FLAT, (first, 200_000), (10_000, 200_000)).model, (FLAT, FLAT))
    assert (family.tipping_point(0) or 0) < 1
    a = 1.4**-2  # the ratio itself can still be had there
    after = log_density_at_zero(a + first, a + 200_000 - first, a + 10_000, a + 190_000)
    before = log_density_at_zero(a, a, a, a)
    assert family.log_ratio(0, 1.4) == pytest.approx(after - before, abs=1e-5)


def test_a_tipping_point_and_a_repair_do_not_depend_on_how_the_prior_was_written():
    model, uniform = rb.NormalLocation(20, 1, 1), stats.uniform(-2, 4)
    assert rb.Widening(model, rb.Mixture([uniform])).tipping_point(1.9) == pytest.approx(
        461.6, 1e-3
    )
    posterior = rb.Bernoulli(20, 3).update(stats.beta(5, 20)).posterior
    for prior in stats.make_distribution(stats.beta)(a=8, b=37), posterior:
        assert rb.Widening(rb.Bernoulli(30, 25), prior).repair().factor == pytest.approx(
            7.197, 1e-4
        )


def test_a_check_from_draws_has_a_predictive():
    rng = np.random.default_rng(0)
    smooth = rb.check_draws(rng.normal(size=4000), 1).predictive
    assert smooth.cdf([-1, 0, 1]) == pytest.approx(stats.norm.cdf([-1, 0, 1]), abs=0.02)
    counts = rng.poisson(3, 4000)
    assert rb.check_draws(counts, 2).predictive.pmf(2) == pytest.approx(np.mean(counts == 2))


@mp.workdps(40)
def test_a_tiny_shape_keeps_its_digits_in_the_predictive():
    b = mp.mpf(1e-6)
    expected = mp.log(mp.beta(2001, b) / mp.beta(1, b))
    found = rb.Bernoulli(2000).predictive(stats.beta(1, 1e-6)).logpmf(2000)
    assert found == pytest.approx(float(expected), abs=1e-10)


@pytest.mark.parametrize("z", [-20, -3, 0.4, 2])
@pytest.mark.parametrize(("a", "b"), [(2e9, 9e9), (1e12, 1e12), (1e10, 1e15), (1e15, 1e15)])
@mp.workdps(50)
def test_probabilities_under_a_beta_with_huge_shapes(a, b, z):
    prior = rb.Bernoulli(1, 1).update(stats.beta(a, b)).prior
    mean, sd = stats.beta.mean(a, b), stats.beta.std(a, b)
    x, a, b = mp.mpf(mean + z * sd), mp.mpf(a), mp.mpf(b)
    log_beta = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
    marks = [x - sd * step for step in (14, 8, 4, 2, 1, 0.3, 0.1, 0)]
    height = (a - 1) * mp.log(x) + (b - 1) * mp.log(1 - x)
    area = mp.quad(lambda p: mp.exp((a - 1) * mp.log(p) + (b - 1) * mp.log(1 - p) - height), marks)
    assert prior.logcdf(float(x)) == pytest.approx(
        float(mp.log(area) + height - log_beta), abs=1e-6
    )


def test_the_check_of_a_large_t_test_on_the_wrong_side_of_a_one_sided_prior():
    model, prior = rb.TTest(38203, 1273, -15.338), stats.halfcauchy(0, 0.707)
    root = model.effective_size**0.5

    def joint(delta):
        """With so many degrees of freedom, a short quadrature over S gives the density of t."""
        s = stats.chi(model.df, scale=model.df**-0.5)
        nodes = np.linspace(*s.ppf([1e-30, 1 - 1e-15]), 400)
        terms = nodes * s.pdf(nodes) * stats.norm.pdf(model.t * nodes - delta * root)
        return prior.pdf(delta) * np.trapezoid(terms, nodes)

    level = integrate.quad(joint, 0, 2 / root, epsabs=0)[0]
    # As low a density is met again far to the right, where t is δ√N and has the prior's tail.
    expected = (2 * 0.707 * root * level / np.pi) ** 0.5
    assert model.check_prior(prior).tail_probability == pytest.approx(expected, rel=1e-4, abs=0)


@pytest.mark.parametrize("size", [3, 2000])
def test_a_ratio_takes_an_array_of_the_statistic_under_any_prior(size):
    t = np.random.default_rng(0).standard_t(3, size)
    found = rb.TTest(n=25, n2=30, t=t).update(stats.cauchy(0, 0.707)).ratio(0)
    expected = [1 / pingouin.bayesfactor_ttest(each, 25, 30, r=0.707) for each in t[:50]]
    assert found[:50] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("build", "prior", "statistics"),
    [
        (lambda t: rb.TTest(n=4, t=t), stats.halfnorm(), np.linspace(-4, 9, 900)),
        (lambda x: rb.NormalLocation(50, x, 1), stats.uniform(-1, 2), np.linspace(-2, 2, 1500)),
        (
            lambda x: rb.NormalLocation(9, x, 1),
            rb.Mixture([stats.t(9, -3, 0.01), stats.laplace(3, 0.1)]),
            np.linspace(-5, 5, 1500),
        ),
        (lambda t: rb.Bernoulli(40, t), stats.triang(0.3), np.arange(41)),
        (lambda t: rb.Poisson(t, 9), stats.lognorm(1), np.arange(150)),
    ],
)
def test_the_ratios_of_an_array_are_those_of_each_posterior(build, prior, statistics):
    together = build(statistics).update(prior).log_ratio(0.4)
    step = len(statistics) // 11
    apart = [build(each).update(prior).evidence(0.4).log_ratio for each in statistics[::step]]
    assert together[::step] == pytest.approx(apart, abs=1e-8)


def test_a_quantile_in_a_gap_is_the_end_before_it():
    assert rb.Mixture([stats.uniform(0, 1), stats.uniform(9, 1)]).icdf(0.5) == pytest.approx(1)


def test_any_continuous_distribution_widens_by_a_positive_factor():
    prior = rb.Mixture([stats.logistic(1, 2)])
    assert prior.widened(3).cdf(5) == pytest.approx(stats.logistic.cdf(5, 1, 6))
    with pytest.raises(ValueError, match="c=-1"):
        prior.widened(-1)


def test_a_mixture_with_array_parameters_gives_ratios():
    model, prior = rb.NormalLocation(10, 0.8, 1), stats.norm([0, 1], 1)
    assert model.update(rb.Mixture([prior])).ratio(0.5) == pytest.approx(
        model.update(prior).ratio(0.5)
    )


@pytest.mark.parametrize("given", [(1, 0.7), (-2, 3), (0.5, 1.5, -1, 2)])
def test_a_logit_normal_prior_agrees_with_scipy_and_keeps_its_name_when_widened(given):
    theirs = stats.johnsonsb(*given)
    model = rb.Correlation(20, 0.3) if len(given) > 2 else rb.Bernoulli(20, 6)
    ours, x = model.update(theirs).prior, theirs.ppf([1e-6, 0.1, 0.5, 0.99])
    assert ours.pdf(x) == pytest.approx(theirs.pdf(x), rel=1e-9)
    assert ours.cdf(x) == pytest.approx([1e-6, 0.1, 0.5, 0.99], rel=1e-8)
    wider = rb.Widening(model, theirs).prior(2)
    assert (wider.dist.name, wider.median()) == ("johnsonsb", pytest.approx(theirs.median()))
    assert wider.kwds["b"] == pytest.approx(given[1] / 2)
