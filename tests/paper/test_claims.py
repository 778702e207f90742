"""The evidence on the paper's claims, against values derived apart from the notebook."""

import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import replicate as rb
from replicate import formulas
from replicate.paper import ROOT, claims

PRIOR = rb.NormalGamma(0, 1, 5, 5)
NUMBERS = formulas.NormalGamma(0, 1, 5, 5)
SAMPLES = (20, -0.1066, 0.9087), (20, 0.0950, 23.9593), (20, 9.7941, 1.0082)
with (ROOT / "data" / "reproduced" / "claims.csv").open(encoding="utf-8") as file:
    LEDGER = {row["id"]: row for row in csv.DictReader(file)}


def close(value):
    return pytest.approx(value, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("name", "verdict", "values"),
    [
        ("content-can-be-fragile", "holds", "0.0905 0.9359"),
        ("relative-change", "conditional", "2,096.81 2.096 0.677"),
        ("density-less-robust", "holds", "1.407 1,130.7"),
        ("discrete-strength", "fails", "0.125"),
        ("strong-evidence", "fails", "0.040 0.256 19.4 0.0006 0.49 0.993"),
        ("conflict-and-fragility", "holds", "39,086 46,396 820,806 0.0063 12.56 17.75"),
        ("first-factor", "fails", "13,384.19 1.788"),
        ("third-sample", "conditional", "75.55 9.68 21.07 19.23 3.44"),
        ("thesis", "conditional", "219,831 0.9996 2,096.81 0.0039 18.47 1.64 0.67"),
        ("repair", "conditional", "2,097 55.86 4.71"),
    ],
)
def test_the_ledger_has_the_verdict_and_its_evidence(name, verdict, values):
    assert LEDGER[name]["verdict"] == verdict
    assert set(values.split()) <= set(re.findall(r"\d(?:[\d,.]*\d)?", LEDGER[name]["evidence"]))


def test_the_readme_and_the_report_count_the_ledgers_verdicts():
    count = claims.count(row["verdict"] for row in LEDGER.values())
    assert count == "25 claims in words: 15 hold, 7 hold under a condition, 3 fail"
    assert count in (ROOT / "docs" / "replication.md").read_text(encoding="utf-8")
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    assert "Of 25 claims made in words, 15 hold, 7 hold under a condition, and 3 fail" in readme


@pytest.mark.parametrize(
    ("as_stated", "under_condition", "verdict"), [(True, True, "holds"), (False, False, "fails")]
)
def test_a_verdict_could_have_gone_another_way(as_stated, under_condition, verdict):
    with pytest.raises(AssertionError, match=f"the computation gives '{verdict}'"):
        claims.Claims().judge("thesis", "", as_stated, under_condition)


def test_a_claim_that_nothing_judges_is_refused():
    with pytest.raises(AssertionError, match="no computation judges strength-inequalities"):
        claims.Claims().finish(None)


def test_the_best_region_can_be_fragile():
    belief = rb.NormalLocation(20, 4.0867, sd=1).update(stats.norm(0.5, 1))
    bounds = belief.content_bounds(belief.credible_region(0.95), 0.1)
    assert bounds.upper - bounds.lower == close(0.935925)


def test_a_small_strength_is_not_safe():
    belief = rb.NormalLocation(20, 4.0867, sd=1).update(stats.norm(0.5, 1))
    assert (round(belief.evidence(3.21).strength, 4), round(belief.breakdown(3.21), 3)) == (
        0.0006,
        0.037,
    )


@pytest.mark.parametrize("variance", [219_830.5, 219_831])
def test_a_vague_prior_passes_with_the_worst_case_of_a_conflict(variance):
    m = stats.norm(0.5, (variance + 1 / 20) ** 0.5)
    z = (0.2591 - 0.5) / m.std()
    found = np.exp(formulas.log_normal_worst_case(variance**0.5, 20**-0.5, z))
    assert found == close(stats.norm.pdf(0, 0, 20**-0.5) / m.pdf(0.2591))
    assert (round(found, 2), round(2 * stats.norm.cdf(z), 4)) == (2096.81, 0.9996)


