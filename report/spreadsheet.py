"""CSV output that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 CSV. Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    text = io.StringIO()
    lines = chain([header], rows) if header else rows
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in lines)
    return text.getvalue().encode(errors="backslashreplace")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) and not PLAIN_NUMBER.fullmatch(value) else value
    return "" if value != value else value  # NaN is an empty cell.
