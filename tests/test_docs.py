"""Run the examples in the README and the docs, and follow their links.

A `pycon` block is a doctest, with one namespace for each page. A `python -m replicate check`
or `plan` line in any block is run, and in a `console` block its expected output follows it.
"""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import replicate
from replicate.__main__ import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(
    r"^(?:\$ )?(?:\S*/)?python -m replicate ((?:check|plan) [a-z-].*)\n((?:(?!\$ ).*\n)*)",
    re.MULTILINE,
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return FENCE.findall(page.read_text(encoding="utf-8"))


def commands():
    for page in PAGES:
        for language, block in blocks(page):
            text = block.replace("\\\n", " ")
            for piece in [text] if language == "console" else text.splitlines(keepends=True):
                for command, output in COMMAND.findall(piece):
                    yield pytest.param(command, output, id=page.name)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "data", tmp_path / "docs" / "data")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@every_page
def test_python_examples(page):
    assert "python" not in dict(blocks(page)), "write examples as pycon sessions, so that they run"
    session = "".join(block for language, block in blocks(page) if language == "pycon")
    session = re.sub(r"\n\n+", "\n", session)  # to doctest, a blank line would end the output
    test = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(test).failed == 0


def test_the_script_for_the_small_library_prints_what_its_page_shows(capsys):
    page = dict(blocks(ROOT / "docs" / "library.md"))
    exec(page["py"], {})
    assert capsys.readouterr().out == page["text"]
    assert re.findall(r"^(?:from|import) .*", page["py"], re.MULTILINE) == [
        "from math import exp",
        "from scipy import stats",
        "from replicate import formulas",
    ]


@pytest.mark.parametrize(("command", "expected"), list(commands()))
def test_command(command, expected, capsys):
    try:
        status = main(shlex.split(command, comments=True))
    except SystemExit as stop:
        status = stop.code
    output = "".join(capsys.readouterr())
    assert status == (2 if expected.startswith("error:") else 0), output
    assert doctest.OutputChecker().check_output(expected or "...", output, FLAGS), output


@every_page
def test_links(page):
    prose = re.sub(r"`.*?`|\$.*?\$", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?![a-z]+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_reference_has_every_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in replicate.__all__ if not re.search(rf"`{name}\b", reference)] == []


ENTRIES = re.findall(
    r"^- \*\*`(\w+)`\*\*(.*(?:\n  .*)*)", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.M
)


def test_each_name_has_one_entry():
    assert sorted(name for name, _ in ENTRIES) == sorted({*replicate.__all__} - {"formulas"})


@pytest.mark.parametrize(("name", "members"), ENTRIES, ids=[name for name, _ in ENTRIES])
def test_an_entry_describes_each_member_and_each_argument(name, members):
    public = getattr(replicate, name)
    for each in public, *(getattr(public, member) for member in re.findall(r"`(\w+)`", members)):
        docstring = inspect.getdoc(each)
        assert docstring, each
        for listed in re.findall(
            r"(?:Parameters|Attributes)\n-+\n(.*?)(?:\n\n|\Z)", docstring, re.S
        ):
            assert not re.search(r"^\S.*(\n\S|\Z)", listed, re.M), each
