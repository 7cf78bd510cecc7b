"""ROC curves."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ...experiments.statistics import Roc
from ..figures import TEXT_WIDTH, Figure, label, line_style
from ..wording import number
from .axes import MAX_LEGEND_INSIDE, legend


def draw_roc(axes: Axes, curves: Mapping[str, Roc], inside: bool = True) -> None:
    """Unsmoothed ROC curves, each named in the legend with its area."""
    axes.plot([0, 1], [0, 1], color="0.65", linewidth=0.6)
    lines = [
        axes.plot(c.false_positive_rate, c.true_positive_rate, **line_style(index, False))[0]
        for index, c in enumerate(curves.values())
    ]
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    names = [f"{label(key, 20)} (AUC {number(c.auc.value, 3)})" for key, c in curves.items()]
    if inside:
        axes.legend(lines, names, loc="lower right")
    else:
        legend(axes, lines, names)


def roc_plot(name: str, curves: Mapping[str, Roc], title: str = "") -> Figure:
    crowded = len(curves) > MAX_LEGEND_INSIDE

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        draw_roc(axes, curves, inside=not crowded)
        axes.set_title(label(title, 44))

    header = ("curve", "threshold", "false_positive_rate", "true_positive_rate")
    rows = [
        (key, *point)
        for key, c in curves.items()
        for point in zip(c.thresholds, c.false_positive_rate, c.true_positive_rate, strict=True)
    ]
    size = (TEXT_WIDTH, max(3.9, 0.16 * len(curves))) if crowded else (3.05, 3.05)
    return Figure(name, draw, header, rows, size)
