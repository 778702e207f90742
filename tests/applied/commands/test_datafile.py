"""A file as people save it gives the clean file's values, or a message naming line and cause."""

import io
import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.summary_rows import errors
from replicate.applied.commands.datafile import read_sample
from replicate.applied.commands.datafile.layout import MISSING_CODES

VALUES = [0.7, -1.6, 2.0]
CLEAN = "id,gain,note\n1,0.7,a\n2,-1.6,b\n3,2,c\n"
TRIAL = "arm,before,after,result\nplacebo,1,2,ill\ndrug,3,7,well\nplacebo,5,8,well\ndrug,2,2,well\n"


@pytest.fixture
def sample(tmp_path):
    def read_text(text, column=None, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_sample(path, column, **options)

    return read_text


@pytest.fixture
def read(sample):
    return lambda *arguments, **options: values(sample(*arguments, **options))


def values(sample):
    (group,) = sample.groups
    return group.values.tolist()


def grouped(sample):
    return [(group.label, group.values.tolist()) for group in sample.groups]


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
    "a title that is the column's name": "Gain\n" + CLEAN,
    "a rating of average": CLEAN.replace(",c", ",average"),
    "row names without quotes": "id\tgain\ty\n1\t1\t0.7\t\n2\t2\t-1.6\t1\n3\t3\t2\t2\n",
    "empty cell elsewhere": CLEAN.replace(",a", ","),
    "a group called total": CLEAN.replace(",a", ",total").replace(",c", ",total"),
    "old Mac line ends, first cell empty": "id,gain\r,0.7\r,-1.6\r,2\r",
    "line break in a name": CLEAN.replace("id,", ',"a\nb",')
    .replace("\n1", "\n,1")
    .replace("\n2", "\n,2")
    .replace("\n3", "\n,3"),
    "long notes": CLEAN.replace(",a", ',"' + "one; two\n" * 9 + '"'),
    "a cell of 300 kB": CLEAN.replace(",a", "," + "a" * 300_000),
    "inches": CLEAN.replace(",a", ',5"').replace(",c", ',6"'),
    "R's write.table": '"gain" "note"\n"1" 0.7 ""\n"2" -1.6 "c, d"\n"3" 2 NA\n',
    "R's write.table with tabs": '"gain"\t"n"\n"1"\t0.7\t5\n"2"\t-1.6\t6\n"3"\t2\t7\n',
    "bars": CLEAN.replace(",", "|"),
    "many columns": CLEAN.replace("\n", ",x" * 20 + "\n"),
    "Windows-1252": CLEAN.replace("note", "°C").replace(",a", ",é").encode("cp1252"),
    "a covariate named count": "gain,count\n0.7,12\n-1.6,4\n2,9\n",
    "one column": "gain\n0.7\n-1.6\n2\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_named_column(sample, text):
    found = sample(text, "gain")
    assert (values(found), found.missing, found.column.lower()) == (VALUES, 0, "gain")


@pytest.mark.parametrize(
    "header", ["", "\ufeff", "gain\n", '"gain, hours"\n', "gain (h; net)\n", '"gain\nhours"\n']
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
def test_only_column(read, header, end):
    assert read(header.replace("\n", end) + end.join(map(str, VALUES)) + end) == VALUES


@pytest.mark.parametrize("header", ["", "y\n"])
@pytest.mark.parametrize("cells", ["1 0 1", "1.0 0.0 1.0", "TRUE False true", "Yes no YES"])
def test_outcomes(read, header, cells):
    assert read(header + cells.replace(" ", "\n"), kind="outcomes") == [1, 0, 1]


def test_options_settle_what_is_ambiguous(read):
    assert read("0,7\n-1,6\n2\n", decimal=",") == VALUES
    assert read("id;x\n1;1,250\n2;2,500\n", "x", decimal=",") == [1.25, 2.5]
    assert read('x\n"299,903"\n"1,000,002.5"\n7\n', "x", decimal=".") == [299903, 1000002.5, 7]
    assert read("id;x\n1;1.250\n2;2.500,5\n", "x", decimal=",") == [1250, 2500.5]
    assert read("850\n1.070\n", decimal=".") == [850, 1.07]
    assert read(",5\n,25\n,75\n", decimal=",") == [0.5, 0.25, 0.75]
    assert read("x\n1,250\n980\n", decimal=".") == [1250, 980]
    assert read("2020\n0.7\n-1.6\n2\n", "2020") == VALUES


REFUSED = [
    (CLEAN.replace("-1.6", ".a"), "gain", "line 3: '.a' is not a finite number.*--missing"),
    ("id,gain\n,(kg)\n1,0.7\n2,3\n", "gain", "line 2: .* a row of units"),
    (CLEAN + "\nSource: the clinic\n", "gain", "line 6: .* looks like a note"),
    ("gain,id\n1,1\n2,2\n,\nSource: the clinic,\n", "gain", "line 5: .* a note below the table"),
    ("no,kg,age\n1,1,6,\n2,2,8,40\n3,3,7,41\n", "kg", "line 2: expected 3 cells and found 4"),
    ("score,n\n1,4\n2,10\n3,31\n4,42\n5,13\n", "score", "add --count 'n'"),
    ("score,pupils\n1,4.0\n2,30.0\n3,31.0\n4,2.0\n", "score", "add --count 'pupils'"),
    ("who,x\nA,72\nB,75\nC,69\nD,74\nE,71\nF,78\n\nMean,73.2\nSD,3.2\n", "x", "line 9: .* summary"),
    (CLEAN.replace("-1.6", "inf"), "gain", "line 3: 'inf'"),
    (CLEAN.replace(",a", ',"a\n\nb"\n').replace("-1.6", "<2"), "gain", "line 6: '<2'"),
    ("gain\nTRUE\nFALSE\n", "gain", "line 2: 'TRUE' is not a finite number"),
    ("gain\nNA\n.\n", "gain", "every row has a missing cell"),
    (",5\n,25\n", None, "line 1: the comma in ',5' could be a decimal mark"),
    (CLEAN.replace("-1.6", "1e999"), "gain", "line 3: '1e999'"),
    (CLEAN.replace("-1.6", "1_6"), "gain", "line 3: '1_6'"),
    (CLEAN.replace("-1.6", "-1,6"), "gain", "line 3: expected 3 cells and found 4"),
    (CLEAN.replace(".", ","), "gain", "line 2: expected 3 cells and found 4"),
    ("id,gain,age\n1,0.7,30\n-1.6,40\n3,2,50\n", "gain", "line 3: expected 3 cells and found 2"),
    (CLEAN.replace(",a", ',"a'), "gain", "line 2: check the quotation marks"),
    (CLEAN.replace(",a", ',"a').replace(",c", ',"c'), "gain", "line 2: check the quotation"),
    (CLEAN + "\nTotal,1.1,\n", "gain", "line 6: '1.1' equals the sum"),
    ("gain\n0,7\n-1,6\n", None, "line 2: the comma in '0,7' could be a decimal mark"),
    ("0,7\n-1,6\n", None, "line 1: the comma in '0,7' could be a decimal mark"),
    ("id;x\n1;1,250\n2;2,500\n", "x", "line 2: .* decimals or thousands"),
    ("x\n850\n1.070\n", None, "line 3: .* decimals or thousands"),
    ("id;x\n1;0,7\n2;1.6\n", "x", "line 3: '1.6' .* decimal mark ','"),
    ("Sleep study\ngain\n0.7\n", None, "line 1: .* title above the header on line 2"),
    ("id;x\n1;299.850\n2;300.070\n", "x", "line 2: .* decimals or thousands"),
    ('Sleep study\n""\ngain\n0.7\n', None, "line 1: .* title above the header on line 3"),
    ("about 0.7\n-1.6\n", None, "line 1: .* a header or a value"),
    ("#DIV/0!\n-1.6\n", None, "line 1: .* a header or a value"),
    ("0.7h\n-1.6\n2\n", None, "line 1: '0.7h'"),
    ("1,0.7\n2,-1.6\n", "1", "no column is named '1'"),
    (CLEAN, None, "line 1 has 3 cells .*--column"),
    (CLEAN, "loss", "no column is named 'loss' .*: line 1 has 'id', 'gain', 'note'"),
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
        read(text, kind="outcomes")


@pytest.mark.parametrize(
    "cell", ["", " ", '""', "NA", "NaN", "nan", ".", " na ", "n/a", "#N/A", "NULL"]
)
@pytest.mark.parametrize("text", ["id,x\n1,0.5\n2,{}\n,\n3,2\n", "x\n0.5\n{}\n2\n\n", "0.5\n{}\n2"])
def test_missing_cells_are_counted(sample, text, cell):
    found = sample(text.format(cell), "x" if "x" in text else None)
    assert (values(found), found.missing) == ([0.5, 2], 1)


def test_trailing_commas_are_not_decimal_marks(read):
    assert read("7,\n12,\n") == [7, 12]


def test_header_is_reported(sample):
    titled, bare = sample("Sleep\n\n" + CLEAN, "GAIN"), sample("NA\n1\n2\n")
    assert (titled.column, titled.header_line) == ("gain", 3)
    assert (bare.column, bare.header_line, bare.missing) == (None, 0, 1)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("numbers", [[10.1, 9.8, 10.3], [12, 15, 11]])
def test_header_that_pandas_writes(read, index, numbers):
    text = pd.Series(numbers).to_csv(index=index)
    with pytest.raises(ValueError, match="line 1: '0' could be a header or a value"):
        read(text, decimal=".")
    assert read(text, "0", decimal=".") == numbers
    assert read(pd.Series(numbers, name="x").to_csv(index=index)) == numbers


@pytest.mark.parametrize(("text", "kind"), [("0\n3\n0\n", "counts"), ("0\n1\n0\n", "outcomes")])
def test_a_first_zero_gets_a_question_with_both_answers(read, text, kind):
    with pytest.raises(ValueError, match="add --column 0; if a value, add --count 1"):
        read(text, kind=kind)
    assert (len(read(text, "0", kind=kind)), len(read(text, count="1", kind=kind))) == (2, 3)


@pytest.mark.parametrize(
    ("text", "success"),
    [
        ("answer\nCorrect\nIncorrect\nNA\ncorrect \n", "CORRECT"),
        ("Correct\nIncorrect\n\nCorrect\n", "Correct"),
        ("y\n2\n1\n.\n2.0\n", "2"),
        ("y\nFALSE\nTRUE\nNA\nFALSE\n", "false"),
    ],
)
def test_labelled_outcomes(sample, text, success):
    found = sample(text, kind="outcomes", success=success)
    assert (values(found), found.missing) == ([1, 0, 1], 1)


def test_pairs(sample):
    found = sample(TRIAL + "drug,,4,ill\ndrug,4,NA,ill\n", "after", minus="Before")
    assert (values(found), found.missing) == ([1, 4, 3, 0], 2)


def test_groups(sample):
    found = sample(TRIAL + ",1,1,ill\nDrug ,1,,ill\n", "after", by="arm")
    assert (grouped(found), found.missing) == ([("drug", [7, 2]), ("placebo", [2, 8])], 2)
    options = {"kind": "outcomes", "success": "well", "by": "arm", "groups": ["Placebo", "drug"]}
    found = sample(TRIAL + "sham,1,1,\n", "result", **options)
    assert grouped(found) == [("placebo", [0, 1]), ("drug", [1, 1])]
    assert (found.missing, found.other_groups) == (0, {"sham": 1})


@pytest.mark.parametrize(
    ("labels", "groups", "expected"),
    [
        ("10 9 10.0", None, [("9", [1]), ("10", [0, 2])]),
        ("\u00e9 a e\u0301", None, [("a", [1]), ("\u00e9", [0, 2])]),
        ("B a b", None, [("a", [1]), ("B", [0, 2])]),
        ("0.5 1 2", ["2.0", ".5"], [("2", [2]), ("0.5", [0])]),
        ("AA Aa aa", ["aa", "AA"], [("aa", [2]), ("AA", [0])]),
    ],
)
def test_order_and_spelling_of_groups(sample, labels, groups, expected):
    text = "g,x\n" + "".join(f"{label},{i}\n" for i, label in enumerate(labels.split()))
    assert grouped(sample(text, "x", by="g", groups=groups)) == expected


def test_exposures_stay_with_their_counts(sample):
    text = "g;n;years\na;3;1,5\nb;0;0\na;2;\nb;4;2\n"
    found = sample(text, "n", kind="counts", exposure="years", by="g")
    assert (grouped(found), found.missing) == ([("a", [3]), ("b", [0, 4])], 1)
    assert [group.beside.tolist() for group in found.groups] == [[1.5], [0, 2]]


RESULT = {"column": "result", "kind": "outcomes"}
ARMS = {"column": "after", "by": "arm"}
COUNTS = {"column": "after", "kind": "counts", "exposure": "before"}


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ("", RESULT, "line 2: 'ill' is not 0 or 1: the column has 'ill', 'well'.*--success"),
        ("", RESULT | {"success": "wel"}, "--success 'wel' is not in .* 'ill', 'well'"),
        ("a,1,1,il\na,1,1,ill", RESULT | {"success": "well"}, "line 6: 'il' is a third outcome"),
        ("", {"column": "after", "success": "7"}, "--success is for outcomes"),
        ("sham,1,1,", ARMS, "has 'drug', 'placebo', 'sham': choose two with --groups"),
        ("", ARMS | {"groups": ["drug", "sham"]}, "--groups .* has 'drug', 'placebo'"),
        ("", ARMS | {"groups": ["drug", "drug"]}, "must be different labels"),
        ("sham,1,,", ARMS | {"groups": ["drug", "sham"]}, "every row of the group 'sham'"),
        ("", {"column": "after", "groups": ["a", "b"]}, "add --by"),
        ("", ARMS | {"by": "group"}, r"no column is named 'group' \(--by\)"),
        ("", ARMS | {"minus": "After"}, "must name different columns"),
        ("drug,?,1,", ARMS | {"minus": "before"}, r"line 6: '\?' is not a finite number"),
        ("drug,1,1.5,", COUNTS, "line 6: '1.5' is not a count"),
        ("drug,1,-9,", COUNTS, "line 6: '-9' is not a count"),
        ("drug,0,1,", COUNTS, "line 6: '0' is not positive"),
    ],
)
def test_refusal_names_the_option(sample, row, options, message):
    with pytest.raises(ValueError, match=message):
        sample(TRIAL + row, **options)


def test_a_label_is_not_taken_for_a_header(read):
    with pytest.raises(ValueError, match="line 1: 'ill' could be a header or a value"):
        read("ill\nwell\nwell\n", kind="outcomes", success="well")


SCORES = [4.1, 5.3, 6.0, 3.9, 5.9]
NUMBERED = "id,score\n" + "".join(f"{i},{x}\n" for i, x in enumerate(SCORES, 1))
NAMED = "who,score\n" + "".join(f"{who},{x}\n" for who, x in zip("VWXYZ", SCORES, strict=True))
BY_ARM = "arm,id,score\na,1,4.1\nb,2,5.3\na,3,6\nb,4,3.9\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        *((NUMBERED + f"{label},25.2\n", 7) for label in ("Gesamt", "", "Total (n=5)", "合計")),
        (NUMBERED + "Overall,5.04\n", 7),
        (NUMBERED + "N,5\nMin,3.9\nMax,6\nMittel,5.0\nSD,0.99\n", 7),
        (NUMBERED.replace("score\n", "score\nAll,25.2\n"), 2),
        (NUMBERED + "Sub,25.2\n6,1\n7,2\nSub,3\n", 7),
        (NAMED + "Summe,25.2\n", 7),
        (NAMED + "Moyenne,5.04\n", 7),
        ("score\n4.1\n5.3\n6\n15.4\n", 5),
        (BY_ARM + "a,sum,10.1\nb,sum,9.2\n", 6),
        ("id,score\n" + "1,2.5\n" * 900 + "Sub,2250\n" + "1,2.5\n" * 50_000, 902),
        ("id,score\n" + "1,2.5\n2,-1\n" * 30_000 + "\nMean,0.75\n\n", 60_003),
    ],
    ids=lambda each: str(each)[-24:].encode("ascii", "ignore").decode(),
)
def test_a_summary_row_is_refused_with_its_line(sample, text, line):
    with pytest.raises(ValueError, match=f"line {line}: .* like a summary"):
        sample(text, "score", by="arm" if text.startswith("arm") else None)


