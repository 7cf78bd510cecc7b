"""Recipes for images, sized to their shape, their number and the time that there is."""

from dataclasses import replace

import numpy as np

from ..core.architecture import ImageShape, design
from ..core.dataset import Dataset
from ..core.recipe import Recipe
from .runs import cost_of

DISTORTIONS = ("shift", "mirror", "warp")
COST_PER_SECOND = 3.4e10
WIDTHS = (16, 32, 48, 64)
BASE = Recipe(
    hidden=(),
    activation="relu",
    output="softmax",
    kernel_size=3,
    padding="same",
    normalisation="batch",
    rate=0.1,
    momentum=0.9,
    weight_decay=5e-4,
    schedule="one-cycle",
    shuffle="epoch",
    dropout=0.2,
    label_smoothing=0.1,
    batch_size=64,
)


def image_recipe(
    shape: ImageShape, images: int, seconds: float, distortion: str = "shift"
) -> Recipe:
    fitted = [_filling(_network(shape, width), images, seconds) for width in WIDTHS]
    recipe = next((one for one in reversed(fitted) if one.epochs >= 25), fitted[0])
    side = min(shape[:2])
    if distortion == "warp":
        return replace(recipe, affine=0.15, elastic=side / 56)
    mirror = "average" if distortion == "mirror" else "none"
    return replace(recipe, shift=round(side / 20), mirror=mirror)


def digit_committee(shape: ImageShape, images: int, seconds: float) -> tuple[Recipe, ...]:
    member = image_recipe(shape, images, seconds / 4, "warp")
    return tuple(replace(member, seed=seed) for seed in range(4))


def _network(shape: ImageShape, width: int) -> Recipe:
    side, conv, pool_after = min(shape[:2]), [width], []
    while side >= 6:
        pool_after.append(len(conv))
        side //= 2
        if side >= 6 or len(conv) == 1:
            conv += [conv[-1], min(2 * conv[-1], 8 * width)]
    return replace(BASE, conv=tuple(conv), pool_after=tuple(pool_after), image_shape=shape)


def _filling(recipe: Recipe, images: int, seconds: float) -> Recipe:
    assert recipe.image_shape
    inputs = np.empty((0, np.prod(recipe.image_shape)), np.float32)
    architecture = design(recipe, Dataset(inputs, np.empty(0, np.int64), tuple("0123456789")))
    epoch = cost_of(replace(recipe, epochs=1), architecture, images)
    return replace(recipe, epochs=min(max(int(seconds * COST_PER_SECOND / epoch), 1), 150))
