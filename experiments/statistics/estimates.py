"""Values with their intervals, and the distributions that these come from."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# scipy.stats would add half a second to every report.
from scipy.special import bdtr, ndtri, stdtr, stdtrit

from ...core.dataset import Floats

ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))
NEGLIGIBLE = 1e-12
"""A share of a value that is no more than rounding."""


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Difference(Estimate):
    """First minus second, with the p-value of there being no difference."""

    p: float = 1.0
    higher_is_better: bool = False

    @property
    def gain(self) -> float:
        """By how much the first is ahead."""
        return self.value if self.higher_is_better else -self.value


def spread(values: ArrayLike) -> float:
    """The sample standard deviation; NaN for fewer than two values."""
    return float(np.std(np.asarray(values), ddof=1)) if np.size(values) > 1 else math.nan


def totals(values: ArrayLike, groups: ArrayLike | None) -> Floats:
    """The sum of each group's values. Without groups, each row is one."""
    floats = np.asarray(values, dtype=float)
    if groups is None:
        return floats
    numbers = np.asarray(groups)
    if not (numbers.dtype.kind == "i" and np.all((numbers >= 0) & (numbers < 4 * len(numbers)))):
        numbers = np.unique(numbers, return_inverse=True)[1]  # Sorting costs more than the rest.
    return np.bincount(numbers, floats)[np.bincount(numbers) > 0].astype(float)


def effective_count(sizes: Floats) -> float:
    """How many groups of one size would tell as much as groups of these sizes (Kish)."""
    return float(sizes.sum() ** 2 / np.square(sizes).sum())


def t_limit(freedom: float) -> float:
    """How many standard errors an interval reaches."""
    return float(stdtrit(freedom, 1 - ALPHA / 2))


def t_test(statistic: float, freedom: float) -> float:
    return 2 * float(stdtr(freedom, -abs(statistic)))


def sign_test(wins: int, losses: int) -> float:
    """The exact p-value of so uneven a split in tosses of a fair coin."""
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
