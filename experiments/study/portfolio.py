"""The unlike recipes that a study tries by default, sized to the table and the effort.

Work is counted in multiplications and never in seconds, so that every machine chooses alike.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...core.recipe import Recipe
from .folds import Fold

BASE = Recipe(
    optimiser="adamw",
    schedule="one-cycle",
    shuffle="epoch",
    init="zero-output",
    scaling="robust",
    activation="relu",
    batch_size=128,
    weight_decay=0.1,
    dropout=0.1,
)
RECIPES: list[dict[str, Any]] = [
    {"hidden": (64, 64), "ramps": 32, "l1": 0.15, "rate": 0.004, "epochs": 40},
    {
        "hidden": (128, 128, 128),
        "activation": "silu",
        "gate": 6,
        "l1": 0.02,
        "rate": 0.006,
        "epochs": 60,
    },
    {
        "hidden": (128, 128),
        "ramps": 16,
        "gate": 6,
        "l1": 0.05,
        "rate": 0.002,
        "weight_decay": 0.3,
        "epochs": 30,
    },
]


def portfolio(folds: Sequence[Fold], effort: str, seed: int) -> list[Recipe]:
    chosen = RECIPES[:1] if effort == "quick" else RECIPES
    return [sized(replace(BASE, seed=seed, **one), len(folds[0].rows)) for one in chosen]


def sized(recipe: Recipe, rows: int) -> Recipe:
    batch_size = min(recipe.batch_size, max(8, rows // 8))
    steps = -(-rows // batch_size)
    return replace(recipe, batch_size=batch_size, epochs=max(recipe.epochs, min(150, 800 // steps)))
