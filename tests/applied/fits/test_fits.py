"""Fits are read by name, and each coefficient gets its answer or its reason."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.discrete.conditional_models import ConditionalLogit, ConditionalPoisson
from statsmodels.discrete.truncated_model import HurdleCountModel, TruncatedLFPoisson
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.othermod.betareg import BetaModel
from statsmodels.sandbox.regression.gmm import IV2SLS
from statsmodels.tsa.api import ARDL, ARIMA, SARIMAX, AutoReg, UnobservedComponents

import replicate as rb

RNG, N = np.random.default_rng(5), 200
X = pd.DataFrame(RNG.normal(size=(N, 2)), columns=["price", "rain"])
XC, GROUPS = sm.add_constant(X), np.arange(N) // 10
ETA = 0.5 + 0.6 * X.price - 0.2 * X.rain
Y = (ETA + RNG.normal(size=N) + 0.5 * RNG.normal(size=20)[GROUPS]).rename("y")
YES = (ETA + RNG.logistic(size=N) > 0).astype(int)
COUNT = pd.Series(RNG.poisson(np.exp(ETA) * RNG.gamma(3, 1 / 3, N)) * (RNG.random(N) > 0.3))
RANK = pd.Series(np.digitize(Y, [0, 1]))
BINOMIAL, POISSON = sm.families.Binomial(), sm.families.Poisson()
QUIET = {"disp": 0, "maxiter": 500}


@pytest.fixture(autouse=True)
def without_statsmodels_warnings():
    with warnings.catch_warnings(action="ignore"):
        yield


FAMILIES = {
    "OLS": lambda y, x, xc: sm.OLS(y(Y), xc).fit(),
    "WLS": lambda y, x, xc: sm.WLS(y(Y), xc, 1 + GROUPS).fit(),
    "GLSAR": lambda y, x, xc: sm.GLSAR(y(Y), xc, 1).iterative_fit(),
    "clusters": lambda y, x, xc: sm.OLS(y(Y), xc).fit(
        cov_type="cluster", cov_kwds={"groups": GROUPS}, use_t=True
    ),
    "RLM": lambda y, x, xc: sm.RLM(y(Y), xc).fit(),
    "QuantReg": lambda y, x, xc: sm.QuantReg(y(Y), xc).fit(),
    "IV2SLS": lambda y, x, xc: IV2SLS(y(Y), xc, xc).fit(),
    "MixedLM": lambda y, x, xc: sm.MixedLM(y(Y), xc, GROUPS).fit(),
    "GLM": lambda y, x, xc: sm.GLM(y(Y), xc).fit(),
    "GLM, gamma": lambda y, x, xc: sm.GLM(
        np.exp(y(Y)), xc, sm.families.Gamma(sm.families.links.Log())
    ).fit(),
    "GLM, Poisson": lambda y, x, xc: sm.GLM(y(COUNT), xc, POISSON).fit(),
    "GLM, binomial": lambda y, x, xc: sm.GLM(y(YES), xc, BINOMIAL).fit(),
    "GEE": lambda y, x, xc: sm.GEE(
        y(YES), xc, GROUPS, family=BINOMIAL, cov_struct=sm.cov_struct.Exchangeable()
    ).fit(),
    "OrdinalGEE": lambda y, x, xc: sm.OrdinalGEE(y(RANK), x, GROUPS).fit(),
    "NominalGEE": lambda y, x, xc: sm.NominalGEE(
        y(RANK), xc, GROUPS, cov_struct=sm.cov_struct.Independence()
    ).fit(),
    "Logit": lambda y, x, xc: sm.Logit(y(YES), xc).fit(**QUIET),
    "Probit": lambda y, x, xc: sm.Probit(y(YES), xc).fit(**QUIET),
    "Poisson": lambda y, x, xc: sm.Poisson(y(COUNT), xc).fit(**QUIET),
    "NegativeBinomial": lambda y, x, xc: sm.NegativeBinomial(y(COUNT), xc).fit(**QUIET),
    "NegativeBinomialP": lambda y, x, xc: sm.NegativeBinomialP(y(COUNT), xc).fit(**QUIET),
    "GeneralizedPoisson": lambda y, x, xc: sm.GeneralizedPoisson(y(COUNT), xc).fit(**QUIET),
    "zero-inflated": lambda y, x, xc: sm.ZeroInflatedPoisson(y(COUNT), xc).fit(**QUIET),
    "zero-inflated, dispersed": lambda y, x, xc: sm.ZeroInflatedNegativeBinomialP(y(COUNT), xc).fit(
        **QUIET
    ),
    "hurdle": lambda y, x, xc: HurdleCountModel(y(COUNT), xc).fit(**QUIET),
    "truncated": lambda y, x, xc: TruncatedLFPoisson(y(COUNT), xc).fit(**QUIET),
    "ordered": lambda y, x, xc: OrderedModel(y(RANK), x, distr="logit").fit(method="bfgs", **QUIET),
    "ConditionalLogit": lambda y, x, xc: ConditionalLogit(y(YES), x, groups=GROUPS).fit(disp=0),
    "ConditionalPoisson": lambda y, x, xc: ConditionalPoisson(y(COUNT), x, groups=GROUPS).fit(
        disp=0
    ),
    "beta": lambda y, x, xc: BetaModel(1 / (1 + np.exp(-y(Y))), xc).fit(disp=0),
    "PHReg": lambda y, x, xc: sm.PHReg(np.exp(y(Y)), x, y(YES)).fit(),
    "SARIMAX": lambda y, x, xc: SARIMAX(y(Y), x, order=(1, 0, 0), trend="c").fit(disp=0),
    "ARIMA": lambda y, x, xc: ARIMA(y(Y), order=(1, 0, 1)).fit(),
    "AutoReg": lambda y, x, xc: AutoReg(y(Y), 2, exog=x).fit(),
    "ARDL": lambda y, x, xc: ARDL(y(Y), 1, x, 1).fit(),
    "structural": lambda y, x, xc: UnobservedComponents(y(Y), "llevel", exog=x).fit(disp=0),
    "RecursiveLS": lambda y, x, xc: sm.RecursiveLS(y(Y), xc).fit(),
}


def summary_of(fit):
    """Each row of the fit's own printed table: its name, its estimate and its error."""
    tables = fit.summary().tables
    if isinstance(last := tables[-1], pd.DataFrame):
        rows = [[name, *row] for name, row in last.iterrows()]
    else:
        rows = next(table.data[1:] for table in tables if "coef" in map(str, table.data[0]))
    return {str(name).strip(): (float(a), float(b)) for name, a, b, *_ in rows if str(b).strip()}


