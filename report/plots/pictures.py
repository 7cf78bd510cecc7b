"""Figures made of many small images: mistakes, and learned weights."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from ...core.architecture import ImageShape
from ...core.dataset import Dataset, Floats
from ..figures import TEXT_WIDTH, Figure, label

CAPTION: dict[str, Any] = {"ha": "center", "va": "top", "size": 6.5}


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
    return _gallery(name, images, captions, "gray_r", 10, header, rows)


def weights_figure(name: str, weights: Floats, shape: ImageShape, most: int) -> Figure:
    """The first units of a layer, given as (fan-in + 1, units). Each is scaled to its own range."""
    units = weights[:-1, :most].T
    scaled = units / np.abs(units).max(axis=1, keepdims=True).clip(min=1e-30)
    rows = [(unit + 1, place + 1, weight) for (unit, place), weight in np.ndenumerate(units)]
    images = (scaled.reshape(-1, *shape) + 1) / 2
    columns = 16 if shape[0] < 10 else 10
    return _gallery(name, images, (), "gray", columns, ("unit", "input", "weight"), rows)


def _gallery(
    name: str,
    images: Floats,
    captions: Sequence[str],
    colours: str,
    columns: int,
    header: Sequence[str],
    rows: Sequence[Sequence[object]],
) -> Figure:
    """`images` is (count, height, width, channels), from 0 to 1."""
    pitch = (TEXT_WIDTH - 0.1) / columns
    columns = min(columns, len(images))
    lines = math.ceil(len(images) / columns)
    caption_height = 0.11 * (captions[0].count("\n") + 1) + 0.03 if captions else 0
    width, height = pitch * columns, (pitch + caption_height) * lines

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        canvas.set_layout_engine("none")
        for index, image in enumerate(images):
            line, column = divmod(index, columns)
            left, top = (column + 0.05) * pitch, line * (pitch + caption_height) + 0.05 * pitch
            extent = (left, left + 0.9 * pitch, top + 0.9 * pitch, top)
            pixels = image if image.shape[2] == 3 else image.mean(axis=2)
            axes.imshow(pixels, colours, vmin=0, vmax=1, extent=extent, interpolation="none")
            if captions:
                axes.text(sum(extent[:2]) / 2, extent[2], captions[index], **CAPTION)
        axes.set(xlim=(0, width), ylim=(height, 0))

    return Figure(name, draw, header, rows, (width, height))
