"""The recipes that a study of images may try, and the work that it may spend.

Work is in seconds of one reference core. They are computed from counts of operations and never
timed, so that every machine chooses alike.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...core.dataset import Dataset
from ...core.recipe import Recipe
from ..image_recipes import DISTORTIONS, image_recipe
from ..plan import Plan
from ..runs import Trial

DISTORTION = "distortion"
REFERENCE_IMAGES, REFERENCE_PIXELS, REFERENCE_SECONDS = 1_600, 28 * 28, 56
GROWTH = 0.74
"""More images need fewer epochs, so the work grows as this power of their number."""
FEWEST_IMAGES = 300
"""Smaller sets get the work of this one, since a network needs some hundreds of steps anyway."""
EFFORT = {"quick": 0.2, "normal": 1, "thorough": 4}
LAYOUT = ("kernel_size", "padding", "pool_after", "global_pool")
"""Settings that suit only our own list of convolutions, and go back to their defaults with it."""
SETTLES = {"mirror": {"mirror"}, "warp": {"affine", "elastic"}}
"""A distortion is not on offer once the user has given one of its settings."""

Point = Mapping[str, Any]
"""A distortion, and a value for each swept setting."""


@dataclass(frozen=True, eq=False)
class Space:
    fixed: Point
    swept: Mapping[str, tuple[Any, ...]]
    seed: int

    @property
    def start(self) -> Point:
        middles = {name: values[(len(values) - 1) // 2] for name, values in self.swept.items()}
        return middles | {DISTORTION: self.swept[DISTORTION][0]}

    def recipe(self, point: Point, train: Dataset, seconds: float) -> Recipe:
        """The recipe that suits so much work, with the user's settings in place of ours."""
        assert train.image_shape is not None
        ours = image_recipe(train.image_shape, len(train), seconds, point[DISTORTION])
        given = {
            name: value for name, value in {**self.fixed, **point}.items() if name != DISTORTION
        }
        usual = {name: getattr(Recipe(), name) for name in LAYOUT if "conv" in given}
        recipe = replace(ours, **usual | given, seed=self.seed)
        if "epochs" in given:
            return recipe
        dearer = Trial(recipe, train, {}).cost / Trial(ours, train, {}).cost
        return replace(recipe, epochs=math.ceil(ours.epochs / max(dearer, 1) - 1e-9))


def make_space(plan: Plan) -> Space:
    # The images already have the shape that was given, or were resized from it.
    settings = {name: values for name, values in plan.settings.items() if name != "image_shape"}
    distortions = tuple(one for one in DISTORTIONS if not SETTLES.get(one, set()) & set(settings))
    swept = {
        name: tuple(sorted(values)) if isinstance(values[0], int | float) else values
        for name, values in settings.items()
        if len(values) > 1
    }
    fixed = {name: values[0] for name, values in settings.items() if len(values) == 1}
    return Space(fixed, {DISTORTION: distortions} | swept, plan.seed)


def budget(train: Dataset, effort: str) -> float:
    assert train.image_shape is not None
    pixels = train.image_shape[0] * train.image_shape[1]
    growth = math.pow(max(len(train), FEWEST_IMAGES) / REFERENCE_IMAGES, GROWTH) * math.sqrt(
        pixels / REFERENCE_PIXELS
    )
    return EFFORT[effort] * REFERENCE_SECONDS * growth
