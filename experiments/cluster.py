"""Running trials on a Dask cluster. This needs the `cluster` extra."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from typing import Any

from ..core.dataset import Dataset
from ..core.errors import NnetError
from .cache import code_digest
from .runner import Finished
from .runs import Advance, Run, Trial, perform

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 10
"""For a first worker."""
PATIENCE_SECONDS = 30.0
"""Once runs have started: for a worker to be restarted, or a busy scheduler to answer."""
POLL_SECONDS = 1.0
SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 PB"}
"""Data is sent within the graph on purpose."""


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise NnetError(
            'a scheduler needs Dask: pip install ".[cluster]", or for ./nnet, make cluster'
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise NnetError(f"no Dask scheduler answers at {address}") from None
    try:
        with dask.config.set(SETTINGS):
            try:
                client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
            except OSError:
                raise NnetError(f"the scheduler at {address} has no workers") from None
            yield Cluster(client)
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)


@dataclass(frozen=True)
class Cluster:
    client: Any
    _shipped: dict[str, Any] = field(default_factory=dict)

    def perform(self, trials: Sequence[Trial], advance: Advance) -> Finished:
        finished: SimpleQueue[Any] = SimpleQueue()
        started = {}
        try:
            for place, trial in enumerate(trials):
                future = self._submit(trial, priority=-place)
                started[future.key] = trial, future
                future.add_done_callback(finished.put)
            while started:
                trial, future = started.pop(self._next(finished).key)
                run = future.result(timeout=PATIENCE_SECONDS)
                advance(trial.cost)
                yield trial, run
        except NnetError:
            raise
        except Exception as error:  # Dask relays whatever went wrong on any machine.
            if self.client.status != "running" or isinstance(error, TimeoutError):
                raise _stopped("the scheduler has stopped answering") from None
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise NnetError(f"the cluster could not finish a run: {cause}") from None

    def _submit(self, trial: Trial, priority: int) -> Any:
        data = [self._ship(one) for one in (trial.train, *trial.scored.values())]
        bare = replace(trial, train=_without_rows(trial.train), scored={})
        arguments = (code_digest(), bare, tuple(trial.scored), *data)
        return self.client.submit(_perform, *arguments, pure=False, priority=priority)

    def _next(self, finished: SimpleQueue[Any]) -> Any:
        """Dask would wait for ever for a worker to come, so look for one while waiting."""
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < PATIENCE_SECONDS:
            with suppress(Empty):
                return finished.get(timeout=POLL_SECONDS)
            if self.client.sync(self.client.scheduler.ncores, callback_timeout=PATIENCE_SECONDS):
                last_seen = time.monotonic()
        raise _stopped(f"the cluster has had no worker for {PATIENCE_SECONDS:g} s")

    def _ship(self, data: Dataset) -> Any:
        """A task that holds the data. Unlike scattered data, it outlives a worker that dies."""
        if data.digest not in self._shipped:
            self._shipped[data.digest] = self.client.submit(_same, data, key=f"data-{data.digest}")
        return self._shipped[data.digest]


def _stopped(cause: str) -> NnetError:
    return NnetError(f"{cause}; the finished runs are kept, and the same command resumes")


def _same(data: Dataset) -> Dataset:
    return data


def _without_rows(data: Dataset) -> Dataset:
    return data.take(slice(0))


def _perform(code: str, bare: Trial, names: tuple[str, ...], train: Dataset, *scored: Any) -> Run:
    if code != code_digest():
        raise NnetError("a worker has another version of nnet; install the same one everywhere")
    return perform(replace(bare, train=train, scored=dict(zip(names, scored, strict=True))))
