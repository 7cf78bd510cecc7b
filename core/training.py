"""The training loop, which the command line prints from and sweeps record."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from .architecture import Architecture, design, sample_of
from .dataset import Dataset, Floats, Integers
from .errors import DivergenceError, NnetError, option
from .folding import folded
from .kernels.layers import Dense
from .kernels.layers.base import Memory
from .kernels.layers.chunks import choose_grain
from .kernels.optimisers import Method
from .network import Network
from .recipe import Recipe, format_setting
from .splitting import hold_out
from .tasks import task_of
from .team import Halt, count_threads
from .workspace import Workspace

MULTIPLICATIONS_PER_CALL = 100_000_000
ROWS_PER_CALL = 200_000
"""Short epochs run several to a kernel call, so that Python and its lock stay out of the way."""
DEFERRED_EXAMPLES = 16
"""A whole number of lines in either precision, because the group's inputs get transposed."""


class Epoch(NamedTuple):
    """`loss`, `right` and `wrong` add up over the epoch, each example before its update.

    In a regression the loss is on the encoded target, and every row counts as wrong.
    `network` is given at checkpoints and at the last epoch. It is what training would hand back
    if it ended here: with a hold-out set, the best so far.
    """

    number: int
    loss: float
    right: int
    wrong: int
    network: Network | None


def train(
    recipe: Recipe,
    data: Dataset,
    checkpoints: Collection[int] = (),
    threads: int | None = None,
    rows: Integers | None = None,
    halt: Halt | None = None,
) -> Iterator[Epoch]:
    """Train a new network on `data`, or on some of its `rows`, on up to `threads` cores.

    The result does not depend on their number. Another thread can stop the work through `halt`.
    """
    _check(data)
    rows, stopper = np.arange(len(data)) if rows is None else rows, None
    if recipe.holdout:
        kept, held = split_holdout(data, recipe, rows)
        rows, stopper = kept, _Stopper(data.take(held), threads)
    descent = Descent(recipe, data, rows, threads, halt)
    pauses = iter(sorted({*checkpoints, recipe.epochs}))
    pause = 0
    while descent.epochs_done < recipe.epochs:
        done = descent.epochs_done
        while pause <= done:
            pause = next(pauses)
        scores = descent.advance(1 if stopper else min(descent.epochs_per_call, pause - done))
        stop = (
            stopper is not None and stopper.stale_epochs(folded(descent.network)) >= recipe.patience
        )
        for number, (loss, right) in enumerate(scores, start=done + 1):
            network = None
            if stop or number == pause:
                network = stopper.best if stopper else folded(descent.network)
            yield Epoch(number, loss, int(right), len(rows) - int(right), network)
        if stop:
            return


def split_holdout(
    data: Dataset, recipe: Recipe, rows: Integers | None = None
) -> tuple[Integers, Integers]:
    """Of all the rows, or of `rows`: those that `recipe` trains on, and those that it holds out."""
    rows = np.arange(len(data)) if rows is None else rows
    kept, held = hold_out(task_of(data).strata(data.labels[rows]), recipe.holdout, recipe.seed)
    if not (len(kept) and len(held)):
        left_empty = "hold out" if len(kept) else "train on"
        share = option("holdout", format_setting(recipe.holdout))
        raise NnetError(f"{share} of {len(rows)} rows leaves none to {left_empty}")
    return rows[kept], rows[held]


def method_of(recipe: Recipe, architecture: Architecture) -> Method:
    if recipe.optimiser == "adamw":
        return Method.ADAMW
    plain = not (recipe.momentum or recipe.weight_decay)
    return Method.FUSED if plain and all(one.fuses for one in architecture.layers) else Method.SGD


