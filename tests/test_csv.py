"""CSV as spreadsheets save it and people type it."""

import math

import numpy as np
import pytest

from nnet.core.errors import NnetError
from nnet.core.readers import read_table, read_test_table

CLEAN = "size,shade,kind\n1.5,red,a\n2,blue,b\n-3,red,a\n"


@pytest.fixture
def read(tmp_path):
    """Read a training table or, given one as `like`, a test table."""

    def read_text(text, encoding="utf-8", like=None, **options):
        path = tmp_path / "t.csv"
        path.write_bytes(text.encode(encoding))
        return read_test_table(path, like.schema) if like else read_table(path, **options)

    return read_text


def content(table):
    return [(c.name, c.categories, c.values.tolist()) for c in (*table.columns, table.target)]


def with_column(cells, name="x", delimiter=";"):
    rows = [f"{cell}{delimiter}{'ab'[index % 2]}" for index, cell in enumerate(cells)]
    return "\n".join([f"{name}{delimiter}kind", *rows])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("1.5", '"1,5"').replace("red", '"red"'),
        CLEAN.replace("\n", ",,\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("-", "\u2212").replace("blue", "\xa0blue\u200b"),
        "sep=,\n" + CLEAN,
        CLEAN + "\x1a",
        "Tiles; batch 3\nExported,2024-01-05\n\n" + CLEAN,
        "," + CLEAN.replace("\n", "\n,"),
        CLEAN.replace("-3", "size,shade,kind\n-3"),
    ],
)
def test_spellings_of_the_same_table(read, caplog, text):
    assert content(read(text)) == [
        ("size", None, [1.5, 2, -3]),
        ("shade", ("blue", "red"), [1, 0, 1]),
        ("kind", ("a", "b"), [0, 1, 0]),
    ]
    assert not caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "½", "€", "größe"])
def test_encodings_of_short_files(read, encoding, word):
    table = read(f"{word},y\n1,{word}\n2,a\n", encoding)
    assert table.schema.names == (word,)
    assert word in table.schema.classes


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "7"], [1234.5, 7]),
        (["1.234,5", "7"], [1234.5, 7]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.250", "950", "12.345"], [1250, 950, 12345]),
        (["1.250", "950", "0.5"], [1.25, 950, 0.5]),
        (["1 234", "1'234"], [1234, 1234]),
        (["$3", "-$4", "5 €", "₹ 1,23,456"], [3, -4, 5, 123456]),
        (["50%", "0", "(2.5%)"], [0.5, 0, -0.025]),
        (["(1.50)", "1.50-", "($1,200.5)", "$ (3)", "2"], [-1.5, -1.5, -1200.5, -3, 2]),
        (["(1,50)", "1.200,50-"], [-1.5, -1200.5]),
        ([f"{n}.5 kg" for n in range(5)] + ["5.5KG", "6.5"], [n + 0.5 for n in range(7)]),
        (["1", "", "?", "NA", "n/a", "NaN", "NULL", "#N/A", "-", "None"], [1] + [math.nan] * 9),
    ],
)
def test_numbers_as_they_are_displayed(read, cells, values):
    np.testing.assert_array_equal(read(with_column(cells)).columns[0].values, values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "1O", "4"], "line 4, column 'x': '1O' is not a finite number"),
        (["0", "1"] * 50 + ["l"], "line 102, column 'x': 'l'"),
        (["1", "inf", "3"], "'inf' is not"),
        (["1", "1e999", "3"], "'1e999' is not"),
        (["1", "1_0", "3"], "'1_0' is not"),
        (["1,234", "567"], "line 2, column 'x': '1,234' could be 1234 or 1.234"),
        (["1.5", "2.5", "3,5"], "'3,5' has another decimal mark"),
        ([*range(15), *["unknown"] * 40], "'unknown' is not"),
        (["50%", "30", "20%"], "line 3, column 'x': '30' stands among numbers with %"),
        ([f"name {index}" for index in range(12)], "names or free text.*ignore='x'"),
        (["1", "2;3", "4"], "line 3: 3 cells for 2 columns"),
        (["1", '"2', "4"], "line 3: a quote"),
    ],
)
def test_faulty_columns(read, cells, message):
    with pytest.raises(NnetError, match=message):
        read(with_column(cells))


@pytest.mark.parametrize("name", ["id", "PassengerId", "patient_id", "Unnamed: 0", ""])
def test_numeric_identifiers_are_refused(read, name):
    with pytest.raises(NnetError, match=r"identifier.*ignore="):
        read(with_column(range(12), name))


def test_a_counter_by_another_name_is_only_mentioned(read, caplog):
    assert read(with_column(range(12), "acid")).schema.names == ("acid",)
    assert "counts the rows" in caplog.text


def test_a_short_scale_with_a_word_is_nominal(read, caplog):
    table = read(with_column(["2", "3", "4", "5more"] * 5))
    assert table.columns[0].categories == ("2", "3", "4", "5more")
    assert "read as categories" in caplog.text


def test_words_that_only_look_missing_are_categories(read):
    column = read(with_column(["None", "-", "Na", "K", "NA", ""])).columns[0]
    assert (column.categories, column.values[-2:].tolist()) == (("-", "K", "Na", "None"), [-1, -1])


