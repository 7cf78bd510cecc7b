"""What a column holds, judged by its cells: numbers, dates or categories."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from ..columns import Column, Spelling
from ..errors import NnetError
from .amounts import plain_numbers, read_numbers, with_gaps
from .cells import SEPARATOR, Cells
from .dates import parse_date, read_dates, serial_dates
from .labels import read_labels, verbatim
from .messages import listed
from .numerals import QUANTITY, bound_of, is_number
from .screening import ID_NAME

MOST_LEVELS = 12
RECURRING = 3
SAMPLE = 100
EXACT_INTEGERS = 2**53
DIGITS = re.compile(r"\d+")
LEADING_ZERO = re.compile(r"\0 *+0\d++ *+(?![^\0])")
LONG_INTEGER = re.compile(r" *+-?\d{16,}+ *+")
POSTCODE_NAME = re.compile(r"(?:.*[ _.-])?(?:zip|(?:zip|post|postal)[ _.-]?code)", re.IGNORECASE)
DATE_NAME = re.compile(r"(?<![A-Za-z])(?:date|DATE)|Date")
CODE = re.compile(r"[A-Za-z]{1,3}-?\d[\dA-Z.]*|\d+(?![KMB]$)[A-Za-c]\d*")
MISTYPED_DIGITS = str.maketrans("OolI", "0011")
PLACEHOLDER = re.compile(
    r"unk(?:nown)?|not? [a-z ]+|tb[acd]|n\.?[dm]\.?|\*+|\?+|-+|[-+]?inf(?:inity)?", re.IGNORECASE
)
FEWEST_QUANTITIES = 6


def infer(cells: Cells, forgiving: bool = False) -> Column:
    """Numbers if most cells are, so that a typo is an error and never changes the type.

    If `forgiving`, words that stand in for a number or a date are read as missing.
    """
    if cells.typed and cells.typed.kind != "number":
        return cells.typed
    if column := plain_numbers(cells):
        if (
            DATE_NAME.search(cells.name)
            and not _is_declared(cells)
            and (dates := serial_dates(column))
        ):
            return dates
        return _whole_numbers(cells, column) or column
    if _mostly_dates(cells):
        words = {text: cells.counts[text] for text in cells.written if not re.search(r"\d", text)}
        return read_dates(cells, with_gaps(cells, Spelling(), _stand_ins(words, forgiving)))
    words = {text: cells.counts[text] for text in cells.written if not is_number(text)}
    if unit := _shared_unit(words, len(cells.written)):
        words = {text: n for text, n in words.items() if not QUANTITY.fullmatch(text.strip())}
    elif words and not cells.typed and _are_categories(cells, words, forgiving):
        return read_labels(cells)
    return read_numbers(cells, with_gaps(cells, Spelling(unit=unit), _stand_ins(words, forgiving)))


def forced_numbers(cells: Cells, spelling: Spelling) -> Spelling:
    """The spelling under which every cell is a number or missing."""
    words = {text: cells.counts[text] for text in cells.written if not is_number(text)}
    if unit := spelling.unit or _shared_unit(words, len(cells.written), fewest=1):
        words = {text: n for text, n in words.items() if _unit(text) != unit}
    return with_gaps(cells, replace(spelling, unit=unit or spelling.unit), words)


def as_it_stands(cells: Cells) -> Column:
    """A column that is no input, and so must cause neither an error nor a notice."""
    if cells.typed and cells.typed.kind != "number":
        return cells.typed
    if column := plain_numbers(cells):
        return verbatim(cells) if _are_digit_codes(cells, column) else column
    with suppress(NnetError):
        if _mostly_dates(cells):
            return read_dates(cells, Spelling())
    return verbatim(cells)


def _is_declared(cells: Cells) -> bool:
    return bool(cells.typed and cells.typed.spelling.declared)


def _whole_numbers(cells: Cells, column: Column) -> Column | None:
    """The codes or dates that a column of plain numbers really holds, if it does."""
    present = column.values[~column.missing]
    if _is_declared(cells) or not len(present) or (present != present.round()).any():
        return None
    if _are_digit_codes(cells, column) or POSTCODE_NAME.fullmatch(cells.name):
        return read_labels(cells)
    if present.min() > 1900_00_00 and present.max() < 2100_00_00:
        with suppress(NnetError):
            if len(cells.written) > MOST_LEVELS or DATE_NAME.search(cells.name):
                return read_dates(replace(cells, content=column), Spelling())
    return None


def _are_digit_codes(cells: Cells, column: Column) -> bool:
    """Whether numbers would lose something: leading zeros, or digits that a float cannot hold."""
    if not isinstance(cells.content, str):
        return False
    if LEADING_ZERO.search(SEPARATOR + cells.content):
        return True
    if not (abs(column.values) >= EXACT_INTEGERS).any():
        return False
    long = {text.strip() for text in cells.written if LONG_INTEGER.fullmatch(text)}
    return len(long) >= 0.9 * len(cells.written) or len(set(map(float, long))) < len(long)


def _mostly_dates(cells: Cells) -> bool:
    sample = cells.written[:: 1 + len(cells.written) // SAMPLE]
    stamps = {text: parse_date(text) for text in sample}
    dates = [text for text, stamp in stamps.items() if stamp and stamp.days]
    # Seasons such as 2011-12 and 2012-13, or ratios such as 11:15 and 1:5, fit only in part.
    shapes = {DIGITS.sub("0", text) for text in dates}
    misfits = sum(DIGITS.sub("0", text) in shapes for text in sample if not stamps[text])
    return 2 * len(dates) > len(sample) and 20 * misfits <= len(dates)


def _unit(text: str) -> str | None:
    return match[2].lower() if (match := QUANTITY.fullmatch(text.strip())) else None


def _shared_unit(words: Mapping[str, int], distinct: int, fewest: int = FEWEST_QUANTITIES) -> str:
    """The one unit that nearly all of a column's different texts end in, or ""."""
    units = [unit for unit in map(_unit, words) if unit]
    shared = len(units) >= max(fewest, 0.8 * distinct) and len(set(units)) == 1
    return units[0] if shared else ""


