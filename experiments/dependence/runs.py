"""Neighbouring rows that are far more alike than other rows: visits in a row, or a time series.

Sorting a file also makes neighbours alike, but only in the sorted columns and in what follows from
them. So those columns are set aside, and a neighbour must be closer than a row with a like target,
and closer than a row some way further on.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.table import Column
from .likeness import SURE, Likeness, Mask, Profile, levels_of, likeness, matches, some
from .trial import flatters

FEWEST_ROWS = 40
STRETCHES = 20
"""A series is cut into no fewer than this, and "some way further on" is one of them."""
PIECES = 5
FAR_MORE_ALIKE, UNMISTAKABLE = 0.4, 0.7
"""Leads, as `Likeness` defines them."""
LONGEST_STEP = 24
"""Where several sensors take turns, a row's true neighbour is this many rows on at most."""


@dataclass(frozen=True, eq=False)
class Runs:
    """If the series `drifts`, even rows far apart have alike targets."""

    groups: Integers
    drifts: bool


def find_runs(
    profile: Profile, labels: Column, clock: bool, shuffled: bool, random: np.random.Generator
) -> Runs | None:
    """`clock` says that the rows are in the order of a column of times.

    If the file had them `shuffled`, its maker saw no series in them, which takes more to overrule.
    """
    count, target = len(labels.values), Profile.of([labels])
    if count < FEWEST_ROWS:
        return None
    keys, blocks = _sort_keys(profile)
    strangers = matches(blocks * count + levels_of(labels), random)
    if not labels.categories:  # Rows with the very same measurement may be of one run.
        strangers = np.where(labels.values[strangers] == labels.values, np.arange(count), strangers)
    stretch = max(count // STRETCHES, FEWEST_ROWS // 4)
    rows = some(np.arange(count - stretch), random)
    anyone = random.integers(count, size=len(rows))
    inputs = profile.only(~keys)

    for step in range(1, min(LONGEST_STEP, stretch // 4) + 1):
        if not _closer(target, rows, rows + step, anyone, 0.5 if shuffled else 0.9):
            continue
        # A mere trend makes neighbours' targets alike too, but no more than those further on.
        further = _closer(target, rows, rows + step, rows + stretch, 0.9)
        if not (further or _closer(target, rows, rows + step, anyone, 0.2)):
            continue
        found = _least_likeness(inputs, rows, step, [rows + stretch, strangers[rows + step]])
        if found.lead >= FAR_MORE_ALIKE and _can_tell_runs(inputs, found, rows):
            alike = inputs.only(found.columns)
        elif clock and step == 1 and _closer(target, rows, rows + 1, rows + stretch, 0.6):
            alike = target  # The clock alone leads a model to a row's neighbours.
        else:
            continue
        usual = float(alike.gaps(rows, anyone).mean())
        apart = min(usual, float(alike.gaps(rows, rows + stretch).mean()) * 1.2)
        starts = _jumps(alike, apart, random) if step == 1 and alike is not target else None
        drifts = starts is None and _closer(target, rows, rows + stretch, anyone, 0.7)
        many = starts is not None and starts.sum() >= STRETCHES
        plain = (many and found.lead >= UNMISTAKABLE) or (drifts and clock)
        if starts is None:
            starts = _within_classes(_stretches(alike, rows, step, usual), labels)
        groups = np.cumsum(starts, dtype=np.int64)
        # Many files have some order, by place or by day, which gives a model no help.
        return Runs(groups, drifts) if plain or flatters(profile, labels, groups, random) else None
    return None


def _least_likeness(inputs: Profile, rows: Integers, step: int, rivals: list[Integers]) -> Likeness:
    near = inputs.gaps(rows, rows + step)
    aparts = [np.abs(rival - rows) > step for rival in rivals]
    found = [
        likeness(near[apart], inputs.gaps(rows[apart], rival[apart]))
        for rival, apart in zip(rivals, aparts, strict=True)
        if apart.mean() > 0.1
    ]
    return min(found, key=lambda one: one.lead)


def _can_tell_runs(inputs: Profile, found: Likeness, rows: Integers) -> bool:
    """One column may just be nearly in order, and a few values, such as years, are categories."""
    kinds = np.unique(inputs.values[rows][:, found.columns], axis=0)
    return found.count >= min(2, len(inputs.names)) and len(kinds) >= STRETCHES * 3 / 4


def _closer(target: Profile, rows: Integers, near: Integers, far: Integers, ratio: float) -> bool:
    """Whether the targets of `near` surely differ from those of `rows` by this ratio or less."""
    first, second = target.gaps(rows, near), target.gaps(rows, far)
    gain = second - first
    sure = gain.sum() > SURE / 2 * np.sqrt(np.square(gain).sum())
    return bool(sure and first.sum() <= ratio * second.sum())


def _sort_keys(profile: Profile) -> tuple[Mask, Integers]:
    """The columns that the file is sorted by, and the large blocks that their values make."""
    steps = np.diff(profile.values, axis=0)
    rises, falls = steps > 0, steps < 0
    keys, tied = np.zeros(len(profile.names), bool), np.ones(len(steps), bool)
    blocks = np.zeros(len(steps) + 1, int)
    while tied.mean() >= 0.4:
        up, down = rises[tied].sum(axis=0), falls[tied].sum(axis=0)
        ordered = np.minimum(up, down) == 0
        within = np.cumsum(np.append(0, ~tied))
        for place in np.flatnonzero(profile.nominal & ~ordered & (up + down < tied.sum() * 0.8)):
            codes = within * len(within) + profile.values[:, place].astype(int)
            ordered[place] = len(np.unique(codes)) == 1 + np.count_nonzero(np.diff(codes))
        usable = np.flatnonzero(ordered & (up + down > 0))
        if not len(usable):
            break
        key = usable[(up + down)[usable].argmin()]
        keys[key], tied = True, tied & (steps[:, key] == 0)
        if profile.nominal[key] or (~tied).sum() < STRETCHES:
            blocks = np.cumsum(np.append(0, ~tied))
    return keys, blocks


def _distances(alike: Profile, first: Integers, lag: int) -> Floats:
    pieces = np.array_split(first, 1 + len(first) // 10_000)
    return np.concatenate([alike.gaps(piece, piece + lag).mean(axis=1) for piece in pieces])


def _jumps(alike: Profile, usual: float, random: np.random.Generator) -> Mask | None:
    """Where runs start, if neighbours are either close or as far apart as any two rows."""
    count = len(alike.values)
    jumps = _distances(alike, np.arange(count - 1), 1)
    limit = (np.quantile(jumps, 0.25) + usual) / 2
    for _ in range(10):  # Two means, with the limit nearer the lower, where the spread is less.
        if not 0 < (jumps > limit).sum() < len(jumps):
            return None
        limit = 0.6 * jumps[jumps <= limit].mean() + 0.4 * jumps[jumps > limit].mean()
    cuts = np.argsort(-jumps, kind="stable")[: np.sum(jumps > limit)]
    # The rows just outside a jump played no part in choosing it. Noise would leave them alike.
    inside = jumps[jumps <= limit].mean()
    if inside > 0.4 * usual:
        return None
    across = (_distances(alike, (cuts - 1).clip(0, count - 4), 3) - inside) / (usual - inside)
    sure = 1 + np.cumsum(across - 0.5).argmax()
    sure -= sure // 8  # A false cut leaks, and a missed one only joins two runs.
    starts = np.isin(np.arange(count) - 1, cuts[:sure])
    if sure < STRETCHES / 2 - 1 or np.bincount(np.cumsum(starts)).max() > count / 5:
        return None
    # Nor may nearby runs be alike, as one week's working days are like the next's.
    runs, first = np.cumsum(starts), some(np.arange(count), random)
    second = (first + random.integers(1, 2 + 2 * count // sure, len(first))).clip(0, count - 1)
    nearby = alike.gaps(first, second)[runs[first] != runs[second]].mean()
    return starts if min(across[:sure].mean(), nearby / usual) >= 0.8 else None


def _stretches(alike: Profile, rows: Integers, step: int, usual: float) -> Mask:
    """Starts of stretches so long that few of their rows have a neighbour's help from outside."""
    count, longest = len(alike.values), len(alike.values) // STRETCHES
    halfway, reach = (_distances(alike, rows, step).mean() + usual) / 2, step
    while 2 * reach < longest and _distances(alike, rows, reach).mean() < halfway:
        reach *= 2
    length = max(min(20 * reach, longest), 4)
    jumps = _distances(alike, np.arange(count - step), step)
    starts = np.zeros(count, bool)
    for middle in range(length, count - length // 2 - step, length):
        first = middle - length // 3
        starts[first + jumps[first : middle + length // 3].argmax() + 1] = True
    return starts


def _within_classes(starts: Mask, labels: Column) -> Mask:
    """Where each class is one recording, it needs stretches of its own on both sides of a split."""
    edges = np.flatnonzero(np.diff(labels.values)) + 1
    if not labels.categories or len(edges) >= len(np.unique(labels.values)):
        return starts
    starts = starts.copy()
    for first, end in pairwise([0, *edges, len(starts)]):
        if starts[first:end].sum() < PIECES:
            starts[first:end] = False
            starts[np.linspace(first, end, PIECES, endpoint=False).astype(int)] = True
    starts[0] = False
    return starts
