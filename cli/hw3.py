"""`nnet hw3`"""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from ..data import FOLDER
from ..experiments.hw3.settings import Settings
from ..report.outputs import OutputFolder
from .arguments import Parser, add_thermometer, given
from .reports import add_report_options, write_report

if TYPE_CHECKING:
    from ..experiments.runner import Runner
    from ..report.document import Options

DESCRIPTION = "Train on heart and lymph, and write hw3.pdf with its source and figures."
EXAMPLES = """\
  nnet hw3
  nnet hw3 --data course/tables --out report --author "Your Name"
  nnet hw3 --seeds 10 --hidden 0,5,20 --roc-epochs 100"""


def run(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    settings = Settings(**given(options, (setting.name for setting in fields(Settings))))

    def build(runner: "Runner", report_options: "Options") -> dict[str, bytes]:
        from ..experiments.hw3.study import run_hw3
        from ..report import hw3

        return hw3.build(run_hw3(options.data, settings, runner), report_options)

    folder = OutputFolder(options.out or Path(), "hw3")
    write_report(folder, ["hw3", *arguments], options, sorted(options.data.glob("*.arff")), build)


def _parser() -> Parser:
    parser = Parser("hw3", DESCRIPTION, EXAMPLES)
    parser.add_argument(
        "--data",
        metavar="DIR",
        type=Path,
        default=FOLDER,
        help="holds heart_train.arff, heart_test.arff and the same for lymph (default: bundled)",
    )
    add_report_options(parser)
    study = parser.add_argument_group("the study")
    study.add_argument("--seeds", metavar="N", type=int, help="runs to average (default: 30)")
    study.add_argument("--rate", metavar="X", help="learning rate (default: 0.1)")
    study.add_argument("--epochs", metavar="N,N", help="when to measure (default: 1,10,100,500)")
    study.add_argument("--hidden", metavar="N,N", help="hidden sizes to compare (default: 0,20)")
    study.add_argument("--roc-rate", metavar="X", help="for the ROC curves (default: --rate)")
    study.add_argument("--roc-epochs", metavar="N", help="likewise (default: the most --epochs)")
    study.add_argument("--roc-seed", metavar="N", help="the seed that is drawn (default: 0)")
    add_thermometer(study)
    return parser
