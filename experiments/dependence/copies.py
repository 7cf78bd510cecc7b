"""Rows with the very same inputs, where chance cannot explain them.

With few columns of few values, rows repeat by chance, new cases will repeat them as often, and a
random split is the honest one. Such a table also has many rows that are nearly the same. So the
columns are cut in two, and the rows that match a row on just one part say how many should match it
on both.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.dataset import Floats, Integers
from ...core.splitting import numbered
from ...core.table import Column, Table
from .likeness import SURE, some, target_of

CUTS = 8
MOST_CELLS = 1_000_000
EXCESS = 3
"""Copies must be this many times as common as chance would make them."""

Hashes = NDArray[np.uint64]


def same_inputs(table: Table) -> Integers:
    """A number for each row, shared by the rows whose every input is equal."""
    return np.unique(_hashes(table.columns), return_inverse=True)[1]


def find_copies(table: Table, random: np.random.Generator) -> Integers | None:
    """Group numbers that join each row to its copies, if there are more than chance makes."""
    whole = _hashes(table.columns)
    _, firsts, kinds, counts = np.unique(
        whole, return_index=True, return_inverse=True, return_counts=True
    )
    if (counts > 1).sum() < EXCESS or len(table.columns) < 2:
        return None
    columns = [column.take(firsts) for column in table.columns]
    expected = np.array(
        [_expected(whole[firsts], part, counts) for part in _parts(columns, random)]
    )
    # The chance that a row which is here at all is here again, by Poisson's law.
    chances = 1 - expected / np.expm1(expected)

    everywhere = np.zeros(len(firsts), int)
    classes = everywhere if table.is_regression else target_of(table).values[firsts]
    if not (_exceeds(counts > 1, chances, everywhere) or _exceeds(counts > 1, chances, classes)):
        return None
    # A row far commoner than the other copies, such as all zeros, is a case that will come again.
    common = counts > max(10 * np.median(counts[counts > 1]), len(table) / 100)
    return numbered(np.where(common[kinds], len(counts) + np.arange(len(table)), kinds))


def _exceeds(copied: NDArray[np.bool_], chances: Floats, classes: Integers) -> bool:
    """Whether some class has too many copied rows, even by the cut that expects most."""
    expected = np.max([np.bincount(classes, one) for one in chances], axis=0)
    least = np.maximum(EXCESS * expected, expected + SURE * np.sqrt(expected) + EXCESS - 0.5)
    return bool((np.bincount(classes, copied) >= least).any())


def _expected(whole: Hashes, part: Hashes, counts: Integers) -> Floats:
    """How many copies each distinct row would have if `part` were independent of the rest."""
    on_part, on_rest = (_matching(hashes, counts) - counts for hashes in (part, whole - part))
    on_neither = counts.sum() - counts - on_part - on_rest
    return np.asarray((on_part * on_rest / np.maximum(on_neither, 1)).clip(1e-9, 50))


def _matching(hashes: Hashes, counts: Integers) -> Floats:
    kinds = np.unique(hashes, return_inverse=True)[1]
    return np.bincount(kinds, counts).astype(float)[kinds]


def _parts(columns: Sequence[Column], random: np.random.Generator) -> Iterator[Hashes]:
    """Single columns, and the sets in which rows differ from their nearest, as dummies do."""
    for place in random.permutation(len(columns))[:CUTS]:
        yield _hashes(columns, [place])
    rows = some(np.arange(len(columns[0].values)), random, max(100, MOST_CELLS // len(columns)))
    cells = np.column_stack([_bits(column.take(rows)) for column in columns])
    for row in some(np.arange(len(rows)), random, CUTS):
        differs = np.delete(cells != cells[row], row, axis=0)
        counts = differs.sum(axis=1)
        nearest = differs[counts == counts.min()]
        for part in nearest[0], nearest.any(axis=0):
            if 1 < part.sum() <= min(len(columns) * 0.8, 100):
                yield _hashes(columns, np.flatnonzero(part).tolist())


def _bits(column: Column) -> Hashes:
    """One missing value equals another, and so do the two zeros."""
    return np.where(column.missing, np.inf, column.values + 0.0).view(np.uint64)


def _hashes(columns: Sequence[Column], places: Sequence[int] | None = None) -> Hashes:
    """A sum over the columns, so that the hash of the rest is the whole's less a part's."""
    total = np.zeros(len(columns[0].values), np.uint64)
    for place in range(len(columns)) if places is None else places:
        bits = _bits(columns[place]) + np.uint64(int(place) * 0x9E3779B97F4A7C15 % 2**64)
        for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:  # SplitMix64's mixing.
            bits = (bits ^ bits >> np.uint64(30)) * np.uint64(multiplier)
        total += bits ^ bits >> np.uint64(31)
    return total
