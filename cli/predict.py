"""`nnet predict MODEL FILE`"""

from pathlib import Path

from ..core.dataset import Floats
from ..core.errors import NnetError
from ..core.files import write_atomically
from ..core.model import load_model
from ..report.spreadsheet import to_csv
from .arguments import Parser, add_class_names, add_threads
from .lines import print_predictions

DESCRIPTION = """\
Classify FILE with a saved model, and print the same test lines and totals as training does.
The class column may be absent."""
EXAMPLES = """\
  nnet predict model.npz new.csv --csv predictions.csv
  nnet predict digits.npz TestDigitX.csv.gz --labels TestDigitY.csv.gz"""
CSV_COLUMNS = ("row", "predicted class")


def run(arguments: list[str]) -> None:
    parser = Parser("predict", DESCRIPTION, EXAMPLES)
    parser.add_argument("model", metavar="MODEL", help="from --save, or a study's model.npz")
    parser.add_argument("file", metavar="FILE", help="a table, or images")
    parser.add_argument(
        "--labels", "--test-labels", metavar="FILE", help="the images' labels, if known"
    )
    parser.add_argument(
        "--csv", metavar="FILE", type=Path, help="also write class names and probabilities"
    )
    add_class_names(parser)
    add_threads(parser)
    options = parser.parse_args(arguments)

    model = load_model(options.model)
    data = model.read(options.file, options.labels)
    probabilities = model.network.probabilities(data.inputs, options.threads)
    if options.csv:
        _write_csv(options.csv, probabilities, model.classes)
    print_predictions(probabilities, data, by_name=options.class_names or model.encoder is None)


def _write_csv(path: Path, probabilities: Floats, classes: tuple[str, ...]) -> None:
    if path.exists() and not (path.is_file() and _holds_predictions(path)):
        raise NnetError(f"{path} exists and does not hold nnet's predictions; choose another name")
    header = (*CSV_COLUMNS, *(f"P({name})" for name in classes))
    rows = (
        (number, classes[row.argmax()], *(f"{p:.9f}" for p in row.tolist()))
        for number, row in enumerate(probabilities, start=1)
    )
    write_atomically(path, to_csv(header, rows))


def _holds_predictions(path: Path) -> bool:
    start = ",".join((*CSV_COLUMNS, "")).encode()
    with path.open("rb") as file:
        return file.read(len(start)) == start
