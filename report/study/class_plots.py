"""The figures of a classifier on its test rows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure as Canvas

from ...experiments.study.assessment import Assessment
from ...experiments.study.calibration import Bin
from ...experiments.study.classes import Curves
from ..figures import COLOURS, TEXT_WIDTH, Figure, line_style
from ..plots import confusion_plot, draw_roc, legend

MAX_CONFUSED_CLASSES = 30


def ranking_plot(name: str, curves: Sequence[Curves]) -> Figure:
    """ROC curves on the left, and precision against recall on the right."""

    def draw(canvas: Canvas) -> None:
        left, right = canvas.subplots(1, 2)
        draw_roc(left, {one.name: one.roc for one in curves})
        for index, one in enumerate(curves):
            style = line_style(index, marked=False)
            right.plot(one.recall, one.precision, drawstyle="steps-post", **style)
        right.set(xlabel="Recall", ylabel="Precision", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))

    rows = [
        (one.name, kind, *point)
        for one in curves
        for kind, x, y in (
            ("roc", one.roc.false_positive_rate, one.roc.true_positive_rate),
            ("precision_recall", one.recall, one.precision),
        )
        for point in zip(x.tolist(), y.tolist(), strict=True)
    ]
    return Figure(name, draw, ("class", "curve", "x", "y"), rows, (TEXT_WIDTH, 2.3))


def mistakes_plot(name: str, test: Assessment) -> Figure:
    """The confusion matrix. Of very many classes, it shows those in the most mistakes."""
    counts = test.confusion
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = np.sort(np.argsort(-mistakes, kind="stable")[:MAX_CONFUSED_CLASSES])
    names = [test.classes[place].name for place in shown]
    return confusion_plot(name, counts[np.ix_(shown, shown)], names, counts.sum(axis=1)[shown])


def calibration_plot(name: str, bins: Sequence[Bin]) -> Figure:
    rows = [
        (one.rows, one.confidence, one.accuracy.value, one.accuracy.low, one.accuracy.high)
        for one in bins
    ]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        confidence, accuracy, low, high = 100 * np.array(rows)[:, 1:].T
        start = max(0, min(confidence.min(), low.min()) - 2)
        ideal = axes.plot([start, 100], [start, 100], color="0.65", linewidth=0.6)
        axes.vlines(confidence, low, high, color=COLOURS[0], linewidth=0.7)
        found = axes.plot(confidence, accuracy, **line_style(0))
        axes.set(xlabel="Confidence in the likeliest class (%)", ylabel="Right (%)")
        legend(axes, [*found, *ideal], ["Network", "Perfect calibration"], "above")

    return Figure(name, draw, ("rows", "confidence", "accuracy", "low", "high"), rows, (3.6, 2.1))
