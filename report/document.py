"""What every report has in common: figures and a context in, finished files out."""

import platform
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.errors import NnetError, notices
from ..experiments.statistics import ALPHA
from . import latex
from .engines import ENGINES
from .engines.html import web_page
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

    def check(self) -> None:
        """Call this before training: it finds what would stop the report whatever the results."""
        if self.template:
            latex.check_template(self.template)
        ENGINES[self.engine].check()


def build_document(
    name: str,
    template: Path,
    context: Mapping[str, object],
    figures: Iterable[Figure],
    options: Options,
    html: bool = False,
) -> dict[str, bytes]:
    """NAME.pdf, NAME.tex, figures/NAME/*.{pdf,png,csv} and if asked NAME.html, by relative path.

    Besides `context`, the template sees `author`, `command`,
    `versions`, `alpha`, and `figures`, which maps each figure's name to its PDF.
    """
    files: dict[str, bytes] = {}
    pictures = {}
    with noticing_missing_characters():
        for figure in figures:
            stem = f"figures/{name}/{figure.name}"
            files |= {f"{stem}.{kind}": content for kind, content in figure.render().items()}
            pictures[figure.name] = latex.Latex(f"{stem}.pdf")
        common = {
            "author": options.author,
            "command": options.command,
            "versions": _versions(),
            "alpha": ALPHA,
            "figures": pictures,
        }
        source = latex.render(options.template or template, {**common, **context})
        tex = f"{name}.tex"
        files[tex] = latex.drawable(source).encode()

    with TemporaryDirectory(prefix="nnet-") as temporary, ThreadPoolExecutor(1) as beside:
        folder = _filled(Path(temporary), files)
        # A browser has fonts of its own, so the page keeps every character.
        page = beside.submit(web_page, source, tex, folder, [*pictures.values()]) if html else None
        files[f"{name}.pdf"] = ENGINES[options.engine].typeset(folder / tex)
        try:
            return files | ({f"{name}.html": page.result()} if page else {})
        except NnetError as error:
            notices.warning(f"there is no {name}.html, because of {error}")
            return files


def _versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def _filled(folder: Path, files: Mapping[str, bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
