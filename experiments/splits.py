"""Dividing a table's rows: into training and test rows, and the training rows into folds."""

from dataclasses import dataclass, replace

import numpy as np

from ..core import splitting
from ..core.cautions import Caution
from ..core.dataset import UNLABELLED, Dataset, Floats, Integers
from ..core.encoding import Encoder
from ..core.errors import NnetError, notices
from ..core.table import Table
from .plan import Plan

MIN_TRAINING_ROWS = 8
MANY_ROWS = 5_000
"""From here on three folds are steady enough, and they take half the time of five."""


@dataclass(frozen=True)
class Division:
    """How rows were kept apart: `kind` is rows, groups, runs, copies or time.

    `columns` are those that decided it, and `groups` counts the groups, if there are any. `text` is
    one sentence, which also says to which new cases the test's figures apply.
    """

    kind: str
    columns: tuple[str, ...]
    groups: int | None
    text: str


@dataclass(frozen=True, eq=False)
class Split:
    """Every row has a target. `unlabelled` counts the test file's rows left out for having none.

    Rows with one group number depend on one another. Groups are None where no rows do.
    """

    train: Table
    test: Table
    set_aside: bool
    unlabelled: int
    division: Division = Division("rows", (), None, "The test rows were drawn at random.")
    train_groups: Integers | None = None
    test_groups: Integers | None = None
    train_times: Floats | None = None
    cautions: tuple[Caution, ...] = ()


@dataclass(frozen=True, eq=False)
class Fold:
    """Both parts are encoded by what `train` alone shows."""

    train: Dataset
    held_out: Dataset


def split_rows(table: Table, test: Table | None, plan: Plan) -> Split:
    """The labelled rows of `test` or, if there are none, a stratified share of `table`."""
    _check_trainable(table)
    if test is not None:
        labelled = np.flatnonzero(labels_of(test) != UNLABELLED)
        if len(labelled):
            return Split(table, test.take(labelled), False, len(test) - len(labelled))
        notices.warning(f"{test.source}: no row has a class; testing on part of {table.source}")
    if not 0.5 <= plan.test_share * len(table) < len(table) - 0.5:
        problem = f"a test share of {plan.test_share:g} cannot divide {len(table):,} rows"
        raise NnetError(f"{table.source}: {problem}")
    parts = splitting.hold_out(labels_of(table), plan.test_share, plan.seed)
    train, held_out = map(table.take, parts)
    _check_trainable(train)
    return Split(train, held_out, True, 0 if test is None else len(test))


def fold_rows(split: Split, plan: Plan) -> list[Integers]:
    """The training rows that each fold holds out."""
    strata, count = labels_of(split.train), plan.folds or 5
    return splitting.make_folds(strata, count, plan.seed, split.train_groups, split.train_times)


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


def labels_of(table: Table) -> Integers:
    return table.target.values if table.target else np.full(len(table), UNLABELLED)


def _shuffled_by_class(labels: Integers, seed: int) -> Integers:
    return np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))


def _check_trainable(table: Table) -> None:
    if len(table) < MIN_TRAINING_ROWS:
        problem = f"a study needs {MIN_TRAINING_ROWS} training rows or more, but has {len(table)}"
        raise NnetError(f"{table.source}: {problem}")
    if len(np.unique(labels_of(table))) < 2:
        raise NnetError(f"{table.source}: the training rows must hold two classes or more")