@pytest.mark.parametrize("labels", ["1 2 3 4", "Ann Bo Cy Di", "a a b b"])
def test_a_small_count_that_equals_the_sum_is_data(read, labels):
    rows = "".join(f"{label},{x}\n" for label, x in zip(labels.split(), [1, 2, 1, 4], strict=True))
    assert read(f"id,x\n{rows}", "x", kind="counts") == [1, 2, 1, 4]


def test_an_ordinary_record_that_equals_its_groups_running_sum_is_data(sample):
    counts = [0, 0, 2, 2, 3, 1, 1, 0, 1, 10, 4, 0]
    text = "plan,x\n" + "".join(f"other,{x}\nfree,1\n" for x in counts)
    assert grouped(sample(text, "x", by="plan"))[1] == ("other", counts)
    assert values(sample(NUMBERED + "Extra,25.2\n", "score", count="1")) == [*SCORES, 25.2]


def test_ordinary_data_are_rarely_taken_for_a_summary(sample):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(300):
        n = rng.integers(6, 30)
        columns = {
            "id": [np.arange(n), [f"P{i}" for i in range(n)]][rng.integers(2)],
            "site": rng.choice(["north", "south", "far east", ""], n, p=[0.5, 0.4, 0.05, 0.05]),
            "x": [rng.poisson(2, n), rng.normal(5, 2, n).round(1)][rng.integers(2)],
        }
        try:
            sample(pd.DataFrame(columns).to_csv(index=False), "x")
        except ValueError:
            refused += 1
    assert refused <= 3


