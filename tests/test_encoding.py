"""Scaling, one-of-k, imputation, and the encoder's stored form."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnet.core.columns import DAY, Spelling
from nnet.core.encoding import Encoder, upgrade_encoder
from nnet.core.encoding.numbers import MAX_DEVIATIONS, flattening_value
from nnet.core.errors import NnetError
from nnet.core.table import Column, Table

VERSION_1 = {
    "columns": [
        {"name": "x", "mean": 2.0, "deviation": 1.0},
        {"name": "c", "categories": ["b", "a"], "commonest": 1, "thermometer": False},
    ],
    "target": {"name": "y", "categories": ["no", "yes"]},
    "header": ["x", "c", "y"],
}


def numeric(*values):
    return Column("x", np.array(values, float))


def nominal(categories, *codes):
    return Column("c", np.array(codes), tuple(categories))


def table(*columns):
    labels = np.arange(len(columns[0].values)) % 2
    return Table("t", columns, Column("y", labels, ("no", "yes")))


def encoded(train, test=None, **options):
    return Encoder.fit(table(train), **options).encode(table(test or train)).inputs


def test_inputs_follow_column_and_category_order():
    train = table(numeric(1, 3, np.nan), nominal("ba", 1, 1, 0))
    encoder = Encoder.fit(train)
    data = encoder.encode(train)
    assert data.inputs.tolist() == [[-1, 0, 1], [1, 0, 1], [0, 1, 0]]
    assert data.inputs.flags.c_contiguous
    assert (data.labels.tolist(), data.classes) == ([0, 1, 0], ("no", "yes"))
    assert (encoder.width, encoder.spans) == (3, (slice(0, 1), slice(1, 3)))
    assert encoder.schema == train.schema
    assert data.inputs.dtype == np.float64


def test_standardising_is_the_textbook_formula():
    values = np.random.default_rng(0).normal(50, 7, 200)
    expected = (values - values.mean()) / values.std()
    np.testing.assert_array_equal(encoded(numeric(*values))[:, 0], expected)


def test_only_the_fitted_rows_count():
    whole = table(numeric(1, 3, 100, np.nan), nominal("ab", 1, 1, 0, -1))
    inputs = Encoder.fit(whole.take(np.array([0, 1]))).encode(whole).inputs
    assert inputs[2:].tolist() == [[98, 0], [0, 0]]


@pytest.mark.parametrize("values", [[0.1] * 7, [0, 0], [0.1 + 0.2, 0.3], [np.nan] * 2])
def test_constant_columns_carry_nothing(values):
    assert not encoded(numeric(*values), numeric(5, -1e300)).any()


@pytest.mark.parametrize("scale", [1e300, 1e-300, 1.7e308])
def test_magnitude_does_not_matter(scale):
    values = np.array([-1, 0.5, 1, 1])
    np.testing.assert_allclose(encoded(numeric(*values * scale)), encoded(numeric(*values)))


FLOATS = st.lists(st.floats(allow_infinity=False), min_size=1, max_size=6)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(FLOATS, FLOATS, st.booleans())
def test_inputs_are_bounded_and_the_encoder_survives_json(train, test, robust):
    flattening_value(numeric(*train))
    encoder = Encoder.fit(table(numeric(*train)), robust=robust)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert np.abs(encoder.encode(table(numeric(*test))).inputs).max() <= MAX_DEVIATIONS
    assert Encoder.from_json(json.loads(json.dumps(encoder.to_json(), allow_nan=False))) == encoder


def test_a_new_category_is_none_of_the_known_ones():
    assert encoded(nominal("ab", 0, 1), nominal("abc", 2, 1)).tolist() == [[0, 0], [0, 1]]


def test_thermometers_go_by_value_and_need_numbers():
    levels = nominal(["10", "1", "2"], 0, 1, 2)
    assert encoded(levels, thermometer=True).tolist() == [[1, 1, 1], [0, 1, 0], [0, 1, 1]]
    assert encoded(nominal("1a", 0, 1), thermometer=True).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("other", [Column("c", np.zeros(1)), numeric(1)])
def test_another_schema_is_refused(other):
    with pytest.raises(NnetError, match="not those of the training table"):
        encoded(nominal("ab", 0, 1), other)


def test_categories_are_matched_by_name():
    assert encoded(nominal("ab", 0, 1), nominal("ba", 0, 1)).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("robust", [False, True])
def test_a_missing_category_is_one_of_its_own(robust):
    assert encoded(nominal("ab", 0, 1, -1), robust=robust).tolist() == np.eye(3).tolist()


def test_only_the_course_encoding_keeps_declared_categories_that_no_row_has():
    column = Column("c", np.array([0, 2]), tuple("abc"), Spelling(declared=True))
    assert (encoded(column).shape[1], encoded(column, robust=True).shape[1]) == (3, 2)


def test_a_version_1_description_still_takes_missing_for_the_commonest():
    encoder = Encoder.from_json(upgrade_encoder(VERSION_1))
    inputs = encoder.encode(table(numeric(5, np.nan), nominal("ba", 0, -1))).inputs
    assert inputs.tolist() == [[3, 1, 0], [0, 0, 1]]


def test_robust_scores_are_linear_near_the_median_and_logarithmic_beyond():
    inputs = encoded(numeric(*range(101), np.nan), numeric(50, 75, -150, 750, np.nan), robust=True)
    assert inputs.dtype == np.float32
    np.testing.assert_allclose(inputs[:, 0], [0, 0.5, -4, 4 + np.log(11), 0], rtol=1e-6)
    assert inputs[:, 1].tolist() == [0, 0, 0, 0, 1]


@pytest.mark.parametrize("sentinel", [999999, -999])
@pytest.mark.parametrize("count", [1, 40, 400])
def test_a_sentinel_does_not_flatten_its_column_however_common(sentinel, count):
    values = np.random.default_rng(0).normal(5, 1, 100)
    column = numeric(*values, *[sentinel] * count)
    inputs = encoded(column, robust=True)[:, 0]
    np.testing.assert_array_equal(inputs[:100], encoded(numeric(*values), robust=True)[:, 0])
    assert inputs[-1] * np.sign(sentinel) > abs(inputs[:100]).max()
    assert flattening_value(column) == sentinel


def test_a_long_tail_is_no_sentinel():
    assert flattening_value(numeric(*np.random.default_rng(0).lognormal(0, 2.5, 5000))) is None


def test_mostly_constant_and_two_valued_columns_keep_a_plain_scale():
    assert encoded(numeric(*[0] * 97, 100, 200, 300), robust=True)[-3:, 0].tolist() == [0.5, 1, 1.5]
    assert encoded(numeric(7, 7, 7, 900), robust=True)[:, 0].tolist() == [0, 0, 0, 1]


def test_rare_categories_are_pooled_only_among_many():
    names = [f"c{n}" for n in range(5000)]
    column = nominal(names, *range(5000), *[0, 1] * 50)
    inputs = encoded(column, nominal([*names, "new"], 0, 1, 2, 5000), robust=True)
    assert inputs.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]]
    assert encoded(nominal(names, *range(30), *[0] * 5000), robust=True).shape[1] == 30


def test_dates_give_a_trend_and_the_cycles_that_vary():
    def dates(*days):
        return Column("d", np.array(days, float) * DAY, None, Spelling(order="ymd"))

    [weekly] = Encoder.fit(table(dates(0, 7, 182))).codings
    [hourly] = Encoder.fit(table(dates(0, 0.5, 1))).codings
    assert (weekly.cycles, hourly.cycles) == (("month",), ("weekday", "hour"))
    # 1 January, 2 April and 2 July 1970 are a quarter of a year apart.
    expected = [[-0.5, 0, 1], [0, 1, 0], [0.5, 0, -1]]
    np.testing.assert_allclose(encoded(dates(0, 91, 182)), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["columns"], []),
        (["columns", 0], "x"),
        (["columns", 0, "name"], ["x"]),
        (["columns", 0, "extent"], [2.0, 1.0]),
        (["columns", 0, "spelling", "mark"], ";"),
        (["columns", 1, "name"], "x"),
        (["columns", 1, "categories"], ["a", "a"]),
        (["columns", 1, "categories"], None),
        (["codings", 0, "kind"], "other"),
        (["codings", 0, "mean"], float("nan")),
        (["codings", 0, "deviation"], -1.0),
        (["codings", 1, "categories"], None),
        (["codings", 1, "missing"], 3),
        (["codings", 1, "thermometer"], True),
        (["target"], {}),
        (["header"], ["x"]),
        (["precision"], "int8"),
    ],
)
def test_damaged_json_is_refused(path, value):
    stored = holder = Encoder.fit(table(numeric(1, 3), nominal("ab", 0, 1))).to_json()
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    with pytest.raises(NnetError, match="damaged"):
        Encoder.from_json(stored)
