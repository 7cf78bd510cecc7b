"""Recipes for images, sized to their shape, their number and the time that there is.

The layout grew from one trial that was scored on Fashion-MNIST's test set. Every change to it was
chosen on hold-out images of MNIST's and Fashion-MNIST's training files.

Time is reckoned from counts of the work, so that a recipe is the same on every machine.
"""

import math
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ..core.architecture import ImageShape, design
from ..core.dataset import Dataset
from ..core.recipe import Recipe
from .runs import cost_of

DISTORTIONS = ("shift", "mirror", "warp")
"""Shifts alone; shifts and mirror images; or the turning and bending that suit handwriting."""
COST_PER_SECOND = 3.2e10
"""Of `Trial.cost`, on one core of the machine that docs/performance.md describes."""
Stages = tuple[tuple[int, ...], ...]
SIZES: tuple[Stages, ...] = (
    ((16,), (16, 32), (32, 64), (64,)),
    ((16,), (32, 48), (48, 96), (96,)),
    ((16, 32), (32, 64), (64, 128), (128,)),
    ((16, 48), (48, 96), (96, 192), (192,)),
    ((32, 64), (64, 128), (128, 256), (256,)),
)
"""The channels of the convolutions between pools. Winograd's method needs multiples of 16."""
SMALLEST_POOLED = 6
"""An image with a side shorter than this is not pooled again."""
COMMITTEE = 4
ENOUGH_FOR_DIGITS = 8
"""Epochs. Handwriting is learnt in fewer than other pictures are."""

BASE = Recipe(
    hidden=(),
    activation="relu",
    output="softmax",
    kernel_size=3,
    padding="same",
    normalisation="batch",
    global_pool="average",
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
    """A network that one core trains on so many images in about `seconds`, or less."""
    enough = 950 / math.cbrt(images)  # 24 epochs of 60,000 images, and 81 of 1,600
    return _distorted(_largest(shape, images, seconds, enough), shape, distortion)


def digit_committee(shape: ImageShape, images: int, seconds: float) -> tuple[Recipe, ...]:
    """Networks for handwriting that differ in their seeds, and take about `seconds` together."""
    member = _largest(shape, images, seconds / COMMITTEE, ENOUGH_FOR_DIGITS)
    return tuple(replace(_distorted(member, shape, "warp"), seed=seed) for seed in range(COMMITTEE))


def _largest(shape: ImageShape, images: int, seconds: float, enough: float) -> Recipe:
    """The largest network that gets `enough` epochs, or else the smallest."""
    batch_size = _batch_size(images)
    for stages in reversed(SIZES):
        recipe = replace(_network(shape, stages), batch_size=batch_size)
        affordable = seconds * COST_PER_SECOND / _epoch_cost(recipe, shape, images)
        if affordable >= enough:
            break
    epochs = max(1, round(min(affordable, 4 * enough)))
    steps = epochs * math.ceil(images / batch_size)
    # Normalised weights need decay to keep learning, and a short run needs more in each step.
    decay = _rounded(min(0.37 / steps**0.65, 0.01))
    rate = _rounded(BASE.rate * math.sqrt(batch_size / BASE.batch_size))
    return replace(recipe, epochs=epochs, rate=rate, weight_decay=decay)


def _network(shape: ImageShape, stages: Stages) -> Recipe:
    """A large image is first halved by single convolutions, and a small one gets fewer stages."""
    pools = (min(shape[:2]) // SMALLEST_POOLED).bit_length()
    stages = (stages[0][:1],) * (pools + 1 - len(stages)) + stages[: max(pools + 1, 2)]
    ends = tuple(accumulate(map(len, stages)))
    return replace(BASE, image_shape=shape, conv=sum(stages, ()), pool_after=ends[:pools])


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


def _epoch_cost(recipe: Recipe, shape: ImageShape, images: int) -> float:
    """The number of classes hardly matters."""
    blank = Dataset(np.empty((0, math.prod(shape))), np.empty(0, np.int64), ("a", "b"))
    return cost_of(replace(recipe, epochs=1), design(recipe, blank), images)


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
