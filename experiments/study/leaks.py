"""What a model is worth without the columns that give the answer away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.cautions import Caution
from ...core.dataset import Floats, Integers
from ...core.table import Table
from ...core.tasks import Classification, Regression
from ..plan import Plan
from ..runner import Runner
from ..splits import Split, labels_of
from .cautions import measure, named, predictions, shown
from .fitting import fit_model
from .formulas import impurity
from .giveaways import find_giveaways
from .survey import error_on

TOO_GOOD = 0.4
"""A model with a higher loss has been given no answer."""
TIMES_WORSE, FAR_WORSE, LEAST_LOSS = 6, 0.4, 0.03
"""The other columns' loss must be so many times the suspects', or so far above it."""
SOME_SIGNAL, SOME_OF_VALUE = 0.98, 0.8
MANY_ROWS = 20_000
"""From here on the second model is made with the least effort."""


def leak_cautions(
    split: Split,
    folds: Sequence[Integers],
    plan: Plan,
    runner: Runner,
    held_out: Floats,
    outputs: Floats,
) -> list[Caution]:
    """Training rows alone decide whether to warn. The test rows only give the two figures."""
    if (loss := _loss(split.train, held_out)) > TOO_GOOD:
        return []
    found = find_giveaways(split.train, split.train_groups)
    if not found.columns:
        return []
    train, test = (_without(one, found.columns) for one in (split.train, split.test))
    if len(train) >= MANY_ROWS:
        plan = replace(plan, effort="quick")
    other = fit_model(train, folds, plan, runner)
    without = other.model.network.outputs(other.encoder.encode(test).inputs, runner.cores)
    loss_without = _loss(split.train, other.held_out)
    worse = found.loss + FAR_WORSE
    if train.is_regression or not found.doubtful:
        worse = min(worse, TIMES_WORSE * found.loss)
    if loss_without < max(worse, LEAST_LOSS, 1.5 * loss):
        return []
    # A leak hides what the honest columns know. If they know nothing, it is simply the cause.
    if found.doubtful and loss_without > (SOME_OF_VALUE if train.is_regression else SOME_SIGNAL):
        return []
    errors = [
        shown(split.test, error_on(split, predictions(split.test, one)).value)
        for one in (outputs, without)
    ]
    gives, it, is_ = ("give", "them", "they are") if found.columns[1:] else ("gives", "it", "it is")
    text = (
        f"{'The columns' if found.columns[1:] else 'The column'} {named(found.columns)} all but "
        f"{gives} the answer away: the test {measure(split.test)} is {errors[0]} with {it} and "
        f"{errors[1]} without. If {is_} known only after the outcome, the second figure is the "
        f"true one, and the model should be made without {it}."
    )
    return [Caution("leak", found.columns, text)]


def _without(table: Table, names: Sequence[str]) -> Table:
    return replace(table, columns=tuple(one for one in table.columns if one.name not in names))


def _loss(train: Table, outputs: Floats) -> float:
    """The squared error, as a share of that of always guessing the average."""
    labels = labels_of(train)
    if train.is_regression:
        average = np.full_like(outputs, labels.mean(), float)
        return (Regression().error(outputs, labels) / Regression().error(average, labels)) ** 2
    errors = Classification(outputs.shape[1]).squared_errors(outputs, labels)
    return float(errors.mean() / impurity(labels))
