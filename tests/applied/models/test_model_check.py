"""The check of the model: when it fires, how rarely it does so by chance, and what it offers."""

import json
import shlex

import numpy as np
import pytest
from scipy import stats

import replicate as rb
from replicate.__main__ import main

COUNTS = [0, 2, 1, 30, 4, 0, 41, 3], [1, 0, 5, 2, 12, 0, 3, 1]
WEIGHTS = np.tile([9, 10, 11], 12), [4, 9, 12, 15, 18, 20]
SPREAD = np.random.default_rng(0).normal(0.3, 4.5, 1000)
GAMMA, VAGUE, FLAT = stats.gamma(2, scale=4), stats.gamma(0.001, scale=1000), stats.beta(1, 1)


def rates(by, prior=GAMMA, counts=COUNTS):
    return rb.compare(*(rb.Poisson.from_sample(each).update(prior) for each in counts), by=by)


def litters(by):
    groups = (rb.Bernoulli.from_sample(x, 12) for x in ([0, 12, 1, 11, 12, 0], [3, 4, 2, 5]))
    return rb.compare(*(group.update(FLAT) for group in groups), by=by)


MISFITS = {
    "counts, by ratio": (rates("ratio"), 1),
    "counts, by difference": (rates("difference"), rb.Interval(low=0)),
    "counts under a vague prior": (rates("difference", VAGUE), rb.Interval(high=0)),
    "a group without events": (rates("difference", GAMMA, (COUNTS[0], [0, 0, 0])), 0),
    "one group of counts": (rb.Poisson.from_sample(COUNTS[0]).update(GAMMA), 5),
    "unequal spreads": (rb.TTest.from_sample(*WEIGHTS).update(stats.cauchy(0, 0.707)), 0),
    "the same, a mixture": (
        rb.TTest.from_sample(*WEIGHTS).update(rb.Mixture([stats.norm(0.3, 0.2), stats.t(3)])),
        rb.Interval(-0.2, 0.2),
    ),
    "a wrong sd": (rb.NormalLocation.from_sample(SPREAD, sd=1).update(stats.norm()), 0),
    "litters": (litters("odds_ratio"), 1),
}


@pytest.mark.parametrize("name", MISFITS)
def test_a_misfit_is_answered_without_the_assumption_by_a_call_that_runs_as_printed(name, capsys):
    belief, hypothesis = MISFITS[name]
    report = rb.assess(belief, hypothesis=hypothesis)
    numbers = report.to_dict()
    assert numbers["model_fits"] is False
    assert numbers["model_tail_probability"] < 0.01
    assert not {"ratio", "direction", "conflict", "estimate", "tipping_point"} & {*numbers}
    assert "does not fit" in numbers["unanswered"]["evidence"]
    assert rb.evidence_table(belief, hypothesis).ratio.item() == numbers["model_free_ratio"]

    call, command = numbers["model_free_call"], numbers["model_free_command"]
    assert call in str(report)
    again = eval(call, {"rb": rb, "stats": stats})
    assert main([*shlex.split(command)[3:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["ratio"] == pytest.approx(again["ratio"])
    assert again["ratio"] == pytest.approx(numbers["model_free_ratio"], rel=0.002)
    assert not again["conflict"]


def test_the_answers_without_the_assumption():
    ratio = rb.Estimate.from_sample(*COUNTS, by="ratio")
    assert ratio.update(stats.lognorm(1)).ratio(1) == pytest.approx(0.7009310, rel=1e-6)
    welch = rb.Estimate.from_sample(*WEIGHTS)
    assert welch.update(stats.cauchy(0, 2)).ratio(0) == pytest.approx(1.1490708, rel=1e-6)
    for name, model in ("counts, by ratio", ratio), ("unequal spreads", welch):
        summary = MISFITS[name][0].model.check_model().summary
        assert summary == pytest.approx((model.value, model.se, model.df, model.log))
    report = rb.assess(rb.NormalLocation.from_sample(SPREAD, sd=4.5), stats.norm(), 0)
    assert (report["model_fits"], round(report["ratio"], 2)) == (True, 5.99)


def test_statistics_get_the_old_answer_and_the_assumption():
    report = rb.assess(rb.TTest(36, 6, rb.TTest.from_sample(*WEIGHTS).t), stats.cauchy(0, 0.707), 0)
    assert report["ratio"] == pytest.approx(0.108, abs=5e-4)
    assert "unchecked, that the two groups have the same standard deviation" in " ".join(
        str(report).split()
    )
    assert "model_fits" not in report.to_dict()


def test_a_harmless_difference_passes():
    rng = np.random.default_rng(0)
    assert rb.NormalLocation.from_sample(rng.normal(0, 1.1, 10**5), sd=1).check_model().fits
    assert rb.TTest.from_sample(rng.normal(0, 1, 200), rng.normal(0, 5, 200)).check_model().fits


def test_values_that_do_not_vary_get_the_reason_for_no_remedy():
    report = rb.assess(rb.Poisson.from_sample([5] * 30), GAMMA)
    assert "do not vary" in report["unanswered"]["analysis without that assumption"]


def survival(rng, n, end):
    times = rng.exponential(1, n)
    return rb.Poisson.from_sample(times < end, np.minimum(times, end))


def counts(rng, exposures):
    return rb.Poisson.from_sample(rng.poisson(exposures), exposures)


def rows(rng, trials, p):
    return rb.Bernoulli.from_sample(rng.binomial(trials, p), trials)


SOUND = {
    "a known sd": lambda rng: rb.NormalLocation.from_sample(rng.normal(size=6), sd=1),
    "unequal groups": lambda rng: rb.TTest.from_sample(rng.normal(size=4), rng.normal(size=30)),
    "two large counts": lambda rng: counts(rng, np.array([40, 60])),
    "two small counts": lambda rng: counts(rng, np.array([2, 3])),
    "ordinary counts": lambda rng: counts(rng, np.full(12, 4.0)),
    "sparse counts": lambda rng: counts(rng, np.full(100, 0.03)),
    "fewer sparse counts": lambda rng: counts(rng, np.full(25, 0.2)),
    "unequal exposures": lambda rng: counts(rng, rng.lognormal(0, 1.5, 15)),
    "one huge exposure": lambda rng: counts(rng, np.r_[300, np.full(9, 0.4)]),
    "survival": lambda rng: survival(rng, 15, np.inf),
    "a few deaths": lambda rng: survival(rng, 5, 2),
    "censored survival": lambda rng: survival(rng, 40, 1),
    "heavy censoring": lambda rng: survival(rng, 60, 0.1),
    "rows of trials": lambda rng: rows(rng, np.full(10, 20), 0.4),
    "rows of few trials": lambda rng: rows(rng, rng.integers(1, 4, 20), 0.5),
    "rare successes": lambda rng: rows(rng, rng.integers(5, 50, 12), 0.02),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_fails_at_most_once_in_a_hundred(name):
    rng, size = np.random.default_rng(0), 4000
    checks = [SOUND[name](rng).check_model() for _ in range(size)]
    failures = sum(check is not None and not check.fits for check in checks)
    assert failures <= stats.binom.ppf(0.999, size, 0.01)
