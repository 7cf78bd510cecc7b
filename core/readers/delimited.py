"""Rows of text cells, from a CSV file or a workbook, as a sheet."""

from array import array
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from ..errors import NnetError, notices
from ..limits import check_size
from .categories import tidy
from .cells import SEPARATOR, Origin, is_gap
from .layout import SAMPLE_ROWS, Row, filled_width, find_delimiter, find_start, records
from .margins import may_be_footer
from .messages import counted, fault, place, quoted
from .numerals import is_number
from .sheet import Sheet, default_name

BATCH_CELLS = 10_000
SAMPLE_CELLS = 100_000

Entry = tuple[int, int, Row]
"""A row that is not empty, after its line number and its place among all the rows."""


@dataclass
class _Entries:
    """The rows that are not empty. `last` becomes the place of the last row that has cells."""

    rows: Iterable[tuple[int, Row]]
    last: int = 0

    def __iter__(self) -> Iterator[Entry]:
        for index, (line, row) in enumerate(self.rows, 1):
            if row and (row[0].strip() or any(map(str.strip, row))):
                self.last = index
                yield line, index, row
            elif row:
                self.last = index


def read_csv(source: str, text: str, expected: Collection[str] = ()) -> Sheet:
    """`expected` holds the training file's column names, when this is a test file."""
    delimiter = find_delimiter(text)
    return read_rows(source, records(source, text, delimiter), expected, delimiter)


def read_rows(
    source: str, rows: Iterable[tuple[int, Row]], expected: Collection[str], delimiter: str = ","
) -> Sheet:
    """`rows` holds every row, even an empty one, with its line number."""
    filled = _Entries(rows)
    entries = iter(filled)
    opening = _opening(source, entries)
    start, has_header = find_start([row for *_, row in opening], expected)
    top_line, _, top = opening[start]
    _mention_doubt(place(source, top_line), top, has_header)
    if has_header and _lacks_row_names(top, [row for *_, row in opening[start + 1 :]]):
        top = ["", *top]
    widest = max(filled_width(row) for *_, row in opening[start:])
    width = filled_width(top) if has_header else min(len(top), widest)
    # Files joined end to end repeat their header, but a row of numbers may simply recur.
    repeated = top if has_header and not all(map(is_number, top)) else None
    first = start + has_header
    body = (entry for entry in chain(opening[first:], entries) if entry[2] != repeated)
    columns, lines, places = _gather(source, body, width, delimiter)
    names = [tidy(name) for name in top[:width]] if has_header else [""] * width
    # Spreadsheets save their empty margins too. Without a header, position is all a column has.
    kept = [i for i in range(width) if names[i] or not has_header or columns[i].strip("\0 ")]
    above = opening[first - 1][1] if first else 0
    return Sheet(
        Origin(source, lines, [columns[index] for index in kept]),
        tuple(names[index] or default_name(index) for index in kept),
        np.asarray(places) - above,
        filled.last - above,
    )


def _lacks_row_names(header: Row, rows: list[Row]) -> bool:
    """Whether each row starts with its own name or number, which R leaves without a heading."""
    if len(rows) < 3 or any(len(row) != len(header) + 1 for row in rows):
        return False
    names = [row[0] for row in rows]
    counted_up = names == [str(number) for number in range(1, len(rows) + 1)]
    distinct = len(set(names)) == len(names) and not any(map(is_number, names))
    return (counted_up or distinct) and any(row[-1].strip() for row in rows) and header[-1] != ""


def _mention_doubt(where: str, top: Row, has_header: bool) -> None:
    if has_header and any(map(is_number, top)):
        notices.warning(f"{where}: read as the header, although it holds numbers")
    elif not has_header and not all(is_number(cell) or is_gap(cell) for cell in top):
        notices.warning(f"{where}: read as data, since it does not look like a header")


def _opening(source: str, entries: Iterator[Entry]) -> list[Entry]:
    """Enough rows to tell the layout from."""
    opening, cells = [], 0
    for entry in islice(entries, SAMPLE_ROWS):
        check_size(source, 1, len(entry[2]))
        opening.append(entry)
        cells += len(entry[2])
        if cells > SAMPLE_CELLS and len(opening) > 4:
            break
    if not opening:
        raise fault(source, "the file has no rows")
    return opening


def _gather(
    source: str, entries: Iterator[Entry], width: int, delimiter: str
) -> tuple[list[str], "array[int]", "array[int]"]:
    """Each column's cells, joined, and each row's line number and place."""
    pieces: list[list[str]] = [[] for _ in range(width)]
    lines, places = array("q"), array("q")
    ragged: NnetError | None = None
    while batch := list(islice(entries, max(16, BATCH_CELLS // width))):
        for line, _, row in batch:
            if len(row) != width and (len(row) < width or filled_width(row) > width):
                found = f"{counted(len(row), 'cell')} for {counted(width, 'column')}"
                ragged = ragged or fault(source, f"{found} in {quoted(delimiter.join(row))}", line)
                # Only totals and notes may be short, and no data may follow them.
                if len(row) > width or not may_be_footer(row):
                    raise ragged
                row += [""] * (width - len(row))
            elif ragged and not may_be_footer(row):
                raise ragged
        batch_lines, batch_places, rows = zip(*batch, strict=True)
        lines.extend(batch_lines)
        places.extend(batch_places)
        check_size(source, len(lines), width)
        for column, cells in zip(pieces, zip(*rows, strict=False), strict=False):
            column.append(SEPARATOR.join(cells))
    return [SEPARATOR.join(column) for column in pieces], lines, places
