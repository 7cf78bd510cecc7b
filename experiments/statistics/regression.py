"""Scores of predicted values against actual ones. Each argument has one value for each row."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ...core.dataset import Floats
from .estimates import Difference, Estimate
from .means import compare_means, mean_loss, ratio


def rmse(actual: ArrayLike, predicted: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    unit, (misses,) = _misses(actual, predicted)
    square = mean_loss(misses**2, groups)
    return Estimate(*(unit * math.sqrt(one) for one in (square.value, square.low, square.high)))


def mae(actual: ArrayLike, predicted: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    return mean_loss(np.abs(np.subtract(predicted, actual, dtype=float)), groups)


def r2(actual: ArrayLike, predicted: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """The share of the actual values' variance that is explained; NaN if they do not vary."""
    _, (misses, deviations) = _misses(actual, predicted, _centre(actual))
    left = ratio(misses**2, deviations**2, groups).positive_interval()
    return Estimate(1 - left.value, 1 - left.high, 1 - left.low)


def compare_rmse(
    actual: ArrayLike, first: ArrayLike, second: ArrayLike, groups: ArrayLike | None = None
) -> Difference:
    """The paired test of squared errors, restated by a - b = (a^2 - b^2) / (a + b)."""
    unit, (ours, theirs) = _misses(actual, first, second)
    gap = compare_means(ours**2, theirs**2, groups)
    scale = unit / (sum(math.sqrt(mean_loss(one**2).value) for one in (ours, theirs)) or 1)
    return replace(gap, value=gap.value * scale, low=gap.low * scale, high=gap.high * scale)


def _centre(actual: ArrayLike) -> float:
    """The mean, and exactly the value of rows that all have one value."""
    values = np.asarray(actual, dtype=float)
    return float(values[0] + np.mean(values - values[0])) if len(values) else math.nan


def _misses(actual: ArrayLike, *predictions: ArrayLike) -> tuple[float, list[Floats]]:
    """A unit in which no square overflows or vanishes, and each prediction's misses in it."""
    misses = [np.subtract(one, actual, dtype=float) for one in predictions]
    unit = max(float(np.abs(one).max(initial=0)) for one in misses) or 1.0
    return unit, [one / unit for one in misses]
