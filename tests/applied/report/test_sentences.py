"""What the report says of the whole prior is true: named cases, and a sweep of realistic ones."""

import os
import re
import shlex

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import integrate, stats

import replicate as rb
from benchmarks.report_cases import awkward, realistic
from replicate.applied.commands.parsing import parse_prior

FLAT, JEFFREYS, VAGUE = stats.beta(1, 1), stats.beta(0.5, 0.5), stats.gamma(0.001, scale=1000)
CAUCHY, INFORMED = stats.cauchy(0, 0.707), rb.truncate(stats.t(3, 0.35, 0.102), lb=0)
ROBUST = rb.Mixture([stats.beta(32, 468), FLAT], [0.8, 0.2])


def text(report):
    return " ".join(str(report).split())


def arms(first, second, priors, hypothesis=0, **options):
    model = rb.TwoGroups(rb.Bernoulli(*first), rb.Bernoulli(*second))
    return rb.assess(model, priors, hypothesis, **options)


def test_widening_the_other_part_overturns_the_papers_third_sample():
    model, prior = rb.NormalLocationScale(20, 9.7941, 1.0082), rb.NormalGamma(0, 1, 5, 5)
    report = rb.assess(model, prior, 1, parameter="variance")
    assert report["tipping_part"] == "mean"
    wider = rb.NormalGamma(0, report["tipping_point"] ** 2, 5, 5)
    assert model.update(wider, "variance").ratio(1) == pytest.approx(1)
    assert "A prior for the mean that is" in text(report)
    assert not re.search("No prior|a weight of", text(report))


def test_a_trial_is_told_in_its_own_terms():
    names = {"names": ("indomethacin", "placebo"), "outcome": "pancreatitis"}
    report = arms((295, 27), (307, 52), (FLAT, ROBUST), rb.Interval(high=0), **names)
    for words in (
        "the probability of pancreatitis is lower in the indomethacin group than in the placebo",
        "pancreatitis in 27 of 295 (9.15%) in the indomethacin group",
        "and in 52 of 307 (16.9%) in the placebo group",
        "(tail probability 0.167 for the placebo group)",
        "from 0.8 and 0.2 to 0.000828 and 0.999",
    ):
        assert words in text(report)
    assert report["second_posterior_weights"][0] == pytest.approx(0.000828306)
    assert report["tipping_part"] == "second"
    shrink = report["tipping_point"] ** -2
    parts = [stats.beta(32 * shrink, 468 * shrink), stats.beta(shrink, shrink)]
    narrow = rb.Mixture(parts, [0.8, 0.2])
    assert rb.Bernoulli(307, 52).check_prior(narrow).tail_probability < 0.05
    assert report["tipping_conflicts"]
    assert "changes direction only where the prior conflicts with the data" in text(report)


def test_both_faults_are_named():
    report = arms((20, 18), (20, 18), (stats.beta(5, 20),) * 2)
    assert "The priors for the first group and the second group conflict" in text(report)


@pytest.mark.parametrize(
    ("model", "prior", "factor"),
    [(rb.Bernoulli(100, 50), JEFFREYS, 0.5**0.5), (rb.Poisson(9, 359), VAGUE, None)],
)
def test_a_prior_that_is_too_vague_is_narrowed(model, prior, factor):
    report = rb.assess(model, prior)
    assert report["tail_probability"] == model.check_prior(prior).tail_probability
    assert report["repair_factor"] == pytest.approx(factor or report["repair_factor"], rel=1e-4)
    assert report["repair_factor"] < 1
    assert "piles its weight at the extremes" in text(report)
    assert "units" not in text(report)


@pytest.mark.parametrize(
    "prior",
    [
        INFORMED,
        parse_prior("truncate(t(3, 0.35, 0.102), lb=0)"),
        stats.truncate(0.102 * stats.make_distribution(stats.t)(df=3) + 0.35, lb=0),
    ],
)
def test_a_cut_prior_is_widened_and_then_cut(prior):
    model = rb.TTest(53, 57, -0.9)
    family = rb.Widening(model, prior)
    assert model.check_prior(family.prior(2)).tail_probability == pytest.approx(0.0573, abs=5e-5)
    assert family.ratio(0, 2) == pytest.approx(8.121241, rel=1e-6)
    assert rb.assess(model, prior, 0)["repaired_prior"].startswith("truncate(t(3, loc=0.35, sc")


