import ast
import math
import re
import subprocess
import sys
from itertools import pairwise

import nbformat
import pytest

from replicate.paper import ROOT, runner
from replicate.paper.parameters import STATISTICS, read_parameters

NBVAL = ("pytest", "--nbval", "--nbval-current-env", "-x", "notebooks/normal_location.ipynb")


def defaults(name):
    cells = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4).cells
    namespace = {}
    exec(next(c.source for c in cells if "parameters" in c.metadata.get("tags", [])), namespace)
    return namespace


def execute(name, **parameters):
    """What the notebook says outside its solutions, given these parameters."""
    [notebook] = runner.run([ROOT / "notebooks" / f"{name}.ipynb"], parameters).values()
    cells = [cell for cell in notebook.cells if "solution" not in cell.metadata.get("tags", [])]
    shown = [output for cell in cells for output in cell.get("outputs", [])]
    assert not [output.text for output in shown if output.output_type == "stream"]  # no warnings
    return "\n".join(output.data.get("text/markdown", "") for output in shown)


def test_nbval_fails_on_a_changed_published_digit(checkout):
    checkout.edit("data/published.csv", "0.8141", "0.8151")
    status, output = checkout.run(*NBVAL)
    assert status == 1
    assert "example1.no-conflict.tail (printed 0.8151" in output


def test_nbval_fails_on_a_changed_formula(checkout):
    checkout.edit("notebooks/normal_location.ipynb", "log_rho(mean, 0)", "log_rho(mean, 1)")
    status, output = checkout.run(*NBVAL)
    assert status == 1
    assert "example1.no-conflict.maximum is 4.71" in output


def test_nbval_fails_on_a_changed_verdict(checkout):
    checkout.edit(
        "data/claims.csv", 'changes in the prior.",conditional', 'changes in the prior.",holds'
    )
    status, output = checkout.run(*NBVAL[:-1], "notebooks/claims.ipynb")
    assert status == 1
    assert "gives thesis the verdict 'holds', but the computation gives 'conditional'" in output


def exercises():
    """Each exercise's notebook, the parameters that it says to set, and its answers, in bold."""
    for path in runner.notebooks():
        for question, solution in pairwise(nbformat.read(path, as_version=4).cells):
            if "solution" in solution.metadata.get("tags", []):
                said = solution.outputs[0].data["text/markdown"]
                changes = re.findall(r"`(\w+) = (.+?)`", question.source + said)
                parameters = {name: ast.literal_eval(value) for name, value in changes}
                yield pytest.param(
                    path.stem, parameters, re.findall(r"\*\*(.+?)\*\*", said), id=path.stem
                )


def test_every_notebook_has_exercises():
    assert {each.id for each in exercises()} == {path.stem for path in runner.notebooks()}


@pytest.mark.parametrize(("name", "parameters", "answers"), list(exercises()))
def test_following_an_exercise_shows_its_answers(name, parameters, answers):
    assert parameters
    assert answers
    cells = {cell.strip() for cell in execute(name, **parameters).split("|")}
    assert [answer for answer in answers if answer not in cells] == []


@pytest.mark.parametrize(
    ("mean", "variance", "repaired"), [(9.7941, 23.9593, False), (1.2, 0.05, True)]
)
def test_the_mean_is_checked_again_once_the_variance_is_repaired(run, mean, variance, repaired):
    said = run("location_scale", mean=mean, variance=variance).said
    assert ": the prior on the variance |" in said
    assert (": the prior on the mean |" in said) == repaired


def test_a_prior_that_is_narrowed_is_not_said_to_be_widened(run):
    said = run("bernoulli", n=100, successes=[50, 0], prior_alpha=0.5, prior_beta=0.5).said
    assert "| 50 of 100 | 0.7071 |" in said
    assert "widen" not in said


def test_other_data_are_not_compared_and_write_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = execute("bernoulli", n=500, successes=0, prior_alpha=1, prior_beta=1)
    assert "With 0 of 500, the check finds **no conflict**" in said
    assert "| worst case | 501 |" in said  # under a flat prior each count has probability 1/501
    assert "Printed" not in said
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", STATISTICS)
def test_other_data_get_no_remark_on_the_papers(run, name):
    mine = run(name, n=30, **({"successes": 9} if name == "bernoulli" else {"mean": 1.2}))
    assert not re.search(r"[Tt]he paper (prints|does)|most probable count|1 of 1", mine.said)
    assert not any("1 of 1" in figure.get_suptitle() for figure in mine.figures.values())


@pytest.mark.parametrize("path", runner.notebooks(), ids=lambda path: path.stem)
def test_the_cells_in_view_hold_no_assertion(path):
    cells = nbformat.read(path, as_version=4).cells
    in_view = [c.source for c in cells if c.cell_type == "code" and not c.metadata.get("tags")]
    assert in_view
    assert not [source for source in in_view if re.search(r"assert|verdicts\.", source)]


def test_only_the_papers_inputs_are_compared(run):
    said = run("normal_location", mean=[0.2591, 299850], directions=[[-3, 1], [7, 1]]).said
    assert "we compared 4 printed numbers" in said
    assert "With x̄ = 299850, the check finds a **conflict**" in said


