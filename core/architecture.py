"""The layers that a recipe asks for, sized to fit the data."""

import math
from dataclasses import dataclass
from functools import cached_property

from .errors import NnetError
from .limits import MAX_WEIGHTS
from .recipe import Recipe

ImageShape = tuple[int, int, int]


@dataclass(frozen=True)
class LayerShape:
    """A dense layer or, given `image`, an unpadded convolution over it and a 2x2 max-pool."""

    fan_in: int
    units: int
    activation: str
    input_mean: float = 0.0
    image: ImageShape | None = None
    kernel_size: int = 0

    @property
    def pooled(self) -> tuple[int, int]:
        """Height and width of the output. An odd last row or column is left out."""
        if self.image is None:
            return 1, 1
        height, width, _ = self.image
        return (height - self.kernel_size + 1) // 2, (width - self.kernel_size + 1) // 2

    @cached_property
    def outputs(self) -> int:
        return self.units * math.prod(self.pooled)

    @property
    def scaled_limit(self) -> float:
        """The range of starting weights that keeps signals alive: He's for ReLU, else Glorot's."""
        if self.activation == "relu":
            return math.sqrt(6 / self.fan_in)
        gain = 4 if self.activation == "sigmoid" else 1
        return gain * math.sqrt(6 / (self.fan_in + self.units))


@dataclass(frozen=True)
class Architecture:
    features: int
    classes: int
    layers: tuple[LayerShape, ...]
    image: ImageShape | None

    @property
    def weight_count(self) -> int:
        return sum((layer.fan_in + 1) * layer.units for layer in self.layers)

    @cached_property
    def multiplications(self) -> int:
        """In one example's forward pass, zeros included."""
        return sum(
            (layer.fan_in + 1) * layer.outputs * (4 if layer.image else 1) for layer in self.layers
        )

    @property
    def is_hw3(self) -> bool:
        """One sigmoid output behind at most one dense sigmoid layer."""
        *hidden, output = self.layers
        plain = all(layer.activation == "sigmoid" and not layer.image for layer in hidden)
        return output.units == 1 and len(hidden) <= 1 and plain


def design(
    recipe: Recipe, features: int, classes: int, stated_shape: ImageShape | None = None
) -> Architecture:
    """`stated_shape` is the image shape that the data came with. The recipe's overrides it."""
    image = None
    if recipe.conv or recipe.distorts or recipe.image_shape:
        image = image_shape(recipe.image_shape or stated_shape, features)

    layers: list[LayerShape] = []
    mean = 0.5 if recipe.activation == "sigmoid" else 0.0
    seen = image
    for channels in recipe.conv:
        assert seen is not None
        side = recipe.kernel_size
        layer = LayerShape(
            side * side * seen[2], channels, recipe.activation, mean * bool(layers), seen, side
        )
        if min(layer.pooled) < 1:
            raise NnetError(
                f"convolution {len(layers) + 1} gets a {seen[0]}x{seen[1]} image, too small for a "
                f"{side}x{side} filter and a 2x2 pool; use fewer convolutions or a smaller "
                "kernel_size"
            )
        layers.append(layer)
        seen = (*layer.pooled, channels)

    outputs = 1 if classes == 2 and recipe.output == "auto" else classes
    last = "sigmoid" if recipe.output == "sigmoid-softmax" else "identity"
    dense = [*((units, recipe.activation) for units in recipe.hidden), (outputs, last)]
    for units, activation in dense:
        fan_in = layers[-1].outputs if layers else features
        layers.append(LayerShape(fan_in, units, activation, mean * bool(layers)))

    architecture = Architecture(features, classes, tuple(layers), image)
    if architecture.weight_count > MAX_WEIGHTS:
        raise NnetError(
            f"the network would have {architecture.weight_count:,} weights; "
            f"the limit is {MAX_WEIGHTS:,}"
        )
    return architecture


def image_shape(shape: ImageShape | None, features: int) -> ImageShape:
    if shape is None:
        side = math.isqrt(features)
        if side * side != features:
            raise NnetError(
                f"rows of {features} values are not square images; "
                "give image_shape as HEIGHTxWIDTHxCHANNELS"
            )
        return side, side, 1
    if math.prod(shape) != features:
        raise NnetError(
            f"image_shape {'x'.join(map(str, shape))} holds {math.prod(shape)} values, "
            f"but each row has {features}"
        )
    return shape