@pytest.mark.parametrize(
    ("whole", "ends"),
    [
        (stats.norm(0.3, 0.2), (0, 1)),
        (stats.beta(2, 5), (0.25, 0.6)),
        (stats.logistic(0.2, 0.1), (0.1, 0.9)),
        (stats.norm(-1, 0.15), (0, 1)),
    ],
)
def test_a_cut_prior_agrees_with_quadrature(whole, ends):
    model, share = rb.Bernoulli(20, 7), -np.diff(whole.sf(ends))[0]
    m = integrate.quad(lambda p: stats.binom.pmf(7, 20, p) * whole.pdf(p) / share, *ends)[0]
    expected = stats.binom.pmf(7, 20, 0.3) / m
    prior = rb.truncate(whole, *ends)
    assert model.update(prior).ratio(0.3) == pytest.approx(expected, rel=1e-6)
    assert rb.Widening(model, prior).ratio(0.3, 1) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("prior", "ends", "message"),
    [(FLAT, (2, 3), "no weight"), (CAUCHY, (1, 0), "no weight"), (ROBUST, (0, 1), "each of its")],
)
def test_a_cut_that_cannot_be_made(prior, ends, message):
    with pytest.raises(ValueError, match=message):
        rb.truncate(prior, *ends)


def test_a_repair_that_cannot_assess_the_hypothesis_is_not_recommended():
    report = arms((326, 316), (326, 213), (stats.beta(2, 8),) * 2)
    assert report["repaired_prior"] == "beta(1, 1); beta(1, 1)"
    assert report["repaired_direction"] == "against"


def test_an_effect_size_comes_with_the_mean_that_it_stands_for():
    gains = [9, 10, 11, 12, 10.05]
    sd = np.std(gains, ddof=1)
    report = rb.assess(rb.TTest.from_sample(gains), CAUCHY, 10, outcome="gain")
    claim = f"mean is 10 standard deviations, or about {10 * sd:.3g} in the original units"
    assert claim in text(report)
    model = rb.TTest.from_sample(gains, test_value=10)
    assert model.t == pytest.approx(stats.ttest_1samp(gains, 10).statistic)
    assert "the hypothesis that the mean is 10 (" in text(rb.assess(model, CAUCHY, 0))


def test_a_one_sided_hypothesis_is_set_beside_no_effect():
    model = rb.TTest(20, t=2.3)
    report = rb.assess(model, CAUCHY, rb.Interval(low=0))
    assert report["bayes_factor_against_boundary"] == pytest.approx(3.782747, rel=1e-6)
    assert (
        "Bayes factor 46.1). The data also favour an effect size above 0 over one of exactly 0 "
        "(Bayes factor 3.78)" in text(report)
    )
    other_way = text(rb.assess(model, CAUCHY, rb.Interval(high=0)))
    assert "an effect size above 0 over one of exactly 0 (Bayes factor 3.78)" in other_way


def test_a_vague_priors_verdict_is_qualified_by_its_strength():
    report = rb.assess(rb.NormalLocationScale(20, 0.7, 1), rb.NormalGamma(0, 1, 0.001, 0.001), 0)
    assert re.search(
        r"weak evidence in favour .* strength 0.0029\d\). The low strength", text(report)
    )
    assert "rb.TTest" in text(report)


def test_ties_and_dust():
    report = arms((4, 2), (4, 2), (FLAT, FLAT))
    assert re.search(r"value is -?0.092\d*, which ties with -?0.092", text(report))
    assert report["posterior_mean"] == 0
    assert "tail probability 1" not in text(report)
    nothing = rb.TwoGroups(rb.Poisson(0, 100), rb.Poisson(0, 100), "ratio")
    assert "tell nothing" in text(rb.assess(nothing, (stats.gamma(2), stats.gamma(2))))


def test_a_title_does_not_put_the_tail_off_the_axis_when_it_is_on_it():
    check = rb.check_draws(np.random.default_rng(0).integers(0, 190, 4000), 59)
    assert "off this axis" not in check.plot(Figure().add_subplot()).get_title("left")


