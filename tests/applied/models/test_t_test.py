"""The t test against known values, 30-digit quadrature and pingouin."""

import mpmath as mp
import numpy as np
import pingouin
import pytest
from scipy import stats
from test_sweep import SEED, SIZE

import replicate as rb

CAUCHY = stats.cauchy(0, 0.5**0.5)
GAINS = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]


@pytest.mark.parametrize(
    ("model", "log_ratio", "tail"),
    [
        (rb.TTest.from_sample(GAINS), np.log(0.05794118648), 0.3554217597),
        (rb.TTest(n=1000, t=2.5), np.log(1.25736202), 0.9292741593),
        (rb.TTest(n=30, n2=30, t=1.9153), np.log(0.8341563379), 0.6375608794),
        (rb.TTest(n=5000, t=60), -1350.990494, 0.4423696002),
        (rb.TTest(n=3, t=3162.28), np.log(0.00045775002), 0.00043696901),
    ],
)
def test_known_values(model, log_ratio, tail):
    assert model.update(CAUCHY).log_ratio(0) == pytest.approx(log_ratio, rel=1e-9, abs=2e-8)
    assert model.check_prior(CAUCHY).tail_probability == pytest.approx(tail, rel=2e-8)


def test_a_one_sided_prior():
    belief = rb.TTest(n=50, n2=50, t=2.5).update(stats.halfcauchy(0, 0.5**0.5))
    assert belief.ratio(0) == pytest.approx(0.1561922763, rel=1e-9)


def test_a_vague_normal_gamma_prior_answers_another_question():
    evidence = (
        rb.NormalLocationScale(20, 0.7, 1).update(rb.NormalGamma(0, 1, 1e-3, 1e-3)).evidence(0)
    )
    assert (evidence.ratio, round(evidence.strength, 3)) == (pytest.approx(1.3412234), 0.003)
    assert round(rb.TTest(n=20, t=0.7 * 20**0.5).update(stats.norm()).ratio(0), 3) == 0.091


def test_the_statistic_from_samples():
    x, y = np.random.default_rng(0).normal(1e9, 3, (2, 15))
    assert rb.TTest.from_sample(x, y[:7]).t == pytest.approx(stats.ttest_ind(x, y[:7]).statistic)
    assert rb.TTest.from_sample(x - y).t == pytest.approx(stats.ttest_rel(x, y).statistic)


@pytest.mark.parametrize(
    ("t", "n", "n2"), [(0, 5, None), (-2.2, 18, 40), (3.5, 200, None), (6, 9, 9)]
)
def test_the_ratio_is_the_bayes_factor_of_pingouin(t, n, n2):
    expected = 1 / pingouin.bayesfactor_ttest(float(t), n, n2, r=0.707)
    belief = rb.TTest(n=n, n2=n2, t=t).update(stats.cauchy(0, 0.707))
    assert belief.ratio(0) == pytest.approx(expected, rel=1e-6)


def over_s(df, t, shift, function):
    """The mean over S = √(χ²/df) of a function that is concentrated where tS is near the shift."""
    stiffness = df + t * t
    peak = (t * shift + mp.sqrt((t * shift) ** 2 + 4 * stiffness * (df + 1))) / (2 * stiffness)
    points = {max(peak + k / mp.sqrt(stiffness), 0) for k in (-40, -12, -6, -3, 0, 3, 6, 12, 40)}
    points |= {max(1 + k / mp.sqrt(df), 0) for k in (-12, -3, 0, 3, 12)}
    constant = mp.log(2) + df / 2 * mp.log(df / 2) - mp.loggamma(df / 2)

    def joint(s):
        return mp.exp(constant + (df - 1) * mp.log(s) - df * s * s / 2) * function(s)

    size = joint(peak)
    return size * mp.quad(lambda s: joint(s) / size, sorted(points))


def random_test(rng):
    n = int(rng.choice([2, 3, 10**7, *10 ** rng.uniform(0.5, 7, 3)]))
    t = rng.choice([-1, 1]) * rng.choice([0.3, 1e4, *10 ** rng.uniform(-1, 4, 3)])
    return rb.TTest(n=n, n2=rng.choice([None, n, 5]), t=t)


@pytest.mark.parametrize("case", range(2 * SIZE))
@mp.workdps(30)
def test_the_sampling_distribution_against_mpmath(case):
    rng = np.random.default_rng([SEED, case])
    model = random_test(rng)
    df, t, root = mp.mpf(model.df), mp.mpf(model.t), model.effective_size**0.5
    delta = (
        model.t + np.hypot(1, model.t / (2 * model.df) ** 0.5) * rng.choice([0.3, -2, 5, -30])
    ) / root
    given, shift = model.sampling(delta), mp.mpf(delta * root)
    side = 1 if t > shift else -1
    density = over_s(df, t, shift, lambda s: s * mp.npdf(t * s - shift))
    tail = over_s(df, t, shift, lambda s: mp.ncdf(side * (shift - t * s)))
    found = given.logpdf(model.t), (given.logccdf if side > 0 else given.logcdf)(model.t)
    assert found == pytest.approx([float(mp.log(density)), float(mp.log(tail))], rel=1e-9, abs=1e-6)


@pytest.mark.parametrize("case", range(2 * SIZE))
@mp.workdps(30)
def test_the_bayes_factor_and_the_check_against_mpmath(case):
    """A Cauchy prior is a scale mixture of normals, under each of which t is a scaled central t."""
    rng = np.random.default_rng([SEED, case, 1])
    model, scale = random_test(rng), 10 ** rng.uniform(-1, 0.5)
    df, t = mp.mpf(model.df), mp.mpf(model.t)

    def mixed(function):
        def integrand(v):
            g = mp.exp(v)
            spread = mp.sqrt(1 + model.effective_size * scale**2 * g)
            return function(spread) * mp.exp(-v / 2 - 1 / (2 * g)) / mp.sqrt(2 * mp.pi)

        return mp.quad(integrand, [*range(-8, 40), 60, 120], method="gauss-legendre", maxdegree=3)

    def kernel(spread):
        return (1 + (t / spread) ** 2 / df) ** (-(df + 1) / 2) / spread

    prior = stats.cauchy(0, scale)
    expected = float(mp.log(kernel(1) / mixed(kernel)))
    assert model.update(prior).log_ratio(0) == pytest.approx(expected, rel=1e-9, abs=1e-6)
    tail = mixed(lambda spread: 2 * stats.t.sf(float(abs(t) / spread), model.df))
    assert model.check_prior(prior).tail_probability == pytest.approx(float(tail), rel=1e-6)
