"""The hw3 study: learning curves and ROC curves on heart and lymph, by number of hidden units."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core.dataset import UNLABELLED, Dataset, Floats
from ..core.encoding import Encoder
from ..core.errors import NnetError
from ..core.readers import read_table, read_test_table
from ..core.recipe import HW3, Recipe, parse_setting
from ..data import FOLDER
from . import statistics
from .runner import Runner
from .runs import Run, Trial
from .statistics import ALPHA, Difference, Estimate, Roc

NAMES = ("heart", "lymph")
MAX_SEEDS = 10_000


@dataclass(frozen=True)
class Settings:
    """`seeds` is a count, `epochs` are checkpoints of one run, and `hidden` lists layer sizes.

    The ROC curves show seed `roc_seed`. Their rate and epochs follow the learning curves' unless
    set. Lists may be given as comma-separated text, and are sorted.
    """

    seeds: int = 30
    rate: float = HW3.rate
    epochs: tuple[int, ...] = (1, 10, 100, 500)
    hidden: tuple[int, ...] = (0, 20)
    roc_rate: float | None = None
    roc_epochs: int | None = None
    roc_seed: int = 0
    thermometer: bool = False

    def __post_init__(self) -> None:
        if type(self.seeds) is not int or not 1 <= self.seeds <= MAX_SEEDS:
            raise NnetError(
                f"seeds must be a whole number from 1 to {MAX_SEEDS:,}, not {self.seeds!r}"
            )
        checked = {
            "rate": parse_setting("rate", self.rate),
            "epochs": _ascending("epochs", self.epochs, lambda one: parse_setting("epochs", one)),
            "hidden": _ascending("hidden", self.hidden, _layer_size),
            "roc_rate": _roc_setting("rate", self.roc_rate),
            "roc_epochs": _roc_setting("epochs", self.roc_epochs),
            "roc_seed": _roc_setting("seed", self.roc_seed),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def curve_recipe(self) -> Recipe:
        return replace(HW3, rate=self.rate, epochs=self.epochs[-1])

    @property
    def roc_recipe(self) -> Recipe:
        rate, epochs = self.roc_rate or self.rate, self.roc_epochs or self.epochs[-1]
        return replace(HW3, rate=rate, epochs=epochs, seed=self.roc_seed)


def _ascending(name: str, values: object, parse: Callable[[object], int]) -> tuple[int, ...]:
    values = values.split(",") if isinstance(values, str) else values
    parsed = set(map(parse, values if isinstance(values, Iterable) else [values]))
    if not parsed:
        raise NnetError(f"{name} needs at least one value")
    return tuple(sorted(parsed))


def _layer_size(value: object) -> int:
    try:
        (size,) = parse_setting("hidden", [value]) or (0,)
    except NnetError:
        raise NnetError(f"hidden must list whole numbers from 0 up, not {value!r}") from None
    return int(size)


def _roc_setting(name: str, value: object) -> object:
    try:
        return None if value is None else parse_setting(name, value)
    except NnetError as error:
        raise NnetError(f"ROC {error}") from None


@dataclass(frozen=True, eq=False)
class Problem:
    """One data set. `test` lacks the `unlabelled` rows of its file, which cannot be scored."""

    name: str
    train: Dataset
    test: Dataset
    attributes: int
    unlabelled: int

    @property
    def majority_error(self) -> float:
        """The test error of always answering the training set's commonest class."""
        return float(np.mean(self.test.labels != np.bincount(self.train.labels).argmax()))

    @property
    def foreign(self) -> int:
        """How many test rows have a class that the training file does not declare."""
        return int(np.sum(self.test.labels > 1))

    def right(self, run: Run) -> NDArray[np.bool_]:
        """Whether the run got each test row right."""
        return np.asarray(run.scores["test"].argmax(axis=1) == self.test.labels)

    def ranked(self, *runs: Run) -> list[NDArray[Any]]:
        """Whether each test row of the two classes is positive, then each run's outputs."""
        known = self.test.labels <= 1
        return [self.test.labels[known] == 1, *(run.scores["test"][known, 1] for run in runs)]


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


def data_files(folder: Path) -> list[Path]:
    return [path for name in NAMES for path in _files(folder, name)]


def _files(folder: Path, name: str) -> tuple[Path, Path]:
    return folder / f"{name}_train.arff", folder / f"{name}_test.arff"


def run_hw3(folder: Path, settings: Settings, runner: Runner) -> Result:
    problems = [_load(folder, name, settings.thermometer) for name in NAMES]
    digests = _digests(folder)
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
        bundled=digests == _digests(FOLDER),
    )


def _digests(folder: Path) -> dict[str, str]:
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in data_files(folder)}


def _load(folder: Path, name: str, thermometer: bool) -> Problem:
    train_path, test_path = _files(folder, name)
    table = read_table(train_path)
    encoder = Encoder.fit(table, thermometer=thermometer)
    train, test = encoder.encode(table), encoder.encode(read_test_table(test_path, table.schema))
    if len(train.classes) != 2:
        raise NnetError(f"{train_path}: hw3 needs two classes, not {len(train.classes)}")
    return Problem(
        name,
        _labelled(train, train_path),
        _labelled(test, test_path),
        attributes=len(table.columns),
        unlabelled=int(np.sum(test.labels == UNLABELLED)),
    )


def _labelled(data: Dataset, path: Path) -> Dataset:
    rows = np.flatnonzero(data.labels != UNLABELLED)
    if not len(rows):
        raise NnetError(f"{path}: no row has a class, so no error can be measured")
    return data.take(rows)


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