def test_the_widths_that_conflict_are_shaded():
    model, prior = rb.NormalLocation(20, 4.0867, sd=1), stats.norm(0.5, 1)
    ax = rb.assess(model, prior, 4).plot(Figure()).axes[-1]
    (band,) = ax.patches
    edge = ((3.5867 / stats.norm.isf(0.025)) ** 2 - 0.05) ** 0.5
    assert band.get_x() == ax.get_xlim()[0]
    assert band.get_x() + band.get_width() == pytest.approx(edge, rel=0.02)


def conflicts(model, prior):
    return min(check.tail_probability for check in model.check_prior(prior).parts.values()) <= 0.05


@pytest.mark.parametrize("prior", [rb.truncate(stats.uniform(-1, 2), lb=0), stats.uniform(0, 1)])
def test_a_one_sided_prior_keeps_its_side(prior):
    report = rb.assess(model := rb.Correlation(30, 0.45), prior, 0)
    assert report["ratio"] == pytest.approx(0.1138556)
    assert "times as wide overturns" not in text(report)
    assert rb.Widening(model, prior).prior(report["tipping_point"] or 0.5).cdf(0) == 0


def test_equal_arms_have_no_tipping_point_at_a_pole():
    report = arms((1500, 6), (1500, 6), (FLAT, FLAT))
    assert (report["tipping_point"] or 0) < 1
    assert "times as wide overturns" not in text(report)


def test_the_width_at_which_the_grade_falls():
    model, lower = rb.Estimate.from_interval(0.63, 0.9, log=True), rb.Interval(high=1)
    family = rb.Widening(model, stats.lognorm(0.19))
    assert family.tipping_point(lower, probability=0.975) == pytest.approx(0.3870855)
    for rule, key, level in ("probability", "strength", 0.95), ("cutoff", "bayes_factor", 10):
        narrow = stats.lognorm(0.19 * family.tipping_point(lower, **{rule: level}))
        assert getattr(model.update(narrow).evidence(lower), key) == pytest.approx(level)
    said = text(rb.assess(model, stats.lognorm(0.19), lower, outcome="hazard ratio"))
    assert (
        f"falls to moderate under a prior {family.tipping_point(lower, probability=0.95):.3g} times"
        in said
    )
    assert "that the hazard ratio is below 1" in said


def test_a_window_between_the_widths_first_tried_is_found():
    model = rb.NormalLocationScale(20, 9.7941, 1.0082)
    report = rb.assess(model, rb.NormalGamma(0, 1, 5, 5), 1, parameter="variance")
    held = report.findings.widths.overturns
    assert not conflicts(model, held.family.prior(held.factor))


def test_a_direction_is_not_mistaken_for_a_difference():
    report = arms(
        (200_000, 10_300), (200_000, 10_000), (FLAT, FLAT), rb.Interval(low=0), names=("0", "1")
    )
    assert "If there is a difference at all, there is strong evidence" in text(report)
    assert "higher in group 0 than in group 1" in text(report)
    assert "a difference of exactly 0 over one above 0 (Bayes factor 28.2)" in text(report)
    assert "beta(" not in text(report)


@pytest.mark.parametrize(
    ("by", "value", "other"), [("difference", 0, "0.0544"), ("ratio", 1, "11.7")]
)
def test_a_scale_that_decides_is_named(by, value, other):
    model = rb.TwoGroups(rb.Bernoulli(1500, 6), rb.Bernoulli(1500, 0), by)
    said = text(rb.assess(model, (FLAT, FLAT), value))
    assert f"On the {by} scale, there is" in said
    assert re.search(f"But on the .* scale, there is .*ratio {other}", said)


