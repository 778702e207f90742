"""`python -m replicate check`, and the priors that it reads."""

import io
import json
import shlex
import subprocess
import sys

import openpyxl
import pytest
from matplotlib.figure import Figure
from scipy import stats

import replicate as rb
from replicate.__main__ import main
from replicate.applied.commands.parsing import parse_hypothesis, parse_prior
from replicate.applied.report.words import describe_prior

BERNOULLI = "bernoulli --n 20 --successes 17 --prior 'beta(5, 20)'"
NORMAL = "normal-location --n 20 --mean 0 --sd 1"


@pytest.fixture
def check(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "x.csv").write_text("id;Gain;cured;same\n1;1,5;yes;1\n2;-0,5;no;1\n3;2;yes;1\n")

    (tmp_path / "trial.csv").write_text(
        "arm,before,after,outcome,falls,years\nplacebo,3,4,Ill,2,1.5\ndrug,1,5,Well,0,2\n"
        "drug,2,4.5,well,1,1\nplacebo,4,3,Well,4,2\ndrug,NA,7,,,1\nplacebo,2,2.5,Ill,3,0.5\n"
    )

    def run(command, subcommand="check"):
        assert main([subcommand, *shlex.split(command)]) == 0
        return capsys.readouterr().out

    return run


def test_a_conflict_is_a_finding_and_not_a_failure(check):
    numbers = json.loads(check(f"{BERNOULLI} --hypothesis 0.25 --json"))
    assert numbers["tail_probability"] == pytest.approx(stats.betabinom.sf(16, 20, 5, 20))
    assert numbers["direction"] == "against"
    in_python, prior = rb.assess(rb.Bernoulli(20, 17), stats.beta(5, 20)), numbers["repaired_prior"]
    assert check(BERNOULLI) == f"{in_python}\n".replace(f"stats.{prior}", f'--prior "{prior}"')


@pytest.mark.parametrize(
    ("model", "column", "summary"),
    [
        ("bernoulli --prior beta(2,2)", "cured", "--successes 2"),
        ("normal-location --sd 2 --prior cauchy(0,1) --hypothesis -1e-3", "gain", "--mean 1"),
        ("location-scale --prior normal_gamma(0,1,5,5)", "gain", "--mean 1 --variance 1.75"),
        ("t-test --prior cauchy(0,1) --hypothesis '>0'", "gain", f"--t {(3 / 1.75) ** 0.5}"),
    ],
)
def test_a_file_gives_what_its_summary_gives(check, model, column, summary):
    from_file = f"{model} --data x.csv --column {column}"
    assert check(from_file).startswith("Read 3 values from x.csv, below the header")
    numbers, expected = (
        json.loads(check(f"{c} --json")) for c in (from_file, f"{model} --n 3 {summary}")
    )
    assert {key: numbers[key] for key in expected} == expected


def test_a_test_value_is_in_the_datas_units(check):
    command = "t-test --data x.csv --column gain --test-value 4 --prior cauchy(0,1) --hypothesis 0"
    assert json.loads(check(f"{command} --json"))["t"] == pytest.approx(-3 * (3 / 1.75) ** 0.5)
    assert "the hypothesis that the mean is 4 " in " ".join(check(command).split())


@pytest.mark.parametrize(
    ("options", "model", "value"),
    [
        ("estimate --estimate 2.1 --se 0.9 --df 8", rb.Estimate(2.1, 0.9, 8), 0),
        ("estimate --interval .74 .92 --log", rb.Estimate.from_interval(0.74, 0.92, log=True), 1),
        ("estimate --data x.csv --column gain", rb.Estimate.from_sample([1.5, -0.5, 2]), 0),
        (
            "estimate --data trial.csv --column after --minus before",
            rb.Estimate.from_sample([1, 4, 2.5, -1, 0.5]),
            0,
        ),
        (
            "estimate --data trial.csv --column after --by arm",
            rb.Estimate.from_sample([5, 4.5, 7], [4, 3, 2.5]),
            0,
        ),
        (
            "estimate --data trial.csv --column falls --by arm --exposure years --compare ratio",
            rb.Estimate.from_sample([0, 1], [2, 4, 3], "ratio", ([2, 1], [1.5, 2, 0.5])),
            1,
        ),
        ("correlation --n 83 --r 0.1", rb.Correlation(83, 0.1), 0),
        (
            "correlation --data trial.csv --column before --with after",
            rb.Correlation.from_sample([3, 1, 2, 4, 2], [4, 5, 4.5, 3, 2.5]),
            0,
        ),
    ],
)
def test_estimates_and_correlations(check, options, model, value):
    prior = "lognorm(1)" if value else "uniform(-1, 2)"
    numbers = json.loads(check(f"{options} --prior '{prior}' --hypothesis {value} --json"))
    assert numbers["ratio"] == pytest.approx(model.update(parse_prior(prior)).ratio(value))


