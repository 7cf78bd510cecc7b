"""One table gives one result, in every format and encoding and whatever stands around it."""

import subprocess
import sys
from datetime import date, datetime, timedelta, timezone

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet
from tabular import content, studied, write

from nnet.core import limits
from nnet.core.errors import NnetError
from nnet.core.readers import Reading, read_inputs, read_table, read_test_table

COLUMNS = {
    "id": [f"C{n}" for n in range(24)],
    "size": [None if n == 3 else n % 7 + 0.125 for n in range(24)],
    "count": [None if n == 5 else n % 4 for n in range(24)],
    "region": [["NA", "EU", None][n % 3] for n in range(24)],
    "code": [f"0{n % 3}" for n in range(24)],
    "member": [n % 3 == 0 for n in range(24)],
    "day": [date(2024, 1 + n % 12, 1 + n) for n in range(24)],
    "seen": [None if n == 1 else datetime(2024, 5, 1, n, 30) for n in range(24)],
    "kind": [n % 2 for n in range(24)],
}
HEADER, ROWS = list(COLUMNS), list(zip(*COLUMNS.values(), strict=True))
ZONED = [each and each.replace(tzinfo=timezone(timedelta(hours=9))) for each in COLUMNS["seen"]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def saved(path, table):
    parquet.write_table(table, path)
    return path


FORMS = {
    "xlsx": lambda path: workbook(path, data=[["A title"], [], HEADER, *ROWS]),
    "parquet": lambda path: saved(path, pa.table(COLUMNS)),
    "parquet from pandas": lambda path: saved(
        path, pa.table(pd.DataFrame(COLUMNS, index=list(COLUMNS["id"])))
    ),
    "pandas": lambda path: pd.DataFrame(COLUMNS),
    "nullable pandas": lambda path: pd.DataFrame(COLUMNS).convert_dtypes(),
    "arrow pandas": lambda path: pa.table(COLUMNS).to_pandas(types_mapper=pd.ArrowDtype),
    "object pandas": lambda path: pd.DataFrame(COLUMNS, dtype=object),
    "categories": lambda path: pd.DataFrame(COLUMNS).astype(dict.fromkeys(HEADER[3:5], "category")),
    "zoned pandas": lambda path: pd.DataFrame(COLUMNS | {"seen": ZONED}),
    "zoned arrow": lambda path: pa.table(COLUMNS | {"seen": ZONED}),
    "polars": lambda path: pl.DataFrame(COLUMNS),
    "polars categories": lambda path: pl.DataFrame(COLUMNS).cast({"region": pl.Categorical}),
    "dictionary": lambda path: COLUMNS,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_table_of_the_csv_file(tmp_path, form):
    expected = studied(write(tmp_path / "t.csv", HEADER, ROWS))
    kinds = ["number"] * 2 + ["category"] * 3 + ["date"] * 2
    assert [column.kind for column in expected.columns] == kinds
    source = FORMS[form](tmp_path / "other")
    for table in studied(source), read_test_table(source, expected.schema):
        assert content(table) == content(expected)
        assert table.left_out[0].texts.tolist() == COLUMNS["id"]
        assert table.row_numbers.tolist() == list(range(1, 25))


def test_a_stored_number_never_depends_on_the_decimal_mark(tmp_path):
    trained = read_table(write(tmp_path / "t.csv", "xy", [["1,5", "a"], ["90.000,5", "b"]], ";"))
    for source in workbook(tmp_path / "w", s=[["x"], [35.125]]), {"x": [35.125]}:
        assert read_test_table(source, trained.schema).columns[0].texts() == ["35.125"]


def test_frames_keep_every_row_and_their_own_categories():
    codes, serials = pd.Categorical([10, 2, None]), pd.array([2**60, 2**60 + 1, None], "Int64")
    table = read_inputs(pd.DataFrame({"code": codes, "serial": serials}))
    assert table.columns[0].categories == ("2", "10")
    assert table.columns[1].texts() == [str(2**60), str(2**60 + 1), ""]


def test_arrays_match_by_position():
    table = read_inputs(np.arange(60).reshape(30, 2), reading=Reading(forgiving=True))
    test = read_test_table([[1, None], [2.5, 3]], table.schema)
    assert [column.texts() for column in test.columns] == [["1", "2.5"], ["", "3"]]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.arange(3), "2D array"),
        (None, "2D array"),
        ([[1, 2], [3]], "2D array"),
        (np.empty((0, 2)), "no rows"),
        (pd.DataFrame(), "no columns"),
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        (pd.DataFrame({"a": [1, np.inf]}), "row 2, column 'a': 'inf' is not a finite number"),
    ],
)
def test_what_is_no_table_is_refused(source, message):
    with pytest.raises(NnetError, match=message):
        read_inputs(source)


