"""The report's numbers against plain SciPy, and its sentences against its numbers."""

import json
import math
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import replicate as rb
from replicate.applied.commands.parsing import parse_prior

EXAMPLE_1 = rb.NormalLocation(20, 0.2591, sd=1), stats.norm(0.5, 1)
EXAMPLE_2 = rb.Bernoulli(20, 17), stats.beta(5, 20)
NORMAL_GAMMA = rb.NormalGamma(0, 1, 5, 5)


def text(report):
    return " ".join(str(report).split())


def test_numbers_of_the_first_example():
    model, prior = EXAMPLE_1
    posterior = stats.norm((0.5 + 20 * 0.2591) / 21, 21**-0.5)
    ratio, most = (posterior.pdf(x) / prior.pdf(x) for x in (0, 0.2591))
    strength = posterior.cdf(0) + posterior.sf(2 * 0.2591)
    expected = {
        "tail_probability": 2 * stats.norm(0.5, 1.05**0.5).cdf(0.2591),
        "estimate": 0.2591,
        "ratio": ratio,
        "strength": strength,
        "worst_case": most,
        "breakdown": (ratio - 1) / (most - 1),
        "ratio_lower": ratio / (0.9 + 0.1 * most),
        "ratio_upper": ratio / 0.9,
        "strength_lower": 0.9 * strength / (0.9 + 0.1 * most),
    }
    report = rb.assess(model, prior, 0)
    for key, value in expected.items():
        assert report[key] == pytest.approx(value, rel=1e-9)
    for key in "tail_probability", "estimate", "ratio", "strength":
        assert f"{expected[key]:.3g}" in text(report)
    assert "would take moving 37.9% of the prior's weight" in text(report)
    assert "4.71" not in text(report)  # the worst case is in the keys only
    assert report["posterior_mean"] == pytest.approx(posterior.mean())
    assert report["posterior_median"] == pytest.approx(posterior.median())
    assert report["posterior_interval"] == pytest.approx(posterior.interval(0.95))
    assert np.diff(posterior.cdf(report["credible_region"][0])) == pytest.approx(0.95)
    assert "does not conflict" in text(report)
    assert "evidence in favour of the hypothesis that the mean is 0" in text(report)
    assert "What to do" not in text(report)


def test_conflict_brings_the_evidence_under_a_mixture():
    report = rb.assess(*EXAMPLE_2, 0.25)
    wide = stats.betabinom.pmf(17, 20, **parse_prior(report["repaired_prior"]).kwds)
    marginal = 0.9 * stats.betabinom.pmf(17, 20, 5, 20) + 0.1 * wide
    assert report["repaired_ratio"] == pytest.approx(stats.binom.pmf(17, 20, 0.25) / wide)
    assert report["repair_factor"] == pytest.approx(4.38342568)
    assert report["repaired_prior"] in text(report)
    assert report["mixed_ratio"] == pytest.approx(stats.binom.pmf(17, 20, 0.25) / marginal)
    assert "The prior conflicts" in text(report)
    assert "against the hypothesis that the success probability is 0.25" in text(report)


def test_thresholds_are_shown_and_can_be_set():
    report = rb.assess(*EXAMPLE_1, 0, threshold=0.9, gamma=0.5, epsilon=0.4)
    assert report["conflict"]
    assert "threshold 0.9" in text(report)
    assert "50% relative belief region" in text(report)
    assert report["ratio_lower"] < 1
    assert rb.assess(*EXAMPLE_1, 0, epsilon=0.3)["ratio_lower"] > 1


def test_a_large_worst_case_is_not_called_a_conflict():
    report = rb.assess(rb.NormalLocation(10**8, 0.5, sd=1), stats.norm(0.5, 1))
    assert report["worst_case"] > 9999
    assert report["conflict"] is False


@pytest.mark.parametrize(
    ("mean", "variance", "fault"),
    [(-0.1, 0.9, None), (0.1, 24, "variance"), (9.8, 1, "mean"), (500, 24, "variance")],
)
def test_the_part_at_fault_is_named_variance_first(mean, variance, fault):
    report = rb.assess(rb.NormalLocationScale(20, mean, variance), NORMAL_GAMMA)
    assert report["at_fault"] == fault
    assert bool(re.search(f"The priors? for the {fault} [a-z ]*conflict", text(report))) == bool(
        fault
    )
    parts = report["variance_tail_probability"], report["mean_tail_probability"]
    assert report["tail_probability"] == min(parts)


