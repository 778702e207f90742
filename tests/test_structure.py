"""Imports run one way, and every public name explains itself."""

import ast
import doctest
import graphlib
import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import replicate as rb

SOURCE = Path(rb.__file__).parent
MODULES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}


def imported_by(module):
    """Our own modules that it imports, even inside a function or only for type checking."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else node.module for name in names}
    return found & set(MODULES)


def test_no_import_runs_in_a_circle():
    order = graphlib.TopologicalSorter({module: imported_by(module) for module in MODULES})
    assert set(order.static_order()) == set(MODULES)


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("_numerics", r"replicate(?!\._numerics)"),
        ("report", r"replicate\.models\.(?!base|normal_gamma)"),
    ],
)
def test_a_layer_does_not_know_those_above_it(package, forbidden):
    inside = [module for module in MODULES if module.startswith(f"replicate.{package}")]
    imports = {name for module in inside for name in imported_by(module)}
    assert inside
    assert [name for name in imports if re.match(forbidden, name)] == []


@pytest.mark.parametrize("name", rb.__all__)
def test_a_public_name_has_a_docstring_whose_examples_run(name):
    public = getattr(rb, name)
    assert len(inspect.getdoc(public).splitlines()) > 2
    namespace, runner = {"rb": rb, "np": np, "stats": stats}, doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(public, name, globs=namespace):
        runner.run(test)
    assert runner.failures == 0
