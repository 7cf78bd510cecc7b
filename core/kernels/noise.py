"""Dropout and image distortions.

Every random number is a hash of where it is used, so threads and repeated calls all agree on it.
"""

import math

import numpy as np

from .dense_product import dense_product
from .layout import Distortion, Scratch
from .matrices import Matrix, clear, copy, matrix_at, row
from .simd import Pointer, Real, inlined, kernel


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
def drop_units(values: Pointer, units: int, share: float, key: int) -> None:
    """Zero a random `share` of the values, and scale up the rest to keep their mean."""
    kept = Real(1 / (1 - share))
    for unit in range(units):
        values[unit] *= kept * Real(uniform(key, unit) >= 2 * share - 1)


@kernel
def distort(image: Pointer, warp: Distortion, key: int, scratch: Scratch) -> None:
    """Resample an image in place, bilinearly, along a random smooth field. Outside it is 0."""
    height, width, channels = warp.rows.rows, warp.columns.columns, warp.channels
    canvas = matrix_at(scratch.canvas, height + 3, (width + 3) * channels)
    clear(canvas)
    for y in range(height):
        copy(image + y * width * channels, row(canvas, y + 1) + channels, width * channels)
    down = _random_field(warp, 0, subkey(key, 0), row(canvas, canvas.rows))
    across = _random_field(warp, 1, subkey(key, 1), row(down, height))

    for y in range(height):
        for x in range(width):
            source_y = min(max(row(down, y)[x], Real(0)), Real(height + 1))
            source_x = min(max(row(across, y)[x], Real(0)), Real(width + 1))
            top, left = int(source_y), int(source_x)
            lower, right = source_y - Real(top), source_x - Real(left)
            above = row(canvas, top) + left * channels
            below, pixel = above + canvas.stride, image + (y * width + x) * channels
            for channel in range(channels):
                high = above[channel] + right * (above[channel + channels] - above[channel])
                low = below[channel] + right * (below[channel + channels] - below[channel])
                pixel[channel] = high + lower * (low - high)


@kernel
def _random_field(warp: Distortion, axis: int, key: int, memory: Pointer) -> Matrix:
    """For each pixel, the canvas coordinate along `axis` that it is taken from."""
    height, width, terms = warp.rows.rows, warp.columns.columns, warp.rows.columns
    field = matrix_at(memory, height, width)
    coefficients = matrix_at(row(field, height), terms, terms)
    mixed = matrix_at(row(coefficients, terms), terms, width)

    clear(coefficients)
    for i in range(2, terms):
        for j in range(2, terms):
            row(coefficients, i)[j] = warp.elastic * math.sqrt(3) * uniform(key, i * terms + j)
    size = width if axis else height
    row(coefficients, 0)[0] = (size + 1) / 2 + warp.affine * uniform(key, 0) * size / 2
    row(coefficients, 1)[0] = (1 - axis) + warp.affine * uniform(key, 1)
    row(coefficients, 0)[1] = axis + warp.affine * uniform(key, 2)

    dense_product(coefficients.data, coefficients.stride, 1, warp.columns, mixed, False)
    dense_product(warp.rows.data, warp.rows.stride, 1, mixed, field, False)
    return field