@pytest.mark.parametrize(
    ("table", "option"),
    [
        ("arm,cured,count\na,yes,12\na,no,48\nb,yes,30\nb,no,30", "--count count"),
        ("arm,cured,n\na,12,60\nb,30,60", "--trials n"),
        ("arm,cured,ill\na,12,48\nb,30,30", "--failures ill"),
    ],
)
def test_a_two_by_two_table(check, capsys, tmp_path, table, option):
    (tmp_path / "t.csv").write_text(table)
    command = "bernoulli --data t.csv --column cured --by arm --prior beta(1,1) --hypothesis 0"
    assert json.loads(check(f"{command} {option} --json"))["ratio"] == pytest.approx(0.01210467)
    with pytest.raises(SystemExit):
        check(command)
    assert option.split()[0] in capsys.readouterr().err


def test_plot_is_saved(check, tmp_path):
    check(f"{BERNOULLI} --plot out.svg")
    assert "6.2e-06" in (tmp_path / "out.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required"),
        ("binomial", "invalid choice"),
        (f"{NORMAL} --prior cauchy(0.707)", "Write loc=0.707 or scale=0.707"),
        ("poisson --events 3 --exposure 2 --prior 'gamma(2, 0.1)'", "(for a rate, scale=10)"),
        ("poisson --events 3 --prior gamma(2)", "add --exposure"),
        ("poisson --events 3 --exposure years --prior gamma(2)", "needs --data"),
        ("poisson --events -3 --exposure 2 --prior gamma(2)", "events=-3"),
        ("t-test --data x.csv --column same --prior cauchy(0,1)", "no variation"),
        ("t-test --n 9 --t 1 --prior cauchy(0,1) --prior norm(0,1)", "give one"),
        (f"{BERNOULLI} --hypothesis 0.3..0.1", "is empty"),
        (f"{BERNOULLI} --hypothesis 0.1-0.3", "-0.1..0.1"),
        (f"{BERNOULLI} --compare ratio", "needs two groups"),
        (f"{BERNOULLI} --successes 1 2", "two each"),
        (
            "normal-location --n 9 9 --mean 1 2 --sd 1 --prior norm(0,1) --compare odds-ratio",
            "invalid choice",
        ),
        (f"{NORMAL} --prior 'norm(0,1) + norm(0,9)'", "give each part a weight"),
        (f"{NORMAL} --prior '0.5*norm(0,1) + 0.6*norm(0,9)'", "sums to 1.1"),
        (BERNOULLI.replace("17", "23"), "successes=23 exceeds n=20"),
        (BERNOULLI.replace("--n 20", ""), "add --n, or --data"),
        (BERNOULLI.replace("beta", "norm"), "wrong kind of prior"),
        (f"{BERNOULLI} --hypothesis nan", "hypothesis=nan"),
        (f"{BERNOULLI} --data x.csv", "both give the data"),
        (f"{BERNOULLI} --column x", "add --data"),
        (f"{BERNOULLI} --plot x.csv", "end the name in"),
        (f"{BERNOULLI} --plot nowhere/x.png", "nowhere"),
        ("bernoulli --prior beta(1,1) --data missing.csv", "missing.csv"),
        ("bernoulli --prior beta(1,1) --data x.csv --column gain", "line 2: '1,5' is not 0 or 1"),
        ("location-scale --prior normal_gamma(0,1,5,5) --data x.csv --column same", "differ"),
        ("normal-location --n 20 --mean 0 --prior norm(0,1)", "--sd"),
        (f"{NORMAL} --prior normal_gamma(0,1,5,5)", "wrong kind of prior"),
        (f"{NORMAL} --prior norm", "give a name and numbers"),
        (f"{NORMAL} --prior cauchi(0,1)", "did you mean cauchy"),
        (f"{NORMAL} --prior poisson(3)", "not a continuous distribution"),
        (f"{NORMAL} --prior norm(0,-1)", "does not allow loc = 0, scale = -1"),
        (f"{NORMAL} --prior norm(0,5,1)", "too many numbers"),
        (f"{NORMAL} --prior norm(0,variance=4)", "variance is unknown: write norm(loc, scale)"),
        (f"{NORMAL} --prior norm(0,loc=4)", "loc is given twice"),
        (f"{NORMAL} --prior t()", "df is missing"),
        (f"{NORMAL} --prior norm(0,2**2)", "'2**2' is not a plain number"),
        (f"{NORMAL} --prior norm(exit(7),1)", "'exit(7)' is not a plain number"),
    ],
)
def test_bad_input_gets_one_line(check, capsys, command, message):
    with pytest.raises(SystemExit) as stop:
        check(command)
    output, error = capsys.readouterr()
    assert (stop.value.code, output, error.count("\n")) == (2, "", 1)
    assert message in error


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Normal(−.5, 2e0)", "normal with mean -0.5 and standard deviation 2 (variance 4)"),
        (" stats.t( 3, scale = 2 ) ", "t with df=3, loc=0, scale=2 "),
        ("uniform(0.2, 0.5)", "runs from 0.2125 to 0.6875"),
        ("truncnorm(0, inf)", "normal with mean 0 and standard deviation 1, cut to lie above 0 "),
        (
            "normal_gamma(1, 2, rate=4, shape=3)",
            "shape 3 and rate 4, and the mean is normal around 1",
        ),
    ],
)
def test_a_prior_is_repeated_in_words(text, words):
    assert words in describe_prior(parse_prior(text))


