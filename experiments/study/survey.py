"""Facts about a study's data that a reader needs in order to trust, or doubt, its result."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...core.dataset import Integers
from ...core.table import MISSING, Column, Table
from ..splits import Split, labels_of
from ..statistics import Estimate, wilson

STRONG_IMBALANCE = 5
"""The ratio of the commonest class to the rarest from which the error rate can mislead."""


@dataclass(frozen=True)
class Survey:
    """Columns and missing values are those of the training rows.

    `shared_rows` counts test rows whose every input equals a training row's, and
    `unshared_error` is the network's error on the others.
    """

    source: str
    test_source: str
    target: str
    train_rows: int
    test_rows: int
    set_aside: bool
    unlabelled: int
    numeric_columns: int
    nominal_columns: int
    missing_share: float
    imbalanced: bool
    shared_rows: int
    unshared_error: Estimate


def survey(split: Split, predicted: Integers) -> Survey:
    train, test = split.train, split.test
    seen = set(_row_bytes(train))
    unshared = np.array([row not in seen for row in _row_bytes(test)])
    wrong = predicted != labels_of(test)
    _, counts = np.unique(labels_of(train), return_counts=True)
    numeric = sum(column.categories is None for column in train.columns)
    return Survey(
        source=Path(train.source).name,
        test_source=Path(test.source).name,
        target=train.target.name if train.target else "",
        train_rows=len(train),
        test_rows=len(test),
        set_aside=split.set_aside,
        unlabelled=split.unlabelled,
        numeric_columns=numeric,
        nominal_columns=len(train.columns) - numeric,
        missing_share=float(np.mean([_is_missing(column).mean() for column in train.columns])),
        imbalanced=bool(counts.max() >= STRONG_IMBALANCE * counts.min()),
        shared_rows=int(np.sum(~unshared)),
        unshared_error=wilson(int(wrong[unshared].sum()), int(unshared.sum())),
    )


def _row_bytes(table: Table) -> list[bytes]:
    """Bytes, unlike numbers, make one missing value equal to another."""
    rows = np.column_stack([column.values for column in table.columns]).astype(float)
    return [row.tobytes() for row in rows]


def _is_missing(column: Column) -> NDArray[np.bool_]:
    missing = np.isnan(column.values) if column.categories is None else column.values == MISSING
    return np.asarray(missing)
