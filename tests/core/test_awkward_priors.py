"""Priors with troughs, many peaks, gaps and poles, each against a brute-force sum.

For a longer sweep on new inputs, set SWEEP_SEED and SWEEP_SIZE as for test_sweep.py.
"""

import pickle
import tracemalloc
from dataclasses import dataclass

import mpmath as mp
import numpy as np
import pytest
from disguises import NewBeta
from scipy import integrate, optimize, special, stats
from test_sweep import SEED, SIZE

import replicate as rb

GAP = stats.rv_histogram(([1, 0, 1], [-2, -0.5, 0.5, 2]), density=False)
cases = pytest.mark.parametrize("case", range(SIZE))


def tail_of_counts(masses, t):
    return masses[masses <= masses[t] * (1 + 1e-10)].sum()


def tail_of_a_density(pdf, cdf, t, grid):
    """Every crossing of the level on a fine grid, then the mass between crossings."""
    level = pdf(t)
    higher = pdf(grid) > level
    cells = np.flatnonzero(higher[1:] != higher[:-1])
    ends = [optimize.brentq(lambda x: pdf(x) - level, *grid[[i, i + 1]], xtol=1e-14) for i in cells]
    return 1 - np.diff(cdf(np.array(ends)))[::2].sum()


def blurred_histogram(masses, edges, sd):
    """The density and cdf of a histogram plus normal noise."""

    def smoothed(function, x):
        z = np.subtract.outer(x, edges) / sd
        return -np.diff(function(z)) @ (masses / masses.sum() / np.diff(edges))

    return (
        lambda x: smoothed(special.ndtr, x),
        lambda x: sd * smoothed(lambda z: z * special.ndtr(z) + stats.norm.pdf(z), x),
    )


def logit_normal_masses(n, mean, sd):
    u, step = np.linspace(mean - 12 * sd, mean + 12 * sd, 20_001, retstep=True)
    t = np.arange(n + 1)[:, None]
    logs = t * special.log_expit(u) + (n - t) * special.log_expit(-u) + np.log(special.binom(n, t))
    return np.exp(logs) @ stats.norm.pdf(u, mean, sd) * step


@pytest.mark.parametrize(
    ("model", "prior", "expected", "digits"),
    [
        (
            rb.Bernoulli(40, 2),
            stats.Mixture([NewBeta(a=6, b=14), NewBeta(a=14, b=6)]),
            0.010486831,
            7,
        ),
        (rb.Bernoulli(30, 0), stats.johnsonsb(0, 1 / 1.5), 0.0324, 2.7),
        (rb.Bernoulli(30, 0), stats.johnsonsb(0, 0.5), 0.912, 3),
    ],
)
def test_a_count_whose_predictive_has_a_trough_or_a_peak_by_an_end(model, prior, expected, digits):
    assert model.check_prior(prior).tail_probability == pytest.approx(expected, rel=10**-digits)


def test_a_predictive_with_many_peaks():
    counts = np.histogram(np.random.default_rng(0).normal(size=2000), 50)
    check = rb.NormalLocation(2500, 0.8, 1).check_prior(stats.rv_histogram(counts, density=False))
    assert check.tail_probability == pytest.approx(0.4996, abs=5e-5)


@cases
@pytest.mark.parametrize("closed", [True, False], ids=["closed", "numerical"])
def test_mixtures_of_betas(case, closed):
    rng = np.random.default_rng([SEED, case])
    n, size = int(10 ** rng.uniform(0.5, 4.7)), rng.integers(2, 6)
    shapes, weights = 10 ** rng.uniform(-0.7, 3, (size, 2)), rng.dirichlet(np.ones(size))
    if rng.random() < 0.4:  # symmetric, so that every count has a twin
        shapes, weights = np.r_[shapes, shapes[:, ::-1]], np.r_[weights, weights] / 2
    parts = [stats.beta(a, b) if closed else NewBeta(a=a, b=b) for a, b in shapes]
    masses = weights @ [stats.betabinom.pmf(np.arange(n + 1), n, *each) for each in shapes]
    t = rng.choice(n + 1, 3, p=masses**0.5 / (masses**0.5).sum())
    expected = [masses[masses <= masses[each] * (1 + 1e-9)].sum() for each in t]
    check = rb.Bernoulli(n, t).check_prior(rb.Mixture(parts, weights))
    assert check.tail_probability == pytest.approx(expected, rel=1e-6)


