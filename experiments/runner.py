"""Running many trials: in parallel, and never the same one twice."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Protocol

from ..core.kernels.loader import load_kernel
from ..core.workspace import available_cores
from .cache import RunCache, trial_key
from .runs import Advance, Run, Trial, perform

Progress = Callable[[str, float], AbstractContextManager[Advance]]
"""Given a label and the total work, a context that yields a function to report work done."""


class Workers(Protocol):
    def perform(self, trials: Sequence[Trial], advance: Advance) -> Iterator[tuple[Trial, Run]]:
        """Start the trials in the order given, and yield each as it finishes."""


@dataclass(frozen=True)
class Threads:
    """This machine's cores. The kernels release the GIL, so threads share one copy of the data."""

    count: int = field(default_factory=available_cores)

    def perform(self, trials: Sequence[Trial], advance: Advance) -> Iterator[tuple[Trial, Run]]:
        for precision in {trial.train.inputs.dtype.name for trial in trials}:
            load_kernel(precision)  # If this fails, it should do so once and not in each thread.
        threads_each = max(1, self.count // len(trials))
        pool = ThreadPoolExecutor(self.count)
        try:
            started = {
                pool.submit(perform, trial, threads_each, advance): trial for trial in trials
            }
            for future in as_completed(started):
                yield started[future], future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def no_progress(label: str, total: float) -> AbstractContextManager[Advance]:
    return nullcontext(lambda done: None)


@dataclass(frozen=True)
class Runner:
    workers: Workers = field(default_factory=Threads)
    cache: RunCache = field(default_factory=RunCache)
    progress: Progress = no_progress

    @property
    def cores(self) -> int:
        """How many of this machine's cores a study may use for its other work."""
        return self.workers.count if isinstance(self.workers, Threads) else available_cores()

    def run(self, trials: Sequence[Trial], label: str = "") -> list[Run]:
        """One run for each trial, in order. Each is stored as soon as it finishes."""
        distinct = {trial_key(trial): trial for trial in trials}
        runs = {key: run for key, trial in distinct.items() if (run := self.cache.get(trial))}
        missing = [trial for key, trial in distinct.items() if key not in runs]
        # Longest first, so that no core is left alone with a long run at the end.
        missing.sort(key=lambda trial: -trial.cost)
        if missing:
            with self.progress(label, sum(trial.cost for trial in missing)) as advance:
                for trial, run in self.workers.perform(missing, advance):
                    self.cache.put(trial, run)
                    runs[trial_key(trial)] = run
        return [runs[trial_key(trial)] for trial in trials]
