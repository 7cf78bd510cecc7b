"""The recipes that a sweep may try, and the work that it may spend. Both follow the table.

Work is counted in multiplications and never in seconds, so that every machine chooses alike.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...core.recipe import Recipe
from ..plan import Plan
from .folds import Fold, Point

BASE = Recipe(
    hidden=(128,),
    rate=0.03,
    epochs=30,
    batch_size=32,
    activation="relu",
    init="scaled",
    shuffle="epoch",
    momentum=0.9,
    weight_decay=0.001,
    schedule="one-cycle",
)
DEFAULT_SWEEP: dict[str, tuple[Any, ...]] = {
    # In the order of the search: the two that make runs longer come last.
    "rate": (0.003, 0.01, 0.03, 0.1),
    "weight_decay": (0.0, 0.0001, 0.001, 0.01, 0.03),
    "hidden": ((), (32,), (128,), (128, 128), (256, 256)),
    "epochs": (10, 30, 60, 120),
}
MIN_BATCH, MIN_BATCHES_PER_EPOCH = 4, 12

WORK_PER_ROW = {"quick": 30_000_000, "normal": 100_000_000, "thorough": 500_000_000}
MIN_BUDGET_ROWS = 1_000
"""Smaller tables get the budget of this one."""
MAX_SHARE_OF_BUDGET = 0.1
"""What one default candidate may cost."""


@dataclass(frozen=True, eq=False)
class Space:
    """Every candidate is `base` with the `fixed` settings and one point of `swept` applied."""

    base: Recipe
    fixed: Point
    swept: Mapping[str, tuple[Any, ...]]
    budget: float = 0.0

    def recipe(self, point: Point) -> Recipe:
        return replace(self.base, **self.fixed, **point)

    @property
    def start(self) -> Point:
        """The base recipe's values where they are on offer, and otherwise the middle ones."""
        return {
            name: usual if (usual := getattr(self.base, name)) in values else _middle(values)
            for name, values in self.swept.items()
        }


def make_space(plan: Plan, folds: Sequence[Fold]) -> Space:
    batch_size = len(folds[0].rows) // MIN_BATCHES_PER_EPOCH
    base = replace(BASE, batch_size=min(max(batch_size, MIN_BATCH), BASE.batch_size))
    base = replace(base, seed=plan.seed)
    budget = WORK_PER_ROW[plan.effort] * max(MIN_BUDGET_ROWS, len(folds[0].data))
    settings = {**_affordable_defaults(base, folds, budget), **plan.settings}
    fixed = {name: values[0] for name, values in settings.items() if len(values) == 1}
    swept = {name: _sorted(values) for name, values in settings.items() if len(values) > 1}
    return Space(base, fixed, swept, budget)


def _affordable_defaults(
    base: Recipe, folds: Sequence[Fold], budget: float
) -> dict[str, tuple[Any, ...]]:
    """The default sweep without the sizes, and then the lengths, that would cost too much."""

    def cost(recipe: Recipe) -> float:
        return folds[0].trial(recipe).cost

    def affordable(name: str, around: Recipe) -> tuple[Any, ...]:
        limit = MAX_SHARE_OF_BUDGET * budget / len(folds)
        first, second, *rest = DEFAULT_SWEEP[name]
        kept = (value for value in rest if cost(replace(around, **{name: value})) <= limit)
        return (first, second, *kept)

    hidden = affordable("hidden", base)
    epochs = affordable("epochs", replace(base, hidden=hidden[-2]))
    return DEFAULT_SWEEP | {"hidden": hidden, "epochs": epochs}


def _sorted(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Numbers go in rising order, for the plots' sake. Layer sizes and names stay as given."""
    return tuple(sorted(values)) if isinstance(values[0], int | float) else values


def _middle(values: Sequence[Any]) -> Any:
    return values[(len(values) - 1) // 2]
