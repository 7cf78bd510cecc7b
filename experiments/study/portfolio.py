"""The unlike recipes that a study tries by default, sized to the table and the effort.

No one recipe wins. Smooth targets want depth and no ramps; thresholds want fine ramps; a few
useful columns among many want a strong L1. Work is counted in multiplications and never in seconds,
so that every machine chooses alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...core.architecture import sample_of
from ...core.kernels.layers.ramps import graded
from ...core.recipe import Recipe
from ..runs import Trial
from .folds import Fold

BASE = Recipe(
    optimiser="adamw",
    schedule="one-cycle",
    shuffle="epoch",
    init="zero-output",
    scaling="robust",
    batch_size=128,
)
COLUMNS = "hidden", "activation", "ramps", "gate", "l1", "rate", "weight_decay", "dropout", "epochs"


def _recipe(*values: Any, exp: bool = False) -> Recipe:
    """`exp` asks for an exponential output, where the target allows one."""
    settings: dict[str, Any] = dict(zip(COLUMNS, values, strict=True))
    return replace(BASE, output="exponential" if exp else "auto", **settings)


# fmt: off
SHARP    = _recipe((64, 64),        "silu", 48, 6, 0.12, 0.02,  0.05, 0.05, 30)
SMOOTH   = _recipe((128, 128, 128), "silu",  0, 4, 0.02, 0.01,  0.08, 0.03, 50)
BENT     = _recipe((96, 96, 96),    "silu",  8, 2, 0.06, 0.008, 0.1,  0,    40, exp=True)
STEPPED  = _recipe((64, 64),        "relu", 48, 3, 0.05, 0.02,  0.05, 0.1,  40, exp=True)
SPARING  = _recipe((64, 64),        "silu", 16, 1, 0.3,  0.015, 0.1,  0.1,  30, exp=True)
DETAILED = _recipe((96, 96),        "relu", 64, 6, 0.06, 0.01,  0.05, 0.05, 60, exp=True)
SPARSE   = _recipe((64, 64, 64),    "relu", 48, 0, 0.16, 0.015, 0.1,  0.2,  50, exp=True)
LIGHT    = _recipe((64, 64, 64),    "silu",  0, 5, 0.02, 0.015, 0.05, 0,    40)
COARSE   = _recipe((64, 64),        "silu",  8, 6, 0.12, 0.03,  0.02, 0.05, 30)
# fmt: on

USUAL = (SHARP, SMOOTH, COARSE, STEPPED, BENT, SPARING, DETAILED, SPARSE)
LONGER = tuple(
    replace(one, hidden=tuple(3 * units // 2 for units in one.hidden), epochs=2 * one.epochs)
    for one in USUAL[:5]
)


@dataclass(frozen=True)
class Effort:
    """`recipes` come in order of need. A short table still gets `steps` of each.

    On a long table, only the `finalists` go on after the first fold. `work` is the most that
    one fold of all the recipes may cost for each row.
    """

    recipes: Sequence[Recipe]
    steps: int
    finalists: int
    work: float


EFFORTS = {
    "quick": Effort((COARSE, LIGHT, STEPPED), steps=500, finalists=2, work=3e6),
    "normal": Effort(USUAL, steps=750, finalists=4, work=2e7),
    "thorough": Effort((*USUAL, *LONGER), steps=900, finalists=8, work=1e8),
}
USUAL_ROWS = 10_000
"""Beyond this, batches grow and epochs shrink. Below it, the limit on work shrinks no further."""
MIN_BATCHES, MIN_BATCH, MAX_EPOCHS, MIN_EPOCHS = 8, 8, 150, 4
MAX_RAMPS = 3_000
"""Over all the inputs of a network."""
MAX_WEIGHTS = 6_000_000
"""Over one fold's networks."""


def portfolio(fold: Fold, effort: Effort, seed: int) -> list[Recipe]:
    rows, trials, weights = len(fold.rows), list[Trial](), 0
    most_ramps = MAX_RAMPS // max(1, int(graded(sample_of(fold.data, fold.rows)).sum()))
    for recipe in effort.recipes:
        recipe = _sized(replace(recipe, seed=seed), rows, effort.steps)
        trial = fold.trial(_suited(recipe, fold, most_ramps))
        weights += trial.architecture.weight_count
        if trials and weights > MAX_WEIGHTS:
            break
        trials.append(trial)
    allowed = effort.work * max(rows, USUAL_ROWS) * _epoch_share(rows)
    share = min(1, allowed / sum(trial.cost for trial in trials))
    recipes = (trial.recipe for trial in trials)
    shortened = (replace(one, epochs=max(MIN_EPOCHS, round(share * one.epochs))) for one in recipes)
    return list(dict.fromkeys(shortened))


def _sized(recipe: Recipe, rows: int, steps: int) -> Recipe:
    """For so many rows, taking at least so many steps if that is not too many epochs."""
    largest = round(recipe.batch_size * max(1, rows / USUAL_ROWS) ** 0.5 / 32) * 32
    batch_size = min(largest, max(MIN_BATCH, rows // MIN_BATCHES))
    enough = min(MAX_EPOCHS, steps // -(-rows // batch_size))
    epochs = max(round(recipe.epochs * _epoch_share(rows)), enough)
    return replace(recipe, batch_size=batch_size, epochs=epochs)


def on_fewer_rows(recipe: Recipe, rows: int, fewer: int) -> Recipe:
    """With smaller batches, so that a learning curve shows the want of rows and not of steps."""
    batch_size = round(recipe.batch_size * (fewer / rows) ** 0.5)
    return replace(recipe, batch_size=max(MIN_BATCH, batch_size))


def _epoch_share(rows: int) -> float:
    return float(min(1, USUAL_ROWS / rows) ** 0.3)


def _suited(recipe: Recipe, fold: Fold, most_ramps: int) -> Recipe:
    """Without an output that the target rules out, or more ramps than a wide table repays."""
    data = fold.data
    if data.classes or data.labels.min() < 0 or not data.labels[fold.rows].any():
        recipe = replace(recipe, output="auto")
    return replace(recipe, ramps=min(recipe.ramps, most_ramps if most_ramps > 2 else 0))
