"""What the three report commands share: their options, progress, and skipping needless rebuilds."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..report.outputs import OutputFolder
from ..report.study_folder import REPORTS
from .arguments import add_threads
from .rebuilding import shown_command, stamp_of, without_placement

if TYPE_CHECKING:
    from ..experiments.runner import Runner
    from ..report.document import Options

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
    command = list(without_placement(command))
    # A user's template may include any other file, so it is always rendered again.
    stamp = "" if options.template else stamp_of(command, inputs)
    pdf, tex = folder.path / f"{folder.name}.pdf", f"{folder.name}.tex"
    if folder.is_current(stamp):
        print(f"nnet: {pdf} is up to date", file=sys.stderr)
        return
    folder.check_free(REPORTS if pdf.name in REPORTS else [pdf.name, tex])

    from ..report.document import Options

    paths = {*inputs, *(value for value in vars(options).values() if isinstance(value, Path))}
    rebuild = shown_command(command, paths)
    report_options = Options(options.author, options.engine, options.template, rebuild)
    report_options.check()
    with _runner(options) as runner:
        files = build(runner, report_options)
    lacks_a_font = b"{[}U+" in files[tex]  # Installing one should be enough to get a new report.
    folder.publish(files, "" if lacks_a_font else stamp, command)
    print(f"nnet: wrote {pdf}", file=sys.stderr)


@contextmanager
def _runner(options: argparse.Namespace) -> Iterator["Runner"]:
    from ..experiments.cluster import connect
    from ..experiments.runner import Runner, Threads

    with ExitStack() as stack:
        if options.scheduler:
            yield Runner(stack.enter_context(connect(options.scheduler)), progress=progress_bar)
        else:
            threads = Threads(options.threads) if options.threads else Threads()
            yield Runner(threads, progress=progress_bar)


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[float], object]]:
    """Drawn on a terminal only."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed} done, {remaining} left"
    with tqdm(desc=label, total=round(total), bar_format=layout, disable=None, smoothing=0) as bar:
        yield lambda done: bar.update(int(done))
