"""The column to predict: classes, or a measurement."""

from dataclasses import replace

import numpy as np

from ..columns import MISSING, Column, Spelling
from ..errors import NnetError, option
from .amounts import plain_numbers, read_numbers
from .categories import FEW, checked_classes, loose, numbers_as_labels, rarely_repeats
from .cells import Cells
from .inference import forced_numbers, infer
from .labels import read_labels
from .messages import fault, listed
from .numerals import is_number
from .options import Reading

ROUND_STEP = 5


def read_target(cells: Cells, reading: Reading, forced: str | None) -> Column:
    """`forced` is "categorical" or "numeric" if the user said so of this column."""
    return _checked(cells, _typed(cells, reading, forced))


def _typed(cells: Cells, reading: Reading, forced: str | None) -> Column:
    if forced == "numeric":
        column = read_numbers(cells, forced_numbers(cells, Spelling()))
        return _classes(cells, column) if reading.task == "classification" else column
    if forced == "categorical" and reading.task != "regression":
        return read_labels(cells)
    if reading.task == "regression":
        return _measurement(cells, reading)
    try:
        column = infer(cells, reading.forgiving)
    except NnetError:
        if not reading.task:
            raise
        return read_labels(cells)
    if column.kind == "number":
        return _numeric_target(cells, column, reading)
    if reading.task:
        return column if column.kind == "category" else read_labels(cells)
    if column.kind == "date":
        raise _no_class(cells, "it holds dates")
    if rarely_repeats(column.counts):
        if reading.forgiving and all(map(is_number, cells.written)):
            return _measurement(cells, reading)
        distinct = np.count_nonzero(column.counts)
        raise _no_class(cells, f"with {distinct:,} different values this looks like an identifier")
    return column


def _measurement(cells: Cells, reading: Reading) -> Column:
    column = plain_numbers(cells) or infer(cells, reading.forgiving)
    if column.kind != "number" and not all(map(is_number, cells.written)):
        word = next(text for text in cells.written if not is_number(text))
        raise cells.fault(word, f"is not a number, which {option('task', 'regression')} needs")
    return column if column.kind == "number" else read_numbers(cells, Spelling())


def _numeric_target(cells: Cells, column: Column, reading: Reading) -> Column:
    present = column.values[~column.missing]
    levels = np.unique(present)
    distinct, rows = len(levels), len(present)
    fractional = distinct > 2 and (levels != levels.round()).any()
    most = FEW if reading.forgiving else max(FEW, rows**0.5)
    measured = fractional or distinct > min(most, max(5, rows / 2))
    # Nobody numbers classes 0, 10, 20 and on to 100, but a rounded measurement looks so.
    if reading.forgiving and distinct > FEW / 2 and not measured:
        measured = len(steps := np.unique(np.diff(levels / 2))) == 1 and steps[0] * 2 >= ROUND_STEP
    if reading.task or not measured or (distinct <= FEW and _spelt_apart(cells, distinct)):
        return _classes(cells, column)
    if reading.forgiving:
        return column
    problem = f"with {distinct:,} different values this looks like a measurement"
    raise _no_class(cells, problem, f"predict it with {option('task', 'regression')}, or ")


def _spelt_apart(cells: Cells, distinct: int) -> bool:
    """Whether labels such as 1.1 and 1.10 are one number, and each spelling has rows of its own."""
    if cells.typed:
        return False
    keys = {loose(text) for text in cells.written if is_number(text)}
    return len(keys) > distinct and all(cells.counts[text] > 1 for text in cells.written)


def _classes(cells: Cells, column: Column) -> Column:
    classes = numbers_as_labels(column)
    if cells.typed or column.spelling.gaps:
        return classes
    spellings = {loose(text) for text in cells.written}
    in_brackets = any("(" in text for text in spellings)
    if in_brackets or len(spellings) > len(classes.categories or ()):
        labels = read_labels(cells)
        return replace(labels, values=np.where(column.missing, MISSING, labels.values))
    return classes


def _no_class(cells: Cells, problem: str, remedy: str = "") -> NnetError:
    advice = f"{remedy}name the class with {option('target')}"
    return fault(cells.origin.source, f"{problem}, not a class; {advice}", column=cells.name)


def _checked(cells: Cells, column: Column) -> Column:
    """Refuse a measurement that never varies, and mention classes that have a single row."""
    if column.categories is None:
        if len(np.unique(column.values[~column.missing])) < 2:
            problem = "the target needs at least two different values"
            raise fault(cells.origin.source, problem, column=cells.name)
        return column
    column = checked_classes(cells.origin.source, column)
    # Such a class is often a typo, a second header or a line that was cut off.
    counts = column.counts
    lone = [name for name, count in zip(column.categories or (), counts, strict=True) if count == 1]
    if lone and counts.sum() >= FEW / 2:
        cells.mention(f"a class with only one row may be a typo: {listed(lone)}")
    return column
