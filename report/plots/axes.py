"""Ticks and legends that leave one another room."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from ..wording import MINUS

PANEL_SIZE = (3.05, 2.0)
LARGE = ((1e3, "k"), (1e6, "M"), (1e9, "bn"))
MAX_LEGEND_INSIDE = 4
SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}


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

    def tick(value: float, _: object) -> str:
        largest = np.abs(axis.get_view_interval()).max()
        # Numbers below 10,000 stay as they are, since they may be years.
        size, suffix = next((one for one in LARGE if 10 <= largest / one[0] < 10_000), (1, ""))
        return f"{value / size:z.12g}{suffix if value else ''}".replace("-", MINUS)

    axis.set_major_formatter(tick)