class Descent:
    """A network in training, with the random state and the memory that it needs."""

    def __init__(
        self,
        recipe: Recipe,
        data: Dataset,
        rows: Integers,
        threads: int | None,
        halt: Halt | None = None,
        method: Method | None = None,
    ) -> None:
        inputs, architecture = np.ascontiguousarray(data.inputs), design(recipe, data, rows)
        self.recipe, self.random = recipe, np.random.RandomState(recipe.seed)
        sample = sample_of(data, rows) if recipe.ramps or recipe.scaling != "none" else None
        self.network = Network.random(architecture, recipe.init, inputs.dtype, self.random, sample)
        self.order = rows.astype(np.int64, copy=False)
        if recipe.shuffle == "once":
            self.order = self.random.permutation(self.order)

        work, batch_size = architecture.multiplications, min(recipe.batch_size, len(rows))
        grain = choose_grain(architecture.layers, batch_size)
        threads = min(count_threads(work * batch_size, threads), -(-batch_size // max(grain, 4)))
        method = method or method_of(recipe, architecture)
        defers = (
            method == Method.FUSED and batch_size == 1 and _worth_deferring(architecture, inputs)
        )
        group = DEFERRED_EXAMPLES if defers else batch_size
        memory = Memory(inputs.dtype, group, batch_size, threads, recipe, method, grain)
        self.workspace = Workspace(architecture, self.network.weights, memory, halt)
        self.workspace.job.write(
            examples=inputs,
            targets=architecture.task.encode(data.labels).astype(inputs.dtype),
            epoch_size=len(rows),
            cycle_epochs=recipe.epochs if recipe.schedule == "one-cycle" else 0,
            rate=recipe.rate,
            seed=recipe.seed,
        )
        if data.weights is not None:
            weights = (data.weights / (data.weights[rows].mean() or 1)).astype(inputs.dtype)
            self.workspace.job.write(weights=weights, weighted=True)
        most_rows = min(MULTIPLICATIONS_PER_CALL // work, ROWS_PER_CALL)
        self.epochs_per_call, self.epochs_done = max(1, most_rows // len(rows)), 0

    def advance(self, epochs: int) -> list[list[float]]:
        """Train on, and return each epoch's summed loss and count of right answers."""
        orders, scores = np.tile(self.order, (epochs, 1)), np.zeros((epochs, 2))
        if self.recipe.shuffle == "epoch":
            for order in orders:
                self.random.shuffle(order)
        seen = self.epochs_done * len(self.order)
        self.workspace.run(
            orders.size, orders=orders, seen=seen, epochs=epochs, epoch_scores=scores
        )
        finite = np.isfinite(scores[:, 0])
        finite[-1] &= np.isfinite(self.network.parameters).all()
        if not finite.all():
            raise DivergenceError(
                f"training diverged in epoch {self.epochs_done + finite.argmin() + 1}; "
                f"try a learning rate below {format_setting(self.recipe.rate)}"
            )
        self.epochs_done += epochs
        return list(scores.tolist())


class _Stopper:
    """Keeps the network with the least hold-out error, ties going to the lower loss.

    A falling loss is progress too, because the error stays flat while a small start warms up.
    """

    def __init__(self, held_out: Dataset, threads: int | None) -> None:
        self.held_out, self.threads = held_out, threads
        self.best: Network | None = None
        self.best_score, self.least_loss, self.stale = (math.inf, math.inf), math.inf, 0

    def stale_epochs(self, network: Network) -> int:
        """Score one more epoch, and return how many in a row have brought no progress."""
        outputs, labels = network.outputs(self.held_out.inputs, self.threads), self.held_out.labels
        error, loss = network.task.error(outputs, labels), network.task.mean_loss(outputs, labels)
        self.stale = 0 if error < self.best_score[0] or loss < self.least_loss else self.stale + 1
        self.least_loss = min(loss, self.least_loss)
        if (error, loss) < self.best_score:
            self.best, self.best_score = network, (error, loss)
        return self.stale


def _worth_deferring(architecture: Architecture, inputs: Floats) -> bool:
    """It takes a dense first layer. One unit, or sparse inputs, gain nothing."""
    first = architecture.layers[0]
    if not isinstance(first, Dense) or first.outputs == 1:
        return False
    sample = inputs[:: 1 + len(inputs) // 64]
    return bool(np.count_nonzero(sample) > sample.size / 3)


def _check(data: Dataset) -> None:
    """The kernels check nothing, so whatever they index with is checked here."""
    inputs, weights = data.inputs, data.weights
    if inputs.ndim != 2 or inputs.dtype not in (np.float32, np.float64) or not inputs.size:
        raise NnetError("training needs a (rows, features) array of float32 or float64 inputs")
    if data.labels.shape != (len(inputs),):
        raise NnetError("training needs one label for each row")
    task_of(data).check(data.labels)
    if weights is not None:
        usable = weights.shape == (len(inputs),) and 0 < weights.sum() < math.inf
        if not usable or weights.min() < 0:
            raise NnetError("each row needs a finite weight of 0 or more, and not all may be zero")
