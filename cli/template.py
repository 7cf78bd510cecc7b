"""`nnet template [FILE]`"""

import sys
from pathlib import Path

from ..core.errors import NnetError
from ..report.study import TEMPLATE
from .arguments import Parser

DESCRIPTION = "Write out the LaTeX template of `nnet study`, as a start for your own."
EXAMPLES = """\
  nnet template mine.tex
  nnet study table.csv --template mine.tex"""
DEFAULT_FILE = "template.tex"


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
    path = parser.parse_args(arguments).file
    try:
        with path.open("xb") as file:
            file.write(TEMPLATE.read_bytes())
    except FileExistsError:
        raise NnetError(f"{path} exists already; choose another name") from None
    print(f"nnet: wrote {path}", file=sys.stderr)
