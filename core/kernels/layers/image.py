"""What the layers that take an image have in common."""

import math
from dataclasses import dataclass
from typing import ClassVar

from .base import Layer

ImageShape = tuple[int, int, int]


@dataclass(frozen=True)
class ImageLayer(Layer):
    """`image` is the height, width and channels of its input."""

    image: ImageShape

    for_images: ClassVar[bool] = True
    fuses: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if len(self.image) != 3:
            raise ValueError("an image has a height, a width and channels")

    @property
    def inputs(self) -> int:
        return math.prod(self.image)