CAUCHY, FLAT, GAMMA = stats.cauchy(0, 1), stats.beta(1, 1), stats.gamma(2)
ROBUST = rb.Mixture([stats.beta(3, 4), FLAT], [0.8, 0.2])


@pytest.mark.parametrize(
    ("command", "belief", "words"),
    [
        (
            "t-test --column after --minus before --prior cauchy(0,1)",
            lambda: rb.TTest.from_sample([1, 4, 2.5, -1, 0.5]).update(CAUCHY),
            "left out 1 row with a missing cell (1 in 'before'). Each value is 'after' less",
        ),
        (
            "t-test --column after --by arm --groups placebo drug --prior cauchy(0,1)",
            lambda: rb.TTest.from_sample([4, 3, 2.5], [5, 4.5, 7]).update(CAUCHY),
            "the difference in means (placebo less drug)",
        ),
        (
            "bernoulli --column outcome --success well --by arm --compare odds-ratio "
            "--prior beta(1,1) --prior '0.8*beta(3, 4) + 0.2*beta(1, 1)'",
            lambda: rb.compare(
                rb.Bernoulli(2, 2).update(FLAT), rb.Bernoulli(3, 1).update(ROBUST), "odds_ratio"
            ),
            "(drug over placebo)",
        ),
        (
            "poisson --column falls --exposure years --by arm --compare ratio --prior gamma(2)",
            lambda: rb.compare(
                rb.Poisson(1, 3).update(GAMMA), rb.Poisson(9, 4).update(GAMMA), "ratio"
            ),
            "For falls per year, we observed a rate of",
        ),
    ],
)
def test_groups_pairs_and_labels_give_what_python_gives(check, command, belief, words):
    command += " --data trial.csv --hypothesis 0.5..2"
    numbers = json.loads(check(f"{command} --json"))
    assert numbers["ratio"] == pytest.approx(belief().ratio(rb.Interval(0.5, 2)))
    assert numbers["values_read"] + numbers["values_missing"] == 6
    assert words in " ".join(check(command).split())


def test_two_groups_from_their_statistics(check):
    command = "bernoulli --n 295 307 --successes 27 52 --prior 'beta(1,1); beta(8,110)'"
    assert json.loads(check(f"{command} --hypothesis 0 --json"))["ratio"] == pytest.approx(
        2.439202527
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-1e-3", -0.001),
        ("> 0.3", rb.Interval(low=0.3)),
        ("<=0", rb.Interval(high=0)),
        ("−0.1..0.1", rb.Interval(-0.1, 0.1)),
        ("1..2", rb.Interval(1, 2)),
    ],
)
def test_hypotheses(text, expected):
    assert parse_hypothesis(text) == expected


def test_plan(check, tmp_path):
    command = "bernoulli --prior beta(2,8) --hypothesis 0.15 --delta 0.07"
    assert check(f"{command} --plot plan.svg", "plan").startswith("The study needs 493 values.")
    assert "At a size of 493" in (tmp_path / "plan.svg").read_text(encoding="utf-8")
    command = "t-test --two-groups --prior cauchy(0,0.70710678) --hypothesis 0 --delta 0.5"
    assert (
        json.loads(check(f"{command} --cutoff 0.16666667 --in-favour 0.05 --json", "plan"))["n"]
        == 164
    )


