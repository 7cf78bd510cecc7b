"""`nnet predict MODEL FILE`"""

import os
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.dataset import Dataset, Floats
from ..core.decision import Decision
from ..core.encoding import Encoder
from ..core.errors import NnetError
from ..core.model import Model, load_model
from ..core.readers import read_test_table
from ..core.readers.categories import find_each
from ..core.readers.messages import listed
from ..core.readers.numerals import plain_number
from ..core.table import Table
from ..report.spreadsheet import to_csv
from .arguments import (
    Parser,
    add_class_names,
    add_column_list,
    add_file_options,
    add_threads,
    reading_from,
)
from .image_inputs import read_new
from .lines import print_predictions, show_value

DESCRIPTION = """\
Predict for FILE with a saved model, and print the same test lines and totals as training does.
The target column may be absent."""
EXAMPLES = """\
  nnet predict model.npz new.csv --csv predictions.csv
  nnet predict model.npz new.xlsx --threshold 0.2 --positive fraud
  nnet predict digits.npz TestDigitX.csv.gz --labels TestDigitY.csv.gz"""
SKIPPED = -1

Cells = Callable[[int], list[str]]
"""What the CSV file says about the predicted row of this index."""


def run(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    model = _with_threshold(load_model(options.model), options.threshold, options.positive)
    data, table, files = _read(model, options)
    outputs = model.network.outputs(data.inputs, options.threads)
    if options.csv:
        header, answer = _answers(model, data.inputs, outputs, options.threads)
        _write(options.csv, _spreadsheet(header, answer, len(data), table, files))
    by_name = options.class_names or table is None
    print_predictions(outputs, model.decide(outputs), data, by_name, files)


def _with_threshold(model: Model, threshold: float | None, positive: str | None) -> Model:
    if threshold is None and positive is None:
        return model
    if len(model.classes) != 2:
        raise NnetError("--threshold and --positive are for a model of two classes")
    decision = model.decision or Decision(positive=1)
    if positive is not None:
        if (code := find_each([positive], model.classes)[0]) is None:
            raise NnetError(f"--positive must be one of {listed(model.classes)}, not {positive!r}")
        if code != decision.positive:
            decision = Decision(code, 1 - decision.threshold)
    if threshold is not None:
        decision = replace(decision, threshold=threshold)
    return replace(model, decision=decision)


def _read(model: Model, options: Namespace) -> tuple[Dataset, Table | None, Sequence[str] | None]:
    """The encoded rows, and either their table or their images' file names."""
    if not isinstance(model.encoder, Encoder):
        data, files = read_new(
            model.image_encoder, model.classes, options.file, options.labels, options.threads
        )
        return data, None, files
    if options.labels:
        raise NnetError("this model reads tables, which hold their own labels")
    table = read_test_table(options.file, model.encoder.schema, reading_from(options))
    return model.encoder.encode(table), table, None


def _answers(
    model: Model, inputs: Floats, outputs: Floats, threads: int | None
) -> tuple[list[str], Cells]:
    answers = model.decide(outputs)
    if not model.classes:
        values = np.column_stack([answers, model.bounds(inputs, outputs, threads)])
        return ["prediction", "low", "high"], lambda row: [*map(show_value, values[row].tolist())]

    def with_probabilities(row: int) -> list[str]:
        return [model.classes[answers[row]], *(f"{share:.9f}" for share in outputs[row].tolist())]

    return ["predicted class", *(f"P({name})" for name in model.classes)], with_probabilities


def _spreadsheet(
    header: list[str], answer: Cells, count: int, table: Table | None, files: Sequence[str] | None
) -> bytes:
    """A line for each row that a spreadsheet shows of the table, even for one that was skipped."""
    ours, rows = {"row", *header}, np.arange(count)
    others: dict[str, Sequence[str]] = {"file": files} if files else {}
    if table:
        others = {each.name: each.texts.tolist() for each in table.left_out}
        rows = table.in_place(rows, SKIPPED)
    header = header + [f"{name} (input)" if name in ours else name for name in others]

    def cells(row: int) -> list[str]:
        if row == SKIPPED:
            return [""] * len(header)
        return answer(row) + [texts[row] for texts in others.values()]

    lines = ((number, *cells(row)) for number, row in enumerate(rows.tolist(), start=1))
    return to_csv(["row", *header], lines)


def _write(path: Path, content: bytes) -> None:
    from ..report.outputs import OutputFolder

    real = Path(os.path.realpath(path))
    if not real.parent.is_dir():
        raise NnetError(f"{path}: the folder {real.parent} does not exist")
    folder = OutputFolder(real.parent, f"csv-{real.name}")
    try:
        if not (real.is_file() and real.read_bytes() == content):
            folder.check_free([real.name])
    except NnetError:
        problem = "exists, and was not written by nnet or has been edited since"
        raise NnetError(f"{path} {problem}; move it away, or choose another name") from None
    folder.publish({real.name: content})


def _probability(text: str) -> float:
    value = plain_number(text)
    if value is None or not 0 <= value <= 1:
        raise ArgumentTypeError(f"must be from 0 to 1, not {text!r}")
    return value


def _parser() -> Parser:
    parser = Parser("predict", DESCRIPTION, EXAMPLES)
    add = parser.add_argument
    add("model", metavar="MODEL", help="from --save, or a study's model.npz")
    add("file", metavar="FILE", help="a table; or an image, a folder of them, or IDX or CSV images")
    add("--labels", "--test-labels", metavar="FILE", help="the images' labels, if known")
    add("--csv", metavar="FILE", type=Path, help="also write a line for each row, to join back")
    add(
        "--threshold",
        metavar="P",
        type=_probability,
        help="answer with the positive class from this probability on (default: the model's)",
    )
    add("--positive", metavar="CLASS", help="that class (default: the study's, or the second)")
    add_class_names(parser)
    add_threads(parser)
    tables = parser.add_argument_group("tables")
    add_file_options(tables)
    add_column_list(tables, "numeric")
    return parser
