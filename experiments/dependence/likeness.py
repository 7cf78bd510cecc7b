"""How alike pairs of rows are, beside pairs that chance alone has put together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...core.dataset import Floats, Integers
from ...core.table import Column, Table
from ...core.tasks import Regression

MOST_COLUMNS = 200
MOST_PAIRS = 2_000
SURE = 4.0
"""Standard errors. Many columns are tried, and none should pass by luck."""

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Profile:
    """(rows, columns) of codes for categories, and of ranks from 0 to 1 for the rest."""

    names: tuple[str, ...]
    values: Floats
    nominal: Mask

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Profile":
        """Of a wide table it takes the first columns, which often describe a unit, and a spread."""
        if len(columns) > MOST_COLUMNS:
            first = MOST_COLUMNS // 10
            rest = np.linspace(first, len(columns) - 1, MOST_COLUMNS - first).astype(int)
            columns = [columns[place] for place in (*range(first), *rest)]
        values = np.empty((len(columns[0].values), len(columns)), np.float32)
        for place, column in enumerate(columns):
            values[:, place] = column.values if column.categories else ranks(column.values)
        nominal = np.array([bool(column.categories) for column in columns])
        return cls(tuple(column.name for column in columns), values, nominal)

    def only(self, chosen: Mask) -> "Profile":
        names = tuple(name for name, kept in zip(self.names, chosen, strict=True) if kept)
        return Profile(names, self.values[:, chosen], self.nominal[chosen])

    def gaps(self, first: Integers, second: Integers) -> Floats:
        """(pairs, columns). Two categories are as far apart as two ranks are on average."""
        gaps = np.abs(self.values[first] - self.values[second])
        return np.where(self.nominal, (gaps > 0) / np.float32(3), gaps)


@dataclass(frozen=True, eq=False)
class Likeness:
    """`columns` marks those in which partners are surely closer than strangers.

    Over those columns, `lead` is the share of rows that are closer to their partner less the share
    that are closer to their stranger. It is 0 by chance, and 1 if partners can always be told.
    """

    columns: Mask
    lead: float

    @property
    def count(self) -> int:
        return int(self.columns.sum())


def likeness(near: Floats, far: Floats) -> Likeness:
    """From the (pairs, columns) gaps between rows and their partners, and their strangers."""
    signs = np.sign(far - near)
    columns = signs.sum(axis=0) > SURE * np.sqrt(np.abs(signs).sum(axis=0))
    columns &= near.sum(axis=0) < 0.9 * far.sum(axis=0)
    if not columns.any():
        return Likeness(columns, 0.0)
    return Likeness(columns, float(np.sign((far - near)[:, columns].sum(axis=1)).mean()))


def ranks(values: Floats) -> Floats:
    """From 0 to 1. Equal values share their middle rank, and missing ones come last."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(((np.cumsum(counts) - counts / 2) / len(values))[places])


def target_of(table: Table) -> Column:
    if table.target is None:
        raise ValueError(f"{table.source} has no target")
    return table.target


def matches(levels: Integers | Floats, random: np.random.Generator) -> Integers:
    """For each row, a random other row of its level or, if there is none, of the next level."""
    order = np.lexsort((random.random(len(levels)), levels))
    places = np.arange(len(levels))
    ranked = levels[order]
    first, end = np.searchsorted(ranked, ranked), np.searchsorted(ranked, ranked, "right")
    following = np.where((places + 1 == end) & (first < places), first, places + 1)
    following[following == len(levels)] = len(levels) - 2
    return order[following][np.argsort(order)]


def some(rows: Integers, random: np.random.Generator, most: int = MOST_PAIRS) -> Integers:
    return rows if len(rows) <= most else random.choice(rows, most, replace=False)


def levels_of(target: Column) -> Integers:
    """The classes, or bands of a measurement."""
    return target.values if target.categories else Regression().strata(target.values)


def components(first: Integers, second: Integers, count: int) -> Integers:
    """Group numbers for `count` things, of which each in `first` is linked to one in `second`."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(first)), (first, second)), (count, count))
    return np.asarray(csgraph.connected_components(links, directed=False)[1], int)