def test_plan_a_trial(check, tmp_path):
    command = (
        "bernoulli --two-groups --baseline 0.17 --prior beta(1,1) beta(2,8) --hypothesis '<0' "
        "--delta 0.08 --probability 0.975 --against 0.2 --in-favour 0.03 --allocation 2"
    )
    numbers = json.loads(check(f"{command} --json --plot plan.svg", "plan"))
    design = rb.TwoGroups(rb.Bernoulli(2 * numbers["n"]), rb.Bernoulli(numbers["n"]))
    priors = stats.beta(1, 1), stats.beta(2, 8)
    bias = design.bias(priors, rb.Interval(high=0), 0.08, probability=0.975, baseline=0.17)
    assert (numbers["first_n"], numbers["in_favour"]) == (2 * numbers["n"], bias.in_favour)
    said = check(command, "plan")
    assert f"Power: {1 - bias.against:.4g}" in said
    assert f"Type I error: {bias.in_favour:.4g}" in said
    assert "If the baseline drifts" in (tmp_path / "plan.svg").read_text(encoding="utf-8")


def test_a_long_search_shows_its_progress_on_a_terminal_only(capsys, monkeypatch):
    command = "plan poisson --two-groups --baseline 1 --prior gamma(2) --hypothesis 0 --delta 0.5"
    monkeypatch.setattr("replicate.applied.commands.plan.PATIENCE", 0)
    main(command.split())
    assert not capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(command.split())
    assert "Trying a size of" in capsys.readouterr().err


def test_standard_input(check, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"yes\nno\nyes\n")))
    assert check("bernoulli --prior beta(1,1) --data -").startswith(
        "Read 3 values from standard input"
    )


def test_a_closed_pipe_is_a_quiet_exit():
    command = [sys.executable, "-m", "replicate", "check", *shlex.split(BERNOULLI)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_figure_leaves_out_the_widths_at_which_there_is_no_ratio(check, tmp_path):
    groups = "bernoulli --n 116 120 --successes 21 40 --prior beta(1,1) --hypothesis 0"
    check(f"{groups} --plot groups.png")
    family = rb.Widening(
        rb.TwoGroups(rb.Bernoulli(116, 21), rb.Bernoulli(120, 40)), [stats.beta(1, 1)] * 2
    )
    assert family.plot(Figure().add_subplot(), 0).get_xlim()[1] == 1
    assert (tmp_path / "groups.png").stat().st_size


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        ("plan bernoulli --prior beta(1,1) --hypothesis 0 --delta 0.1 --two-groups", "--baseline"),
        (
            "plan bernoulli --prior beta(1,1) --hypothesis 0 --delta .1 --baseline .2",
            "--two-groups",
        ),
        ("plan t-test --prior cauchy(0,1) --hypothesis >0 --delta 0.5", "--probability auto"),
        ("check t-test --prior cauchy(0,1) --data x.csv --by id --groups 1 2 3", "one pair"),
    ],
)
def test_what_the_command_cannot_do_gets_a_remedy(check, capsys, command, remedy):
    with pytest.raises(SystemExit):
        main(command.split())
    assert remedy in capsys.readouterr().err


def test_a_misspelt_group_is_counted_in_the_keys_too(check, tmp_path):
    (tmp_path / "g.csv").write_text("arm,y\na,1\nb,2\na,2\nb,5\nb.,3\n")
    command = "t-test --prior cauchy(0,1) --data g.csv --column y --by arm --groups a b"
    assert "'b.' (1)" in check(command)
    assert json.loads(check(f"{command} --json"))["values_in_other_groups"] == 1


def test_the_outcome_is_named_in_the_users_words(check):
    said = " ".join(check(f"{BERNOULLI} --outcome relapse").split())
    assert "We observed relapse in 17 of 20 (85.0%)" in said


@pytest.mark.parametrize(
    ("command", "meant", "ratio"),
    [
        (
            "correlation --n 80 --r 0.35 --hypothesis 0 --prior uniform(-1,1)",
            "uniform(loc=-1, scale=2)",
            0.050,
        ),
        (
            "correlation --n 80 --r 0.35 --hypothesis 0 --prior beta(3,3)",
            "beta(3, 3, loc=-1, scale=2)",
            0.034,
        ),
        (
            "estimate --interval .75 .93 --log --hypothesis 1 --prior norm(0,0.35)",
            "lognorm(0.35)",
            0.034,
        ),
    ],
)
def test_a_prior_typed_as_others_write_it_gets_what_to_type(check, capsys, command, meant, ratio):
    with pytest.raises(SystemExit):
        check(command)
    assert meant in capsys.readouterr().err
    numbers = json.loads(check(f"{command.rpartition(' ')[0]} '{meant}' --json"))
    assert numbers["ratio"] == pytest.approx(ratio, abs=1e-3)


