"""How a column of dates or times becomes inputs: its trend, and the cycles that vary."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..columns import DAY, Column
from ..dataset import Floats
from .numbers import Robust


def _month(seconds: Floats) -> Floats:
    months = seconds.astype(np.int64).astype("datetime64[s]").astype("datetime64[M]")
    return months.astype(np.int64) % 12 / 12


CYCLES: dict[str, Callable[[Floats], Floats]] = {
    "month": _month,
    "weekday": lambda seconds: seconds // DAY % 7 / 7,
    "hour": lambda seconds: seconds % DAY / DAY,
}
"""Each gives the share of its cycle that has passed."""


@dataclass(frozen=True)
class Calendar(Robust):
    """The inputs of a number, and then a sine and a cosine for each of `cycles`."""

    cycles: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not set(self.cycles) <= set(CYCLES):
            raise ValueError("unknown cycle")

    @classmethod
    def fit(cls, column: Column) -> "Calendar":
        trend, present = Robust.fit(column), column.values[~column.missing]
        cycles = [name for name, phase in CYCLES.items() if np.diff(phase(present)).any()]
        return cls(trend.centre, trend.scale, trend.flagged, tuple(cycles))

    @property
    def width(self) -> int:
        return super().width + 2 * len(self.cycles)

    def write(self, column: Column, out: Floats) -> None:
        super().write(column, out)
        rows = np.flatnonzero(~column.missing)
        for index, name in enumerate(self.cycles):
            angles = 2 * np.pi * CYCLES[name](column.values[rows])
            first = super().width + 2 * index
            out[rows, first], out[rows, first + 1] = np.sin(angles), np.cos(angles)
