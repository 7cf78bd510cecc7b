"""From a path, a frame or an array to a sheet. A file's content decides its format."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from typing import Any

from .. import limits
from ..errors import notices
from .arff import read_arff
from .arff_header import is_arff
from .delimited import read_csv
from .frames import PARQUET, read_frame, read_parquet
from .margins import without_margins
from .messages import fault, listed, quoted
from .options import Reading
from .sheet import Sheet
from .source import FilePath, decode, read_chunks, source_name
from .workbooks import is_workbook, read_workbook


def open_sheet(
    source: Any, reading: Reading, expected: Collection[str] = (), every_row: bool = False
) -> Sheet:
    """`expected` holds the training file's column names. `every_row` keeps all of a frame's."""
    is_file = isinstance(source, str | os.PathLike)
    sheet = _read_file(source, reading, expected) if is_file else read_frame(source)
    if not len(sheet):
        raise fault(sheet.source, f"{'the file' if is_file else 'it'} has a header but no rows")
    sheet = _with_distinct_names(sheet, reading.forgiving, expected)
    return sheet if sheet.declared or (every_row and not is_file) else without_margins(sheet)


def _read_file(path: FilePath, reading: Reading, expected: Collection[str]) -> Sheet:
    source, rest = source_name(path), read_chunks(path, limits.MAX_TABLE_BYTES, tables=True)
    start = next(rest)
    chunks = chain([start], rest)
    if is_workbook(start):
        return read_workbook(source, b"".join(chunks), reading.sheet, expected)
    if PARQUET.match(start):
        return read_parquet(source, b"".join(chunks))
    text = decode(source, chunks, reading.encoding)
    return read_arff(source, text) if is_arff(text) else read_csv(source, text, expected)


def _with_distinct_names(sheet: Sheet, forgiving: bool, expected: Collection[str]) -> Sheet:
    seen = Counter[str]()
    names = []
    for name in sheet.names:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    renamed = [new for old, new in zip(sheet.names, names, strict=True) if old != new]
    if not renamed:
        return sheet
    if len(set(names)) < len(names) or not (forgiving or set(renamed) <= set(expected)):
        [(commonest, count)] = seen.most_common(1)
        raise fault(sheet.source, f"{count} columns are named {quoted(commonest)}")
    notices.warning(f"{sheet.source}: columns that repeat a name are called {listed(renamed)}")
    return replace(sheet, names=tuple(names))
