"""The hw3 study: learning curves and ROC curves on heart and lymph, by number of hidden units."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ...core.errors import NnetError
from ...core.files import digest_by_name
from ...core.recipe import Recipe
from ...data import FOLDER
from ..runner import Runner
from ..runs import Trial
from ..sweep import Repeats, Sweep, seeded
from .contrasts import Contrast, Pairing, contrasts_of
from .curves import Areas, Curve, areas_of, curve_of
from .data import NAMES, Problem, data_files, load_problem
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Outcome:
    """What was found on one data set. A size with which every run diverged has no curve."""

    problem: Problem
    curves: tuple[Curve, ...]
    rankings: tuple[Areas, ...]


@dataclass(frozen=True, eq=False)
class Result:
    """`digests` maps each data file's name to its SHA-256. `bundled` says that they are ours."""

    settings: Settings
    outcomes: tuple[Outcome, ...]
    contrasts: tuple[Contrast, ...]
    runs: int
    diverged: int
    digests: Mapping[str, str]
    bundled: bool


class _Job(NamedTuple):
    problem: Problem
    recipe: Recipe
    seeds: tuple[int, ...]


class _Runs(NamedTuple):
    """Of one size on one data set: for the error curves, for the AUC, and the ROC curve drawn."""

    curve: Repeats
    area: Repeats
    shown: Repeats


def run_hw3(folder: Path, settings: Settings, runner: Runner) -> Result:
    problems = [load_problem(folder, name, settings.thermometer) for name in NAMES]
    digests = digest_by_name(data_files(folder))
    runs = _train(problems, settings, runner)
    every_run = {
        (problem, run.recipe): run
        for problem, sizes in runs.items()
        for size in sizes.values()
        for repeats in size
        for run in repeats.runs
    }
    return Result(
        settings,
        tuple(_outcome(problem, sizes, settings) for problem, sizes in runs.items()),
        contrasts_of(one for problem, sizes in runs.items() for one in _pairings(problem, sizes)),
        runs=len(every_run),
        diverged=sum(run.failure is not None for run in every_run.values()),
        digests=digests,
        bundled=digests == digest_by_name(data_files(FOLDER)),
    )


def _train(
    problems: list[Problem], settings: Settings, runner: Runner
) -> dict[Problem, dict[int, _Runs]]:
    def trials(job: _Job) -> list[Trial]:
        problem, recipe, seeds = job
        checkpoints = tuple(epoch for epoch in settings.epochs if epoch <= recipe.epochs)
        scored = {"train": problem.train, "test": problem.test}
        return seeded(Trial(recipe, problem.train, scored, checkpoints), seeds)

    def jobs(problem: Problem, hidden: int) -> list[_Job]:
        every = tuple(range(settings.seeds))
        curve, roc = (
            replace(recipe, hidden=(hidden,), seed=0)
            for recipe in (settings.curve_recipe, settings.roc_recipe)
        )
        shown = _Job(problem, roc, (settings.roc_seed,))
        return [_Job(problem, curve, every), _Job(problem, roc, every), shown]

    batch = [job for one in problems for hidden in settings.hidden for job in jobs(one, hidden)]
    sweep = Sweep(trials, runner)
    if refusal := next((one.refusal for one in sweep.run(batch, "hw3") if one.refusal), None):
        raise NnetError(refusal)
    return {
        problem: {
            hidden: _Runs(*(sweep.tried[job] for job in jobs(problem, hidden)))
            for hidden in settings.hidden
        }
        for problem in problems
    }


def _outcome(problem: Problem, sizes: Mapping[int, _Runs], settings: Settings) -> Outcome:
    curves = [
        curve_of(problem, hidden, runs.curve, settings.epochs)
        for hidden, runs in sizes.items()
        if runs.curve.finished
    ]
    areas = [areas_of(problem, hidden, runs.shown, runs.area) for hidden, runs in sizes.items()]
    return Outcome(problem, tuple(curves), tuple(areas))


def _pairings(problem: Problem, sizes: Mapping[int, _Runs]) -> list[Pairing]:
    (_, smallest), *larger = sizes.items()
    return [
        pairing
        for hidden, runs in larger
        for pairing in (
            Pairing(problem, "error", hidden, runs.curve, smallest.curve),
            Pairing(problem, "AUC", hidden, runs.area, smallest.area),
        )
    ]
