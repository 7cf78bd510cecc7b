"""The automatic model as scikit-learn estimators, and the names that the package exports."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

import nnet
from nnet import TableClassifier, TableRegressor, load_model
from nnet.core.table import Column, Table
from nnet.experiments.plan import Plan
from nnet.experiments.study.unordered import unordered_split

ROWS = 300


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"C{number:05}" for number in random.permutation(ROWS)],
            "income": np.where(random.random(ROWS) < 0.1, np.nan, random.normal(5e4, 1e4, ROWS)),
            "town": random.choice(np.array(["Ayr", "Bath", "Cork", None]), ROWS),
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(999, size=ROWS), "D"),
        }
    )


@pytest.fixture(scope="module")
def price(frame):
    """Every column but the identifier matters, and so do the gaps."""
    days = (frame.joined - frame.joined.min()).dt.days
    town = frame.town.map({"Ayr": 0, "Bath": 2e4, "Cork": -2e4}).fillna(1e4)
    return (frame.income.fillna(2e4) + town + 40 * days).rename("price")


@pytest.mark.parametrize("kind", [TableClassifier, TableRegressor])
def test_it_passes_every_check_of_scikit_learn(kind):
    results = check_estimator(kind("quick", n_jobs=1), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50
    skipped = {result["check_name"] for result in results if result["status"] != "passed"}
    assert skipped <= {"check_array_api_input"}  # It runs only where SCIPY_ARRAY_API is set.


def test_the_regressor_takes_a_frame_as_it_is_and_writes_nothing(frame, price, empty_cache):
    fitted = TableRegressor("quick").fit(frame[:240], price[:240])
    assert fitted.score(frame[240:], price[240:]) > 0.95
    assert list(fitted.feature_names_in_) == list(frame)
    assert fitted.model_.encoder.schema.names == ("income", "town", "joined")
    assert not (empty_cache / "runs").exists()


def test_pandas_polars_and_a_saved_model_agree(frame, price, tmp_path):
    labels = np.where(price > price.median(), "dear", "cheap")
    frame.to_csv(tmp_path / "new.csv", index=False)
    polars = pl.read_csv(tmp_path / "new.csv", try_parse_dates=True)
    fitted = TableClassifier("quick").fit(frame[:240], labels[:240])
    probabilities = fitted.predict_proba(frame)
    assert fitted.score(frame[240:], labels[240:]) > 0.85
    other = TableClassifier("quick", n_jobs=1).fit(polars[:240], labels[:240])
    assert other.predict_proba(polars) == pytest.approx(probabilities, abs=1e-4)
    fitted.save(tmp_path / "model.npz")
    loaded = load_model(tmp_path / "model.npz")
    assert loaded.predict_proba(tmp_path / "new.csv") == pytest.approx(probabilities, abs=1e-4)
    assert list(loaded.predict(frame)) == list(fitted.predict(frame))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(
    "form",
    [np.array, np.ndarray.tolist, lambda cells: pd.DataFrame(cells, columns=["k", "a", "b"])],
)
def test_an_array_can_be_predicted_when_one_column_was_left_out(form):
    cells = np.column_stack([np.ones(80), np.random.default_rng(0).normal(size=(80, 2))])
    assert TableRegressor("quick").fit(form(cells), cells[:, 2]).score(cells, cells[:, 2]) > 0.9


def test_weights_decide_between_rows_that_disagree():
    inputs, target = np.random.default_rng(0).normal(size=(200, 1)), np.arange(200) % 2
    fitted = TableRegressor("quick").fit(inputs, target, sample_weight=np.where(target, 0.9, 0.1))
    assert fitted.predict(inputs).mean() == pytest.approx(0.9, abs=0.05)


def test_a_group_stays_in_one_fold_and_rows_without_weight_in_none():
    groups, weights = np.arange(60) // 4, np.where(np.arange(60) % 10, 0.5, 0)
    columns = (Column("row", np.arange(60.0)),)
    table = Table("X", columns, Column("y", np.arange(60.0) % 7), weights=weights)
    table, folds = unordered_split(table, Plan(), [f"patient {one}" for one in groups])
    held = [table.columns[0].values[fold].astype(int) for fold in folds]
    assert sorted(np.concatenate(held)) == list(np.flatnonzero(weights))
    assert sum(len(set(groups[rows])) for rows in held) == 15


def test_a_failed_fit_leaves_nothing_to_predict_with(frame, price):
    estimator = TableClassifier()
    with pytest.raises(ValueError, match="class"):
        estimator.fit(frame, ["same"] * ROWS)
    with pytest.raises(NotFittedError):
        estimator.predict(frame)
    with pytest.raises(ValueError, match="effort"):
        TableRegressor("hard").fit(frame, price)


def test_the_package_exports_its_names_without_loading_them_first():
    assert all(callable(getattr(nnet, name)) and name in dir(nnet) for name in nnet.__all__)
    assert not hasattr(nnet, "TableClasifier")
    code = "import nnet, sys; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code]).returncode == 0
