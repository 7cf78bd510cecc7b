"""The hw3 study: learning curves and ROC curves on heart and lymph, by number of hidden units."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from ...core.dataset import Floats
from ...core.files import digest_by_name
from ...core.recipe import Recipe
from ...data import FOLDER
from .. import statistics
from ..runner import Runner
from ..runs import Run, Trial
from ..statistics import ALPHA, Difference, Estimate, Roc
from .data import NAMES, Problem, data_files, load_problem
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Curve:
    """Error rates, (seeds, checkpoints), of the runs that did not diverge.

    `final` is the mean test error at the end, with the Wilson interval of one network that made
    as many mistakes. `rise` is how far it lies above its lowest mean, at checkpoint `lowest`.
    """

    hidden: int
    train: Floats
    test: Floats
    final: Estimate
    lowest: int
    rise: Difference

    @property
    def rises(self) -> bool:
        return self.rise.value > 0

    @property
    def overfits(self) -> bool:
        """Whether test error rose by more than seed noise while training error fell."""
        train = self.train.mean(axis=0)
        return bool(self.rise.p < ALPHA and train[-1] < train[self.lowest])


@dataclass(frozen=True, eq=False)
class Ranking:
    """The ROC curve of the seed that is shown, if it has one, and the AUC of every seed."""

    hidden: int
    roc: Roc | None
    aucs: Floats


@dataclass(frozen=True)
class Contrast:
    """A larger network less the smallest, on the seeds with which both finished.

    `gap` measures seed noise. Test-set noise is tested once for each seed: `significant` counts
    those tests below ALPHA, and `p` is their median after Holm's correction over all contrasts.
    """

    problem: str
    measure: Literal["error", "AUC"]
    hidden: int
    gap: Difference
    seeds: int
    better: int
    worse: int
    significant: int
    p: float

    @property
    def verdict(self) -> Literal["better", "worse", "cannot tell"]:
        """The larger network's standing, if its gap survives both kinds of noise."""
        if max(self.p, self.gap.p) >= ALPHA:
            return "cannot tell"
        return "better" if (self.gap.value > 0) == (self.measure == "AUC") else "worse"


@dataclass(frozen=True, eq=False)
class Outcome:
    """What was found on one data set. A size with which every run diverged has no curve."""

    problem: Problem
    curves: tuple[Curve, ...]
    rankings: tuple[Ranking, ...]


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


def run_hw3(folder: Path, settings: Settings, runner: Runner) -> Result:
    problems = [load_problem(folder, name, settings.thermometer) for name in NAMES]
    digests = digest_by_name(data_files(folder))
    runs = _train(problems, settings, runner)
    contrasts = [one for problem in problems for one in _contrasts(problem, runs, settings)]
    adjusted = statistics.holm([one.p for one in contrasts])
    return Result(
        settings,
        tuple(_outcome(problem, runs, settings) for problem in problems),
        tuple(replace(one, p=p) for one, p in zip(contrasts, adjusted, strict=True)),
        runs=len(runs),
        diverged=sum(run.failure is not None for run in runs.values()),
        digests=digests,
        bundled=digests == digest_by_name(data_files(FOLDER)),
    )


Runs = Mapping[tuple[Problem, Recipe], Run]


def _train(problems: Sequence[Problem], settings: Settings, runner: Runner) -> Runs:
    """Every run that the study needs, once each."""
    seeded = [
        replace(recipe, seed=seed)
        for recipe in (settings.curve_recipe, settings.roc_recipe)
        for seed in range(settings.seeds)
    ]
    keys = [
        (problem, _sized(recipe, hidden))
        for problem in problems
        for hidden in settings.hidden
        for recipe in dict.fromkeys([*seeded, settings.roc_recipe])
    ]
    trials = [
        Trial(
            recipe,
            problem.train,
            {"train": problem.train, "test": problem.test},
            checkpoints=tuple(epoch for epoch in settings.epochs if epoch <= recipe.epochs),
        )
        for problem, recipe in keys
    ]
    return dict(zip(keys, runner.run(trials, "hw3"), strict=True))


def _sized(recipe: Recipe, hidden: int) -> Recipe:
    return replace(recipe, hidden=(hidden,))


