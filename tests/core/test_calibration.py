"""With data from the prior itself, a check is at or below α in at most a share α of data sets."""

import numpy as np
import pytest
from scipy import stats

import replicate as rb

N = 12


def assert_calibrated(tails, exact):
    """A continuous statistic attains the level, and a discrete one may fall short of it."""
    for level in (0.05, 0.5):
        share, error = np.mean(tails <= level), (level * (1 - level) / len(tails)) ** 0.5
        assert share <= level + 3 * error
        assert share >= (level - 3 * error if exact else level / 2)


@pytest.mark.parametrize("prior", [stats.norm(0.5, 1), stats.expon()])
def test_normal_location(prior):
    """The check is run on every 1,000th data set in order of the mean, and interpolated between."""
    rng, size = np.random.default_rng(1), 40_001
    means = np.sort(rng.normal(prior.rvs(size, random_state=rng), 2, (N, size)).mean(axis=0))
    tails = [rb.NormalLocation(N, x, 2).check_prior(prior).tail_probability for x in means[::1000]]
    assert_calibrated(np.interp(range(size), range(0, size, 1000), tails), exact=True)


@pytest.mark.parametrize("prior", [stats.beta(5, 20), stats.beta(0.5, 0.7), stats.triang(0.3)])
def test_bernoulli(prior):
    rng = np.random.default_rng(2)
    successes = rng.binomial(30, prior.rvs(100_000, random_state=rng))
    tails = [rb.Bernoulli(30, t).check_prior(prior).tail_probability for t in range(31)]
    assert_calibrated(np.take(tails, successes), exact=False)


def test_location_scale():
    rng = np.random.default_rng(3)
    sd = rng.gamma(5, 1 / 3, 50_000) ** -0.5
    samples = rng.normal(rng.normal(1, 2 * sd), sd, (N, len(sd)))
    model = rb.NormalLocationScale(N, samples.mean(axis=0), samples.var(axis=0, ddof=1))
    check = model.check_prior(rb.NormalGamma(mean=1, tau2=4, shape=5, rate=3))
    assert_calibrated(check.variance.tail_probability, exact=True)
    assert_calibrated(check.mean.tail_probability, exact=True)


@pytest.mark.parametrize(
    "prior",
    [stats.gamma(3), stats.lognorm(0.5), rb.Mixture([stats.gamma(40, scale=0.1), stats.expon()])],
)
def test_poisson(prior):
    rng = np.random.default_rng(4)
    if isinstance(prior, rb.Mixture):
        rates = np.r_[rng.gamma(40, 0.1, 50_000), rng.exponential(1, 50_000)]
    else:
        rates = prior.rvs(100_000, random_state=rng)
    counts, index = np.unique(rng.poisson(6 * rates), return_inverse=True)
    assert_calibrated(rb.Poisson(counts, 6).check_prior(prior).tail_probability[index], exact=False)


@pytest.mark.parametrize("prior", [stats.cauchy(0, 0.707), stats.halfnorm(0, 0.5)])
def test_t_test(prior):
    rng, size = np.random.default_rng(5), 40_001
    x, y = rng.normal(prior.rvs(size, random_state=rng), 1, (N, size)), rng.normal(size=(5, size))
    t = np.sort(stats.ttest_ind(x, y).statistic)
    tails = rb.TTest(n=N, n2=5, t=t[500::500]).check_prior(prior).tail_probability
    assert_calibrated(np.interp(range(size), range(500, size, 500), tails), exact=True)
