"""The memory and threads that the kernels work with."""

import os
import threading
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .architecture import Architecture, LayerShape
from .dataset import Floats, Integers
from .errors import NnetError
from .kernels.layout import (
    BLOCK,
    LINE_BYTES,
    LIST_ROOM,
    Activation,
    Distortion,
    Job,
    Layer,
    Packed,
    Scratch,
    aligned_zeros,
    padded_matrix,
    row_stride,
)
from .kernels.loader import Kernel, load_kernel
from .recipe import Recipe

MAX_BATCH_VALUES = 500_000_000
MULTIPLICATIONS_PER_THREAD = 2_000_000
"""With less work than this between two barriers, another thread costs more than it saves."""
DEFERRED_EXAMPLES = 16
"""A whole number of lines in either precision, because the group's inputs get transposed."""
BUMPS = 8
"""Smooth bumps along each side of an image, whose random heights make an elastic field."""
SLACK = 3 * LINE_BYTES // 4
"""Values that padding can add to a row or a column of scratch memory."""


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def count_threads(multiplications: int, most: int | None) -> int:
    """How many threads repay themselves on this much work."""
    useful = multiplications // MULTIPLICATIONS_PER_THREAD
    return 1 if useful < 2 else min(useful, most or available_cores())


def _padded_shape(layer: LayerShape, dtype: DTypeLike) -> tuple[int, int]:
    lanes = LINE_BYTES // np.dtype(dtype).itemsize
    is_vector = layer.units == 1 and not layer.image
    return (layer.fan_in // lanes + 1) * lanes, 1 if is_vector else row_stride(layer.units, dtype)


def zero_parameters(architecture: Architecture, dtype: DTypeLike) -> Floats:
    shapes = [_padded_shape(layer, dtype) for layer in architecture.layers]
    return aligned_zeros(sum(rows * stride for rows, stride in shapes), dtype)


def weight_matrices(architecture: Architecture, parameters: Floats) -> list[Floats]:
    matrices, start = [], 0
    for layer in architecture.layers:
        rows, stride = _padded_shape(layer, parameters.dtype)
        padded = parameters[start : start + rows * stride].reshape(rows, stride)
        matrices.append(padded[: layer.fan_in + 1, : layer.units])
        start += rows * stride
    return matrices


class Workspace:
    """Room for one batch to pass through a network. Given a recipe, room to train it as well.

    With `defer`, it holds a group of one-example batches, as kernels/deferral.py describes.
    """

    def __init__(
        self,
        architecture: Architecture,
        weights: list[Floats],
        batch_size: int,
        threads: int,
        recipe: Recipe | None = None,
        defer: bool = False,
    ) -> None:
        values = architecture.features + sum(layer.outputs for layer in architecture.layers)
        if batch_size * values > MAX_BATCH_VALUES:
            raise NnetError(
                f"a batch of {batch_size:,} would hold {batch_size * values:,} values; "
                f"the limit is {MAX_BATCH_VALUES:,}"
            )
        self.dtype = weights[0].dtype
        self.batch_size = batch_size
        self.group = DEFERRED_EXAMPLES if defer else batch_size
        self.layers = self._layers(architecture, weights, recipe)
        if defer:
            self.layers[0].overlaps = self._batch(self.group)
        self.scratch = [self._scratch(architecture, recipe) for _ in range(threads)]
        self.distortion = self._distortion(architecture, recipe) if recipe else Distortion()

    def run(self, examples: Floats, **fields: Any) -> None:
        """Do a job with the given fields, and return when all its threads have finished."""
        job = Job(self.layers, self.scratch, examples, self.batch_size, self.distortion, **fields)
        job.unusable = np.zeros(1, np.int64)
        kernel = load_kernel(f"float{8 * self.dtype.itemsize}")
        if len(self.scratch) == 1:
            packed = Packed([job])
            kernel(packed.address, 0)
        else:
            job.arrivals = np.zeros(1, np.int64)
            _run_together(kernel, Packed([job]), len(self.scratch))
        if job.unusable[0]:
            raise NnetError(f"the inputs hold NaN, infinity or a value too large for {self.dtype}")

    def _batch(self, columns: int) -> Floats:
        return padded_matrix(self.group, columns, self.dtype)

    def _layers(
        self, architecture: Architecture, weights: list[Floats], recipe: Recipe | None
    ) -> list[Layer]:
        velocities: list[Any] = [None] * len(weights)
        if recipe and (recipe.momentum or recipe.weight_decay):
            velocities = weight_matrices(architecture, zero_parameters(architecture, self.dtype))
        inputs, input_deltas = self._batch(architecture.features + 1), None
        inputs[:, -1] = 1
        layers = []
        for shape, matrix, velocity in zip(architecture.layers, weights, velocities, strict=True):
            is_output = matrix is weights[-1]
            outputs = self._batch(shape.outputs + 1)
            deltas = self._batch(shape.outputs) if recipe or is_output else None
            dropout = recipe.dropout if recipe and not (is_output or shape.image) else 0.0
            activation = Activation[shape.activation.upper()]
            layer = Layer(
                matrix, velocity, inputs, outputs[:, :-1], deltas, input_deltas, activation, dropout
            )
            if shape.image:
                layer.kernel_size, layer.pitch = shape.kernel_size, shape.image[1] * shape.image[2]
                layer.corners, layer.winners = _patch_corners(shape), self._batch(shape.outputs)
            layers.append(layer)
            inputs, input_deltas = outputs, deltas
        return layers

    def _scratch(self, architecture: Architecture, recipe: Recipe | None) -> Scratch:
        def room(*shapes: tuple[int, int]) -> Floats:
            size = max((rows + SLACK) * (columns + SLACK) for rows, columns in shapes)
            return aligned_zeros(size, self.dtype)

        scratch = Scratch(np.empty(BLOCK, np.int64), np.empty((BLOCK, LIST_ROOM, 2), self.dtype))
        filters = [(layer.units, layer.fan_in + 1) for layer in architecture.layers if layer.image]
        if filters:
            scratch.patches = room(*((BLOCK, values) for _, values in filters))
            scratch.sums = room(*((BLOCK, channels) for channels, _ in filters))
        if recipe:
            blocks = [(layer.units, BLOCK) for layer in architecture.layers]
            if self.group > self.batch_size:
                blocks.append((architecture.features + 1, self.group))
            scratch.turned = room(*filters, *blocks)
        if recipe and recipe.distorts and architecture.image:
            height, width, channels = architecture.image
            scratch.canvas = room((3 * height, (width + 3) * channels))
        return scratch

    def _distortion(self, architecture: Architecture, recipe: Recipe) -> Distortion:
        if not recipe.distorts or architecture.image is None:
            return Distortion()
        height, width, channels = architecture.image
        across = padded_matrix(BUMPS + 3, width * channels, self.dtype)
        across[:-1] = _warp_basis(width).T.repeat(channels, axis=1)
        across[-1] = np.arange(width * channels) % channels
        down = _warp_basis(height).astype(self.dtype)
        return Distortion(recipe.affine, recipe.elastic, channels, down, across[:-1], across[-1])


def _patch_corners(layer: LayerShape) -> Integers:
    """The offset in the image of each patch, ordered by (window row, window column, corner)."""
    assert layer.image is not None
    _, width, channels = layer.image
    y, x, down, across = np.indices((*layer.pooled, 2, 2), np.int64)
    return np.ravel(((2 * y + down) * width + 2 * x + across) * channels)


def _warp_basis(size: int) -> Floats:
    """(size, BUMPS + 2): a constant, a centred ramp, and Gaussian bumps of unit total variance."""
    pixels = np.arange(size)
    centres, spacing = np.linspace(-0.5, size - 0.5, BUMPS, retstep=True)
    bumps = np.exp(-0.5 * ((pixels[:, None] - centres) / spacing) ** 2)
    bumps /= np.linalg.norm(bumps, axis=1, keepdims=True)
    return np.column_stack([np.ones(size), pixels - (size - 1) / 2, bumps])


def _run_together(kernel: Kernel, job: Packed, threads: int) -> None:
    """No thread enters the kernel until all can, or it would wait there for ever."""
    gate = threading.Barrier(threads)

    def work(thread: int) -> None:
        with suppress(threading.BrokenBarrierError):
            gate.wait()
            kernel(job.address, thread)

    team = [threading.Thread(target=work, args=(thread,)) for thread in range(threads)]
    try:
        for member in team:
            member.start()
    except BaseException:
        gate.abort()
        raise
    for member in team:
        member.join()
