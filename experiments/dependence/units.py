"""Columns that name recurring units, such as patients, as against categories, such as postcodes.

The two can have the very same shape. So the evidence is weighed together: the column's name, how
many and how small the units are, and whether the other columns can tell one unit from another.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.dataset import Integers
from ...core.splitting import numbered
from ...core.table import Column, Table
from .likeness import Likeness, Profile, levels_of, likeness, matches, some, target_of
from .names import Hint, hint, is_labelled

FEWEST_BEINGS = 5
MANY = 20
SMALL = 30
"""Rows in a unit, on average."""
TOLD_APART, SOMEWHAT_ALIKE = 0.7, 0.25
"""Leads, as `Likeness` defines them."""
EDGE_COLUMNS = 15
"""A column whose name says nothing is tried only this near to either end of the table."""
MOST_PARTS = 4


@dataclass(frozen=True, eq=False)
class Units:
    """`cut` is None if `column`'s values name the units, or else the parts of a value that do."""

    column: str
    groups: Integers
    cut: slice | None = None


def unit_numbers(column: Column, cut: slice | None = None) -> Integers:
    """Each row's unit. A row with no value is a unit of its own."""
    values = column.values
    if cut and column.categories:
        stems = [_stem(text, cut) for text in column.categories]
        values = Column.of_texts(column.name, stems).values[values]
    codes = numbered(values)
    return numbered(np.where(column.missing, len(codes) + np.arange(len(codes)), codes))


def find_units(table: Table, profile: Profile, random: np.random.Generator) -> list[Units]:
    """Every column that names units, the most convincing and then the coarsest first."""
    found = []
    strangers = matches(levels_of(target_of(table)), random)
    for column, is_input in _candidates(table):
        for cut in _cuts(column):
            groups = unit_numbers(column, cut)
            evidence = _Evidence(column, groups, table, profile, strangers, random)
            if evidence.recurs and (evidence.part_holds(cut) if cut else evidence.holds(is_input)):
                named = hint(column)
                order = named is not Hint.BEING, named is Hint.NOTHING, evidence.count
                found.append((order, Units(column.name, groups, cut)))
                break
    return [units for _, units in sorted(found, key=lambda pair: pair[0])]


def _candidates(table: Table) -> Iterator[tuple[Column, bool]]:
    columns = [(each.column, False) for each in table.left_out]
    columns += [(each, True) for each in table.columns if each.name not in table.forced]
    edges = {column.name for column, _ in (*columns[: 2 * EDGE_COLUMNS], *columns[-EDGE_COLUMNS:])}
    for column, is_input in columns:
        named = hint(column)
        if column.kind == "date" or named is Hint.KIND:
            continue
        tried = named is not Hint.NOTHING or column.name in edges
        if tried and (column.categories or not (column.values[~column.missing] % 1).any()):
            yield column, is_input


