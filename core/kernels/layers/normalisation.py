"""Batch normalisation of each channel of an image, then the activation.

    standard = (input - mean) / sqrt(variance + EPSILON);  sum = |scale| * standard + shift

The scale's sign is dropped so that the step commutes with a max-pool. It can then follow the pool,
on a quarter of the values, and still be folded into the convolution's weights after training.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...dataset import Floats
from ...errors import NnetError
from ..activations import Activation, respond
from ..linalg.matrices import Matrix, clear, row, rows_of, store_first
from ..linalg.memory import Grid, Indices
from ..linalg.simd import (
    LANES,
    Line,
    Pointer,
    fma,
    inlined,
    kernel,
    lane_numbers,
    load,
    prefetch,
    splat,
    sqrt,
    store,
    where,
)
from ..optimisers import Parameter
from ..step import Step, wait_for_all
from .base import Flow, Layer, Memory, Shape, Start
from .chunks import chunk_sums, descend_by_chunks, total

EPSILON = 1e-5
REMEMBERED_BATCHES = 10
VALUE_WORK = 100
"""The passes over each value wait for memory, and take as long as this many multiplications."""


@dataclass(frozen=True)
class Normalisation(Layer):
    """It stores the scales over the shifts, then running means over running variances."""

    image: tuple[int, int, int]
    activation: str

    for_images: ClassVar[bool] = True
    fuses: ClassVar[bool] = True

    @property
    def inputs(self) -> int:
        return math.prod(self.image)

    @property
    def outputs(self) -> int:
        return self.inputs

    @property
    def work(self) -> int:
        return VALUE_WORK * self.inputs

    @property
    def shapes(self) -> list[Shape]:
        return [Shape(2, self.image[2]), Shape(2, self.image[2], trained=False)]

    def start(self, start: Start) -> list[Floats]:
        ones, zeros = np.ones(self.image[2]), np.zeros(self.image[2])
        return [np.array([ones, zeros]), np.array([zeros, ones])]

    def bind(self, matrices: list[Floats], flow: Flow, memory: Memory) -> "State":
        if memory.recipe is None:
            raise NnetError("a network cannot predict until its normalisation is folded away")
        learned, running = matrices
        sums = chunk_sums(learned, memory), chunk_sums(learned, memory)
        activation, seen = Activation[self.activation.upper()], np.zeros(1, np.int64)
        return State(flow, memory.parameter(learned), running, *sums, seen, activation)


def fold(weights: Floats, learned: Floats, running: Floats) -> Floats:
    """The weights with which a convolution alone gives the sums of the normalisation after it."""
    (scales, shifts), (means, variances) = learned, running
    gains = abs(scales) / np.sqrt(variances + EPSILON)
    return np.vstack([weights[:-1] * gains, (weights[-1] - means) * gains + shifts])


@dataclass(eq=False, repr=False)
class State:
    flow: Flow
    learned: Parameter
    running: Grid
    moments: Grid  # for each chunk, the sums of the inputs and of their squares
    gradients: Grid  # for each chunk, that of `learned`
    seen: Indices  # examples so far
    activation: int


@kernel
def forward(layer: State, step: Step) -> None:
    flow, channels, activation = layer.flow, layer.running.columns, layer.activation
    for example in range(step.first, step.last):
        inputs, moments = row(flow.inputs, example), _own_sums(layer.moments, example, step)
        for channel in range(0, channels, LANES):
            sums, squares = splat(0), splat(0)
            for place in range(channel, flow.outputs.columns, channels):
                values = _load_ahead(inputs + place, flow.inputs)
                sums, squares = sums + values, fma(values, values, squares)
            _add_pair(moments, channel, sums, squares)
    wait_for_all(step)

    for example in range(step.first, step.last):
        inputs, outputs = row(flow.inputs, example), row(flow.outputs, example)
        for channel in range(0, channels, LANES):
            mean, factor, scale, shift = _coefficients(layer, channel, step)
            gain = factor * scale * _sign(scale)
            for place in range(channel, flow.outputs.columns, channels):
                values, _ = respond(
                    activation, fma(_load_ahead(inputs + place, flow.inputs) - mean, gain, shift)
                )
                prefetch(outputs + place + flow.outputs.stride)
                store_first(outputs + place, values, channels - channel)


@kernel
def backward(layer: State, step: Step) -> None:
    """With d as the sums' deltas, input delta = gain * (d - mean(d) - z * mean(d * z)).

    z is the standardised input. Finding it and the slope again is quicker than storing them.
    """
    flow, channels, activation = layer.flow, layer.running.columns, layer.activation
    for example in range(step.first, step.last):
        inputs, deltas = row(flow.inputs, example), row(flow.deltas, example)
        gradient = _own_sums(layer.gradients, example, step)
        for channel in range(0, channels, LANES):
            mean, factor, scale, shift = _coefficients(layer, channel, step)
            gain, of_scale, of_shift = factor * scale * _sign(scale), splat(0), splat(0)
            for place in range(channel, flow.outputs.columns, channels):
                centred = _load_ahead(inputs + place, flow.inputs) - mean
                delta = (
                    _load_ahead(deltas + place, flow.deltas)
                    * respond(activation, fma(centred, gain, shift))[1]
                )
                of_scale, of_shift = fma(delta, centred, of_scale), of_shift + delta
            _add_pair(gradient, channel, of_scale * factor * _sign(scale), of_shift)
    wait_for_all(step)

    for example in range(step.first, step.last):
        inputs, deltas = row(flow.inputs, example), row(flow.deltas, example)
        out = row(flow.input_deltas, example)
        for channel in range(0, channels, LANES):
            mean, factor, scale, shift = _coefficients(layer, channel, step)
            of_scale, of_shift = _means(layer, layer.gradients, channel, step)
            gain, tilt = factor * scale * _sign(scale), of_scale * factor * _sign(scale)
            for place in range(channel, flow.outputs.columns, channels):
                centred = _load_ahead(inputs + place, flow.inputs) - mean
                delta = (
                    _load_ahead(deltas + place, flow.deltas)
                    * respond(activation, fma(centred, gain, shift))[1]
                )
                delta = delta - fma(centred, tilt, of_shift)
                prefetch(out + place + flow.input_deltas.stride)
                store_first(out + place, delta * gain, channels - channel)


@kernel
def update(layer: State, step: Step) -> None:
    descend_by_chunks(layer.learned, layer.gradients, step)
    if step.thread == 0:
        layer.seen[0] += step.end
        weight = step.end / min(layer.seen[0], REMEMBERED_BATCHES * step.batch_size)
        running = layer.running
        for channel in range(0, running.columns, LANES):
            mean, variance = _statistics(layer, channel, step)
            mean -= load(row(running, 0) + channel)
            variance -= load(row(running, 1) + channel)
            _add_pair(running, channel, mean * weight, variance * weight)


@inlined
def _load_ahead(place: Pointer, batch: Matrix) -> Line:
    """Load a line, and start to fetch the next example's."""
    prefetch(place + batch.stride)
    return load(place)


