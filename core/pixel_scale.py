"""Scaling pixels so that their range and polarity do not matter.

The kernels fill with zeros where they pad, shift or cut an image, so the background is made 0.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dataset import Floats
from .errors import notices
from .images import Images, Shape, guess_shape
from .readers.messages import counted

SAMPLE_VALUES = 4_000_000
FEW_OPAQUE, NEARLY_ALL = 0.1, 0.9
LARGE_VALUES = 2
"""A root mean square above this is neither of values from 0 to 1 nor of standardised ones."""
FAR_ABOVE_ONE = 8
NEAR_THE_END = 0.15
"""The share of the range, at either end of it, that counts as black or as white."""


@dataclass(frozen=True)
class PixelScale:
    """An input is (value / unit - background) * gain, with a background for each channel.

    `low` and `high` bound the training values, over `unit`. Transparent pixels become `backdrop`.
    `ground` is "dark" or "light" if the training images were grey and stood on such a background.
    A new file on the opposite one is inverted.
    """

    unit: float
    low: float
    high: float
    background: tuple[float, ...]
    gain: float
    backdrop: tuple[float, ...]
    ground: str | None

    @classmethod
    def fit(cls, images: Images) -> "PixelScale":
        """Inputs get a background of 0, a positive mean and a root mean square of 1."""
        measured, sample = _measure(images)
        centred = sample - np.array(measured.background, np.float32)
        spread = math.sqrt(np.square(centred).mean(dtype=float)) or 1
        return replace(measured, gain=math.copysign(1 / spread, centred.mean(dtype=float)))

    @classmethod
    def fit_plainly(cls, images: Images) -> "PixelScale":
        """Values from 0 to 1 stay as they are. Others, and pictures, become light on dark."""
        measured, _ = _measure(images)
        if measured.ground == "light" and (measured.unit > 1 or images.names):
            return replace(measured, gain=-1.0)
        return replace(measured, background=(0.0,) * len(measured.background))

    def apply(self, images: Images, shape: Shape | None) -> Floats:
        """(images, values), which share memory with `images` if there is nothing to change."""
        pixels = _opaque(images, self._unit_for(images.pixels), self.backdrop)
        if self.ground and images.names and shape:
            pixels = self._on_usual_ground(pixels.reshape(-1, *shape), images.source)
        flat = pixels.reshape(len(images), -1)
        if self.gain == 1 and not any(self.background):
            return flat
        background = np.array(self.background, np.float32)
        inputs = flat - np.tile(background, flat.shape[1] // len(background))
        inputs *= np.float32(self.gain)
        return inputs

    def _on_usual_ground(self, images: Floats, source: str) -> Floats:
        grounds = self._grounds(_borders(images).mean(axis=1))
        opposite = grounds["light" if self.ground == "dark" else "dark"]
        if not opposite.any():
            return images
        notices.warning(
            f"{source}: inverted {counted(int(opposite.sum()), 'image')}, "
            f"since the training images have a {self.ground} background"
        )
        return np.where(opposite[:, None, None, None], self.low + self.high - images, images)

    def brightness(self, inputs: Floats) -> Floats:
        """Inputs, with their channels last, as they look: from 0 for black to 1 for white."""
        values = inputs / self.gain + np.array(self.background)
        return np.asarray((values - self.low) / (self.high - self.low or 1)).clip(0, 1)

    def _unit_for(self, pixels: Floats) -> float:
        """New values may run to 1 where the training values ran to 255, or the other way round."""
        if self.unit > 1:
            return self.unit if _largest(pixels) > 1 else 1
        return _covering(pixels) if self.high <= 1 and _largest(pixels) > FAR_ABOVE_ONE else 1

    def _grounds(self, borders: Floats) -> dict[str, NDArray[np.bool_]]:
        margin = NEAR_THE_END * (self.high - self.low)
        return {"dark": borders < self.low + margin, "light": borders > self.high - margin}

    @classmethod
    def from_json(cls, stored: dict[str, Any], channels: int) -> "PixelScale":
        lists: dict[str, Any] = {key: tuple(stored[key]) for key in ("background", "backdrop")}
        scale = cls(**stored | lists)
        numbers = (
            scale.unit,
            scale.low,
            scale.high,
            scale.gain,
            *scale.background,
            *scale.backdrop,
        )
        if (
            not all(map(math.isfinite, numbers))
            or scale.unit < 1
            or {len(scale.background), len(scale.backdrop)} != {channels}
            or scale.ground not in (None, "dark", "light")
        ):
            raise ValueError
        return scale


def _measure(images: Images) -> tuple[PixelScale, Floats]:
    """A scale with a gain of 1, and a sample of the images as `_opaque` gives them."""
    unit = _covering(images.pixels) if _are_large(images.pixels) else 1.0
    guessed = guess_shape(images.pixels.shape[1])
    shape = images.shape or (guessed if guessed and guessed[2] == 1 else None)
    backdrop = _backdrop(images, shape, unit) if shape else (0.0,)
    pixels = _opaque(images, unit, backdrop)
    sample = pixels[:: 1 + pixels.size // SAMPLE_VALUES]
    scale = PixelScale(unit, float(pixels.min()), float(pixels.max()), (0.0,), 1.0, backdrop, None)
    if shape is None:
        return scale, sample
    borders = _borders(pixels.reshape(-1, *shape))
    shares = {name: found.mean() for name, found in scale._grounds(borders.mean(axis=1)).items()}
    ground = max(shares, key=shares.__getitem__)
    plain = shares[ground] > NEARLY_ALL and min(shares.values()) == 0 and shape[2] == 1
    background = tuple(np.median(borders, axis=0).tolist())
    return replace(scale, background=background, ground=ground if plain else None), sample


def _largest(pixels: Floats) -> float:
    return max(float(pixels.max()), -float(pixels.min()))


def _are_large(pixels: Floats) -> bool:
    sample = pixels[:: 1 + pixels.size // SAMPLE_VALUES]
    return bool(np.square(sample, dtype=float).mean() > LARGE_VALUES**2)


def _covering(pixels: Floats) -> float:
    """The first of 16, 256, 4096, 65536... that is at least the largest value."""
    return float(16 ** math.ceil(math.log2(_largest(pixels)) / 4))


def _borders(images: Floats) -> Floats:
    """(images, channels): the median of the pixels round each image's edge."""
    edges = images[:, 0], images[:, -1], images[:, 1:-1, 0], images[:, 1:-1, -1]
    return np.asarray(np.median(np.concatenate(edges, axis=1), axis=1))