def test_sheets_are_chosen_by_name(tmp_path, caplog):
    path = workbook(
        tmp_path / "w",
        About=[["Exported"], ["today"]],
        May=[HEADER, *ROWS],
        June=[HEADER, *ROWS[:12]],
    )
    assert len(studied(path)) == 24
    assert "read the sheet 'May'" in caplog.text
    assert len(studied(path, sheet="june")) == 12
    with pytest.raises(NnetError, match="sheet='July' is not among the sheets 'Sheet', 'About'"):
        studied(path, sheet="July")


def test_a_merged_cell_belongs_to_all_its_rows(tmp_path):
    path = workbook(tmp_path / "w.xlsx", data=[["x", "y"], [1, "a"], [2], [3, "b"]])
    book = openpyxl.load_workbook(path)
    book["data"].merge_cells("B2:B3")
    book.save(path)
    assert read_table(path).target.texts() == ["a", "a", "b"]


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_a_cut_off_file_is_refused(tmp_path, form):
    path = FORMS[form](tmp_path / "t")
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(NnetError, match="damaged"):
        read_table(path)


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_the_unpacked_size_is_limited(tmp_path, monkeypatch, form):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(NnetError, match="unpacked, it exceeds"):
        read_table(FORMS[form](tmp_path / "t"))


def test_text_files_need_no_other_formats_libraries(tmp_path):
    path = write(tmp_path / "t.csv", HEADER[1:], [row[1:] for row in ROWS])
    code = f"import sys, nnet.core.readers as r; r.read_table({str(path)!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "polars", "pyarrow", "python_calamine", "scipy", "numba"} & set(loaded)


def test_what_weka_accepts(tmp_path):
    (tmp_path / "t").write_text(
        "@attribute x numeric {0.5}\n@attribute z real in cm\n@attribute c {p,q} {2}\n"
        "@attribute day date 'MM/dd/yyyy'\n@attribute s string\n@attribute y {a,b}\n@data\n"
        "1,2,p,01/02/2024,'to be',a,{3}\n{0 2,3 03/04/2024,5 b},{0.5}\n1,2,q,?,or,b\n"
    )
    table = read_table(tmp_path / "t")
    assert table.weights.tolist() == [3, 0.5, 1]
    assert table.columns[3].texts() == ["2024-01-02", "2024-03-04", ""]
    assert table.columns[4].texts() == ["to be", "", "or"]


@pytest.mark.parametrize(
    ("classes", "encoding"),
    [
        (("正常", "患病"), "gbk"),
        (("女", "男"), "gbk"),
        (("いいえ", "はい"), "shift_jis"),
        (("テスト", "合格"), "shift_jis"),
        (("да", "нет"), "cp1251"),
        (("όχι", "ίσως"), "cp1253"),
        (("예", "아니오"), "euc-kr"),
    ],
)
def test_other_encodings_are_refused_until_named(tmp_path, classes, encoding):
    path = write(tmp_path / "t.csv", "xy", enumerate(classes), encoding=encoding)
    with pytest.raises(NnetError, match=r"line [23]: .*encoding="):
        read_table(path)
    assert set(read_table(path, reading=Reading(encoding=encoding)).schema.classes) == set(classes)


def test_western_text_needs_no_option(tmp_path):
    words = ["à côté", "«\xa0été\xa0»", "ação", "päällä", "5\xa0€", "µg/m³", "°C", "“Él”…", "ÉTÉ"]
    path = write(tmp_path / "t.csv", "xy", enumerate(words), encoding="cp1252")
    assert read_table(path).target.texts() == [word.replace("\xa0", " ") for word in words]


