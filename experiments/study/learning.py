"""Learning curves of one recipe, by cross-validation: against epochs and against training rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.dataset import Dataset
from ...core.recipe import Recipe
from ..runner import Runner
from ..runs import Run, Trial
from ..splits import Fold, sample

SHARES = (0.125, 0.25, 0.5)
CHECKPOINTS = 20
MIN_ROWS = 4


@dataclass(frozen=True)
class LearningCurve:
    """At each step, the error on each fold whose run finished."""

    steps: Sequence[int]
    train: Sequence[Sequence[float]]
    held_out: Sequence[Sequence[float]]


def learning_curves(
    recipe: Recipe, folds: Sequence[Fold], runner: Runner
) -> tuple[LearningCurve, LearningCurve]:
    """The error after each of several epochs, and the final error from fewer rows."""
    epochs = tuple(
        np.unique(np.geomspace(1, recipe.epochs, CHECKPOINTS).round().astype(int)).tolist()
    )

    def trial(train: Dataset, fold: Fold, checkpoints: tuple[int, ...] = ()) -> Trial:
        scored = {"train": train, "held out": fold.held_out}
        return Trial(recipe, train, scored, checkpoints, keep_scores=False)

    # A recipe that holds rows out for itself needs enough of them for both its parts.
    least = MIN_ROWS / (min(recipe.holdout, 1 - recipe.holdout) or 1)
    shares = [share for share in SHARES if share * len(folds[0].train) >= least]
    trials = [
        trial(sample(one.train, share, recipe.seed), one) for share in shares for one in folds
    ]
    trials += [trial(fold.train, fold, epochs) for fold in folds]
    runs = runner.run(trials, "learning curves")

    groups = [runs[start : start + len(folds)] for start in range(0, len(runs), len(folds))]
    sizes = [len(one.train) for one in trials[:: len(folds)]]
    by_epoch = _curve(epochs, [(groups[-1], epoch) for epoch in epochs])
    return by_epoch, _curve(sizes, [(group, math.inf) for group in groups])


def _curve(steps: Sequence[int], points: Sequence[tuple[Sequence[Run], float]]) -> LearningCurve:
    def errors(name: str) -> list[list[float]]:
        return [
            [_error_after(run, name, epoch) for run in runs if not run.failure]
            for runs, epoch in points
        ]

    return LearningCurve(steps, errors("train"), errors("held out"))


def _error_after(run: Run, name: str, epoch: float) -> float:
    """A run that stopped before `epoch` keeps its last error."""
    return float(run.errors[name][np.searchsorted(run.checkpoints[:-1], epoch)])
