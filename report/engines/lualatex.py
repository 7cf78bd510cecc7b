"""The engine for any LaTeX. LuaLaTeX, because pdfLaTeX stops at the first Greek letter."""

import os
import re
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.errors import NnetError
from .. import fonts
from ..latex import TEMPLATES
from .pages import MARGIN, TEXT_HEIGHT, Position, with_a_fair_last_page
from .programs import one_line, run

OPTIONS = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "-file-line-error"]
END = re.compile(r"nnet: the text ends on page (\d+) at (\d+)")
"""preamble.tex logs this, with the height above the paper's edge in scaled points."""
SCALED_POINTS = 65536 * 72.27 / 72


@cache
def check() -> None:
    """Part of TeX may be there without the rest, and only trying the preamble shows it."""
    remedy = (
        "install TeX Live (on Debian: latexmk lmodern texlive-latex-recommended "
        "texlive-fonts-recommended texlive-luatex) or use the default engine"
    )
    for program in "latexmk", "lualatex":
        if not shutil.which(program):
            raise NnetError(f"{program} is not installed; {remedy}")
    preamble = (TEMPLATES / "preamble.tex").read_text(encoding="utf-8")
    with TemporaryDirectory(prefix="nnet-") as folder:
        source = Path(folder, "trial.tex")
        source.write_text(preamble + r"\begin{document}$x$ \texttt{x}\end{document}")
        if cause := _failure(["lualatex", "--draftmode"], source):
            raise NnetError(f"LuaLaTeX does not work here ({cause}); {remedy}")


def typeset(source: Path) -> bytes:
    check()
    text = source.read_text(encoding="utf-8")

    def lay_out(stretch: float) -> tuple[bytes, Position]:
        source.write_text(rf"\def\nnetstretch{{{stretch}bp}}{text}", encoding="utf-8")
        if cause := _failure(["latexmk", "-norc", "-lualatex"], source):
            raise NnetError(f"latexmk failed: {cause}")
        end = END.search(source.with_suffix(".log").read_text("utf-8", "replace"))
        page, height = map(int, end.groups()) if end else (1, 0)
        depth = TEXT_HEIGHT + 2 * MARGIN - height / SCALED_POINTS
        return source.with_suffix(".pdf").read_bytes(), Position(page, depth)

    return with_a_fair_last_page(lay_out)


def _failure(program: list[str], source: Path) -> str:
    """Run `program` on `source`, and give its first error or nothing."""
    done = run(
        [*program, *OPTIONS, source.name],
        source.parent,
        TTFONTS=f"{fonts.FOLDER}{os.pathsep}",
        max_print_line="1000",
    )
    if not done.returncode:
        return ""
    found = re.search(r"(?m)^(?:! |\S+?:\d+: ).*(?:\n.*)?", done.stdout)
    return one_line(found[0] if found else done.stderr or done.stdout) or "it gave no reason"
