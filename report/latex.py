"""From a Jinja2 template to LaTeX source, in which every value stays text.

Templates write `<< value >>`, `<% statement %>` and `<# comment #>`, since LaTeX needs the braces.
"""

import re
import traceback
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from jinja2 import FileSystemLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from ..core.errors import NnetError
from ..core.recipe import format_setting
from .fonts import printable
from .wording import FILTERS, MINUS, NBSP

TEMPLATES = Path(__file__).with_name("templates")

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

LINE_CHARACTERS = 96
"""About how many characters of a table fit across the page."""
GUTTER_CHARACTERS = 2.6


class Latex(str):
    """Source that is not to be escaped: the output of a macro, a set block or the `safe` filter."""


def escape(value: object) -> Latex:
    """LaTeX that prints `value` as it reads, and lets a long word break across lines."""
    if isinstance(value, Latex):
        return value
    text = LONG_WORD.sub(_mark_breaks, printable(str(value)))
    source = "".join(ESCAPES.get(char, char) for char in text)
    return Latex(INSIDE_LIGATURE.sub(r"\\mbox{}", source).replace("\n", r"\allowbreak{}"))


def _mark_breaks(word: re.Match[str]) -> str:
    return "\n".join(PIECE_OF_LONG_WORD.findall(word[0]))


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
    """The width of a cell in characters, of which capitals are the wider."""
    text = re.sub(r"\\\w+|[${}]", "", cell) if isinstance(cell, Latex) else printable(str(cell))
    return len(text) + sum(map(str.isupper, text)) // 2


class _Environment(SandboxedEnvironment):
    # Jinja joins the output of macros with this, so marking it prevents a second escape.
    concat = staticmethod(lambda parts: Latex("".join(parts)))


def render(template: Path, context: Mapping[str, object]) -> str:
    """Fill in a template, which may include its neighbours and the files in TEMPLATES."""
    if not template.is_file():
        raise NnetError(f"{template}: no such template file")
    try:
        source = _environment(template.parent).get_template(template.name).render(context)
    except Exception as error:  # A template is a program, and can raise anything.
        raise NnetError(f"{_place(error, template)}: {_cause(error)}") from error
    # The template's own text may lack a font too.
    return NOT_ASCII.sub(lambda found: printable(found[0]), source)


def _environment(folder: Path) -> _Environment:
    environment = _Environment(
        loader=FileSystemLoader([folder, TEMPLATES], encoding="utf-8-sig"),
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
        finalize=escape,
        extensions=["jinja2.ext.do"],
    )
    environment.filters |= FILTERS | {
        "safe": Latex,
        "setting": format_setting,
        "column_types": column_types,
    }
    return environment


def _place(error: Exception, template: Path) -> str:
    """The last line of a template that ran, preferring the user's files to our macros."""
    if isinstance(error, TemplateSyntaxError):
        return f"{error.filename}, line {error.lineno}"
    places = [
        (not frame.f_code.co_filename.startswith(str(TEMPLATES)), depth, frame, line)
        for depth, (frame, line) in enumerate(traceback.walk_tb(error.__traceback__))
        if "__jinja_exception__" in frame.f_globals
    ]
    if not places:
        return str(template)
    *_, frame, line = max(places)
    return f"{frame.f_code.co_filename}, line {line}"


def _cause(error: Exception) -> str:
    if isinstance(error, TemplateNotFound):
        return f"no template named {error.name}"
    if isinstance(error, UnicodeDecodeError):
        return "a template must be UTF-8 text"
    return str(error).partition("\n")[0] or type(error).__name__