def test_variant_labels_join_the_commonest_spelling(read, caplog):
    labels = ["café", "café", "CAFÉ", "cafe\u0301", " café ", "café.", "a  b", "a b"]
    table = read("x,y\n" + "".join(f"1,{label}\n" for label in labels))
    assert table.schema.classes == ("a b", "café")
    assert "read 'CAFÉ', 'café.' as 'café', 'café'" in caplog.text


def test_numeric_classes_sort_by_value(read):
    train = read("x;y\n1,5;10,0\n2;9\n3;-1\n4;9,0\n")
    assert train.schema.classes == ("-1", "9", "10")
    assert read("x;y\n1;9,0\n2;1e1\n", like=train).target.values.tolist() == [1, 2]


def test_a_measurement_is_no_class(read):
    with pytest.raises(
        NnetError, match=r"column 'size': .*measurement.*task='regression'.*target="
    ):
        read(CLEAN, target="size")


@pytest.mark.parametrize(
    ("text", "names", "notice"),
    [
        ("1,2,0\n3,4,1\n", ("column1", "column2"), ""),
        ("1,,0\n3,4,1\n", ("column1", "column2"), ""),
        ("5,red,a\n3,red,b\n4,blue,a\n", ("column1", "column2"), "read as data"),
        ("p,q,a\np,r,b\ns,q,a\n", ("column1", "column2"), "read as data"),
        ("2019,2021,y\n3,4,a\n5,1,b\n", ("2019", "2021"), "read as the header"),
        ("0,1,2\n0.5,4,0\n5,1,1\n", ("0", "1"), "read as the header"),
    ],
)
def test_header_or_data(read, caplog, text, names, notice):
    assert read(text).schema.names == names
    assert notice in caplog.text
    assert bool(caplog.text) == bool(notice)


def test_a_typo_does_not_make_the_first_row_a_header(read):
    with pytest.raises(NnetError, match="line 1, column 'column1': '1O'"):
        read("1O,2,0\n3,4,1\n5,6,0\n")


@pytest.mark.parametrize("header", ["a,b,y", "a,b,y,"])
def test_notes_in_the_margin_are_neither_header_nor_class(read, header):
    with pytest.raises(NnetError, match="line 3: 4 cells for 3 columns"):
        read(f"{header}\n1,2,p,\n3,4,q,note\n5,6,p,oops\n")


def test_stray_quotes_that_swallow_rows_are_mentioned(read, caplog):
    read('a,b,y\n1,"x,p\n3,z,q\n5,x",p\n1,z,q\n')
    assert "line 2, column 'b'" in caplog.text


def test_a_class_with_one_row_is_mentioned(read, caplog):
    read("x,y\n" + "1,yes\n2,no\n" * 5 + "3,yse\n")
    assert "may be a typo: 'yse'" in caplog.text


def test_a_file_of_invisible_characters_has_no_rows(read):
    with pytest.raises(NnetError, match="no rows"):
        read("\ufeff\ufeff")


def test_a_test_row_with_no_values_is_mentioned(read, caplog):
    assert len(read("size,shade\n7,red\n-,\n", like=read(CLEAN))) == 2
    assert "every input is missing in 1 row, first in row 2" in caplog.text


def test_test_columns_match_by_name(read, caplog):
    test = read("KIND,note,Shade,size\nB,x,RED,7\n", like=read(CLEAN))
    assert content(test) == [
        ("size", None, [7]),
        ("shade", ("blue", "red"), [1]),
        ("kind", ("a", "b"), [1]),
    ]
    assert "ignored 'note'" in caplog.text


@pytest.mark.parametrize("text", ["size,shade\n7,red\n", "7,red\n", "7,red,\n", "7,red,?\n"])
def test_the_class_may_be_absent(read, text):
    test = read(text, like=read(CLEAN))
    assert [values for *_, values in content(test)] == [[7], [1], [-1]]


@pytest.mark.parametrize("text", ["size,kind\n7,b\n", "shade,size,kind\nany,7,b\n", "7,any,b\n"])
def test_ignored_columns_may_be_present_or_absent(read, text):
    test = read(text, like=read(CLEAN, ignore=["shade"]))
    assert [values for *_, values in content(test)] == [[7], [1]]


def test_unnamed_columns_that_fit_two_ways_are_refused(read):
    with pytest.raises(NnetError, match="give both files a header"):
        read("7,1\n8,0\n", like=read(CLEAN, ignore=["shade"]))


def test_types_come_from_the_training_file(read):
    train = read(with_column(["1", "low", "high", "low"]))
    assert content(read(with_column(["1", "1"]), like=train))[0][2] == [0, 0]
    with pytest.raises(NnetError, match="line 2, column 'size': 'big'"):
        read("size,shade\nbig,red\n", like=read(CLEAN))


def test_a_test_row_is_not_mistaken_for_numbered_names(read):
    train = read("0,1,2\n0.5,4,0\n5,1,1\n")
    assert len(read("0,2,1\n5,1,1\n", like=train)) == 2
