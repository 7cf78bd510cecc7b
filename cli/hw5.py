"""`nnet hw5`"""

from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import NnetError
from ..data import FOLDER
from ..experiments.hw5.data import data_files, load_images
from ..experiments.hw5.settings import FULL, QUICK
from ..report.outputs import OutputFolder
from .arguments import Parser
from .reports import add_report_options, write_report

if TYPE_CHECKING:
    from ..experiments.runner import Runner
    from ..report.document import Options

DESCRIPTION = """\
Study a network's settings on images, climb to a committee of convolutional nets, and write
hw5.pdf with its source, figures, predictions and model. A study that was stopped resumes."""
EXAMPLES = """\
  nnet hw5 --quick
  nnet hw5 --data course/digits --out report --author "Your Name"
  nnet hw5 --data /usr/share/datasets/fashion-mnist --out fashion"""
MNIST = FOLDER / "mnist"


def run(arguments: list[str]) -> None:
    parser = Parser("hw5", DESCRIPTION, EXAMPLES)
    parser.add_argument(
        "--data",
        metavar="DIR",
        type=Path,
        help="holds the course's five files or the four standard IDX files "
        "(default: the MNIST files in a checkout)",
    )
    parser.add_argument("--quick", action="store_true", help="a small version, for checking")
    add_report_options(parser)
    options = parser.parse_args(arguments)
    if not (options.data or MNIST.is_dir()):
        raise NnetError(
            "MNIST is not installed with nnet; give --data DIR, such as data/mnist in a checkout, "
            "the course's digits folder or any folder with the four standard IDX files"
        )
    data, settings = options.data or MNIST, QUICK if options.quick else FULL

    def build(runner: "Runner", report_options: "Options") -> dict[str, bytes]:
        from ..experiments.hw5.study import run_hw5
        from ..report import hw5

        images = load_images(data, settings.most_rows)
        return hw5.build(run_hw5(images, settings, runner), report_options)

    folder = OutputFolder(options.out or Path(), "hw5")
    write_report(folder, ["hw5", *arguments], options, data_files(data), build)
