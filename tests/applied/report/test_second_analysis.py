"""A verdict from raw data must survive the loss of an assumption, and of one wild value."""

import numpy as np
import pytest
from scipy import stats

import replicate as rb
from benchmarks.second_analysis import FALSE, TRUE, strongly_against

CAUCHY, FLAT = stats.cauchy(0, 0.707), stats.beta(1, 1)
WILD = [0.9, 1.4, 0.6, 1.1, 1.6, 0.8, 1.2, 1.0, 0.5, 1.3, 0.7, 1.5, 31]
GRID = np.c_[np.indices((4, 4)).reshape(2, -1), [40, 40]]


def text(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize("name", TRUE)
def test_a_true_hypothesis_seldom_has_strong_evidence_against_it(name):
    assert 200 * strongly_against(TRUE[name], 200) <= stats.binom.ppf(0.99, 200, 0.02)


@pytest.mark.parametrize(("name", "power"), [*zip(FALSE, [0.679, 0.498, 0.667], strict=True)])
def test_a_sound_model_keeps_its_power(name, power):
    assert 200 * strongly_against(FALSE[name], 200) >= stats.binom.ppf(0.01, 200, power)


def test_a_few_equal_scores_give_no_strong_verdict():
    model = rb.TTest.from_sample([5] * 5, np.repeat([5, 4, 3, 2, 1], [24, 8, 4, 2, 2]))
    report = rb.assess(model, CAUCHY, 0)
    assert report["ratio"] == pytest.approx(1.2, abs=0.05)
    assert report["direction"] == "unsettled"
    assert "grade" not in report.to_dict()


def test_a_pass_of_the_check_does_not_make_the_evidence_strong():
    report = rb.assess(rb.Poisson.from_sample([0, 1, 7, 2, 7]), stats.gamma(2), 1.5)
    assert (report["model_fits"], report["direction"], report["grade"]) == (True, "against", "weak")
    assert report["model_free_ratio"] == pytest.approx(0.5450124)
    assert "weak evidence against" in text(report)


def test_spreads_that_differ_harmlessly_are_said_to():
    x, y = np.random.default_rng(0).normal(0, [[0.84], [7.3]], (2, 40))
    said = text(rb.assess(rb.TTest.from_sample(x, y), CAUCHY, 0))
    assert f"standard deviations of {x.std(ddof=1):.3g} and {y.std(ddof=1):.3g}" in said
    assert "does not matter here" in said


@pytest.mark.parametrize(
    ("model", "prior", "outlier", "ratio"),
    [
        (rb.TTest.from_sample(WILD), CAUCHY, 31, 4.259e-5),
        (rb.TTest.from_sample(np.negative(WILD)), CAUCHY, -31, 4.259e-5),
        (rb.Correlation.from_sample(*GRID), stats.uniform(-1, 2), 40, 3.241765),
    ],
)
def test_one_value_does_not_decide(model, prior, outlier, ratio):
    report = rb.assess(model, prior, 0)
    assert (report["direction"], report["outlier"]) == ("unsettled", outlier)
    assert report["without_outlier_ratio"] == pytest.approx(ratio, rel=1e-4)
    assert "unsettled" in text(report)
    assert rb.evidence_table(report.belief).direction.item() == "unsettled"


def findings(report):
    keys = "model_fits", "model_tail_probability", "direction", "grade", "model_free_direction"
    found = map(report.to_dict().get, (*keys, "ratio", "model_free_ratio"))
    return [f"{each:.5g}" if isinstance(each, float) else each for each in found]


@pytest.mark.parametrize("counts", [[0, 0, 0, 1, 0, 12, 0, 0], [3, 5, 2, 4, 9], [4, 4, 5, 19]])
def test_success_and_failure_are_treated_alike(counts):
    counts = np.array(counts)
    first = rb.assess(rb.Bernoulli.from_sample(counts, 20), FLAT, rb.Interval(high=0.2))
    other = rb.assess(rb.Bernoulli.from_sample(20 - counts, 20), FLAT, rb.Interval(low=0.8))
    assert findings(first) == findings(other)


def two_groups(kind, x, y):
    if kind == "t":
        return rb.TTest.from_sample(x, y).update(CAUCHY), 0
    if kind == "rows":
        groups = (rb.Bernoulli.from_sample(np.minimum(each, 20), 20) for each in (x, y))
        return rb.compare(*(each.update(FLAT) for each in groups), "odds_ratio"), 1
    groups = (rb.Poisson.from_sample(each).update(stats.gamma(2, scale=3)) for each in (x, y))
    return rb.compare(*groups, kind), int(kind == "ratio")


@pytest.mark.parametrize("kind", ["t", "rows", "difference", "ratio"])
@pytest.mark.parametrize("seed", range(5))
def test_the_groups_are_treated_alike(kind, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.negative_binomial(1 + 3 * seed, 0.2 + seed / 8, 7), rng.poisson(4, 15)
    first, other = (two_groups(kind, *pair) for pair in ((x, y), (y, x)))
    assert findings(rb.assess(first[0], hypothesis=first[1])) == findings(
        rb.assess(other[0], hypothesis=other[1])
    )


@pytest.mark.parametrize(
    ("model", "prior"),
    [
        (rb.NormalLocationScale.from_sample(WILD[:-1]), rb.NormalGamma(0, 1, 1, 1)),
        (rb.Correlation(30, 0.2), stats.uniform(-1, 2)),
    ],
)
def test_what_is_never_checked_is_said(model, prior):
    assert "independent and normal" in text(rb.assess(model, prior))
