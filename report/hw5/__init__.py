"""The hw5 report: its figures, tables and predictions. The prose is in hw5.tex."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import RandomState

from ...core.dataset import Floats
from ...core.metrics import commonest_mistake, confusion_counts
from ...core.network import Network
from ...core.recipe import format_setting
from ...experiments.hw5.climb import Published, Step
from ...experiments.hw5.search import Errors, Line
from ...experiments.hw5.study import Result
from ...experiments.statistics import Verdict
from ..document import Options, build_document
from ..figures import Figure
from ..plots import Scale, Series, confusion_plot, error_plot
from ..plots.pictures import mistakes_figure, weights_figure
from ..spreadsheet import to_csv
from ..wording import mean_and_spread, number, percent, percent_interval

TEMPLATE = Path(__file__).with_name("hw5.tex")
MODEL_NAME = "hw5.npz"
PANEL_SIZE = (3.05, 2.3)
MOST_MISTAKES = 50
AXES: dict[str, tuple[str, Scale]] = {
    "rate": ("Learning rate", "log"),
    "batch_size": ("Batch size", "log"),
    "layers": ("Hidden layers", "linear"),
    "units": ("Units in the hidden layer", "log"),
    "epochs": ("Epochs", "log"),
    "output": ("Output layer", "categorical"),
}
FASHION_CLASSES = (
    *("T-shirt", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Boot"),
)
STANDINGS = {Verdict.BETTER: "lower", Verdict.WORSE: "higher", Verdict.CANNOT_TELL: "cannot tell"}


def build(result: Result, options: Options) -> dict[str, bytes]:
    """hw5.pdf, hw5.tex, figures/hw5/*, the predictions and the model, keyed by relative path."""
    images, sigmoid = result.images, result.steps[0]
    classes = images.train.classes
    if images.name == "Fashion-MNIST" and classes == tuple("0123456789"):
        classes = FASHION_CLASSES
    counts = confusion_counts(sigmoid.test_scores, images.test.labels)
    context = {
        "result": result,
        "settings": result.settings,
        "images": images,
        "steps": {step.name: step for step in result.steps},
        "commonest_mistake": commonest_mistake(counts, classes),
        "most_mistakes": MOST_MISTAKES,
        "sweep_rows": _sweep_rows(result),
        "grid_rows": _grid_rows(result),
        "finalist_rows": _finalist_rows(result),
        "step_rows": [_step_row(step) for step in result.steps],
        "published_rows": [_published_row(one) for one in result.published],
    }
    figures = [
        *map(_sweep_figure, result.sweeps.values()),
        confusion_plot("confusion", counts, classes),
        *_pictures(result, classes),
    ]
    files = build_document("hw5", TEMPLATE, context, figures, options)
    for stem, scores in ("X", result.submitted.test_scores), ("X2", result.extra_scores):
        if scores is not None:
            files[f"TestDigit{stem}.predictions.csv"] = _predictions(scores, images.train.classes)
    return files | {MODEL_NAME: result.model.to_bytes()}


def _predictions(scores: Floats, classes: Sequence[str]) -> bytes:
    return to_csv((), ([classes[best]] for best in scores.argmax(axis=1)))


def _sweep_figure(sweep: Line) -> Figure:
    points = sweep.errors.values()
    series = [
        Series.of("Test", [_finished(point.test) for point in points]),
        Series.of("Hold-out", [_finished(point.holdout) for point in points]),
    ]
    title, scale = AXES[sweep.setting]
    return error_plot(
        sweep.setting, title, list(sweep.errors), series, scale, size=PANEL_SIZE, compress=True
    )


def _finished(errors: Floats) -> list[float]:
    return [float(error) for error in errors if not np.isnan(error)]


def _pictures(result: Result, classes: Sequence[str]) -> list[Figure]:
    test, shape, sigmoid = result.images.test, result.images.shape, result.steps[0]
    network, recipe = sigmoid.network.members[0], sigmoid.recipe
    start = Network.random(network.architecture, recipe.init, float, RandomState(recipe.seed))
    figures = [
        mistakes_figure("mistakes", test, shape, sigmoid.test_scores, classes, 20),
        weights_figure("weights", network.weights[0], shape, 20),
        weights_figure("learned", network.weights[0] - start.weights[0], shape, 20),
        mistakes_figure(
            "last_mistakes", test, shape, result.submitted.test_scores, classes, MOST_MISTAKES
        ),
    ]
    if step := next((step for step in result.steps if step.recipe.conv), None):
        side = step.recipe.kernel_size
        filters = step.network.members[0].weights[0]
        figures.append(weights_figure("filters", filters, (side, side, shape[2]), 32))
    return [figure for figure in figures if figure]


def _cell(point: Errors, errors: Floats) -> str:
    return "diverged" if point.diverged else mean_and_spread(100 * errors, 2)


def _sweep_rows(result: Result) -> list[list[object]]:
    return [
        [
            "" if place else AXES[sweep.setting][0],
            format_setting(value),
            _cell(point, point.holdout),
            _cell(point, point.test),
        ]
        for sweep in result.sweeps.values()
        for place, (value, point) in enumerate(sweep.errors.items())
    ]


def _grid_rows(result: Result) -> list[list[object]]:
    return [
        [size, *(_cell(one, one.holdout) for one in result.grid if one.recipe.batch_size == size)]
        for size in result.settings.grid_batches
    ]


def _finalist_rows(result: Result) -> list[list[object]]:
    """A row for each run, and a column for each of its checkpoints."""
    rows: dict[tuple[str, ...], list[object]] = {}
    for point in result.finalists:
        settings = (point.recipe.rate, point.recipe.batch_size, point.recipe.hidden)
        key = tuple(map(format_setting, settings))
        rows.setdefault(key, [*key]).append(_cell(point, point.holdout))
    return list(rows.values())


def _title(step: Step) -> str:
    units = " + ".join(map(str, step.recipe.hidden))
    return {
        "sigmoid": f"Sigmoid, {units} units",
        "dense": f"ReLU, {units} units, distortions",
        "convolutional": "Convolutional",
        "committee": f"Committee of {len(step.network.members)}",
    }[step.name]


def _step_row(step: Step) -> list[object]:
    errors = (
        percent(step.holdout[0], 2) if step.holdout else "trained on",
        percent(step.test_error.value, 2),
    )
    return [_title(step), *errors, percent_interval(step.test_error, 2), number(step.seconds, 1)]


def _published_row(one: Published) -> list[object]:
    ours = percent(one.step.test_error.value, 2)
    return [one.name, f"{one.percent}%", one.step.name, ours, STANDINGS[one.verdict]]
