"""One training run: what to do (`Trial`), doing it, and what came of it (`Run`)."""

import hashlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..core.architecture import Architecture, design
from ..core.dataset import Dataset, Floats, Integers
from ..core.errors import DivergenceError, NnetError
from ..core.kernels.optimisers import Method
from ..core.kernels.toolchain.loader import load_kernel
from ..core.network import Network
from ..core.recipe import Recipe
from ..core.tasks import mean_squared_error
from ..core.team import Halt
from ..core.training import method_of, train
from ..core.workspace import EXAMPLE_OVERHEAD

Advance = Callable[[float], object]

STEP_COST = {Method.FUSED: 1, Method.SGD: 3, Method.ADAMW: 9}
"""Of moving one weight, where its part in one example's passes costs 1."""


@dataclass(frozen=True, eq=False)
class Trial:
    """Train `recipe` on `train`, or on its `rows`, and score it on the named sets in `scored`.

    Errors are measured after every epoch in `checkpoints` and on the finished network. With
    `chooser`, the name of a scored set, the run ends with whichever of those did best on it.
    """

    recipe: Recipe
    train: Dataset
    scored: Mapping[str, Dataset]
    checkpoints: tuple[int, ...] = ()
    keep_scores: bool = True
    keep_network: bool = False
    rows: Integers | None = None
    chooser: str | None = None

    @cached_property
    def architecture(self) -> Architecture:
        """Raises NnetError if the recipe does not suit the data."""
        return design(self.recipe, self.train, self.rows)

    @cached_property
    def cost(self) -> float:
        """Work, in forward multiplications. Budgets count it, so all machines choose alike."""
        rows = len(self.train if self.rows is None else self.rows)
        return cost_of(self.recipe, self.architecture, rows)

    @cached_property
    def digest(self) -> str:
        """Of all that decides the run, except the code."""
        data = {name: one.digest for name, one in self.scored.items()}, self.train.digest
        kept = self.checkpoints, self.keep_scores, self.keep_network, self.chooser
        rows = b"" if self.rows is None else self.rows.astype(np.int64).tobytes()
        return hashlib.sha256(repr((self.recipe, data, kept)).encode() + rows).hexdigest()

    def load_kernel(self) -> None:
        load_kernel(self.train.inputs.dtype.name, self.architecture.for_images)


def cost_of(recipe: Recipe, architecture: Architecture, rows: int) -> float:
    steps = -(-rows // recipe.batch_size)
    per_step = STEP_COST[method_of(recipe, architecture)] * architecture.weight_count
    per_row = architecture.work + EXAMPLE_OVERHEAD
    return float(recipe.epochs * (rows * per_row + steps * per_step))


@dataclass(frozen=True, eq=False)
class Run:
    """The outcome of a trial, and the unit of the cache.

    `losses` holds each epoch's mean training loss. `errors[name][i]` is the error rate, or the
    RMSE, on a scored set after epoch `checkpoints[i]`. `scores[name]` holds the outputs of the
    network that the run ended with, which is that of checkpoint `chosen`. A run that diverged, or
    could not be built, says so in `failure` and holds nothing else.
    """

    recipe: Recipe
    seconds: float
    losses: Floats = field(default_factory=lambda: np.empty(0))
    checkpoints: tuple[int, ...] = ()
    errors: Mapping[str, Floats] = field(default_factory=dict)
    scores: Mapping[str, Floats] = field(default_factory=dict)
    network: Network | None = None
    failure: str | None = None
    chosen: int = -1

    def error(self, name: str) -> float:
        """The error of the network that the run ended with, on a scored set."""
        return float(self.errors[name][self.chosen])


def perform(
    trial: Trial, threads: int = 1, advance: Advance = lambda cost: None, halt: Halt | None = None
) -> Run:
    """`advance` is told of the trial's cost bit by bit, as the epochs pass."""
    recipe, epoch_cost = trial.recipe, trial.cost / trial.recipe.epochs
    losses: list[float] = []
    record = _Record(trial, threads, halt)
    trial.load_kernel()  # Compiling is not training time.
    seconds, resumed = 0.0, time.perf_counter()
    try:
        for epoch in train(recipe, trial.train, trial.checkpoints, threads, trial.rows, halt):
            losses.append(epoch.loss / (epoch.right + epoch.wrong))
            advance(epoch_cost)
            if epoch.network:
                seconds += time.perf_counter() - resumed
                record.add(epoch.number, epoch.network)
                resumed = time.perf_counter()
    except NnetError as error:
        if losses and not isinstance(error, DivergenceError):
            raise
        return Run(recipe, seconds + time.perf_counter() - resumed, failure=str(error))
    finally:
        advance(epoch_cost * (recipe.epochs - len(losses)))
    return Run(
        recipe=recipe,
        seconds=seconds,
        losses=np.array(losses),
        checkpoints=tuple(record.epochs),
        errors={name: np.array(values) for name, values in record.errors.items()},
        scores=record.scores if trial.keep_scores else {},
        network=record.network if trial.keep_network else None,
        chosen=record.chosen,
    )


class _Record:
    """Every checkpoint's errors, and the network and outputs of the one to end with."""

    def __init__(self, trial: Trial, threads: int, halt: Halt | None) -> None:
        self.trial, self.threads, self.halt = trial, threads, halt
        self.epochs: list[int] = []
        self.errors: dict[str, list[float]] = {name: [] for name in trial.scored}
        self.scores: dict[str, Floats] = {}
        self.network: Network | None = None
        self.chosen, self.least = -1, np.inf

    def add(self, epoch: int, network: Network) -> None:
        scored, chooser, task = self.trial.scored, self.trial.chooser, network.task
        scores = {
            name: network.outputs(one.inputs, self.threads, self.halt)
            for name, one in scored.items()
        }
        for name, data in scored.items():
            self.errors[name].append(task.error(scores[name], data.labels))
        loss = mean_squared_error(scores[chooser], scored[chooser]) if chooser else 0.0
        if loss <= self.least:
            self.network, self.scores = network, scores
            self.chosen, self.least = len(self.epochs), loss
        self.epochs.append(epoch)
