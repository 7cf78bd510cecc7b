"""Images as CSV, one per line. Such files are large, so they are parsed a block at a time."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import dropwhile

import numpy as np

from ..dataset import Floats
from ..limits import check_size
from .messages import counted, fault, quoted
from .numerals import plain_number
from .source import whole_lines, with_lf

LARGEST = float(np.finfo(np.float32).max)
FIXED_CELL = re.compile(rb"([0-9]{1,3})\.([0-9]{1,6}),")
NUMBER_START = re.compile(r"""[ "']*+(?:[-+.]*+\d|-?(?:nan|inf)\b)""")
LF = ord("\n")
PADDING = " \t,;"


def read_pixels(source: str, chunks: Iterable[bytes]) -> Floats:
    """The (images, values) matrix, in float32."""
    # A bytearray grows in place, where joining arrays would need twice the memory.
    content, width, rows, line = bytearray(), 0, 0, 1
    for block in whole_lines(source, chunks):
        values = _fixed_width(block)
        if values is not None and width in (0, values.shape[1]):
            line += len(values)
        else:
            lines = _text(source, block).split("\n")
            values = _free_form(source, lines, line, width)
            line += len(lines) - 1
        rows, width = rows + len(values), values.shape[1]
        check_size(source, rows, width, "inputs")
        content += values.tobytes()
    if not rows:
        raise fault(source, "the file has no rows of numbers")
    return np.frombuffer(content, np.float32).reshape(rows, width)


def _text(source: str, block: bytes) -> str:
    if b"\0" in block:
        raise fault(source, "this is neither IDX nor CSV in ASCII or UTF-8")
    return with_lf(block.decode("utf-8-sig", "replace"))


def _fixed_width(block: bytes) -> Floats | None:
    """The short cut for cells that all look like 0.123456, whose digits can be read in columns."""
    first, length = FIXED_CELL.match(block), block.find(b"\n") + 1
    if not first or not length or len(block) % length or length % first.end():
        return None
    size, point = first.end(), first.end(1)
    cells = np.frombuffer(block, np.uint8).reshape(-1, length // size, size)
    *places, ends = np.ascontiguousarray(cells.transpose(2, 0, 1))
    marks = places.pop(point)
    if (marks != ord(".")).any() or (ends[:, :-1] != ord(",")).any() or (ends[:, -1] != LF).any():
        return None
    whole = np.zeros(marks.shape, np.int32)
    for place in places:
        digits = place - ord("0")
        if digits.max() > 9:
            return None
        whole *= 10
        whole += digits
    return np.asarray(whole / 10 ** len(first[2]), np.float32)


def _free_form(source: str, lines: list[str], first_line: int, width: int) -> Floats:
    """The rows of one block. `width` is 0 until the file's first row has set it."""
    trimmed = (line.rstrip(PADDING) for line in lines)
    rows = {number: row for number, row in enumerate(trimmed, first_line) if row.strip()}
    if not width:
        rows = dict(dropwhile(lambda entry: _is_heading(entry[1]), rows.items()))
    if not rows:
        return np.empty((0, width), np.float32)
    top = next(iter(rows.values()))
    delimiter = next((mark for mark in ";\t," if mark in top), None)
    if delimiter in (";", "\t"):
        rows = {number: row.replace(",", ".") for number, row in rows.items()}
    width = width or len(top.split(delimiter))
    with suppress(ValueError):
        values = np.loadtxt(
            rows.values(), np.float32, comments=None, delimiter=delimiter, quotechar='"', ndmin=2
        )
        if values.shape == (len(rows), width) and np.isfinite(values).all():
            return values
    checked = [_row(source, number, row.split(delimiter), width) for number, row in rows.items()]
    return np.array(checked, np.float32)


def _is_heading(row: str) -> bool:
    """Whether this is a title or a header, rather than an image with a fault."""
    cells = re.split(r"[,;\t]", row.lower())
    if len(cells) > 9 and cells == [str(index) for index in range(len(cells))]:
        return True  # The column names that pandas gives to a bare matrix.
    return not any(map(NUMBER_START.match, cells))


def _row(source: str, line: int, cells: list[str], width: int) -> list[float]:
    if len(cells) != width:
        found = f"{counted(len(cells), 'value')}, but the first row has {width:,}"
        raise fault(source, f"{found}; the file is ragged or cut off", line)
    values = []
    for column, cell in enumerate(cells, 1):
        value = plain_number(cell.strip().removeprefix('"').removesuffix('"'))
        if value is None or abs(value) > LARGEST:
            raise fault(source, f"{quoted(cell)} is not a finite number", line, column)
        values.append(value)
    return values