@pytest.mark.parametrize("case", range(max(60, 2 * int(os.environ.get("SWEEP_SIZE", 0)))))
@pytest.mark.parametrize("kind", [realistic, awkward])
def test_every_statement_of_a_report_holds(kind, case):
    model, prior, hypothesis, choice = kind(
        np.random.default_rng([int(os.environ.get("SWEEP_SEED", 0)), case])
    )
    report = rb.assess(model, prior, hypothesis, **choice)
    numbers, said = report.to_dict(), text(report)
    assert not re.search(r"\b(nan|None|inf)\b", said)
    assert "tipping point" not in numbers["unanswered"]

    def log_ratio(prior):
        return model.update(prior, **choice).log_ratio(hypothesis)

    def widened(part, factor):
        return rb.Widening(model, prior, part=part, **choice).prior(factor)

    if numbers["conflict"]:
        space = getattr(model, "support", (-np.inf, np.inf))
        typed = tuple(parse_prior(each, space) for each in numbers["repaired_prior"].split(";"))
        code = re.search("original:\n +(.*)", str(report))[1]
        for repaired in (
            typed if len(typed) == 2 else typed[0],
            eval(code, {"rb": rb, "stats": stats}),
        ):
            assert not conflicts(model, repaired)
            if "log_ratio" in numbers:
                expected = numbers["log_repaired_ratio"]
                assert log_ratio(repaired) == pytest.approx(expected, 1e-6, 1e-9)
        median = re.search(r"Under it, the posterior median is (\S+)", said)[1]
        posterior = model.update(repaired, **choice).posterior
        assert float(median) == pytest.approx(posterior.icdf(0.5), rel=0.006, abs=1e-9)
    if numbers.get("direction") not in ("for", "against"):
        return
    sign, widths = np.sign(numbers["log_ratio"]), report.findings.widths
    if factor := numbers["tipping_point"]:
        tipped = widened(numbers["tipping_part"], factor)
        assert log_ratio(tipped) == pytest.approx(0, abs=1e-5)
        assert conflicts(model, tipped) == numbers["tipping_conflicts"]
    if width := widths.overturns:
        assert sign * log_ratio(width.family.prior(width.factor)) < 1e-5
        assert not conflicts(model, width.family.prior(width.factor))
    if found := re.search(r"where the (Bayes factor|posterior probability) is ([\d.]*\d)", said):
        lowered = widths.lowers.family.prior(widths.lowers.factor)
        evidence = model.update(lowered, **choice).evidence(hypothesis)
        level = evidence.bayes_factor if found[1] == "Bayes factor" else evidence.strength
        assert level == pytest.approx(float(found[2]), rel=0.002)
    if found := re.search(r"widths tried, with .* from (\S+) to (\S+) times as wide", said):
        low, high = (float(each.replace(",", "")) for each in found.groups())
        assert (low, high) == (0.001, 1000) or "times as wide (a " in said
        for part in model.parts_to_widen(prior):
            for factor in np.geomspace(min(low * 1.01, 1), max(high / 1.01, 1), 4):
                assert sign * log_ratio(widened(part, factor)) > -1e-6
    if numbers.get("repaired_direction", numbers["direction"]) != numbers["direction"]:
        assert re.search("overturns the evidence, and does not conflict|changes direction", said)


def test_a_large_bayes_factor_with_a_weak_grade_is_explained():
    report = rb.assess(rb.Bernoulli(60, 9), stats.beta(30, 30), rb.Interval(low=0.3))
    before, after = stats.beta.sf(0.3, [30, 39], [30, 81])
    assert after > 0.2
    assert f"posterior probability {after:.3g}" in text(report)
    assert (
        f"falls from {before:.3g} only to {after:.3g}, still above the grading cut-off of 0.2"
        in text(report)
    )
    other_side = rb.assess(rb.Bernoulli(60, 9), stats.beta(30, 30), rb.Interval(high=0.3))
    assert f"only to {1 - after:.3g}, still below the grading cut-off of 0.8" in text(other_side)


def test_the_figure_shows_a_tiny_tail_and_keeps_its_legends_clear():
    figure = rb.assess(rb.Bernoulli(18, 11), stats.beta(3, 44), rb.Interval(low=0.3)).plot(Figure())
    figure.draw_without_rendering()
    belief, check, widths = figure.axes
    tail = check.containers[1][0].get_window_extent()
    assert tail.y1 - check.bbox.y0 > 0.1 * check.bbox.height
    for panel in *belief.child_axes, check, widths:
        assert not any(patch.get_hatch() for patch in panel.patches)
        curves = [line for line in panel.lines if line.get_clip_on()]
        assert (
            max(line.get_clip_box().y1 for line in curves)
            <= panel.get_legend().get_window_extent().y0 + 2
        )


