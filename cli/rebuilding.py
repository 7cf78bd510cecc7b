"""The command that rebuilds a report, and the stamp that tells when there is no need."""

import os
import shlex
import sys
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from ..core.files import digest_files

LIBRARIES = (
    *("charset-normalizer", "jinja2", "llvmlite", "matplotlib", "numba", "numpy", "pillow"),
    *("pyarrow", "pypandoc_binary", "python-calamine", "scikit-learn", "scipy", "typst"),
)
PLACEMENT_FLAGS = ("--out", "--threads", "--scheduler")
"""These say where the work happens. The report is the same without them."""


def without_placement(command: Sequence[str]) -> Iterator[str]:
    words = iter(command)
    for word in words:
        if word in PLACEMENT_FLAGS:
            next(words)
        elif word.partition("=")[0] not in PLACEMENT_FLAGS:
            yield word


def shown_command(command: Sequence[str], paths: Collection[Path]) -> str:
    """For a reader to paste into a shell. `paths` tells which of the words name files."""
    words = ["nnet"]
    for word in command:
        flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
        if Path(value).is_absolute() and Path(value) in paths:
            value = portable_path(Path(value))
        words.append(_quoted(flag + equals + value))
    return " ".join(words)


def portable_path(path: Path) -> str:
    """The path from here or, for what lies elsewhere, its name: the rest may name the user."""
    whole = Path(path.parent.resolve(), path.name)
    if whole.is_relative_to(Path.cwd()):
        short = whole.relative_to(Path.cwd())
    else:
        short = Path(path.name)
        while short.exists() and not (path.exists() and short.samefile(path)):
            short = "inputs" / short  # The name alone would mean another file.
    return f"./{short.as_posix()}" if str(short).startswith("-") else short.as_posix()


def _quoted(word: str) -> str:
    """What a page cannot show exactly goes into the shell's $'...' as bytes."""
    from ..report.fonts import can_print

    if can_print(word) and "  " not in word and "\N{NO-BREAK SPACE}" not in word:
        return shlex.quote(word)
    plain = set(range(ord("!"), ord("~") + 1)) - set(b"'\\")
    escaped = (chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{''.join(escaped)}'"


def stamp_of(command: Sequence[str], inputs: Sequence[Path]) -> str:
    """A digest of all that a report depends on. A pipe can be read only once, so it has none."""
    versions = [sys.version, *map(version, LIBRARIES)]
    if not all(path.is_file() or path.is_dir() for path in inputs):
        return ""
    data = [file for path in inputs for file in _files(path)]
    try:
        digest = digest_files([*data, *source_files()])
    except OSError:
        return ""  # The readers say what is wrong, or skip the file.
    return sha256(repr((command, versions, list(map(str, data)), digest)).encode()).hexdigest()


def source_files() -> list[Path]:
    api, package = Path(import_module("nnet").__path__[0]), Path(__file__).parent.parent
    parts = ("cli", "core", "experiments", "report")
    found = [*api.glob("*.py"), *(path for part in parts for path in (package / part).rglob("*"))]
    return sorted(path for path in found if path.is_file() and path.parent.name != "__pycache__")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    from ..core.readers.folders import list_files

    return [file for place in list_files(path) if (file := path.joinpath(*place)).is_file()]