CROSS = "arm,cured,count\na,yes,12\na,no,48\nb,yes,30\nb,no,30\n"
OUTCOME = {"column": "cured", "kind": "outcomes", "by": "arm"}


@pytest.mark.parametrize("name", ["count", "Anzahl"])
def test_a_table_of_counts_gets_a_question(sample, name):
    text = CROSS.replace("count", name)
    with pytest.raises(ValueError, match=f"add --count '{name}'"):
        sample(text, **OUTCOME)
    assert [(len(x), sum(x)) for _, x in grouped(sample(text, count=name, **OUTCOME))] == [
        (60, 12),
        (60, 30),
    ]
    assert grouped(sample(text, count="1", **OUTCOME)) == [("a", [1, 0]), ("b", [1, 0])]


def test_a_frequency_table_of_numbers(read):
    with pytest.raises(ValueError, match="add --count 'Freq'"):
        read("goals,Freq\n0,3\n1,1\n5,0\n2,2\n", "goals")
    assert read("goals,Freq\n0,3\n1,1\n5,0\n2,2\n", "goals", count="freq") == [0, 0, 0, 1, 2, 2]


def test_missing_codes_among_outcomes(sample):
    found = sample("y\nyes\n#N/A\nyes\nNone\n.a\n", kind="outcomes", success="yes", missing=[".A"])
    assert (values(found), found.missing, found.outcomes) == ([1, 1, 0], 2, ("None", "yes"))
    assert values(sample("x\n3\n-99\n4\n", missing=["-99"])) == [3, 4]


