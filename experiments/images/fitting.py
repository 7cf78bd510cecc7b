"""Choosing a recipe on hold-out images, and training it. Nothing here ever sees a test image.

Networks for images are dear, so candidates get short trials, and the winner gets most of the work.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from typing import Any

import numpy as np

from ...core.dataset import Dataset, Floats, Integers
from ...core.errors import NnetError
from ...core.network import Network
from ...core.recipe import Recipe
from ...core.splitting import make_folds, other_rows, sample
from ...core.tasks import task_of
from ..image_recipes import DISTORTIONS
from ..plan import Plan
from ..runner import Runner
from ..runs import Run, Trial
from ..sweep import Repeats, Sweep
from .division import Part
from .sharpening import best_power, raised, sharpened
from .space import DISTORTION, Point, Space, budget, make_space

FOLDS, FOLDS_OF_MANY, MANY_IMAGES = 5, 2, 750
"""Of five folds, many images need only two to be tried."""
MOST_TRAINED, MOST_HELD_OUT = 6_000, 3_000
SEARCH_SHARE, SEARCH_SHARE_OF_LARGE = 0.25, 0.1
MIRROR_ALLOWANCE = 0.05
"""Mirroring doubles what there is to learn, so short trials understate what it gains."""
MAX_GRID = 10_000
HELD_OUT = "held out"


@dataclass(frozen=True, eq=False)
class Fold:
    train: Dataset
    held_out: Dataset


@dataclass(frozen=True, eq=False)
class Candidate:
    """A point, with its run on each fold. `error` and `brier` are NaN if any of them failed."""

    point: Point
    repeats: Repeats
    briers: tuple[float, ...]

    @property
    def failure(self) -> str | None:
        return self.repeats.failure

    @property
    def errors(self) -> Floats:
        return self.repeats.errors(HELD_OUT)

    @property
    def error(self) -> float:
        return math.nan if self.failure else float(self.errors.mean())

    @property
    def brier(self) -> float:
        return math.nan if self.failure else float(np.mean(self.briers))

    @property
    def badness(self) -> float:
        """The Brier score is far less noisy than the error, so it does the choosing."""
        allowance = MIRROR_ALLOWANCE if self.point[DISTORTION] == "mirror" else 0
        return math.inf if self.failure else self.brier * (1 - allowance)

    @property
    def outputs(self) -> Floats:
        """For the hold-out images of every fold in turn."""
        return np.concatenate([run.scores[HELD_OUT] for run in self.repeats.runs])


@dataclass(frozen=True, eq=False)
class Fit:
    """`candidates` are best first, and `chosen` is the best that could be trained on all images.

    Each trial trained on `trial_images`. `held_out` has the chosen recipe's probabilities for the
    hold-out images. Both it and `network` are sharpened by `power`.
    """

    network: Network
    recipe: Recipe
    power: float
    space: Space
    candidates: Sequence[Candidate]
    chosen: Candidate
    trial_images: int
    held_out: Floats
    held_out_labels: Integers


def fit_network(train: Part, plan: Plan, runner: Runner) -> Fit:
    space, folds, data = make_space(plan), _folds(train, plan), train.data
    seconds = budget(data, plan.effort)
    share = max(SEARCH_SHARE * min(1, MOST_TRAINED / len(data)), SEARCH_SHARE_OF_LARGE)
    each = share * seconds / len(DISTORTIONS) / len(folds)
    candidates = _search(space, folds, each, plan.grid, runner)

    def trials(candidate: Candidate) -> list[Trial]:
        recipe = space.recipe(candidate.point, data, (1 - share) * seconds)
        return [Trial(recipe, data, {}, keep_network=True)]

    failure = candidates[0].failure
    for candidate in (one for one in candidates if not one.failure):
        [final] = Sweep(trials, runner).run([candidate], "final network")
        if not (failure := final.failure) and (run := final.runs[0]).network:
            labels = np.concatenate([fold.held_out.labels for fold in folds])
            power = best_power(run.recipe, candidate.outputs, labels)
            return Fit(
                network=sharpened(run.network, power),
                recipe=run.recipe,
                power=power,
                space=space,
                candidates=candidates,
                chosen=candidate,
                trial_images=len(folds[0].train),
                held_out=raised(candidate.outputs, power),
                held_out_labels=labels,
            )
    raise NnetError(f"no recipe could be trained: {failure}")


def _folds(train: Part, plan: Plan) -> list[Fold]:
    data, labels = train.data, train.data.labels
    held = make_folds(labels, plan.folds or FOLDS, plan.seed, train.dependence)
    if not plan.folds and len(data) >= MANY_IMAGES:
        held = held[:FOLDS_OF_MANY]

    def some(rows: Integers, most: int) -> Dataset:
        return data.take(rows[sample(labels[rows], most, plan.seed)])

    most = max(MOST_TRAINED, 20 * len(data.classes))
    return [
        Fold(some(other_rows(rows, len(data)), most), some(rows, MOST_HELD_OUT)) for rows in held
    ]


def _search(
    space: Space, folds: Sequence[Fold], seconds: float, grid: bool, runner: Runner
) -> list[Candidate]:
    """Try every point, or vary one setting at a time around the best until no change helps."""

    def trials(values: tuple[Any, ...]) -> list[Trial]:
        recipe = space.recipe(dict(zip(space.swept, values, strict=True)), folds[0].train, seconds)
        return [Trial(recipe, fold.train, {HELD_OUT: fold.held_out}) for fold in folds]

    sweep, tried = Sweep(trials, runner), dict[tuple[Any, ...], Candidate]()

    def ranked(choices: Mapping[str, Sequence[Any]], label: str) -> list[Candidate]:
        keys = list(product(*(choices[name] for name in space.swept)))
        for key, repeats in zip(keys, sweep.run(keys, label), strict=True):
            briers = tuple(map(_brier, repeats.runs, folds))
            tried.setdefault(
                key, Candidate(dict(zip(space.swept, key, strict=True)), repeats, briers)
            )
        return sorted(tried.values(), key=lambda one: one.badness)

    if grid:
        if math.prod(map(len, space.swept.values())) > MAX_GRID:
            raise NnetError(f"the grid has more than {MAX_GRID:,} combinations; sweep fewer values")
        return ranked(space.swept, "grid")
    best, unchanged = space.start, 0
    names = cycle(space.swept)
    while True:
        name = next(names)
        around = {other: [value] for other, value in best.items()}
        found = ranked({**around, name: space.swept[name]}, name)
        leader = best if found[0].failure else found[0].point
        best, unchanged = leader, unchanged + 1 if leader == best else 1
        if unchanged == len(space.swept):
            return found


def _brier(run: Run, fold: Fold) -> float:
    if run.failure:
        return math.nan
    data = fold.held_out
    return float(task_of(data).squared_errors(run.scores[HELD_OUT], data.labels).mean())
