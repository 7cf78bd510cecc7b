"""Ways from LaTeX source to a PDF. Each works in a folder that holds the source and figures."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import lualatex, pandoc, typst


@dataclass(frozen=True)
class Engine:
    """`check` raises the error that says what to install, if anything is missing."""

    check: Callable[[], object]
    typeset: Callable[[Path], bytes]


ENGINES = {
    "typst": Engine(pandoc.find_pandoc, typst.typeset),
    "latex": Engine(lualatex.check, lualatex.typeset),
}