def test_a_misfit_keeps_the_caveat_that_its_own_remedy_would_print():
    rng = np.random.default_rng(4)
    first, second = (rb.Poisson.from_sample(rng.negative_binomial(1, 0.25, 80)) for _ in range(2))
    names = {"names": ("drug", "sham"), "outcome": "patients' falls"}
    model = rb.TwoGroups(first, second, "ratio")
    report = rb.assess(model, (stats.gamma(2),) * 2, rb.Interval(high=1), **names)
    again = eval(report["model_free_call"], {"rb": rb, "stats": stats})
    assert not report["model_fits"]
    key = "bayes_factor_against_boundary"
    assert report[key] == pytest.approx(again[key], rel=1e-3)
    assert re.search("However, the data (slightly )?favour a rate ratio of exactly", text(report))
    assert "the rates of patients' falls (drug over sham)" in text(again)
    assert "(drug over sham)" in shlex.split(report["model_free_command"])[-1]


@pytest.mark.parametrize("second", [None, [3.1, 4.0, 2.2, 3.9, 3.0]])
def test_a_t_test_gives_students_interval_in_the_units_of_the_data(second):
    first = [5.1, 4.2, 6.3, 5.5, 4.8, 5.9]
    theirs = stats.ttest_ind(first, second) if second else stats.ttest_1samp(first, 0)
    low, high = theirs.confidence_interval()
    said = text(rb.assess(rb.TTest.from_sample(first, second, test_value=2), CAUCHY, 0))
    found = re.search(r"95% confidence interval (?:of )?(\S+) to ([\d.]+\d)", said)
    assert [float(end) for end in found.groups()] == pytest.approx([low, high], abs=0.006)


def test_a_limit_is_not_rounded_onto_the_hypothesis():
    model = rb.Estimate(1.004 * np.exp(-1.959964 * 0.11), se=0.11, log=True)
    assert "to 1.004)" in text(rb.assess(model, stats.lognorm(100), 1))


def test_an_outlier_that_decides_comes_with_the_effect_without_it():
    values = [0.9, 1.4, 0.6, 1.1, 1.6, 0.8, 1.2, 1.0, 0.5, 1.3, 0.7, 1.5]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    said = text(rb.assess(rb.TTest.from_sample([*values, 31]), CAUCHY, 0))
    rest = f"the mean is 1.05 (95% confidence interval {low:.3g} to {high:.3g})"
    assert f"without the most outlying observation (a value of 31), {rest}" in said


def test_unequal_spreads_are_called_harmless_only_if_the_verdict_is_the_same_without_them():
    scores = stats.norm.ppf(np.arange(0.5, 30) / 30)
    seen = set()
    for gap in np.arange(6, 14, 0.5):
        report = rb.assess(rb.TTest.from_sample(7 * scores, gap + 20 * scores[2:-2]), CAUCHY, 0)
        if report["model_fits"] and report["direction"] != report["model_free_direction"]:
            assert "does not matter" not in text(report)
        seen.add("does not matter" in text(report))
    assert seen == {True, False}


def test_a_conflict_has_a_remedy_even_where_the_hypothesis_has_no_ratio():
    model = rb.TwoGroups(rb.Poisson(2, 13), rb.Poisson(6, 36))
    report = rb.assess(model, (stats.gamma(0.001, scale=1000), stats.gamma(0.5, scale=2)), 0)
    assert "ratio" not in report.to_dict()
    assert not conflicts(model, tuple(map(parse_prior, report["repaired_prior"].split(";"))))


def test_a_limit_that_floating_point_cannot_hold_is_not_called_infinite():
    model = rb.TwoGroups(rb.Poisson(0, 15), rb.Poisson(0, 37), "ratio")
    report = rb.assess(model, (stats.gamma(0.5, scale=2), stats.gamma(0.001, scale=1000)))
    assert "to beyond 1e308)" in text(report)


