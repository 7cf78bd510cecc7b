"""Categories and classes: which spellings mean the same, and how two files' lists line up."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from ..dataset import Integers
from ..errors import notices
from ..limits import MAX_CLASSES
from ..table import MISSING, Column
from .messages import counted, fault, listed, place
from .numerals import format_number, plain_number

INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\xad"))
DECIMAL_COMMA = re.compile(r",(?=\d\d?$)")


def tidy(text: str) -> str:
    """`text` without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", text.translate(INVISIBLE)).split())


def loose(text: str) -> str:
    """A key that ignores case, spacing, Unicode form, a final full stop and number format."""
    key = unicodedata.normalize("NFKC", tidy(text)).casefold().removesuffix(".")
    number = plain_number(DECIMAL_COMMA.sub(".", key))
    # Long codes, such as serial numbers, differ in digits that a float drops.
    return format_number(number) if number is not None and abs(number) < 1e15 else key


def in_order(categories: Iterable[str]) -> tuple[str, ...]:
    """Sorted, by value if all are numbers."""
    texts = sorted(categories)
    if all(plain_number(text) is not None for text in texts):
        texts.sort(key=float)
    return tuple(texts)


def find_each(wanted: Sequence[str], among: Sequence[str]) -> list[int | None]:
    """Where each wanted text is: spelled exactly so, or else the only loose match."""
    exact = {text: index for index, text in enumerate(among)}
    if all(text in exact for text in wanted):
        return [exact[text] for text in wanted]
    similar: dict[str, int | None] = {}
    for index, key in enumerate(map(loose, among)):
        similar[key] = None if key in similar else index
    return [exact[text] if text in exact else similar.get(loose(text)) for text in wanted]


def numbers_as_labels(column: Column) -> Column:
    present = ~np.isnan(column.values)
    levels = np.unique(column.values[present])
    codes = np.where(present, np.searchsorted(levels, column.values), MISSING)
    return Column(column.name, codes, tuple(map(format_number, levels.tolist())))


def used_only(column: Column) -> Column:
    """The column without the categories that no row has."""
    categories = column.categories or ()
    used = np.flatnonzero(np.bincount(column.values + 1, minlength=1)[1:])
    codes = np.full(len(categories) + 1, MISSING)
    codes[used] = np.arange(len(used))
    return Column(column.name, codes[column.values], tuple(categories[index] for index in used))


def aligned(source: str, column: Column, known: tuple[str, ...], consequence: str) -> Column:
    """The column with `known` as its first categories. Any others follow, with a notice."""
    column = used_only(column)
    categories = column.categories or ()
    codes, new = [], list[str]()
    for category, code in zip(categories, find_each(categories, known), strict=True):
        codes.append(len(known) + len(new) if code is None else code)
        if code is None:
            new.append(category)
    values = np.array([*codes, MISSING], dtype=np.int32)[column.values]
    if new:
        rows = counted(int((values >= len(known)).sum()), "row")
        where = place(source, column=column.name)
        notices.warning(f"{where}: no training row has {listed(new)} ({rows}); {consequence}")
    return Column(column.name, values, (*known, *new))


def aligned_classes(source: str, column: Column, known: tuple[str, ...]) -> Column:
    column = used_only(column)
    _check_class_count(source, column)
    return aligned(source, column, known, "such rows count as wrong")


def training_classes(source: str, column: Column) -> tuple[Column, Integers | slice]:
    """The class column with only the classes that have rows, and the rows that have a class."""
    column = used_only(column)
    _check_class_count(source, column)
    classes = column.categories or ()
    if len(classes) < 2:
        found = f"every row's class is {listed(classes)}" if classes else "no row has a class"
        raise fault(source, f"{found}; training needs at least two classes", column=column.name)
    labelled = np.flatnonzero(column.values != MISSING)
    if skipped := len(column.values) - len(labelled):
        notices.warning(f"{source}: skipped {counted(skipped, 'row')} with no class")
    return column, labelled if skipped else slice(None)


def _check_class_count(source: str, column: Column) -> None:
    if (count := len(column.categories or ())) > MAX_CLASSES:
        problem = f"{count:,} classes exceed the limit of {MAX_CLASSES:,}"
        raise fault(source, problem, column=column.name)