@inlined
def _own_sums(sums: Matrix, example: int, step: Step) -> Matrix:
    """The two rows of an example's chunk. Its first example clears them."""
    top = 2 * (example // step.grain)
    if example % step.grain == 0:
        clear(rows_of(sums, top, top + 2))
    return rows_of(sums, top, top + 2)


@inlined
def _add_pair(pair: Matrix, channel: int, first: Line, second: Line) -> None:
    used, upper, lower = lane_numbers() < pair.columns - channel, row(pair, 0), row(pair, 1)
    store(upper + channel, where(used, load(upper + channel) + first, 0))
    store(lower + channel, where(used, load(lower + channel) + second, 0))


@inlined
def _means(layer: State, sums: Matrix, channel: int, step: Step) -> tuple[Line, Line]:
    """Of both rows, over all the pixels of the batch."""
    share = sums.columns / (step.end * layer.flow.outputs.columns)
    return total(sums, 2, 0, channel, step) * share, total(sums, 2, 1, channel, step) * share


@inlined
def _statistics(layer: State, channel: int, step: Step) -> tuple[Line, Line]:
    """The batch's mean and variance. Rounding could make a constant's variance negative."""
    mean, square = _means(layer, layer.moments, channel, step)
    variance = square - mean * mean
    return mean, where(variance < 0, 0, variance)


@inlined
def _coefficients(layer: State, channel: int, step: Step) -> tuple[Line, Line, Line, Line]:
    """The mean, the factor that standardises, the scale and the shift."""
    mean, variance = _statistics(layer, channel, step)
    scales, shifts = row(layer.learned.values, 0), row(layer.learned.values, 1)
    return mean, 1 / sqrt(variance + EPSILON), load(scales + channel), load(shifts + channel)


@inlined
def _sign(values: Line) -> Line:
    return where(values < 0, -1, 1)
