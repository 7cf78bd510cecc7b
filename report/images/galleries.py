"""The figures that show the images themselves: examples of each class, and the surest mistakes."""

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.splitting import sample
from ...experiments.images import Result
from ...experiments.images.division import Part
from ...experiments.study.failures import worst_rows
from ..figures import Figure, label
from ..plots.pictures import gallery

COLUMNS, MAX_CLASSES, ROW_CLASSES = 12, 32, 12
"""Up to ROW_CLASSES classes get a row each. More get one example each."""
MISTAKES, MISTAKE_COLUMNS = 16, 8


def examples_figure(result: Result) -> Figure:
    train = result.division.train
    labels, classes = train.data.labels, train.data.classes
    by_rows = len(classes) <= ROW_CLASSES
    columns = (COLUMNS if len(classes) > 4 else MISTAKE_COLUMNS) if by_rows else 1
    lines = []
    for code in np.unique(labels)[:MAX_CLASSES]:
        rows = np.flatnonzero(labels == code)
        lines.append(rows[sample(labels[rows], columns, result.plan.seed)])
    shown = np.concatenate(lines)
    images = _as_seen(result, train, shown)
    table = ("class", "image"), [(classes[labels[row]], train.names[row]) for row in shown]
    names = [classes[labels[line[0]]] for line in lines]
    if not by_rows:
        return gallery("examples", images, [label(name, 13) for name in names], 8, *table)
    titles = [(label(name, 16), len(line)) for name, line in zip(names, lines, strict=True)]
    return gallery("examples", images, (), columns, *table, titles=titles)


def worst_images(result: Result) -> Integers:
    return worst_rows(result.outputs, result.division.test.data.labels, MISTAKES, result.answers)


def mistakes_figure(result: Result) -> Figure | None:
    test, shown = result.division.test, worst_images(result)
    if not len(shown):
        return None
    classes, answers = test.data.classes, result.answers[shown]
    rows = [
        (test.names[row], classes[test.data.labels[row]], classes[ours], result.outputs[row, ours])
        for row, ours in zip(shown, answers, strict=True)
    ]
    captions = [
        f"{place}. {label(true, 10)}\n→ {label(ours, 11)}"
        for place, (_, true, ours, _) in enumerate(rows, 1)
    ]
    header = ("image", "actual", "prediction", "probability")
    images = _as_seen(result, test, shown)
    return gallery("mistakes", images, captions, MISTAKE_COLUMNS, header, rows)


def ending(name: str, length: int) -> str:
    """The end of a long path says the most."""
    return name if len(name) <= length else f"...{name[3 - length :]}"


def _as_seen(result: Result, part: Part, rows: Integers) -> Floats:
    """At the network's size, but in their own colours."""
    encoder = result.division.encoder
    assert encoder.shape and encoder.scale
    return encoder.scale.brightness(part.data.inputs[rows].reshape(-1, *encoder.shape))