def test_one_group_of_several(sample):
    found = sample(TRIAL, "after", by="arm", groups=["drug"])
    assert (grouped(found), found.other_groups) == ([("drug", [7, 2])], {"placebo": 2})


def test_a_workbook(tmp_path):
    path, numbers = tmp_path / "Book.XLSX", [850, 1.071, 1 / 3]
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"x": [1, "oops"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame({"x": [*numbers, None], "g": "a, b"}).to_excel(
            book, sheet_name="Data", startrow=2
        )
    found = read_sample(path, "x", sheet="data")
    assert (values(found), found.missing, found.header_line) == (pytest.approx(numbers), 1, 3)
    for sheet, message in (
        (None, "--sheet also takes 'Data'.*line 3: 'oops'"),
        ("Raw", "it has 'Notes', 'Data'"),
    ):
        with pytest.raises(ValueError, match=message):
            read_sample(path, "x", sheet=sheet)
    path.write_text(CLEAN)
    with pytest.raises(ValueError, match="cannot be read as a workbook"):
        read_sample(path, "gain")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert values(read_sample("-", "gain")) == VALUES
    with pytest.raises(ValueError, match="standard input: the file is empty"):
        read_sample("-", "gain")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_pipe_that_can_be_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[CLEAN], daemon=True).start()
    assert values(read_sample(pipe, "gain")) == VALUES