@pytest.mark.parametrize("form", [pd.Series, np.asarray])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_coefficient_is_that_of_the_fits_own_summary(family, form):
    fit = FAMILIES[family](form, *((X, XC) if form is pd.Series else (X.to_numpy(), XC.to_numpy())))
    printed = summary_of(fit)
    models = {name: belief.model for name, belief in rb.from_fit(fit, stats.norm()).items()}
    left_out = printed.keys() - models.keys()
    assert all(name == "alpha" or "sigma2" in name or "Var" in name for name in left_out), left_out
    for name, model in models.items():
        assert (model.value, model.se) == pytest.approx(printed[name], abs=6e-4), name
    p_values = [2 * stats.t.sf(abs(m.value) / m.se, m.df) for m in models.values()]
    assert all(np.isclose(p, np.asarray(fit.pvalues), atol=1e-9).any() for p in p_values)


def test_a_dispersion_is_assessed_if_it_is_named():
    fit = sm.NegativeBinomial(COUNT, XC).fit(**QUIET)
    assert rb.from_fit(fit, stats.norm(), "alpha").model.value == fit.params["alpha"]


def test_a_predictor_may_be_called_alpha():
    fit = sm.Poisson(COUNT, XC.rename(columns={"rain": "alpha"})).fit(**QUIET)
    assert list(rb.from_fit(fit, stats.norm())) == ["const", "price", "alpha"]


@pytest.mark.parametrize("family", ["OLS", "Logit", "GLM, Poisson"])
def test_a_fit_without_its_data_gives_every_coefficient(family):
    fit = FAMILIES[family](pd.Series, X, XC)
    errors = fit.bse
    fit.remove_data()
    assert {name: b.model.se for name, b in rb.from_fit(fit, stats.norm()).items()} == dict(errors)


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(ValueError, match="two parameters named 'price'"):
        rb.from_fit(sm.OLS(Y, XC.rename(columns={"rain": "price"})).fit(), stats.norm())


