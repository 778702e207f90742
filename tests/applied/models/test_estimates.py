"""Estimates, regressions and correlations, against known values and plain quadrature."""

import warnings
from itertools import pairwise

import mpmath as mp
import numpy as np
import pingouin
import pytest
import statsmodels.api as sm
from scipy import integrate, optimize, stats
from test_sweep import SEED, SIZE

import replicate as rb

UNIFORM = stats.uniform(-1, 2)


@pytest.mark.parametrize(
    ("model", "prior", "value", "ratio", "tail"),
    [
        (rb.Estimate(2.1, 0.9, 8), stats.norm(0, 2), 0, 0.3632428645, 0.3492100882),
        (rb.Estimate(30, 2, 5), stats.norm(0, 3), 0, 0.8055686203, 2.780937238e-5),
        (
            rb.Estimate.from_interval(0.74, 0.92, log=True),
            stats.lognorm(0.35),
            1,
            0.01850851566,
            0.5874889818,
        ),
        (rb.Correlation(83, 0.1), UNIFORM, 0, 4.899450266, None),
        (rb.Correlation(5, -0.95), UNIFORM, 0, 0.1987914748, None),
        (rb.Correlation(3000, 0.05), UNIFORM, 0, 1.028172496, None),
        (rb.Correlation(40, 0.3), stats.uniform(0, 1), 0, 0.4762707774, None),
        (rb.Correlation(20, 0.85), stats.beta(10, 10, -1, 2), 0, 0.01123524114, 0.000271825887),
    ],
)
def test_known_values(model, prior, value, ratio, tail):
    belief = model.update(prior)
    assert [belief.ratio(value), belief.evidence(value).ratio] == pytest.approx([ratio] * 2, 1e-8)
    found = model.check_prior(prior).tail_probability
    assert found == pytest.approx(tail or found, rel=1e-8)


def by_quadrature(value, se, df, prior, hypothesis=0.0):
    """The ratio, its strength and the posterior mean."""
    likelihood = stats.t(df, value, se).pdf
    marks = sorted(
        [*value + se * np.array([-30, -4, 0, 4, 30]), *prior.ppf([1e-9, 0.1, 0.9, 1 - 1e-9])]
    )

    def integral(low, high, power=0):
        ends = np.clip([-np.inf, *marks, np.inf], low, high)
        pieces = [(a, b) for a, b in pairwise(ends) if a < b]
        return sum(
            integrate.quad(lambda x: x**power * likelihood(x) * prior.pdf(x), *piece)[0]
            for piece in pieces
        )

    m, gap = integral(-np.inf, np.inf), abs(value - hypothesis)
    outside = integral(-np.inf, value - gap) + integral(value + gap, np.inf)
    return likelihood(hypothesis) / m, outside / m, integral(-np.inf, np.inf, 1) / m


@pytest.mark.parametrize("case", range(SIZE))
def test_random_estimates(case):
    rng = np.random.default_rng([SEED, case])
    se, df = 10 ** rng.uniform(-2, 1), rng.choice([1.5, 4, 30, 1e4, np.inf])
    value, prior = (
        se * rng.uniform(-4, 4),
        [stats.norm(0.2, 2), stats.t(5), stats.logistic()][case % 3],
    )
    belief = rb.Estimate(value, se, df).update(prior)
    found = belief.ratio(0), belief.evidence(0).strength, belief.posterior.mean()
    assert found == pytest.approx(by_quadrature(value, se, df, prior), rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("case", range(SIZE))
@mp.workdps(30)
def test_random_correlations(case):
    rng = np.random.default_rng([SEED, case])
    n = int(10 ** rng.uniform(0.61, 6))
    r = mp.mpf(np.tanh(rng.uniform(-5, 5) / n**0.5))

    def likelihood(rho):
        series = mp.hyp2f1(0.5, 0.5, n - 0.5, (1 + rho * r) / 2)
        return (1 - rho**2) ** (mp.mpf(n - 1) / 2) * (1 - rho * r) ** (1.5 - n) * series

    marks = np.tanh(float(mp.atanh(r)) + np.array([-14, -6, -2, 0, 2, 6, 14]) / n**0.5)
    expected = 2 * likelihood(0) / mp.quad(likelihood, [-1, *marks, 1])
    assert rb.Correlation(n, float(r)).update(UNIFORM).ratio(0) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("n", "r"), [(4, 0.5), (12, -0.7), (59, 0.2), (61, 0.9), (150, 0.05)])
