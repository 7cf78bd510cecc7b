"""One training run: what to do (`Trial`), doing it, and what came of it (`Run`)."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..core.architecture import Architecture, design
from ..core.dataset import Dataset, Floats
from ..core.errors import DivergenceError
from ..core.kernels.loader import load_kernel
from ..core.metrics import error_rate
from ..core.network import Network
from ..core.recipe import Recipe
from ..core.training import train

Advance = Callable[[float], object]

EXAMPLE_OVERHEAD = 20_000
"""The fixed cost of passing one example through a network, in multiplications."""


@dataclass(frozen=True, eq=False)
class Trial:
    """Train `recipe` on `train`, and score the network on each of the named sets in `scored`.

    Errors are measured after every epoch in `checkpoints` and on the finished network.
    """

    recipe: Recipe
    train: Dataset
    scored: Mapping[str, Dataset]
    checkpoints: tuple[int, ...] = ()
    keep_scores: bool = True
    keep_network: bool = False

    @property
    def architecture(self) -> Architecture:
        data = self.train
        return design(self.recipe, data.inputs.shape[1], len(data.classes), data.image_shape)

    @property
    def cost(self) -> float:
        """Work in rough units, to order a sweep and to estimate the time left."""
        per_example = self.architecture.multiplications * (1 + 1 / self.recipe.batch_size)
        return (per_example + EXAMPLE_OVERHEAD) * len(self.train) * self.recipe.epochs


@dataclass(frozen=True, eq=False)
class Run:
    """The outcome of a trial, and the unit of the cache.

    `losses` holds each epoch's mean training loss. `errors[name][i]` is the error rate on a scored
    set after epoch `checkpoints[i]`, and its last entry is the finished network's. `scores[name]`
    holds the finished network's class probabilities, (rows, classes). A run that diverged says so
    in `failure` and holds nothing else.
    """

    recipe: Recipe
    seconds: float
    losses: Floats = field(default_factory=lambda: np.empty(0))
    checkpoints: tuple[int, ...] = ()
    errors: Mapping[str, Floats] = field(default_factory=dict)
    scores: Mapping[str, Floats] = field(default_factory=dict)
    network: Network | None = None
    failure: str | None = None

    def error(self, name: str) -> float:
        """The finished network's error rate on a scored set."""
        return float(self.errors[name][-1])


def perform(trial: Trial, threads: int = 1, advance: Advance = lambda cost: None) -> Run:
    """`advance` is told of the trial's cost bit by bit, as the epochs pass."""
    epoch_cost = trial.cost / trial.recipe.epochs
    losses: list[float] = []
    checkpoints: list[int] = []
    errors: dict[str, list[float]] = {name: [] for name in trial.scored}
    scores: dict[str, Floats] = {}
    load_kernel(trial.train.inputs.dtype.name)  # Compiling is not training time.
    seconds, resumed = 0.0, time.perf_counter()
    try:
        for epoch in train(trial.recipe, trial.train, trial.checkpoints, threads):
            losses.append(epoch.loss / (epoch.right + epoch.wrong))
            advance(epoch_cost)
            if epoch.network:
                seconds += time.perf_counter() - resumed
                checkpoints.append(epoch.number)
                for name, data in trial.scored.items():
                    scores[name] = epoch.network.probabilities(data.inputs, threads)
                    errors[name].append(error_rate(scores[name], data.labels))
                resumed = time.perf_counter()
    except DivergenceError as error:
        return Run(trial.recipe, seconds + time.perf_counter() - resumed, failure=str(error))
    finally:
        advance(epoch_cost * (trial.recipe.epochs - len(losses)))
    return Run(
        recipe=trial.recipe,
        seconds=seconds,
        losses=np.array(losses),
        checkpoints=tuple(checkpoints),
        errors={name: np.array(values) for name, values in errors.items()},
        scores=scores if trial.keep_scores else {},
        network=epoch.network if trial.keep_network else None,
    )
