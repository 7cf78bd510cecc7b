"""Values as LaTeX source, in which they stay text and fit the page."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

from fontTools.unicodedata import ot_tags_from_script, script

from ..fonts import on_one_line, printable, system_font
from ..wording import MINUS, NBSP

ESCAPES = {char: "\\" + char for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "'": r"\textquotesingle{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    # After \\ or \item, these would be read as arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    MINUS: r"\textminus{}",
    NBSP: "~",
}
LONG_WORD = re.compile(r"[^ ]{25,}")
PIECE_OF_LONG_WORD = re.compile(r".{0,7}[_/.]|.{1,8}")
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
INSIDE_LIGATURE = re.compile(r"(?<=([-,<>]))(?=\1)")
VIRAMA = 9
"""The combining class of such signs."""

LINE_CHARACTERS = 96
"""About how many characters of a table fit across the page."""
GUTTER_CHARACTERS = 2.6


class Latex(str):
    """Source that is not to be escaped: the output of a macro, a set block or the `safe` filter."""


def escape(value: object) -> Latex:
    """LaTeX that prints `value` as it reads, and lets a long word break across lines."""
    if isinstance(value, Latex):
        return value
    text = LONG_WORD.sub(_mark_breaks, on_one_line(str(value)))
    source = "".join(ESCAPES.get(char, char) for char in text)
    return Latex(INSIDE_LIGATURE.sub(r"\\mbox{}", source).replace("\n", r"\allowbreak{}"))


def _mark_breaks(word: re.Match[str]) -> str:
    pieces = PIECE_OF_LONG_WORD.findall(word[0])
    marked = (("" if _is_bound(*pair) else "\n") + pair[1] for pair in pairwise(pieces))
    return "".join([pieces[0], *marked])


def _is_bound(before: str, after: str) -> bool:
    """A mark belongs to the letter before it, and an Indic virama joins two consonants."""
    return unicodedata.category(after[0])[0] == "M" or unicodedata.combining(before[-1]) == VIRAMA


def drawable(source: str) -> str:
    """`source` as a PDF can show it: what no font has is spelt out, and the fonts are named."""
    source = NOT_ASCII.sub(_spell_out, source)
    fonts = {
        (font, ot_tags_from_script(script(char))[0])
        for char in set(source)
        if (font := system_font(char))
    }
    scripts = dict(sorted(fonts))  # Any real script's tag sorts after DFLT.
    named = "".join(f', "{font.family}:mode=harf;script={tag};"' for font, tag in scripts.items())
    # preamble.tex reads this. It shares the first line, so that line numbers stay true.
    return rf"\def\nnetfonts{{{named}}}{source}" if named else source


def _spell_out(text: re.Match[str]) -> str:
    return printable(text[0]).replace("[", ESCAPES["["]).replace("]", ESCAPES["]"])


def column_types(align: str, rows: Iterable[Sequence[object]]) -> Latex:
    """A table's column types from its letters l, c and r. The widest columns wrap, if any must."""
    widths = [max(map(_length, column)) for column in zip(*rows, strict=True)]
    if len(widths) != len(align):
        raise ValueError(f"{len(widths)} columns do not match the alignment {align!r}")
    room = LINE_CHARACTERS - GUTTER_CHARACTERS * len(widths)
    limit = max(widths)
    while limit > 4 and sum(min(width, limit) for width in widths) > room:
        limit -= 1
    ragged = {"l": "raggedright", "c": "centering", "r": "raggedleft"}
    wrapping = rf"\arraybackslash}}p{{{limit / LINE_CHARACTERS:.2f}\linewidth}}"
    return Latex(
        "".join(
            letter if width <= limit else rf">{{\{ragged[letter]}{wrapping}"
            for letter, width in zip(align, widths, strict=True)
        )
    )


def _length(cell: object) -> int:
    """The width of a cell in characters, of which capitals are wider, and Chinese wider still."""
    text = re.sub(r"\\\w+|[${}]", "", cell) if isinstance(cell, Latex) else printable(str(cell))
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + sum(map(str.isupper, text)) // 2 + wide
