"""What can be read but would mislead a network: identifiers, dates, measurements, stray rows."""

import re
from collections.abc import Sequence

import numpy as np

from ..errors import notices
from ..table import MISSING, Column
from .messages import counted, fault, listed, place, quoted, unusable

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d"
    rf"|\d\d?[- ]{MONTH}[- ]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}}|\d\d?:\d\d(?::\d\d)?)(?:[ T].*)?",
    re.IGNORECASE,
)
QUANTITY = re.compile(r"[-+]?\d+(?:[.,]\d+)? ?([^\W\d_]{1,4}|°[CF]?)|\(\d[\d.,]*\)")
IDENTIFIER_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|no\.?|nr\.?|number|index|key)|row|#|unnamed: \d+)|.*[a-z]I[dD]"
)
FEW = 20
"""Up to this many distinct values are plausible categories, however short the table."""


def check_input(source: str, column: Column) -> None:
    """Refuse an input column of a CSV file that is not a feature."""
    if column.categories is None:
        _check_numbers(source, column)
        return
    categories = column.categories
    example = quoted(categories[0])
    if 2 * sum(bool(DATE.fullmatch(category)) for category in categories) > len(categories):
        raise unusable(source, column.name, f"it holds dates or times, such as {example}")
    if len(categories) > 5 and all(map(QUANTITY.fullmatch, categories)):
        notices.warning(
            f"{place(source, column=column.name)}: values such as {example} are read as "
            "categories; remove the unit if they are measurements"
        )
    if _rarely_repeats(column):
        reason = f"{len(categories):,} different values, such as {example}, suggest"
        raise unusable(source, column.name, f"{reason} an identifier or free text")


def _rarely_repeats(column: Column) -> bool:
    distinct, rows = len(column.categories or ()), int((column.values != MISSING).sum())
    return distinct == rows >= FEW / 2 or distinct > max(FEW, rows / 2)


def _check_numbers(source: str, column: Column) -> None:
    values = column.values
    if len(values) < FEW / 2 or (values != values.round()).any():
        return
    counts_rows = values[0] in (0, 1) and (values == values[0] + np.arange(len(values))).all()
    named_so = IDENTIFIER_NAME.fullmatch(column.name) and len(np.unique(values)) == len(values)
    if named_so or (counts_rows and column.name == "column1"):
        raise unusable(source, column.name, "it looks like an identifier, with a number per row")
    if counts_rows:
        notices.warning(
            f"{place(source, column=column.name)}: it counts the rows; if it is an identifier, "
            f"leave it out with --ignore {quoted(column.name)}"
        )


def mention_lone_classes(source: str, column: Column) -> None:
    """A class with a single row is often a typo, a second header or a line that was cut off."""
    counts = np.bincount(column.values[column.values != MISSING])
    lone = [name for name, count in zip(column.categories or (), counts, strict=True) if count == 1]
    if lone and counts.sum() >= FEW / 2:
        where = place(source, column=column.name)
        notices.warning(f"{where}: a class with only one row may be a typo: {listed(lone)}")


def mention_blank_rows(source: str, columns: Sequence[Column]) -> None:
    """Such a test row still gets a prediction, but may be a row of units or a separator."""
    blank = np.ones(len(columns[0].values), bool)
    for column in columns:
        blank &= np.isnan(column.values) if column.categories is None else column.values == MISSING
    if blank.any():
        rows, first = counted(int(blank.sum()), "row"), blank.argmax() + 1
        notices.warning(f"{source}: every input is missing in {rows}, first in row {first}")


def check_target(source: str, column: Column) -> None:
    """Refuse a class column that holds a measurement, or a different word in most rows."""
    if column.categories is None:
        present = column.values[~np.isnan(column.values)]
        levels = np.unique(present)
        distinct, rows = len(levels), len(present)
        fractional = distinct > 2 and (levels != levels.round()).any()
        suspect = fractional or distinct > min(max(FEW, rows**0.5), max(5, rows / 2))
        kind = "a measurement"
    else:
        distinct, suspect, kind = len(column.categories), _rarely_repeats(column), "an identifier"
    if suspect:
        problem = f"with {distinct:,} different values this looks like {kind}, not a class"
        raise fault(source, f"{problem}; name the class with --target", column=column.name)
