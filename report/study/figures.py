"""The figures of a study's report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ...core.dataset import Floats
from ...core.recipe import format_setting
from ...experiments.statistics import spread
from ...experiments.study.assessment import Assessment, Bin, Ranking
from ...experiments.study.importance import Importance
from ...experiments.study.learning import LearningCurve
from ...experiments.study.search import Candidate
from ..figures import COLOURS, TEXT_WIDTH, Figure, label, line_style
from ..plots import SLANTED, Series, confusion_plot, error_plot, legend

PANEL_SIZE = (3.05, 2.4)
MAX_NAMED_CURVES = 6
MAX_CONFUSED_CLASSES = 30
MAX_IMPORTANT_COLUMNS = 15
BLUE, ORANGE = COLOURS[:2]


def learning_plot(name: str, steps: str, curve: LearningCurve) -> Figure:
    series = [Series.of("Training", curve.train), Series.of("Held-out fold", curve.held_out)]
    return error_plot(name, steps, curve.steps, series, size=PANEL_SIZE)


def sweep_plot(setting: str, line: Sequence[Candidate], chosen: object) -> Figure:
    """Brier score and error against one setting, with a ring round its chosen value."""
    values = [one.point[setting] for one in line]
    briers = np.array([[fold.brier for fold in one.folds] for one in line])
    errors = np.array([[fold.error for fold in one.folds] for one in line])
    names = [label(format_setting(value), 16) for value in values]
    crowded = len(names) * max(map(len, names)) > 40

    def draw(canvas: Canvas) -> None:
        panels = {"Brier score": briers, "Error (%)": 100 * errors}
        for axes, (measure, scores) in zip(canvas.subplots(1, 2), panels.items(), strict=True):
            _draw_scores(axes, scores, values.index(chosen))
            axes.set_xticks(range(len(line)), names, **(SLANTED if crowded else {}))
            axes.set(xlabel=setting, ylabel=measure, xlim=(-0.5, len(line) - 0.5))

    header = (setting, "mean_brier", "sd_brier", "mean_error", "sd_error")
    rows = [
        (format_setting(value), brier.mean(), spread(brier), error.mean(), spread(error))
        for value, brier, error in zip(values, briers, errors, strict=True)
    ]
    return Figure(f"sweep_{setting}", draw, header, rows, (TEXT_WIDTH, 2.0 if crowded else 1.55))


def _draw_scores(axes: Axes, scores: Floats, chosen: int) -> None:
    """`scores` is (values, folds)."""
    means = scores.mean(axis=1)
    reach = [spread(folds) for folds in scores]
    axes.errorbar(range(len(means)), means, reach, elinewidth=0.7, capsize=2.5, **line_style(0))
    axes.plot(chosen, means[chosen], "o", markersize=10, color=ORANGE, markerfacecolor="none")
    for place in np.flatnonzero(np.isnan(means)).tolist():
        middle = axes.get_xaxis_transform()
        axes.text(place, 0.5, "failed", transform=middle, rotation=90, ha="center", va="center")


def ranking_plot(name: str, rankings: Sequence[tuple[str, Ranking]]) -> Figure:
    """ROC and precision-recall curves. Of many classes, only the hardest few are named."""
    if len(rankings) > MAX_NAMED_CURVES:
        rankings = sorted(rankings, key=lambda pair: pair[1].average_precision)

    def draw(canvas: Canvas) -> None:
        left, right = canvas.subplots(1, 2)
        left.plot([0, 1], [0, 1], color="0.65", linewidth=0.6)
        left.set(xlabel="False positive rate", ylabel="True positive rate")
        right.set(xlabel="Recall", ylabel="Precision")
        lines = []
        for index, (_, ranking) in enumerate(rankings):
            lines += left.plot(*ranking.roc.T, **_curve_style(index))
            right.plot(*ranking.precision_recall.T, drawstyle="steps-post", **_curve_style(index))
        for axes in left, right:
            axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        names = [label(one, 24) for one, _ in rankings[:MAX_NAMED_CURVES]]
        if others := len(rankings) - len(names):
            names.append("1 other" if others == 1 else f"{others} others")
        left.legend(lines[: len(names)], names, loc="lower right")

    rows = [
        (one, curve, *point)
        for one, ranking in rankings
        for curve, points in (("roc", ranking.roc), ("precision_recall", ranking.precision_recall))
        for point in points.tolist()
    ]
    return Figure(name, draw, ("class", "curve", "x", "y"), rows, (TEXT_WIDTH, 2.5))


def _curve_style(index: int) -> dict[str, Any]:
    if index < MAX_NAMED_CURVES:
        return line_style(index, marked=False)
    return {"color": "0.75", "linewidth": 0.6, "zorder": 1}


def mistakes_plot(name: str, test: Assessment) -> Figure:
    """The confusion matrix. Of very many classes, it shows those in the most mistakes."""
    counts = test.confusion
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = np.sort(np.argsort(-mistakes, kind="stable")[:MAX_CONFUSED_CLASSES])
    names = [test.classes[place].name for place in shown]
    return confusion_plot(name, counts[np.ix_(shown, shown)], names)


def calibration_plot(name: str, bins: Sequence[Bin]) -> Figure:
    rows = [
        (one.rows, one.confidence, one.accuracy.value, one.accuracy.low, one.accuracy.high)
        for one in bins
    ]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        confidence, accuracy, low, high = 100 * np.array(rows)[:, 1:].T
        start = min(confidence.min(), low.min()) - 2
        ideal = axes.plot([start, 100], [start, 100], color="0.65", linewidth=0.6)
        axes.vlines(confidence, low, high, color=BLUE, linewidth=0.7)
        found = axes.plot(confidence, accuracy, **line_style(0))
        axes.set(xlabel="Confidence in the predicted class (%)", ylabel="Predictions right (%)")
        legend(axes, [*found, *ideal], ["Network", "Perfect calibration"], "above")

    return Figure(name, draw, ("rows", "confidence", "accuracy", "low", "high"), rows, (3.6, 2.5))


def importance_plot(name: str, columns: Sequence[Importance]) -> Figure:
    """Bars for the most important columns. The CSV file has them all."""
    shown = columns[:MAX_IMPORTANT_COLUMNS]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        rises, spreads = [one.rise for one in shown], [one.spread for one in shown]
        axes.barh(range(len(shown)), rises, 0.65, xerr=spreads, color=BLUE, error_kw={"lw": 0.7})
        axes.set_yticks(range(len(shown)), [label(one.column, 36) for one in shown])
        axes.set(xlabel="Rise in Brier score when shuffled", ylim=(len(shown) - 0.4, -0.6))
        axes.grid(False, axis="y")

    rows = [(one.column, one.rise, one.spread) for one in columns]
    size = (5.4, 0.6 + 0.16 * len(shown))
    return Figure(name, draw, ("column", "mean_rise", "sd_rise"), rows, size)
