"""Dividing rows: holding a share out, making folds, and drawing a sample.

Each row has a stratum, such as its class, and every part gets its share of each stratum. Rows with
one number in `groups` always stay together. With `times`, which may be any numbers that sort, parts
are stretches of time and strata play no part. Row numbers come back in rising order.
"""

import numpy as np

from .dataset import Floats, Integers
from .errors import NnetError


def hold_out(
    strata: Integers,
    share: float,
    seed: int,
    groups: Integers | None = None,
    times: Floats | None = None,
) -> tuple[Integers, Integers]:
    """Rows to train on and rows to hold out. With `times`, the latest are held out."""
    held = np.zeros(len(strata), bool)
    if share:
        random = np.random.RandomState([seed, 1])
        if times is not None:
            held = _stretches(_moments(times, groups, random), np.array([1 - share])) == 1
        elif groups is not None:
            held = _hold_groups(strata, share, numbered(groups), random)
        else:
            quota = np.floor(np.arange(len(strata) + 1) * share + 0.5)
            held[_by_stratum(strata, random)] = np.diff(quota) > 0
        if held.all() or not held.any():
            left_empty = "train on" if held.all() else "hold out"
            raise NnetError(f"holdout {share:g} of {len(strata)} rows leaves none to {left_empty}")
    return np.flatnonzero(~held), np.flatnonzero(held)


def make_folds(
    strata: Integers,
    count: int,
    seed: int,
    groups: Integers | None = None,
    times: Floats | None = None,
) -> list[Integers]:
    """Each fold's held-out rows. There are fewer than `count` if rows, groups or times run out."""
    random = np.random.RandomState([seed, 2])
    if times is not None:
        folds = _stretches(_moments(times, groups, random), np.arange(1, count) / count)
    elif groups is not None:
        folds = _deal_groups(strata, count, numbered(groups), random)
    else:
        # Dealing each stratum round like cards also copes with classes rarer than the folds.
        folds = np.empty(len(strata), int)
        folds[_by_stratum(strata, random)] = np.arange(len(strata)) % count
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds)]


def other_rows(rows: Integers, total: int) -> Integers:
    """The rows that a fold trains on, given those that it holds out."""
    return np.delete(np.arange(total), rows)


def sample(strata: Integers, count: int, seed: int) -> Integers:
    """`count` rows, or all if there are no more, with each stratum in proportion."""
    if count >= len(strata):
        return np.arange(len(strata))
    places = np.arange(count) * len(strata) // count
    return np.sort(_by_stratum(strata, np.random.RandomState([seed, 3]))[places])


def numbered(values: Integers | Floats) -> Integers:
    """Each value's place among the distinct values."""
    return np.unique(values, return_inverse=True)[1]


def _by_stratum(strata: Integers, random: np.random.RandomState) -> Integers:
    shuffled = random.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def _group_strata(strata: Integers, groups: Integers) -> Integers:
    """A group counts towards the stratum of which it holds the largest share."""
    strata = numbered(strata)
    totals = np.bincount(strata)
    pairs, counts = np.unique(groups * len(totals) + strata, return_counts=True)
    group, stratum = np.divmod(pairs, len(totals))
    order = np.lexsort((-counts / totals[stratum], group))
    return np.asarray(stratum[order][np.unique(group[order], return_index=True)[1]])


def _hold_groups(
    strata: Integers, share: float, groups: Integers, random: np.random.RandomState
) -> Integers:
    """Take groups in a random order, each if it brings its stratum closer to its share."""
    sizes, kinds = np.bincount(groups), _group_strata(strata, groups)
    due = dict(enumerate(share * np.bincount(kinds, sizes)))
    order = _by_stratum(kinds, random)
    held, owed = np.zeros(len(sizes), bool), 0.0
    for group, kind, size in np.column_stack([order, kinds[order], sizes[order]]).tolist():
        owed += due.pop(kind, 0)
        if size <= 2 * owed:
            held[group] = True
            owed -= size
    if held.all() or not held.any():
        held[order[sizes[order].argmin()]] ^= True
    return np.asarray(held[groups])


def _deal_groups(
    strata: Integers, count: int, groups: Integers, random: np.random.RandomState
) -> Integers:
    """Each group, the large ones first, joins the fold that has least of its stratum."""
    sizes, kinds = np.bincount(groups), _group_strata(strata, groups)
    order = np.lexsort((random.random(len(sizes)), -np.log2(sizes).astype(int), kinds))
    folds = np.empty(len(sizes), int)
    loads, last_kind = [(0, 0, fold) for fold in range(count)], None
    for group, kind, size in np.column_stack([order, kinds[order], sizes[order]]).tolist():
        if kind != last_kind:
            loads, last_kind = [(0, rows, fold) for _, rows, fold in loads], kind
        of_kind, rows, fold = min(loads)
        folds[group], loads[fold] = fold, (of_kind + size, rows + size, fold)
    return folds[groups]


def _moments(times: Floats, groups: Integers | None, random: np.random.RandomState) -> Integers:
    """Rows that share a moment stay together. A group's moment is the middle of its rows'."""
    moments = numbered(times)
    if groups is None:
        return moments
    groups = numbered(groups)
    middles = np.bincount(groups, moments) / np.bincount(groups)
    return np.argsort(_by_stratum(numbered(middles), random))[groups]


def _stretches(moments: Integers, shares: Floats) -> Integers:
    """Each row's stretch of time, with cuts between moments as near to `shares` as can be."""
    cuts = np.cumsum(np.bincount(moments))[:-1] / len(moments)
    if not len(cuts):
        return np.zeros(len(moments), int)
    return np.searchsorted([np.abs(cuts - share).argmin() for share in shares], moments)