@pytest.mark.parametrize(
    ("per", "exposure"),
    [
        ("1000 catheter-days", "11,200 catheter-days"),
        ("100 000 person-years", "1,120,000 person-years"),
        ("1,000 days", "11,200 days"),
        ("year", "11.2 years"),
        ("two years", "an exposure of 11.2"),
        ("0.5 years", "an exposure of 11.2"),
    ],
)
def test_an_exposure_is_given_in_the_unit_that_the_outcome_names(per, exposure):
    report = rb.assess(rb.Poisson(19, 11.2), stats.gamma(2), outcome=f"infections per {per}")
    assert f"(19 events in {exposure})" in text(report)


def test_a_grade_that_falls_by_its_strength_first_is_placed_there():
    model = rb.Estimate(1.08, se=0.087, log=True)
    said = text(rb.assess(model, stats.lognorm(0.1, scale=0.7), 1))
    found = re.search(
        r"moderate under a prior ([\d.]+) times as wide, where the strength is 0.5", said
    )
    grades = [
        rb.assess(model, stats.lognorm(0.1 * float(found[1]) * step, scale=0.7), 1)["grade"]
        for step in (0.99, 1.01)
    ]
    assert grades == ["strong", "moderate"]


@pytest.mark.parametrize("side", [1, -1])
def test_the_sign_of_a_correlation_is_set_beside_no_correlation(side):
    model, prior = rb.Correlation(48, side * 0.303), stats.uniform(-1, 2)
    report = rb.assess(model, prior, rb.Interval(low=0) if side > 0 else rb.Interval(high=0))
    one_sided = stats.uniform(min(side, 0), 1)
    factor = 1 / model.update(one_sided).ratio(0)
    sided = "a correlation above 0" if side > 0 else "a correlation below 0"
    assert f"{sided} over one of exactly 0 (Bayes factor {factor:#.3g})" in text(report)


@pytest.mark.parametrize(
    ("second", "both"), [([0, 0, 14] * 10, True), ([3, 5, 8, 2, 6] * 6, False)]
)
def test_a_misfit_in_both_groups_is_not_laid_on_one(second, both):
    groups = rb.Poisson.from_sample([0, 0, 20] * 10), rb.Poisson.from_sample(second)
    said = text(rb.assess(rb.TwoGroups(*groups, "ratio"), (stats.gamma(2, scale=3),) * 2, 1))
    assert "The Poisson model does not fit" in said
    assert ("in the second group the counts have" in said) == both
    assert "in the first group the counts have" in said


def test_a_prior_that_stands_in_is_stated_as_it_is_used():
    groups = rb.Poisson.from_sample([0, 0, 20] * 10), rb.Poisson.from_sample([0, 0, 14] * 10)
    priors = stats.gamma(2, scale=3), stats.gamma(4, scale=1)
    report = rb.assess(rb.TwoGroups(*groups, "ratio"), priors, 1)
    stated = re.search(r"original \(median ([\d.]+), standard deviation ([\d.]+) on", text(report))
    ratio = stats.betaprime(2, 4, scale=3)
    low, median, high = ratio.ppf([0.16, 0.5, 0.84])
    expected = median, np.log(high / low) / (2 * stats.norm.ppf(0.84))
    assert [*map(float, stated.groups())] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("mean", "sd", "n", "written"),
    [
        (106.62, 12.9, 60, "106.6"),
        (99.26, 10.7, 58, "99.3"),
        (0, 1, 9, "0"),
        (-0.78, 0.796, 70, "-0.780"),
        (1e6 + 0.123, 2, 20, "1000000.12"),
        (5.12345, 1, 250_000, "5.123"),
    ],
)
def test_a_mean_has_the_decimals_of_its_spread(mean, sd, n, written):
    values = mean + sd * stats.zscore(np.arange(n), ddof=1)
    said = text(rb.assess(rb.Estimate.from_sample(values), stats.norm(mean, sd)))
    assert f"a mean of {written} (" in said


@pytest.mark.parametrize(("by", "named"), [("ratio", "a probability"), ("odds_ratio", "an odds")])
def test_a_ratio_of_the_study_is_not_left_to_pass_for_the_relative_belief_ratio(by, named):
    model = rb.TwoGroups(rb.Bernoulli(300, 27), rb.Bernoulli(300, 52), by)
    said = text(rb.assess(model, (stats.beta(1, 1),) * 2, rb.Interval(high=1)))
    assert f"favour {named} ratio below 1 over one of exactly 1" in said
