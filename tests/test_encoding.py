"""Scaling, one-of-k, imputation, and the encoder's stored form."""

import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnet.core.encoding import MAX_DEVIATIONS, Encoder
from nnet.core.errors import NnetError
from nnet.core.table import Column, Table

STORED = {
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
    assert encoder.to_json() == STORED


def test_standardising_is_the_textbook_formula():
    values = np.random.default_rng(0).normal(50, 7, 200)
    expected = (values - values.mean()) / values.std()
    np.testing.assert_array_equal(encoded(numeric(*values))[:, 0], expected)


def test_only_the_fitted_rows_count():
    whole = table(numeric(1, 3, 100, np.nan), nominal("ab", 1, 1, 0, -1))
    inputs = Encoder.fit(whole.take(np.array([0, 1]))).encode(whole).inputs
    assert inputs[2:].tolist() == [[98, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("values", [[0.1] * 7, [0, 0], [0.1 + 0.2, 0.3], [np.nan] * 2])
def test_constant_columns_carry_nothing(values):
    assert not encoded(numeric(*values), numeric(5, -1e300)).any()


@pytest.mark.parametrize("scale", [1e300, 1e-300, 1.7e308])
def test_magnitude_does_not_matter(scale):
    values = np.array([-1, 0.5, 1, 1])
    np.testing.assert_allclose(encoded(numeric(*values * scale)), encoded(numeric(*values)))


FLOATS = st.lists(st.floats(allow_infinity=False), min_size=1, max_size=6)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(FLOATS, FLOATS)
def test_inputs_are_bounded_and_the_encoder_survives_json(train, test):
    encoder = Encoder.fit(table(numeric(*train)))
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert np.abs(encoder.encode(table(numeric(*test))).inputs).max() <= MAX_DEVIATIONS
    assert Encoder.from_json(json.loads(json.dumps(encoder.to_json(), allow_nan=False))) == encoder


def test_a_new_category_is_none_of_the_known_ones():
    assert encoded(nominal("ab", 0, 1), nominal("abc", 2, 1)).tolist() == [[0, 0], [0, 1]]


def test_thermometers_go_by_value_and_need_numbers():
    levels = nominal(["10", "1", "2"], 0, 1, 2)
    assert encoded(levels, thermometer=True).tolist() == [[1, 1, 1], [0, 1, 0], [0, 1, 1]]
    assert encoded(nominal("1a", 0, 1), thermometer=True).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("other", [nominal("ba", 0), Column("c", np.zeros(1)), numeric(1)])
def test_another_schema_is_refused(other):
    with pytest.raises(NnetError, match="not those of the training table"):
        encoded(nominal("ab", 0, 1), other)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["columns"], []),
        (["columns", 0], "x"),
        (["columns", 0, "name"], ["x"]),
        (["columns", 0, "mean"], float("nan")),
        (["columns", 0, "deviation"], -1.0),
        (["columns", 1, "name"], "x"),
        (["columns", 1, "categories"], ["a", "a"]),
        (["columns", 1, "commonest"], 2),
        (["columns", 1, "thermometer"], True),
        (["target"], {}),
        (["header"], ["x"]),
    ],
)
def test_damaged_json_is_refused(path, value):
    stored = holder = copy.deepcopy(STORED)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    with pytest.raises(NnetError, match="damaged"):
        Encoder.from_json(stored)
