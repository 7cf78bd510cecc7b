"""The plots that several reports need. Each returns a Figure that is drawn later, in our style."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import LogLocator, MaxNLocator

from ...core.dataset import Floats, Integers
from ...core.recipe import format_setting
from ...experiments.statistics import Roc, spread
from ..figures import TEXT_WIDTH, Figure, label, line_style
from ..wording import MINUS, number

Scale = Literal["linear", "log", "categorical"]

PANEL_SIZE = (3.05, 2.0)
MAX_MARKED_POINTS = 12
AXIS_CHARACTERS = 36
"""About how many digits fit along a panel."""
LARGE = ((1e3, "k"), (1e6, "M"), (1e9, "bn"))
WIDE_RANGE = 4
MAX_LEGEND_INSIDE = 4
MAX_ANNOTATED_CLASSES = 30
MAX_SIDE = 4.0
SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}


@dataclass(frozen=True, eq=False)
class Series:
    """A mean error and a standard deviation per point. Rates are from 0 to 1; NaN is a gap."""

    name: str
    mean: Sequence[float] | Floats
    spread: Sequence[float] | Floats

    @classmethod
    def of(cls, name: str, samples: Sequence[Sequence[float]] | Floats) -> "Series":
        """From each point's repeated measurements, leaving out those that failed."""
        known = [np.compress(np.isfinite(sample), sample) for sample in samples]
        means = [float(np.mean(sample)) if len(sample) else np.nan for sample in known]
        return cls(name, means, [spread(sample) for sample in known])

    def in_percent(self) -> "Series":
        return Series(self.name, np.multiply(self.mean, 100), np.multiply(self.spread, 100))


def error_plot(
    name: str,
    setting: str,
    values: Sequence[Any],
    series: Sequence[Series],
    scale: Scale = "log",
    title: str = "",
    top: float | None = None,
    size: tuple[float, float] = (4.8, 2.7),
    compress: bool = False,
    measure: str | None = None,
) -> Figure:
    """Error against the `values` of a `setting`. `top` fixes the error axis at 0 to that rate.

    With `compress`, that axis is logarithmic where one large error would flatten the rest. Errors
    are rates unless `measure` names them.
    """
    means = [mean for one in series for mean in one.mean if not np.isnan(mean)]
    logarithmic = compress and 0 < WIDE_RANGE * min(means, default=0) < max(means, default=0)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        x = _setting_axis(axes, values, scale)
        shown = [one if measure else one.in_percent() for one in series]
        lines = [_draw_series(axes, x, one, index, scale) for index, one in enumerate(shown)]
        axes.set(xlabel=label(setting, 70), ylabel=measure or "Error (%)", title=label(title, 70))
        if measure:
            amount_axis(axes.yaxis)
        axes.set_ylim(0 if top else max(0, axes.get_ylim()[0]), 100 * top if top else None)
        if logarithmic:
            axes.set(yscale="log", ylim=(75 * min(means), None), ylabel="Error (%), log scale")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        legend(axes, lines, [label(one.name) for one in series], "best" if title else "above")

    rows = [
        (one.name, format_setting(value), mean, deviation)
        for one in series
        for value, mean, deviation in zip(values, one.mean, one.spread, strict=True)
    ]
    return Figure(name, draw, ("series", setting, "mean_error", "sd_error"), rows, size)


def _setting_axis(axes: Axes, values: Sequence[Any], scale: Scale) -> Floats:
    """Set up the horizontal axis, and return where each value lies on it."""
    x = np.array(range(len(values)) if scale == "categorical" else values, dtype=float)
    if scale == "log":
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    if scale == "categorical":
        axes.set_xlim(-0.5, len(values) - 0.5)
    if scale == "categorical" or len(values) <= MAX_MARKED_POINTS:
        names = [label(format_setting(value), 16) for value in values]
        crowded = len(names) * max(map(len, names), default=0) > 60
        if scale != "categorical" and not crowded:
            names = _spaced(names, np.log(x) if scale == "log" else x)
        axes.set_xticks(x, names, **(SLANTED if crowded else {}))
    return x


def _spaced(names: Sequence[str], places: Floats) -> list[str]:
    """The names, with blanks for those that would touch the next one. The last always stays."""
    kept, edge = list(names), np.inf
    for index in np.argsort(-places):
        reach = (len(names[index]) + 1) / 2 * np.ptp(places) / AXIS_CHARACTERS
        if places[index] + reach > edge:
            kept[index] = ""
        else:
            edge = places[index] - reach
    return kept


def _draw_series(axes: Axes, x: Floats, series: Series, index: int, scale: Scale) -> Artist:
    """Markers with error bars for a few points; a line in a band for many."""
    mean, reach = np.asarray(series.mean), np.asarray(series.spread)
    marked = len(x) <= MAX_MARKED_POINTS or scale == "categorical"
    style = line_style(index, marked)
    if not marked:
        axes.fill_between(x, mean - reach, mean + reach, color=style["color"], alpha=0.15, lw=0)
    else:
        axes.errorbar(x, mean, reach, fmt="none", color=style["color"], elinewidth=0.7, capsize=2.5)
    face = "white" if index % 2 else None
    # Unclipped, so that a marker at zero error is whole.
    return axes.plot(x, mean, markerfacecolor=face, clip_on=False, in_layout=False, **style)[0]


def legend(axes: Axes, lines: Sequence[Artist], names: Sequence[str], where: Any = "best") -> None:
    """A legend, beside the axes if it is long.

    Lines and names are passed in because matplotlib's own search skips names that start with _.
    """
    if len(lines) > MAX_LEGEND_INSIDE:
        axes.legend(lines, names, loc="center left", bbox_to_anchor=(1.02, 0.5), labelspacing=0.3)
    elif where == "above":  # Where error bars may leave no room inside.
        axes.legend(lines, names, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderpad=0)
    elif lines:
        axes.legend(lines, names, loc=where)


def amount_axis(axis: Axis, ticks: int = 5, whole: bool = False) -> None:
    """Few and short ticks, so that none touch and no offset hides in a corner."""
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10], integer=whole))

    def tick(value: float, _: int) -> str:
        largest = np.abs(axis.get_view_interval()).max()
        # Numbers below 10,000 stay as they are, since they may be years.
        size, suffix = next((one for one in LARGE if 10 <= largest / one[0] < 10_000), (1, ""))
        return f"{value / size:z.12g}{suffix if value else ''}".replace("-", MINUS)

    axis.set_major_formatter(tick)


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
