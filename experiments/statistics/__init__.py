"""Intervals and tests, which say how much of a result could be chance.

Intervals are at 95% and tests are two-sided. What the data cannot support is NaN for an estimate
or a limit, and 1 for a p-value.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

# scipy.stats would add half a second to every report.
from scipy.special import bdtr, ndtr, stdtr, stdtrit

from ...core.dataset import Floats

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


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


@dataclass(frozen=True)
class Disagreement:
    """How many rows only the first, and only the second, of two classifiers got right."""

    only_first: int
    only_second: int
    p: float


@dataclass(frozen=True, eq=False)
class Roc:
    """A ROC curve. Point i calls a row positive when its score is at least `thresholds[i]`."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    thresholds: Floats
    auc: Estimate


def spread(values: ArrayLike) -> float:
    """The sample standard deviation; NaN for fewer than two values."""
    return float(np.std(np.asarray(values), ddof=1)) if np.size(values) > 1 else math.nan


def wilson(count: int, total: int) -> Estimate:
    """The proportion count / total, with Wilson's score interval."""
    if total == 0:
        return Estimate(math.nan)
    centre = (count + Z**2 / 2) / (total + Z**2)
    reach = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return Estimate(count / total, max(0.0, centre - reach), min(1.0, centre + reach))


def sign_test(wins: int, losses: int) -> float:
    """The exact p-value of so uneven a split in tosses of a fair coin."""
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def mcnemar(first_right: ArrayLike, second_right: ArrayLike) -> Disagreement:
    """McNemar's exact test, given whether each classifier got each of the same rows right."""
    first, second = np.asarray(first_right, dtype=bool), np.asarray(second_right, dtype=bool)
    only_first, only_second = int(np.sum(first & ~second)), int(np.sum(second & ~first))
    return Disagreement(only_first, only_second, sign_test(only_first, only_second))


def compare_seeds(first: ArrayLike, second: ArrayLike) -> Difference:
    """The paired t-test on one measurement per seed. It sees seed noise, not test-set noise."""
    gaps = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    if len(gaps) < 2:
        return Difference(float(gaps[0]) if len(gaps) else math.nan)
    mean, freedom = float(gaps.mean()), len(gaps) - 1
    if np.allclose(gaps, mean, rtol=0, atol=1e-12):
        # Error rates are discrete, so a few equal gaps are no proof that the gap never varies.
        return Difference(mean, p=sign_test(int(np.count_nonzero(gaps)), 0))
    error = spread(gaps) / math.sqrt(len(gaps))
    reach = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    p = 2 * float(stdtr(freedom, -abs(mean) / error))
    return Difference(mean, mean - reach, mean + reach, p)


def holm(p_values: ArrayLike) -> list[float]:
    """Holm's adjusted p-values, in the order given, for a family of tests read together."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]


def roc(positive: ArrayLike, scores: ArrayLike) -> Roc | None:
    """The curve from (0, 0) to (1, 1), tied scores making one step; None without both classes."""
    positives, negatives = _split(positive, scores)
    if not (len(positives) and len(negatives)):
        return None
    thresholds = np.append(np.inf, np.unique(np.append(positives, negatives))[::-1])
    false_rate, true_rate = (
        1 - np.searchsorted(np.sort(group), thresholds) / len(group)
        for group in (negatives, positives)
    )
    return Roc(false_rate, true_rate, thresholds, auc(positive, scores))


def auc(positive: ArrayLike, scores: ArrayLike) -> Estimate:
    """The area under the ROC curve, with DeLong's interval."""
    value, error = _delong(*_placements(positive, scores))
    low, high = np.clip([value - Z * error, value + Z * error], 0, 1)
    return Estimate(value, float(low), float(high))


def compare_auc(positive: ArrayLike, first: ArrayLike, second: ArrayLike) -> Difference:
    """DeLong's paired test of two classifiers' scores on the same rows."""
    pairs = zip(_placements(positive, first), _placements(positive, second), strict=True)
    gap, error = _delong(*(ours - theirs for ours, theirs in pairs))
    if math.isnan(error):
        return Difference(gap)
    return Difference(gap, gap - Z * error, gap + Z * error, 2 * float(ndtr(-abs(gap) / error)))


def _split(positive: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    mask, values = np.asarray(positive, dtype=bool), np.asarray(scores, dtype=float)
    return values[mask], values[~mask]


def _placements(positive: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    """For each positive row, then each negative: the share of its pairs that are ranked right."""
    positives, negatives = _split(positive, scores)
    if not (len(positives) and len(negatives)):
        return np.empty(0), np.empty(0)
    return _share_below(positives, negatives), 1 - _share_below(negatives, positives)


def _share_below(values: Floats, others: Floats) -> Floats:
    """The share of `others` below each value, ties counting as half."""
    ranked = np.sort(others)
    twice = np.searchsorted(ranked, values, "left") + np.searchsorted(ranked, values, "right")
    return twice / (2 * len(others))


def _delong(positives: Floats, negatives: Floats) -> tuple[float, float]:
    """The mean placement and its standard error.

    Placements that never vary, as under a perfect ranking, give NaN and not a claim of certainty.
    """
    if not len(positives):
        return math.nan, math.nan
    error = math.sqrt(sum(spread(group) ** 2 / len(group) for group in (positives, negatives)))
    return float(positives.mean()), error if error > 1e-12 else math.nan
