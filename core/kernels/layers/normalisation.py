"""Batch normalisation of each channel of an image, then the activation.

    standard = (input - mean) / sqrt(variance + EPSILON)
    sum = |scale| * standard + shift = gain * (input - mean) + shift

The scale's sign is dropped so that the step commutes with a max-pool. It can then follow the pool,
on a quarter of the values, and still be folded into the convolution's weights after training.
"""

from dataclasses import dataclass

import numpy as np

from ...dataset import Floats
from ...errors import NnetError
from ..activations import Activation, respond
from ..linalg.matrices import Matrix, row, store_first
from ..linalg.memory import Grid, Indices
from ..linalg.simd import (
    LANES,
    Line,
    Pointer,
    fma,
    inlined,
    kernel,
    load,
    prefetch,
    splat,
    sqrt,
    where,
)
from ..optimisers import Parameter
from ..step import Step, wait_for_all
from .base import Flow, Memory, Shape, Start
from .chunks import add_to_pair, chunk_sums, descend_by_chunks, own_pair, total
from .image import ImageLayer

EPSILON = 1e-5
REMEMBERED_BATCHES = 10
VALUE_WORK = 100
"""The passes over each value wait for memory, and take as long as this many multiplications."""


@dataclass(frozen=True)
class Normalisation(ImageLayer):
    """It stores the scales over the shifts, then running means over running variances."""

    activation: str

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
        moments = own_pair(layer.moments, example, step)
        for channel in range(0, channels, LANES):
            sums, squares = splat(0), splat(0)
            for place in range(channel, flow.outputs.columns, channels):
                values = load(_visit(flow.inputs, example, place))
                sums, squares = sums + values, fma(values, values, squares)
            add_to_pair(moments, channel, sums, squares)
    wait_for_all(step)

    for example in range(step.first, step.last):
        for channel in range(0, channels, LANES):
            mean, _, gain, shift = _coefficients(layer, channel, step)
            for place in range(channel, flow.outputs.columns, channels):
                centred = load(_visit(flow.inputs, example, place)) - mean
                values, _ = respond(activation, fma(centred, gain, shift))
                store_first(_visit(flow.outputs, example, place), values, channels - channel)


@kernel
def backward(layer: State, step: Step) -> None:
    """input delta = gain * (d - mean(d) - standard * mean(d * standard)), for the sums' deltas d.

    Finding the slopes again is quicker than storing them.
    """
    flow, channels, activation = layer.flow, layer.running.columns, layer.activation
    for example in range(step.first, step.last):
        gradient = own_pair(layer.gradients, example, step)
        for channel in range(0, channels, LANES):
            mean, factor, gain, shift = _coefficients(layer, channel, step)
            of_scale, of_shift = splat(0), splat(0)
            for place in range(channel, flow.outputs.columns, channels):
                centred = load(_visit(flow.inputs, example, place)) - mean
                _, slope = respond(activation, fma(centred, gain, shift))
                delta = load(_visit(flow.deltas, example, place)) * slope
                of_scale, of_shift = fma(delta, centred, of_scale), of_shift + delta
            add_to_pair(gradient, channel, of_scale * factor, of_shift)
    wait_for_all(step)

    for example in range(step.first, step.last):
        for channel in range(0, channels, LANES):
            mean, factor, gain, shift = _coefficients(layer, channel, step)
            of_scale, of_shift = _means(layer, layer.gradients, channel, step)
            for place in range(channel, flow.outputs.columns, channels):
                centred = load(_visit(flow.inputs, example, place)) - mean
                _, slope = respond(activation, fma(centred, gain, shift))
                delta = load(_visit(flow.deltas, example, place)) * slope
                delta = gain * (delta - fma(centred, of_scale * factor, of_shift))
                store_first(_visit(flow.input_deltas, example, place), delta, channels - channel)


@kernel
def update(layer: State, step: Step) -> None:
    descend_by_chunks(layer.learned, layer.gradients, step)
    if step.thread == 0:
        layer.seen[0] += step.end
        weight = step.end / min(layer.seen[0], REMEMBERED_BATCHES * step.batch_size)
        for channel in range(0, layer.running.columns, LANES):
            mean, variance = _statistics(layer, channel, step)
            mean -= load(row(layer.running, 0) + channel)
            variance -= load(row(layer.running, 1) + channel)
            add_to_pair(layer.running, channel, mean * weight, variance * weight)


@inlined
def _visit(batch: Matrix, example: int, place: int) -> Pointer:
    """Where a line is. The next example's starts on its way to the cache."""
    prefetch(row(batch, example + 1) + place)
    return row(batch, example) + place


@inlined
def _means(layer: State, pairs: Matrix, channel: int, step: Step) -> tuple[Line, Line]:
    """Of both rows, over all the pixels of the batch."""
    share = pairs.columns / (step.end * layer.flow.outputs.columns)
    return total(pairs, 2, 0, channel, step) * share, total(pairs, 2, 1, channel, step) * share


@inlined
def _statistics(layer: State, channel: int, step: Step) -> tuple[Line, Line]:
    """The batch's mean and variance. Rounding could make a constant's variance negative."""
    mean, square = _means(layer, layer.moments, channel, step)
    variance = square - mean * mean
    return mean, where(variance < 0, 0, variance)


@kernel
def _coefficients(layer: State, channel: int, step: Step) -> tuple[Line, Line, Line, Line]:
    """The mean; the factor that standardises, with the scale's sign; the gain; and the shift."""
    mean, variance = _statistics(layer, channel, step)
    scale = load(row(layer.learned.values, 0) + channel)
    factor = where(scale < 0, -1, 1) / sqrt(variance + EPSILON)
    return mean, factor, factor * scale, load(row(layer.learned.values, 1) + channel)
