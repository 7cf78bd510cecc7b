"""Folds for an estimator, which depend on what the rows hold and not on their order.

scikit-learn expects that shuffling the rows, or repeating one in place of weighting it, changes
nothing. The order is still read once, for runs of neighbouring rows that are alike.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.dataset import Integers
from ...core.splitting import numbered
from ...core.table import Column, Table
from ..plan import Plan
from ..rows import Rows, examine, folds_of
from ..splits import labels_of

MOST_REPEATED_ROWS = 2_000
"""Whole weights are spelt out as copies up to this total. Beyond it, copies would cost time."""
MIXER = np.uint64(0x9E3779B97F4A7C15)


def unordered_split(
    table: Table, plan: Plan, groups: ArrayLike | None = None
) -> tuple[Table, list[Integers]]:
    """The rows that count, in an order of their own, and those that each fold holds out."""
    counted, table = _counted(table)
    if groups is None:
        rows = examine(table, plan)
    else:
        names = Column.of_texts("groups", [str(name) for name in np.ravel(groups)])
        rows = Rows(table, names.values[counted])
    rows = rows.take(np.argsort(_fingerprints(rows.table), kind="stable"))
    if rows.groups is not None:
        _, firsts, places = np.unique(rows.groups, return_index=True, return_inverse=True)
        rows = replace(rows, groups=numbered(firsts)[places])
    return rows.table, folds_of(rows, plan)


def _counted(table: Table) -> tuple[Integers, Table]:
    """The rows with any weight, and the table of them."""
    rows, weights = np.arange(len(table)), table.weights
    if weights is None:
        return rows, table
    if weights.sum() <= MOST_REPEATED_ROWS and not np.any(weights % 1):
        rows, table = rows.repeat(weights.astype(int)), replace(table, weights=None)
    else:
        rows = rows[weights > 0]
    return rows, table.take(rows)


def _fingerprints(table: Table) -> NDArray[np.uint64]:
    mixed = np.zeros(len(table), np.uint64)
    for values in labels_of(table), *(column.values for column in table.columns):
        mixed = (mixed ^ values.astype(float).view(np.uint64)) * MIXER
        mixed ^= mixed >> np.uint64(32)
    return mixed
