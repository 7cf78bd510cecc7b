"""Which characters a report can draw, and what becomes of the others."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font

from ..core.errors import notices

FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
"""Holds DejaVu Sans: the font of the figures, and the last resort of both PDF engines."""

MAX_LISTED = 8

_missing: ContextVar[set[str]] = ContextVar("missing")


def printable(text: str) -> str:
    """`text` on one line, with each character that cannot be drawn spelt out, as in [U+4E2D]."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(" " if char in "\t\r\n" else _visible(char) for char in composed)


@contextmanager
def noticing_missing_characters() -> Iterator[None]:
    """Give one notice for all that `printable` has to spell out inside this block."""
    missing: set[str] = set()
    token = _missing.set(missing)
    try:
        yield
    finally:
        _missing.reset(token)
    if missing:
        listed = ", ".join(map(_code_point, sorted(missing)[:MAX_LISTED]))
        more = f" and {len(missing) - MAX_LISTED} more" if len(missing) > MAX_LISTED else ""
        notices.warning("no font can draw %s%s; the report shows code points instead", listed, more)


def _visible(char: str) -> str:
    # Control and format characters may have a glyph, but it is blank.
    blank = unicodedata.category(char) in ("Cc", "Cf", "Zl", "Zp")
    if ord(char) in _drawable() and not blank:
        return char
    _missing.get(set()).add(char)
    return f"[{_code_point(char)}]"


def _code_point(char: str) -> str:
    return f"U+{ord(char):04X}"


@cache
def _drawable() -> frozenset[int]:
    # LuaTeX takes the replacement character for broken UTF-8.
    return frozenset(FT2Font(str(FOLDER / "DejaVuSans.ttf")).get_charmap()) - {0xFFFD}
