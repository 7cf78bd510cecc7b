"""Test errors of `nnet study` and of scikit-learn's default MLPClassifier on a folder of tables."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from nnet.core.dataset import Floats
from nnet.core.metrics import error_rate
from nnet.core.readers import read_table, read_test_table
from nnet.core.table import MISSING, Table
from nnet.experiments.plan import Plan
from nnet.experiments.runner import Runner
from nnet.experiments.splits import Split, fold_rows, labels_of, split_rows
from nnet.experiments.study.fitting import fit_model

from .measure import SHARED, Row

CLASS_COLUMNS = {"wine": "1"}
"""The tables whose class is not their last column."""
PLAN = Plan()


def corpus() -> Iterator[Row]:
    """Every NAME.arff, and every NAME.train.arff with its NAME.test.arff."""
    paths = sorted((SHARED / "corpus").glob("*.arff"))
    splits = [_split(path) for path in paths if not path.name.endswith(".test.arff")]
    if splits:
        ours, theirs = 100 * np.array([(_our_error(one), _peer_error(one)) for one in splits]).T
        work = f"nnet study, mean test error on {len(splits)} tables"
        note = f"lower on {np.sum(ours < theirs)}, higher on {np.sum(ours > theirs)}"
        yield Row(work, ours.mean(), "MLPClassifier", theirs.mean(), unit="%", note=note)


def _split(path: Path) -> Split:
    name = path.stem.removesuffix(".train")
    table = read_table(path, CLASS_COLUMNS.get(name))
    test_path = path.with_name(f"{name}.test.arff")
    test = read_test_table(test_path, table.schema) if test_path.exists() else None
    return split_rows(table, test, PLAN)


def _our_error(split: Split) -> float:
    fit = fit_model(split.train, fold_rows(split, PLAN), PLAN, Runner(cache=None))
    test = fit.encoder.encode(split.test)
    return error_rate(fit.model.network.probabilities(test.inputs), test.labels)


def _peer_error(split: Split) -> float:
    nominal = np.array([column.categories is not None for column in split.train.columns])
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    categories = make_pipeline(
        SimpleImputer(missing_values=MISSING, strategy="most_frequent"),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    peer = make_pipeline(
        make_column_transformer((numbers, ~nominal), (categories, nominal)),
        MLPClassifier(random_state=PLAN.seed),
    )
    with warnings.catch_warnings(action="ignore"):  # Its defaults often stop short of converging.
        peer.fit(_cells(split.train), labels_of(split.train))
        return 1 - float(peer.score(_cells(split.test), labels_of(split.test)))


def _cells(table: Table) -> Floats:
    return np.column_stack([column.values for column in table.columns]).astype(float)