RARE = XC.assign(rare=(np.arange(N) < 12).astype(float))
NONE = (1 - RARE.rare).astype(int)
ARM = sm.add_constant(pd.DataFrame({"rare": np.repeat([0.0, 1.0], 24)}))
HALVES = {"cov_type": "cluster", "cov_kwds": {"groups": np.arange(N) // 100}}
FAULTY = {
    "Logit": (lambda: sm.Logit(YES * NONE, RARE).fit(disp=0), "separates"),
    "by BFGS": (lambda: sm.Logit(YES * NONE, RARE).fit(method="bfgs", **QUIET), "separates"),
    "robust": (lambda: sm.GLM(YES * NONE, RARE, BINOMIAL).fit(cov_type="HC0"), "separates"),
    "no events": (lambda: sm.GLM(COUNT * NONE, RARE, POISSON).fit(), "separates"),
    "no deaths": (lambda: sm.PHReg(np.exp(Y), RARE.iloc[:, 1:], YES * NONE).fit(), "separates"),
    "GEE": (
        lambda: sm.GEE(1.0 * (np.arange(48) < 2), ARM, np.arange(48) % 24, family=BINOMIAL).fit(),
        "separates",
    ),
    "ordered": (
        lambda: OrderedModel(RANK * NONE, RARE.iloc[:, 1:]).fit(method="bfgs", **QUIET),
        "separates",
    ),
    "ordered logit": (
        lambda: OrderedModel(RANK * NONE, RARE.iloc[:, 1:], distr="logit").fit(
            method="bfgs", **QUIET
        ),
        "separates",
    ),
    "constrained": (lambda: sm.GLM(YES, RARE, BINOMIAL).fit_constrained("rare = 0.5"), "fixed"),
    "lasso": (
        lambda: sm.OLS(Y, RARE).fit_regularized(alpha=np.array([0, 0, 0, 9]), refit=True),
        "fixed",
    ),
    "lasso GLM": (
        lambda: sm.GLM(YES, RARE, BINOMIAL).fit_regularized(
            alpha=np.array([0, 0, 0, 9]), refit=True
        ),
        "fixed",
    ),
    "empty column": (lambda: sm.OLS(Y, XC.assign(rare=0.0)).fit(), "collinear"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_coefficient_gets_its_reason_and_the_others_their_answers(name):
    make, reason = FAULTY[name]
    table = rb.evidence_table(rb.from_fit(fit := make(), stats.norm(0, 3)), tipping_points=False)
    assert list(table.index[table.direction == "no answer"]) == ["rare"]
    assert reason in table.reason["rare"]
    with pytest.raises(ArithmeticError, match=f"rare cannot be assessed, because .*{reason}"):
        rb.from_fit(fit, stats.norm(), "rare")


def test_collinear_coefficients_leave_the_others():
    beliefs = rb.from_fit(sm.OLS(Y, XC.assign(twice=2 * X.rain)).fit(), stats.norm())
    table = rb.evidence_table(beliefs, tipping_points=False)
    assert list(table.index[table.reason.str.contains("collinear")]) == ["rain", "twice"]
    with pytest.raises(ArithmeticError, match="collinear"):
        rb.assess(beliefs["rain"], hypothesis=0)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: sm.OLS(Y, sm.add_constant(np.arange(N) // 100)).fit(**HALVES), "only rounding"),
        (lambda: sm.OLS(ETA, XC).fit(), "only rounding"),
        (lambda: sm.GLM(1.0 * (X.price > 0), XC, BINOMIAL).fit(), "separates"),
        (lambda: sm.Logit(YES, XC).fit(maxiter=1, disp=0), "raise maxiter"),
    ],
)
def test_a_fit_with_no_sound_coefficient_is_refused(make, reason):
    with pytest.raises(ArithmeticError, match=reason):
        rb.from_fit(make(), stats.norm())


# ---- The second analysis

COUNTS = np.array([0, 2, 1, 30, 4, 0, 41, 3, 1, 0, 5, 2, 12, 0, 3, 1])
TWO = sm.add_constant(pd.DataFrame({"group": np.repeat([1.0, 0.0], 8)}))


@pytest.mark.parametrize(
    "make",
    [lambda: sm.GLM(COUNTS, TWO, POISSON).fit(), lambda: sm.Poisson(COUNTS, TWO).fit(disp=0)],
)
def test_overdispersed_counts_are_answered_at_pearsons_scale(make):
    belief = rb.from_fit(make(), stats.norm(), "group")
    report, row = rb.assess(belief, hypothesis=0), rb.evidence_table(belief).iloc[0]
    assert report["model_fits"] is False
    assert "15.3 times" in row.reason
    assert (report["model_free_ratio"], row.ratio) == pytest.approx((0.8986024, 0.8986024), 1e-6)
    assert report["grade"] == row.grade == "weak"


@pytest.mark.parametrize("options", [{"scale": "X2"}, {"cov_type": "HC0"}])
def test_errors_that_the_user_chose_are_left_alone(options):
    fit = sm.GLM(COUNTS, TWO, POISSON).fit(**options)
    assert rb.from_fit(fit, stats.norm(), "group").model.check_model() is None


def test_binomial_rows_are_set_beside_pearsons_scale():
    rows = np.c_[COUNTS, 50 - COUNTS]
    check = rb.from_fit(
        sm.GLM(rows, TWO, BINOMIAL).fit(), stats.norm(), "group"
    ).model.check_model()
    pearson = (sm.GLM(rows, TWO, BINOMIAL).fit().resid_pearson ** 2).sum() / 14
    assert (check.fits, check.inflation) == (False, pytest.approx(pearson**0.5))


def test_least_squares_is_set_beside_robust_errors():
    fit = sm.OLS(Y * np.exp(X.price), XC).fit()
    check = rb.from_fit(fit, stats.norm(), "price").model.check_model()
    assert check.summary.se == pytest.approx(fit.HC2_se["price"])
    assert check.tail_probability == pytest.approx(
        sm.stats.het_breuschpagan(fit.resid, XC)[1], rel=1e-9, abs=0
    )
    assert not check.fits


# ---- Ratios

SMOKE = sm.add_constant(pd.DataFrame({"smoke": np.repeat([1.0, 0.0], 100)}))
ILL = np.r_[np.arange(100) < 30, np.arange(100) < 15].astype(float)


def test_odds_ratios():
    fit = sm.Logit(ILL, SMOKE).fit(disp=0)
    with pytest.raises(ValueError, match=r"for the odds ratio, or for its log\? Add exponentiate"):
        rb.from_fit(fit, {"smoke": stats.lognorm(1)})
    ratios = rb.evidence_table(rb.from_fit(fit, {"smoke": stats.lognorm(1)}, exponentiate=True))
    logs = rb.evidence_table(rb.from_fit(fit, {"smoke": stats.norm()}))
    assert ratios.hypothesis.item() == "odds ratio of smoke = 1"
    assert logs.hypothesis.item() == "log odds ratio of smoke = 0"
    assert ratios.ratio.item() == pytest.approx(0.1866534, 1e-6)
    for column in "estimate", "posterior_median", "lower", "upper":
        assert ratios[column].item() == pytest.approx(np.exp(logs[column].item()))
    assert rb.from_fit(fit, stats.lognorm(1), "smoke", exponentiate=False).model.log is False
    assert rb.from_fit(fit, stats.halfnorm(), "smoke").model.log is False


@pytest.mark.parametrize(
    ("family", "scale"), [("PHReg", "hazard"), ("GLM, Poisson", "rate"), ("ordered", "odds")]
)
def test_a_row_names_its_scale(family, scale):
    beliefs = rb.from_fit(
        FAMILIES[family](pd.Series, X, XC), {"rain": stats.lognorm(1)}, exponentiate=True
    )
    assert rb.evidence_table(beliefs).hypothesis.item() == f"{scale} ratio of rain = 1"


def test_no_effect_is_1_for_a_ratio():
    beliefs = {"hr": rb.Estimate.from_interval(0.5, 2, log=True).update(stats.lognorm(0.35))}
    assert tuple(rb.evidence_table(beliefs).iloc[0, :2]) == ("hr = 1", "in favour")
    with pytest.raises(ValueError, match="for no effect, give 1"):
        rb.evidence_table(beliefs, hypothesis=0)
