"""A file as people save it gives the clean file's values, or a message naming line and cause."""

import numpy as np
import pytest

from replicate.datafile import column, read_column

VALUES = [0.7, -1.6, 2.0]
CLEAN = "id,gain,note\n1,0.7,a\n2,-1.6,b\n3,2,c\n"


@pytest.fixture(params=["small", "large"])
def read(request, tmp_path, monkeypatch):
    """Read a text once row by row, and once as if it were large enough for pandas."""
    if request.param == "large":
        monkeypatch.setattr(column, "LARGE", 0)

    def read_text(text, name=None, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_column(path, name, **options).values.tolist()

    return read_text


SAME = {
    "comma": CLEAN,
    "semicolon": CLEAN.replace(",", ";"),
    "tab": CLEAN.replace(",", "\t"),
    "semicolon and decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal comma": 'id,gain\n1,"0,7"\n2,"-1,6"\n3,2\n',
    "byte-order mark": "\ufeffgain,id\n0.7,1\n-1.6,2\n2,3\n",
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + "  \n,,\n",
    "name in another case": CLEAN.replace("gain", " GAIN "),
    "name in two cases": CLEAN.replace("id", "Gain"),
    "spaces": CLEAN.replace(",", ", ").replace("\n", " \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "quotes": '"","gain"\n"1","0.7"\n"2","-1.6"\n"3","2"\n',
    "separators in text": CLEAN.replace(",a", ',"a; b, c\nd"').replace(",b\n", ",b; c\n"),
    "title": "Sleep study, 1905\n\n" + CLEAN,
    "minus sign": CLEAN.replace("-", "−"),
    "exponent": CLEAN.replace("0.7", "+7E-01"),
    "Latin-1 elsewhere": CLEAN.replace(",a", ",é").encode("latin-1"),
    "empty cell elsewhere": CLEAN.replace(",a", ","),
    "a group called total": CLEAN.replace(",a", ",total").replace(",c", ",total"),
    "one column": "gain\n0.7\n-1.6\n2\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_named_column(read, text):
    assert read(text, "gain") == VALUES


@pytest.mark.parametrize(
    "header", ["", "\ufeff", "gain\n", '"gain, hours"\n', "gain (h; net)\n", '"gain\nhours"\n']
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
def test_only_column(read, header, end):
    assert read(header.replace("\n", end) + end.join(map(str, VALUES)) + end) == VALUES


@pytest.mark.parametrize("header", ["", "y\n"])
@pytest.mark.parametrize("cells", ["1 0 1", "1.0 0.0 1.0", "TRUE False true", "Yes no YES"])
def test_outcomes(read, header, cells):
    assert read(header + cells.replace(" ", "\n"), binary=True) == [1, 0, 1]


def test_options_settle_what_is_ambiguous(read):
    assert read("0,7\n-1,6\n2\n", decimal=",") == VALUES
    assert read("id;x\n1;1,250\n2;2,500\n", "x", decimal=",") == [1.25, 2.5]
    assert read('x\n"299,903"\n"1,000,002.5"\n7\n', "x", decimal=".") == [299903, 1000002.5, 7]
    assert read("id;x\n1;1.250\n2;2.500,5\n", "x", decimal=",") == [1250, 2500.5]
    assert read("850\n1.070\n", decimal=".") == [850, 1.07]
    assert read("2020\n0.7\n-1.6\n2\n", "2020") == VALUES


REFUSED = [
    (CLEAN.replace("-1.6", ""), "gain", "line 3: the cell is empty"),
    ('gain\n0.7\n""\n2\n', None, "line 3: the cell is empty"),
    (CLEAN.replace("-1.6", "NA"), "gain", "line 3: 'NA' is not a finite number"),
    (CLEAN.replace("-1.6", "nan"), "gain", "line 3: 'nan'"),
    (CLEAN.replace("-1.6", "1e999"), "gain", "line 3: '1e999'"),
    (CLEAN.replace("-1.6", "1_6"), "gain", "line 3: '1_6'"),
    (CLEAN.replace("-1.6", "-1,6"), "gain", "line 3: expected 3 cells and found 4"),
    (CLEAN.replace(".", ","), "gain", "line 2: expected 3 cells and found 4"),
    ("id,gain,age\n1,0.7,30\n-1.6,40\n3,2,50\n", "gain", "line 3: expected 3 cells and found 2"),
    (CLEAN.replace(",a", ',"a'), "gain", "line 2: check the quotation marks"),
    (CLEAN.replace(",a", ',"a').replace(",c", ',"c'), "gain", "line 2: check the quotation"),
    (CLEAN + "\nTotal,1.1,\n", "gain", "line 6: 'Total' marks a summary"),
    ("gain\n0,7\n-1,6\n", None, "line 2: the comma in '0,7' could be a decimal mark"),
    ("0,7\n-1,6\n", None, "line 1: the comma in '0,7' could be a decimal mark"),
    ("id;x\n1;1,250\n2;2,500\n", "x", "line 2: .* decimals or thousands"),
    ("x\n850\n1.070\n", None, "line 3: .* decimals or thousands"),
    ("id;x\n1;0,7\n2;1.6\n", "x", "line 3: '1.6' .* decimal mark ','"),
    ("Sleep study\ngain\n0.7\n", None, "line 1: .* title above the header on line 2"),
    ("id;x\n1;299.850\n2;300.070\n", "x", "line 2: .* decimals or thousands"),
    ("about 0.7\n-1.6\n", None, "line 1: .* a header or a faulty value"),
    ("#DIV/0!\n-1.6\n", None, "line 1: .* a header or a faulty value"),
    ("NA\n0.7\n2\n", None, "line 1: 'NA'"),
    ("0.7h\n-1.6\n2\n", None, "line 1: '0.7h'"),
    ("1,0.7\n2,-1.6\n", "1", "no column is named '1'"),
    (CLEAN, None, "line 1 has 3 cells .*--column"),
    (CLEAN, "loss", "no column is named 'loss': line 1 has 'id', 'gain', 'note'"),
    (CLEAN.replace("id", "gain"), "gain", "line 1: 2 columns are named"),
    ("gain\n", None, "no values below the header on line 1"),
    ("\n", None, "empty"),
    (CLEAN.encode("utf-16"), "gain", "save it as CSV UTF-8"),
]


@pytest.mark.parametrize(("text", "name", "message"), REFUSED)
def test_refusal_names_line_and_cause(read, text, name, message):
    with pytest.raises(ValueError, match=message):
        read(text, name)


@pytest.mark.parametrize("text", ["1\n2\n", "yes\nmaybe\n", "no\n1\n", "true\n1\n", "1\ntrue\n"])
def test_other_outcomes_are_refused(read, text):
    with pytest.raises(ValueError, match="line 2"):
        read(text, binary=True)


def test_fault_far_into_a_large_file(tmp_path):
    values = np.random.default_rng(0).normal(size=60_000)
    lines = ["id;x", *(f"{i};{x!r}".replace(".", ",") for i, x in enumerate(values.tolist()))]
    path = tmp_path / "large.csv"
    path.write_text("\n".join(lines))
    assert path.stat().st_size > column.LARGE
    np.testing.assert_allclose(read_column(path, "x").values, values, rtol=1e-12)
    lines[50_000] = "7;"
    path.write_text("\n".join(lines))
    with pytest.raises(ValueError, match="line 50001: the cell is empty"):
        read_column(path, "x")
