"""The one path by which every command reads a table, whatever its format."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from .. import limits
from ..errors import notices
from ..table import MISSING, Attribute, Column, Schema, Table
from .arff import read_arff
from .arff_header import is_arff
from .categories import (
    aligned,
    aligned_classes,
    find_each,
    numbers_as_labels,
    training_classes,
    used_only,
)
from .delimited import default_name, read_csv
from .messages import counted, fault, listed, quoted
from .options import STRICT, Reading
from .screening import check_target, mention_blank_rows, mention_lone_classes
from .source import FilePath, decode, read_chunks, source_name


class Sheet(Protocol):
    """A parsed file, before its columns are given their roles."""

    @property
    def source(self) -> str: ...

    @property
    def names(self) -> tuple[str, ...]: ...

    def __len__(self) -> int: ...

    def column(self, index: int) -> Column:
        """The column, of the type that the file itself declares or shows."""

    def input_column(self, index: int) -> Column:
        """The same, refused if a network could not learn from it."""

    def numbers(self, index: int) -> Column:
        """The column as numbers, or an error."""

    def labels(self, index: int, known: Collection[str]) -> Column:
        """The column as categories, of which the training file has `known`."""


def read_table(
    source: Any, target: str | None = None, ignore: Iterable[str] = (), reading: Reading = STRICT
) -> Table:
    """A training table. Its target is `target`, or else the last column that is not ignored."""
    sheet = _read_sheet(source)
    inputs, target_index = _roles(sheet, target, ignore)
    column = sheet.column(target_index)
    task = reading.task
    if not task and reading.forgiving and column.categories is None:
        levels = np.unique(column.values[~column.missing])
        measured = len(levels) > 20 or (len(levels) > 2 and (levels != levels.round()).any())
        task = "regression" if measured else "classification"
    if task == "regression":
        column = sheet.numbers(target_index)
        table = Table(sheet.source, tuple(map(sheet.input_column, inputs)), column, sheet.names)
        return table.take(np.flatnonzero(~column.missing))
    classes, labelled = training_classes(sheet.source, _class_column(sheet, target_index))
    columns = tuple(map(sheet.input_column, inputs))
    mention_lone_classes(sheet.source, classes)
    return Table(sheet.source, columns, classes, sheet.names).take(labelled)


def read_inputs(source: Any, ignore: Iterable[str] = (), reading: Reading = STRICT) -> Table:
    """A training table whose target is given apart, so that every column is an input."""
    sheet = _read_sheet(source)
    ignored = {_index_of(sheet, name, "--ignore") for name in ignore}
    inputs = [index for index in range(len(sheet.names)) if index not in ignored]
    return Table(sheet.source, tuple(map(sheet.input_column, inputs)), None, sheet.names)


def read_test_table(source: Any, schema: Schema, reading: Reading = STRICT) -> Table:
    """A table with the columns, categories and classes of `schema`, in that order."""
    sheet = _read_sheet(source, schema.header)
    positions = _positions(sheet, schema)
    columns = tuple(_input_like(sheet, positions[each.name], each) for each in schema.attributes)
    mention_blank_rows(sheet.source, columns)
    trained = schema.target
    target = _target_like(sheet, positions.get(trained.name), trained) if trained else None
    return Table(sheet.source, columns, target, schema.header)


def _read_sheet(path: FilePath, expected: Collection[str] = ()) -> Sheet:
    source = source_name(path)
    text = decode(source, read_chunks(path, limits.MAX_TABLE_BYTES))
    sheet = read_arff(source, text) if is_arff(text) else read_csv(source, text, expected)
    if not len(sheet):
        raise fault(source, "the file has a header but no rows")
    [(commonest, count)] = Counter(sheet.names).most_common(1)
    if count > 1:
        raise fault(source, f"{count} columns are named {quoted(commonest)}")
    return sheet


def _roles(sheet: Sheet, target: str | None, ignore: Iterable[str]) -> tuple[list[int], int]:
    """The indices of the input columns and of the class."""
    if len(sheet.names) < 2:
        problem = f"found only one column, {quoted(sheet.names[0])}"
        raise fault(sheet.source, f"{problem}; separate columns with commas, semicolons or tabs")
    ignored = {_index_of(sheet, name, "--ignore") for names in ignore for name in names.split(",")}
    kept = [index for index in range(len(sheet.names)) if index not in ignored]
    if len(kept) < 2:
        raise fault(sheet.source, "--ignore must leave a class and at least one other column")
    target_index = kept[-1] if target is None else _index_of(sheet, target, "--target")
    if target_index in ignored:
        raise fault(sheet.source, f"--target and --ignore both name {quoted(target or '')}")
    return [index for index in kept if index != target_index], target_index


def _index_of(sheet: Sheet, name: str, option: str) -> int:
    """A column given by name or, failing that, by its number from 1."""
    numbers = [str(index + 1) for index in range(len(sheet.names))]
    for among in (sheet.names, numbers):
        if (index := find_each([name], among)[0]) is not None:
            return index
    problem = f"{option} names {quoted(name)}, but the columns are {listed(sheet.names)}"
    raise fault(sheet.source, problem)


def _class_column(sheet: Sheet, index: int) -> Column:
    column = sheet.column(index)
    numeric = column.categories is None
    check_target(sheet.source, column if numeric else used_only(column))
    return numbers_as_labels(column) if numeric else column


def _positions(sheet: Sheet, schema: Schema) -> dict[str, int]:
    """Where the training file's columns are in this one."""
    if _is_headerless(sheet.names) or _is_headerless(schema.header):
        return _positions_by_order(sheet, schema)
    positions = {}
    exact, taken = set(sheet.names), set(schema.header)
    for name, index in zip(schema.header, find_each(schema.header, sheet.names), strict=True):
        if index is not None and (name in exact or sheet.names[index] not in taken):
            positions[name] = index
            taken.add(sheet.names[index])
    extra = [name for name in sheet.names if name not in taken]
    if absent := [name for name in schema.names if name not in positions]:
        instead = f"; it has {listed(extra)} instead" if extra else ""
        raise fault(sheet.source, f"it lacks the training file's {listed(absent)}{instead}")
    if extra:
        notices.warning(f"{sheet.source}: ignored {listed(extra)}, which the training file lacks")
    return positions


