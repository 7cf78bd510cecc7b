"""Which font draws each character of a report, and what becomes of those that none can draw."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from ..core.errors import notices

FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
"""Holds DejaVu Sans: the font of the figures, and the first fallback of both PDF engines."""

PREFERRED = re.compile(r"NotoSans(CJK)?|Hiragino|PingFang|Kohinoor|msyh|YuGoth|malgun|Nirmala")
UNSUITABLE = re.compile(r"(?i)LastResort|Color.?Emoji|^\.")
"""The first has a placeholder for every character, and the others cannot be embedded."""
JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
MAX_LISTED = 8


@dataclass(frozen=True, order=True)
class SystemFont:
    """Of the fonts that have a character, the one of lowest `rank` draws it."""

    rank: int
    family: str
    path: Path


_missing: ContextVar[set[str]] = ContextVar("missing")
_in_use: set[SystemFont] = set()


def on_one_line(text: str) -> str:
    """`text` with each character that has no shape spelt out, as in [U+0007]."""
    composed = unicodedata.normalize("NFC", re.sub(f"[{JOINERS}]", "", text))
    spaced = re.sub("[\t\r\n]", " ", composed)
    return "".join(_spelt_out(char) if _is_blank(char) else char for char in spaced)


def printable(text: str) -> str:
    """As `on_one_line`, and also spelling out what no font of this machine can draw."""
    return "".join(char if _has_font(char) else _spelt_out(char) for char in on_one_line(text))


def can_print(text: str) -> bool:
    """Whether `printable` would leave `text` as it is."""
    with _collecting():
        return printable(text) == text


@cache
def system_font(char: str) -> SystemFont | None:
    """The font that draws `char` in place of DejaVu Sans, if one must and one can."""
    if char.isascii() or ord(char) in _bundled():
        return None
    for font, characters in filter(None, map(_opened, range(len(_candidates())))):
        if ord(char) in characters:
            if font not in _in_use:
                font_manager.fontManager.addfont(font.path)
                _in_use.add(font)
            return font
    return None


def fonts_in_use() -> list[SystemFont]:
    """Enough to draw all that `printable` has returned. Spare ones change nothing."""
    return sorted(_in_use)


@contextmanager
def noticing_missing_characters() -> Iterator[None]:
    """Give one notice for all that has to be spelt out inside this block."""
    with _collecting() as missing:
        yield
    if missing:
        listed = ", ".join(map(_code_point, sorted(missing)[:MAX_LISTED]))
        more = f" and {len(missing) - MAX_LISTED} more" if len(missing) > MAX_LISTED else ""
        notices.warning(
            f"no font here can draw {listed}{more}, so the PDF shows code points instead; "
            "the Noto fonts cover most scripts"
        )


@contextmanager
def _collecting() -> Iterator[set[str]]:
    token = _missing.set(set())
    try:
        yield _missing.get()
    finally:
        _missing.reset(token)


def _is_blank(char: str) -> bool:
    # LuaTeX takes the replacement character for broken UTF-8.
    return unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") or char == "\ufffd"


def _has_font(char: str) -> bool:
    return ord(char) in _bundled() or system_font(char) is not None


def _spelt_out(char: str) -> str:
    _missing.get(set()).add(char)
    return f"[{_code_point(char)}]"


def _code_point(char: str) -> str:
    return f"U+{ord(char):04X}"


@cache
def _bundled() -> frozenset[int]:
    return frozenset(FT2Font(str(FOLDER / "DejaVuSans.ttf")).get_charmap())


@cache
def _candidates() -> list[Path]:
    """The system's font files: the usual sans-serif ones first, and upright before the rest."""

    def order(path: Path) -> tuple[bool, bool, bool, Path]:
        styled = re.search("(?i)bold|italic|oblique|light|thin|black|medium", path.name)
        return bool(styled), not PREFERRED.match(path.name), "CJK" not in path.name, path

    paths = map(Path, font_manager.findSystemFonts())
    return sorted((path for path in paths if not UNSUITABLE.search(path.name)), key=order)


@cache
def _opened(rank: int) -> tuple[SystemFont, frozenset[int]] | None:
    path = _candidates()[rank]
    with suppress(OSError, RuntimeError):
        face = FT2Font(str(path))
        if face.scalable:
            return SystemFont(rank, face.family_name, path), frozenset(face.get_charmap())
    return None
