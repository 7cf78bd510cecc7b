"""How a study divides rows: by what it finds in a table, and by what the user names."""

import csv

import numpy as np
import pytest
from gallery import (
    CLEAN,
    DAY,
    DEPENDENT,
    SERIES,
    named,
    ordinary,
    reordered,
    table_of,
    texts,
    wander,
)

from nnet.core.errors import NnetError
from nnet.core.readers import Reading, read_table
from nnet.core.splitting import other_rows
from nnet.experiments.plan import Plan
from nnet.experiments.splits import fold_rows, refit_rows, split_rows
from nnet.experiments.study.giveaways import find_giveaways


def made(name, seed=0):
    make = DEPENDENT[name][0] if name in DEPENDENT else (SERIES | CLEAN)[name]
    return make(np.random.default_rng(seed))


def divided(columns, test=None, **plan):
    return split_rows(table_of(columns), test and table_of(test), Plan(**plan))


def panel(shops=40, weeks=25):
    measured, score = ordinary(np.random.default_rng(0), shops * weeks)
    shop, week = np.divmod(np.arange(shops * weeks), weeks)
    return {"shop_id": texts("S{}", shop), "week": week, **measured, "sales": score}


def values(table, name):
    return table.find(name).values


@pytest.mark.parametrize("name", DEPENDENT)
@pytest.mark.parametrize("seed", [0, 1])
def test_no_unit_is_on_both_sides_of_the_test_or_of_a_fold(name, seed):
    columns, units = made(name, seed)
    split, kind = divided(columns), DEPENDENT[name][1]
    assert split.division.kind == kind
    trained, tested = units[split.train.row_numbers - 1], units[split.test.row_numbers - 1]
    most = 0.1 if kind == "runs" else 0.02 if kind == "near copies" else 0
    assert np.isin(tested, trained).mean() <= most
    folds = fold_rows(split, Plan())
    shared = [np.isin(trained[held], trained[other_rows(held, len(trained))]) for held in folds]
    assert np.concatenate(shared).mean() <= most
    assert len(tested) == pytest.approx(0.2 * len(units), rel=0.3)


@pytest.mark.parametrize("name", SERIES)
def test_a_series_is_tested_on_long_stretches(name):
    split = divided(made(name))
    assert split.division.kind in ("runs", "time")
    assert np.sum(np.diff(split.test.row_numbers) > 1) < 6
    assert 3 <= len(set(split.test_groups)) < 10


def test_a_drifting_series_is_tested_on_its_end_even_if_the_file_is_shuffled():
    order = np.random.default_rng(0).permutation(1000)
    split = divided(reordered(made("prices_by_date_alone"), order))
    assert values(split.test, "date").min() == 800 * DAY > values(split.train, "date").max()
    assert "latest by “date”, from 1972-03-11 on" in split.division.text


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_clean_table_is_divided_at_random_and_keeps_its_columns(name, seed):
    columns = made(name, seed)
    split = divided(columns)
    assert (split.division.kind, split.train_groups) == ("rows", None)
    assert len(split.train.columns) == len(columns) - 1
    assert not find_giveaways(split.train, None).columns


def test_the_arena_has_copies_at_most(shared):
    for entry in csv.DictReader((shared / "arena" / "index.csv").read_text().splitlines()):
        path = shared / "arena" / f"{entry['table']}_train.csv.gz"
        split = split_rows(read_table(path, entry["target"], (), Reading(True)), None, Plan())
        assert split.division.kind in ("rows", "copies"), path
        assert not find_giveaways(split.train, split.train_groups).columns, path


def test_a_column_of_units_is_no_input_unless_the_user_keeps_it():
    columns, _ = made("patients")
    split = divided(columns)
    assert "patient_id" not in (*split.train.schema.names, *split.test.schema.names)
    assert "each “patient_id” (150 groups)" in split.division.text
    kept = read_table(columns, reading=Reading(True, keep="patient_id"))
    assert "patient_id" in split_rows(kept, None, Plan(group="patient_id")).train.schema.names


def test_an_ignored_column_still_groups_the_rows():
    table = read_table(made("readmissions")[0], ignore=["patient_nbr"], reading=Reading(True))
    assert split_rows(table, None, Plan()).division.columns == ("patient_nbr",)


def test_the_user_can_name_groups_or_deny_them():
    split = divided(made("large_stores"), group="store_id")
    assert not set(values(split.train, "store_id")) & set(values(split.test, "store_id"))
    denied = divided(made("patients")[0], group="none")
    assert (denied.division.kind, denied.test_groups) == ("rows", None)


def test_time_tests_on_the_latest_rows_and_makes_folds_of_stretches():
    split = divided(panel(), time="week")
    assert set(values(split.test, "week")) == {20, 21, 22, 23, 24}
    weeks = [set(values(split.train, "week")[held]) for held in fold_rows(split, Plan())]
    assert weeks == [set(range(first, first + 4)) for first in range(0, 20, 4)]
    assert "shop_id" in split.train.schema.names
    assert len(set(split.test_groups)) == 40


def test_written_periods_are_in_the_order_of_their_numbers():
    columns = panel()
    split = divided(columns | {"week": texts("2020-W{}", columns["week"])}, time="week")
    assert set(split.test.find("week").texts()) == {f"2020-W{week}" for week in range(20, 25)}


def test_with_group_and_time_the_test_rows_are_both_new_and_later():
    split = divided(panel(), time="week", group="shop_id")
    assert not set(values(split.train, "shop_id")) & set(values(split.test, "shop_id"))
    assert values(split.train, "week").max() < values(split.test, "week").min()
    assert (len(split.train), len(split.test)) == (32 * 20, 8 * 5)
    assert "320 of the 1,000 rows went unused" in split.cautions[0].text
    assert len(refit_rows(split, Plan())[0]) == 1000


def test_with_a_test_file_the_folds_and_the_intervals_still_have_groups():
    columns, units = made("patients")
    split = divided(reordered(columns, units < 100), reordered(columns, units >= 100))
    assert (len(set(split.train_groups)), len(set(split.test_groups))) == (100, 50)
    assert split.test.schema.names == split.train.schema.names
    table, folds = refit_rows(split, Plan())
    assert sum(len(set(values(table, "patient_id")[held])) for held in folds) == 150


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"group": "shopid"}, "not a column; did you mean 'shop_id'"),
        ({"time": "sales"}, "is the target"),
        ({"time": "season"}, "dates or numbers, not text such as 'autumn'"),
        ({"group": "half"}, "3 groups or more"),
        ({"time": "half"}, "3 different times or more"),
    ],
)
def test_a_column_that_cannot_divide_the_rows_is_refused(plan, message):
    extra = {"season": ["autumn", "spring"] * 500, "half": [0, 1] * 500}
    with pytest.raises(NnetError, match=message):
        divided(extra | panel(), **plan)


def test_every_class_is_trained_on_where_each_is_one_speaker_or_one_recording():
    random = np.random.default_rng(0)
    speakers = np.repeat(np.arange(24), 200)
    recorded = {**named(wander(random, 4800, 5, 15)), "who": texts("s{}", speakers)}
    for columns in recorded, {"speaker_id": speakers + 1} | recorded:
        split = divided(columns)
        assert split.division.kind == "runs"
        assert split.train.target.counts.min() >= 120
