"""Random changes to the training images. What comes in from outside an image is 0."""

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
from .noise import below, subkey, uniform

BUMPS = 8
"""Smooth bumps along each side of an image, whose random heights make an elastic field."""


@dataclass(eq=False, repr=False)
class Distortion:
    """The strengths are the recipe's. A warp takes its pixels from rows @ random @ columns."""

    affine: float = 0.0
    elastic: float = 0.0
    shift: int = 0
    cutout: int = 0
    mirrors: int = 0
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
    strengths = recipe.affine, recipe.elastic, recipe.shift, recipe.cutout, recipe.mirror != "none"
    return Distortion(*strengths, channels, down, across[:-1], across[-1], canvases)


def _warp_basis(size: int) -> Floats:
    """(size, BUMPS + 2): a constant, a centred ramp, and Gaussian bumps of unit total variance."""
    pixels = np.arange(size)
    centres, spacing = np.linspace(-0.5, size - 0.5, BUMPS, retstep=True)
    bumps = np.exp(-0.5 * ((pixels[:, None] - centres) / spacing) ** 2)
    bumps /= np.linalg.norm(bumps, axis=1, keepdims=True)
    return np.column_stack([np.ones(size), pixels - (size - 1) / 2, bumps])


@kernel
def distort(values: Pointer, changes: Distortion, key: int, thread: int) -> None:
    """Change an image in place."""
    pitch, room = changes.columns.columns, row(changes.canvases, thread)
    image = Matrix(values, changes.rows.rows, pitch, pitch)
    if changes.affine or changes.elastic:
        _warp(image, changes, key, room)
    if changes.shift or changes.mirrors:
        _move(image, changes, subkey(key, 2), room)
    if changes.cutout:
        _cut_out(image, changes, subkey(key, 3))


@inlined
def _move(image: Matrix, changes: Distortion, key: int, room: Pointer) -> None:
    """Shift by whole pixels, and mirror half of the images."""
    channels, most = changes.channels, changes.shift
    down, across = below(key, 0, 2 * most + 1) - most, below(key, 1, 2 * most + 1) - most
    width, mirrored = image.columns // channels, changes.mirrors and below(key, 2, 2)
    moved = Matrix(room, image.rows, image.columns, image.columns)
    clear(moved)
    for y in range(max(down, 0), image.rows + min(down, 0)):
        source, target = row(image, y - down), row(moved, y)
        for channel in range(channels):
            for x in range(max(across, 0), width + min(across, 0)):
                place = width - 1 - x if mirrored else x
                target[place * channels + channel] = source[(x - across) * channels + channel]
    copy(moved.data, image.data, image.rows * image.columns)


@inlined
def _cut_out(image: Matrix, changes: Distortion, key: int) -> None:
    """Blank a square around a random pixel. It may reach over the edge."""
    channels, side = changes.channels, changes.cutout
    top = below(key, 0, image.rows) - side // 2
    left = (below(key, 1, image.columns // channels) - side // 2) * channels
    for y in range(max(top, 0), min(top + side, image.rows)):
        for x in range(max(left, 0), min(left + side * channels, image.columns)):
            row(image, y)[x] = 0


@inlined
def _warp(image: Matrix, warp: Distortion, key: int, room: Pointer) -> None:
    """Resample bilinearly, along a random smooth field."""
    height, pitch, channels = image.rows, image.columns, warp.channels
    width = pitch // channels
    canvas = matrix_at(room, height + 3, pitch + 3 * channels)
    clear(canvas)
    for y in range(height):
        copy(row(image, y), row(canvas, y + 1) + channels, pitch)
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
        copy(row(down, y), row(image, y), pitch)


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
