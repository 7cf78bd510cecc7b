"""A set of images as it was read, before its pixels are scaled for a network."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np

from .cautions import Caution
from .dataset import Floats, Integers
from .errors import notices
from .limits import MAX_VALUES

Shape = tuple[int, int, int]
"""Height, width and channels."""
Size = tuple[int, int]
"""Height and width."""
Progress = Callable[[str, float], AbstractContextManager[Callable[[float], object]]]

USUAL_SIDE, SMALL_SIDE, USUAL_VALUES = 64, 32, 50_000_000


@dataclass(frozen=True, eq=False)
class Images:
    """`pixels` is (images, values) in float32, channels last. `shape` is None if nothing states it.

    Bytes are divided by 256. Where some pixels are transparent, `opacity` holds (images, pixels)
    from 0 to 1, and `pixels` shows the images over black. `labels` index `classes`, or are
    UNLABELLED. `names` are the files' paths below `source`, or None for the rows of one file.
    Those have `numbers`, counted from 1, if some rows are left out.
    `original` is the size of them all before resizing, or None if they differed.
    """

    source: str
    pixels: Floats
    shape: Shape | None
    labels: Integers
    classes: tuple[str, ...]
    names: tuple[str, ...] | None = None
    opacity: Floats | None = None
    original: Size | None = None
    cautions: tuple[Caution, ...] = ()
    numbers: Integers | None = None

    def __len__(self) -> int:
        return len(self.pixels)

    def log_cautions(self) -> None:
        """For callers that write no report."""
        for caution in self.cautions:
            notices.warning(f"{self.source}: {caution.text}")

    def take(self, rows: Integers) -> "Images":
        return replace(
            self,
            pixels=self.pixels[rows],
            labels=self.labels[rows],
            names=self.names and tuple(self.names[row] for row in rows),
            numbers=rows + 1 if self.numbers is None else self.numbers[rows],
            opacity=None if self.opacity is None else self.opacity[rows],
        )


def guess_shape(values: int) -> Shape | None:
    """A grey square or else a colour square, if that many values make one."""
    for channels in 1, 3:
        side = math.isqrt(values // channels)
        if side * side * channels == values:
            return side, side, channels
    return None


def default_size(typical: Size, count: int, channels: int) -> Size:
    """The typical size, shrunk to the area of 64x64, or towards 32x32 where images are many."""
    values = count * channels
    area = min(USUAL_SIDE**2, max(SMALL_SIDE**2, USUAL_VALUES // values), MAX_VALUES // values)
    ratio = math.sqrt(area / math.prod(typical))
    if ratio >= 1:
        return typical
    # Sides that are multiples of four pool evenly.
    height, width = (int(side * ratio + 1e-6) for side in typical)
    return height // 4 * 4 or max(height, 1), width // 4 * 4 or max(width, 1)


def format_shape(shape: Shape | Size) -> str:
    return "x".join(map(str, shape[:2] if shape[2:] == (1,) else shape))


def with_channels(values: Floats, channels: int) -> Floats:
    """Colour made grey, by the weights of ITU-R 601, or grey made colour. Channels are last."""
    if values.shape[-1] == channels:
        return values
    if values.shape[-1] == 1:
        return values.repeat(channels, axis=-1)
    red, green, blue = values[..., 0:1], values[..., 1:2], values[..., 2:3]
    return green + 0.299 * (red - green) + 0.114 * (blue - green)


def resized(images: Floats, size: Size) -> Floats:
    """(images, height, width, channels) at another size, by the filter that files get."""
    if images.shape[1:3] == size:
        return images
    down, across = (_resampling(*sides) for sides in zip(images.shape[1:3], size, strict=True))
    planes = down @ images.transpose(0, 3, 1, 2) @ across.T
    return np.ascontiguousarray(planes.transpose(0, 2, 3, 1))


def _resampling(old: int, new: int) -> Floats:
    """The (new, old) matrix of a triangular filter, widened when it shrinks."""
    centres = (np.arange(new) + 0.5) * old / new
    distances = np.abs(np.arange(old) + 0.5 - centres[:, None]) / max(old / new, 1)
    weights = (1 - distances).clip(0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
