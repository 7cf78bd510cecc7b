"""A convolution and its 2x2 max-pool, as the same three products that a dense layer uses.

Unfolding copies each patch of an image into a row of a matrix. Images are stored row by row with
channels last, so a patch is `side` runs of neighbouring values.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...dataset import Floats, Integers
from ..activations import Units, activate, apply_slopes
from ..linalg.matrices import (
    Matrix,
    clear,
    columns_of,
    lines_in,
    matrix_at,
    row,
    rows_of,
    transpose,
)
from ..linalg.memory import BLOCK, Grid, Indices, room_for
from ..linalg.products import add_transposed_product, multiply
from ..linalg.simd import (
    LANES,
    Pointer,
    copy_half_line,
    inlined,
    kernel,
    lane_numbers,
    load,
    splat,
    store,
    where,
)
from ..optimisers import Parameter, descend, gradient_room
from ..step import Step, share_of_rows
from .base import Flow, Layer, Memory, Shape, Start

WINDOW = 4
"""Patches in a pooling window."""


@dataclass(frozen=True)
class Convolution(Layer):
    """Unpadded filters of `side` x `side` pixels over an image, then a 2x2 max-pool.

    The weights' rows run over (filter row, filter column, input channel), and end with the biases.
    """

    image: tuple[int, int, int]
    channels: int
    side: int
    activation: str

    for_images: ClassVar[bool] = True
    fuses: ClassVar[bool] = True

    @property
    def pooled(self) -> tuple[int, int]:
        """Height and width of the output. An odd last row or column is left out."""
        height, width, _ = self.image
        return (height - self.side + 1) // 2, (width - self.side + 1) // 2

    @property
    def fan_in(self) -> int:
        return self.side**2 * self.image[2]

    @property
    def inputs(self) -> int:
        return math.prod(self.image)

    @property
    def outputs(self) -> int:
        return self.channels * math.prod(max(size, 0) for size in self.pooled)

    @property
    def multiplications(self) -> int:
        return WINDOW * (self.fan_in + 1) * self.outputs

    @property
    def shapes(self) -> list[Shape]:
        return [Shape(self.fan_in + 1, self.channels)]

    def start(self, start: Start) -> list[Floats]:
        return [start.weights(self.fan_in, self.channels, self.activation)]

    def bind(self, matrices: list[Floats], flow: Flow, memory: Memory) -> "State":
        memory.reserve_turned(self.channels, self.fan_in + 1)
        return State(
            flow,
            memory.parameter(matrices[0], decayed=self.fan_in, rows_at_once=self.fan_in + 1),
            memory.units(self.activation, self.outputs, may_drop=False),
            self.side,
            pitch=self.image[1] * self.image[2],
            corners=self._corners(),
            winners=memory.batch(self.outputs),
            patches=memory.per_thread(room_for(BLOCK, self.fan_in + 1)),
            sums=memory.per_thread(room_for(BLOCK, self.channels)),
        )

    def _corners(self) -> Integers:
        """The offset in the image of each patch, ordered by (window row, window column, corner)."""
        _, width, channels = self.image
        y, x, down, across = np.indices((*self.pooled, 2, 2), np.int64)
        return np.ravel(((2 * y + down) * width + 2 * x + across) * channels)


@dataclass(eq=False, repr=False)
class State:
    flow: Flow
    weights: Parameter
    units: Units
    side: int
    pitch: int  # values in one row of the input image
    corners: Indices  # where each patch starts, the four of a pooling window together
    winners: Grid  # like the outputs: which of the four patches gave the maximum
    patches: Grid  # for each thread, a block of unfolded input
    sums: Grid  # for each thread, the same block's outputs before pooling


@kernel
def forward(layer: State, step: Step) -> None:
    """outputs = activation(pool(patches @ weights))"""
    for example in range(step.first, step.last):
        for start in range(0, _patch_count(layer), BLOCK):
            patches, sums = _block(layer, start, step)
            _unfold(layer, row(layer.flow.inputs, example), start, patches)
            multiply(patches, layer.weights.values, sums, step.scratch)
            _pool(layer, example, start, sums)
    activate(layer.units, layer.flow.outputs, step)


@kernel
def backward(layer: State, step: Step) -> None:
    """input_deltas = fold(unpool(deltas) @ weights.T)"""
    apply_slopes(layer.units, layer.flow.deltas, step)
    input_deltas = layer.flow.input_deltas
    if not input_deltas.rows:
        return
    weights = rows_of(layer.weights.values, 0, layer.weights.values.rows - 1)
    turned = matrix_at(step.scratch.turned, weights.columns, weights.rows)
    transpose(weights, turned, False)
    for example in range(step.first, step.last):
        clear(rows_of(input_deltas, example, example + 1))
        for start in range(0, _patch_count(layer), BLOCK):
            patches, sums = _block(layer, start, step)
            _unpool(layer, example, start, sums)
            multiply(sums, turned, columns_of(patches, 0, weights.rows), step.scratch)
            _fold(layer, row(input_deltas, example), start, patches)


@kernel
def update(layer: State, step: Step) -> None:
    """gradient = patches.T @ unpool(deltas), over the batch.

    It is summed transposed, which makes the mostly zero deltas the left factor.
    """
    top, bottom = share_of_rows(layer.weights.values.rows, step)
    if top >= bottom:
        return
    gradient = gradient_room(layer.weights, top, bottom, step)
    turned = matrix_at(step.scratch.turned, gradient.columns, gradient.rows)
    clear(Matrix(turned.data, LANES * lines_in(turned.rows), turned.columns, turned.stride))
    for example in range(step.begin, step.end):
        for start in range(0, _patch_count(layer), BLOCK):
            patches, sums = _block(layer, start, step)
            _unfold(layer, row(layer.flow.inputs, example), start, patches)
            _unpool(layer, example, start, sums)
            add_transposed_product(sums, columns_of(patches, top, bottom), turned, step.scratch)
    transpose(turned, gradient, True)
    descend(layer.weights, top, gradient, step)


@inlined
def _patch_count(layer: State) -> int:
    return int(WINDOW * layer.flow.outputs.columns // layer.weights.values.columns)


@inlined
def _block(layer: State, start: int, step: Step) -> tuple[Matrix, Matrix]:
    """Room for the patches from `start` on, and for their sums."""
    count, weights = min(BLOCK, _patch_count(layer) - start), layer.weights.values
    patches = matrix_at(row(layer.patches, step.thread), count, weights.rows)
    return patches, matrix_at(row(layer.sums, step.thread), count, weights.columns)


@kernel
def _unfold(layer: State, image: Pointer, start: int, patches: Matrix) -> None:
    """Each copy may run past its end, into values that a later copy writes."""
    side, pitch, corners = layer.side, layer.pitch, layer.corners + start
    run = (patches.columns - 1) // side
    for index in range(patches.rows):
        source, patch = image + corners[index], row(patches, index)
        if run <= LANES // 2:
            for y in range(side):
                copy_half_line(source + y * pitch, patch + y * run)
        else:
            for y in range(side):
                for x in range(0, run, LANES):
                    store(patch + y * run + x, load(source + y * pitch + x))
        patch[side * run] = 1


@kernel
def _fold(layer: State, image: Pointer, start: int, patches: Matrix) -> None:
    """Add each patch back onto the place that it was unfolded from."""
    side, pitch, corners = layer.side, layer.pitch, layer.corners + start
    run = (patches.columns - 1) // side
    for index in range(patches.rows):
        target, patch = image + corners[index], row(patches, index)
        for y in range(side):
            for x in range(0, run, LANES):
                values = where(lane_numbers() < run - x, load(patch + y * run + x), 0)
                store(target + y * pitch + x, load(target + y * pitch + x) + values)


@inlined
def _pool(layer: State, example: int, start: int, sums: Matrix) -> None:
    outputs, winners = row(layer.flow.outputs, example), row(layer.winners, example)
    for window in range(0, sums.rows, WINDOW):
        cell = (start + window) // WINDOW * sums.columns
        for channel in range(0, sums.columns, LANES):
            best, winner = load(row(sums, window) + channel), splat(0)
            for corner in range(1, WINDOW):
                rival = load(row(sums, window + corner) + channel)
                best, winner = where(rival > best, rival, best), where(rival > best, corner, winner)
            store(outputs + cell + channel, best)
            store(winners + cell + channel, winner)


@kernel
def _unpool(layer: State, example: int, start: int, sums: Matrix) -> None:
    """Hand each delta to the patch that won its window, and zero to the other three."""
    deltas, winners = row(layer.flow.deltas, example), row(layer.winners, example)
    for window in range(0, sums.rows, WINDOW):
        cell = (start + window) // WINDOW * sums.columns
        for channel in range(0, sums.columns, LANES):
            delta, winner = load(deltas + cell + channel), load(winners + cell + channel)
            for corner in range(WINDOW):
                store(row(sums, window + corner) + channel, where(winner != corner, 0, delta))
