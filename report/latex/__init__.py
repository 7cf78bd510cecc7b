"""From a Jinja2 template to LaTeX source, in which every value stays text.

Templates write `<< value >>`, `<% statement %>` and `<# comment #>`, since LaTeX needs the braces.
"""

import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from jinja2 import FileSystemLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

from ...core.errors import NnetError
from ...core.recipe import format_setting
from ..wording import FILTERS
from .escaping import Latex, column_types, drawable, escape

__all__ = ["Latex", "check_template", "drawable", "escape", "in_one_piece", "render"]

REPORTS = Path(__file__).parent.parent
"""Any template can include a report's part by its path from here, such as study/data.tex."""
TEMPLATES = REPORTS / "templates"
INCLUDED_PART = re.compile(r'^ *<% include "(\w+/\w+\.tex)" %>\n', re.MULTILINE)


class _Environment(SandboxedEnvironment):
    # Jinja joins the output of macros with this, so marking it prevents a second escape.
    concat = staticmethod(lambda parts: Latex("".join(parts)))


def render(template: Path, context: Mapping[str, object]) -> str:
    """Fill in a template, which may include its neighbours and the files in TEMPLATES."""
    with _blaming(template):
        return _environment(template.parent).get_template(template.name).render(context)


def check_template(template: Path) -> list[Path]:
    """Find the faults that need no results, as in syntax or a filter's name. Gives its files."""
    environment, names, paths = _environment(template.parent), [template.name], []
    with _blaming(template):
        for name in names:
            paths.append(Path(environment.get_template(name).filename or ""))
            parsed = environment.parse(paths[-1].read_text("utf-8-sig"))
            names += sorted(set(_required(parsed)) - set(names))
    return paths


def _required(template: nodes.Template) -> Iterator[str]:
    for use in template.find_all((nodes.Extends, nodes.FromImport, nodes.Import, nodes.Include)):
        name = getattr(use, "template", None)
        if isinstance(name, nodes.Const) and not getattr(use, "ignore_missing", False):
            yield name.value


def in_one_piece(template: Path) -> str:
    """One of our templates, with its parts written out where it includes them."""

    def written_out(found: re.Match[str]) -> str:
        part = _environment(template.parent).get_template(found[1]).filename or ""
        # An included file keeps its variables to itself, and so does this block.
        return f"<% with %>\n{in_one_piece(Path(part))}<% endwith %>\n"

    return INCLUDED_PART.sub(written_out, template.read_text(encoding="utf-8"))


@contextmanager
def _blaming(template: Path) -> Iterator[None]:
    if not template.is_file():
        raise NnetError(f"{template}: no such template file")
    try:
        yield
    except Exception as error:  # A template is a program, and can raise anything.
        raise NnetError(f"{_place(error, template)}: {_cause(error)}") from error


def _environment(folder: Path) -> _Environment:
    environment = _Environment(
        loader=FileSystemLoader([folder, TEMPLATES, REPORTS], encoding="utf-8-sig"),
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
