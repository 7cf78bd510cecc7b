"""Two ways from LaTeX source to a PDF. Each works in a folder that holds the source and figures."""

import json
import os
import re
import subprocess
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import typst

from ...core.errors import NnetError
from .. import fonts
from ..latex import TEMPLATES

# What pandoc is to make of commands that it would otherwise skip.
PANDOC_COMMANDS = {
    "allowbreak": "\N{ZERO WIDTH SPACE}",
    "textminus": "\N{MINUS SIGN}",
    "textasciigrave": "{}^^60",
    "clearpage": r"\begin{pagebreak}\end{pagebreak}",
    "newpage": r"\clearpage",
} | dict.fromkeys(("arraybackslash", "centering", "noindent", "raggedleft", "raggedright"), "")
HARMLESS_TO_SKIP = re.compile(
    r"\\(maketitle|(small|med|big)skip|vspace\*?\{[^{}]*\}"
    r"|(begin|end)\{(pagebreak|center|flushleft)\})\s*"  # typst.lua sees to these environments.
)


def compile_with_typst(source: Path) -> bytes:
    """Needs no TeX, and uses no font of this machine's, so the bytes are the same everywhere."""
    converted = _convert_to_typst(source)
    try:
        return typst.compile(
            converted, root=source.parent, font_paths=[fonts.FOLDER], ignore_system_fonts=True
        )
    except typst.TypstError as error:
        cause = _one_line(error.message.replace(f"{source.parent}{os.sep}", ""))
        raise NnetError(f"{source.name}: Typst failed: {cause}") from None


def _convert_to_typst(source: Path) -> Path:
    text = source.read_text(encoding="utf-8")
    converted, log = source.with_suffix(".typ"), source.with_suffix(".json")
    command = [
        # pypandoc's own search would prefer any newer pandoc on this machine.
        str(files("pypandoc") / "files" / "pandoc"),
        "--from=latex",
        "--to=typst",
        "--wrap=none",
        "--verbose",
        f"--template={TEMPLATES / 'page.typ'}",
        f"--lua-filter={TEMPLATES / 'typst.lua'}",
        f"--log={log}",
        f"--output={converted}",
    ]
    # The definitions share the source's first line, so that line numbers stay true.
    definitions = (rf"\newcommand{{\{name}}}{{{body}}}" for name, body in PANDOC_COMMANDS.items())
    done = _run(command, source.parent, stdin="".join(definitions) + text)
    if done.returncode:
        cause = _one_line(re.sub(r"(?m)^\[INFO\].*$", "", done.stderr))
        raise NnetError(f"{source.name}: pandoc failed: {cause}")
    _refuse_losses(source.name, text, json.loads(log.read_bytes()))
    return converted


def _refuse_losses(name: str, text: str, messages: list[dict[str, str]]) -> None:
    """Pandoc drops what it does not know, content included, and only logs that it did."""
    preamble_lines = text.partition(r"\begin{document}")[0].count("\n")
    for message in messages:
        lost = message.get("contents") or message.get("path")
        in_body = "line" not in message or int(message["line"]) > preamble_lines
        kinds = ("SkippedContent", "CouldNotLoadIncludeFile", "CouldNotConvertTeXMath")
        if lost and in_body and message["type"] in kinds and not HARMLESS_TO_SKIP.fullmatch(lost):
            place = f"{name}, line {message['line']}" if "line" in message else name
            raise NnetError(
                f"{place}: the default engine cannot typeset {_one_line(lost)}; "
                "remove it or use --engine latex"
            )


def compile_with_latex(source: Path) -> bytes:
    """LuaLaTeX, because pdfLaTeX stops at the first Greek letter in a name."""
    command = ["latexmk", "-norc", "-lualatex", "-no-shell-escape"]
    command += ["-interaction=nonstopmode", "-halt-on-error", "-file-line-error", source.name]
    try:
        done = _run(
            command,
            source.parent,
            SOURCE_DATE_EPOCH="0",
            TTFONTS=f"{fonts.FOLDER}{os.pathsep}",
            max_print_line="1000",
        )
    except FileNotFoundError:
        raise NnetError(
            "latexmk is not installed; install TeX Live or use the default engine"
        ) from None
    if done.returncode:
        found = re.search(r"(?m)^(?:! |\S+?:\d+: ).*(?:\n.*)?", done.stdout)
        raise NnetError(f"latexmk failed: {_one_line(found[0] if found else done.stderr)}")
    return source.with_suffix(".pdf").read_bytes()


def _run(
    command: list[str], folder: Path, stdin: str = "", **variables: str
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | variables,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())[:200]


ENGINES: dict[str, Callable[[Path], bytes]] = {
    "typst": compile_with_typst,
    "latex": compile_with_latex,
}