def test_large_file_means_what_a_small_one_does(sample):
    """Past 5 MB pandas reads in pieces, and settles each piece's types apart."""
    tiny = "0.0000000000000000000126"
    numbers = np.random.default_rng(0).normal(size=300_000).tolist()
    text = "x;g\n" + "".join(f"{x!r};{1 + (x > 0)}\n" for x in numbers).replace(".", ",")
    found = sample(f"{text}{tiny.replace('.', ',')};2\n", "x")
    assert values(found) == [*numbers, 1.26e-20]
    found = sample(f"{text}−1;1\nNA;2\n5;other\n", "x", by="g", groups=["1", "2"])
    assert found.groups[0].values.tolist() == [x for x in numbers if x <= 0] + [-1]
    assert (found.missing, found.other_groups) == (1, {"other": 1})
    for row, message in [("TRUE;1", "'TRUE' is not"), ("7", "expected 2 cells")]:
        with pytest.raises(ValueError, match=f"line 300002: {message}"):
            sample(f"{text}{row}\n1;1\n", "x")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1\n", "line 40002: expected 2 cells"),
        ('1,"a\n2,"b\n', "line 40002: check the quotation marks"),
        ('1,"' + "a\n" * 50_000 + '"\n\n,\n?,a\n', "line 90005: '.' is not a finite number"),
    ],
    ids=["short row", "stray quotes", "text after a long note"],
)
def test_fault_in_the_middle_of_a_long_file(read, rows, message):
    half = '0.5,"a, b"\n' * 40_000
    with pytest.raises(ValueError, match=message):
        read(f"x,note\n{half}{rows}{half}", "x")