def test_correlations_agree_with_pingouin(n, r):
    found = rb.Correlation(n, r).update(UNIFORM).ratio(0)
    assert 1 / found == pytest.approx(pingouin.bayesfactor_pearson(r, n), rel=1e-7)


@pytest.mark.parametrize("n", [4, 5, 12, 400])
@pytest.mark.parametrize("prior", [UNIFORM, stats.uniform(0, 1), stats.beta(3, 5, -1, 2)])
def test_the_check_of_a_correlation_equals_a_sum_over_cells(n, prior):
    model, edges = rb.Correlation(n, -0.3), np.sinh(np.linspace(-3, 3, 4001))
    predictive = model.predictive(prior)
    heights = predictive.pdf((edges[1:] + edges[:-1]) / 2)
    assert heights @ np.diff(edges) == pytest.approx(1, abs=1e-4)
    expected = (heights * np.diff(edges))[heights <= predictive.pdf(np.arctanh(-0.3))].sum()
    assert model.check_prior(prior).tail_probability == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize("n", [10, 83, 3000])
def test_a_null_result_does_not_conflict_with_the_uniform_prior(n):
    assert rb.Correlation(n, 0.01).check_prior(UNIFORM).tail_probability > 0.9


def test_the_distribution_of_a_correlation_agrees_with_simulation():
    x, noise = np.random.default_rng(0).normal(size=(2, 40_000, 6))
    r = stats.pearsonr(x, 0.6 * x + 0.8 * noise, axis=1).statistic
    points = np.array([-0.2, 0.3, 0.7, 0.95])
    expected = (r[:, None] <= points).mean(axis=0)
    assert rb.Correlation(6).sampling(0.6).cdf(np.arctanh(points)) == pytest.approx(
        expected, abs=0.007
    )
    assert rb.Correlation.from_sample(x[0], 0.6 * x[0] + 0.8 * noise[0]).r == pytest.approx(r[0])


def test_the_report_gives_r_and_not_its_transform():
    assert "a correlation of 0.85 in 20 pairs" in str(rb.assess(rb.Correlation(20, 0.85), UNIFORM))


def test_both_models_can_be_planned():
    prior = stats.norm(0, 1)
    sizes = [
        rb.sample_size(design, prior, 0, 0.5).n
        for design in (lambda n: rb.Estimate(se=2 / n**0.5), lambda n: rb.NormalLocation(n, sd=2))
    ]
    assert sizes[0] == sizes[1]
    plan = rb.sample_size(rb.Correlation, UNIFORM, 0, 0.3)
    edge = optimize.brentq(lambda r: pingouin.bayesfactor_pearson(r, plan.n) - 1, 0, 0.9)
    t = edge * ((plan.n - 2) / (1 - edge**2)) ** 0.5
    assert plan.against == pytest.approx(2 * stats.t.sf(t, plan.n - 2), rel=1e-6)


def test_estimates_from_samples():
    rng = np.random.default_rng(0)
    x, y, times = rng.gamma(3, 2, 12), rng.gamma(5, 1, 30), rng.uniform(1, 3, 12)
    welch, model = stats.ttest_ind(x, y, equal_var=False), rb.Estimate.from_sample(x, y)
    assert (model.value / model.se, model.df) == pytest.approx((welch.statistic, welch.df))
    assert rb.Estimate.from_sample(x).se == pytest.approx(stats.sem(x))
    rate = rb.Estimate.from_sample(x, exposure=times)
    fit = sm.WLS(x / times, np.ones(12), weights=times).fit(cov_type="HC2")
    assert (rate.value, rate.se) == pytest.approx((fit.params[0], fit.bse[0]), rel=1e-9)
    ratio = rb.Estimate.from_sample(x, y, "ratio", exposure=(times, 2))
    assert ratio.value == pytest.approx(rate.value / (y.mean() / 2))
    assert ratio.se == pytest.approx(np.hypot(rate.se / rate.value, stats.sem(y) / y.mean()))