@pytest.mark.parametrize(
    ("model", "prior"),
    [
        (rb.NormalLocation(20, 1000, sd=1), stats.norm(0, 1)),
        (rb.NormalLocation(20, 40, sd=1), stats.t(3, 1, 0.5)),
        (rb.NormalLocation(20, 9, sd=1), stats.expon()),
        (rb.NormalLocation(20, 9, sd=1), rb.Mixture([stats.norm(), stats.t(30, 1)])),
        (rb.Poisson(165, 190.5), stats.gamma(20, scale=1 / 40)),
        (rb.Poisson(1, 190.5), stats.lognorm(0.5)),
        (rb.TTest(n=40, t=25), stats.halfnorm(0, 0.5)),
        (rb.NormalLocation(20, 5, sd=1), stats.uniform()),
        (rb.NormalLocationScale(100, 299850, 6400), NORMAL_GAMMA),
        (rb.NormalLocationScale(20, 0, 1e-6), NORMAL_GAMMA),
        (rb.NormalLocation(20, 5, 1), stats.Uniform(a=0, b=1)),
    ],
)
def test_the_repaired_prior_can_be_pasted_back_and_is_free_of_conflict(model, prior):
    report = rb.assess(model, prior)
    assert report["conflict"]
    assert not rb.assess(model, parse_prior(report["repaired_prior"]))["conflict"]


@pytest.mark.parametrize(
    ("model", "prior"),
    [
        (rb.NormalLocation(20, 5, 1), stats.rv_histogram(([1, 2], [0, 0.5, 1]), density=False)),
        (EXAMPLE_2[0], stats.uniform(0, 0.5)),
    ],
)
def test_a_prior_whose_widths_have_no_name_gets_a_vague_one(model, prior):
    report = rb.assess(model, prior)
    assert not rb.assess(model, parse_prior(report["repaired_prior"]))["conflict"]
    assert not rb.assess(model, rb.Widening(model, prior).prior(report["repair_factor"]))[
        "conflict"
    ]


def test_a_conflict_that_no_widening_mends_has_a_way_on():
    report = rb.assess(rb.Bernoulli(18, 11), stats.beta(3, 44), 0.3)
    assert report["repaired_prior"] == "beta(1, 1)"
    assert report["repaired_ratio"] == pytest.approx(19 * stats.binom.pmf(11, 18, 0.3))
    assert "The prior suggested below overturns the evidence" in text(report)
    model = rb.NormalLocation(20, -3, sd=1)
    assert not rb.assess(model, parse_prior(rb.assess(model, stats.expon())["repaired_prior"]))[
        "conflict"
    ]


def test_the_answer_comes_first_and_the_whole_is_short():
    report = rb.assess(rb.TTest(n=30, n2=30, t=1.9153), stats.cauchy(0, 0.5**0.5), 0)
    answer, robustness, *_ = (" ".join(each.split()) for each in str(report).split("\n\n"))
    low, high = report["posterior_interval"]
    assert answer == (
        "We observed t = 1.92 (n = 30 and 30). The posterior median of the standardised difference "
        "in means (first less second) "
        f"is {report['posterior_median']:#.3g} (95% credible interval {low:#.3g} "
        f"to {high:#.3g}). There is weak evidence against the hypothesis that the mean is the same "
        "in the first group and the second group (relative belief ratio 0.834, strength 0.0546). "
        "The prior does not conflict with the data (tail probability 0.638)."
    )
    assert (
        robustness
        == "The evidence changes direction at a prior 1.4 times as wide, which does not conflict "
        "with the data."
    )
    assert len(text(report).split()) < 200


def test_a_vague_priors_evidence_in_favour_is_called_weak_with_the_reason():
    first = text(rb.assess(EXAMPLE_1[0], stats.norm(0.5, 1000), 1)).partition("Details")[0]
    assert "weak evidence in favour" in first
    assert "vague" in first


def test_the_region_stands_beside_the_central_interval():
    words = text(rb.assess(rb.Bernoulli(307, 52), stats.beta(32, 468), 0.1))
    assert "relative belief region is 0.087 to 0.281" in words
    assert "95% credible interval 0.0840 to 0.126" in words


def test_a_check_that_is_blind_to_one_side_does_not_clear_it():
    report = rb.assess(rb.NormalLocationScale(3, 0, 1e-6), NORMAL_GAMMA)
    assert report["variance_tail_probability"] == pytest.approx(1, abs=1e-5)
    assert "does not conflict" not in text(report)
    assert "cannot tell whether the sample variance is too small" in text(report)


def test_an_interval_is_reported_with_its_bayes_factor():
    report = rb.assess(rb.Bernoulli(16, 13), stats.beta(2, 2), rb.Interval(low=0.6))
    assert (report["bayes_factor"], report["breakdown"]) == pytest.approx((24.60372576, 0.69858804))
    assert "in favour of the hypothesis that the success probability is above 0.6" in text(report)
    assert json.loads(report.to_json())["hypothesis"] == [0.6, None]


def test_a_comparison_checks_and_repairs_each_groups_prior():
    treated = rb.Bernoulli(295, 27).update(stats.beta(1, 1))
    control = rb.Bernoulli(307, 52).update(stats.beta(32, 468))
    report = rb.assess(rb.compare(treated, control, "odds_ratio"), hypothesis=1)
    assert report["second_tail_probability"] == pytest.approx(1.654e-6, rel=1e-3)
    assert (report["first_tail_probability"], report["at_fault"]) == (pytest.approx(1), "second")
    assert report["repaired_prior"].startswith("beta(1, 1); beta(1.42")


