"""Recipes for images, sized to their shape, their number and the time that there is.

The settings come from trials on hold-out images of MNIST's and Fashion-MNIST's training files.
Time is reckoned from counts of the work, so that a recipe is the same on every machine.
"""

import math
from dataclasses import replace

import numpy as np

from ..core.architecture import ImageShape, design
from ..core.dataset import Dataset
from ..core.recipe import Recipe
from .runs import cost_of

DISTORTIONS = ("shift", "mirror", "warp")
"""Shifts alone; shifts and mirror images; or the turning and bending that suit handwriting."""
COST_PER_SECOND = 3.2e10
"""Of `Trial.cost`, on one core of the machine that docs/performance.md describes."""
WIDTHS = (16, 32, 48, 64)
"""Channels come in whole lines, which Winograd's method needs."""
SMALLEST_POOLED = 6
"""An image with a side shorter than this is not pooled again."""
COMMITTEE = 4

BASE = Recipe(
    hidden=(),
    activation="relu",
    output="softmax",
    kernel_size=3,
    padding="same",
    normalisation="batch",
    rate=0.1,
    momentum=0.9,
    schedule="one-cycle",
    shuffle="epoch",
    label_smoothing=0.1,
    batch_size=64,
)


def image_recipe(
    shape: ImageShape, images: int, seconds: float, distortion: str = "shift"
) -> Recipe:
    """The widest network that one core can train for enough epochs in about `seconds`."""
    batch_size, enough = _batch_size(images), _enough_epochs(images)
    for width in reversed(WIDTHS):
        recipe = replace(_network(shape, width), batch_size=batch_size)
        affordable = seconds * COST_PER_SECOND / _epoch_cost(recipe, shape, images)
        if affordable >= enough:
            break
    epochs = max(1, round(min(affordable, 3 * enough)))
    steps = epochs * math.ceil(images / batch_size)
    # Normalised weights need decay to keep learning, and a short run needs more in each step.
    decay = _rounded(min(0.37 / steps**0.65, 0.01))
    rate = _rounded(BASE.rate * math.sqrt(batch_size / BASE.batch_size))
    recipe = replace(recipe, epochs=epochs, rate=rate, weight_decay=decay)
    return _distorted(recipe, shape, distortion)


def digit_committee(shape: ImageShape, images: int, seconds: float) -> tuple[Recipe, ...]:
    """Networks for handwriting that differ in their seeds, and take about `seconds` together."""
    member = image_recipe(shape, images, seconds / COMMITTEE, "warp")
    return tuple(replace(member, seed=seed) for seed in range(COMMITTEE))


def _network(shape: ImageShape, width: int) -> Recipe:
    """Five convolutions, behind narrower ones that halve a large image. A tiny one gets three."""
    pools = (min(shape[:2]) // SMALLEST_POOLED).bit_length()
    if pools < 2:
        conv, pooled = (width, width, 2 * width), (3,) * pools
        return replace(BASE, image_shape=shape, conv=conv, pool_after=pooled, dropout=0.2)
    stem = [WIDTHS[0] * max(1, width // WIDTHS[0] >> depth) for depth in range(pools - 3, 0, -1)]
    channels = (*stem, width, width, 2 * width, 2 * width, 4 * width)
    numbers = (*range(1, len(stem) + 2), len(stem) + 3, len(stem) + 5)[-pools:]
    return replace(
        BASE, image_shape=shape, conv=channels, pool_after=numbers, global_pool="average"
    )


def _distorted(recipe: Recipe, shape: ImageShape, distortion: str) -> Recipe:
    side, is_colour = min(shape[:2]), shape[2] > 1
    if distortion == "warp":
        return replace(recipe, affine=0.15, elastic=_rounded(side / 56))
    # Photographs are seldom centred as exactly as scans are.
    shift = round(side / (10 if is_colour else 20))
    return replace(recipe, shift=shift, mirror="average" if distortion == "mirror" else "none")


def _batch_size(images: int) -> int:
    """Small enough for several steps in an epoch, and with no last batch too short to normalise."""
    largest = min(max(images // 8, 8), BASE.batch_size, images)
    sizes = range(largest, largest // 2, -1)
    return next((size for size in sizes if -images % size <= 2 * size / 3), largest)


def _enough_epochs(images: int) -> float:
    """Beyond this, a wider network gains more than further epochs do."""
    return 1000 / math.cbrt(images)


def _epoch_cost(recipe: Recipe, shape: ImageShape, images: int) -> float:
    """The number of classes hardly matters."""
    blank = Dataset(np.empty((0, math.prod(shape))), np.empty(0, np.int64), ("a", "b"))
    return cost_of(replace(recipe, epochs=1), design(recipe, blank), images)


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