RNG = np.random.default_rng(1)
X = sm.add_constant(RNG.normal(size=(80, 2)) * [1, 50])
ETA, GROUPS = 0.3 + 0.6 * X[:, 1], np.arange(80) // 8
FITS = {
    "linear": lambda: sm.OLS(ETA + RNG.normal(size=80), X).fit(),
    "robust": lambda: sm.OLS(ETA + RNG.normal(size=80), X).fit(cov_type="HC3"),
    "clustered": lambda: sm.OLS(ETA + RNG.normal(size=80), X).fit(
        cov_type="cluster", cov_kwds={"groups": GROUPS}, use_t=True
    ),
    "logistic": lambda: sm.Logit(RNG.logistic(size=80) < ETA, X).fit(disp=0),
    "Poisson": lambda: sm.GLM(RNG.poisson(np.exp(ETA)), X, sm.families.Poisson()).fit(),
    "negative binomial": lambda: sm.NegativeBinomial(RNG.geometric(0.2, 80), X).fit(
        start_params=[1.6, 0, 0, 0.6], method="newton", disp=0
    ),
    "Cox": lambda: sm.PHReg(RNG.exponential(np.exp(-ETA)), X[:, 1:], RNG.random(80) < 0.8).fit(),
    "GEE": lambda: sm.GEE(RNG.poisson(np.exp(ETA)), X, GROUPS, family=sm.families.Poisson()).fit(),
    "mixed": lambda: sm.MixedLM(ETA + GROUPS + RNG.normal(size=80), X, GROUPS).fit(),
}


@pytest.mark.parametrize("name", FITS)
def test_a_fits_table_agrees_with_quadrature(name):
    fit, prior = FITS[name](), stats.t(4, 0, 0.8)
    beliefs = rb.from_fit(fit, prior)
    table = rb.evidence_table(beliefs)
    assert len(table) == fit.model.exog.shape[1]
    for index, (key, row) in enumerate(table.iterrows()):
        model = beliefs[key].model
        expected = by_quadrature(fit.params[index], fit.bse[index], model.df, prior)
        assert [row.ratio, row.strength, row.posterior_mean] == pytest.approx(expected, 1e-5, 1e-9)
        assert 2 * stats.t.sf(abs(row.estimate) / model.se, model.df) == pytest.approx(
            fit.pvalues[index]
        )
        assert beliefs[key].posterior.cdf([row.lower, row.upper]) == pytest.approx([0.025, 0.975])
        assert row.tail_probability == model.check_prior(prior).tail_probability
        if row.tipping_point > 0:
            assert model.update(stats.t(4, 0, 0.8 * row.tipping_point)).ratio(0) == pytest.approx(1)
        assert row.hypothesis.endswith(f"{key} = 0")
        assert row.reason == "" or row.reason.startswith("without the assumption that")


RARE = np.c_[X, np.arange(80) < 5]
NONE_IF_RARE = (RNG.logistic(size=80) < ETA) * (1 - RARE[:, 3])
BAD_FITS = {
    "separated": lambda: sm.GLM(X[:, 1] > 0, X, sm.families.Binomial()).fit(),
    "partly separated": lambda: sm.GLM(NONE_IF_RARE, RARE, sm.families.Binomial()).fit(
        cov_type="HC0"
    ),
    "the same by BFGS": lambda: sm.Logit(NONE_IF_RARE, RARE).fit(
        method="bfgs", maxiter=500, disp=0
    ),
    "no events in a group": lambda: sm.GLM(NONE_IF_RARE, RARE, sm.families.Poisson()).fit(),
    "no deaths in a group": lambda: sm.PHReg(RNG.random(80), RARE[:, 1:], NONE_IF_RARE).fit(),
    "stopped early": lambda: sm.Logit(NONE_IF_RARE, X).fit(maxiter=1, disp=0),
    "collinear": lambda: sm.OLS(ETA + RNG.normal(size=80), np.c_[X, 2 * X[:, 1]]).fit(),
}


@pytest.mark.parametrize("name", BAD_FITS)
def test_a_fit_without_a_maximum_is_refused(name):
    with warnings.catch_warnings(action="ignore"):
        fit = BAD_FITS[name]()
    with pytest.raises(ArithmeticError, match=r"separates|collinear|maxiter"):
        rb.from_fit(fit, stats.norm(), fit.model.exog_names[-1])


def test_priors_by_name():
    fit = FITS["linear"]()
    assert list(rb.from_fit(fit, {"x1": stats.norm()})) == ["x1"]
    with pytest.raises(ValueError, match=r"'age' is not a coefficient.*const, x1, x2"):
        rb.from_fit(fit, {"age": stats.norm()})
    with pytest.raises(ValueError, match="not a statsmodels result"):
        rb.from_fit(fit.model, stats.norm())
