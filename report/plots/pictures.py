"""Figures made of many small images: examples, mistakes, and learned weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from ...core.architecture import ImageShape
from ...core.dataset import Dataset, Floats
from ..figures import TEXT_WIDTH, Figure, label

CAPTION: dict[str, Any] = {"ha": "center", "va": "top", "size": 6.5}
TITLE_LETTER = 0.075
"""Inches, with room for wide letters."""


def mistakes_figure(
    name: str, data: Dataset, shape: ImageShape, scores: Floats, classes: Sequence[str], most: int
) -> Figure | None:
    """The wrong answers that were given with the highest probability, if there are any."""
    predicted, confidence = scores.argmax(axis=1), scores.max(axis=1)
    wrong = np.flatnonzero(predicted != data.labels)
    shown = wrong[np.argsort(-confidence[wrong], kind="stable")][:most]
    if not len(shown):
        return None
    rows = [(i + 1, classes[data.labels[i]], classes[predicted[i]], confidence[i]) for i in shown]
    gap = " " if max(map(len, classes)) <= 3 else "\n"
    captions = [f"{label(true, 11)}{gap}→ {label(ours, 10)}" for _, true, ours, _ in rows]
    images = data.inputs[shown].reshape(-1, *shape)
    images = (images - images.min()) / (np.ptp(images) or 1)
    header = ("test_row", "true", "predicted", "probability")
    return gallery(name, 1 - images if shape[2] != 3 else images, captions, 10, header, rows)


def weights_figure(name: str, weights: Floats, shape: ImageShape, most: int) -> Figure:
    """The first units of a layer, given as (fan-in + 1, units). Each is scaled to its own range."""
    units = weights[:-1, :most].T
    scaled = units / np.abs(units).max(axis=1, keepdims=True).clip(min=1e-30)
    rows = [(unit + 1, place + 1, weight) for (unit, place), weight in np.ndenumerate(units)]
    images = (scaled.reshape(-1, *shape) + 1) / 2
    columns = 16 if shape[0] < 10 else 10
    return gallery(name, images, (), columns, ("unit", "input", "weight"), rows)


def gallery(
    name: str,
    images: Floats,
    captions: Sequence[str],
    columns: int,
    header: Sequence[str],
    rows: Sequence[Sequence[object]],
    titles: Sequence[tuple[str, int]] = (),
) -> Figure:
    """`images` is (count, height, width, channels), from 0 for black to 1 for white.

    Each of `titles` names a line and says how many of the images it holds.
    """
    margin = TITLE_LETTER * (max(len(title) for title, _ in titles) + 1) if titles else 0
    pitch = (TEXT_WIDTH - 0.1 - margin) / columns
    tall, wide = (0.9 * pitch * side / max(images.shape[1:3]) for side in images.shape[1:3])
    places = [(line, column) for line, (_, count) in enumerate(titles) for column in range(count)]
    places = places or [divmod(index, columns) for index in range(len(images))]
    caption_height = 0.11 * (captions[0].count("\n") + 1) + 0.03 if captions else 0
    step = tall + 0.1 * pitch + caption_height
    width = margin + pitch * (max(column for _, column in places) + 1)
    height = step * (places[-1][0] + 1)

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        canvas.set_layout_engine("none")
        for index, (image, (line, column)) in enumerate(zip(images, places, strict=True)):
            middle, top = margin + (column + 0.5) * pitch, line * step + 0.05 * pitch
            extent = (middle - wide / 2, middle + wide / 2, top + tall, top)
            pixels = image if image.shape[2] == 3 else image.mean(axis=2)
            axes.imshow(pixels, "gray", vmin=0, vmax=1, extent=extent, interpolation="none")
            if captions:
                axes.text(middle, top + tall + 0.02, captions[index], **CAPTION)
        for line, (title, _) in enumerate(titles):
            axes.text(margin - 0.04, (line + 0.5) * step, title, ha="right", va="center", size=7)
        axes.set(xlim=(0, width), ylim=(height, 0))

    return Figure(name, draw, header, rows, (width, height))