def test_pairs_and_summarised_groups_are_named(check):
    pairs = (
        "t-test --data trial.csv --column after --minus before --prior cauchy(0,1) --hypothesis 0"
    )
    said = " ".join(check(f"{pairs} --outcome pain").split())
    assert "For the paired difference in pain (after less before), we observed a mean of" in said
    arms = "bernoulli --n 20 30 --successes 5 9 --prior beta(1,1) --groups oral drip"
    assert "5 of 20 (25.0%) in the oral group" in " ".join(check(arms).split())


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("--estimate 0.74", "an estimate of 0.74, with a 95% confidence interval of 0.65 to 0.85."),
        ("--level 0.9", "the data give a 90% confidence interval of 0.65 to 0.85."),
        ("--groups drug placebo", "For the ratio (drug against placebo), the data give"),
    ],
)
def test_a_published_interval_is_quoted_as_given(check, given, said):
    command = f"estimate --interval 0.65 0.85 --log --prior lognorm(0.35) {given}"
    assert said in " ".join(check(command).split())


@pytest.mark.parametrize(
    ("column", "outcome", "said"),
    [
        ("Person_Years", "", "For n per person-year,"),
        ("days", "--outcome falls", "For falls per day,"),
        ("days", "--outcome 'falls per bed-day'", "For falls per bed-day,"),
        ("thousand_days", "", "For n per unit of thousand_days,"),
    ],
)
def test_an_exposure_has_the_unit_that_its_column_names(check, tmp_path, column, outcome, said):
    (tmp_path / "e.csv").write_text(f"n,{column}\n3,10\n5,12\n1,7\n")
    command = f"poisson --data e.csv --column n --exposure {column} --prior gamma(1) {outcome}"
    assert said in " ".join(check(command).split())


def test_the_columns_of_pairs_can_be_named(check):
    pairs = "t-test --data trial.csv --column after --minus before --prior cauchy(0,1)"
    said = " ".join(check(f"{pairs} --hypothesis 0 --groups 'week 12' baseline").split())
    assert "For the paired difference (week 12 less baseline)" in said
    assert "the hypothesis that the mean difference is 0" in said


TWO_BY_TWO = {
    "--by Arm --column Died --failures Lived": (
        "Arm,Died,Lived,All\nDrug,27,268,295\nPlacebo,52,255,307\nTotal,79,523,602"
    ),
    "--column Outcome --success Died --count Drug Placebo": (
        "Outcome,Drug,Placebo,All\nDied,27,52,79\nLived,268,255,523\nTotal,295,307,602"
    ),
    "--by Arm --column Outcome --success Died --count n": (
        "Arm,Outcome,n\nDrug,Died,27\nDrug,Lived,268\nDrug,Total,295\n"
        "Placebo,Died,52\nPlacebo,Lived,255\nPlacebo,Total,307\nTotal,,602"
    ),
}


@pytest.mark.parametrize("leave_out", ["--missing", "--skip"])
@pytest.mark.parametrize("options", TWO_BY_TWO)
def test_each_layout_of_a_two_by_two_table_gives_the_same_counts(
    check, tmp_path, options, leave_out
):
    (tmp_path / "t.csv").write_text(TWO_BY_TWO[options])
    command = f"bernoulli --data t.csv {options} --prior beta(1,1) --json"
    found = json.loads(check(f"{command} {leave_out} Total"))
    counts = [
        found[f"{group}_{key}"] for group in ("first", "second") for key in ("successes", "n")
    ]
    assert (found["groups"], counts) == (["Drug", "Placebo"], [27, 295, 52, 307])
    with pytest.raises(SystemExit):
        check(command)


