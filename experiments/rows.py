"""A table's rows with their groups and times, as the user named them or as they were found."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np

from ..core import splitting
from ..core.dataset import Floats, Integers
from ..core.errors import NnetError, option
from ..core.table import Column, Table
from .dependence import Dependence, find_dependence
from .dependence.likeness import levels_of, target_of
from .dependence.units import Units, unit_numbers
from .plan import NO_GROUPS, Plan

FEWEST_GROUPS = 3
FOLDS = 5
NAMES_GROUPS = "it names the groups that the rows are divided by"


@dataclass(frozen=True, eq=False)
class Rows:
    """A table, with what any division of it must respect. `found` is about the whole table."""

    table: Table
    groups: Integers | None = None
    times: Floats | None = None
    found: Dependence = field(default_factory=Dependence)

    def take(self, rows: Integers) -> "Rows":
        groups = None if self.groups is None else self.groups[rows]
        times = None if self.times is None else self.times[rows]
        return Rows(self.table.take(rows), groups, times, self.found)


def examine(table: Table, plan: Plan) -> Rows:
    """Find which rows depend on one another. A column that names groups stops being an input."""
    times = _times(_column(table, "time", plan.time), table.source) if plan.time else None
    if plan.group == NO_GROUPS:
        return Rows(table, None, times)
    named = None
    if plan.group:
        named = Units(plan.group, unit_numbers(_column(table, "group", plan.group)))
        if named.groups.max() + 1 < FEWEST_GROUPS:
            problem = f"{option('group', plan.group)} needs {FEWEST_GROUPS} groups or more"
            raise NnetError(f"{table.source}: {problem}, to train, choose and test on")
    found = find_dependence(table, named, plan.time)
    if times is not None and not named:
        # Later rows of known units are a fair test of a forecast, so their names stay inputs.
        return Rows(table, found.groups, times, found)
    for units in found.units:
        is_input = units.column in table.schema.names and units.column not in table.forced
        if is_input and (len(table.columns) > 1 or named):
            table = table.leave_out(units.column, "group", NAMES_GROUPS)
    return Rows(table, found.groups, found.times if times is None else times, found)


def folds_of(rows: Rows, plan: Plan) -> list[Integers]:
    """The rows that each fold holds out."""
    table, count = rows.table, plan.folds or FOLDS
    if plan.folds and count > len(table):
        raise NnetError(f"{table.source}: {len(table)} training rows cannot make {count} folds")
    folds = splitting.make_folds(
        strata_of(table), count, plan.seed, whole_groups(rows, plan), rows.times
    )
    if len(folds) < 2:
        alike = "group" if rows.times is None else "time"
        raise NnetError(f"{table.source}: the training rows are all of one {alike}; folds need two")
    return folds


def strata_of(table: Table) -> Integers:
    return levels_of(target_of(table))


def whole_groups(rows: Rows, plan: Plan) -> Integers | None:
    """The groups that must stay whole. Those that nnet found give way to a division by time."""
    return rows.groups if rows.times is None or plan.group else None


def _column(table: Table, role: str, name: str) -> Column:
    if column := table.find(name):
        return column
    problem = "is the target" if name == target_of(table).name else "is not a column"
    close = get_close_matches(name, set(table.schema.header) - {name}, n=1)
    hint = f"; did you mean {close[0]!r}?" if close else ""
    raise NnetError(f"{table.source}: {option(role, name)} {problem}{hint}")


def _times(column: Column, source: str) -> Floats:
    """A row with no time counts as the earliest, so that it is never tested on."""
    values = column.values.astype(float)
    if column.categories:
        values = _written_times(column, source)
    if len(np.unique(values[~column.missing])) < FEWEST_GROUPS:
        problem = f"{option('time', column.name)} needs {FEWEST_GROUPS} different times or more"
        raise NnetError(f"{source}: {problem}, to train, choose and test on")
    return np.where(column.missing, -np.inf, values)


def _written_times(column: Column, source: str) -> Floats:
    """Periods such as 2021-Q3 and week 7 are in the order of their numbers, if a year leads."""
    texts = column.categories or ()
    numbers = [tuple(map(int, re.findall(r"\d{1,18}", text))) for text in texts]
    forms = {re.sub(r"\d+", "0", text) for text in texts}
    if len(forms) > 1 or not all(len(one) == 1 or (one and one[0] > 999) for one in numbers):
        problem = f"must hold dates or numbers, not text such as {texts[0]!r}"
        raise NnetError(f"{source}: {option('time', column.name)} {problem}")
    places = {one: place for place, one in enumerate(sorted(numbers))}
    return np.asarray(np.array([places[one] for one in numbers], float)[column.values])
