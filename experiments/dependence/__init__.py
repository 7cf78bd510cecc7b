"""Which rows of a table depend on one another, so that a test must keep them on one side."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.splitting import numbered
from ...core.table import Column, Table
from .clumps import find_clumps
from .copies import find_copies
from .likeness import Profile, components, target_of
from .names import is_date, tells_time
from .runs import find_runs
from .units import Units, find_units

LARGEST_GROUP = 0.4
"""As a share of the rows. Joining two kinds of group must not make one larger than this."""


@dataclass(frozen=True, eq=False)
class Dependence:
    """`kind` is rows (there is none), groups, runs, copies or near copies.

    `units` are the columns that name the groups or parts of them, the deciding one first. `times`
    orders the rows of a series that drifts, which only a test on its end can judge; `clock` names
    the column that orders a series.
    """

    kind: str = "rows"
    groups: Integers | None = None
    units: tuple[Units, ...] = ()
    times: Floats | None = None
    clock: str | None = None


def find_dependence(
    table: Table, named: Units | None = None, time: str | None = None
) -> Dependence:
    """`named` units and a `time` column are the user's word. No seed changes what is found."""
    random = np.random.default_rng(0)
    copies = find_copies(table, random)
    if named:
        return Dependence("groups", _joined(named.groups, copies), (named,))
    profile = Profile.of(table.columns)
    units = find_units(table, profile, random)
    if units := [one for one in units if not _are_the_classes(one.groups, table)]:
        groups = _joined(units[0].groups, copies)
        nested = [one for one in units if _is_within(one.groups, groups)]
        return Dependence("groups", groups, tuple(nested))
    # Copies side by side would pass for runs, and would hide the runs that there are.
    kinds = np.arange(len(table)) if copies is None else copies
    firsts = np.sort(np.unique(kinds, return_index=True)[1])
    distinct, places = (
        replace(profile, values=profile.values[firsts]),
        np.argsort(kinds[firsts])[kinds],
    )
    series = _find_series(table, distinct, firsts, time, random)
    if series.groups is not None:
        times = None if series.times is None else series.times[places]
        return replace(series, groups=series.groups[places], times=times)
    if (clumps := find_clumps(distinct, len(table.schema.classes), random)) is not None:
        return Dependence("near copies", clumps[places])
    return Dependence() if copies is None else Dependence("copies", copies)


def _find_series(
    table: Table, profile: Profile, rows: Integers, time: str | None, random: np.random.Generator
) -> Dependence:
    """Runs among `rows`, which `profile` describes: in a clock's order, or else the file's."""
    clock = table.find(time) if time else _clock(table)
    orders = [np.arange(len(rows))]
    if clock:
        orders.insert(0, np.argsort(clock.values[rows], kind="stable"))
    for order in orders:
        by_clock = clock if order is orders[0] else None
        ordered = replace(profile, values=profile.values[order])
        target = target_of(table).take(rows[order])
        shuffled = not time and np.sum(np.abs(np.diff(order)) > len(rows) / 10) > len(rows) / 2
        if runs := find_runs(ordered, target, bool(by_clock), bool(shuffled), random):
            groups, times = runs.groups[np.argsort(order)], None
            if runs.drifts and (by_clock or table.is_regression):
                times = by_clock.values[rows] if by_clock else rows.astype(float)
            return Dependence("runs", groups, (), times, by_clock.name if by_clock else None)
    return Dependence()


def _clock(table: Table) -> Column | None:
    """The finest column of dates, or of numbers that are named as times and in order."""
    clocks = [
        column
        for column in (*table.columns, *(each.column for each in table.left_out))
        if is_date(column) or (column.kind == "number" and tells_time(column.name))
        if not column.missing.any() and (is_date(column) or (np.diff(column.values) >= 0).all())
    ]
    finest = max(clocks, key=lambda column: len(np.unique(column.values)), default=None)
    return finest if finest and len(np.unique(finest.values)) >= 20 else None


def _are_the_classes(groups: Integers, table: Table) -> bool:
    """Where the task is to recognise the units, such as speakers, none can be held out."""
    if table.is_regression:
        return False
    labels = numbered(target_of(table).values)
    spread = np.bincount(np.unique(labels * len(groups) + groups) // len(groups))
    return bool(np.mean(spread[labels] == 1) > 0.5)


def _is_within(inner: Integers, outer: Integers) -> bool:
    return len(np.unique(inner * len(outer) + outer)) == int(inner.max()) + 1


def _joined(groups: Integers, others: Integers | None) -> Integers:
    """Groups that also keep `others` whole."""
    if others is None:
        return groups
    count = len(groups)
    joined = numbered(components(groups, count + others, 2 * count)[groups])
    return joined if np.bincount(joined).max() <= LARGEST_GROUP * len(groups) else groups
