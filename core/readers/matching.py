"""Another file, read the way the training file was: the same columns, types and spellings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..columns import MISSING, Attribute, Column
from ..errors import notices
from ..table import Schema, Table
from .amounts import numbers_like, plain_numbers, with_gaps
from .categories import aligned, aligned_classes, find_each
from .cells import Cells
from .dates import read_dates
from .inference import PLACEHOLDER, forced_numbers
from .labels import read_labels
from .messages import counted, fault, listed, mention_each
from .opening import open_sheet
from .options import STRICT, Reading
from .roles import IGNORED, assign_roles, left_out_column
from .sheet import Sheet, default_name

FAR = 5
"""A value is far outside the training range from this many widths of that range."""


def read_test_table(source: Any, schema: Schema, reading: Reading = STRICT) -> Table:
    """A table with the columns, categories and classes of `schema`, in that order.

    Its other columns are left out. A frame keeps all its rows.
    """
    sheet = open_sheet(source, reading, schema.header, every_row=True)
    if not reading.forgiving:
        mention_each(sheet.source, sheet.cautions)
    positions = _positions(sheet, schema)
    forced = assign_roles(replace(sheet, names=schema.header), (), reading).forced
    numeric = {schema.header[index] for index, role in forced.items() if role == "numeric"}

    def read(trained: Attribute) -> Column:
        cells = replace(sheet.cells(positions[trained.name]), name=trained.name)
        if trained.categories is None:
            return _values_like(cells, trained, trained.name in numeric, reading.forgiving)
        column = replace(read_labels(cells, set(trained.categories)), name=trained.name)
        if trained is schema.target:
            return aligned_classes(sheet.source, column, trained.categories)
        return aligned(sheet.source, column, trained.categories, "encoded as no known category")

    columns = tuple(map(read, schema.attributes))
    _mention_far_values(sheet, columns, schema)
    _mention_blank_rows(sheet, columns)
    used, target = {positions[name] for name in schema.names}, None
    if (trained := schema.target) and trained.name in positions:
        used.add(positions[trained.name])
        target = read(trained)
    elif trained:
        unknown = np.full(len(sheet), np.nan if trained.categories is None else MISSING)
        target = Column(trained.name, unknown, trained.categories)
    names = {index: name for name, index in positions.items()}
    left_out = tuple(
        left_out_column(replace(sheet.cells(index), name=names.get(index, name)), *IGNORED)
        for index, name in enumerate(sheet.names)
        if index not in used
    )
    return Table(
        sheet.source,
        columns,
        target,
        schema.header,
        left_out,
        sheet.row_numbers,
        sheet.weights,
        sheet.cautions,
        sheet.file_rows,
    )


def _values_like(cells: Cells, trained: Attribute, forced: bool, forgiving: bool) -> Column:
    spelling = trained.spelling
    if forced:
        spelling = forced_numbers(cells, spelling)
    elif (forgiving or spelling.gaps) and not plain_numbers(cells):
        words = (text for text in cells.written if text.strip() not in spelling.gaps)
        spelling = with_gaps(
            cells, spelling, [w for w in words if PLACEHOLDER.fullmatch(w.strip())]
        )
    if spelling.order:
        column = read_dates(cells, spelling)
    else:
        column = numbers_like(cells, replace(trained, spelling=spelling))
    return Column(trained.name, column.values, None, trained.spelling)


def _mention_far_values(sheet: Sheet, columns: Sequence[Column], schema: Schema) -> None:
    news = []
    for column, trained in zip(columns, schema.attributes, strict=True):
        low, high = trained.extent or (0, 0)
        if column.kind == "number" and (reach := FAR * (high - low)):
            rows = np.flatnonzero((column.values < low - reach) | (column.values > high + reach))
            if len(rows):
                first = f"{column.values[rows[0]]:g} in row {sheet.row_numbers[rows[0]]:,}"
                news.append((column.name, f"{first}, where training had {low:g} to {high:g}"))
    if news:
        names = listed([name for name, _ in news])
        problem = f"values far outside the training range in {names}, such as {news[0][1]}"
        notices.warning(f"{sheet.source}: {problem}")


def _mention_blank_rows(sheet: Sheet, columns: Sequence[Column]) -> None:
    """Such a row still gets a prediction, but may be a separator."""
    blank = np.ones(len(sheet), bool)
    for column in columns:
        blank &= column.missing
    if blank.any():
        rows, first = counted(int(blank.sum()), "row"), sheet.row_numbers[blank.argmax()]
        notices.warning(f"{sheet.source}: every input is missing in {rows}, first in row {first}")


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
