"""Keeping a few last lines from taking a page to themselves, under either engine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

MARGIN = 72.0
TEXT_HEIGHT = 648.0
"""In points, as preamble.tex and page.typ set them."""
STRETCHES = (0.0, 18.0, -18.0, -36.0)
"""Points added to the height of every page's text, in the order tried."""
LEAST_FILLED = 0.3

Layout = TypeVar("Layout")


@dataclass(frozen=True)
class Position:
    """`y` is in points from the top of the paper."""

    page: int
    y: float


def with_a_fair_last_page(lay_out: Callable[[float], tuple[Layout, Position]]) -> Layout:
    """`lay_out` takes a stretch, and also returns where the text then ends."""
    tried = []
    for stretch in STRETCHES:
        layout, end = lay_out(stretch)
        if end.page == 1 or end.y - MARGIN >= LEAST_FILLED * TEXT_HEIGHT:
            return layout
        tried.append((end.y, layout))
    return max(tried, key=lambda one: one[0])[1]
