"""Columns that by themselves tell the target almost exactly, found without training a network.

A loss here is a squared error as a share of that of always guessing the average: 0 is perfect.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from ...core.dataset import Floats, Integers
from ...core.splitting import hold_out, numbered, sample
from ...core.table import Column, Table
from ..dependence.likeness import ranks, target_of
from ..rows import strata_of

FEWEST_ROWS, MOST_ROWS = 30, 4_000
MOST_COLUMNS, MOST_COMBINED = 6, 4
MOST_TRIED = 100
"""Combinations are sought among this many columns."""
BY_CATEGORY, BY_NUMBER, BY_SEVERAL = 0.15, 0.1, 0.05
"""The losses at which classes are given away. 0.15 is about 4 rows in 100 wrong."""
VALUE_BY_ONE, VALUE_BY_FORMULA = 0.02, 1e-4
"""Honest causes often add up to most of a value, so a formula must be all but exact."""


@dataclass(frozen=True)
class Giveaways:
    """`is_rule` says that the columns tell the class together, and none does alone."""

    columns: tuple[str, ...] = ()
    loss: float = 1.0
    is_rule: bool = False


def find_giveaways(table: Table, groups: Integers | None) -> Giveaways:
    """It names no column unless they are few, and leave others to do without them."""
    random = np.random.default_rng(0)
    table = table.take(_independent_rows(table, groups, random))
    target = target_of(table)
    if len(table) < FEWEST_ROWS or len(np.unique(target.values)) < 2:
        return Giveaways()
    answers = ranks(target.values) if table.is_regression else target.values
    losses = {column.name: _loss_alone(column, answers) for column in table.columns}
    found = {one.name for one in table.columns if losses[one.name] <= _limit(one, table)}
    loss, is_rule = min(losses.values()), not found and not table.is_regression
    # One leak may hide another, as a rounded total hides the parts that add up to it.
    rest = [column for column in table.columns if column.name not in found]
    rest = sorted(rest, key=lambda column: losses[column.name])[:MOST_TRIED]
    if len(rest) > 2:
        names, together = (_formula if table.is_regression else _rule)(rest, target)
        found, loss = found | set(names), min(loss, together)
    if len(found) > MOST_COLUMNS or len(found) == len(table.columns):
        return Giveaways()
    return Giveaways(tuple(name for name in losses if name in found), loss, is_rule)


def _independent_rows(
    table: Table, groups: Integers | None, random: np.random.Generator
) -> Integers:
    """A shuffled sample, with one row of each group and stratum, in which rare classes are kept."""
    strata, rows = numbered(strata_of(table)), random.permutation(len(table))
    if groups is not None:
        kinds = groups if table.is_regression else groups * (strata.max() + 1) + strata
        firsts = rows[np.unique(kinds[rows], return_index=True)[1]]
        rows = firsts if len(firsts) >= FEWEST_ROWS else rows
    counts = np.bincount(strata[rows])
    most = max(MOST_ROWS, 100 * len(rows) // np.sort(counts)[-2:][0].clip(1))
    return random.permutation(rows[sample(strata[rows], min(most, 10 * MOST_ROWS), 0)])


def _limit(column: Column, table: Table) -> float:
    if table.is_regression:
        return VALUE_BY_ONE
    is_flag = column.categories or column.missing.any() or len(np.unique(column.values)) <= 2
    return BY_CATEGORY if is_flag else BY_NUMBER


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
    return float(np.mean(steps != 0) / _impurity(answers))


def _impurity(labels: Floats | Integers) -> float:
    return float(1 - np.square(np.bincount(labels) / len(labels)).sum())


def _numbers(columns: Sequence[Column]) -> Floats:
    """Scaled to at most 1 in size, with 0 for a missing value, as a sum would take it."""
    values = np.nan_to_num(np.column_stack([column.values for column in columns]).astype(float))
    return np.asarray(values / np.abs(values).max(axis=0).clip(1e-300))


def _formula(columns: Sequence[Column], target: Column) -> tuple[list[str], float]:
    """A few columns whose weighted sum, or product of powers, is the target."""
    columns = [column for column in columns if column.kind != "category"]
    if len(columns) >= 2:
        values, answers = _numbers(columns), _numbers([target])[:, 0]
        # A product is 0 where a factor is, and those rows have no logarithm.
        rows = answers > 0
        logs = np.log(values[rows].clip(1e-300)) * (values[rows] > 0).all(axis=0)
        for terms, sums in (values, answers), (logs, np.log(answers[rows])):
            if len(sums) >= FEWEST_ROWS and np.ptp(sums):
                chosen, loss = _best_terms(terms, sums, MOST_COMBINED)
                if loss <= VALUE_BY_FORMULA:
                    return [columns[place].name for place in chosen], loss
    return [], 1.0


def _best_terms(terms: Floats, sums: Floats, most: int) -> tuple[list[int], float]:
    """Least squares on at most `most` terms: added greedily, then dropped while that is free."""
    terms, sums = terms - terms.mean(axis=0), (sums - sums.mean()) / sums.std()
    rest, left, chosen = terms / np.linalg.norm(terms, axis=0).clip(1e-12), sums, list[int]()
    for _ in range(min(2 * most, terms.shape[1])):
        sizes = np.linalg.norm(rest, axis=0)
        best = int(np.argmax(np.abs(left @ rest) / sizes.clip(1e-9) * (sizes > 1e-7)))
        if best in chosen or sizes[best] <= 1e-7:
            break
        along = rest[:, best] / sizes[best]
        rest, left = rest - np.outer(along, along @ rest), left - along * (along @ left)
        chosen.append(best)

    def loss(places: list[int]) -> float:
        weights = np.linalg.lstsq(terms[:, places], sums)[0]
        return float(np.square(sums - terms[:, places] @ weights).mean())

    while len(chosen) > 1:
        fewer = min(([one for one in chosen if one != out] for out in chosen), key=loss)
        if len(chosen) <= most and loss(fewer) > VALUE_BY_FORMULA:
            break
        chosen = fewer
    return chosen, loss(chosen) if chosen else 1.0


def _rule(columns: Sequence[Column], target: Column) -> tuple[list[str], float]:
    """Two or three columns that tell the class, by a small tree or by a weighted sum."""
    labels = numbered(target.values)
    kept, held = hold_out(labels, 0.4, 0)
    if labels.max() >= len(kept) / 10 or len(np.unique(labels[kept])) <= labels.max():
        return [], 1.0
    ordered = np.column_stack([_telling_order(column, labels, kept) for column in columns])
    tree = DecisionTreeClassifier(max_leaf_nodes=6 + labels.max(), random_state=0)
    worth = tree.fit(ordered[kept], labels[kept]).feature_importances_
    tries = [(tree, ordered, np.argsort(-worth)[:size].tolist()) for size in (2, 3)]
    if labels.max() == 1:
        values = _numbers(columns)
        values = (values - values.mean(axis=0)) / values.std(axis=0).clip(1e-12)
        line = LogisticRegression(C=1e3, solver="liblinear")
        tries += [(line, values, _best_terms(values, labels * 1.0, size)[0]) for size in (2, 3)]
    for model, inputs, places in tries:
        if places and len(places) < len(columns):
            guesses = model.fit(inputs[kept][:, places], labels[kept]).predict(
                inputs[held][:, places]
            )
            loss = (2 * np.sum(guesses != labels[held]) + 1) / len(held) / _impurity(labels)
            if loss <= BY_SEVERAL:
                return [columns[place].name for place in places], float(loss)
    return [], 1.0


def _telling_order(column: Column, labels: Integers, kept: Integers) -> Floats:
    """Values in an order that one cut can use: categories go by their mean class number."""
    if not column.categories:
        return ranks(column.values)
    codes, size = column.values + 1, len(column.categories) + 1
    sums, counts = (np.bincount(codes[kept], weights, size) for weights in (labels[kept], None))
    return np.asarray(((sums + labels.mean()) / (counts + 1))[codes])
