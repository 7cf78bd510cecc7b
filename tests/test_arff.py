"""ARFF as Weka means it, and a test file matched to its training file."""

import gzip
import os
import subprocess
import sys

import numpy as np
import pytest

from nnet.core.errors import NnetError
from nnet.core.readers import read_table, read_test_table

HEADER = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@attribute y {no,yes}\n@data\n"
ROWS = "1,a,no\n2,b,yes\n"


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="t.arff"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write_file


@pytest.mark.parametrize(
    "rows",
    [
        "1,a,no % first\n2,b,yes%it's, , second\n",
        "1\ta\tno\n2 b yes\n",
        "'1',\"a\",'no'\n+2.0e0 , b , yes ,\n",
        "{0 1}\n{0 2,1 b,2 'yes'}\n",
        "1,a,no\r\r  \r  % note\r2,b,yes",
        "1,'\\141',no\n2,'\\u0062',yes\n",
    ],
)
def test_spellings_of_the_same_rows(write, rows):
    table = read_table(write(HEADER + rows))
    assert [column.values.tolist() for column in table.columns] == [[1, 2], [0, 1]]
    assert table.target.values.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,a,no,{-3}", "the weight '-3'"),
        ("{0 1},{x}", "the weight 'x'"),
        ("nan,a,no", "column 'x': 'nan' is not a finite number"),
        ("+nAn,?,no", "column 'x': '\\+nAn' is not a finite number"),
        ("1e999,?,no", "'1e999' is not a finite number"),
        ("1_0,a,no", "'1_0' is not"),
        ("'?',a,no", "column 'x'"),
        ("-?,a,no", "column 'x'"),
        ("1,'?',no", "column 'c': '\\?' is not among"),
        ("1,A,no", "'A' is not among"),
        ("1,,a,no", "left empty"),
        ("1,a,no,no", "4 values for 3 attributes"),
        ("1,'a,no", "never closed"),
        ("{0 1,0 2}", "out of order"),
        ("{3 1}", "not from 0 to 2"),
        ("{0}", "pairs"),
        ("{0 1", "brace"),
        ("1,\x1b[2J,no", r"'\[2J' is not among"),
    ],
)
def test_faulty_rows(write, row, message):
    with pytest.raises(NnetError, match=f"t.arff, line 8\\b.*{message}"):
        read_table(write(HEADER + ROWS + row))


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("@attribute bag relational", "line 2, column 'bag': relational"),
        ("@attribute my size numeric", "needs quotes"),
        ("@attribute x {a,a}", "declared twice"),
        ("@attribute x {}", "empty"),
        ("@attribute x {a,b", "one }"),
        ("@attribute x", "a name and a type"),
        ("@attribute c numeric", "2 columns are named 'c'"),
    ],
)
def test_faulty_declarations(write, declaration, message):
    with pytest.raises(NnetError, match=message):
        read_table(write(HEADER.replace("@attribute x numeric", declaration) + ROWS))


def test_line_numbers_hold_across_blocks(write):
    with pytest.raises(NnetError, match="line 150006, column 'c'"):
        read_table(write(HEADER + (ROWS + "\n") * 50_000 + "3,z,no\n"))


def test_long_text_is_shortened_and_escaped(write):
    with pytest.raises(NnetError) as caught:
        read_table(write(HEADER + "1,'\\n\x1b" + "z" * 5000 + "',no\n"))
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 300


def test_missing_values_beside_a_category_that_spells_nan(write):
    table = read_table(write(HEADER.replace("{a,", "{banana,") + "?,banana,no\n2,?,yes\n"))
    assert np.isnan(table.columns[0].values[0])
    assert table.columns[1].values.tolist() == [0, -1]


def test_target_and_ignore(write):
    path = write(HEADER.replace("numeric", "string") + "'one, two',a,no\nthree,b,yes\n")
    schema = read_table(path, target="C", ignore=["x"]).schema
    assert (schema.names, schema.classes) == (("y",), ("a", "b"))
    assert read_table(path, target="2", ignore=["1"]).schema == schema


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "z"}, "target='z' is not among the columns 'x', 'c', 'y'"),
        ({"ignore": ["z"]}, "ignore='z' is not among"),
        ({"ignore": ["x", "c"]}, "at least one other column"),
        ({"target": "y", "ignore": ["y"]}, "both name 'y'"),
    ],
)
def test_faulty_options(write, options, message):
    with pytest.raises(NnetError, match=message):
        read_table(write(HEADER + ROWS), **options)


def test_rows_without_a_class_are_skipped(write, caplog):
    assert len(read_table(write(HEADER + ROWS + "3,a,?\n"))) == 2
    assert "skipped 1 row with no class" in caplog.text


def test_one_class_is_too_few(write):
    with pytest.raises(NnetError, match="at least two classes"):
        read_table(write(HEADER + "1,a,no\n2,b,no\n"))


def test_a_class_unused_in_training_follows_the_others(write, caplog):
    header = HEADER.replace("{no,", "{maybe,no,")
    schema = read_table(write(header + ROWS)).schema
    test = read_test_table(write(header + "1,a,maybe\n1,a,yes\n1,a,?\n"), schema)
    assert schema.classes == ("no", "yes")
    assert test.target.categories == ("no", "yes", "maybe")
    assert test.target.values.tolist() == [2, 1, -1]
    assert "count as wrong" in caplog.text


def test_csv_tests_an_arff_model_and_the_reverse(write):
    arff = write(HEADER.replace("{a,b}", "{2,1,NA}") + "1,1,no\n2,NA,yes\n")
    csv = write("y,c,x\nyes,NA,5\nno,1.0,6\n", "t.csv")
    test = read_test_table(csv, read_table(arff).schema)
    assert [column.values.tolist() for column in test.columns] == [[5, 6], [2, 1]]
    arff = write(HEADER.replace("{a,b}", "{2,1}") + "1,1,no\n2,2,yes\n")
    test = read_test_table(arff, read_table(csv, target="y").schema)
    assert [column.values.tolist() for column in test.columns] == [[1, 2], [1, 2]]


def test_a_gzipped_pipe_is_read_by_its_content():
    reading, writing = os.pipe()
    os.write(writing, gzip.compress((HEADER + ROWS).encode()))
    os.close(writing)
    assert len(read_table(f"/dev/fd/{reading}")) == 2
    os.close(reading)


def test_unreadable_paths(tmp_path, write):
    for path, message in [
        (tmp_path / "absent.arff", "absent.arff: cannot read it: No such file"),
        (tmp_path, "Is a directory"),
        (write(""), "empty"),
        (write(b"PK\x03\x04", "t.xlsx"), "no workbook, or it is damaged"),
        (write(b"\x89PNG\0\0", "t.png"), "not text"),
    ]:
        with pytest.raises(NnetError, match=message):
            read_table(path)


def test_reading_imports_nothing_heavy():
    code = "import sys, nnet.core.readers, nnet.core.encoding; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "sklearn", "numba"} & set(loaded)
