"""Every setting that the hw5 study tries."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...core.recipe import Recipe

HW5 = Recipe(hidden=(256,), rate=1.0, epochs=30, batch_size=10, shuffle="epoch")
BASE = replace(HW5, hidden=(128,), rate=0.3, epochs=10, output="softmax")
DENSE = replace(
    BASE,
    activation="relu",
    momentum=0.9,
    schedule="one-cycle",
    hidden=(800,),
    rate=0.2,
    epochs=40,
    batch_size=128,
    weight_decay=2e-5,
    affine=0.12,
    elastic=0.5,
)


@dataclass(frozen=True)
class Settings:
    """`base` holds the reasonable values that each sweep changes one of.

    The joint search crosses `grid_rates` with `grid_batches`, then crosses the `finalists` best
    pairs with `final_layers` and `final_epochs`.
    """

    seeds: int = 3
    base: Recipe = BASE
    rates: tuple[float, ...] = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)
    batches: tuple[int, ...] = (1, 4, 10, 32, 128, 512)
    depths: tuple[int, ...] = (0, 1, 2, 3)
    widths: tuple[int, ...] = (32, 64, 128, 256)
    epochs: tuple[int, ...] = (1, 2, 5, 10, 20, 50)
    grid_rates: tuple[float, ...] = (0.1, 0.3, 1, 3)
    grid_batches: tuple[int, ...] = (1, 4, 10, 32)
    finalists: int = 2
    final_layers: tuple[tuple[int, ...], ...] = ((128,), (256,), (256, 128))
    final_epochs: tuple[int, ...] = (10, 20, 30)
    dense: Recipe = DENSE
    committee_seconds: float = 640
    """The committee's work, in seconds of one reference core. It is counted and never timed."""
    most_rows: int | None = None
    """Set only in a quick study, which trains on a sample."""

    @property
    def sweeps(self) -> Mapping[str, Mapping[Any, Recipe]]:
        """For each swept setting, the recipe that stands for each of its values."""
        base = self.base
        return {
            "rate": {rate: replace(base, rate=rate) for rate in self.rates},
            "batch_size": {size: replace(base, batch_size=size) for size in self.batches},
            "layers": {depth: replace(base, hidden=base.hidden * depth) for depth in self.depths},
            "units": {width: replace(base, hidden=(width,)) for width in self.widths},
            "output": {kind: replace(base, output=kind) for kind in ("softmax", "sigmoid-softmax")},
        }

    @property
    def grid(self) -> list[Recipe]:
        return [
            replace(self.base, rate=rate, batch_size=size)
            for size in self.grid_batches
            for rate in self.grid_rates
        ]


FULL = Settings()
QUICK = Settings(
    base=replace(BASE, epochs=2),
    epochs=(1, 2, 5),
    final_epochs=(2, 5),
    dense=replace(FULL.dense, epochs=4),
    committee_seconds=4,
    most_rows=3000,
)
