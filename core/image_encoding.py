"""From images to a network's inputs. All of it is fitted on training images, and stored."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from .dataset import Dataset, Floats
from .errors import NnetError, notices
from .images import Images, Progress, Shape, Size, format_shape, guess_shape, resized
from .pixel_scale import PixelScale
from .readers.image_sets import Source, read_new_images, unseen
from .readers.source import FilePath

NOTICEABLE_STRETCH = 1.5


@dataclass(frozen=True)
class ImageEncoder:
    """A network's `width` inputs form an image of `shape`, if that is known.

    `original` is the size that all the training images had before they were resized, if they had
    one. Without `scale`, values are taken as they are.
    """

    width: int
    shape: Shape | None = None
    original: Size | None = None
    scale: PixelScale | None = None

    @classmethod
    def fit(cls, images: Images, size: Size | None = None) -> "ImageEncoder":
        """A study's encoding, at `size` if given. `images` must have a shape."""
        assert images.shape is not None
        shape = (*(size or images.shape[:2]), images.shape[2])
        original = images.original if images.names else images.shape[:2]
        return cls(math.prod(shape), shape, original, PixelScale.fit(images))

    @classmethod
    def fit_plainly(cls, images: Images, shape: Shape | None = None) -> "ImageEncoder":
        """The course's encoding: values from 0 to 1 stay as they are, and others are made so."""
        width = images.pixels.shape[1]
        shape = shape if shape and math.prod(shape) == width else images.shape
        scale = PixelScale.fit_plainly(replace(images, shape=shape))
        if scale.unit > 1:
            turned = ", and inverted, since their background is light" if scale.gain < 0 else ""
            notices.warning(
                f"{images.source}: the values run up to {scale.high * scale.unit:g}, "
                f"so they are divided by {scale.unit:g}{turned}"
            )
        return cls(width, shape, images.original, scale)

    def read(
        self,
        source: Source,
        labels: FilePath | None,
        classes: Sequence[str],
        cores: int | None = None,
        progress: Progress = unseen,
        log: bool = True,
    ) -> Images:
        """New images, for `encode`. Files are brought to the training images' size and colours.

        Files that had to be left out get a notice, unless the caller will show the cautions.
        """
        shape = self.shape or guess_shape(self.width)
        images = read_new_images(source, labels, classes, shape, cores, progress)
        if log:
            images.log_cautions()
        if self.original and images.original:
            stretch = images.original[0] * self.original[1] / images.original[1] / self.original[0]
            if max(stretch, 1 / stretch) > NOTICEABLE_STRETCH:
                sizes = map(format_shape, (images.original, self.original))
                notices.warning(
                    "{}: stretched from {} to the shape of the training images, which were all "
                    "{}".format(images.source, *sizes)
                )
        return images

    def encode(self, images: Images) -> Dataset:
        shape = self._shape_of(images)
        pixels = images.pixels if self.scale is None else self.scale.apply(images, shape)
        if shape and self.shape and shape != self.shape:
            pixels = self._brought_to_shape(pixels.reshape(-1, *shape))
        return Dataset(pixels, images.labels, images.classes, self.shape)

    def _shape_of(self, images: Images) -> Shape | None:
        """Rows of values must be of the training images' shape, before or after resizing."""
        values = images.pixels.shape[1]
        shapes = [self.shape] if self.shape else []
        if self.shape and self.original:
            shapes.append((*self.original, self.shape[2]))
        for shape in shapes:
            if images.shape == shape or (images.shape is None and values == math.prod(shape)):
                return shape
        if not shapes and values == self.width:
            return images.shape
        if images.shape and shapes:
            ours, theirs = f"the shape {format_shape(images.shape)}", format_shape(shapes[-1])
        else:
            ours, theirs = f"{values} values", str(math.prod(shapes[-1]) if shapes else self.width)
        problem = f"each image has {ours}, but the training images have {theirs}"
        raise NnetError(f"{images.source}: {problem}")

    def _brought_to_shape(self, images: Floats) -> Floats:
        assert self.shape is not None
        return resized(images, self.shape[:2]).reshape(len(images), -1)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ImageEncoder":
        """Raises KeyError, TypeError or ValueError if `stored` is not what `to_json` gave."""
        shape, original = (stored[key] and tuple(stored[key]) for key in ("shape", "original"))
        scale = stored["scale"] and PixelScale.from_json(stored["scale"], shape[2] if shape else 1)
        sizes = (stored["width"], *(shape or ()), *(original or ()))
        if (
            not all(isinstance(size, int) and size > 0 for size in sizes)
            or (shape and (len(shape) != 3 or math.prod(shape) != stored["width"]))
            or (original and len(original) != 2)
        ):
            raise ValueError
        return cls(stored["width"], shape, original, scale)
