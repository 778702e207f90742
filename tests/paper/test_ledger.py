import shutil
from dataclasses import replace

import definitions
import numpy as np
import pytest

from replicate.__main__ import main
from replicate.paper import ROOT, ledger, published

NUMBERS = {number.id: number for number in published.read_numbers()}
ROWS = published.read_rows("published.csv")


@pytest.mark.parametrize("key", NUMBERS)
def test_value_agrees_with_mpmath(key):
    assert NUMBERS[key].compute() == pytest.approx(definitions.value(ROWS[key]), rel=1e-9, abs=0)


def test_the_reports_note_on_rounding():
    tail, worst = (NUMBERS[f"example1.no-conflict.{name}"] for name in ("tail", "worst-case"))
    for mean in np.linspace(0.25905, 0.25915, 40):
        numbers = (replace(number, data={**number.data, "mean": mean}) for number in (tail, worst))
        gives_tail, gives_worst = (number.is_reached_by(number.compute()) for number in numbers)
        assert not (gives_worst if mean < 0.25912 else gives_tail)


@pytest.mark.parametrize(
    ("key", "slips", "value"),
    [
        ("example3.mean-conflict.mean-worst-case", [], pytest.approx(8046933962, rel=1e-6)),
        ("example3.mean-conflict.mean-tail", ["scale"], pytest.approx(0.19691e-9, abs=0.5e-14)),
        ("table9.07", ["scale", "tau"], pytest.approx(26912632, rel=1e-6)),
    ],
)
def test_the_reports_sample_for_table_9(key, slips, value):
    number = replace(NUMBERS[key], data={"n": 20, "mean": 9.7940855, "variance": 1.00822})
    assert ledger.with_slips(slips)(number) == value


def test_ledger_holds():
    entries = ledger.build()
    assert ledger.problems(entries) == []
    assert ledger.count(entries) == "104 printed numbers: 67 match, 11 rounding, 26 discrepancy"


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("2096.81", "match"), ("2.1e3", "match"), ("2096.85", "rounding"), ("2097.3", "discrepancy")],
)
def test_verdict_follows_from_the_printed_digits(printed, verdict):
    number = replace(NUMBERS["example1.conflict.worst-case"], printed=printed)
    assert ledger.audit(number).verdict == verdict


def test_every_listed_slip_is_needed():
    for entry in ledger.build():
        for slip in entry.slips:
            others = ledger.with_slips(name for name in entry.slips if name != slip)
            assert ledger.judge(entry.number, others)[1] == "discrepancy", (entry.number.id, slip)


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("published", "32647.89", "32647.88", "does not list"),
        ("published", "0.7917", "0.7916", "no longer differs"),
        ("published", "0.7917", "0.7918", "listed with the printed value 0.7917"),
        ("published", "table1.04", "table1.4", "is not published"),
        ("discrepancies", "0.7915502578", "0.7915502678", "listed with the right value"),
        ("discrepancies", "one-sided", "root-n", "not given back"),
    ],
)
def test_verify_fails_on_a_change(name, old, new, complaint, tmp_path, monkeypatch, capsys):
    path = shutil.copytree(ROOT / "data", tmp_path / "data") / f"{name}.csv"
    path.write_text(path.read_text().replace(old, new))
    monkeypatch.setattr(published, "ROOT", tmp_path)
    assert main(["verify"]) == 1
    assert complaint in capsys.readouterr().err


@pytest.mark.parametrize("table", ["3", "table3", "Table 3"])
def test_verify_prints_one_table(table, capsys):
    assert main(["verify", table]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[1:-1]] == [f"table3.{i:02}" for i in range(1, 11)]


def test_verify_refuses_an_unknown_table(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["verify", "10"])
    assert "give 1 to 9" in capsys.readouterr().err
