"""A few columns that together tell the target almost exactly. Losses are as in giveaways.py."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from ...core.dataset import Floats, Integers, Labels
from ...core.splitting import hold_out, numbered
from ...core.table import Column
from ..dependence.likeness import ranks

FEWEST_ROWS, MOST_COMBINED = 30, 4
BY_SEVERAL = 0.05
VALUE_BY_FORMULA = 1e-4
"""Honest causes often add up to most of a value, so a formula must be all but exact."""


def impurity(labels: Labels) -> float:
    """The Brier score of always giving the classes' shares."""
    return float(1 - np.square(np.bincount(labels) / len(labels)).sum())


def _numbers(columns: Sequence[Column]) -> Floats:
    """Scaled to at most 1 in size, with 0 for a missing value, as a sum would take it."""
    values = np.nan_to_num(np.column_stack([column.values for column in columns]).astype(float))
    return np.asarray(values / np.abs(values).max(axis=0).clip(1e-300))


def find_formula(columns: Sequence[Column], target: Column) -> tuple[list[str], float]:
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


def find_rule(columns: Sequence[Column], target: Column) -> tuple[list[str], float]:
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
        # Large inputs all but switch off the penalty, which would blur a sharp boundary.
        values = 30 * (values - values.mean(axis=0)) / values.std(axis=0).clip(1e-12)
        line = LogisticRegression(solver="newton-cholesky")
        tries += [(line, values, _best_terms(values, labels * 1.0, size)[0]) for size in (2, 3)]
    for model, inputs, places in tries:
        if places and len(places) < len(columns):
            with warnings.catch_warnings(action="ignore"):  # A perfect fit does not converge.
                model.fit(inputs[kept][:, places], labels[kept])
            guesses = model.predict(inputs[held][:, places])
            loss = (2 * np.sum(guesses != labels[held]) + 1) / len(held) / impurity(labels)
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