def test_a_check_from_draws_joins_the_report_and_its_figure():
    rng = np.random.default_rng(3)
    belief = rb.from_draws(rng.normal(0.5, 0.3, 4000), stats.norm())
    check = rb.check_draws(rng.normal(0, 1.05, 4000), 0.55)
    report = rb.assess(belief, hypothesis=0.2, check=check)
    assert report["tail_probability"] == pytest.approx(check.tail_probability)
    assert len(report.plot(Figure()).axes) == 3


def test_the_variance_can_be_the_parameter():
    model = rb.NormalLocationScale(20, -0.1066, 0.9087)
    report = rb.assess(model, NORMAL_GAMMA, 2, parameter="variance")
    assert report["ratio"] == pytest.approx(0.12028494786)


def test_models_without_a_check_answer_the_rest():
    finite = rb.assess(rb.FiniteModel([0.1, 0.2, 0.3, 0.4]), [0.25] * 4, 3)
    assert (finite["ratio"], finite["plausible_region"]) == (pytest.approx(1.6), [2, 3])
    poisson = rb.assess(rb.Model(lambda t: 7 * np.log(t) - 3 * t, (0, np.inf)), stats.gamma(2), 1)
    assert poisson["ratio"] == pytest.approx(stats.gamma.pdf(1, 9, scale=0.25) * math.e)
    for report in (finite, poisson):
        assert list(report["unanswered"]) == ["tail probability"]


def test_no_evidence_has_no_direction():
    assert rb.assess(rb.FiniteModel([0.3, 0.3]), [0.1, 0.9], 0)["direction"] == "neither"


def test_draws_give_an_error_or_the_reason_for_no_answer():
    belief = rb.from_draws(np.random.default_rng(1).beta(22, 23, 4000), stats.beta(5, 20))
    inside, beyond = (rb.assess(belief, hypothesis=value) for value in (0.5, 0.9))
    exact = stats.beta.logpdf(0.5, 22, 23) - stats.beta.logpdf(0.5, 5, 20)
    assert inside["log_ratio"] == pytest.approx(exact, abs=4 * inside["log_ratio_error"])
    assert "Monte Carlo interval" in text(inside)
    assert "worst_case" not in inside.to_dict()
    assert "ratio" not in beyond.to_dict()
    assert beyond["unanswered"]["evidence about 0.9"] in text(beyond)


def test_numbers_beyond_floating_point():
    report = rb.assess(rb.NormalLocation(20, 1000, sd=1), stats.norm(0, 1), 0)
    numbers = json.loads(report.to_json(), parse_constant=pytest.fail)
    log_worst = math.log(21) / 2 + 1000**2 / 2.1
    assert (numbers["worst_case"], numbers["log_worst_case"]) == (None, pytest.approx(log_worst))
    log_tail = math.log(2) + stats.norm.logsf(1000 / 1.05**0.5)
    assert numbers["log_tail_probability"] == pytest.approx(log_tail)
    assert "(tail probability below 0.0001)" in text(report)
    impossible = json.loads(rb.assess(*EXAMPLE_2, 0).to_json(), parse_constant=pytest.fail)
    assert (impossible["ratio"], impossible["log_ratio"]) == (0, None)


def test_digits_follow_the_scale():
    report = rb.assess(rb.NormalLocation(100, 1e9 + 0.5, sd=1), stats.norm(1e9, 100))
    assert "region is 1000000000.3 to 1000000000.7." in text(report)


def test_frame_holds_the_numbers():
    report = rb.assess(*EXAMPLE_1, 0)
    assert report.to_frame().to_dict("records") == [report.to_dict()]


def test_a_users_name_stays_text_in_html():
    name = "<b>$a$&"
    draws = {"posterior": {name: np.random.default_rng(2).normal(0, 0.2, (2, 1000))}}
    page = rb.assess(rb.from_draws(draws, stats.norm(), name))._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "$a$" not in page


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (EXAMPLE_1[:1], {}, "prior is missing"),
        (([1, 2], stats.norm()), {}, "not a model"),
        ((EXAMPLE_1[0].update(EXAMPLE_1[1]), 0.0), {}, "already has its prior"),
        ((*EXAMPLE_2, 1.5), {}, "hypothesis=1.5"),
        ((*EXAMPLE_1, [0, 1]), {}, "hypothesis is an array"),
        ((rb.NormalLocation(20, [0, 1], sd=1), stats.norm()), {}, "one data set"),
        ((*EXAMPLE_1, (0, 1)), {}, "hypothesis=.* tuple.*Interval.*list"),
        (EXAMPLE_1, {"check": 0.3}, "not a Check"),
        (EXAMPLE_1, {"threshold": 5}, "threshold=5"),
        (EXAMPLE_1, {"epsilon": 1}, "epsilon=1"),
        (EXAMPLE_1, {"parameter": "variance"}, "NormalLocationScale only"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        rb.assess(*arguments, **options)


def test_a_repair_that_cannot_be_rounded_is_still_given():
    report = rb.assess(rb.Poisson(4, 0.5), stats.pareto(2, -1))
    assert report["repair_factor"] > 1
