"""Running many trials: in parallel, and never the same one twice."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from typing import Protocol

from ..core.cores import available_cores
from ..core.errors import NnetError
from ..core.team import Halt
from .cache import RunCache
from .runs import Advance, Run, Trial, perform

Progress = Callable[[str, float], AbstractContextManager[Advance]]
"""Given a label and the total work, a context that yields a function to report work done."""

Finished = Generator[tuple[Trial, Run], None, None]


class Workers(Protocol):
    def perform(self, trials: Sequence[Trial], advance: Advance) -> Finished:
        """Start the trials in the order given, and yield each as it finishes."""


@dataclass(frozen=True)
class Threads:
    """This machine's cores. The kernels release the GIL, so threads share one copy of the data."""

    count: int = field(default_factory=available_cores)

    def perform(self, trials: Sequence[Trial], advance: Advance) -> Finished:
        for trial in trials:
            trial.load_kernel()  # If this fails, it should do so once and not in each thread.
        threads_each = max(1, self.count // len(trials))
        pool, halt = ThreadPoolExecutor(self.count), Halt()
        try:
            started = {
                pool.submit(perform, trial, threads_each, advance, halt): trial for trial in trials
            }
            for future in as_completed(started):
                yield started[future], future.result()
        finally:
            halt.set()
            pool.shutdown(cancel_futures=True)


def no_progress(label: str, total: float) -> AbstractContextManager[Advance]:
    return nullcontext(lambda done: None)


@dataclass(frozen=True)
class Runner:
    """With no `cache`, nothing is read from the disk or kept on it."""

    workers: Workers = field(default_factory=Threads)
    cache: RunCache | None = field(default_factory=RunCache)
    progress: Progress = no_progress

    @property
    def cores(self) -> int:
        """How many of this machine's cores a study may use for its other work."""
        return self.workers.count if isinstance(self.workers, Threads) else available_cores()

    def run(self, trials: Sequence[Trial], label: str = "") -> list[Run]:
        """One run for each trial, in order. Each is stored as soon as it finishes."""
        # Hashing the data is worth it only for a cache.
        keys: list[object] = [trial.digest if self.cache else trial for trial in trials]
        distinct = dict(zip(keys, trials, strict=True))
        runs = {trial: run for trial in distinct.values() if (run := self._known(trial))}
        missing = [trial for trial in distinct.values() if trial not in runs]
        # Longest first, so that no core is left alone with a long run at the end.
        missing.sort(key=lambda trial: -trial.cost)
        if missing:
            with (
                self.progress(label, sum(trial.cost for trial in missing)) as advance,
                closing(self.workers.perform(missing, advance)) as finished,
            ):
                for trial, run in finished:
                    runs[trial] = run
                    if self.cache:
                        self.cache.put(trial, run)
        return [runs[distinct[key]] for key in keys]

    def _known(self, trial: Trial) -> Run | None:
        """The run from the cache, or the failure of a recipe that cannot be built."""
        if self.cache and (run := self.cache.get(trial)):
            return run
        try:
            _ = trial.architecture
        except NnetError as error:
            return Run(trial.recipe, 0.0, failure=str(error))
        return None
