"""Partial dependence: the mean prediction when one column is set to each of its usual values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ...core.columns import DAY, MISSING, Column
from ...core.dataset import Floats, Labels
from ...core.encoding import Encoder
from ...core.table import Table
from .columns import brief
from .probing import Probe

MAX_COLUMNS, MAX_POINTS, MAX_CATEGORIES = 6, 24, 8
QUANTILES = np.linspace(0, 1, 11).clip(0.03, 0.97)
MIN_ROWS, MAX_ROWS = 50, 500
MAX_WORK = 10_000_000_000
STEADY = 0.75
"""An effect rises or falls if its two ends differ by this share of its whole range."""
AGREEMENT = 0.5
"""Below this share of the rows' own changes, their mean hides changes in both directions."""
SELDOM, OFTEN_MISSING = 0.01, 0.05
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
HOURS = tuple(f"{hour}:00" for hour in range(24))


class Shape(StrEnum):
    RISES = "rises"
    FALLS = "falls"
    VARIES = "varies"
    MIXED = "mixed"
    """It raises some rows' predictions and lowers others', depending on their other columns."""


@dataclass(frozen=True)
class Point:
    """`position` is the value on the column's own scale, or in its cycle. Categories have none."""

    value: str
    position: float | None
    prediction: float


@dataclass(frozen=True)
class Effect:
    """`view` is the column's kind, or the cycle of a date: "month", "weekday" or "hour".

    Predictions are the target's values, or the probability of the class named `of`.
    """

    column: str
    view: str
    of: str | None
    points: Sequence[Point]
    shape: Shape

    @property
    def lowest(self) -> Point:
        return min(self.points, key=lambda point: point.prediction)

    @property
    def highest(self) -> Point:
        return max(self.points, key=lambda point: point.prediction)

    @property
    def reach(self) -> float:
        return self.highest.prediction - self.lowest.prediction


_Level = tuple[str, float | None, Labels]
"""A point's text and position, and the values that stand for it."""


def find_effects(
    probe: Probe,
    encoder: Encoder,
    train: Table,
    names: Sequence[str],
    positive: int | None,
    seed: int,
) -> list[Effect]:
    """For the first of `names`. Without a `positive` class, each shows the one that moves most."""
    random, classes = np.random.default_rng(seed), encoder.schema.classes
    count = min(max(MAX_WORK // (probe.cost * MAX_COLUMNS * len(QUANTILES)), MIN_ROWS), MAX_ROWS)
    inputs = encoder.encode(train.take(random.permutation(len(train))[:count])).inputs

    def effect(place: int, view: str, levels: Sequence[_Level]) -> Effect:
        column, span = train.columns[place], encoder.spans[place]
        encoded = np.zeros((len(levels), len(inputs), span.stop - span.start), inputs.dtype)
        for out, (*_, values) in zip(encoded, levels, strict=True):
            drawn = replace(column, values=random.choice(values, len(inputs)))
            encoder.codings[place].write(drawn, out)
        outputs = np.array(list(probe.altered(inputs, ((span, one) for one in encoded))), float)
        means = outputs.mean(axis=1)
        shown = int(np.ptp(means, axis=0).argmax()) if positive is None else positive
        pairs = zip(levels, means[:, shown].tolist(), strict=True)
        points = [Point(text, position, mean) for (text, position, _), mean in pairs]
        if view == "category":  # Of many, the highest and the lowest.
            points.sort(key=lambda point: -point.prediction)
            del points[MAX_CATEGORIES // 2 : -MAX_CATEGORIES // 2]
        shape = _shape(outputs[:, :, shown], ordered=view in ("number", "date"))
        return Effect(column.name, view, classes[shown] if classes else None, points, shape)

    effects = []
    for place in map(encoder.schema.names.index, names[:MAX_COLUMNS]):
        views = [effect(place, *view) for view in _views(train.columns[place]) if view[1][1:]]
        effects += sorted(views, key=lambda one: -one.reach)[:1]
    return effects


def _shape(predictions: Floats, ordered: bool) -> Shape:
    """`predictions` is (points, rows)."""
    means = predictions.mean(axis=1)
    changes = predictions[means.argmax()] - predictions[means.argmin()]
    if changes.mean() < AGREEMENT * np.abs(changes).mean():
        return Shape.MIXED
    if not ordered or abs(means[-1] - means[0]) <= STEADY * changes.mean():
        return Shape.VARIES
    return Shape.RISES if means[-1] > means[0] else Shape.FALLS


def _views(column: Column) -> Iterator[tuple[str, list[_Level]]]:
    """The ways of walking through a column, of which the most telling is shown."""
    if column.categories is not None:
        codes, counts = np.unique(column.values, return_counts=True)
        order = np.argsort(-counts, kind="stable")[:MAX_POINTS]
        common = codes[order[: max(2, np.sum(counts >= SELDOM * len(column.values)))]]
        names = ["missing" if code == MISSING else column.show(code) for code in common]
        yield "category", [(names[i], None, common[i : i + 1]) for i in range(len(common))]
        return
    present = np.sort(column.values[~column.missing])
    if not len(present):
        return
    if column.missing.mean() >= OFTEN_MISSING:
        yield "category", [("missing", None, np.array([np.nan])), ("present", None, present)]
    if column.kind == "number" or column.spelling.order == "time":
        grid = _grid(present)
        texts = brief(column, grid.tolist())
        yield column.kind, [(texts[i], float(grid[i]), grid[i : i + 1]) for i in range(len(grid))]
        return
    # Whole stretches, since single days would show their weekdays in place of the trend.
    stretches = {part[len(part) // 2]: part for part in np.array_split(present, 10) if len(part)}
    middles = list(map(float, stretches))
    yield "date", list(zip(brief(column, middles), middles, stretches.values(), strict=True))
    months = present.astype("datetime64[s]").astype("datetime64[M]").astype(int) % 12
    yield "month", _cycle(MONTHS, months, present)
    yield (
        "weekday",
        _cycle(WEEKDAYS, (present // DAY + 3) % 7, present),
    )  # 1970 began on a Thursday.
    yield "hour", _cycle(HOURS, present % DAY // 3600, present)


def _grid(ordered: Floats) -> Floats:
    """Values that rows have. Where one value fills most rows, the others get points too."""
    cut = int(SELDOM * len(ordered))
    usual = np.unique(ordered[cut : len(ordered) - cut])
    if 1 < len(usual) <= MAX_POINTS:
        return usual
    grid = np.unique(np.quantile(ordered, QUANTILES, method="nearest"))
    others = ordered[~np.isin(ordered, grid)]
    if len(grid) <= len(QUANTILES) // 2 and len(others):
        grid = np.union1d(grid, np.quantile(others, QUANTILES[::2], method="nearest"))
    return grid


def _cycle(names: Sequence[str], phases: Labels, dates: Floats) -> list[_Level]:
    return [(names[int(one)], float(one), dates[phases == one]) for one in np.unique(phases)]
