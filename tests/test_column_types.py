"""What a column is taken for: numbers, codes, dates, classes, or no feature at all."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from tabular import beside_others, later, studied, write

from nnet.core.errors import NnetError
from nnet.core.readers import Reading, read_table

RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(18, 90, 300).tolist()
WEIGHTS = RANDOM.normal(70, 9, 300).round(1).tolist()
MOMENTS = [datetime(2021, 1, 1) + timedelta(days=11 * n, minutes=97 * n) for n in range(60)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", range(1, 301), "counter"),
        ("line", range(3000, 0, -10), "counter"),
        ("instant", RANDOM.permutation(500)[:300], "identifier"),
        ("CustomerId", 10**7 + RANDOM.permutation(10**5)[:300], "identifier"),
        ("id", [*range(1000, 1270), *range(1000, 1030)], "identifier"),
        ("card", [4 * 10**17 + n for n in range(300)], "identifier"),
        (
            "ticket",
            [f"PC {n}7" if n % 4 == 0 else 10**5 + 13 * n for n in range(300)],
            "identifier",
        ),
        ("who", [f"Doe, Jane {n}" for n in range(300)], "text"),
        ("Surname", [f"Mc{n % 90}" for n in range(300)], "text"),
        ("country", ["Peru"] * 300, "constant"),
        ("nothing", [""] * 300, "constant"),
    ],
)
def test_a_study_leaves_out_what_is_no_feature(path, caplog, name, cells, kind):
    table = studied(beside_others(path, cells, name))
    [left] = table.left_out
    assert (table.schema.names, left.name, left.kind) == (("z",), name, kind)
    assert left.texts.tolist() == list(map(str, cells))
    assert caplog.text.count(repr(name)) == 1
    kept = studied(path, keep=name)
    assert (kept.schema.names, kept.forced) == ((name, "z"), {name})


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("age", AGES, "number"),
        ("age", sorted(AGES), "number"),
        ("salary", sorted(RANDOM.choice(10**5, 300, replace=False)), "number"),
        ("year", range(1950, 2020), "number"),
        ("body mass index", AGES, "number"),
        ("x", np.linspace(0, 1, 300), "number"),
        ("revenue", RANDOM.integers(19_000_000, 21_000_000, 300), "number"),
        ("dose", range(10, 200, 10), "number"),
        ("season", [f"20{n:02}-{n + 1:02}" for n in range(5, 15)] * 9, "category"),
        ("ratio", ["1:5", "6:10", "11:15", "16:20"] * 9, "category"),
        ("subject", [*AGES, *["207a"] * 4], "category"),
        ("site_id", [*AGES, "52/23"], "category"),
        ("flagged", ["x", ""] * 50, "category"),
        ("city name", [f"town {age}" for age in AGES], "category"),
        ("postcode", [f"{age * 211:05}" for age in AGES], "category"),
        ("zipcode", [98000 + age for age in AGES], "category"),
        ("diagnosis", [*AGES[:290], "250.83", "V58", "V58", "E909", "V45"] * 2, "category"),
        ("version", ["1.2.10", "1.3.11", "2.1.12"] * 9, "category"),
        ("range", ["10-19", "20-29", "30-39"] * 9, "category"),
        ("month", ["jan", "feb", "may"] * 9, "category"),
    ],
)
def test_features_raise_no_alarm(path, caplog, name, cells, kind):
    table = studied(beside_others(path, cells, name))
    assert (table.columns[0].name, table.columns[0].kind) == (name, kind)
    assert not (caplog.text or table.cautions or table.left_out)


def test_training_names_every_such_column_in_one_message(path):
    rows = [[n, f"Jo {n}", f"k{n}", AGES[n], "ab"[n % 2]] for n in range(30)]
    with pytest.raises(NnetError, match=r"ignore=\['id', 'name', 'key'\]"):
        read_table(write(path, ["id", "name", "key", "age", "y"], rows))


def test_row_labels_go_but_ranks_stay(path):
    columns = [
        RANDOM.permutation(10**6)[:90],
        *(RANDOM.permutation(90) for _ in "abc"),
        [0, 1] * 45,
    ]
    assert studied(write(path, ["", *"abcy"], zip(*columns, strict=True))).schema.names == (*"abc",)


def test_a_study_takes_a_rare_word_on_a_short_scale_for_a_level(path):
    table = studied(beside_others(path, [*"468" * 9, "rotary"]))
    assert table.columns[0].categories == ("4", "6", "8", "rotary")


def test_a_table_with_nothing_usable_is_refused(path):
    with pytest.raises(NnetError, match=r"no column is left.*'id' \(it counts the rows"):
        studied(write(path, ["id", "c", "y"], [[n, 7, "ab"[n % 2]] for n in range(30)]))


@pytest.mark.parametrize("spell", ["P{:03}", "{:05}", "90071992547409930{:02}", "k{}x", "{}"])
@pytest.mark.parametrize("ignore", [[], ["patient_id"]])
def test_recurring_units_stay_apart(path, spell, ignore):
    cells = [spell.format(n % 60).replace("k1x", "K0X") for n in range(240)]
    table = studied(beside_others(path, cells, "patient_id"), ignore=ignore)
    assert table.find("patient_id").texts() == cells


@pytest.mark.parametrize("typo", [["1O.5"], ["7O"] * 3, ["l2"], ["A7"], ["12cm"] * 3])
def test_a_typo_among_measurements_is_an_error_with_its_remedies(path, typo):
    with pytest.raises(NnetError, match=r"line 302, .*numeric='x'.*categorical='x'"):
        studied(beside_others(path, [*WEIGHTS, *typo, 70]))
    assert studied(path, numeric="x").columns[0].missing.sum() == len(typo)
    assert typo[0] in studied(path, categorical="x").columns[0].categories


def test_a_study_reads_stand_ins_and_bounds_and_remembers_them(path, caplog):
    table = studied(beside_others(path, [*WEIGHTS, "unknown", *["refused"] * 3, "<40", "100+"]))
    assert table.columns[0].texts()[-4:] == ["", "", "40", "100"]
    assert "read 'unknown', 'refused' as missing" in caplog.text
    assert later(path, table, ["refused", "tbd", ">90"]).texts() == ["", "", "90"]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%m-%y"),
        *(
            "%y-%m-%d",
            "%d %b %Y",
            "%d-%b-%y",
            "%B %d, %Y",
            "%A, %d %B %Y",
            "%Y%m%d",
            "%Y年%m月%d日",
        ),
        *("%Y-%m-%dT%H:%M:%S.000Z", "%Y-%m-%d %H:%M:%S+02:00", "%m/%d/%Y %I:%M %p"),
        *("%Y%m%dT%H%M%S", "%a %b %d %H:%M:%S +0000 %Y", "%Y-%m", "%b-%Y"),
    ],
)
def test_dates_in_any_usual_form(path, form):
    cells = [moment.strftime(form) for moment in MOMENTS]
    table = read_table(beside_others(path, [*cells, ""]))
    moments = [datetime.strptime(cell, form) for cell in cells]
    seconds = [(moment - datetime(1970, 1, 1)).total_seconds() for moment in moments]
    assert table.columns[0].kind == "date"
    np.testing.assert_array_equal(table.columns[0].values, [*seconds, np.nan])
    # Alone, 12/01/2021 could be either way round.
    assert later(path, table, cells[1:2]).values.tolist() == seconds[1:2]


def test_a_spreadsheets_day_numbers(path):
    table = read_table(beside_others(path, [45292, 45293.5], "Order Date"))
    assert table.columns[0].texts() == ["2024-01-01", "2024-01-02 12:00:00"]
    assert later(path, table, [45294]).texts() == ["2024-01-03"]
    assert read_table(beside_others(path, [45292, 45293], "updates")).columns[0].kind == "number"


def test_times_of_day(path):
    column = read_table(beside_others(path, ["0:30", "12:00 am", "1:05:09 PM"])).columns[0]
    assert column.texts() == ["00:30:00", "00:00:00", "13:05:09"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "'01/02/2024' is ambiguous"),
        (["13/02/2024", "02/13/2024"], "line 3.*unlike the other dates"),
        (["2023-02-27", "2023-02-28", "2023-02-30"], "'2023-02-30' is not a date"),
    ],
)
def test_doubtful_dates_are_refused(path, cells, message):
    with pytest.raises(NnetError, match=f"{message}.*categorical='x'"):
        studied(beside_others(path, cells))


def test_another_column_settles_the_order_of_dates(path):
    rows = [["01/02/2024", "25/02/2024", "a"], ["03/04/2024", "05/04/2024", "b"]]
    table = read_table(write(path, ["from", "to", "y"], rows))
    assert table.columns[0].texts() == ["2024-02-01", "2024-04-03"]


def with_target(path, cells):
    return write(path, ["x", "y"], zip(WEIGHTS, cells, strict=False))


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["1.1", "1.10"], None),
        (["1.1", "1.10", "1.2"], None),
        (["01", "1"], None),
        (["9007199254740992", "9007199254740993"], None),
        (["AS", "EU", "NA"], None),
        (["AA", "Aa", "aa"], None),
        (["(1)", "(2)"], None),
        (["1", "1.0", "2.00"], ("1", "2")),
        (["no", "NA", "yes"], ("no", "yes")),
        (["N", "Y", "n", "y"], ("N", "Y")),
    ],
)
def test_distinct_classes_never_merge(path, labels, classes):
    table = studied(with_target(path, labels * 10))
    assert table.schema.classes == (classes or tuple(labels))
    assert classes or table.target.texts() == labels * 10


@pytest.mark.parametrize(
    ("values", "measured"),
    [
        (range(20), False),
        (range(21), True),
        ([0.5, 1.5], False),
        ([0.5, 1, 1.5], True),
        (range(0, 101, 10), True),
        ([10, 20, 30], False),
        ([10**17 + 10**14 * n for n in range(200)], True),
    ],
)
def test_the_target_chooses_the_task_unless_told(path, values, measured):
    assert studied(with_target(path, list(values) * 9)).is_regression == measured
    assert studied(path, task="regression").is_regression
    assert not studied(path, task="classification").is_regression


def test_rows_without_a_target_are_counted(path):
    table = studied(with_target(path, ["", "NA", *WEIGHTS[:38]]))
    assert (len(table), table.row_numbers[0], table.target.values[0]) == (38, 3, WEIGHTS[0])
    assert table.cautions[0].text == "Skipped 2 rows with no value in 'y', out of 40."


@pytest.mark.parametrize(
    ("cells", "message"), [(["a", "b"], "'a' is not a number"), ([2.5, 2.5], "two different")]
)
def test_a_regression_needs_a_measurement(path, cells, message):
    with pytest.raises(NnetError, match=message):
        read_table(with_target(path, cells), reading=Reading(task="regression"))


@pytest.mark.parametrize(
    ("trained", "new", "read"),
    [
        (["1.250,50", "40.250,50"], ["35.250", "39.500"], ["35250", "39500"]),
        (["1,250.50", "40,250.50"], ["35,250"], ["35250"]),
        (["1,5", "40,25"], ["35,250"], ["35.25"]),
        (["1,5", "40,25"], ["35.25"], ["35.25"]),
        (["1.5", "40.25"], ["35,250"], "could be 35250 or 35.25"),
        (["12000", "40000"], ["35.250"], "could be 35.25 or 35250"),
        (["10.5%", "80%"], ["50.5"], ["0.505"]),
        (["10.5%", "80%"], ["0.505"], ["0.505"]),
        (["0%", "80%"], ["0.5"], "100 times off"),
        (["10.5", "80"], ["50.5%"], ["50.5"]),
        (["0.1", "0.8"], ["50.5%"], ["0.505"]),
        ([f"{n} kg" for n in range(9)], ["3", "4kg"], ["3", "4"]),
        ([f"{n} kg" for n in range(9)], ["3 lb"], "'3 lb' is not"),
        (["True", "False"], ["1", "no", "YES", "0.0"], ["True", "False", "True", "False"]),
        (["1", "0"], ["TRUE", "no"], ["1", "0"]),
        (["007", "012"], ["7", "12"], ["007", "012"]),
        (["01", "02"], ["01", "1"], ["01", "1"]),
    ],
)
def test_later_files_are_read_as_the_first_was_or_refused(path, trained, new, read):
    table = read_table(beside_others(path, trained))
    if isinstance(read, str):
        with pytest.raises(NnetError, match=read):
            later(path, table, new)
    else:
        assert later(path, table, new).texts() == read


def test_values_far_outside_the_training_range_are_mentioned(path, caplog):
    table = read_table(beside_others(path, AGES))
    later(path, table, [0, 130])
    assert not caplog.text
    later(path, table, [40, 4000])
    assert "range in 'x', such as 4000 in row 2, where training had 18 to 89" in caplog.text
