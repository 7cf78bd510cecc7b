"""Error against a setting, such as the epochs or the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import LogLocator

from ...core.dataset import Floats
from ...core.recipe import format_setting
from ...experiments.statistics import spread
from ..figures import Figure, label, line_style
from .axes import SLANTED, amount_axis, legend

Scale = Literal["linear", "log", "categorical"]

MAX_MARKED_POINTS = 12
AXIS_CHARACTERS = 36
"""About how many digits fit along a panel."""
WIDE_RANGE = 4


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
