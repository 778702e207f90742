"""A wrong formula must fail the replication: each is made wrong by one part in a thousand."""

import inspect
import re
from unittest import mock

import nbformat
import numpy as np
import pytest

from replicate import formulas
from replicate.paper import fragility, panels, runner

FUNCTIONS = {
    function.__name__: function
    for name, function in inspect.getmembers(formulas, inspect.isfunction)
    if function.__module__ == formulas.__name__ and not name.startswith("_")
}
ARITHMETIC = {"log_distance", "exp_difference", "exp_times"}  # which is no formula of the papers


def shown_in(path):
    cells = "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    calls = re.findall(r"^source\((.*?)\)", cells, re.MULTILINE | re.DOTALL)
    return re.findall(r"formulas\.(\w+)", " ".join(calls))


NOTEBOOK = {name: path.stem for path in runner.notebooks() for name in shown_in(path)}


def results():
    """Each function, with each place in its result if that is a tuple."""
    for name, function in FUNCTIONS.items():
        kind = inspect.signature(function).return_annotation
        parts = getattr(kind, "_fields", None) or (str(kind).startswith("tuple") and kind.__args__)
        yield from ((name, place) for place in (range(len(parts)) if parts else [None]))


def made_wrong(function, place):
    def wrong(*arguments, **options):
        right = function(*arguments, **options)
        if place is None:
            return np.asarray(right) * 0.999 - 0.001
        parts = [each * 1.001 + 0.001 if i == place else each for i, each in enumerate(right)]
        return right._make(parts) if hasattr(right, "_make") else tuple(parts)

    return wrong


def test_a_notebook_shows_the_source_of_every_formula():
    assert FUNCTIONS.keys() - NOTEBOOK.keys() == ARITHMETIC


@pytest.mark.parametrize(("name", "place"), list(results()))
def test_a_wrong_formula_fails_a_check_in_the_notebook_that_shows_it(name, place, run, monkeypatch):
    for figure, _ in inspect.getmembers(panels, inspect.isfunction):  # they only cost time here
        monkeypatch.setattr(panels, figure, mock.Mock())
    monkeypatch.setattr(fragility, "show_repairs", mock.Mock())
    monkeypatch.setattr(formulas, name, made_wrong(FUNCTIONS[name], place))
    with pytest.raises(AssertionError):
        run(NOTEBOOK.get(name, "propositions"))
