"""Converting LaTeX with pandoc, so that what it would lose is either mended or an error."""

import json
import re
from contextlib import suppress
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path

from ...core.errors import NnetError
from ..latex import TEMPLATES
from .programs import one_line, run

OLDEST = (3, 4)
"""The filters need this release of a pandoc that the user installed."""

# What pandoc is to make of commands that it would otherwise skip.
COMMANDS = {
    "allowbreak": "\N{ZERO WIDTH SPACE}",
    "textminus": "\N{MINUS SIGN}",
    "textasciigrave": "{}^^60",
    "clearpage": r"\begin{pagebreak}\end{pagebreak}",
    "newpage": r"\clearpage",
} | dict.fromkeys(("arraybackslash", "centering", "noindent", "raggedleft", "raggedright"), "")
HARMLESS_TO_SKIP = re.compile(
    r"\\(maketitle|(small|med|big)skip|vspace\*?\{[^{}]*\}"
    # The filters see to these environments.
    r"|(begin|end)\{(pagebreak|floating|center|flushleft|small)\})\s*"
)
LOSSES = ("SkippedContent", "CouldNotLoadIncludeFile", "CouldNotConvertTeXMath")

FLOAT = re.compile(r"\\begin\{(figure|table)\}(?!\[H\])")
TABULAR = re.compile(r"(?s)\\begin\{(tabular|longtable)\}.*?\\end\{\1\}")
RULE = re.compile(r"\\c(?:line|midrule)(?:\[.*?\])?(?:\(.*?\))?\s*\{\s*(\d+)\s*-\s*(\d+)\s*\}")
LIST_PART = re.compile(r"\\(begin|end)\{(itemize|enumerate|description)\}|\\item\s*\[.*?\]")
REFUSAL = re.compile(r"nnet refuses (.*)")


@cache
def find_pandoc() -> str:
    """The bundled one if it runs: for Apple's processors it is packed as an Intel program."""
    for program in str(files("pypandoc") / "files" / "pandoc"), "pandoc":
        with suppress(OSError):
            release = re.search(r"(\d+)\.(\d+)", run([program, "--version"]).stdout)
            if release and (int(release[1]), int(release[2])) >= OLDEST:
                return program
    raise NnetError(
        "the pandoc that comes with nnet does not run on this machine; install pandoc "
        f"{OLDEST[0]}.{OLDEST[1]} or newer (on a Mac: brew install pandoc)"
    )


def convert(text: str, name: str, folder: Path, form: str, *options: str) -> str:
    """The LaTeX `text` of the file `name` as "typst" or "html", by that form's filter."""
    _refuse_item_labels(name, text)
    log = folder / f"{form}-log.json"
    filters = [f"--lua-filter={TEMPLATES / part}.lua" for part in ("repairs", form)]
    command = [find_pandoc(), "--from=latex", f"--to={form}", "--wrap=none", "--verbose"]
    done = run([*command, f"--log={log}", *filters, *options], folder, _prepared(text))
    if done.returncode:
        if refusal := REFUSAL.search(done.stderr):
            raise _refusal(name, refusal[1])
        cause = one_line(re.sub(r"(?m)^\[INFO\].*$", "", done.stderr))
        raise NnetError(f"{name}: pandoc failed: {cause}")
    _refuse_losses(name, text, json.loads(log.read_bytes()))
    return done.stdout


def _prepared(text: str) -> str:
    """Adds no line, so that line numbers stay true."""
    today = date.today()
    commands = COMMANDS | {"today": f"{today:%B} {today.day}, {today.year}"}
    definitions = (rf"\newcommand{{\{name}}}{{{body}}}" for name, body in commands.items())
    text = FLOAT.sub(r"\\begin{floating}\\end{floating}\g<0>", text)
    return "".join(definitions) + TABULAR.sub(_rules_as_rows, text)


def _rules_as_rows(table: re.Match[str]) -> str:
    """Pandoc would print a partial rule's columns in the next cell. repairs.lua draws these."""
    if not RULE.search(table[0]):
        return table[0]
    whole = re.sub(r"\\(midrule|hline)\b", r"\\cline{1-999}", table[0])
    return RULE.sub(r"\\texttt{nnet-rule:\1:\2}\\\\", whole)


def _refuse_item_labels(name: str, text: str) -> None:
    """Pandoc drops them without a word, except in a description."""
    lists: list[str] = []
    for part in LIST_PART.finditer(re.sub(r"(?<!\\)%.*", "", text)):
        if part[1]:
            lists = [*lists, part[2]] if part[1] == "begin" else lists[:-1]
        elif lists and lists[-1] != "description":
            raise _refusal(name, f"{part[0]} in {lists[-1]}")


def _refuse_losses(name: str, text: str, messages: list[dict[str, str]]) -> None:
    """Pandoc drops what it does not know, content included, and only logs that it did."""
    preamble_lines = text.partition(r"\begin{document}")[0].count("\n")
    for message in messages:
        lost = message.get("contents") or message.get("path")
        in_body = "line" not in message or int(message["line"]) > preamble_lines
        if lost and in_body and message["type"] in LOSSES and not HARMLESS_TO_SKIP.fullmatch(lost):
            raise _refusal(f"{name}, line {message['line']}" if "line" in message else name, lost)


def _refusal(place: str, lost: str) -> NnetError:
    return NnetError(f"{place}: only --engine latex can typeset {one_line(lost)}")
