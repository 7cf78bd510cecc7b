"""Where the table is in a CSV file: its delimiter, and any title and header above the data."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from ..errors import NnetError
from .categories import loose, tidy
from .cells import is_gap
from .messages import fault
from .numerals import is_number, plain_number
from .source import BLOCK_SIZE, text_lines

Row = list[str]

DELIMITERS = "\t;|,"
"""The comma is last, and so loses ties, because it is also a decimal mark."""
SAMPLE_ROWS = 100


def numbered_rows(source: str, text: str, delimiter: str) -> Iterator[tuple[int, Row]]:
    """The records that are not empty."""
    return (record for record in records(source, text, delimiter) if any(map(str.strip, record[1])))


def records(source: str, text: str, delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each row, with the number of its first line."""
    lines = (line + "\n" for line in text_lines(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f"a quote is out of place or never closed, or a cell is too long ({error})"
        raise fault(source, problem.replace("\t", "tab"), line) from None


def find_delimiter(text: str) -> str:
    """The one that splits the most opening rows into the same number of cells."""

    def agreeing_rows(delimiter: str) -> int:
        widths = Counter[int]()
        with suppress(NnetError):
            for _, row in islice(numbered_rows("", opening, delimiter), SAMPLE_ROWS):
                widths[len(row)] += len(row) > 1
        return max(widths.values(), default=0)

    opening = text[: 4 * BLOCK_SIZE]
    scores = {delimiter: agreeing_rows(delimiter) for delimiter in DELIMITERS}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    # Spaces also stand inside cells, so they separate only columns of numbers.
    rows = [line.split() for line in islice(text_lines(opening), SAMPLE_ROWS) if line.strip()]
    spaced = [row for row in rows if len(row) > 2 and 2 * sum(map(is_number, row)) > len(row)]
    return " " if 2 * len(spaced) > len(rows) else ","


def filled_width(row: Row) -> int:
    """The number of cells, without the empty ones at the end."""
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return width


def find_start(rows: Sequence[Row], expected: Collection[str]) -> tuple[int, bool]:
    """The index of the table's first row, and whether it is a header.

    `expected` holds the training file's column names, when this is a test file.
    """
    [(width, _)] = Counter(map(filled_width, reversed(rows))).most_common(1)
    start = next(index for index, row in enumerate(rows) if filled_width(row) >= width)
    # A row with numbers displaces only rows too short to be a header or data themselves.
    plausible = not any(map(is_number, rows[start])) or all(
        2 * filled_width(row) <= width for row in rows[:start]
    )
    if plausible and _is_header(rows[start], rows[start + 1 :], expected):
        return start, True
    # Short rows above something that is no header may be data, unless they are a lone phrase.
    first = next((index for index in range(start) if not _is_title(rows[index])), start)
    return first, first < start and _is_header(rows[first], rows[first + 1 :], expected)


def _is_title(row: Row) -> bool:
    return filled_width(row) == 1 and not is_number(row[0])


def _is_header(top: Row, below: Sequence[Row], expected: Collection[str]) -> bool:
    """Whether the cells of `top` are, on the whole, unlike those beneath them."""
    names = [tidy(cell) for cell in top[: filled_width(top)]]
    keys = set(map(loose, expected))
    if 2 * sum(loose(name) in keys and not is_number(name) for name in names) > len(names):
        return True
    if len(names) > 2 and names == [str(index) for index in range(len(names))]:
        return True  # The column names that pandas gives to a bare matrix.
    below = [row for row in below if row != top]
    if not below:
        return not (expected or any(map(is_number, names)))
    fits = [
        _fits(name, [row[index] for row in below if index < len(row)])
        for index, name in enumerate(names)
        if not is_gap(name)
    ]
    if all(fits):
        return False
    return 2 * sum(fits) <= len(fits) or (not fits[-1] and _are_numbered_names(names))


def _fits(cell: str, column: list[str]) -> bool:
    if is_number(cell):
        return any(map(is_number, column)) or all(map(is_gap, column))
    return loose(cell) in map(loose, set(column))


def _are_numbered_names(names: list[str]) -> bool:
    """Whether rising numbers lead up to a word, as in the header 2019, 2020, 2021, class."""
    numbers = [number for name in names if (number := plain_number(name)) is not None]
    return len(numbers) > 1 and all(earlier < later for earlier, later in pairwise(numbers))
