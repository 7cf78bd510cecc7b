"""Columns that can be read but are no features: identifiers, counters, free text, constants."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..columns import Column
from ..dataset import Floats
from .categories import FEW, rarely_repeats
from .messages import quoted
from .sheet import Sheet, default_name

ID_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|uid|key)|id[ _.-].*|#|(?:user|cust|customer|order|emp|patient)id)"
    r"|.*[a-z]I[dD]|[A-Z]ID"
)
SERIAL_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?(?:no\.?|nr\.?|num|number|index)|row|unnamed: \d+)|.*[a-z](?:No|Number)"
)
PERSON_NAME = re.compile(
    r"(?:(?:first|last|full|sur|given|family|customer|patient|user|host)[ _.-]?)?name|e-?mail",
    re.IGNORECASE,
)
TIME_NAME = re.compile(r"^(?:year|date)$", re.IGNORECASE)
YEARS = 1800, 2100
MOST_IDENTIFIERS = 2
TELLING_REPEATS = 12
"""A measurement that should have repeated so often, but never does, is none."""


class Finding(NamedTuple):
    """Why a column is no feature. Outside a study, only a `certain` finding stops the work."""

    kind: str
    reason: str
    certain: bool


UNREPEATED = Finding("identifier", "it looks like an identifier, since no number recurs", False)


def screen(sheet: Sheet, columns: Iterable[Column]) -> dict[str, Finding]:
    """By name, those of a sheet's columns that are no features."""
    findings = {each.name: found for each in columns if (found := _screen(sheet, each))}
    # A table has an identifier or two. More such columns are ranks.
    if sum(each == UNREPEATED for each in findings.values()) > MOST_IDENTIFIERS:
        return {name: each for name, each in findings.items() if each != UNREPEATED}
    return findings


def _screen(sheet: Sheet, column: Column) -> Finding | None:
    missing = column.missing
    present = column.values[~missing]
    if not len(present):
        return Finding("constant", "it is empty", False)
    if not missing.any() and present.min() == present.max():
        return Finding("constant", f"it is always {quoted(column.show(present[0]))}", False)
    if column.kind == "category":
        return _screen_categories(column)
    whole = len(present) >= FEW / 2 and (present == present.round()).all()
    if column.kind == "number" and whole and not sheet.is_array:
        with np.errstate(over="ignore"):
            # pandas and R leave the heading of their row labels empty.
            unnamed = column.name == default_name(0) and default_name(1) not in sheet.names[:2]
            return _screen_whole_numbers(column.name, present, unnamed)
    return None


def _screen_categories(column: Column) -> Finding | None:
    counts = column.counts
    used = np.flatnonzero(counts)
    certain = rarely_repeats(counts)
    named_so = len(used) > max(FEW, counts.sum() / 10) and PERSON_NAME.fullmatch(column.name)
    if not (certain or named_so):
        return None
    sample = [column.show(code) for code in used[:: 1 + len(used) // FEW]]
    wordy = 2 * sum(" " in text for text in sample) > len(sample) or not certain
    kind, what = ("text", "names or free text") if wordy else ("identifier", "an identifier")
    reason = f"{len(used):,} different values, such as {quoted(sample[0])}, suggest {what}"
    return Finding(kind, reason, certain and not column.spelling.declared)


def _screen_whole_numbers(name: str, values: Floats, unnamed: bool) -> Finding | None:
    levels = np.unique(values)
    distinct, steps = len(levels) == len(values), np.diff(values)
    named_so = bool(ID_NAME.fullmatch(name) or (distinct and SERIAL_NAME.fullmatch(name)))
    if not named_so and (
        not distinct or TIME_NAME.search(name) or YEARS[0] <= levels[0] <= levels[-1] <= YEARS[1]
    ):
        return None
    from_start = steps[0] == 1 and values[0] in (0, 1)
    # A short run of even steps, such as doses of 10, 20 and 30, is as likely to be a design.
    long = len(levels) >= 3 * TELLING_REPEATS
    if distinct and (steps == steps[0]).all() and (named_so or from_start or long):
        certain = named_so or bool(from_start and name == default_name(0))
        return Finding("counter", "it counts the rows, like an identifier", certain)
    if unnamed or (named_so and (distinct or len(levels) > max(FEW, len(values) / 2))):
        reason = "it looks like an identifier, by its name and values"
        return Finding("identifier", reason, named_so and distinct)
    return UNREPEATED if not named_so and _expected_repeats(levels) >= TELLING_REPEATS else None


def _expected_repeats(levels: Floats) -> float:
    """Of random whole numbers whose median gap is g, about one in 3 g repeats another."""
    return float(len(levels) / (3 * np.median(np.diff(levels))))
