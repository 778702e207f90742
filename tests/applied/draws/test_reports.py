"""A report from draws says which of its numbers are only bounds."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import replicate as rb

DRAWS = np.random.default_rng(0).normal(0.45, 0.1, (4, 1000))


@pytest.mark.parametrize(
    ("sd", "hypothesis", "direction", "phrases"),
    [
        (1, 0, "against", ["ratio at most", "strength at most"]),
        (
            1,
            rb.Interval(-0.05, 0.05),
            "against",
            ["Bayes factor at most", "would take moving at least"],
        ),
        (1, rb.Interval(low=0), "for", ["Bayes factor at least", "would take moving at least"]),
        (1000, 0, "neither", ["unknown direction"]),
    ],
)
def test_bounds_are_named(sd, hypothesis, direction, phrases):
    report = rb.assess(rb.from_draws(DRAWS, stats.norm(0, sd)), hypothesis=hypothesis)
    assert report["direction"] == direction
    assert all(phrase in " ".join(str(report).split()) for phrase in phrases)
    assert len(report.plot(Figure()).axes) == 2 - report["is_bound"]  # a bound has no width curve


def test_a_check_and_the_diagnostics_reach_the_report():
    belief, check = rb.from_draws(DRAWS, stats.norm()), rb.check_draws(DRAWS, 3)
    report = rb.assess(belief, hypothesis=0.3, check=check)
    assert (report["conflict"], report["r_hat"]) == (True, belief.r_hat)
    assert report["strength_error"] == belief.evidence(0.3).strength_error
    assert "tail probability at most" in " ".join(str(report).split())


def test_a_check_within_its_error_of_the_threshold_is_called_unsettled():
    rng = np.random.default_rng(0)
    belief, simulated = rb.from_draws(rng.normal(0, 0.5, 4000), stats.norm()), rng.normal(size=1000)
    for observed, unsettled in (1.96, True), (0.8, False):
        report = rb.assess(belief, check=rb.check_draws(simulated, observed))
        assert ("do not settle whether" in " ".join(str(report).split())) == unsettled


def test_the_error_of_the_strength_and_any_divergences_are_said():
    fit = {"posterior": {"b": DRAWS}, "sample_stats": {"diverging": np.arange(4000) < 48}}
    report = rb.assess(belief := rb.from_draws(fit, stats.norm(), "b"), hypothesis=0.3)
    said = " ".join(str(report).split())
    assert f"with a Monte Carlo error of {report['strength_error']:.2g}" in said
    assert report["divergences"] == 48
    assert "48 divergences" in said
    assert "48 divergences" in rb.evidence_table(belief, 0.3).reason.item()
