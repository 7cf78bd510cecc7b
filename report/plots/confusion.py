"""The confusion matrix."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ...core.dataset import Floats, Integers
from ..figures import TEXT_WIDTH, Figure, label
from .axes import SLANTED

MAX_ANNOTATED_CLASSES = 30
MAX_SIDE = 4.0


def confusion_plot(
    name: str, counts: Integers, classes: Sequence[str], totals: Integers | None = None
) -> Figure:
    """`counts[true, predicted]`, shaded by share of the true class so that rare classes show.

    Where the matrix is part of a larger one, `totals` has the rows of each true class.
    """
    sizes = counts.sum(axis=1) if totals is None else totals
    row_names, column_names = _class_labels(classes)
    margin = 0.9 + 0.06 * max(map(len, row_names))
    side = min(TEXT_WIDTH - margin - 0.4, MAX_SIDE, 1.1 + 0.26 * len(classes))
    cell_points = 72 * side / len(classes)
    widest = max(map(len, column_names))
    slanted = 5 * widest > cell_points and widest > 3

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        shares = 100 * counts / np.maximum(sizes, 1)[:, None]
        image = axes.imshow(shares, vmin=0, vmax=100, interpolation="none", aspect="auto")
        canvas.colorbar(image, label="Share of the true class (%)", shrink=0.7, aspect=30)
        axes.set_xticks(range(len(classes)), column_names, **(SLANTED if slanted else {}))
        axes.set_yticks(range(len(classes)), row_names)
        axes.tick_params(length=0, labelsize=min(8, 0.6 * cell_points))
        axes.set(xlabel="Predicted class", ylabel="True class")
        axes.grid(False)
        if len(classes) <= MAX_ANNOTATED_CLASSES:
            _write_counts(axes, counts, shares, cell_points)

    rows = [(classes[i], classes[j], count) for (i, j), count in np.ndenumerate(counts)]
    size = (side + margin + 0.4, side + 0.45 + (0.045 * widest if slanted else 0))
    return Figure(name, draw, ("true", "predicted", "count"), rows, size)


def _class_labels(classes: Sequence[str]) -> tuple[list[str], list[str]]:
    """Labels for the rows and the columns. Numbers stand in where names would crowd or coincide."""
    names = [label(name, 24) for name in classes]
    if len(set(names)) == len(names) and len(names) * max(map(len, names)) <= 150:
        return names, names
    numbers = [str(place) for place in range(1, len(names) + 1)]
    return [f"{name} ({place})" for name, place in zip(names, numbers, strict=True)], numbers


def _write_counts(axes: Axes, counts: Integers, shares: Floats, cell_points: float) -> None:
    size = min(8, 1.35 * cell_points / max(2, len(str(counts.max()))))
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 60 else "black"
        text = str(counts[row, column])
        axes.text(column, row, text, ha="center", va="center", size=size, c=colour, in_layout=False)
