"""Random numbers, and distortions of the input images.

Every random number is a hash of where it is used, so threads and repeated calls all agree on it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from ..dataset import Floats
from ..recipe import Recipe
from .linalg.dense_product import dense_product
from .linalg.matrices import Matrix, clamp, clear, copy, matrix_at, row
from .linalg.memory import Grid, Reals, padded_matrix, room_for
from .linalg.simd import LANES, Line, Pointer, floor, fma, gather, inlined, kernel, load, store

BUMPS = 8
"""Smooth bumps along each side of an image, whose random heights make an elastic field."""


@dataclass(eq=False, repr=False)
class Distortion:
    """Random warps of the input images. A pixel's source is rows @ coefficients @ columns."""

    affine: float = 0.0
    elastic: float = 0.0
    channels: int = 0  # 0 turns distortion off
    rows: Grid = None  # (height, basis functions): a constant, a ramp, then smooth bumps
    columns: Grid = None  # (basis functions, width * channels)
    channel_numbers: Reals = None  # the channel of each value in a row of the image
    canvases: Grid = None  # for each thread, a bordered image and the fields that distort it


def distortion_of(
    recipe: Recipe, image: tuple[int, int, int], threads: int, dtype: DTypeLike
) -> Distortion:
    height, width, channels = image
    across = padded_matrix(BUMPS + 3, width * channels, dtype)
    across[:-1] = _warp_basis(width).T.repeat(channels, axis=1)
    across[-1] = np.arange(width * channels) % channels
    down = _warp_basis(height).astype(dtype)
    canvases = padded_matrix(threads, room_for(3 * height, (width + 3) * channels), dtype)
    strengths = recipe.affine, recipe.elastic
    return Distortion(*strengths, channels, down, across[:-1], across[-1], canvases)


def _warp_basis(size: int) -> Floats:
    """(size, BUMPS + 2): a constant, a centred ramp, and Gaussian bumps of unit total variance."""
    pixels = np.arange(size)
    centres, spacing = np.linspace(-0.5, size - 0.5, BUMPS, retstep=True)
    bumps = np.exp(-0.5 * ((pixels[:, None] - centres) / spacing) ** 2)
    bumps /= np.linalg.norm(bumps, axis=1, keepdims=True)
    return np.column_stack([np.ones(size), pixels - (size - 1) / 2, bumps])


@inlined
def subkey(key: int, index: int) -> int:
    """A fresh key from a key and a counter, by the SplitMix64 mixing function."""
    mixed = np.uint64(key) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(mixed ^ mixed >> np.uint64(31)))


@inlined
def uniform(key: int, index: int) -> float:
    """A number from -1 to 1."""
    return subkey(key, index) * 2.0**-63


@kernel
def distort(image: Pointer, warp: Distortion, key: int, thread: int) -> None:
    """Resample an image in place, bilinearly, along a random smooth field. Outside it is 0."""
    height, pitch, channels = warp.rows.rows, warp.columns.columns, warp.channels
    width = pitch // channels
    canvas = matrix_at(row(warp.canvases, thread), height + 3, pitch + 3 * channels)
    clear(canvas)
    for y in range(height):
        copy(image + y * pitch, row(canvas, y + 1) + channels, pitch)
    down = _random_field(warp, 0, height, subkey(key, 0), row(canvas, canvas.rows))
    across = _random_field(warp, 1, width, subkey(key, 1), row(down, height))

    for y in range(height):
        for x in range(0, pitch, LANES):
            source_y = clamp(load(row(down, y) + x), 0, height + 1)
            source_x = clamp(load(row(across, y) + x), 0, width + 1)
            top, left = floor(source_y), floor(source_x)
            places = top * canvas.stride + left * channels + load(warp.channel_numbers + x)
            above = _between(row(canvas, 0), places, channels, source_x - left)
            below = _between(row(canvas, 1), places, channels, source_x - left)
            store(row(down, y) + x, fma(source_y - top, below - above, above))
        copy(row(down, y), image + y * pitch, pitch)


@inlined
def _between(pixels: Pointer, places: Line, channels: int, share: Line) -> Line:
    """The value that lies `share` of the way from each place to the next pixel."""
    left = gather(pixels, places)
    return fma(share, gather(pixels + channels, places) - left, left)


@kernel
def _random_field(warp: Distortion, axis: int, size: int, key: int, memory: Pointer) -> Matrix:
    """For each value, the canvas coordinate along `axis` that it is taken from."""
    height, width, terms = warp.rows.rows, warp.columns.columns, warp.rows.columns
    field = matrix_at(memory, height, width)
    coefficients = matrix_at(row(field, height), terms, terms)
    mixed = matrix_at(row(coefficients, terms), terms, width)

    clear(coefficients)
    for i in range(2, terms):
        for j in range(2, terms):
            row(coefficients, i)[j] = warp.elastic * math.sqrt(3) * uniform(key, i * terms + j)
    row(coefficients, 0)[0] = (size + 1) / 2 + warp.affine * uniform(key, 0) * size / 2
    row(coefficients, 1)[0] = (1 - axis) + warp.affine * uniform(key, 1)
    row(coefficients, 0)[1] = axis + warp.affine * uniform(key, 2)

    dense_product(coefficients.data, coefficients.stride, 1, warp.columns, mixed, False)
    dense_product(warp.rows.data, warp.rows.stride, 1, mixed, field, False)
    return field