def _opaque(images: Images, unit: float, backdrop: tuple[float, ...]) -> Floats:
    """(images, pixels, channels), over `unit` and in front of `backdrop`."""
    pixels = images.pixels.reshape(len(images), -1, images.shape[2] if images.shape else 1)
    if unit != 1:
        pixels = pixels / np.float32(unit)
    if images.opacity is None:
        return pixels
    return pixels + (1 - images.opacity[..., None]) * np.array(backdrop, np.float32)


def _backdrop(images: Images, shape: Shape, unit: float) -> tuple[float, ...]:
    """The opaque images' usual border or, with few of them, what sets off the visible pixels."""
    some = slice(None, None, 1 + images.pixels.size // SAMPLE_VALUES)
    pixels = images.pixels[some].reshape(-1, *shape)
    borders = _borders(pixels) / unit
    if images.opacity is not None:
        opacity = images.opacity[some]
        opaque = _borders(opacity.reshape(-1, *shape[:2], 1))[:, 0] == 1
        if opaque.mean() < FEW_OPAQUE:
            visible = pixels.sum(dtype=float) / shape[2] / (opacity.sum(dtype=float) or 1)
            return (0.0 if visible > 0.5 else 255 / 256,) * shape[2]
        borders = borders[opaque]
    return tuple(np.median(borders, axis=0).tolist())
