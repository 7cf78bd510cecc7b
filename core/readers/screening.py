"""Columns that can be read but are no features: identifiers, counters, free text, constants."""

import re
from typing import NamedTuple

import numpy as np

from ..columns import Column
from ..dataset import Floats
from .categories import FEW, rarely_repeats
from .messages import quoted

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
YEARS = 1800, 2100
TELLING_REPEATS = 12
"""A measurement that should have repeated so often, but never does, is none."""


class Finding(NamedTuple):
    """Why a column is no feature. Outside a study, only a `certain` finding stops the work."""

    kind: str
    reason: str
    certain: bool


def screen(column: Column, trust_numbers: bool = False) -> Finding | None:
    missing = column.missing
    present = column.values[~missing]
    if not len(present):
        return Finding("constant", "it is empty", False)
    if not missing.any() and present.min() == present.max():
        return Finding("constant", f"it is always {quoted(column.show(present[0]))}", False)
    if column.kind == "category":
        return _screen_categories(column)
    whole = len(present) >= FEW / 2 and (present == present.round()).all()
    if column.kind == "number" and whole and not trust_numbers:
        with np.errstate(over="ignore"):
            return _screen_whole_numbers(column.name, present)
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


def _screen_whole_numbers(name: str, values: Floats) -> Finding | None:
    levels = np.unique(values)
    distinct, steps = len(levels) == len(values), np.diff(values)
    named_so = ID_NAME.fullmatch(name) or (distinct and SERIAL_NAME.fullmatch(name))
    are_years = YEARS[0] <= levels[0] and levels[-1] <= YEARS[1]
    if distinct and (steps == steps[0]).all() and (named_so or not are_years):
        from_start = name == "column1" and steps[0] == 1 and values[0] in (0, 1)
        return Finding(
            "counter", "it counts the rows, like an identifier", bool(named_so or from_start)
        )
    if distinct and not (named_so or are_years) and _expected_repeats(levels) >= TELLING_REPEATS:
        return Finding("identifier", "it looks like an identifier, since no number recurs", False)
    if named_so and (distinct or len(levels) > max(FEW, len(values) / 2)):
        return Finding(
            "identifier", "it looks like an identifier, by its name and values", distinct
        )
    return None


def _expected_repeats(levels: Floats) -> float:
    """Of random whole numbers whose median gap is g, about one in 3 g repeats another."""
    return float(len(levels) / (3 * np.median(np.diff(levels))))
