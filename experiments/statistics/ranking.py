"""How well scores put the positive rows above the others: the ROC curve and its area (AUC)."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from ...core.dataset import Floats
from .estimates import (
    NEGLIGIBLE,
    Difference,
    Estimate,
    effective_count,
    sign_test,
    t_limit,
    t_test,
    totals,
)
from .proportions import wilson

Mask = NDArray[np.bool_]
UNIFORM_VARIANCE = 1 / 12


@dataclass(frozen=True, eq=False)
class Roc:
    """A ROC curve. Point i calls a row positive when its score is at least `thresholds[i]`."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    thresholds: Floats
    auc: Estimate


def roc(positive: ArrayLike, scores: ArrayLike, groups: ArrayLike | None = None) -> Roc | None:
    """The curve from (0, 0) to (1, 1), tied scores making one step; None without both classes."""
    mask, values = np.asarray(positive, dtype=bool), np.asarray(scores, dtype=float)
    if mask.all() or not mask.any():
        return None
    thresholds = np.append(np.inf, np.unique(values)[::-1])
    false_rate, true_rate = (
        1 - np.searchsorted(np.sort(side), thresholds) / len(side)
        for side in (values[~mask], values[mask])
    )
    return Roc(false_rate, true_rate, thresholds, auc(mask, values, groups))


def auc(positive: ArrayLike, scores: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """The area under the ROC curve, with DeLong's interval on the logit scale."""
    masks = _both_sides([np.asarray(positive, dtype=bool)])
    return _delong(((mask, _placements(mask, scores)) for mask in masks), groups).interval()


def compare_auc(
    positive: ArrayLike, first: ArrayLike, second: ArrayLike, groups: ArrayLike | None = None
) -> Difference:
    """DeLong's paired test of two classifiers' scores on the same rows."""
    masks = _both_sides([np.asarray(positive, dtype=bool)])
    gaps = ((mask, _placements(mask, first) - _placements(mask, second)) for mask in masks)
    return _delong(gaps, groups).difference()


def mean_auc(labels: ArrayLike, probabilities: Floats, groups: ArrayLike | None = None) -> Estimate:
    """The mean AUC of each class against the rest, over the classes that have rows and outputs."""
    classes = _classes(labels, probabilities.shape[1])
    placed = ((mask, _placements(mask, probabilities[:, one])) for one, mask in classes)
    return _delong(placed, groups).interval()


def compare_mean_auc(
    labels: ArrayLike, first: Floats, second: Floats, groups: ArrayLike | None = None
) -> Difference:
    gaps = (
        (mask, _placements(mask, first[:, one]) - _placements(mask, second[:, one]))
        for one, mask in _classes(labels, first.shape[1])
    )
    return _delong(gaps, groups).difference()


def _both_sides(masks: Iterable[Mask]) -> list[Mask]:
    return [mask for mask in masks if mask.any() and not mask.all()]


def _classes(labels: ArrayLike, count: int) -> Iterator[tuple[int, Mask]]:
    for one in range(count):
        yield from ((one, mask) for mask in _both_sides([np.asarray(labels) == one]))


def _placements(mask: Mask, scores: ArrayLike) -> Floats:
    """For each row, the share of its pairs with the other class that are ranked right.

    A tie counts as half. Only the positive rows are sorted, since of many classes each has few.
    """
    values = np.asarray(scores, dtype=float)
    ranked, negatives = np.sort(values[mask]), values[~mask]
    below, up_to = (np.searchsorted(ranked, negatives, side) for side in ("left", "right"))
    twice_beaten = np.cumsum(np.bincount(np.append(below, up_to), minlength=len(ranked)))
    placements = np.empty_like(values)
    placements[mask] = twice_beaten[np.searchsorted(ranked, values[mask])] / (2 * len(negatives))
    placements[~mask] = 1 - (below + up_to) / (2 * len(ranked))
    return placements


@dataclass(frozen=True)
class _Area:
    """A mean placement. `pairs` counts the groups of the rarer side: the least it can be worth."""

    value: float
    pairs: float = 0.0
    error: float = math.nan
    freedom: float = math.nan

    def interval(self) -> Estimate:
        """A perfect ranking shows no spread, so it gets the interval of so many single pairs."""
        if math.isnan(self.error) or not 0 < self.value < 1:
            widest = wilson(self.value * self.pairs, self.pairs)
            return Estimate(self.value, widest.low, widest.high)
        reach = t_limit(self.freedom) * self.error / (self.value * (1 - self.value))
        low, high = expit(logit(self.value) + np.array([-reach, reach]))
        return Estimate(self.value, float(low), float(high))

    def difference(self) -> Difference:
        gap = self.value
        if math.isnan(self.error):
            # A perfect ranking against constant scores has no spread, but wins every pair.
            p = sign_test(round(self.pairs), 0) if abs(gap) >= 0.5 else 1.0
            return Difference(gap, p=p, higher_is_better=True)
        reach, p = t_limit(self.freedom) * self.error, t_test(gap / self.error, self.freedom)
        return Difference(gap, max(-1.0, gap - reach), min(1.0, gap + reach), p, True)


def _delong(classes: Iterable[tuple[Mask, Floats]], groups: ArrayLike | None) -> _Area:
    """The mean placement over classes, with Obuchowski's standard error for groups (1997).

    A side that lies in one group shows no spread, and is given that of a random ranking.
    """
    values, pairs, variances, freedoms = [], [], [], []
    influence, lone = np.zeros(1), 0
    for mask, placements in classes:
        values.append(float(placements[mask].mean()))
        shares = [totals(side, groups) / side.sum() for side in (mask, ~mask)]
        pairs.append(min(map(effective_count, shares)))
        for side, share in zip((mask, ~mask), shares, strict=True):
            if share.max() == 1:
                lone += 1
                continue
            part = totals((placements - values[-1]) * side, groups) / side.sum()
            part /= np.sqrt(1 - share)
            influence = influence + part
            variances.append(float(np.square(part).sum()))
            freedoms.append(effective_count(share) - 1)
    if not values:
        return _Area(math.nan)
    # Among several classes, each row of a pair has been counted once.
    value, worth = float(np.mean(values)), sum(pairs) / min(2, len(pairs))
    error = math.sqrt(np.square(influence).sum() + lone * UNIFORM_VARIANCE) / len(values)
    if lone >= len(values) or min(error, math.sqrt(sum(variances))) < NEGLIGIBLE:
        return _Area(value, worth)
    welch = sum(variances) ** 2 / float(np.sum(np.square(variances) / freedoms))
    return _Area(value, worth, error, max(1.0, min(welch, len(influence) - 1)))
