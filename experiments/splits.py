"""Dividing a table's rows: into training and test rows, and the training rows into folds."""

from dataclasses import dataclass, replace

import numpy as np

from ..core import splitting
from ..core.cautions import Caution
from ..core.dataset import Floats, Integers, Labels
from ..core.errors import NnetError
from ..core.table import Table
from .dependence import find_dependence
from .dependence.likeness import target_of
from .dependence.units import Units, unit_numbers
from .division import Division, describe, quoted
from .plan import Plan
from .rows import NAMES_GROUPS, Rows, examine, folds_of, strata_of, whole_groups

MIN_TRAINING_ROWS = 8


@dataclass(frozen=True, eq=False)
class Split:
    """Every row has a target. `unlabelled` counts the test file's rows left out for having none.

    Rows with one group number depend on one another, and groups are None where no rows do. `units`
    names them, if a column does. `whole` is the table that the test rows were set aside from.
    """

    train: Table
    test: Table
    set_aside: bool
    unlabelled: int
    division: Division
    train_groups: Integers | None = None
    test_groups: Integers | None = None
    train_times: Floats | None = None
    cautions: tuple[Caution, ...] = ()
    units: Units | None = None
    whole: Rows | None = None


def split_rows(table: Table, test: Table | None, plan: Plan) -> Split:
    """The labelled rows of `test` or, if there are none, a share of `table`."""
    _check_trainable(table)
    labelled = np.flatnonzero(~test.target.missing if test and test.target else [])
    rows = examine(table, plan)
    if test is None or not len(labelled):
        return _set_aside(rows, plan, len(test) if test else 0)
    found = rows.found
    unlabelled, test = len(test) - len(labelled), test.take(labelled)
    units = found.units[0] if found.units else None
    if units and (column := test.find(units.column)):
        groups: Integers | None = unit_numbers(column, units.cut)
    else:
        groups = None if found.groups is None else find_dependence(test).groups
    for name in sorted(set(test.schema.names) - set(rows.table.schema.names)):
        test = test.leave_out(name, "group", NAMES_GROUPS)
    division = describe(found, plan, rows.table, test, given=True)
    return Split(
        rows.table, test, False, unlabelled, division, rows.groups, groups, rows.times, (), units
    )


def fold_rows(split: Split, plan: Plan) -> list[Integers]:
    """The training rows that each fold holds out."""
    return folds_of(Rows(split.train, split.train_groups, split.train_times), plan)


def refit_rows(split: Split, plan: Plan) -> tuple[Table, list[Integers]]:
    """Every labelled row, the test rows too, with folds."""
    rows = split.whole
    if rows is None:
        table = split.train.joined(split.test)
        if plan.group and not table.find(plan.group):
            plan = replace(plan, group=None)  # The test file need not have these columns.
        if plan.time and not table.find(plan.time):
            plan = replace(plan, time=None)
        rows = replace(examine(table, plan), table=table)
    return rows.table, folds_of(rows, plan)


def labels_of(table: Table) -> Labels:
    return target_of(table).values


def _set_aside(rows: Rows, plan: Plan, unlabelled: int) -> Split:
    table, found, share = rows.table, rows.found, plan.test_share
    if not 0.5 <= share * len(table) < len(table) - 0.5:
        problem = f"a test share of {share:g} cannot divide {len(table):,} rows"
        raise NnetError(f"{table.source}: {problem}")
    strata, cautions = strata_of(table), tuple[Caution, ...]()
    kept, held = splitting.hold_out(strata, share, plan.seed, whole_groups(rows, plan), rows.times)
    if rows.times is not None and not plan.time and not _both_vary(table, kept, held):
        timeless = replace(rows, times=None, found=replace(found, times=None))
        return _set_aside(timeless, plan, unlabelled)
    if rows.times is not None and plan.time and whole_groups(rows, plan) is not None:
        kept, held, cautions = _in_order(rows.times, kept, held, plan)
    train, test = rows.take(kept), rows.take(held)
    _check_trainable(train.table)
    division = describe(found, plan, train.table, test.table, given=False)
    return Split(
        *(train.table, test.table, True, unlabelled, division),
        *(train.groups, test.groups, train.times, cautions),
        units=found.units[0] if found.units else None,
        whole=rows,
    )


def _both_vary(table: Table, kept: Integers, held: Integers) -> bool:
    """Whether the end of a series is a fair test: every class is common there and before."""
    if table.is_regression:
        return True
    before, after, every = (target_of(table).take(part).counts for part in (kept, held, np.s_[:]))
    usual = every / len(table) / 3
    return bool(((before / len(kept) >= usual) & (after / len(held) >= usual)).all())


def _in_order(
    times: Floats, kept: Integers, held: Integers, plan: Plan
) -> tuple[Integers, Integers, tuple[Caution, ...]]:
    """Where groups overlap in time, only dropping rows makes the test rows both new and later."""
    latest = splitting.hold_out(np.zeros(len(times), int), plan.test_share, plan.seed, None, times)
    start = min(times[latest[1]].min(), times[held].max())
    if times[kept].max() < times[held].min():
        return kept, held, ()
    kept, held = kept[times[kept] < start], held[times[held] >= start]
    text = (
        f"Groups of {quoted(plan.group)} overlap in time. So that the test rows are both of new "
        f"groups and later than every training row, {len(times) - len(kept) - len(held):,} of the "
        f"{len(times):,} rows went unused."
    )
    return kept, held, (Caution("unused rows", (str(plan.group), str(plan.time)), text),)


def _check_trainable(table: Table) -> None:
    if len(table) < MIN_TRAINING_ROWS:
        problem = f"a study needs {MIN_TRAINING_ROWS} training rows or more, but has {len(table)}"
        raise NnetError(f"{table.source}: {problem}")
    if len(np.unique(labels_of(table))) < 2:
        needed = "target values" if table.is_regression else "classes"
        raise NnetError(f"{table.source}: the training rows must hold two {needed} or more")
