"""The assignment's own part: sweeps of a sigmoid network's settings, and a joint search.

Test errors are recorded to be shown. Every choice here reads the hold-out set alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ...core.dataset import Floats
from ...core.errors import NnetError
from ...core.recipe import Recipe
from .. import statistics
from ..runs import Trial
from ..statistics import Verdict
from ..sweep import Repeats, Sweep, seeded
from .data import Images
from .settings import Settings

LEAST_ERROR = 1e-4
"""Keeps the logarithm of a perfect score finite."""


class Job(NamedTuple):
    """A recipe with its first few seeds. A `kept` job gives networks, and the others errors."""

    recipe: Recipe
    seeds: int = 1
    checkpoints: tuple[int, ...] = ()
    kept: bool = False

    def trials(self, images: Images) -> list[Trial]:
        scored = {} if self.kept else {"holdout": images.holdout, "test": images.test}
        trial = Trial(
            self.recipe,
            images.train,
            scored,
            self.checkpoints,
            keep_scores=False,
            keep_network=self.kept,
        )
        return seeded(trial, range(self.seeds))


@dataclass(frozen=True, eq=False)
class Errors:
    """One recipe's hold-out and test error with each seed; NaN where the run diverged."""

    recipe: Recipe
    holdout: Floats
    test: Floats

    @classmethod
    def of(cls, recipe: Recipe, runs: Repeats) -> "Errors":
        """At a fixed rate, a checkpoint of a longer run is the same network as `recipe` gives."""
        if runs.refusal:
            raise NnetError(runs.refusal)
        return cls(recipe, *(runs.errors(name, recipe.epochs) for name in ("holdout", "test")))

    @property
    def diverged(self) -> bool:
        return bool(np.isnan(self.holdout).any())

    @property
    def badness(self) -> float:
        """The mean hold-out error, which chooses. One divergence rules a recipe out."""
        return np.inf if self.diverged else float(self.holdout.mean())


@dataclass(frozen=True, eq=False)
class Line:
    """The errors at each value of one setting."""

    setting: str
    errors: Mapping[Any, Errors]

    @property
    def ranked(self) -> list[Any]:
        """The values with which no run diverged, best first."""
        finished = [value for value, errors in self.errors.items() if not errors.diverged]
        return sorted(finished, key=lambda value: self.errors[value].badness)

    @property
    def rivals(self) -> list[Any]:
        """The values whose gap to the best one could be seed noise.

        A large error also varies more, so the test compares logarithms.
        """
        best, *others = (np.log(self.errors[one].holdout + LEAST_ERROR) for one in self.ranked)
        findings = statistics.judge([statistics.compare_seeds(best, one) for one in others])
        pairs = zip(self.ranked[1:], findings, strict=True)
        return sorted(value for value, found in pairs if found.verdict is not Verdict.BETTER)


def first_jobs(settings: Settings) -> list[Job]:
    """All that `lines` and `grid` need, so that it can be run as one batch."""
    swept = [recipe for line in settings.sweeps.values() for recipe in line.values()]
    return [*(Job(one, settings.seeds) for one in (*swept, *settings.grid)), _longest(settings)]


def lines(sweep: Sweep[Job], settings: Settings) -> dict[str, Line]:
    errors = {
        setting: dict(zip(line, measure(sweep, list(line.values()), settings), strict=True))
        for setting, line in settings.sweeps.items()
    }
    (longest,) = sweep.run([_longest(settings)])
    errors["epochs"] = {
        epochs: Errors.of(replace(settings.base, epochs=epochs), longest)
        for epochs in settings.epochs
    }
    return {setting: Line(setting, one) for setting, one in errors.items()}


def measure(sweep: Sweep[Job], recipes: Sequence[Recipe], settings: Settings) -> list[Errors]:
    return list(map(Errors.of, recipes, sweep.run(Job(one, settings.seeds) for one in recipes)))


def finalists(
    sweep: Sweep[Job], grid: Sequence[Errors], settings: Settings, label: str
) -> list[Errors]:
    """The best pairs of rate and batch size, with larger networks and longer training."""
    pairs, lengths = sorted(grid, key=lambda one: one.badness), settings.final_epochs
    jobs = [
        Job(replace(pair.recipe, hidden=hidden, epochs=lengths[-1]), checkpoints=lengths)
        for pair, hidden in product(pairs[: settings.finalists], settings.final_layers)
    ]
    return [
        Errors.of(replace(job.recipe, epochs=epochs), runs)
        for job, runs in zip(jobs, sweep.run(jobs, label), strict=True)
        for epochs in lengths
    ]


def _longest(settings: Settings) -> Job:
    return Job(replace(settings.base, epochs=settings.epochs[-1]), settings.seeds, settings.epochs)
