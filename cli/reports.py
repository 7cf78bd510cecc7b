"""What the three report commands share: their options, progress, and skipping needless rebuilds."""

import argparse
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.files import digest_files
from ..report.outputs import OutputFolder
from .arguments import add_threads

if TYPE_CHECKING:
    from ..experiments.runner import Runner
    from ..report.document import Options

LIBRARIES = ("jinja2", "matplotlib", "numba", "numpy", "pypandoc_binary", "scikit-learn", "typst")
PLACEMENT_FLAGS = ("--out", "--threads", "--scheduler")
"""These say where the work happens. The report is the same without them."""

Build = Callable[["Runner", "Options"], dict[str, bytes]]


def add_report_options(parser: argparse.ArgumentParser, default_folder: str = "here") -> None:
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help=f"where to write (default: {default_folder})"
    )
    parser.add_argument("--author", metavar="NAME", default="", help="shown under the title")
    parser.add_argument(
        "--engine",
        choices=("typst", "latex"),
        default="typst",
        help="latex needs TeX Live and latexmk (default: typst, which needs nothing)",
    )
    parser.add_argument("--template", metavar="FILE", type=Path, help="your own LaTeX template")
    add_threads(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")


def write_report(
    folder: OutputFolder,
    command: Sequence[str],
    options: argparse.Namespace,
    inputs: Sequence[Path],
    build: Build,
) -> None:
    """Call `build` and publish its files, unless they are there already and nothing has changed."""
    command = list(_without_placement(command))
    rebuild = shlex.join(["nnet", *command])
    # A user's template may include any other file, so it is always rendered again.
    stamp = "" if options.template else _stamp(rebuild, inputs)
    pdf = folder.path / f"{folder.name}.pdf"
    if folder.is_current(stamp):
        print(f"nnet: {pdf} is up to date", file=sys.stderr)
        return
    folder.check_free([pdf.name, f"{folder.name}.tex"])

    from ..report.document import Options

    with _runner(options) as runner:
        files = build(runner, Options(options.author, options.engine, options.template, rebuild))
    folder.publish(files, stamp, command)
    print(f"nnet: wrote {pdf}", file=sys.stderr)


def _without_placement(command: Sequence[str]) -> Iterator[str]:
    words = iter(command)
    for word in words:
        if word in PLACEMENT_FLAGS:
            next(words)
        elif word.partition("=")[0] not in PLACEMENT_FLAGS:
            yield word


def _stamp(command: str, inputs: Sequence[Path]) -> str:
    """A digest of all that a report depends on. A pipe can be read only once, so it has none."""
    if not all(path.is_file() for path in inputs):
        return ""
    package = Path(__file__).parent.parent
    sources = [
        path
        for part in ("cli", "core", "experiments", "report")
        for path in sorted((package / part).rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
    ]
    versions = [sys.version, *map(version, LIBRARIES)]
    return sha256(repr((command, versions, digest_files([*inputs, *sources]))).encode()).hexdigest()


@contextmanager
def _runner(options: argparse.Namespace) -> Iterator["Runner"]:
    from ..experiments.cluster import connect
    from ..experiments.runner import Runner, Threads

    with ExitStack() as stack:
        if options.scheduler:
            yield Runner(stack.enter_context(connect(options.scheduler)), progress=_progress_bar)
        else:
            threads = Threads(options.threads) if options.threads else Threads()
            yield Runner(threads, progress=_progress_bar)


@contextmanager
def _progress_bar(label: str, total: float) -> Iterator[Callable[[float], object]]:
    """Drawn on a terminal only."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed} done, {remaining} left"
    with tqdm(desc=label, total=round(total), bar_format=layout, disable=None, smoothing=0) as bar:
        yield lambda done: bar.update(int(done))