def _finished(runs: Runs, problem: Problem, recipe: Recipe, seeds: int) -> dict[int, Run]:
    """By seed, the runs of one recipe that did not diverge."""
    every = {seed: runs[problem, replace(recipe, seed=seed)] for seed in range(seeds)}
    return {seed: run for seed, run in every.items() if run.failure is None}


def _outcome(problem: Problem, runs: Runs, settings: Settings) -> Outcome:
    curves, rankings = [], []
    for hidden in settings.hidden:
        curve_recipe = _sized(settings.curve_recipe, hidden)
        if finished := _finished(runs, problem, curve_recipe, settings.seeds):
            curves.append(_curve(problem, hidden, list(finished.values()), len(settings.epochs)))
        roc_recipe = _sized(settings.roc_recipe, hidden)
        others = _finished(runs, problem, roc_recipe, settings.seeds).values()
        rankings.append(_ranking(problem, hidden, runs[problem, roc_recipe], others))
    return Outcome(problem, tuple(curves), tuple(rankings))


def _curve(problem: Problem, hidden: int, runs: Sequence[Run], checkpoints: int) -> Curve:
    train, test = (
        np.array([run.errors[name][:checkpoints] for run in runs]) for name in ("train", "test")
    )
    means, rows = test.mean(axis=0), len(problem.test)
    final = replace(statistics.wilson(round(means[-1] * rows), rows), value=float(means[-1]))
    lowest = int(np.flatnonzero(np.isclose(means, means.min()))[-1])
    rise = statistics.compare_seeds(test[:, -1], test[:, lowest])
    # The lowest point was picked from among all the earlier ones: Bonferroni's correction.
    rise = replace(rise, p=min(1.0, rise.p * max(1, checkpoints - 1)))
    return Curve(hidden, train, test, final, lowest, rise)


def _ranking(problem: Problem, hidden: int, shown: Run, runs: Iterable[Run]) -> Ranking:
    roc = None if shown.failure else statistics.roc(*problem.ranked(shown))
    aucs = np.array([statistics.auc(*problem.ranked(run)).value for run in runs])
    return Ranking(hidden, roc, aucs[np.isfinite(aucs)])


def _contrasts(problem: Problem, runs: Runs, settings: Settings) -> list[Contrast]:
    """Each larger network against the smallest, in test error and in AUC."""

    def pairs(recipe: Recipe, hidden: int) -> list[tuple[Run, Run]]:
        large, small = (
            _finished(runs, problem, _sized(recipe, size), settings.seeds)
            for size in (hidden, settings.hidden[0])
        )
        return [(run, small[seed]) for seed, run in large.items() if seed in small]

    contrasts = []
    for hidden in settings.hidden[1:]:
        errors = [_error_gap(problem, *pair) for pair in pairs(settings.curve_recipe, hidden)]
        areas = [
            statistics.compare_auc(*problem.ranked(*pair))
            for pair in pairs(settings.roc_recipe, hidden)
        ]
        contrasts += _contrast(problem, "error", hidden, errors)
        contrasts += _contrast(problem, "AUC", hidden, areas)
    return contrasts


def _error_gap(problem: Problem, first: Run, second: Run) -> Difference:
    test = statistics.mcnemar(problem.right(first), problem.right(second))
    return Difference((test.only_second - test.only_first) / len(problem.test), p=test.p)


def _contrast(
    problem: Problem, measure: Literal["error", "AUC"], hidden: int, by_seed: Sequence[Difference]
) -> list[Contrast]:
    """The contrast that the seeds add up to, or none if there is nothing to compare."""
    gaps, p_values = np.array([one.value for one in by_seed]), np.array([one.p for one in by_seed])
    if not np.isfinite(gaps).any():
        return []
    gains = np.round(gaps if measure == "AUC" else -gaps, 12)
    return [
        Contrast(
            problem.name,
            measure,
            hidden,
            gap=statistics.compare_seeds(gaps, np.zeros_like(gaps)),
            seeds=len(gaps),
            better=int(np.sum(gains > 0)),
            worse=int(np.sum(gains < 0)),
            significant=int(np.sum(p_values < ALPHA)),
            p=float(np.median(p_values)),
        )
    ]
