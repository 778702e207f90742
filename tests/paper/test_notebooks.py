import math

import nbformat
import pytest

from replicate.paper import ROOT, runner
from replicate.paper.parameters import read_parameters

NBVAL = ("pytest", "--nbval", "--nbval-current-env", "-x", "notebooks/normal_location.ipynb")


def defaults(name):
    cells = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4).cells
    namespace = {}
    exec(next(c.source for c in cells if "parameters" in c.metadata.get("tags", [])), namespace)
    return namespace


def execute(name, **parameters):
    """What the notebook says, given these parameters."""
    [notebook] = runner.run([ROOT / "notebooks" / f"{name}.ipynb"], parameters).values()
    shown = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in shown if output.output_type == "stream"]  # no warnings
    return "\n".join(output.data.get("text/markdown", "") for output in shown)


def test_nbval_fails_on_a_changed_published_digit(checkout):
    checkout.edit("data/published.csv", "0.8141", "0.8151")
    status, output = checkout.run(*NBVAL)
    assert status == 1
    assert "example1.no-conflict.tail (printed 0.8151" in output


def test_nbval_fails_on_a_changed_formula(checkout):
    checkout.edit("notebooks/normal_location.ipynb", "(mean, variance**0.5))", "(mean, variance))")
    status, output = checkout.run(*NBVAL)
    assert status == 1
    assert "table1.07 is 1.347" in output


def test_other_data_are_not_compared_and_write_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = execute("bernoulli", n=500, successes=0, prior_alpha=1, prior_beta=1)
    assert "With 0 of 500, the data show **no conflict**" in said
    assert "reaches 501" in said  # under a flat prior each count has probability 1/(n + 1)
    assert "Printed" not in said
    assert not any(tmp_path.iterdir())


def test_only_the_papers_inputs_are_compared():
    said = execute("normal_location", mean=[0.2591, 299850], directions=[[-3, 1], [7, 1]])
    assert "We compared 4 printed numbers" in said
    assert "With x̄ = 299850, the data **conflict**" in said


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


def test_directions_follow_the_prior():
    mine = {"prior_mean": 299800, "prior_variance": 50**2}
    given = read_parameters("normal_location", defaults("normal_location") | mine)
    assert given.directions["normal_location"][0] == (299800 - 3.5 * 50, 50**2)
