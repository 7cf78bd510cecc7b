"""The plots that several reports need. Each returns a Figure that is drawn later, in our style."""

from .axes import PANEL_SIZE, SLANTED, amount_axis, legend
from .confusion import confusion_plot
from .errors import Scale, Series, error_plot
from .ranking import draw_roc, roc_plot

__all__ = [
    "PANEL_SIZE",
    "SLANTED",
    "Scale",
    "Series",
    "amount_axis",
    "confusion_plot",
    "draw_roc",
    "error_plot",
    "legend",
    "roc_plot",
]
