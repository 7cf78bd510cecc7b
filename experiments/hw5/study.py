"""The hw5 study: sweeps, a joint search, and the climb to a committee of convolutional nets.

Test errors are recorded to be shown. Every choice here reads the hold-out set alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ...core.dataset import Dataset, Floats
from ...core.errors import NnetError
from ...core.metrics import count_right_and_wrong, error_rate, log_loss
from ...core.network import Network
from ...core.recipe import Recipe
from .. import statistics
from ..runner import Runner
from ..runs import Run, Trial
from ..statistics import ALPHA, Disagreement, Estimate
from .data import Images
from .settings import Plan

LEAST_ERROR = 1e-4
"""Keeps the logarithm of a perfect score finite."""


@dataclass(frozen=True, eq=False)
class Point:
    """One recipe's hold-out and test error with each seed; NaN where the run diverged."""

    recipe: Recipe
    holdout: Floats
    test: Floats

    @property
    def diverged(self) -> bool:
        return bool(np.isnan(self.holdout).any())

    @property
    def score(self) -> float:
        """What settings are chosen by. One divergence rules a recipe out."""
        return np.inf if self.diverged else float(self.holdout.mean())


@dataclass(frozen=True, eq=False)
class Sweep:
    setting: str
    points: Mapping[Any, Point]

    @property
    def ranked(self) -> list[Any]:
        """The values with which no run diverged, best first."""
        finished = [value for value, point in self.points.items() if not point.diverged]
        return sorted(finished, key=lambda value: self.points[value].score)

    @property
    def rivals(self) -> list[Any]:
        """The values whose gap to the best one could be seed noise.

        A large error also varies more, so the test compares logarithms.
        """
        best, *others = self.ranked
        logs = {value: np.log(point.holdout + LEAST_ERROR) for value, point in self.points.items()}
        return sorted(
            value
            for value in others
            if statistics.compare_seeds(logs[value], logs[best]).p >= ALPHA
        )


@dataclass(frozen=True, eq=False)
class Step:
    """A network, or a committee that averages its members' probabilities, with its scores."""

    name: str
    recipe: Recipe
    members: Sequence[Network]
    seconds: float
    holdout_error: float
    holdout_loss: float
    test_error: Estimate
    test_scores: Floats


@dataclass(frozen=True, eq=False)
class Result:
    """`steps` begins with the joint search's winner. `gains[i]` compares step i + 1 with step i."""

    images: Images
    plan: Plan
    sweeps: Mapping[str, Sweep]
    grid: Sequence[Point]
    finalists: Sequence[Point]
    steps: Sequence[Step]
    gains: Sequence[Disagreement]
    submitted: Step
    extra_scores: Floats | None
    diverged_members: int


def run_hw5(images: Images, plan: Plan, runner: Runner) -> Result:
    lab = _Lab(images, runner)
    swept = [recipe for sweep in plan.sweeps.values() for recipe in sweep.values()]
    longest = replace(plan.base, epochs=plan.epochs[-1])
    committee = [replace(plan.convolutional, seed=seed) for seed in range(plan.committee)]
    lab.train(
        "hw5 1/3: sweeps and convolutional nets",
        [lab.measuring(recipe) for recipe in _seeded([*swept, *plan.grid], plan.seeds)]
        + [lab.measuring(recipe, plan.epochs) for recipe in _seeded([longest], plan.seeds)]
        + [lab.keeping(recipe) for recipe in (plan.dense, *committee)],
    )
    by_epochs = {epochs: replace(plan.base, epochs=epochs) for epochs in plan.epochs}
    sweeps = {
        setting: Sweep(setting, {key: lab.point(one, plan.seeds) for key, one in recipes.items()})
        for setting, recipes in {**plan.sweeps, "epochs": by_epochs}.items()
    }
    grid = [lab.point(recipe, plan.seeds) for recipe in plan.grid]
    finalists = _finalists(lab, plan, grid)

    chosen = min(finalists, key=lambda point: point.score)
    if chosen.diverged:
        raise NnetError("every sigmoid network diverged; are the pixels scaled to lie near 0 to 1?")
    lab.train("hw5 3/3: the chosen network", [lab.keeping(chosen.recipe)])
    climb = {
        "sigmoid": [chosen.recipe],
        "dense": [plan.dense],
        "convolutional": committee[:1],
        "committee": committee,
    }
    steps = [step for name, recipes in climb.items() if (step := lab.step(name, recipes))]
    submitted = min(steps, key=lambda step: (step.holdout_error, step.holdout_loss))
    right = [step.test_scores.argmax(axis=1) == images.test.labels for step in steps]
    return Result(
        images,
        plan,
        sweeps,
        grid,
        finalists,
        steps,
        gains=list(map(statistics.mcnemar, right[1:], right)),
        submitted=submitted,
        extra_scores=lab.vote(submitted.members, images.extra) if images.extra else None,
        diverged_members=sum(bool(lab.kept[one].failure) for one in (plan.dense, *committee)),
    )


