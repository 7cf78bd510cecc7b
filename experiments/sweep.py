"""The sweep driver: candidates, each repeated over seeds or folds, and no run made twice."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import numpy as np

from ..core.dataset import Floats
from ..core.errors import NnetError
from .runner import Runner
from .runs import Run, Trial

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Repeats:
    """One candidate's runs, by seed or fold. If it could not be built, `refusal` says why."""

    runs: tuple[Run, ...] = ()
    refusal: str | None = None

    @property
    def failure(self) -> str | None:
        """Why it was not built, or why the first of its runs to fail did so."""
        return self.refusal or next((run.failure for run in self.runs if run.failure), None)

    @property
    def finished(self) -> dict[int, Run]:
        """The runs that did not fail, by their place."""
        return {place: run for place, run in enumerate(self.runs) if not run.failure}

    def errors(self, name: str, epoch: int | None = None) -> Floats:
        """Each run's error on a scored set, at a checkpoint or at its end; NaN if it failed.

        A run that stopped before `epoch` keeps its last error.
        """
        errors = np.full(len(self.runs), np.nan)
        for place, run in self.finished.items():
            when = run.chosen if epoch is None else np.searchsorted(run.checkpoints[:-1], epoch)
            errors[place] = run.errors[name][when]
        return errors


@dataclass
class Sweep(Generic[Key]):
    """Runs candidates and remembers them. A candidate is any hashable key, such as a recipe.

    `trials` gives a candidate's trials, one for each seed or fold. If it raises NnetError, that
    candidate fails and the others go on. `spent` adds up the cost of the trials so far.
    """

    trials: Callable[[Key], Iterable[Trial]]
    runner: Runner
    tried: dict[Key, Repeats] = field(default_factory=dict, init=False)
    spent: float = field(default=0.0, init=False)

    def run(
        self, candidates: Iterable[Key], label: str = "", first: int | None = None
    ) -> list[Repeats]:
        """Each candidate's runs, in order. All the new trials share the cores as one batch.

        With `first`, only so many of each one's trials are run; a later call may run the rest.
        """
        keys = list(candidates)
        owed = {key: self._owed(key, first) for key in dict.fromkeys(keys)}
        batch = [trial for trials, _ in owed.values() for trial in trials]
        runs = iter(self.runner.run(batch, label))
        self.spent += sum(trial.cost for trial in batch)
        for key, (trials, refusal) in owed.items():
            earlier = self.tried.get(key, Repeats()).runs
            self.tried[key] = Repeats((*earlier, *(next(runs) for _ in trials)), refusal)
        return [replace(self.tried[key], runs=self.tried[key].runs[:first]) for key in keys]

    def cost(self, candidates: Iterable[Key], first: int | None = None) -> float:
        """What `run` would add to `spent`."""
        owed = (self._owed(key, first)[0] for key in dict.fromkeys(candidates))
        return sum(trial.cost for trials in owed for trial in trials)

    def _owed(self, key: Key, first: int | None) -> tuple[Sequence[Trial], str | None]:
        """The candidate's trials that have yet to run, or why it has none."""
        try:
            trials = list(self.trials(key))
            for trial in trials:
                _ = trial.architecture
        except NnetError as error:
            return [], str(error)
        return trials[len(self.tried.get(key, Repeats()).runs) : first], None


def seeded(trial: Trial, seeds: Iterable[int]) -> list[Trial]:
    return [replace(trial, recipe=replace(trial.recipe, seed=seed)) for seed in seeds]
