"""Importance, effects, subgroups and column summaries, for models whose formula is known."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from nnet.core.columns import DAY, Column, Spelling
from nnet.core.encoding import Encoder
from nnet.core.table import Table
from nnet.experiments.study import importance
from nnet.experiments.study.columns import brief, summarise, summarise_columns
from nnet.experiments.study.effects import find_effects
from nnet.experiments.study.failures import find_subgroups, row_errors, worst_rows
from nnet.experiments.study.importance import permutation_importance
from nnet.experiments.study.probing import Probe

DATE = Spelling(order="ymd")


def numbers(rows, count, seed=0):
    values = np.random.default_rng(seed).normal(size=(count, rows))
    return tuple(Column(f"x{place}", one) for place, one in enumerate(values))


def regression(columns, formula, multiplications=1):
    """A probe that applies `formula` to the encoded inputs, and a table that it fits exactly."""
    table = Table("t", columns, Column("y", np.zeros(len(columns[0].values))))
    encoder = Encoder.fit(table)
    table = Table("t", columns, Column("y", formula(encoder.encode(table).inputs)))
    return Probe(lambda inputs: formula(inputs)[:, None], multiplications), encoder, table


@pytest.mark.parametrize("unit", [1, 1e200])
def test_importance_is_the_rise_in_rmse_and_idle_columns_have_none(unit):
    probe, encoder, table = regression(numbers(1500, 4), lambda x: unit * (x @ [0, 1, -3, 0.01]))
    found = permutation_importance(probe, encoder, encoder.encode(table), 0)
    assert [one.column for one in found.columns] == ["x2", "x1", "x3", "x0"]
    rises = [one.rise / unit for one in found.columns]
    assert rises == pytest.approx(np.sqrt(2) * np.array([3, 1, 0.01, 0]), rel=0.05)
    assert [one.clear for one in found.columns] == [True, True, True, False]
    assert 0 < found.columns[0].spread < 0.05 * found.columns[0].rise
    assert [one.column for one in found.leading] == ["x2", "x1"]
    assert (found.rows, found.shuffles, found.passed_over) == (1500, 5, 0)


def test_a_sample_keeps_a_rare_class_and_undoes_its_share():
    labels = (np.arange(10_000) % 100 == 0).astype(int)
    table = Table("t", (Column("sign", labels, ("a", "b")),), Column("y", labels, ("no", "yes")))
    encoder, probe = Encoder.fit(table), Probe(lambda inputs: inputs, 10**7)
    found = permutation_importance(probe, encoder, encoder.encode(table), 0)
    assert found.rows < 2_000
    assert found.columns[0].rise == pytest.approx(2 * 2 * 0.01 * 0.99, rel=0.2)


def test_a_wide_table_takes_few_passes_and_its_three_columns_are_found():
    passed = []

    def formula(x):
        passed.append(len(x))
        return 3 * x[:, 2900] + 2 * x[:, 7] - x[:, 1500]

    probe, encoder, table = regression(numbers(50, 3000), formula, multiplications=10**7)
    found = permutation_importance(probe, encoder, encoder.encode(table), 0)
    assert [one.column for one in found.leading] == ["x2900", "x7", "x1500"]
    assert found.passed_over + len(found.columns) == 3000
    assert len(found.columns) <= importance.SHORTLIST
    assert sum(passed) / 50 < 500


def test_importance_counts_groups():
    probe, encoder, table = regression(numbers(200, 1), lambda x: x[:, 0])
    found = permutation_importance(probe, encoder, encoder.encode(table), 0, np.arange(200) % 3)
    assert not found.columns[0].clear


def test_effects_have_the_formulas_shapes_in_the_columns_own_units():
    age = Column("age", np.random.default_rng(1).permutation(np.arange(1000.0) % 101))
    probe, encoder, table = regression(
        (age, *numbers(1000, 4)),
        lambda x: 10 * x[:, 0] - x[:, 1] - x[:, 2] ** 2 + x[:, 3] * x[:, 4],
    )
    effects = find_effects(probe, encoder, table, ["age", "x0", "x1", "x2"], None, 0)
    assert [one.shape for one in effects] == ["rises", "falls", "varies", "mixed"]
    first, last = effects[0].lowest, effects[0].highest
    assert (first.value, first.position, last.value, effects[0].of) == ("3", 3, "97", None)
    assert effects[0].reach == pytest.approx(10 * 94 / age.values.std())
    assert abs(effects[2].highest.position) < 0.3


def test_a_column_that_is_nearly_always_zero_shows_its_other_values():
    gain = Column("gain", np.append(np.zeros(960), np.arange(1.0, 41)))
    [effect] = find_effects(*regression((gain,), lambda x: x[:, 0]), ["gain"], None, 0)
    assert (effect.lowest.value, effect.highest.value, effect.shape) == ("0", "39", "rises")


def test_categories_show_the_class_that_matters_or_else_the_one_that_moves_most():
    codes = np.arange(300) % 3 - 1
    table = Table("t", (Column("c", codes, ("a", "b")),), Column("y", codes + 1, ("p", "q", "r")))
    encoder = Encoder.fit(table, robust=True)
    probe = Probe(lambda x: softmax(x[:, :2] @ [[0, 0, 3], [0, 0.5, -1]], axis=1), 1)
    [free], [told] = (find_effects(probe, encoder, table, ["c"], one, 0) for one in (None, 1))
    assert (free.of, free.highest.value, free.lowest.value) == ("r", "a", "b")
    assert (told.of, told.highest.value, told.lowest.value) == ("q", "b", "a")
    assert (told.points[1].value, told.points[1].prediction) == ("missing", pytest.approx(1 / 3))


def test_of_many_categories_the_highest_and_lowest_are_kept_but_no_rare_one():
    column = Column("c", np.append(np.arange(240) % 12, 12), tuple("abcdefghijklm"))
    [effect] = find_effects(*regression((column,), lambda x: x @ np.arange(13.0)), ["c"], None, 0)
    assert "".join(point.value for point in effect.points) == "lkjidcba"


def test_being_missing_is_the_effect_where_that_tells_most():
    column = Column("x", np.where(np.arange(200) % 4, np.arange(200.0), np.nan))
    table = Table("t", (column,), Column("y", np.zeros(200)))
    probe = Probe(lambda x: expit(5 * x[:, 1:] + 0.01 * x[:, :1]), 1)
    [effect] = find_effects(probe, Encoder.fit(table, robust=True), table, ["x"], None, 0)
    assert (effect.highest.value, effect.lowest.value) == ("missing", "present")


@pytest.mark.parametrize(
    ("formula", "view", "highest"),
    [
        (lambda at: at.astype(float), "date", "1973-10-19"),
        (lambda at: np.char.count(at.astype("M8[M]").astype(str), "-03"), "month", "Mar"),
        (lambda at: np.is_busday(at.astype("M8[D]"), weekmask="Sat"), "weekday", "Sat"),
        (lambda at: np.char.count(at.astype(str), "T18"), "hour", "18:00"),
    ],
)
def test_a_date_is_shown_by_the_trend_or_cycle_that_matters(formula, view, highest):
    class Seconds:
        width = 1

        def write(self, column, out):
            out[:, 0] = column.values

    column = Column("when", np.arange(4 * 365 * 4) * DAY / 4, None, DATE)
    table = Table("t", (column,), Column("y", column.values))
    probe = Probe(lambda x: formula(x.astype("M8[s]")).astype(float), 1)
    encoder = Encoder(table.schema, (Seconds(),), "float64")
    [effect] = find_effects(probe, encoder, table, ["when"], None, 0)
    assert (effect.view, effect.highest.value) == (view, highest)


def test_the_worst_rows_are_the_surest_mistakes_or_the_largest_misses():
    outputs = np.array([[0.4, 0.6], [0.99, 0.01], [0.1, 0.9], [0.8, 0.2]])
    labels = np.array([0, 0, 0, 1])
    assert worst_rows(outputs, labels, 9).tolist() == [2, 3, 0]
    assert worst_rows(outputs, labels, 9, np.array([1, 0, 1, 1])).tolist() == [2, 0]
    assert worst_rows(np.array([[1.0], [9], [-3], [4]]), np.full(4, 4.0), 2).tolist() == [2, 1]
    assert row_errors(np.array([0, 2]), np.array([0, 0])).tolist() == [0, 1]


def test_a_subgroup_with_more_error_is_found_and_one_with_less_is_not():
    place = np.arange(800)
    shop = Column("shop", place % 4, tuple("abcd"))
    errors = np.array([1.0, 1, 1, 3])[place % 4] * np.where(place < 200, 2, 1)
    size = Column("size", np.where(place < 790, place, np.nan))
    found = find_subgroups([size, shop], errors, None)
    assert found.examined == 8
    assert [(one.column, one.values, one.rows) for one in found.worse] == [
        ("shop", "d", 200),
        ("size", "0 to 197", 198),
    ]
    assert (found.worse[0].error, found.worse[0].others_error) == (3.75, 1.25)
    assert not find_subgroups([shop], errors, place % 4).worse
    assert not find_subgroups([shop], 1 + 0.2 * (place % 4 == 0), None).worse
    assert find_subgroups([shop.take(slice(76))], errors[:76], None).examined == 0


def test_looking_at_many_subgroups_finds_nothing_in_noise():
    errors = (np.random.default_rng(5).random(400) < 0.2).astype(float)
    found = find_subgroups(numbers(400, 100), errors, None)
    assert (found.examined, found.worse) == (400, [])


def test_column_summaries():
    number = Column("n", np.array([np.nan, 1987, 0.123456, 123456.7]))
    assert summarise(Column("flag", np.array([0.0, 1, 1, 1]))).commonest == (
        ("1", 0.75),
        ("0", 0.25),
    )
    assert vars(summarise(number)).items() >= {
        "kind": "number", "missing": 0.25, "low": "0.1235", "median": "1,987", "high": "123,457"
    }.items()  # fmt: skip
    category = Column("c", np.array([2, 2, 0, -1]), ("a", "unused", "c"))
    assert (summarise(category).commonest, summarise(category).categories) == (
        (("c", 0.5), ("a", 0.25)),
        2,
    )
    assert summarise(Column("empty", np.full(2, np.nan))).low == ""
    table = Table("t", (number, category), None).leave_out("n", "ignored", "you said so")
    assert [one.left_out for one in summarise_columns(table)] == [None, "you said so"]
    assert brief(number, [1987.0]) == ["1987"]
    assert brief(number, [1.00001, 1.00002]) == ["1.00001", "1.00002"]
    date = Column("d", number.values, None, DATE)
    assert brief(date, [60.0, 9.5 * DAY]) == ["1970-01-01", "1970-01-10"]
    assert brief(date, [60.0]) == ["1970-01-01 00:01:00"]