def test_names_that_would_swap_two_columns_are_refused(check, capsys):
    pairs = "t-test --data trial.csv --column after --minus before --prior cauchy(0,1)"
    with pytest.raises(SystemExit):
        check(f"{pairs} --groups Before After")
    assert "swap the columns themselves" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "merged", "options"),
    [
        (
            "Outcome,Treatment arm,,Total|,Drug,Placebo,|Died,27,52,79|Lived,268,255,523"
            "|Total,295,307,602",
            "A2:A3 B2:C2 D2:D3",
            "--column Outcome --success Died --count Drug Placebo --skip Total",
        ),
        (
            ",Drug,Placebo,Total|Died,27,52,79|Lived,268,255,523|Total,295,307,602",
            "",
            "--column '#1' --success Died --count Drug Placebo --skip Total",
        ),
        (
            "Arm,Outcome,n|Drug,Died,27|,Lived,268|Drug total,,295|Placebo,Died,52|,Lived,255"
            "|Placebo total,,307",
            "A3:A4 A5:B5 A6:A7 A8:B8",
            "--by Arm --column Outcome --success Died --count n "
            "--skip 'Drug total' 'Placebo total'",
        ),
        (
            "Arm,Died,,Total|,No,Yes,|Drug,268,27,295|Placebo,255,52,307|Total,523,79,602",
            "A2:A3 B2:C2 D2:D3",
            "--by Arm --column Yes --trials Total --skip Total",
        ),
        (
            ",0,1,Sum|Drug,268,27,295|Placebo,255,52,307|Sum,523,79,602",
            "",
            "--by '#1' --column 1 --trials Sum --skip Sum",
        ),
        (
            "Arm,Site,Died,n|Drug,1,20,200|,2,7,95|,Subtotal,27,295|Placebo,1,35,200|,2,17,107"
            "|,Subtotal,52,307",
            "A3:A5 A6:A8",
            "--by Arm --column Died --trials n --skip Subtotal",
        ),
    ],
)
def test_a_clinicians_workbook(check, tmp_path, rows, merged, options):
    save_workbook(tmp_path / "t.xlsx", rows, f"A1:C1 {merged}")
    said = " ".join(check(f"bernoulli --data t.xlsx {options} --prior beta(1,1)").split())
    assert "27 of 295 (9.15%) in the Drug group, and in 52 of 307 (16.9%) in the Placebo" in said


@pytest.mark.parametrize("total", ["Total", "N", "All patients", "Randomised", "No. of patients"])
@pytest.mark.parametrize("option", ["", "--missing", "--skip"])
def test_a_row_of_totals_is_never_taken_for_the_failures(check, tmp_path, capsys, total, option):
    (tmp_path / "t.csv").write_text(f"Outcome,Drug,Placebo\nDied,12,25\n{total},120,118")
    command = "bernoulli --data t.csv --column Outcome --success Died --count Drug Placebo"
    with pytest.raises(SystemExit):
        check(f"{command} --prior beta(1,1) {option} {repr(total) if option else ''}")
    assert "typed, with --n and --successes" in capsys.readouterr().err


def test_a_group_with_the_name_of_a_total_gets_a_question(check, tmp_path):
    (tmp_path / "t.csv").write_text("kind,died,n\nALL,12,120\nAML,25,118")
    command = "bernoulli --data t.csv --by kind --column died --trials n --prior beta(1,1)"
    with pytest.raises(SystemExit):
        check(command)
    assert "12 of 120" in check(f"{command} --groups ALL AML")


def save_workbook(path, rows, merged):
    book = openpyxl.Workbook()
    for row in f"Table 2. Deaths by arm|{rows}".split("|"):
        book.active.append([int(x) if x.isdigit() else x or None for x in row.split(",")])
    for cells in merged.split():
        book.active.merge_cells(cells)
    book.save(path)


def test_a_heading_over_two_columns_is_not_taken_for_the_first(check, tmp_path, capsys):
    rows = "Arm,Died,,Total|,No,Yes,|Drug,268,27,295|Placebo,255,52,307"
    save_workbook(tmp_path / "t.xlsx", rows, "A2:A3 B2:C2 D2:D3")
    options = "--by Arm --column Died --trials Total --skip Total --prior beta(1,1)"
    with pytest.raises(SystemExit):
        check(f"bernoulli --data t.xlsx {options}")
    assert "2 columns are named 'Died'" in capsys.readouterr().err


@pytest.mark.parametrize("outcome", ["falls per year", "falls per 1000 days"])
def test_a_unit_that_the_exposure_contradicts_is_refused(check, tmp_path, capsys, outcome):
    (tmp_path / "e.csv").write_text("n,days\n3,10\n5,12\n1,7\n")
    command = "poisson --data e.csv --column n --exposure days --prior gamma(1)"
    with pytest.raises(SystemExit):
        check(f"{command} --outcome '{outcome}'")
    assert "makes the rate one per day" in capsys.readouterr().err
