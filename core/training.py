"""The training loop, which the command line prints from and sweeps record."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from .architecture import LayerShape, design
from .dataset import Dataset, Floats, Integers
from .errors import DivergenceError, NnetError
from .metrics import error_rate, log_loss
from .network import Network
from .recipe import Recipe, format_setting
from .workspace import Workspace, count_threads

MULTIPLICATIONS_PER_CALL = 100_000_000
ROWS_PER_CALL = 200_000
"""Short epochs run several to a kernel call, so that Python and its lock stay out of the way."""


class Epoch(NamedTuple):
    """`loss`, `right` and `wrong` add up over the epoch, each example before its update.

    `network` is given at checkpoints and at the last epoch. It is what training would hand back
    if it ended here: with a hold-out set, the best so far.
    """

    number: int
    loss: float
    right: int
    wrong: int
    network: Network | None


def train(
    recipe: Recipe, data: Dataset, checkpoints: Collection[int] = (), threads: int | None = None
) -> Iterator[Epoch]:
    """Train a new network, on up to `threads` cores. The result does not depend on their number."""
    descent = _Descent(recipe, data, threads)
    stopper = _Stopper(data.take(descent.held_out), threads) if recipe.holdout else None
    pauses = iter(sorted({*checkpoints, recipe.epochs}))
    pause = 0
    while descent.epochs_done < recipe.epochs:
        done = descent.epochs_done
        while pause <= done:
            pause = next(pauses)
        scores = descent.advance(1 if stopper else min(descent.epochs_per_call, pause - done))
        stop = stopper is not None and stopper.stale_epochs(descent.network) >= recipe.patience
        for number, (loss, right) in enumerate(scores, start=done + 1):
            network = None
            if stop or number == pause:
                network = stopper.best if stopper else descent.network.copy()
            yield Epoch(number, loss, int(right), len(descent.order) - int(right), network)
        if stop:
            return


class _Descent:
    """A network in training, with the random state and the memory that it needs."""

    def __init__(self, recipe: Recipe, data: Dataset, threads: int | None) -> None:
        _check(data)
        self.recipe = recipe
        self.inputs = np.ascontiguousarray(data.inputs)
        self.labels = np.ascontiguousarray(data.labels, np.int64)
        architecture = design(recipe, self.inputs.shape[1], len(data.classes), data.image_shape)
        self.random = np.random.RandomState(recipe.seed)
        self.network = Network.random(architecture, recipe.init, self.inputs.dtype, self.random)
        self.order, self.held_out = split_holdout(self.labels, recipe.holdout, recipe.seed)
        if recipe.shuffle == "once":
            self.random.shuffle(self.order)

        rows, work = len(self.order), architecture.multiplications
        batch_size = min(recipe.batch_size, rows)
        threads = min(count_threads(work * batch_size, threads), -(-batch_size // 4))
        defer = _worth_deferring(recipe, architecture.layers[0], self.inputs)
        self.workspace = Workspace(
            architecture, self.network.weights, batch_size, threads, recipe, defer
        )
        self.epochs_per_call = max(1, min(MULTIPLICATIONS_PER_CALL // work, ROWS_PER_CALL) // rows)
        self.epochs_done = 0

    def advance(self, epochs: int) -> list[list[float]]:
        """Train on, and return each epoch's summed loss and count of right answers."""
        recipe = self.recipe
        orders = np.tile(self.order, (epochs, 1))
        if recipe.shuffle == "epoch":
            for order in orders:
                self.random.shuffle(order)
        scores = np.zeros((epochs, 2))
        self.workspace.run(
            self.inputs,
            labels=self.labels[orders],
            orders=orders,
            epoch_size=len(self.order),
            seen=self.epochs_done * len(self.order),
            epochs=epochs,
            cycle_epochs=recipe.epochs if recipe.schedule == "one-cycle" else 0,
            rate=recipe.rate,
            momentum=recipe.momentum,
            weight_decay=recipe.weight_decay,
            seed=recipe.seed,
            group_scores=np.zeros((self.workspace.group, 3)),
            epoch_scores=scores,
        )
        finite = np.isfinite(scores[:, 0])
        finite[-1] &= np.isfinite(self.network.parameters).all()
        if not finite.all():
            raise DivergenceError(
                f"training diverged in epoch {self.epochs_done + finite.argmin() + 1}; "
                f"try a learning rate below {format_setting(recipe.rate)}"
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
        probabilities = network.probabilities(self.held_out.inputs, self.threads)
        error = error_rate(probabilities, self.held_out.labels)
        loss = log_loss(probabilities, self.held_out.labels)
        self.stale = 0 if error < self.best_score[0] or loss < self.least_loss else self.stale + 1
        self.least_loss = min(loss, self.least_loss)
        if (error, loss) < self.best_score:
            self.best, self.best_score = network.copy(), (error, loss)
        return self.stale


def _worth_deferring(recipe: Recipe, first: LayerShape, inputs: Floats) -> bool:
    """It takes plain on-line steps of a dense layer. One unit, or sparse inputs, gain nothing."""
    if recipe.batch_size > 1 or first.image or recipe.momentum or recipe.weight_decay:
        return False
    sample = inputs[:: 1 + len(inputs) // 64]
    return first.units > 1 and bool(np.count_nonzero(sample) > sample.size / 3)


def split_holdout(labels: Integers, share: float, seed: int) -> tuple[Integers, Integers]:
    """Rows to train on and rows to hold out, in file order. Each class gives its share of rows."""
    held = np.zeros(len(labels), bool)
    if share:
        shuffled = np.random.RandomState([seed, 1]).permutation(len(labels))
        by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
        quota = np.floor(np.arange(len(labels) + 1) * share + 0.5)
        held[by_class] = np.diff(quota) > 0
        if held.all() or not held.any():
            left_empty = "train on" if held.all() else "hold out"
            raise NnetError(f"holdout {share:g} of {len(labels)} rows leaves none to {left_empty}")
    return np.flatnonzero(~held), np.flatnonzero(held)


def _check(data: Dataset) -> None:
    """The kernels check nothing, so whatever they index with is checked here."""
    inputs, labels = data.inputs, data.labels
    if inputs.ndim != 2 or inputs.dtype not in (np.float32, np.float64) or not inputs.size:
        raise NnetError("training needs a (rows, features) array of float32 or float64 inputs")
    if len(data.classes) < 2:
        raise NnetError("training needs two classes or more, but the data has one class")
    if labels.shape != (len(inputs),) or labels.min() < 0 or labels.max() >= len(data.classes):
        raise NnetError("every training row needs a label, which is an index into the classes")