def test_the_notebooks_compare_every_printed_number(ran):
    said = "".join(ran(name).said for name in STATISTICS)
    assert sum(map(int, re.findall(r"we compared (\d+)", said))) == 104


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("normal_location", "are 1.0534 and 468.86"),
        ("normal_location", "μ = 3.5 has a ratio of 67, and a weight of 0.032 overturns it"),
        ("normal_location", "| 1.816 | 0.0004648 | 0.05 | 2,097 | 55.86 |"),
        ("bernoulli", "| 4.383 | 6.213e-06 | 0.05 | 46,396 | 17.78 |"),
        ("location_scale", "| 2.329 | 6.355e-06 | 0.05 | 40,485 | 27.04 |"),
        ("location_scale", "| 4.771 | 1.933e-10 | 0.05 | 8.048e+09 | 161.2 |"),
        ("bernoulli", "three or more is 0.7100"),
        ("location_scale", "0.19691e-9"),
        ("location_scale", "| 4.916 | 1.208 | 688,902 |"),
        ("location_scale", "goes from 4.4e-11 to 1.74, and the estimate from 5.53 to 0.96"),
        ("location_scale", "Table 6 has 0.09, but the whole of m_Q/m is 21.07"),
        ("location_scale", "| 0.00 | 0.00041 |"),
        ("normal_location", "The ratio at 0 is 2.407, and its strength is 0.236"),
        ("geometric_contamination", "makes -651"),
    ],
)
def test_the_results_that_the_prose_speaks_of(ran, name, result):
    assert result in ran(name).said


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("normal_location", {"n": [1, 10**9], "mean": [0.5, -40], "sd": [3, 0.01]}),
        ("normal_location", {"mean": 1e6 + 3, "prior_mean": 1e6, "prior_variance": 1e-6, "n": 1}),
        ("location_scale", {"n": 4, "variance": 1e6, "prior_shape": 100, "prior_rate": 100}),
        ("bernoulli", {"successes": 20, "hypothesis": 1}),
        ("bernoulli", {"n": [1, 10**9, 7], "successes": [1, 3 * 10**8, 7]}),
        ("bernoulli", {"successes": [0, 10, 20], "prior_alpha": 0.5, "prior_beta": 0.5}),
        ("location_scale", {"n": [2, 3, 1000], "mean": 500, "variance": [1, 1e4, 1e-6]}),
        ("location_scale", {"n": 10**7, "prior_shape": 0.01, "prior_rate": 0.01, "hypothesis": 1}),
    ],
)
def test_formulas_and_library_agree_far_from_the_papers_values(run, name, parameters):
    assert "nothing is compared" in run(name, **parameters).said


def test_misspelt_parameter_stops_the_notebook():
    with pytest.raises(runner.NotebookError, match="sucesses is not a parameter"):
        execute("bernoulli", sucesses=5)


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("n", "twenty", "n='twenty' is not a finite number"),
        ("n", True, "n=True is not a finite number"),
        ("mean", math.nan, "mean=nan is not a finite number"),
        ("mean", [1, 2], "lengths"),
        ("mean", [], "lengths"),
        ("prior_rate", -1, "prior_rate=-1 is not positive"),
        ("hypothesis", "false", "hypothesis='false' is not a finite number"),
        ("directions", [[0, 1]], "not a dictionary"),
        ("directions", {"mean": [0, 1]}, "not a list of pairs"),
        ("directions", {"mean": [[0, 0]]}, "τ₁²=0 is not positive"),
        ("output_dir", False, "not a path"),
    ],
)
def test_ill_typed_parameter_is_refused(name, value, complaint):
    with pytest.raises(ValueError, match=complaint):
        read_parameters("location_scale", defaults("location_scale") | {name: value})


def test_list_passed_as_text_is_read():
    given = read_parameters("bernoulli", defaults("bernoulli") | {"successes": "[1,2]"})
    assert given.samples == [{"n": 20, "successes": 1}, {"n": 20, "successes": 2}]


def test_numbers_that_yaml_leaves_as_text_are_read():
    mine = {"prior_variance": "1e-2", "mean": ["1e-3", 2], "directions": [[0, "1e3"]]}
    given = read_parameters("normal_location", defaults("normal_location") | mine)
    assert given.prior["prior_variance"] == 0.01
    assert [sample["mean"] for sample in given.samples] == [0.001, 2]
    assert given.rivals("normal_location", []) == [(0, 1000)]


def test_directions_follow_the_prior():
    mine = {"prior_mean": 299800, "prior_variance": 50**2}
    given = read_parameters("normal_location", defaults("normal_location") | mine)
    assert given.rivals("normal_location", [(-3, 1)]) == [(299800 - 3.5 * 50, 50**2)]


def test_a_rare_events_rivals_and_hypothesis_are_on_its_scale(run):
    names = run("bernoulli", n=2000, successes=9, prior_alpha=2, prior_beta=400).names
    assert names["given"].hypothesis == 2 / 402
    assert {(2, 400), (8, 100), (2, 500)} <= set(names["rivals"])


def test_the_notebooks_and_the_report_load_nothing_of_the_applied_tool():
    script = """
import sys, nbformat
from replicate.paper import figures, report, reproduce, runner
for path in runner.notebooks():
    names = {}
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
assert not [name for name in sys.modules if name.startswith("replicate.applied")]
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)