def test_empty_rows_in_a_long_file_are_not_missing_values(sample):
    half = "0.5,a\n" * 500_000
    found = sample(f'x,note\n{half}\n,\nNA,a\n7,"a\n8,b"\n{half}\n', "x")
    assert (len(values(found)), sum(values(found)), found.missing) == (1_000_001, 500_007, 1)


def test_pandas_is_loaded_only_to_read():
    code = "import sys, replicate.applied.commands.datafile; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_codes_for_a_missing_value_are_those_that_pandas_reads_so():
    codes = sorted(MISSING_CODES - {"."})
    table = pd.read_csv(io.StringIO("a,b\n" + "".join(f"1,{code}\n" for code in codes)))
    assert table.b.isna().all()


@pytest.mark.parametrize("summarised", [False, True])
def test_both_errors_about_summaries_are_rare(summarised):
    assert len(errors(400, summarised, seed=1)) <= stats.binom.ppf(0.99, 400, 1 / 200)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("sex,cases,py\nMale,41,1200\nFemale,33,1350\nTotal,74,2550", {"exposure": "py"}),
        ("sex,cases,py\nMale,1,120\nFemale,0,135\nYhteensä,1,255", {"trials": "py"}),
        (
            "sex,cases,n\nM,1,41\nM,0,90\nF,1,33\nF,0,70\nTotal,1,74\nTotal,0,160",
            {"kind": "outcomes", "count": "n"},
        ),
    ],
)
def test_a_total_is_no_third_stratum(sample, text, options):
    with pytest.raises(ValueError, match=r"line [46]: .* the sum"):
        sample(text, "cases", **options)


def test_a_note_on_the_last_row_does_not_make_it_a_footer(read):
    assert read("x,note\n1,\n4,\n4,\n3,\n2,\n3,late\n", "x") == [1, 4, 4, 3, 2, 3]


def test_a_total_that_is_an_observation_can_be_said_to_be(read):
    assert read("x,n\n41,100\n33,120\n74,220\n", "x", trials="n", count="1") == [41, 33, 74]


def test_labels_written_once(sample, tmp_path):
    index = pd.MultiIndex.from_product([["drug", "placebo"], ["yes", "no"]], names=["arm", "cured"])
    pd.DataFrame({"n": [27, 268, 52, 255]}, index).to_excel(path := tmp_path / "merged.xlsx")
    found = grouped(read_sample(path, count="n", **OUTCOME))
    assert [(sum(x), len(x)) for _, x in found] == [(27, 295), (52, 307)]
    with pytest.raises(ValueError, match="line 3: is the blank --by cell missing, or 'drug'"):
        sample("arm,cured,n\ndrug,yes,27\n,no,268\nplacebo,yes,52\n,no,255", count="n", **OUTCOME)


def test_labels_in_windows_1252_stay_apart(sample):
    text = "g,x\nMüller,1\nMöller,2\nMüller,4\n".encode("cp1252")
    assert grouped(sample(text, "x", by="g")) == [(r"M\xf6ller", [2]), (r"M\xfcller", [1, 4])]


def test_a_code_for_missing_is_a_number_and_is_counted_in_each_column(sample):
    found = sample("g,x\n1,9\n1,9.0\n9,3\n1,4\n2,5\n", "x", by="g", missing=["9"])
    assert (found.missing, found.missing_cells) == (3, {"x": 2, "g": 1})
    found = sample("y\n1\n9.00\n1\n", kind="outcomes", success="1", missing=["9"])
    assert values(found) == [1, 1]


def test_a_workbooks_text_may_have_decimal_commas(tmp_path):
    pd.DataFrame({"x": ["0,7", -1.6, 2]}).to_excel(path := tmp_path / "book.xlsx", index=False)
    assert values(read_sample(path, "x", decimal=",")) == VALUES
