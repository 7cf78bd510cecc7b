"""What drives a model's predictions: in sentences, as bars, and as curves in the columns' units."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ...experiments.study import Result
from ...experiments.study.advice import Standing
from ...experiments.study.effects import Effect, Point, Shape
from ...experiments.study.importance import Importance
from ..figures import COLOURS, TEXT_WIDTH, Figure, label, line_style
from ..plots import amount_axis
from ..wording import amount, digits_apart, quoted, whole_percent

MAX_DRIVERS = 3
MAX_IMPORTANT_COLUMNS = 12
PANEL_CHARACTERS = 27
CYCLES = ("month", "weekday", "hour")
BLUE = COLOURS[0]


def driver_sentences(result: Result, unit: str) -> dict[str, str]:
    """By column, for the first few. A model of no proven use is not explained by its noise."""
    useful = result.test.advice is None or result.test.advice.standing is not Standing.UNPROVEN
    named = {one.column for one in result.importance.leading if one.clear or useful}
    effects = [one for one in result.effects if one.column in named][:MAX_DRIVERS]
    return {one.column: _sentence(one, unit) for one in effects}


def _sentence(effect: Effect, unit: str) -> str:
    digits = digits_apart(effect.lowest.prediction, effect.highest.prediction)

    def predicted(point: Point) -> str:
        value = point.prediction
        return amount(value, digits, unit) if effect.of is None else whole_percent(value)

    def at(point: Point) -> str:
        return quoted(point.value, 30) if effect.view == "category" else point.value

    column, first, last = quoted(effect.column, 60), effect.points[0], effect.points[-1]
    subject = "the prediction" if effect.of is None else f"the chance of {quoted(effect.of, 30)}"
    if effect.shape is Shape.MIXED:
        return f"{column} raises {subject} or lowers it, depending on other columns."
    if predicted(effect.lowest) == predicted(effect.highest):
        return f"{column}: {subject} hardly moves from {predicted(first)}."
    if effect.shape is Shape.VARIES:
        by = f" by {effect.view}," if effect.view in CYCLES else ""
        return (
            f"{column}:{by} {subject} is highest for {at(effect.highest)} "
            f"({predicted(effect.highest)}) and lowest for {at(effect.lowest)} "
            f"({predicted(effect.lowest)})."
        )
    return (
        f"{column}: from {at(first)} to {at(last)}, {subject} {effect.shape} "
        f"from {predicted(first)} to {predicted(last)}."
    )


def importance_plot(name: str, columns: Sequence[Importance], measure: str) -> Figure:
    """Bars for the most important columns, pale if within chance. The CSV file has them all."""
    shown = columns[:MAX_IMPORTANT_COLUMNS]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        colours = [BLUE if one.clear else "0.75" for one in shown]
        axes.barh(range(len(shown)), [one.rise for one in shown], 0.65, color=colours)
        axes.set_yticks(range(len(shown)), [label(one.column, 36) for one in shown])
        axes.set(xlabel=f"Rise in {measure} when shuffled", ylim=(len(shown) - 0.4, -0.6))
        axes.set_xlim(0, 1.05 * shown[0].rise if shown[0].rise > 0 else 1)
        amount_axis(axes.xaxis)
        axes.grid(False, axis="y")

    rows = [(one.column, one.rise, one.spread) for one in columns]
    size = (5.4, 0.55 + 0.15 * len(shown))
    return Figure(name, draw, ("column", "mean_rise", "sd_rise"), rows, size)


def effects_plot(name: str, effects: Sequence[Effect], target: str) -> Figure:
    """A panel for each column. All share one scale of predictions, so their sizes compare."""
    across = 2 if len(effects) == 4 else min(3, len(effects))
    down = math.ceil(len(effects) / across)
    scale = 1 if effects[0].of is None else 100
    low = scale * min(one.lowest.prediction for one in effects)
    high = scale * max(one.highest.prediction for one in effects)
    margin = 0.08 * ((high - low) or abs(high) or 1)
    limits = low - margin if scale == 1 else max(0, low - margin), high + margin

    def draw(canvas: Canvas) -> None:
        canvas.set_layout_engine("constrained", wspace=0.06, hspace=0.06)
        for place, effect in enumerate(effects, 1):
            axes = canvas.add_subplot(down, across, place)
            predictions = [scale * point.prediction for point in effect.points]
            meaning = label(target, 20) if effect.of is None else f"{label(effect.of, 12)} (%)"
            meaning = f"Predicted {meaning}" if effect.of is None else f"Chance of {meaning}"
            by = f", by {effect.view}" if effect.view in CYCLES else ""
            axes.set_title(textwrap.fill(label(effect.column, 40 - len(by)) + by, 24))
            draw_panel = _draw_categories if effect.view == "category" else _draw_curve
            draw_panel(axes, effect, predictions, meaning, limits)

    rows = [
        (one.column, one.view, point.value, one.of, point.prediction)
        for one in effects
        for point in one.points
    ]
    size = (min(TEXT_WIDTH, 3.0 * across), 1.65 * down)
    return Figure(name, draw, ("column", "view", "value", "class", "prediction"), rows, size)


def _draw_categories(
    axes: Axes, effect: Effect, predictions: list[float], meaning: str, limits: tuple[float, float]
) -> None:
    places = range(len(predictions))
    axes.plot(predictions, places, "o", color=BLUE, clip_on=False, in_layout=False)
    for place, point, prediction in zip(places, effect.points, predictions, strict=True):
        along = (prediction - limits[0]) / (limits[1] - limits[0])
        name = label(point.value, int(PANEL_CHARACTERS * max(along, 1 - along)))
        gap, side = (-5, "right") if along > 0.5 else (5, "left")
        style: dict[str, Any] = {
            "textcoords": "offset points",
            "va": "center",
            "size": 7,
            "in_layout": False,
        }
        axes.annotate(name, (prediction, place), (gap, 0), ha=side, **style)
    axes.set(xlabel=meaning, xlim=limits, ylim=(len(places) - 0.4, -0.6), yticks=[])
    axes.spines.left.set_visible(False)
    amount_axis(axes.xaxis, ticks=4)


def _draw_curve(
    axes: Axes, effect: Effect, predictions: list[float], meaning: str, limits: tuple[float, float]
) -> None:
    positions = [point.position or 0.0 for point in effect.points]
    axes.plot(positions, predictions, markersize=2.5, **line_style(0))
    axes.set(ylabel=meaning, ylim=limits)
    amount_axis(axes.yaxis)
    if effect.view == "number":
        amount_axis(axes.xaxis, ticks=4, whole=all(one.is_integer() for one in positions))
        return
    step = len(positions) - 1 if effect.view == "date" else math.ceil(len(positions) / 4)
    ticks = axes.set_xticks(positions[::step], [point.value for point in effect.points[::step]])
    if effect.view == "date":  # Dates are long, so the two that are named point inwards.
        for tick, side in zip(ticks, ("left", "right"), strict=True):
            tick.label1.set(
                horizontalalignment=side, size=7 if len(effect.points[0].value) < 11 else 5
            )
