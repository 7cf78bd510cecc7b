"""A figure and its points, and the one style that all figures share."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas

from .fonts import fonts_in_use, printable
from .spreadsheet import to_csv
from .wording import shorten

TEXT_WIDTH = 6.3
"""Inches. Figures are placed at their own size, so their type is the same size on every page."""
PNG_DPI = 150

# Okabe and Ito's colours. Markers and dashes repeat the distinction for grey print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)))

STYLE: dict[str, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "text.parse_math": False,  # A dollar sign in a name is a dollar sign.
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.fontsize": 7.5,
    "legend.edgecolor": "none",
    "legend.handlelength": 2.8,
    "image.cmap": "Blues",
}


@dataclass(frozen=True, eq=False)
class Figure:
    """`draw` fills an empty canvas of `size` inches. `header` and `rows` are the points it shows.

    `name` becomes a file name and a LaTeX label: letters, digits, hyphens and underscores only.
    """

    name: str
    draw: Callable[[Canvas], None]
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    size: tuple[float, float] = (4.8, 2.7)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]+", self.name):
            raise ValueError(f"{self.name!r} cannot name a figure's files")

    def render(self) -> dict[str, bytes]:
        """The contents of the figure's files, by extension."""
        pdf, png = io.BytesIO(), io.BytesIO()
        fonts = fonts_in_use()
        families = {"font.family": [STYLE["font.family"], *(font.family for font in fonts)]}
        with matplotlib.style.context(["default", STYLE | families]):
            canvas = Canvas(figsize=self.size, dpi=PNG_DPI, layout="constrained")
            raster = FigureCanvasAgg(canvas)
            self.draw(canvas)
            if fonts_in_use() != fonts:  # Drawing met a name that needs one more.
                return self.render()
            # savefig would lay the figure out and draw it twice for each format.
            raster.print_png(png, metadata={"Software": None})  # type: ignore[no-untyped-call]
            canvas.set_layout_engine(None)
            canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return {"pdf": pdf.getvalue(), "png": png.getvalue(), "csv": to_csv(self.header, self.rows)}


def label(name: str, length: int = 40) -> str:
    """A name from the data, made fit to draw."""
    return shorten(printable(name), length)


def line_style(index: int, marked: bool = True) -> dict[str, Any]:
    """The colour, dashes and marker of a figure's `index`th series."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": DASHES[index % len(DASHES)],
        "marker": MARKERS[index % len(MARKERS)] if marked else None,
    }
