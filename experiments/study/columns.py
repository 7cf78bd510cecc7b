"""A table's columns as their owner knows them: their kinds, gaps and usual values."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.columns import DAY, Column
from ...core.table import Table

COMMONEST = 3
DIGITS = 4


@dataclass(frozen=True)
class ColumnSummary:
    """Numbers and dates have a `low`, a `median` and a `high`.

    Categories, and numbers with only two values, have their count, and the `commonest` with their
    shares. `left_out` is the reason why the column is no input.
    """

    name: str
    kind: str
    missing: float
    low: str = ""
    median: str = ""
    high: str = ""
    categories: int = 0
    commonest: tuple[tuple[str, float], ...] = ()
    left_out: str | None = None


def summarise_columns(table: Table) -> list[ColumnSummary]:
    """The inputs, and then the columns that were left out."""
    return [
        *map(summarise, table.columns),
        *(
            ColumnSummary(one.name, one.kind, float(one.column.missing.mean()), left_out=one.reason)
            for one in table.left_out
        ),
    ]


def summarise(column: Column) -> ColumnSummary:
    missing = column.missing
    known = (column.name, column.kind, float(missing.mean()))
    if column.categories is not None:
        counts = column.counts
        top = [code for code in np.argsort(-counts, kind="stable")[:COMMONEST] if counts[code]]
        commonest = tuple((column.show(code), float(counts[code] / len(missing))) for code in top)
        return ColumnSummary(*known, categories=int(np.count_nonzero(counts)), commonest=commonest)
    if missing.all():
        return ColumnSummary(*known)
    ordered = np.sort(column.values[~missing])
    low, median, high = brief(column, ordered[[0, len(ordered) // 2, -1]].tolist())
    summary = ColumnSummary(*known, low, median, high)
    lows = int(np.searchsorted(ordered, ordered[0], "right"))
    if lows == len(ordered) or ordered[lows] < ordered[-1]:
        return summary
    shares = (low, lows / len(missing)), (high, (len(ordered) - lows) / len(missing))
    return replace(summary, categories=2, commonest=tuple(sorted(shares, key=lambda one: -one[1])))


def brief(column: Column, values: list[float]) -> list[str]:
    """Numbers or dates as text, with no more detail than it takes to tell them apart."""
    if column.kind == "date":
        if max(values) - min(values) > DAY * len(values):
            values = [value // DAY * DAY for value in values]
        return [column.show(value) for value in values]
    for digits in range(DIGITS, 18):
        rounded = [_rounded(value, digits) for value in values]
        if len(set(rounded)) == len(set(values)):
            break
    if 10_000 <= max(map(abs, rounded)) < 1e15:  # Smaller numbers may be years.
        return [f"{value:,}".removesuffix(".0") for value in rounded]
    return [column.show(value) for value in rounded]


def _rounded(value: float, digits: int) -> float:
    """To so many significant digits, but keeping the whole part: a year is not rounded."""
    return float(round(value) if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}")
