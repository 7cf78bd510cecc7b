"""Choosing a recipe by cross-validation. Nothing here ever sees a test row."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice, product
from statistics import fmean
from typing import Any

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.errors import NnetError
from ...core.recipe import Recipe
from ..runner import Runner
from ..runs import Run, Trial
from ..splits import Fold
from .space import Point, Space, budget, work

MAX_GRID = 10_000


@dataclass(frozen=True)
class FoldScore:
    """One run's scores on its held-out fold, or why it has none."""

    error: float = math.nan
    brier: float = math.nan
    failure: str | None = None


@dataclass(frozen=True, eq=False)
class Candidate:
    """A point of the sweep. Its mean scores are NaN unless it finished on every fold."""

    point: Point
    folds: tuple[FoldScore, ...]

    @property
    def error(self) -> float:
        return fmean(fold.error for fold in self.folds)

    @property
    def brier(self) -> float:
        return fmean(fold.brier for fold in self.folds)

    @property
    def failure(self) -> str | None:
        return next((fold.failure for fold in self.folds if fold.failure), None)

    @property
    def badness(self) -> float:
        """The Brier score is far less noisy than the error, so it does the choosing."""
        return math.inf if self.failure else self.brier


@dataclass(frozen=True, eq=False)
class Search:
    """`candidates` are best first. `lines[name]` are those that differ in that setting alone.

    In a `settled` search every line passes through the best candidate.
    """

    space: Space
    candidates: tuple[Candidate, ...]
    lines: Mapping[str, Sequence[Candidate]]
    settled: bool


def brier_score(probabilities: Floats, labels: Integers) -> float:
    """The mean of sum((p - y)^2) over classes: 0 is perfect, and 2 is sure and always wrong."""
    given = np.where(np.arange(probabilities.shape[1]) == labels[:, None], probabilities, 0)
    squares = np.square(probabilities, dtype=float).sum(axis=1)
    return float(np.mean(squares - 2 * given.sum(axis=1, dtype=float) + 1).clip(0))


def search(space: Space, folds: Sequence[Fold], grid: bool, runner: Runner) -> Search:
    """Sweep one setting at a time around the best point so far, until no single change helps.

    Each setting is swept at least once. After that the search also ends when its budget does.
    """
    trier = _Trier(space, folds, runner)
    best = min(trier.evaluate(_grid(space) if grid else [space.start], "start"), key=_badness)
    lines: dict[str, list[Candidate]] = {}

    def is_settled(name: str) -> bool:
        return best in lines.get(name, ())

    for name in cycle(space.swept):
        points = [{**best.point, name: value} for value in space.swept[name]]
        if is_settled(name) or (name in lines and not trier.can_afford(points)):
            break
        lines[name] = trier.evaluate(points, name)
        best = min(best, *lines[name], key=_badness)
    if best.failure:
        raise NnetError(f"no recipe could be trained: {best.failure}")
    others = sorted((one for one in trier.tried.values() if one is not best), key=_badness)
    return Search(space, (best, *others), lines, all(map(is_settled, space.swept)))


def _badness(candidate: Candidate) -> float:
    return candidate.badness


def _grid(space: Space) -> list[Point]:
    combinations = list(islice(product(*space.swept.values()), MAX_GRID + 1))
    if len(combinations) > MAX_GRID:
        raise NnetError(f"the grid has more than {MAX_GRID:,} combinations; sweep fewer values")
    return [dict(zip(space.swept, values, strict=True)) for values in combinations]


@dataclass
class _Trier:
    """Cross-validates points, each only once, and keeps count of the work."""

    space: Space
    folds: Sequence[Fold]
    runner: Runner
    tried: dict[tuple[Any, ...], Candidate] = field(default_factory=dict)
    spent: int = 0

    def can_afford(self, points: Sequence[Point]) -> bool:
        cost = sum(work(recipe, self.folds) for _, recipe in self._untried(points))
        return not cost or self.spent + cost <= budget(self.folds)

    def evaluate(self, points: Sequence[Point], label: str) -> list[Candidate]:
        untried = self._untried(points)
        trials = [
            Trial(recipe, fold.train, {"held out": fold.held_out})
            for _, recipe in untried
            for fold in self.folds
        ]
        runs = iter(self.runner.run(trials, label))
        for point, recipe in untried:
            self._record(point, [_score(next(runs), fold) for fold in self.folds])
            self.spent += work(recipe, self.folds)
        return [self.tried[tuple(point.values())] for point in points]

    def _untried(self, points: Sequence[Point]) -> list[tuple[Point, Recipe]]:
        """The new points with their recipes. Values that clash fail here, without a run."""
        untried = []
        for point in points:
            if tuple(point.values()) not in self.tried:
                try:
                    untried.append((point, self.space.recipe(point)))
                except NnetError as error:
                    self._record(point, [FoldScore(failure=str(error))] * len(self.folds))
        return untried

    def _record(self, point: Point, scores: Sequence[FoldScore]) -> None:
        self.tried[tuple(point.values())] = Candidate(point, tuple(scores))


def _score(run: Run, fold: Fold) -> FoldScore:
    if run.failure:
        return FoldScore(failure=run.failure)
    return FoldScore(
        run.error("held out"), brier_score(run.scores["held out"], fold.held_out.labels)
    )
