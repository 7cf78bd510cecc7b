"""Dropout and image distortions.

Every random number is a hash of where it is used, so threads and repeated calls all agree on it.
"""

import math

import numpy as np

from .dense_product import dense_product
from .layout import Distortion, Scratch
from .matrices import Matrix, clear, copy, matrix_at, row
from .simd import (
    LANES,
    Line,
    Pointer,
    Real,
    floor,
    fma,
    gather,
    inlined,
    kernel,
    load,
    store,
    where,
)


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
    height, pitch, channels = warp.rows.rows, warp.columns.columns, warp.channels
    width = pitch // channels
    canvas = matrix_at(scratch.canvas, height + 3, pitch + 3 * channels)
    clear(canvas)
    for y in range(height):
        copy(image + y * pitch, row(canvas, y + 1) + channels, pitch)
    down = _random_field(warp, 0, height, subkey(key, 0), row(canvas, canvas.rows))
    across = _random_field(warp, 1, width, subkey(key, 1), row(down, height))

    for y in range(height):
        for x in range(0, pitch, LANES):
            source_y = _clamp(load(row(down, y) + x), height + 1)
            source_x = _clamp(load(row(across, y) + x), width + 1)
            top, left = floor(source_y), floor(source_x)
            places = top * canvas.stride + left * channels + load(warp.channel_numbers + x)
            above = _between(row(canvas, 0), places, channels, source_x - left)
            below = _between(row(canvas, 1), places, channels, source_x - left)
            store(row(down, y) + x, fma(source_y - top, below - above, above))
        copy(row(down, y), image + y * pitch, pitch)


@inlined
def _clamp(values: Line, most: int) -> Line:
    """Within 0 to `most`, even for NaN, since these become addresses."""
    return where(values > 0, where(values < most, values, most), 0)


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
