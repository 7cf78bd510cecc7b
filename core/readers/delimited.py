"""A CSV or TSV file, kept as text until it is known what each column is for."""

import re
from array import array
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from ..errors import notices
from ..limits import check_size
from ..table import Column
from .categories import tidy
from .cells import SEPARATOR, Cells, is_gap
from .layout import SAMPLE_ROWS, Row, filled_width, find_delimiter, find_start, numbered_rows
from .messages import counted, fault, place, quoted
from .numerals import is_number
from .screening import check_input

BATCH_CELLS = 10_000
SAMPLE_CELLS = 100_000
# A mark that cannot be grouping digits, since it does not sit between 1 to 3 digits and 3 more.
DECIMAL_MARKS = {
    mark: re.compile(
        rf"\0 *+[-+]?(?:(?:0|\d{{4,}}+)[{mark}]\d++|\d[\d{group}]*+[{mark}](?:\d\d?|\d{{4,}}+))"
        r"(?:[eE][-+]?\d++)? *+(?![^\0])"
    )
    for mark, group in (".,", ",.")
}


@dataclass(frozen=True, eq=False)
class CsvSheet:
    source: str
    names: tuple[str, ...]
    joined_columns: Sequence[str]
    lines: Sequence[int]
    mark: str | None

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, index: int) -> Column:
        return self._cells(index).inferred()

    def input_column(self, index: int) -> Column:
        column = self.column(index)
        check_input(self.source, column)
        return column

    def numbers(self, index: int) -> Column:
        return self._cells(index).numbers()

    def labels(self, index: int, known: Collection[str]) -> Column:
        return self._cells(index).labels(known)

    def _cells(self, index: int) -> Cells:
        joined = self.joined_columns[index]
        return Cells(self.source, self.names[index], joined, self.lines, self.mark)


def default_name(index: int) -> str:
    return f"column{index + 1}"


def read_csv(source: str, text: str, expected: Collection[str] = ()) -> CsvSheet:
    """`expected` holds the training file's column names, when this is a test file."""
    delimiter = find_delimiter(text)
    rows = numbered_rows(source, text, delimiter)
    opening = _opening(source, rows)
    start, has_header = find_start([row for _, row in opening], expected)
    top_line, top = opening[start]
    _mention_doubt(place(source, top_line), top, has_header)
    widest = max(filled_width(row) for _, row in opening[start:])
    width = filled_width(top) if has_header else min(len(top), widest)
    # Files joined end to end repeat their header, but a row of numbers may simply recur.
    repeated = top if has_header and not all(map(is_number, top)) else None
    below = chain(opening[start + has_header :], rows)
    body = (entry for entry in below if entry[1] != repeated)
    columns, lines = _gather(source, body, width, delimiter)
    names = [tidy(name) for name in top[:width]] if has_header else [""] * width
    # Spreadsheets save their empty margins too. Without a header, position is all a column has.
    kept = [i for i in range(width) if names[i] or not has_header or columns[i].strip("\0 ")]
    return CsvSheet(
        source,
        tuple(names[index] or default_name(index) for index in kept),
        [columns[index] for index in kept],
        lines,
        _decimal_mark(columns),
    )


def _mention_doubt(where: str, top: Row, has_header: bool) -> None:
    if has_header and any(map(is_number, top)):
        notices.warning(f"{where}: read as the header, although it holds numbers")
    elif not has_header and not all(is_number(cell) or is_gap(cell) for cell in top):
        notices.warning(f"{where}: read as data, since it does not look like a header")


def _opening(source: str, rows: Iterator[tuple[int, Row]]) -> list[tuple[int, Row]]:
    """Enough rows to tell the layout from."""
    opening, cells = [], 0
    for line, row in islice(rows, SAMPLE_ROWS):
        check_size(source, 1, len(row))
        opening.append((line, row))
        cells += len(row)
        if cells > SAMPLE_CELLS and len(opening) > 4:
            break
    if not opening:
        raise fault(source, "the file has no rows")
    return opening


def _gather(
    source: str, rows: Iterator[tuple[int, Row]], width: int, delimiter: str
) -> tuple[list[str], Sequence[int]]:
    """Each column's cells, joined, and each row's line number."""
    pieces: list[list[str]] = [[] for _ in range(width)]
    lines = array("i")
    while batch := list(islice(rows, max(16, BATCH_CELLS // width))):
        for line, row in batch:
            if len(row) != width and (len(row) < width or filled_width(row) > width):
                found = f"{counted(len(row), 'cell')} for {counted(width, 'column')}"
                raise fault(source, f"{found} in {quoted(delimiter.join(row))}", line)
            lines.append(line)
        check_size(source, len(lines), width)
        columns = zip(*(row for _, row in batch), strict=False)
        for column, cells in zip(pieces, columns, strict=False):
            column.append(SEPARATOR.join(cells))
    return [SEPARATOR.join(column) for column in pieces], lines


def _decimal_mark(columns: Sequence[str]) -> str | None:
    """The mark that the file's numbers show beyond doubt, if they show just one."""
    shown = [
        mark
        for mark, pattern in DECIMAL_MARKS.items()
        if any(mark in column and pattern.search(SEPARATOR + column) for column in columns)
    ]
    return shown[0] if len(shown) == 1 else None
