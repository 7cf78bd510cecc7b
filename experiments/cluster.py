"""Running trials on a Dask cluster. This needs the `cluster` extra."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from ..core.dataset import Dataset
from ..core.errors import NnetError
from .cache import code_digest
from .runs import Advance, Run, Trial, perform

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 10


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    try:
        from distributed import Client
    except ImportError:
        raise NnetError("a scheduler needs Dask: install nnet with its [cluster] extra") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise NnetError(f"no Dask scheduler answers at {address}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise NnetError(f"the scheduler at {address} has no workers") from None
        yield Cluster(client)


@dataclass(frozen=True)
class Cluster:
    client: Any
    _shipped: dict[str, Any] = field(default_factory=dict)

    def perform(self, trials: Sequence[Trial], advance: Advance) -> Iterator[tuple[Trial, Run]]:
        from distributed import as_completed

        started = {}
        for place, trial in enumerate(trials):
            data = [self._ship(one) for one in (trial.train, *trial.scored.values())]
            bare = replace(trial, train=_without_rows(trial.train), scored={})
            arguments = (code_digest(), bare, tuple(trial.scored), *data)
            started[self.client.submit(_perform, *arguments, pure=False, priority=-place)] = trial
        for future in as_completed(started, loop=self.client.loop):
            try:
                run = future.result()
            except NnetError:
                raise
            except Exception as error:  # Dask relays whatever went wrong on any machine.
                cause = str(error).partition("\n")[0] or type(error).__name__
                raise NnetError(f"the cluster could not finish a run: {cause}") from None
            advance(started[future].cost)
            yield started[future], run

    def _ship(self, data: Dataset) -> Any:
        """A task that holds the data. Unlike scattered data, it outlives a worker that dies."""
        if data.digest not in self._shipped:
            self._shipped[data.digest] = self.client.submit(_same, data, key=f"data-{data.digest}")
        return self._shipped[data.digest]


def _same(data: Dataset) -> Dataset:
    return data


def _without_rows(data: Dataset) -> Dataset:
    return data.take(slice(0))


def _perform(code: str, bare: Trial, names: tuple[str, ...], train: Dataset, *scored: Any) -> Run:
    if code != code_digest():
        raise NnetError("a worker has another version of nnet; install the same one everywhere")
    return perform(replace(bare, train=train, scored=dict(zip(names, scored, strict=True))))
