"""Rows that are all but copies: oversampled with a little noise, or repeated measurements."""

import numpy as np

from ...core.dataset import Floats, Integers
from .likeness import Profile, components, some

FEWEST_ROWS, FEWEST_MEASUREMENTS = 60, 4
DIMENSIONS = 16
PROBES, LARGEST = 200, 30
GAP = 3
"""A clump ends where the next row is this many times as far. Two rows need its square."""
CLUMPED = 0.3
"""The share of the rows in clumps. Chance stays below it even for rows that lie along a line."""


def find_clumps(profile: Profile, classes: int, random: np.random.Generator) -> Integers | None:
    """Group numbers for distinct rows, if many lie in small, tight clumps other than classes."""
    count = len(profile.values)
    # Values that many rows share, such as zeros, make gaps of their own.
    shown = profile.values[:: 1 + count // 2_000]
    varied = [np.unique(one, return_counts=True)[1].max() < len(one) / 8 for one in shown.T]
    if count < FEWEST_ROWS or np.sum(varied & ~profile.nominal) < FEWEST_MEASUREMENTS:
        return None
    points = _points(profile, random)
    squares, most = np.square(points).sum(axis=1), min(LARGEST, count // 20)
    nearest = np.array(
        [
            np.sort(np.partition(squares - 2 * points @ points[row], most + 1)[: most + 2])[1:]
            + squares[row]
            for row in some(np.arange(count), random, PROBES)
        ]
    )
    distances = np.sqrt(nearest.clip(1e-12))
    gaps = distances[:, 1:] / distances[:, :-1]
    ends = gaps >= GAP
    # Chance gives no such gap in four dimensions or more, where the first two are about as far.
    if np.median(distances[:, -1] / distances[:, most // 2]) > 1.25:
        ends[:, 0] = gaps[:, 0] >= GAP**2
    clumped = np.flatnonzero(ends.any(axis=1))
    if len(clumped) < CLUMPED * len(distances):
        return None
    last = most - 1 - ends[clumped, ::-1].argmax(axis=1)
    inside, outside = (np.median(distances[clumped, place]) for place in (last, last + 1))
    groups = _linked(points, (2 * inside + outside) / 3)
    sizes = np.bincount(groups)
    return groups if len(sizes) >= max(20, 3 * classes) and sizes.max() <= count / 10 else None


def _points(profile: Profile, random: np.random.Generator) -> Floats:
    """Rows in few dimensions, at about their true distances."""
    numbers = profile.values[:, ~profile.nominal]
    axes = np.linalg.qr(random.normal(size=(max(numbers.shape[1], DIMENSIONS), DIMENSIONS)))[0]
    points = numbers @ axes[: numbers.shape[1]]
    scale = 1 / 3 / np.sqrt(2 * len(axes))
    for codes in profile.values[:, profile.nominal].T.astype(int):
        points += random.normal(0, scale, (codes.max() + 2, DIMENSIONS))[codes]
    return np.asarray(points)


def _linked(points: Floats, radius: float) -> Integers:
    from scipy.spatial import KDTree

    # A rough search is many times as quick, and a clump needs few of its links.
    others = KDTree(points).query(points, 6, eps=3, distance_upper_bound=radius)[1]
    rows, places = np.nonzero(others < len(points))
    return components(rows, others[rows, places], len(points))
