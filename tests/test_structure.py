"""Each command loads only its own layers, and every public name explains itself."""

import ast
import doctest
import inspect
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import replicate as rb


@pytest.mark.parametrize("name", rb.__all__)
def test_a_public_name_has_a_docstring_whose_examples_run(name):
    public = getattr(rb, name)
    assert len(inspect.getdoc(public).splitlines()) > 2
    namespace, runner = {"rb": rb, "np": np, "stats": stats}, doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(public, name, globs=namespace):
        runner.run(test)
    assert runner.failures == 0


def loaded_by(*words):
    """The files of ours that a command loads."""
    script = (
        f"import sys; from replicate.__main__ import main; main({list(words)}); "
        "print(*(m.__file__ for name, m in sys.modules.items() if name.startswith('replicate')), "
        "sep='\\n', file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return [Path(line) for line in done.stderr.splitlines()]


def lines_of_code(path):
    """Those that are not blank, a comment or a docstring."""
    text = path.read_text(encoding="utf-8")
    prose = {
        line
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        for line in range(node.lineno, node.end_lineno + 1)
    }
    lines = enumerate(map(str.strip, text.splitlines()), start=1)
    return sum(1 for number, line in lines if line and line[0] != "#" and number not in prose)


def test_verify_rests_on_at_most_800_lines():
    files = loaded_by("verify")
    assert {file.parent.name for file in files} == {"replicate", "paper"}
    assert sum(map(lines_of_code, files)) <= 800


def test_no_two_classes_share_a_name():
    text = "".join(path.read_text("utf-8") for path in Path(rb.__file__).parent.rglob("*.py"))
    counts = Counter(re.findall(r"^class (\w+)", text, re.MULTILINE))
    # The formulas have this prior as four plain numbers, and the core with its arguments checked.
    assert [name for name, count in counts.items() if count > 1] == ["NormalGamma"]