@cases
def test_logit_normal_priors(case):
    rng = np.random.default_rng([SEED, case])
    n, mean, sd = rng.integers(2, 300), rng.choice([0, rng.normal()]), rng.uniform(0.3, 4)
    masses, t = logit_normal_masses(n, mean, sd), [0, 1, rng.integers(n + 1), n]
    check = rb.Bernoulli(n, t).check_prior(stats.johnsonsb(-mean / sd, 1 / sd))
    expected = [tail_of_counts(masses, each) for each in t]
    assert check.tail_probability == pytest.approx(expected, rel=1e-6)


@cases
@pytest.mark.parametrize("closed", [True, False], ids=["closed", "numerical"])
def test_mixtures_of_normals(case, closed):
    rng = np.random.default_rng([SEED, case])
    size, error = rng.integers(2, 30 if closed else 6), 10 ** rng.uniform(-2, 0)
    means, sds = rng.normal(0, 2, size), 10 ** rng.uniform(-2, 0.3, size)
    weights, spreads = rng.dirichlet(np.ones(size)), np.hypot(sds, error)
    family = stats.norm if closed else lambda *p: stats.t(np.inf, *p)
    prior = rb.Mixture([family(*p) for p in zip(means, sds, strict=True)], weights)
    t = means[0] + spreads[0] * rng.normal(0, 1.5)

    def mixed(function):
        return lambda x: function(np.asarray(x)[..., None], means, spreads) @ weights

    grid = np.linspace(-25, 25, 100_001)
    expected = tail_of_a_density(mixed(stats.norm.pdf), mixed(stats.norm.cdf), t, grid)
    check = rb.NormalLocation(1, t, error).check_prior(prior)
    assert check.tail_probability == pytest.approx(expected, rel=1e-6)


@cases
def test_histograms(case):
    rng = np.random.default_rng([SEED, case])
    masses, edges = np.histogram(rng.standard_t(4, 300), rng.integers(3, 40))
    prior, error = stats.rv_histogram((masses, edges), density=False), 10 ** rng.uniform(-1.7, 0)
    t, (pdf, cdf) = prior.rvs(random_state=rng), blurred_histogram(masses, edges, error)
    model = rb.NormalLocation(1, t, error)
    assert model.update(prior).ratio(t) == pytest.approx(stats.norm.pdf(0, 0, error) / pdf(t))
    grid = np.linspace(edges[0] - 9, edges[-1] + 9, 20_000)
    least, most = (  # on a plateau, whatever is within the allowance for ties may count
        tail_of_a_density(lambda x, k=k: pdf(x) * np.where(x == t, k, 1), cdf, t, grid)
        for k in (1 - 1e-9, 1 + 1e-9)
    )
    assert least - 1e-6 <= model.check_prior(prior).tail_probability <= most + 1e-6


