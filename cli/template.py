"""`nnet template [FILE]`"""

import sys
from pathlib import Path

from ..core.errors import NnetError
from ..report.latex import REPORTS, in_one_piece
from .arguments import Parser

DESCRIPTION = "Write out the LaTeX template of a study of a table, as a start for your own."
EXAMPLES = """\
  nnet template mine.tex
  nnet study table.csv --template mine.tex"""
DEFAULT_FILE = "template.tex"
OTHER_REPORTS = {"images": "a study of images", "hw3": "nnet hw3", "hw5": "nnet hw5"}


def run(arguments: list[str]) -> None:
    parser = Parser("template", DESCRIPTION, EXAMPLES)
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        nargs="?",
        default=DEFAULT_FILE,
        help="a file that does not exist yet (default: %(default)s)",
    )
    kinds = parser.add_mutually_exclusive_group()
    for kind, command in OTHER_REPORTS.items():
        kinds.add_argument(
            f"--{kind}", dest="kind", action="store_const", const=kind, help=f"that of {command}"
        )
    options = parser.parse_args(arguments)
    path, kind = options.file, options.kind or "study"
    source = in_one_piece(REPORTS / kind / f"{kind}.tex")
    try:
        with path.open("xb") as file:
            file.write(source.encode())
    except FileExistsError:
        raise NnetError(f"{path} exists already; choose another name") from None
    print(f"nnet: wrote {path}", file=sys.stderr)
