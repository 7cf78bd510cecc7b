"""The baselines are real rivals, give one result, and say when they were cut down."""

from dataclasses import replace

import numpy as np
import pytest
from gallery import named, table_of
from sklearn.linear_model import LogisticRegression

from nnet.core.dataset import Dataset
from nnet.core.encoding import Encoder
from nnet.experiments.plan import Plan
from nnet.experiments.splits import labels_of, split_rows
from nnet.experiments.study import baselines
from nnet.experiments.study.baselines import baseline_outputs, table_baselines

INPUTS = np.random.default_rng(0).normal(size=(600, 3)).astype(np.float32)
XOR = (INPUTS[:, 0] * INPUTS[:, 1] > 0).astype(int)


def test_only_the_trees_learn_an_exclusive_or_and_threads_change_nothing():
    train = Dataset(INPUTS[:400], 2 * XOR[:400], ("no", "unused", "yes"))
    found, threaded = (baseline_outputs(train, INPUTS[400:], 0, cores) for cores in (1, 3))
    errors = [np.mean(one.argmax(axis=1) != 2 * XOR[400:]) for one in found.outputs.values()]
    assert min(errors[:2]) > 0.3 > 0.1 > max(errors[2:])
    assert not found.bounds
    assert all((threaded.outputs[name] == one).all() for name, one in found.outputs.items())
    theirs = LogisticRegression().fit(train.inputs, train.labels).predict_proba(INPUTS[400:])
    assert found.outputs["logistic regression"][:, ::2] == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_ridge_fits_a_straight_line_of_any_magnitude(unit):
    values = np.random.default_rng(0).lognormal(size=(200, 2))
    split = split_rows(table_of({**named(values), "y": values @ [unit, unit]}), None, Plan())
    found = table_baselines(split, Encoder.fit(split.train, robust=True), 0, 1).outputs
    assert list(found) == ["mean", "ridge regression", "random forest", "gradient boosting"]
    actual = labels_of(split.test) / unit
    assert found["ridge regression"][:, 0] / unit == pytest.approx(actual, rel=0.01)
    assert found["mean"] / unit == pytest.approx(labels_of(split.train).mean() / unit)
    assert np.corrcoef(found["random forest"][:, 0] / unit, actual)[0, 1] > 0.8


def test_weights_move_the_guess():
    train = Dataset(INPUTS[:20], np.arange(20) % 2, ("a", "b"), weights=np.tile([1.0, 3.0], 10))
    assert baseline_outputs(train, INPUTS[:1], 0, 1).outputs["majority class"].tolist() == [
        [0.25, 0.75]
    ]


def test_a_baseline_that_is_cut_down_says_so(monkeypatch):
    monkeypatch.setattr(baselines, "BUDGET", 1e7)
    monkeypatch.setattr(baselines, "MOST_TREE_INPUTS", 1)
    train = Dataset(INPUTS, (INPUTS[:, 2] > 0).astype(int), ("a", "b"))
    found = baseline_outputs(train, INPUTS, 0, 1)
    assert "1 most telling of 3 inputs and 10 larger steps" in found.bounds["gradient boosting"]
    assert np.mean(found.outputs["gradient boosting"].argmax(axis=1) != train.labels) < 0.02
    many = replace(train, labels=np.arange(600) % 30, classes=tuple(map(str, range(30))))
    found = baseline_outputs(many, INPUTS, 0, 1)
    assert "of the 600 rows for each tree" in found.bounds["random forest"]
    assert "left out" in found.bounds["gradient boosting"]
    assert "gradient boosting" not in found.outputs
