"""`nnet study TABLE`, which passes images on to their own study."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.readers.options import TASKS
from ..core.recipe import SETTINGS
from ..experiments.plan import EFFORTS, KEYS, METRICS, SWEEPABLE, Plan, read_plan
from ..report.study_folder import RECORDS, closing_lines, study_folder
from . import image_study
from .arguments import Parser, add_table_options, flag, given, reading_from
from .reports import Build, add_report_options, write_report

if TYPE_CHECKING:
    from ..experiments.runner import Runner
    from ..report.document import Options

DESCRIPTION = """\
Train networks on TABLE, or on a folder of images, and test them against simpler models. It writes
report.pdf and report.html, model.npz, results.json, runs.csv and test_predictions.csv."""
EXAMPLES = """\
  nnet study customers.csv --target churned
  nnet study sales.xlsx --target revenue --time week --effort quick
  nnet study photos/
  nnet study train.arff --test test.arff --out report
  nnet study train.arff --hidden 0 32 128,64 --rate 0.01 0.1 --epochs 50"""


def run(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    plan, folder = _plan(options), study_folder(options.table, options.out)
    study = (image_study.builder if image_study.wanted(options) else _builder)(options, plan)

    def build(runner: "Runner", report_options: "Options") -> dict[str, bytes]:
        folder.check_free(RECORDS)
        return study(runner, report_options)

    inputs = options.table, options.test, options.config, options.labels, options.test_labels
    write_report(folder, ["study", *arguments], options, [*filter(None, inputs)], build)
    # From the file, so that a report which was up to date ends the same way.
    results = json.loads((folder.path / "results.json").read_bytes())
    print("", *closing_lines(results), sep="\n", file=sys.stderr)


def _builder(options: argparse.Namespace, plan: Plan) -> Build:
    def build(runner: "Runner", report_options: "Options") -> dict[str, bytes]:
        from ..experiments.study.sources import study_table
        from ..report import study

        sources = options.table, options.test, options.target, options.ignore
        result = study_table(*sources, reading_from(options), plan, runner)
        return study.build(result, report_options)

    return build


def _plan(options: argparse.Namespace) -> Plan:
    """Flags take precedence over the TOML file."""
    plan = read_plan(options.config) if options.config else Plan()
    flags = given(options, (*KEYS, *SWEEPABLE))
    return plan.changed({name: value for name, value in flags.items() if value is not False})


def _parser() -> Parser:
    parser = Parser("study", DESCRIPTION, EXAMPLES, usage="%(prog)s TABLE [options]")
    parser.add_argument(
        "table", metavar="TABLE", type=Path, help="a CSV, ARFF, Excel or Parquet file, or images"
    )
    parser.add_argument(
        "--test", metavar="FILE", type=Path, help="the test rows (default: a share of TABLE)"
    )
    add_report_options(parser, "TABLE's name and -study")
    add_table_options(parser)
    _add_division_options(parser)
    _add_prediction_options(parser)
    image_study.add_options(parser)
    _add_search_options(parser)
    settings = parser.add_argument_group(
        "settings",
        "With none of these, a study mixes several recipes that suit the data. Otherwise\n"
        "several values sweep a setting, and one fixes it.",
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
