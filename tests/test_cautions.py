"""Each caution is raised when it should be, with the right figures, and not otherwise."""

import re

import numpy as np
import pytest
from gallery import DEPENDENT, LEAKY, named, ordinary, reordered, table_of

from nnet.experiments.plan import Plan
from nnet.experiments.runner import Runner
from nnet.experiments.splits import labels_of, split_rows
from nnet.experiments.study import run_study
from nnet.experiments.study.cautions import find_cautions
from nnet.experiments.study.giveaways import find_giveaways

QUICK = {"hidden": 16, "rate": 0.05, "epochs": 15, "weight_decay": 0}


def studied(columns, **plan):
    return run_study(table_of(columns), plan=Plan(QUICK, **plan), runner=Runner(cache=None))


def plain(rows, seed=0):
    measured, score = ordinary(np.random.default_rng(seed), rows)
    return {**measured, "y": score > 0}


def cautions_of(train, test, train_wrong=0, test_wrong=0, **plan):
    """For a model that is wrong on so many of the first training rows and test rows."""
    split = split_rows(table_of(train), table_of(test), Plan(**plan))
    outputs = [
        np.eye(2)[(labels_of(table) + (np.arange(len(table)) < wrong)) % 2]
        for table, wrong in ((split.train, train_wrong), (split.test, test_wrong))
    ]
    return {one.kind: one.text for one in find_cautions(split, Plan(**plan), *outputs)}


@pytest.mark.parametrize("name", LEAKY)
def test_the_columns_that_give_the_answer_away_are_found(name):
    make, leaks = LEAKY[name]
    assert set(find_giveaways(table_of(make(np.random.default_rng(0))), None).columns) == leaks


@pytest.mark.parametrize("name", ["reason_for_leaving", "parts_of_a_count"])
def test_a_leak_is_reported_with_the_test_error_of_a_study_without_it(name):
    make, leaks = LEAKY[name]
    columns = make(np.random.default_rng(0))
    leaky, honest = studied(columns), studied({k: v for k, v in columns.items() if k not in leaks})
    [caution] = leaky.cautions
    assert (caution.kind, set(caution.columns), list(honest.cautions)) == ("leak", leaks, [])
    figures = map(float, re.search(r"is ([\d.]+)%? with \w+ and ([\d.]+)", caution.text).groups())
    scores = [one.test.score for one in (leaky, honest)]
    errors = [one.rmse.value if hasattr(one, "rmse") else 100 * one.error.value for one in scores]
    assert list(figures) == pytest.approx(errors, abs=0.06)


def test_a_telling_column_is_no_leak_if_the_others_do_as_well():
    values = np.random.default_rng(0).normal(size=(600, 6))
    total = values.sum(axis=1)
    rows = np.abs(total) > 0.7
    columns = reordered({**named(values), "total": total, "large": total > 0}, rows)
    assert find_giveaways(table_of(columns), None).columns == ("total",)
    assert not studied(columns).cautions


@pytest.mark.parametrize("name", ["patients", "patients_in_runs", "oversampled_fraud"])
def test_a_study_admits_that_nothing_predicts_a_coin_toss(name):
    columns, _ = DEPENDENT[name][0](np.random.default_rng(0))
    honest, fooled = (studied(columns, group=group).test.score for group in (None, "none"))
    assert honest.error.high > 0.45 > fooled.error.high


def test_groups_that_both_files_share_are_counted_with_the_error_on_the_rest():
    columns, units = DEPENDENT["sessions_within_speakers"][0](np.random.default_rng(0))
    train, test = reordered(columns, units < 30), reordered(columns, units >= 28)
    text = cautions_of(train, test, 100, 36)["shared groups"]
    assert "Of the 144 test rows, 24 are" in text
    assert "error is 10.0%" in text
    assert "shared groups" not in cautions_of(train, reordered(columns, units >= 30))


def test_copies_that_both_files_share_are_counted_unless_chance_made_them():
    columns = plain(400)
    train, test = reordered(columns, slice(300)), reordered(columns, slice(280, None))
    text = cautions_of(train, test, 45, 25)["shared rows"]
    assert "Of the 120 test rows, 20 are" in text
    assert "error is 5.0%" in text
    coarse = {name: values > 0 for name, values in columns.items()}
    assert not cautions_of(reordered(coarse, slice(300)), reordered(coarse, slice(300, None)))


def test_scores_that_disagree_beyond_chance_are_pointed_out():
    train, test = plain(1000), plain(200, seed=1)
    assert not cautions_of(train, test, 100, 26)
    assert (
        "30.0% on the test rows but 10.0%" in cautions_of(train, test, 100, 60)["scores disagree"]
    )
    assert "easier" in cautions_of(train, test, 300, 10)["scores disagree"]


def test_a_test_file_that_is_not_later_is_pointed_out():
    train, test = {"t": np.arange(100)} | plain(100), {"t": np.arange(90, 140)} | plain(50, seed=1)
    assert "9 of the 50" in cautions_of(train, test, time="t")["test not later"]


def test_odd_classes_and_unlabelled_rows_of_a_test_file_are_pointed_out():
    train = plain(40) | {"y": ["a", "b"] * 20}
    table = table_of(plain(50, seed=1) | {"y": ["a", "b"] * 20 + ["c"] * 7 + [""] * 3})
    split = split_rows(table_of(train), table.take(np.arange(40, 50)), Plan())
    found = find_cautions(split, Plan(), np.eye(2)[labels_of(split.train) * 0], np.ones((7, 2)))
    texts = {one.kind: one.text for one in found}
    assert "3 of the test file's 10 rows" in texts["unlabelled rows"]
    assert "Every test row has the class “c”" in texts["one test class"]
    assert "class “c”. That makes 7 " in texts["untrained classes"]