def _is_headerless(names: tuple[str, ...]) -> bool:
    return all(name == default_name(index) for index, name in enumerate(names))


def _positions_by_order(sheet: Sheet, schema: Schema) -> dict[str, int]:
    """Without names, only the number of columns can tell which ones were left out."""
    target = {schema.target.name} if schema.target else set()
    ignored = set(schema.header) - set(schema.names) - target
    layouts = {
        tuple(name for name in schema.header if name not in absent)
        for absent in (set(), target, ignored, target | ignored)
        if len(schema.header) - len(absent) == len(sheet.names)
    }
    if len(layouts) != 1:
        raise fault(
            sheet.source,
            f"cannot match its {counted(len(sheet.names), 'column')} to the training file's "
            f"{len(schema.header):,}; give both files a header, or the same columns",
        )
    return {name: index for index, name in enumerate(layouts.pop())}


def _input_like(sheet: Sheet, index: int, trained: Attribute) -> Column:
    if trained.categories is None:
        column = sheet.numbers(index)
    else:
        column = sheet.labels(index, set(trained.categories))
        column = aligned(sheet.source, column, trained.categories, "encoded as no known category")
    return replace(column, name=trained.name)


def _target_like(sheet: Sheet, index: int | None, trained: Attribute) -> Column:
    if (classes := trained.categories) is None:
        values = np.full(len(sheet), np.nan) if index is None else sheet.numbers(index).values
        return Column(trained.name, values)
    if index is None:
        return Column(trained.name, np.full(len(sheet), MISSING), classes)
    column = aligned_classes(sheet.source, sheet.labels(index, set(classes)), classes)
    return replace(column, name=trained.name)