def test_one_bad_byte_does_not_garble_the_rest(tmp_path):
    (tmp_path / "t.csv").write_bytes("x,y\n1,café\n2,thé\n".encode() + b"3,caf\xe9\n")
    with pytest.raises(NnetError, match="line 4: this is not text in UTF-8"):
        read_table(tmp_path / "t.csv")
    with pytest.raises(NnetError, match="encoding='rot13' names no text encoding"):
        read_table(tmp_path / "t.csv", reading=Reading(encoding="rot13"))


PLAIN = [[["Oslo", "Rome"][n % 2], n % 5 + 1.5, 1000 + n % 3, n % 2] for n in range(20)]
NAMES = ["site", "temp", "pressure", "warm"]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([["", "[C]", "[hPa]", ""]], []),
        ([["-", "°C", "hPa", "0/1"]], []),
        ([["text", "deg C", "mbar", "flag"]], []),
        ([], [["Total", 70, 20019, 10]]),
        ([], [["", 70, 20019, 10]]),
        ([], [["Yhteensä", 70, 20019, ""]]),
        ([], [["Grand total:", 70]]),
        ([], [["Total", 70, 20019, ""], ["Average", 3.5, 1000.95, ""]]),
        ([], [[], ["Source: the weather service"]]),
    ],
)
def test_units_totals_and_notes_are_skipped_and_said_so(tmp_path, caplog, above, below):
    expected = read_table(write(tmp_path / "t.csv", NAMES, PLAIN))
    assert not caplog.text
    table = read_table(write(tmp_path / "t.csv", NAMES, [*above, *PLAIN, *below]))
    assert content(table) == content(expected)
    assert table.row_numbers[0] == 1 + len(above)
    assert caplog.text.count("skipped") == len(table.cautions) == len(above) + sum(map(bool, below))


@pytest.mark.parametrize("last", [["Bern", 999, 99999, 1], ["Oslo", 70, "", 1], ["", "", "", 1]])
def test_an_odd_last_row_is_still_data(tmp_path, last):
    assert len(read_table(write(tmp_path / "t.csv", NAMES, [*PLAIN, last]))) == 21


@pytest.mark.parametrize("first", [["Oslo", "warm", 1000, 1], ["", "1O.5", "", ""]])
def test_a_typo_in_the_first_row_is_no_unit(tmp_path, first):
    with pytest.raises(NnetError, match="line 2, column 'temp'"):
        read_table(write(tmp_path / "t.csv", NAMES, [first, *PLAIN]))


def test_a_study_tells_columns_of_one_name_apart(tmp_path):
    path = write(tmp_path / "t.csv", ["site", "x", "x", "y"], PLAIN)
    table = studied(path)
    assert table.schema.names == ("site", "x", "x (2)")
    assert content(read_test_table(path, table.schema)) == content(table)


def test_rows_that_r_has_named(tmp_path):
    named = [[n, *row] for n, row in enumerate(PLAIN, 1)]
    table = studied(write(tmp_path / "t.csv", NAMES, named))
    assert content(table) == content(studied(write(tmp_path / "t.csv", NAMES, PLAIN)))


def test_a_study_reads_infinity_as_missing(tmp_path):
    frame = {"x": np.array([35.125, np.inf, 2]), "z": ["1,5", "2,5", "3"], "y": list("aba")}
    table = studied(frame)
    assert table.columns[0].texts() == ["35.125", "", "2"]
    assert content(read_test_table(frame, table.schema)) == content(table)


def test_spaces_separate_columns_of_numbers(tmp_path):
    (tmp_path / "t").write_text(" 1.5  20 0\n12.5   3 1\n")
    assert [c.texts() for c in read_table(tmp_path / "t").columns] == [["1.5", "12.5"], ["20", "3"]]


def test_tables_are_divided_and_joined_with_all_that_belongs_to_a_row(tmp_path):
    table = studied(COLUMNS).leave_out("code", "group", "it names the groups")
    test = read_test_table(COLUMNS | {"region": ["AS"] * 24}, table.schema).take(slice(2))
    both = table.take(np.array([4, 0])).joined(test)
    assert both.row_numbers.tolist() == [5, 1, 1, 2]
    assert both.find("region").texts() == ["EU", "NA", "AS", "AS"]
    assert both.find("code").texts() == ["01", "00", "00", "01"]
    assert both.left_out[0].texts.tolist() == ["C4", "C0", "C0", "C1"]
    assert both.target.texts() == ["0", "0", "0", "1"]
