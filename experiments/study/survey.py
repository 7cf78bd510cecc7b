"""Facts about a study's data that a reader needs in order to trust, or doubt, its result."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.dataset import Floats, Labels
from ...core.table import Table
from ..dependence.copies import same_inputs
from ..dependence.likeness import Mask, target_of
from ..splits import Split, labels_of
from ..statistics import Estimate, proportion, rmse

STRONG_IMBALANCE = 5
"""The ratio of the commonest class to the rarest from which the error rate can mislead."""


@dataclass(frozen=True)
class Survey:
    """Columns and missing values are those of the training rows.

    `shared_rows` counts test rows whose every input equals a training row's, and
    `unshared_error` is the network's error, or RMSE, on the others.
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


def survey(split: Split, predicted: Labels) -> Survey:
    """`predicted` holds the class, or the value, that the model gives each test row."""
    train, test = split.train, split.test
    shared = seen_before(same_inputs(train.joined(test)), train)
    counts = np.unique(labels_of(train), return_counts=True)[1]
    numeric = sum(column.categories is None for column in train.columns)
    return Survey(
        source=Path(train.source).name,
        test_source=Path(test.source).name,
        target=target_of(train).name,
        train_rows=len(train),
        test_rows=len(test),
        set_aside=split.set_aside,
        unlabelled=split.unlabelled,
        numeric_columns=numeric,
        nominal_columns=len(train.columns) - numeric,
        missing_share=float(np.mean([column.missing.mean() for column in train.columns])),
        imbalanced=not train.is_regression
        and bool(counts.max() >= STRONG_IMBALANCE * counts.min()),
        shared_rows=int(shared.sum()),
        unshared_error=error_on(split, predicted, ~shared),
    )


def seen_before(groups: Labels, train: Table) -> Mask:
    """Given the groups of the training and then the test rows, the test rows in a known group."""
    return np.isin(groups[len(train) :], groups[: len(train)])


def error_on(split: Split, predicted: Labels | Floats, rows: Mask | None = None) -> Estimate:
    """The error rate, or the RMSE, on these test rows."""
    chosen = np.ones(len(predicted), bool) if rows is None else rows
    if not chosen.any():
        return Estimate(np.nan)
    actual, groups = labels_of(split.test)[chosen], split.test_groups
    groups = None if groups is None else groups[chosen]
    if split.test.is_regression:
        return rmse(actual, predicted[chosen], groups)
    return proportion(actual != predicted[chosen], groups)
