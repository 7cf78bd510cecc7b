"""A network's layers, and those that a recipe asks for, sized to fit the data."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from .dataset import Dataset, Floats, Integers
from .errors import NnetError, option
from .kernels.layers import (
    Average,
    Convolution,
    Dense,
    Dropout,
    Intake,
    Layer,
    Normalisation,
    Scale,
)
from .kernels.layers.base import Shape
from .kernels.layers.image import ImageShape as ImageShape
from .kernels.layers.ramps import count_ramps
from .limits import MAX_WEIGHTS
from .recipe import Recipe
from .tasks import Task, task_of

SAMPLE_ROWS = 4096
"""Medians and quantiles are taken from at most this many training rows."""


@dataclass(frozen=True)
class Architecture:
    """`image` is the shape of the inputs, in a network that treats them as a picture.

    A `mirrored` network predicts the mean of its answers for an image and its mirror image.
    """

    task: Task
    layers: tuple[Layer, ...]
    image: ImageShape | None = None
    mirrored: bool = False

    def __post_init__(self) -> None:
        if self.mirrored and len(self.image or ()) != 3:
            raise ValueError("only an image has a mirror image")
        if any(before.outputs != after.inputs for before, after in pairwise(self.layers)):
            raise ValueError("each layer must take what the one before it gives")
        if self.weight_count > MAX_WEIGHTS:
            raise NnetError(
                f"the network would have {self.weight_count:,} weights; "
                f"the limit is {MAX_WEIGHTS:,}"
            )

    @property
    def features(self) -> int:
        return self.layers[0].inputs

    @cached_property
    def shapes(self) -> list[Shape]:
        return [shape for layer in self.layers for shape in layer.shapes]

    @cached_property
    def weight_count(self) -> int:
        return sum(shape.rows * shape.columns for shape in self.shapes if shape.trained)

    @cached_property
    def multiplications(self) -> int:
        """In one example's forward pass, zeros included."""
        return sum(layer.multiplications for layer in self.layers)

    @cached_property
    def work(self) -> int:
        return sum(layer.work for layer in self.layers)

    @cached_property
    def values(self) -> int:
        """The inputs and all the layers' outputs, for one example."""
        return self.features + sum(layer.outputs for layer in self.layers)

    @cached_property
    def for_images(self) -> bool:
        return bool(self.image) or any(layer.for_images for layer in self.layers)


def design(recipe: Recipe, data: Dataset, rows: Integers | None = None) -> Architecture:
    """The network for training on `data`, or on some of its rows."""
    width, image = data.inputs.shape[1], None
    if recipe.conv or recipe.distorts or recipe.image_shape:
        image = image_shape(recipe.image_shape or data.image_shape, width)
    task = task_of(data).fitted(data.labels if rows is None else data.labels[rows], recipe.output)

    layers: list[Layer] = [Scale(width)] if recipe.scaling == "robust" else []
    layers += _image_layers(recipe, image) if image and recipe.conv else []
    hidden = [(units, recipe.activation, True) for units in recipe.hidden]
    dense = [*hidden, (*task.output_layer(recipe.output), False)]
    if recipe.ramps or recipe.gate or recipe.l1:
        if recipe.conv:
            raise NnetError("ramps, gates and L1 are for tables, and cannot follow a convolution")
        layers.append(Intake(count_ramps(sample_of(data, rows), recipe.ramps), *dense.pop(0)))
    for settings in dense:
        layers.append(Dense(layers[-1].outputs if layers else width, *settings))
    return Architecture(task, tuple(layers), image, recipe.mirror == "average")


def sample_of(data: Dataset, rows: Integers | None = None) -> Floats:
    """The inputs of some of the rows. The golden ratio's multiples follow no period of the file."""
    rows = np.arange(len(data)) if rows is None else rows
    if len(rows) > SAMPLE_ROWS:
        rows = rows[(np.arange(SAMPLE_ROWS) * (5**0.5 - 1) / 2 % 1 * len(rows)).astype(int)]
    return data.inputs[rows]


def _image_layers(recipe: Recipe, image: ImageShape) -> list[Layer]:
    numbers = range(1, len(recipe.conv) + 1)
    pooled = numbers if isinstance(recipe.pool_after, str) else recipe.pool_after
    if (last := max(pooled, default=0)) > len(numbers):
        raise NnetError(f"{option('pool_after')} names convolution {last} of {len(numbers)}")
    side, padded = recipe.kernel_size, recipe.padding == "same"
    normalised = recipe.normalisation == "batch"
    if normalised and recipe.batch_size == 1:
        raise NnetError(f"batch normalisation needs batches; try {option('batch_size', 64)}")
    activation = "identity" if normalised else recipe.activation

    layers: list[Layer] = []
    for number, channels in zip(numbers, recipe.conv, strict=True):
        layer = Convolution(image, channels, side, activation, padded, number in pooled)
        if not layer.outputs:
            raise _too_small(number, layer)
        image = layer.output_image
        layers += [layer, Normalisation(image, recipe.activation)] if normalised else [layer]
    if recipe.global_pool == "average":
        layers.append(Average(image))
    if recipe.dropout and not recipe.hidden:
        layers.append(Dropout(layers[-1].outputs))
    return layers


def _too_small(number: int, layer: Convolution) -> NnetError:
    (height, width, _), side = layer.image, layer.side
    needs = [f"a {side}x{side} filter"] * (not layer.padded) + ["a 2x2 pool"] * layer.pools
    remedy = f"pool less often with {option('pool_after')}"
    if not layer.padded:
        remedy = f"a smaller {option('kernel_size')}"
    return NnetError(
        f"convolution {number} gets a {height}x{width} image, too small for "
        f"{' and '.join(needs)}; use fewer convolutions or {remedy}"
    )


def image_shape(shape: ImageShape | None, features: int) -> ImageShape:
    if shape is None:
        side = math.isqrt(features)
        if side * side != features:
            raise NnetError(
                f"rows of {features} values are not square images; "
                f"give {option('image_shape')} as HEIGHTxWIDTHxCHANNELS"
            )
        return side, side, 1
    if math.prod(shape) != features:
        raise NnetError(
            f"{option('image_shape')} {'x'.join(map(str, shape))} holds {math.prod(shape)} values, "
            f"but each row has {features}"
        )
    return shape