def _seeded(recipes: Sequence[Recipe], seeds: int) -> list[Recipe]:
    return [replace(recipe, seed=seed) for recipe in recipes for seed in range(seeds)]


def _finalists(lab: "_Lab", plan: Plan, grid: Sequence[Point]) -> list[Point]:
    """The best pairs of rate and batch size, with larger networks and longer training."""
    pairs = sorted(grid, key=lambda point: point.score)[: plan.finalists]
    recipes = [
        replace(pair.recipe, hidden=hidden, epochs=plan.final_epochs[-1])
        for pair, hidden in product(pairs, plan.final_layers)
    ]
    lab.train("hw5 2/3: joint search", [lab.measuring(one, plan.final_epochs) for one in recipes])
    return [
        lab.point(replace(recipe, epochs=epochs), seeds=1)
        for recipe, epochs in product(recipes, plan.final_epochs)
    ]


class _Lab:
    """Trains on one set of images, and remembers the results by recipe."""

    def __init__(self, images: Images, runner: Runner) -> None:
        self.images, self.runner = images, runner
        self.errors: dict[Recipe, tuple[float, float]] = {}
        self.kept: dict[Recipe, Run] = {}

    def measuring(self, recipe: Recipe, checkpoints: tuple[int, ...] = ()) -> Trial:
        scored = {"holdout": self.images.holdout, "test": self.images.test}
        return Trial(recipe, self.images.train, scored, checkpoints, keep_scores=False)

    def keeping(self, recipe: Recipe) -> Trial:
        return Trial(recipe, self.images.train, {}, keep_network=True)

    def train(self, label: str, trials: Sequence[Trial]) -> None:
        for trial, run in zip(trials, self.runner.run(trials, label), strict=True):
            if trial.keep_network:
                self.kept[run.recipe] = run
                continue
            # At a fixed rate, a checkpoint is the same network as a shorter run.
            for place, epochs in enumerate(run.checkpoints):
                errors = run.errors["holdout"][place], run.errors["test"][place]
                self.errors[replace(run.recipe, epochs=epochs)] = errors

    def point(self, recipe: Recipe, seeds: int) -> Point:
        errors = [self.errors.get(one, (np.nan, np.nan)) for one in _seeded([recipe], seeds)]
        return Point(recipe, *np.transpose(errors))

    def vote(self, members: Sequence[Network], data: Dataset) -> Floats:
        votes = [member.probabilities(data.inputs, self.runner.cores) for member in members]
        return np.asarray(np.mean(votes, axis=0))

    def step(self, name: str, recipes: Sequence[Recipe]) -> Step | None:
        """None if no member finished."""
        runs = [self.kept[recipe] for recipe in recipes]
        members = [run.network for run in runs if run.network]
        if not members:
            return None
        holdout, test = self.images.holdout, self.images.test
        holdout_scores, test_scores = self.vote(members, holdout), self.vote(members, test)
        _, wrong = count_right_and_wrong(test_scores, test.labels)
        return Step(
            name,
            recipes[0],
            members,
            seconds=sum(run.seconds for run in runs),
            holdout_error=error_rate(holdout_scores, holdout.labels),
            holdout_loss=log_loss(holdout_scores, holdout.labels),
            test_error=statistics.wilson(wrong, len(test)),
            test_scores=test_scores,
        )
