"""Dividing a table's rows: into training and test rows, and the training rows into folds."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from ..core import splitting
from ..core.cautions import Caution
from ..core.dataset import Dataset, Floats, Integers, Labels
from ..core.encoding import Encoder
from ..core.errors import NnetError, option
from ..core.table import Column, Table
from ..core.tasks import Regression
from .dependence import Dependence, find_dependence
from .dependence.likeness import target_of
from .dependence.units import Units, unit_numbers
from .division import Division, describe
from .plan import NO_GROUPS, Plan

MIN_TRAINING_ROWS = 8
FEWEST_GROUPS = 3
FOLDS = 5
MANY_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Rows:
    """A table, with what any division of it must respect."""

    table: Table
    groups: Integers | None = None
    times: Floats | None = None

    def take(self, rows: Integers) -> "Rows":
        groups, times = (None if one is None else one[rows] for one in (self.groups, self.times))
        return Rows(self.table.take(rows), groups, times)  # type: ignore[arg-type]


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


@dataclass(frozen=True, eq=False)
class Fold:
    """Both parts are encoded by what `train` alone shows."""

    train: Dataset
    held_out: Dataset


def split_rows(table: Table, test: Table | None, plan: Plan) -> Split:
    """The labelled rows of `test` or, if there are none, a share of `table`."""
    _check_trainable(table)
    labelled = np.flatnonzero(~test.target.missing if test and test.target else [])
    rows, found = _examine(table, plan)
    if test is None or not len(labelled):
        return _set_aside(rows, found, plan, len(test) if test else 0)
    unlabelled, test = len(test) - len(labelled), test.take(labelled)
    units = found.units[0] if found.units else None
    if units and (column := test.find(units.column)):
        groups: Integers | None = unit_numbers(column, units.cut)
    else:
        groups = None if found.groups is None else find_dependence(test, time=None).groups
    for column in set(test.schema.names) - set(rows.table.schema.names):
        test = test.leave_out(column, "group", _NAMES_GROUPS)
    division = describe(found, plan, rows.table, test, given=True)
    return Split(
        rows.table, test, False, unlabelled, division, rows.groups, groups, rows.times, (), units
    )


def fold_rows(split: Split, plan: Plan) -> list[Integers]:
    """The training rows that each fold holds out."""
    return _folds(Rows(split.train, split.train_groups, split.train_times), plan)


def refit_rows(split: Split, plan: Plan) -> tuple[Table, list[Integers]]:
    """Every labelled row, the test rows too, with folds."""
    rows = split.whole
    if rows is None:
        table = split.train.joined(split.test)
        if plan.group and not table.find(plan.group):
            plan = replace(plan, group=None)  # The test file need not have these columns.
        if plan.time and not table.find(plan.time):
            plan = replace(plan, time=None)
        rows = replace(_examine(table, plan)[0], table=table)
    return rows.table, _folds(rows, plan)


def training_split(
    table: Table, plan: Plan, groups: Integers | None = None
) -> tuple[Table, list[Integers]]:
    """The inputs and folds for a model that is not tested. Without `groups`, it looks for them."""
    rows = _examine(table, plan)[0] if groups is None else Rows(table, splitting.numbered(groups))
    return rows.table, _folds(rows, plan)


def labels_of(table: Table) -> Labels:
    return target_of(table).values


def strata_of(table: Table) -> Integers:
    return Regression().strata(labels_of(table)) if table.is_regression else labels_of(table)


_NAMES_GROUPS = "it names the groups that the rows are divided by"


def _examine(table: Table, plan: Plan) -> tuple[Rows, Dependence]:
    times = _times(_column(table, "time", plan.time), table.source) if plan.time else None
    if plan.group == NO_GROUPS:
        return Rows(table, None, times), Dependence()
    named = None
    if plan.group:
        named = Units(plan.group, unit_numbers(_column(table, "group", plan.group)))
        if named.groups.max() + 1 < FEWEST_GROUPS:
            problem = f"{option('group', plan.group)} needs {FEWEST_GROUPS} groups or more"
            raise NnetError(f"{table.source}: {problem}, to train, choose and test on")
    found = find_dependence(table, named, plan.time)
    if times is not None and not named:
        # Later rows of known units are a fair test of a forecast, so their names stay inputs.
        return Rows(table, found.groups, times), found
    for units in found.units:
        is_input = units.column in table.schema.names and units.column not in table.forced
        if is_input and (len(table.columns) > 1 or named):
            table = table.leave_out(units.column, "group", _NAMES_GROUPS)
    return Rows(table, found.groups, found.times if times is None else times), found


def _set_aside(rows: Rows, found: Dependence, plan: Plan, unlabelled: int) -> Split:
    table, share = rows.table, plan.test_share
    if not 0.5 <= share * len(table) < len(table) - 0.5:
        problem = f"a test share of {share:g} cannot divide {len(table):,} rows"
        raise NnetError(f"{table.source}: {problem}")
    strata, cautions = strata_of(table), ()
    kept, held = splitting.hold_out(strata, share, plan.seed, _binding(rows, plan), rows.times)
    if rows.times is not None and not plan.time and not _both_vary(table, kept, held):
        rows, found = replace(rows, times=None), replace(found, times=None)
        return _set_aside(rows, found, plan, unlabelled)
    if rows.times is not None and plan.time and _binding(rows, plan) is not None:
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


def _binding(rows: Rows, plan: Plan) -> Integers | None:
    """The groups that must stay whole. Those that nnet found give way to a division by time."""
    return rows.groups if rows.times is None or plan.group else None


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
        f"Groups of {plan.group} overlap in time. So that the test rows are both of new groups and "
        f"later than every training row, {len(times) - len(kept) - len(held):,} of the "
        f"{len(times):,} rows went unused."
    )
    return kept, held, (Caution("unused rows", (str(plan.group), str(plan.time)), text),)


def _folds(rows: Rows, plan: Plan) -> list[Integers]:
    table, count = rows.table, plan.folds or FOLDS
    if plan.folds and count > len(table):
        raise NnetError(f"{table.source}: {len(table)} training rows cannot make {count} folds")
    folds = splitting.make_folds(
        strata_of(table), count, plan.seed, _binding(rows, plan), rows.times
    )
    if len(folds) < 2:
        alike = "group" if rows.times is None else "time"
        raise NnetError(f"{table.source}: the training rows are all of one {alike}; folds need two")
    return folds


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
    if column.categories is not None:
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
    return np.array([places[one] for one in numbers], float)[column.values]


def _check_trainable(table: Table) -> None:
    if len(table) < MIN_TRAINING_ROWS:
        problem = f"a study needs {MIN_TRAINING_ROWS} training rows or more, but has {len(table)}"
        raise NnetError(f"{table.source}: {problem}")
    if len(np.unique(labels_of(table))) < 2:
        needed = "target values" if table.is_regression else "classes"
        raise NnetError(f"{table.source}: the training rows must hold two {needed} or more")


def make_folds(table: Table, plan: Plan) -> list[Fold]:
    count = plan.folds or (3 if len(table) >= MANY_ROWS else 5)
    if count > len(table):
        raise NnetError(f"{table.source}: {len(table)} training rows cannot make {count} folds")
    # Dealing each class round like cards also copes with classes rarer than the folds.
    dealt = _shuffled_by_class(labels_of(table), plan.seed)
    folds = []
    for place in range(count):
        train = table.take(np.sort(np.delete(dealt, slice(place, None, count))))
        encoder = Encoder.fit(train, plan.thermometer)
        folds.append(Fold(encode(encoder, train), encode(encoder, table.take(dealt[place::count]))))
    return folds


def sample(data: Dataset, share: float, seed: int) -> Dataset:
    """An evenly stratified share of the rows, rounded up."""
    places = np.arange(0, len(data), 1 / share).astype(int)
    return data.take(np.sort(_shuffled_by_class(data.labels, seed)[places]))


def encode(encoder: Encoder, table: Table) -> Dataset:
    """In single precision, which halves both the time and the memory of a sweep."""
    data = encoder.encode(table)
    return replace(data, inputs=data.inputs.astype(np.float32))


def _shuffled_by_class(labels: Integers, seed: int) -> Integers:
    return np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