def test_two_factors_cancel():
    model = rb.NormalLocationScale(20, 4.1, 0.1)
    assert model.check_prior(PRIOR).variance.worst_case == close(13_384.19)
    assert model.update(PRIOR, "variance").worst_case == close(1.787739)


shapes = st.floats(0.05, 200)


@given(st.integers(1, 300), shapes, shapes)
def test_the_tail_of_any_count_bounds_its_worst_case(n, alpha, beta):
    t = np.arange(n + 1)
    m, best = stats.betabinom.pmf(t, n, alpha, beta), stats.binom.pmf(t, n, t / n)
    tails = (m <= m[:, None] * (1 + 1e-10)) @ m
    lower, upper = formulas.log_worst_case_bounds(np.log(best), np.log(tails), n)
    assert np.all(lower - 1e-9 <= np.log(best / m))
    assert np.all(np.log(best / m) <= upper + 1e-9)


@given(st.integers(1, 300), shapes, shapes, shapes, shapes)
def test_a_rival_chosen_in_advance_seldom_gains(n, alpha, beta, alpha_1, beta_1):
    log_m, log_m_q = (
        stats.betabinom.logpmf(np.arange(n + 1), n, *each)
        for each in [(alpha, beta), (alpha_1, beta_1)]
    )
    log_rho = log_m_q - log_m
    chances = (log_rho >= log_rho[:, None]) @ np.exp(log_m)  # for each k that ρ can take
    assert np.all(chances <= np.exp(formulas.log_bound_on_chance_of_gain(log_rho)) * (1 + 1e-9))


@pytest.mark.parametrize(
    ("sample", "right"),
    [
        (SAMPLES[0], (1.747895, 1.816079, 4.609936, 8.374635)),
        (SAMPLES[1], (40_485.00, 33_852.34, 4.583846, 155_160.2)),
        (SAMPLES[2], (1.721787, 75.54809, 8.048398e9, 1.413966e10)),
    ],
)
def test_which_worst_case_governs_what(sample, right, ran):
    model, (n, _, s2) = rb.NormalLocationScale(*sample), sample
    found = [
        model.check_prior(PRIOR).variance.worst_case,
        model.update(PRIOR, "variance").worst_case,
        np.exp(formulas.log_conditional_worst_case(NUMBERS, *sample)),
        np.exp(formulas.log_joint_ratio(NUMBERS, *sample, (n - 1) * s2 / n)),
    ]
    assert found == close(right)
    rows = ran("location_scale").names["rows"]
    shown = [logs[SAMPLES.index(sample)] for (_, name), logs in rows.items() if "Worst" in name]
    assert np.exp(np.delete(shown, 3)) == close(right)


@pytest.mark.parametrize(("sample", "right"), [(SAMPLES[0], 0.1218660), (SAMPLES[2], 7.137437e-11)])
def test_the_breakdown_point_under_the_other_parameters_prior(sample, right):
    log_rb = rb.NormalLocationScale(*sample).update(PRIOR, "variance").log_ratio(1)
    worst = formulas.log_conditional_worst_case(NUMBERS, *sample)
    best = formulas.log_joint_ratio(NUMBERS, *sample, 1)
    assert np.exp(formulas.log_conditional_breakdown(log_rb, worst, best)) == close(right)


@pytest.mark.parametrize("likelihood", [[1, 3, 0], [0.2, 0.5, 0]])
def test_that_breakdown_point_is_reached_by_bayes_rule(likelihood):
    """The first value of ψ has almost no prior mass, as one value of a real parameter has none."""
    table = np.array([likelihood, [0.5, 1.5, 0]])
    prior = np.array([[1e-9], [1 - 1e-9]]) * np.full(3, 1 / 3)
    m = (table * prior).sum()
    ratio, worst = table[0].mean() / m, table.max(axis=1) @ prior.sum(axis=1) / m
    weight = np.exp(formulas.log_conditional_breakdown(*np.log([ratio, worst, table[0].max() / m])))
    rival = np.eye(3)[[2, 1] if ratio > 1 else [1, 2]] * prior.sum(axis=1, keepdims=True)
    assert rb.FiniteModel(table).update((1 - weight) * prior + weight * rival).ratio(0) == close(1)
