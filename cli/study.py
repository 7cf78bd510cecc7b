"""`nnet study TABLE`"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import NnetError
from ..core.recipe import SETTINGS
from ..experiments.plan import EFFORTS, KEYS, METRICS, SWEEPABLE, TASKS, Plan, read_plan
from ..report.outputs import OutputFolder
from .arguments import Parser, add_table_options, flag, given
from .reports import add_report_options, write_report

if TYPE_CHECKING:
    from ..experiments.runner import Runner
    from ..report.document import Options

DESCRIPTION = """\
Choose a network for TABLE by cross-validation, test it against simpler classifiers, and write
report.pdf with its source and figures, model.npz, results.json and runs.csv."""
EXAMPLES = """\
  nnet study patients.csv --target outcome --ignore id
  nnet study train.arff --test test.arff --out report
  nnet study train.arff --hidden 0 32 128,64 --rate 0.01 0.1 --epochs 50
  nnet study train.arff --config sweep.toml"""
RECORDS = ("model.npz", "results.json", "runs.csv")


def run(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    plan = _plan(options)
    stem = Path(options.table.name.removesuffix(".gz")).stem
    folder = OutputFolder(options.out or Path(f"{stem}-study"), "report")

    def build(runner: "Runner", report_options: "Options") -> dict[str, bytes]:
        from ..core.readers import read_table, read_test_table

        _check_before_training(folder, options.template)
        table = read_table(options.table, options.target, options.ignore)
        test = read_test_table(options.test, table.schema) if options.test else None

        from ..experiments.study import run_study
        from ..report import study

        return study.build(run_study(table, test, plan, runner), report_options)

    inputs = [path for path in (options.table, options.test, options.config) if path]
    write_report(folder, ["study", *arguments], options, inputs, build)


def _check_before_training(folder: OutputFolder, template: Path | None) -> None:
    folder.check_free(RECORDS)
    if template and not template.is_file():
        raise NnetError(f"{template}: no such template file")


def _plan(options: argparse.Namespace) -> Plan:
    """Flags take precedence over the TOML file."""
    plan = read_plan(options.config) if options.config else Plan()
    flags = {key: value for key, value in given(options, KEYS).items() if value is not False}
    return replace(plan, settings={**plan.settings, **given(options, SWEEPABLE)}, **flags)


def _parser() -> Parser:
    parser = Parser("study", DESCRIPTION, EXAMPLES, usage="%(prog)s TABLE [options]")
    parser.add_argument("table", metavar="TABLE", type=Path, help="an ARFF or CSV file")
    parser.add_argument(
        "--test", metavar="FILE", type=Path, help="the test rows (default: a share of TABLE)"
    )
    add_report_options(parser, "TABLE's name and -study")
    add_table_options(parser)
    _add_division_options(parser)
    _add_prediction_options(parser)
    _add_search_options(parser)
    settings = parser.add_argument_group(
        "settings",
        "Several values sweep a setting and one fixes it. Unless given, hidden, rate, epochs\n"
        "and weight decay are swept over values that suit the table.",
    )
    for name in SWEEPABLE:
        kind, meaning = SETTINGS[name].metadata["kind"], SETTINGS[name].metadata["meaning"]
        settings.add_argument(flag(name), metavar=kind.form, nargs="+", help=meaning)
    return parser


def _add_division_options(parser: Parser) -> None:
    add = parser.add_argument_group("dividing the rows").add_argument
    add(
        "--group",
        metavar="COLUMN",
        help="keep rows with one value of COLUMN together; none says that rows are independent "
        "(default: look for groups)",
    )
    add("--time", metavar="COLUMN", help="test on the latest rows")
    add(
        "--test-share",
        metavar="X",
        type=float,
        help=f"share of TABLE to set aside without --test (default: {Plan.test_share})",
    )
    add("--folds", metavar="N", type=int, help="of cross-validation (default: 5)")


def _add_prediction_options(parser: Parser) -> None:
    add = parser.add_argument_group("what is predicted").add_argument
    add("--task", choices=TASKS, help="(default: regression if the target is a measurement)")
    add("--positive", metavar="CLASS", help="of two classes, the one to find (default: the rarer)")
    add(
        "--threshold",
        metavar="P",
        type=float,
        help="predict that class from this probability (default: 0.5)",
    )
    add("--metric", choices=METRICS, help="let held-out rows choose the threshold for this measure")
    add("--refit", action="store_true", help="after the test, train the model again on all rows")


def _add_search_options(parser: Parser) -> None:
    add = parser.add_argument_group("the search").add_argument
    add("--effort", choices=EFFORTS, help=f"how much work to do (default: {Plan.effort})")
    add("--config", metavar="FILE", type=Path, help="a TOML file of these options")
    add("--grid", action="store_true", help="try every combination, not one setting at a time")
    add("--seed", metavar="N", help=f"of every random choice (default: {Plan.seed})")