@cases
def test_histograms_of_a_probability(case):
    rng = np.random.default_rng([SEED, case])
    weights, edges = np.histogram(rng.beta(0.8, 2, 200), rng.integers(3, 25), (0, 1))
    n = int(10 ** rng.uniform(1, 2.5))
    t = np.arange(n + 1)[:, None]
    masses = np.diff(special.betainc(t + 1, n - t + 1, edges)) @ (weights / np.diff(edges))
    masses, t = masses / masses.sum(), rng.integers(n // 2, size=2)
    check = rb.Bernoulli(n, t).check_prior(stats.rv_histogram((weights, edges), density=False))
    expected = [tail_of_counts(masses, each) for each in t]
    assert check.tail_probability == pytest.approx(expected, rel=1e-6)


def test_a_gap_inside_one_distribution_is_a_gap():
    model = rb.NormalLocation(20, 0.1, 1)
    belief = model.update(GAP)
    twin = model.update(rb.Mixture([stats.uniform(-2, 1.5), stats.uniform(0.5, 1.5)]))
    assert belief.estimate == 0.5
    assert belief.credible_region(1).intervals == ((-2, -0.5), (0.5, 2))
    assert belief.evidence(0.7).strength == pytest.approx(twin.evidence(0.7).strength)
    with pytest.raises(ValueError, match="outside the prior's support"):
        belief.evidence(0)


def test_a_narrow_bin_far_from_the_others_is_found():
    prior = stats.rv_histogram(([999, 0, 1, 0, 999], [0, 1, 50, 50.01, 99, 100]), density=False)
    expected = stats.norm.pdf(0) / (np.diff(stats.norm.cdf([0, 0.01]))[0] / 0.01 / 1999)
    assert rb.NormalLocation(1, 50, 1).update(prior).ratio(50) == pytest.approx(expected)


def test_a_prior_is_not_known_by_the_name_of_its_class():
    class Normal:
        mu, sigma = 0, 5

    with pytest.raises(ValueError, match="wrong kind of prior"):
        rb.NormalLocation(10, 0.7, 1).update(Normal())
    truncated = stats.truncate(stats.Normal(mu=0, sigma=5), -1, 3)
    assert rb.NormalLocation(10, 0.7, 1).update(truncated).ratio(0.5) == pytest.approx(3.995, 2e-4)


def test_a_support_that_rounds_past_the_parameter_space():
    prior = stats.truncnorm(-3, 7, 0.3, 0.1)
    marginal = integrate.quad(lambda p: prior.pdf(p) * stats.binom.pmf(9, 20, p), 0, 1)[0]
    ratio = rb.Bernoulli(20, 9).update(prior).ratio(0.4)
    assert ratio == pytest.approx(stats.binom.pmf(9, 20, 0.4) / marginal)


@pytest.mark.parametrize(
    ("prior", "at_quantile"),
    [
        (stats.gamma(0.001, scale=1000), True),
        (stats.beta(0.3, 0.3, -1, 2), True),
        (stats.dgamma(0.4, 0.5), True),
        (stats.norminvgauss(1, 0.5), False),
    ],
)
def test_poles_and_slow_quantiles(prior, at_quantile):
    model, likelihood = rb.NormalLocation(20, 0.6, 1), stats.norm(0.6, 20**-0.5).pdf
    if at_quantile:  # on the scale of probability there is no pole
        points = prior.cdf(np.linspace(-0.9, 2.5, 35))
        marginal = mp.quad(lambda p: likelihood(prior.ppf(float(p))), sorted({0, *points, 1}))
    else:
        marginal = integrate.quad(lambda mu: prior.pdf(mu) * likelihood(mu), -3, 4)[0]
    report = rb.assess(model, prior, 0.7)
    assert report["ratio"] == pytest.approx(likelihood(0.7) / float(marginal), rel=1e-6)
    assert set(report["unanswered"]) <= {"repaired prior"}


def test_memory_grows_no_faster_than_a_mixtures_components():
    def peak(size):
        parts = [stats.Normal(mu=mean, sigma=0.3) for mean in np.linspace(-40, 40, size)]
        tracemalloc.start()
        rb.NormalLocation(20, 0.8, 1).check_prior(stats.Mixture(parts))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(80) < 4 * peak(20)


def test_a_belief_remembers_its_model():
    report = rb.assess(rb.Bernoulli(307, 52).update(stats.beta(32, 468)))
    assert report["tail_probability"] == pytest.approx(1.654e-6, rel=1e-3)


def test_a_posterior_serves_as_the_next_prior():
    first = rb.NormalLocation(10, 0.2, 1).update(stats.cauchy())
    second = rb.NormalLocation(30, 0.6, 1).update(first.posterior)
    together = rb.NormalLocation(40, 0.5, 1).update(stats.cauchy())
    assert first.ratio(0) * second.ratio(0) == pytest.approx(together.ratio(0))


def test_checks_from_draws_are_values():
    check = rb.check_draws(np.random.default_rng(0).normal(size=1000), 1.0)
    assert pickle.loads(pickle.dumps(check)) == check


@dataclass(frozen=True)
class Events(rb.SamplingModel):
    events: int
    exposure: float
    support = (0, np.inf)

    @property
    def observed(self):
        return self.events

    def sampling(self, rate):
        return stats.poisson(self.exposure * rate)


def test_a_model_of_counts_needs_only_public_names():
    belief = Events(7, 2).update(stats.gamma(2))
    assert belief.estimate == pytest.approx(3.5)
    assert belief.content_bounds(belief.credible_region(), 0.1).lower == pytest.approx(0.9025, 1e-4)
    report = rb.assess(Events(30, 2), stats.gamma(2), 3)
    assert report["tail_probability"] == pytest.approx(stats.nbinom.sf(29, 2, 1 / 3))
    assert report["conflict"]
