"""How a column of categories becomes inputs."""

from dataclasses import dataclass

import numpy as np

from ..columns import Column
from ..dataset import Floats

FEW_CATEGORIES = 32
"""Up to this many, even a rare category costs too little to be worth pooling."""
FEWEST_ROWS = 3
LEAST_SHARE = 0.001


@dataclass(frozen=True)
class Indicators:
    """One input per category: 1 for the row's own and, in a thermometer, for all smaller ones.

    If `pooled`, one more input stands for every other category; otherwise those give all zeros.
    `missing` is the input that a missing value sets, which is None if training saw none.
    """

    categories: tuple[str, ...]
    pooled: bool
    missing: int | None
    thermometer: bool

    def __post_init__(self) -> None:
        if not 0 <= (self.missing or 0) <= len(self.categories) + self.pooled:
            raise ValueError("the input for missing values is out of range")
        if self.thermometer and _levels(self.categories) is None:
            raise ValueError("a thermometer needs numbers")

    @classmethod
    def fit(cls, column: Column, thermometer: bool, most: int | None) -> "Indicators":
        """With `most`, rare categories are pooled, and no more than that many stand alone."""
        known = categories = column.categories or ()
        thermometer = thermometer and _levels(known) is not None
        if most and len(known) > FEW_CATEGORIES and not thermometer:
            counts = column.counts
            commonest = np.argsort(-counts, kind="stable")[:most]
            enough = max(FEWEST_ROWS, LEAST_SHARE * len(column.values))
            categories = tuple(known[code] for code in sorted(commonest) if counts[code] >= enough)
        pooled = len(categories) < len(known)
        missing = len(categories) + pooled if column.missing.any() else None
        return cls(categories, pooled, missing, thermometer)

    @property
    def width(self) -> int:
        named = len(self.categories) + self.pooled
        return named + (self.missing == named)

    def write(self, column: Column, out: Floats) -> None:
        """Fill `out`, which is (rows, width) and zero."""
        count, nothing = len(self.categories), -1
        own = {category: place for place, category in enumerate(self.categories)}
        other = count if self.pooled else nothing
        places = [own.get(category, other) for category in column.categories or ()]
        places.append(nothing if self.missing is None else self.missing)
        inputs = np.array(places)[column.values]
        rows = np.flatnonzero(inputs != nothing)
        out[rows, inputs[rows]] = 1
        if self.thermometer and (levels := _levels(self.categories)) is not None:
            rows = rows[inputs[rows] < count]
            out[rows, :count] = levels <= levels[inputs[rows], None]


def _levels(categories: tuple[str, ...]) -> Floats | None:
    """The categories as numbers, if they all are."""
    try:
        levels = np.array([float(category) for category in categories])
    except ValueError:
        return None
    return levels if np.isfinite(levels).all() else None