def _are_categories(cells: Cells, words: Mapping[str, int], forgiving: bool) -> bool:
    numbers = [cells.counts[text] for text in cells.written if text not in words]
    # A few words among many different numbers are placeholders, however often they occur.
    if sum(words.values()) > sum(numbers) and len(numbers) <= max(len(words), MOST_LEVELS):
        return True
    whole = all(text.strip().isdigit() for text in cells.written if text not in words)
    if whole and ID_NAME.fullmatch(cells.name):
        return True
    suspects = {word for word in words if is_number(word.translate(MISTYPED_DIGITS))}
    codes = [n for word, n in words.items() if word not in suspects and _is_code(word)]
    # Among measurements that never recur, a few such words are typos.
    many = len(codes) >= (RECURRING if whole else MOST_LEVELS)
    recurring = sum(codes) >= RECURRING and 2 * len(numbers) <= sum(numbers)
    if (many or recurring) and 2 * len(codes) >= len(words) - len(suspects):
        return True
    # A short scale such as 2, 3, 4, 5more. Typos neither repeat so often nor spell whole words.
    often = RECURRING if forgiving and not suspects else max(RECURRING, len(cells.texts) / 20)
    levels = (
        n >= often or (forgiving and sum(numbers) > MOST_LEVELS and _is_word(word))
        for word, n in words.items()
    )
    if len(cells.counts) <= MOST_LEVELS and all(levels):
        cells.mention(f"read as categories, since it holds {listed(list(words))} among its numbers")
        return True
    return False


def _is_word(text: str) -> bool:
    text = text.strip()
    return len(text) > 3 and text.isalpha() and not PLACEHOLDER.fullmatch(text)


def _is_code(word: str) -> bool:
    """Whether it is like V58, 85123A or PC 17599."""
    word = word.strip()
    return bool(CODE.fullmatch(word) or (word[0].isalpha() and word[-3:].isdigit()))


def _stand_ins(words: Mapping[str, int], forgiving: bool) -> list[str]:
    """The words that no slip of the finger explains."""
    return [
        word
        for word, count in words.items()
        if forgiving
        and (
            bound_of(word)
            or PLACEHOLDER.fullmatch(word.strip())
            or (count >= RECURRING and not re.search(r"\d", word))
        )
    ]
