"""Columns that by themselves tell the target almost exactly, found without training a network.

A loss here is a squared error as a share of that of always guessing the average: 0 is perfect.
"""

from dataclasses import dataclass

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.splitting import numbered, sample
from ...core.table import Column, Table
from ..dependence.likeness import ranks, target_of
from ..rows import strata_of
from .formulas import FEWEST_ROWS, find_formula, find_rule, impurity

MOST_ROWS, MOST_COLUMNS = 4_000, 6
MOST_TRIED = 100
"""Combinations are sought among this many columns."""
BY_FLAG, BY_NUMBER, OF_VALUE = 0.22, 0.1, 0.05
"""The losses at which a target is given away. 0.22 is about 6 rows in 100 wrong."""
PLAINLY, PLAINLY_OF_VALUE = 0.1, 0.02


@dataclass(frozen=True)
class Giveaways:
    """They are `doubtful` if a strong, honest cause would look the same."""

    columns: tuple[str, ...] = ()
    loss: float = 1.0
    doubtful: bool = False


def find_giveaways(table: Table, groups: Integers | None) -> Giveaways:
    """It names no column unless they are few, and leave others to do without them."""
    random = np.random.default_rng(0)
    table = table.take(_independent_rows(table, groups, random))
    target = target_of(table)
    if len(table) < FEWEST_ROWS or len(np.unique(target.values)) < 2:
        return Giveaways()
    answers = ranks(target.values) if table.is_regression else target.values
    losses = {column.name: _loss_alone(column, answers) for column in table.columns}
    found = {one.name: losses[one.name] for one in table.columns if _tells(one, losses, table)}
    plainly = PLAINLY_OF_VALUE if table.is_regression else PLAINLY
    doubtful = min(found.values(), default=1) > plainly
    # One leak may hide another, as a rounded total hides the parts that add up to it.
    rest = [column for column in table.columns if losses[column.name] > plainly]
    rest = sorted(rest, key=lambda column: losses[column.name])[:MOST_TRIED]
    if len(rest) > 2:
        names, loss = (find_formula if table.is_regression else find_rule)(rest, target)
        found |= dict.fromkeys(names, loss)
        doubtful &= not (names and table.is_regression)
    if not 0 < len(found) <= min(MOST_COLUMNS, len(table.columns) - 1):
        return Giveaways()
    return Giveaways(tuple(name for name in losses if name in found), min(found.values()), doubtful)


def _independent_rows(
    table: Table, groups: Integers | None, random: np.random.Generator
) -> Integers:
    """A shuffled sample, with one row of each group and stratum, in which rare classes are kept."""
    strata, rows = numbered(strata_of(table)), random.permutation(len(table))
    if groups is not None:
        kinds = groups if table.is_regression else groups * (strata.max() + 1) + strata
        firsts = rows[np.unique(kinds[rows], return_index=True)[1]]
        # Rows of one long stretch are neighbours in every column, so few of them may come in.
        rows = firsts if len(firsts) >= FEWEST_ROWS else rows[: max(3 * len(firsts), FEWEST_ROWS)]
    counts = np.bincount(strata[rows])
    most = max(MOST_ROWS, 100 * len(rows) // np.sort(counts)[-2:][0].clip(1))
    return random.permutation(rows[sample(strata[rows], min(most, 10 * MOST_ROWS), 0)])


def _tells(column: Column, losses: dict[str, float], table: Table) -> bool:
    """Honest measurements often tell classes well. A flag, or a blank, that does is suspect."""
    if table.is_regression:
        return losses[column.name] <= OF_VALUE
    if not BY_NUMBER < losses[column.name] <= BY_FLAG:
        return losses[column.name] <= BY_NUMBER
    commonest = np.unique(column.values, return_counts=True)[1].max()
    return bool(column.categories) or commonest >= len(table) / 4


def _loss_alone(column: Column, answers: Floats | Integers) -> float:
    """Neighbours in the column's order differ by twice the variance that it leaves unexplained."""
    order = np.argsort(column.values, kind="stable")
    steps = np.diff(answers[order])
    if column.categories:
        within = np.diff(column.values[order]) == 0
        if within.mean() < 0.5:
            return 1.0
        steps = steps[within]
    if answers.dtype.kind == "f":
        return float(np.square(steps).mean() / 2 / answers.var())
    return float(np.mean(steps != 0) / impurity(answers))
