"""Cross-validation: each fold's data, its trials, and what its runs add up to."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ...core.dataset import Dataset, Floats, Integers
from ...core.encoding import Encoder
from ...core.recipe import Recipe
from ...core.splitting import other_rows, sample
from ...core.table import Table
from ...core.tasks import mean_squared_error, task_of
from ..runs import Run, Trial
from ..sweep import Repeats

HELD_OUT, TRAIN = "held out", "train"
CHECKPOINTS = 14
SCORED_TRAINING_ROWS = 400

Point = Mapping[str, Any]
"""The settings in which a candidate differs from the others."""


@dataclass(frozen=True, eq=False)
class Fold:
    """It trains on the `rows` of `data`, and is scored on the `held` ones."""

    data: Dataset
    rows: Integers
    held: Integers
    scored: Mapping[str, Dataset]

    @classmethod
    def of(cls, data: Dataset, held: Integers, rows: Integers | None = None) -> "Fold":
        rows = other_rows(held, len(data)) if rows is None else rows
        shown = _sample(data, rows, SCORED_TRAINING_ROWS, seed=0)
        return cls(data, rows, held, {HELD_OUT: data.take(held), TRAIN: data.take(shown)})

    def with_fewer_rows(self, count: int, seed: int) -> "Fold":
        return Fold.of(self.data, self.held, _sample(self.data, self.rows, count, seed))

    def trial(self, recipe: Recipe, is_member: bool = False) -> Trial:
        """A committee's member ends with its best checkpoint, and is kept."""
        epochs = np.linspace(0, recipe.epochs, CHECKPOINTS + 1).round().clip(1).astype(int)
        return Trial(
            recipe,
            self.data,
            self.scored,
            tuple(np.unique(epochs).tolist()),
            keep_network=is_member,
            rows=self.rows,
            chooser=HELD_OUT if is_member else None,
        )

    def score(self, run: Run) -> "FoldScore":
        if run.failure:
            return FoldScore(failure=run.failure)
        brier = mean_squared_error(run.scores[HELD_OUT], self.scored[HELD_OUT])
        return FoldScore(run.error(HELD_OUT), brier)


def _sample(data: Dataset, rows: Integers, count: int, seed: int) -> Integers:
    if count >= len(rows):
        return rows
    return rows[sample(task_of(data).strata(data.labels[rows]), count, seed)]


def encoded_apart(table: Table, held: Integers, thermometer: bool) -> Fold:
    """A fold whose encoding owes nothing to the rows that it holds out."""
    encoder = Encoder.fit(table.take(other_rows(held, len(table))), thermometer, robust=True)
    return Fold.of(encoder.encode(table), held)


@dataclass(frozen=True)
class FoldScore:
    """One run's scores on its held-out rows, or why it has none.

    In a regression, `error` is the RMSE and `brier` its square.
    """

    error: float = math.nan
    brier: float = math.nan
    failure: str | None = None


@dataclass(frozen=True, eq=False)
class Candidate:
    """A recipe and its runs. Its mean scores are NaN unless it finished on every fold.

    `recipe` is None if the settings make none. `share` is its part in the model.
    """

    point: Point
    recipe: Recipe | None
    folds: tuple[FoldScore, ...]
    repeats: Repeats
    share: float = 0.0

    @classmethod
    def of(
        cls, point: Point, recipe: Recipe | None, repeats: Repeats, folds: Sequence[Fold]
    ) -> "Candidate":
        scores = tuple(map(Fold.score, folds, repeats.runs))
        refused = (FoldScore(failure=repeats.failure),) * len(folds)
        return cls(point, recipe, scores or refused, repeats)

    @property
    def error(self) -> float:
        return fmean(fold.error for fold in self.folds)

    @property
    def brier(self) -> float:
        return fmean(fold.brier for fold in self.folds)

    @property
    def failure(self) -> str | None:
        return self.repeats.failure

    @property
    def badness(self) -> float:
        """The Brier score is far less noisy than the error, so it does the choosing."""
        return math.inf if self.failure else self.brier


def held_out_outputs(runs: Sequence[Run], folds: Sequence[Fold]) -> Floats:
    """For each row, the outputs of the run that did not train on it."""
    outputs = np.concatenate([run.scores[HELD_OUT] for run in runs])
    return outputs[np.argsort(np.concatenate([fold.held for fold in folds]))]
