"""Categories and classes: which spellings mean the same, and how two files' lists line up."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..columns import MISSING, Column, format_number
from ..dataset import Integers
from ..errors import notices
from ..limits import MAX_CLASSES
from .messages import counted, fault, listed, place
from .numerals import parse_number, plain_number

INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\xad"))
DECIMAL_COMMA = re.compile(r",(?=\d\d?$)")
WHOLE = re.compile(r"\+?(-?\d+)(?:\.0*)?")
SCIENTIFIC = re.compile(r"[-+]?\d(?:\.\d+)?e[-+]\d+")
TRUTHS = {
    **dict.fromkeys(("true", "yes", "t", "y", "1"), True),
    **dict.fromkeys(("false", "no", "f", "n", "0"), False),
}
FEW = 20
"""Up to this many distinct values are plausible categories, however short the table."""
COMMON = 5


def tidy(text: str) -> str:
    """`text` without the differences that nobody can see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())


def loose(text: str) -> str:
    """A key that ignores case, spacing, Unicode form and a final full stop.

    1 and 1.0 share a key, but 01 does not, and neither do 1.1 and 1.10.
    """
    key = unicodedata.normalize("NFKC", tidy(text)).casefold().removesuffix(".")
    if plain_number(numeral := DECIMAL_COMMA.sub(".", key)) is None:
        return key
    if whole := WHOLE.fullmatch(numeral):
        return whole[1]
    return format_number(float(numeral)) if SCIENTIFIC.fullmatch(numeral) else numeral


def truth_of(text: str) -> bool | None:
    return TRUTHS.get(loose(text))


def rarely_repeats(counts: Integers) -> bool:
    """Whether values that occur so often are identifiers or free text, rather than categories."""
    distinct, rows, common = np.count_nonzero(counts), counts.sum(), counts[counts >= COMMON]
    if len(common) >= COMMON and 4 * common.sum() >= rows:
        return False
    return bool(distinct == rows >= FEW / 2 or distinct > max(FEW, rows / 2))


def in_order(categories: Iterable[str]) -> tuple[str, ...]:
    """Sorted, by value if all are numbers."""
    texts = sorted(categories)
    if all(plain_number(text) is not None for text in texts):
        texts.sort(key=float)
    return tuple(texts)


def find_each(
    wanted: Sequence[str], among: Sequence[str], key: Callable[[str], object] = loose
) -> list[int | None]:
    """Where each wanted text is: spelled exactly so, or else the only one with its key."""
    exact = {text: index for index, text in enumerate(among)}
    if all(text in exact for text in wanted):
        return [exact[text] for text in wanted]
    similar: dict[object, int | None] = {}
    for index, each in enumerate(map(key, among)):
        similar[each] = None if each in similar or each is None else index
    return [exact[text] if text in exact else similar.get(key(text)) for text in wanted]


def numbers_as_labels(column: Column) -> Column:
    levels = np.unique(column.values[~column.missing])
    codes = np.where(column.missing, MISSING, np.searchsorted(levels, column.values))
    return Column(column.name, codes, tuple(map(format_number, levels.tolist())))


def _value(text: str) -> float | None:
    number = parse_number(text)
    # Long codes, such as serial numbers, differ in digits that a float drops.
    return number if number is not None and abs(number) < 1e15 else None


def _matches(categories: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """Where another file's categories are among the known ones."""
    codes = find_each(categories, known)
    if None not in codes:
        return codes
    # A program that saved the file may have made 1 of 01, or of yes. It did so throughout.
    taken = set(codes) - {None}
    two_valued = all(truth_of(each) is not None for each in known)
    guesses = find_each(categories, known, truth_of if two_valued else _value)
    pairs = list(zip(codes, guesses, strict=True))
    if not two_valued and any(code is None and guess in taken for code, guess in pairs):
        return codes
    return [guess if code is None else code for code, guess in pairs]


def aligned(source: str, column: Column, known: tuple[str, ...], consequence: str) -> Column:
    """The column with `known` as its first categories. Any others follow, with a notice."""
    column = column.used_only()
    categories = column.categories or ()
    codes, new = [], list[str]()
    for category, code in zip(categories, _matches(categories, known), strict=True):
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
    column = column.used_only()
    _check_class_count(source, column)
    return aligned(source, column, known, "such rows count as wrong")


def checked_classes(source: str, column: Column) -> Column:
    """The column with only the classes that have rows, if they are enough and not too many."""
    column = column.used_only()
    _check_class_count(source, column)
    classes = column.categories or ()
    if len(classes) < 2:
        found = f"every row's class is {listed(classes)}" if classes else "no row has a class"
        raise fault(source, f"{found}; training needs at least two classes", column=column.name)
    return column


def _check_class_count(source: str, column: Column) -> None:
    if (count := len(column.categories or ())) > MAX_CLASSES:
        problem = f"{count:,} classes exceed the limit of {MAX_CLASSES:,}"
        raise fault(source, problem, column=column.name)
