"""The benchmark's rows as a Markdown table and as a plot."""

import math
from collections.abc import Sequence
from importlib import import_module

from matplotlib.figure import Figure as Canvas

from nnet.report.figures import COLOURS, Figure

from .measure import Row

HEADER = (
    "| Work | nnet | Against | Theirs | Ratio | Target | Notes |\n|---|--:|---|--:|--:|--:|---|"
)


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 0.1:
        value, unit = 1000 * value, "ms"
    return f"{float(f'{value:.3g}'):,g} {unit}".rstrip()


def table_line(row: Row) -> str:
    notes = "; ".join(filter(None, ["" if row.met else "**missed**", row.fault, row.note]))
    amounts = _amount(row.ours, row.unit), row.against, _amount(row.theirs, row.unit)
    target = f"{row.target:g}" if row.target else ""
    ratios = ("", "") if row.against == "limit" else (f"{row.ratio:.2f}", target)
    return f"| {' | '.join([row.work, *amounts, *ratios, notes])} |"


def run_part(module: str, part: str, words: Sequence[str]) -> list[Row]:
    """Print each row as soon as it has been measured."""
    rows: list[Row] = []
    for row in getattr(import_module(f"{__package__}.{module}"), part)(*words):
        if not rows:
            print(f"\n{HEADER}")
        print(table_line(row), flush=True)
        rows.append(row)
    return rows


def plot(rows: Sequence[Row]) -> bytes:
    """A PNG of the ratios in time, each with a tick at its target."""
    rows = [row for row in rows if row.against != "limit" and row.unit == "s"]

    def draw(canvas: Canvas) -> None:
        axes, places = canvas.subplots(), range(len(rows))
        colours = [COLOURS[not row.met] for row in rows]
        axes.barh(places, [row.ratio - 1 for row in rows], 0.6, 1, color=colours)
        for place, row in enumerate(rows):
            left = 1.06 * max(row.ratio, row.target or 1, 1)
            axes.text(left, place, f"{row.ratio:.2f} ({row.against})", va="center", size=7)
        axes.plot([row.target or math.nan for row in rows], places, "k|", markersize=9)
        axes.set_yticks(places, [row.work for row in rows])
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_xlabel("Their time / nnet's time. A tick marks the target.")
        axes.set_xlim(0.4, 3 * max((row.ratio for row in rows), default=1))
        axes.set_ylim(len(rows), -1)

    return Figure("performance", draw, (), (), (8, 0.7 + 0.19 * len(rows))).render()["png"]
