"""Shares of rows, such as an error rate or a recall."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .estimates import Difference, Estimate, Z, effective_count, sign_test, t_limit, totals
from .means import compare_means

DOUBT = 0.1
"""The weight of an imagined group whose rows all go one way. Few groups may hide such a one."""


@dataclass(frozen=True)
class Disagreement:
    """How many rows only the first, and only the second, of two classifiers got right."""

    only_first: int
    only_second: int
    p: float


def wilson(count: float, total: float) -> Estimate:
    """The proportion count / total of independent rows, with Wilson's score interval."""
    if total == 0:
        return Estimate(math.nan)
    centre = (count + Z**2 / 2) / (total + Z**2)
    reach = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    low, high = 0.0 if count == 0 else centre - reach, 1.0 if count == total else centre + reach
    return Estimate(count / total, low, high)


def proportion(hits: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """The share of rows that are true.

    The interval is Wilson's, for as many independent rows as the groups are worth (Korn and
    Graubard, 1998): from one for each group, if its rows go together, up to all of them.
    """
    counts, sizes = totals(hits, groups), totals(np.ones(np.shape(hits)), groups)
    rows = float(sizes.sum())
    if len(sizes) == rows:
        return wilson(float(counts.sum()), rows)
    share, fewest = float(counts.sum()) / rows, effective_count(sizes)
    worth = fewest
    if len(sizes) > 1:
        size = rows / fewest
        scatter = np.sum(np.square(counts - share * sizes) / (1 - sizes / rows)) + DOUBT * size**2
        inflation = float(scatter) / (rows * share * (1 - share) + DOUBT * size)
        worth = max(fewest, rows / max(1.0, inflation * (t_limit(len(sizes) - 1) / Z) ** 2))
    limits = wilson(share * worth, worth)
    return Estimate(share, limits.low, limits.high)


def compare_errors(
    first_wrong: ArrayLike, second_wrong: ArrayLike, groups: ArrayLike | None = None
) -> Difference:
    """The gap between two classifiers' error rates on the same rows.

    Independent rows get McNemar's exact test, and the interval of Bonett and Price (2012).
    """
    first, second = np.asarray(first_wrong, dtype=bool), np.asarray(second_wrong, dtype=bool)
    rows = len(first)
    if not rows or len(totals(first, groups)) < rows:
        return compare_means(first, second, groups)
    losses, wins = int(np.sum(first & ~second)), int(np.sum(second & ~first))
    centre, disagreeing = (losses - wins) / (rows + 2), (losses + wins + 2) / (rows + 2)
    reach = Z * math.sqrt((disagreeing - centre**2) / (rows + 2))
    low, high = max(-1.0, centre - reach), min(1.0, centre + reach)
    return Difference((losses - wins) / rows, low, high, sign_test(wins, losses))


def mcnemar(
    first_right: ArrayLike, second_right: ArrayLike, groups: ArrayLike | None = None
) -> Disagreement:
    """The counts behind `compare_errors`, given whether each classifier got each row right."""
    first, second = np.asarray(first_right, dtype=bool), np.asarray(second_right, dtype=bool)
    p = compare_errors(~first, ~second, groups).p
    return Disagreement(int(np.sum(first & ~second)), int(np.sum(second & ~first)), p)
