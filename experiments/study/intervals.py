"""Calibrating a regression's prediction intervals on rows that its networks did not train on."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.committee import Committee
from ...core.dataset import Dataset, Floats, Integers
from ...core.errors import NnetError
from ...core.interval import COVERAGE, Interval, spread_inputs
from ...core.model import Model
from ...core.recipe import Recipe
from ...core.splitting import make_folds
from ...core.tasks import Regression
from ..runner import Runner
from .folds import Fold, held_out_outputs

SPREAD = Recipe(
    hidden=(16,),
    activation="silu",
    output="exponential",
    init="zero-output",
    optimiser="adamw",
    schedule="one-cycle",
    shuffle="epoch",
    scaling="robust",
    batch_size=64,
    rate=0.01,
    weight_decay=0.1,
    gate=3,
    l1=0.1,
)
SPREAD_STEPS = 400
MOST_ROWS = 20_000
FLOOR = 0.05
"""Added to each error, as a share of the mean one, so that no interval shrinks to nothing."""
FOLDS = 5


def calibrated(model: Model, data: Dataset, runner: Runner) -> Model:
    """`model`, trained on all of `data`, with intervals from cross-validating its recipe."""
    parts = make_folds(Regression().strata(data.labels), FOLDS, model.recipe.seed)
    folds = [Fold.of(data, held) for held in parts]
    runs = runner.run([fold.trial(model.recipe) for fold in folds], "intervals")
    if failure := next((run.failure for run in runs if run.failure), None):
        raise NnetError(f"the prediction intervals cannot be calibrated: {failure}")
    return with_interval(model, data, held_out_outputs(runs, folds), parts, runner)


def with_interval(
    model: Model, data: Dataset, held_out: Floats, parts: Sequence[Integers], runner: Runner
) -> Model:
    """Small networks learn the size of the held-out errors, and are scored on others in turn.

    The limits are quantiles of the errors as multiples of those sizes: conformal prediction.
    """
    task = model.network.task
    if not isinstance(task, Regression):
        return model
    stride = 1 + len(data) // MOST_ROWS
    rows = np.concatenate([held[::stride] for held in parts])
    numbers = np.concatenate([np.full(len(held[::stride]), n) for n, held in enumerate(parts)])
    misses = data.labels[rows] - held_out[rows, 0]
    sizes = np.abs(misses) + (FLOOR * np.abs(misses).mean() or FLOOR * task.scale)
    errors = Dataset(spread_inputs(data.inputs[rows], held_out[rows], task), sizes, ())

    folds = [
        Fold.of(errors, np.flatnonzero(numbers % 3 == third)) for third in range(min(3, len(parts)))
    ]
    epochs = min(30, math.ceil(SPREAD_STEPS * SPREAD.batch_size / len(folds[0].rows)))
    recipe = replace(SPREAD, epochs=epochs, seed=model.recipe.seed)
    runs = runner.run([fold.trial(recipe, is_member=True) for fold in folds], "intervals")
    ratios = np.sort(misses / held_out_outputs(runs, folds)[:, 0])
    outside = max(0, math.floor((len(ratios) + 1) * (1 - COVERAGE) / 2 + 1e-9) - 1)
    spread = Committee.of([run.network for run in runs if run.network])
    limits = float(ratios[outside]), float(ratios[-1 - outside])
    return replace(model, interval=Interval(spread, *limits, *_range_of(data.labels)))


def _range_of(targets: Floats) -> tuple[float, float]:
    """A target that never changes its sign in training is taken never to."""
    largest = float(np.finfo(float).max)
    return 0.0 if targets.min() >= 0 else -largest, 0.0 if targets.max() <= 0 else largest
