"""Tables whose columns have types: Parquet files, data frames and arrays.

Frames are known by their methods, so that neither pandas nor polars is imported here.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..columns import Column, Spelling
from ..limits import check_size, check_unpacked
from .categories import in_order, tidy
from .cells import SEPARATOR, Cells, Content, Origin, cell_text
from .inference import EXACT_INTEGERS
from .messages import fault, refusing_damage
from .sheet import Sheet, default_name

PARQUET = re.compile(rb"PAR1[^\x20-\x7e\t\r\n]")
UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
"""Where pandas saves a frame's row labels."""
CATEGORICAL = re.compile(r"category|Categorical|Enum|dictionary")
ZONED = re.compile(r"tz=|time_zone='|datetime64\[\w+, ")
SECOND = np.timedelta64(1, "s")


def read_parquet(source: str, content: bytes) -> Sheet:
    import pyarrow
    from pyarrow import parquet

    with refusing_damage(source, "the Parquet data is cut off or damaged"):
        file = parquet.ParquetFile(pyarrow.BufferReader(content))
        check_size(source, file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_unpacked(source, sum(group.total_byte_size for group in groups))
        table = file.read(use_threads=False)
        table.validate(full=True)
        sheet = read_frame(table, source)
    filled = np.zeros(len(sheet), bool)
    for index in range(len(sheet.names)):
        if not filled.all():
            filled |= _filled(sheet.cells(index))
    return sheet if filled.all() else sheet.take(np.flatnonzero(filled))


def _filled(cells: Cells) -> Any:
    return ~cells.typed.missing if cells.typed else np.array([bool(t.strip()) for t in cells.texts])


def read_frame(frame: Any, source: str = "the table") -> Sheet:
    """A pandas, polars or Arrow table, a dictionary of columns, or anything that makes a matrix."""
    named = [each for each in _columns(source, frame) if not UNNAMED_INDEX.fullmatch(each[0])]
    if len(lengths := {len(series) for _, series in named}) != 1:
        raise fault(source, "its columns differ in length" if lengths else "it has no columns")
    rows = lengths.pop()
    check_size(source, rows, len(named))
    names = tuple(tidy(name) or default_name(index) for index, (name, _) in enumerate(named))
    contents = [_content(name, series) for name, (_, series) in zip(names, named, strict=True)]
    numbers = np.arange(1, rows + 1)
    return Sheet(Origin(source, numbers, contents, "row"), names, numbers, rows)


def _columns(source: str, frame: Any) -> list[tuple[str, Any]]:
    if isinstance(frame, Mapping) or (hasattr(frame, "iloc") and frame.ndim == 2):
        return [(cell_text(name), series) for name, series in frame.items()]
    if hasattr(frame, "get_columns"):
        return [(series.name, series) for series in frame.get_columns()]
    if hasattr(frame, "itercolumns"):
        return list(zip(frame.column_names, frame.itercolumns(), strict=True))
    matrix = np.asarray(frame, object if isinstance(frame, Sequence) else None)
    if matrix.dtype.names and matrix.ndim == 1:
        return [(name, matrix[name]) for name in matrix.dtype.names]
    if matrix.ndim != 2:
        found = f"{type(frame).__name__} of shape {matrix.shape}"
        raise fault(source, f"expected a path, a data frame or a dense 2D array, not a {found}")
    return [("", series) for series in matrix.T]


def _content(name: str, series: Any) -> Content:
    stated = str(series.type if hasattr(series, "to_pylist") else getattr(series, "dtype", ""))
    if CATEGORICAL.match(stated):
        return _categories(name, _content(name, _values(series)))
    values = np.asarray(series) if stated and not ZONED.search(stated) else np.empty(0, object)
    kind = values.dtype.kind if values.ndim == 1 else "O"
    if kind in "fiu":
        numbers = values.astype(np.float64)
        if "int" not in stated.lower() or not (abs(numbers) >= EXACT_INTEGERS).any():
            return Column(name, numbers)
    if kind == "M":
        seconds = (values.astype("datetime64[ms]") - np.datetime64(0, "s")) / SECOND
        return Column(name, seconds, None, Spelling(order="ymd"))
    if kind == "m":
        return Column(name, values / SECOND)
    return SEPARATOR.join(map(cell_text, _values(series)))


def _values(series: Any) -> list[Any]:
    for method in "to_pylist", "to_list", "tolist":
        if hasattr(series, method):
            return list(getattr(series, method)())
    return list(series)


def _categories(name: str, content: Content) -> Content:
    """Numbers that a frame calls categories stay categories. Words follow the usual rules."""
    if isinstance(content, str) and re.fullmatch(r"[-0-9.\0]*", content):
        texts = content.split(SEPARATOR)
        column = Column.of_texts(name, texts)
        return column.recoded(in_order(column.categories or ()))
    return content
