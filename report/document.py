"""What every report has in common: figures and a context in, finished files out."""

import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.errors import NnetError
from ..experiments.statistics import ALPHA
from . import latex
from .engines import ENGINES
from .figures import Figure
from .fonts import noticing_missing_characters

PACKAGES = ("nnet", "numpy", "numba", "scipy", "scikit-learn", "matplotlib")


@dataclass(frozen=True)
class Options:
    """`template` is the user's own, to replace ours. `command` is what rebuilds the report."""

    author: str = ""
    engine: str = "typst"
    template: Path | None = None
    command: str = ""

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise NnetError(f"engine must be {' or '.join(ENGINES)}, not {self.engine!r}")


def build_document(
    name: str,
    template: Path,
    context: Mapping[str, object],
    figures: Iterable[Figure],
    options: Options,
) -> dict[str, bytes]:
    """NAME.pdf, NAME.tex and figures/NAME/*.{pdf,png,csv}, keyed by relative path.

    Besides `context`, the template sees `author`, `command`,
    `versions`, `alpha`, and `figures`, which maps each figure's name to its PDF.
    """
    files: dict[str, bytes] = {}
    figure_paths = {}
    with noticing_missing_characters():
        for figure in figures:
            stem = f"figures/{name}/{figure.name}"
            files |= {f"{stem}.{kind}": content for kind, content in figure.render().items()}
            figure_paths[figure.name] = latex.Latex(f"{stem}.pdf")
        common = {
            "author": options.author,
            "command": options.command,
            "versions": _versions(),
            "alpha": ALPHA,
            "figures": figure_paths,
        }
        source = latex.render(options.template or template, {**common, **context})
    files[f"{name}.tex"] = source.encode()
    files[f"{name}.pdf"] = _compile(f"{name}.tex", files, options.engine)
    return files


def _versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def _compile(source: str, files: Mapping[str, bytes], engine: str) -> bytes:
    with TemporaryDirectory(prefix="nnet-") as folder:
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return ENGINES[engine](Path(folder, source))