def _cuts(column: Column) -> Iterator[slice | None]:
    """The whole value and then, for identifiers such as 309_1 and S01T2, parts of it."""
    yield None
    texts = column.categories or ()
    if len(texts) < len(column.values) / 4:
        return
    shown = texts[:: 1 + len(texts) // 100]
    if sum(bool(re.search(r"\d", text)) and text.count(" ") < 4 for text in shown) > len(shown) / 2:
        parts = int(np.median([len(_PARTS.findall(text)) for text in shown]))
        if parts > 1:
            yield from (slice(-drop) for drop in range(min(parts - 1, MOST_PARTS), 0, -1))
            yield slice(1, None)


_PARTS = re.compile(r"\d+|[^\W\d_]+")


def _stem(text: str, cut: slice) -> str:
    return " ".join(_PARTS.findall(text)[cut]) or text


@dataclass(frozen=True, eq=False)
class _Evidence:
    column: Column
    groups: Integers
    table: Table
    profile: Profile
    strangers: Integers
    random: np.random.Generator

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def recurring(self) -> float:
        """The share of rows whose unit has another row."""
        return float(np.mean(np.bincount(self.groups)[self.groups] > 1))

    @property
    def recurs(self) -> bool:
        largest = np.bincount(self.groups).max() / len(self.groups)
        return self.count >= FEWEST_BEINGS and largest <= 0.4 and self.recurring >= 0.05

    def holds(self, is_input: bool) -> bool:
        named, size = hint(self.column), len(self.groups) / self.count
        many, is_text = self.count >= MANY, bool(self.column.categories)
        if named is Hint.BEING and (is_labelled(self.column.name) or self._is_serial()):
            return True
        if named is Hint.GOODS:
            return self.count >= 5 * MANY and size <= SMALL / 3 and self._alike(TOLD_APART, 2)
        if named is Hint.NOTHING and not (is_text and self._is_serial() and self._is_even()):
            if not many or self.recurring < 0.5 or not self._is_even():
                return False
            if size <= SMALL and self._is_numbered_off():
                return True
            return self._alike(TOLD_APART, 3) if is_input else self._alike(SOMEWHAT_ALIKE, 1)
        if many and size <= SMALL and (is_labelled(self.column.name) or is_text):
            return named is not Hint.NOTHING or size <= SMALL / 3 or self._alike(SOMEWHAT_ALIKE, 1)
        if named is Hint.PLACE and size > SMALL:
            return False
        enough = (
            many or named is Hint.BEING or (named is not Hint.NOTHING and self.count >= MANY / 2)
        )
        return enough and self._alike(SOMEWHAT_ALIKE if many else TOLD_APART, 1)

    def part_holds(self, cut: slice) -> bool:
        """Parts of identifiers also recur by chance. Those of units are followed by a count."""
        if self.recurring < 0.2:
            return False
        if not cut.start and self.count >= MANY and len(self.groups) / self.count <= SMALL:
            endings = unit_numbers(self.column, slice(cut.stop, None))[~self.column.missing]
            counted = len(np.unique(endings)) <= 1.5 * np.bincount(self.groups).max()
            if counted and hint(self.column) in (Hint.BEING, Hint.THING):
                return True
        enough = self.count >= (FEWEST_BEINGS if hint(self.column) is Hint.BEING else MANY / 2)
        return enough and self.recurring >= 0.5 and self._alike(SOMEWHAT_ALIKE, 1)

    def _is_even(self) -> bool:
        """A study gives its subjects about as many rows each. Categories have a long tail."""
        sizes = np.bincount(self.groups)
        return bool(sizes.std() <= 0.75 * sizes.mean())

    def _is_numbered_off(self) -> bool:
        """Whether the file goes through units 1, 2, 3 and so on, a few rows at a time."""
        values = self.column.values
        steps = np.diff(values)
        return not self.column.categories and values[0] == 1 and bool(np.isin(steps, (0, 1)).all())

    def _is_serial(self) -> bool:
        """Whether the values are numbered off, as P001 to P150 are, with few gaps."""
        if not self.column.categories:
            values = self.column.values[~self.column.missing]
            return bool(values.min() > 0 and np.ptp(values) < 5 * self.count and self._is_even())
        texts = self.column.categories[:1_000]
        return len({re.sub(r"\d+", "0", text) for text in texts}) <= 2 < len(texts)

    def _alike(self, lead: float, columns: int) -> bool:
        found = self._likeness()
        return found.lead >= lead and found.count >= columns

    def _likeness(self) -> Likeness:
        """Of rows of one unit, beside rows with a like target.

        Rows with one value of a measurement are alike too, but no more than rows with the next
        value. So the number of a unit must pass that test as well.
        """
        groups, others = self.groups, np.array(self.profile.names) != self.column.name
        partners = matches(groups, self.random)
        rows = some(np.flatnonzero(groups[partners] == groups), self.random)
        near = self.profile.gaps(rows, partners[rows])[:, others]
        rivals = [self.strangers[partners[rows]]]
        if not self.column.categories:
            order, sizes = np.argsort(groups), np.bincount(groups)
            beside = np.where(groups[rows] + 1 < self.count, groups[rows] + 1, self.count - 2)
            rivals.append(order[np.cumsum(sizes)[beside] - 1 - self.random.integers(sizes[beside])])
        found = []
        for rival in rivals:
            apart = groups[rival] != groups[rows]
            found.append(likeness(near[apart], self.profile.gaps(rows, rival)[apart][:, others]))
        return min(found, key=lambda one: one.lead)
