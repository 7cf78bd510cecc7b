"""Learning curves of the chosen recipe, by cross-validation: against epochs and training rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.dataset import Integers
from ...core.table import Table
from ..runner import Runner
from ..runs import Trial
from ..sweep import Repeats, Sweep
from .fitting import Fit
from .folds import HELD_OUT, TRAIN, Fold
from .portfolio import on_fewer_rows

SHARES = (0.125, 0.25, 0.5)
MIN_ROWS = 4


@dataclass(frozen=True)
class LearningCurve:
    """At each step, each fold's error; NaN if its run failed. `train` is on a sample of rows.

    `brier`, the held-out mean squared error, is measured against training rows only.
    """

    steps: Sequence[int]
    train: Sequence[Sequence[float]]
    held_out: Sequence[Sequence[float]]
    brier: Sequence[Sequence[float]] = ()


def learning_curves(
    fit: Fit, train: Table, folds: Sequence[Integers], runner: Runner
) -> tuple[LearningCurve, LearningCurve]:
    """The error after each of several epochs, and the final error from fewer rows."""
    runs = fit.chosen.repeats
    epochs = max((run.checkpoints for run in runs.runs), key=len)
    errors = ([runs.errors(name, epoch).tolist() for epoch in epochs] for name in (TRAIN, HELD_OUT))
    return LearningCurve(epochs, *errors), _by_rows(fit, train, folds, runner)


def _by_rows(fit: Fit, train: Table, parts: Sequence[Integers], runner: Runner) -> LearningCurve:
    data, recipe = fit.encoder.encode(train), fit.model.recipe
    folds = [Fold.of(data, held) for held in parts]
    rows = min(len(fold.rows) for fold in folds)
    # A recipe that holds rows out for itself needs enough of them for both its parts.
    least = MIN_ROWS / (min(recipe.holdout, 1 - recipe.holdout) or 1)
    # The search's own runs on all the rows would flatter the last step, since they won.
    counts = [*(math.ceil(share * rows) for share in SHARES if share * rows >= least), rows]

    def trials(count: int) -> list[Trial]:
        suited = on_fewer_rows(recipe, rows, count) if fit.is_committee else recipe
        smaller = (fold.with_fewer_rows(count, recipe.seed) for fold in folds)
        return [replace(one.trial(suited, fit.is_committee), keep_network=False) for one in smaller]

    results = Sweep(trials, runner).run(counts, "learning curve")
    scores = [[*map(Fold.score, folds, one.runs)] for one in results]
    return LearningCurve(
        counts,
        [_training_errors(one) for one in results],
        [[score.error for score in step] for step in scores],
        [[score.brier for score in step] for step in scores],
    )


def _training_errors(repeats: Repeats) -> list[float]:
    return [math.nan if run.failure else run.error(TRAIN) for run in repeats.runs]
