"""A convolution, with or without a 2x2 max-pool."""

import math
from dataclasses import dataclass

import numpy as np

from ...dataset import Floats, Integers
from ..activations import Units, activate, apply_slopes
from ..linalg import direct, winograd
from ..linalg.filtering import Filtering
from ..linalg.gathered_product import OVERREAD
from ..linalg.memory import lanes_of
from ..linalg.simd import kernel
from ..linalg.winograd_stacks import POINTS
from ..linalg.winograd_tiles import TILE
from ..optimisers import Parameter
from ..step import Step
from .base import Flow, Memory, Shape, Start
from .chunks import chunk_sums, descend_by_chunks
from .image import ImageLayer, ImageShape


@dataclass(frozen=True)
class Convolution(ImageLayer):
    """Filters of `side` x `side` pixels. Zeros around a `padded` image keep its size.

    The weights' rows run over (filter row, filter column, input channel), and end with the biases.
    """

    channels: int
    side: int
    activation: str
    padded: bool = False
    pools: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.side < 1:
            raise ValueError("a filter has at least one pixel")

    @property
    def padding(self) -> int:
        return self.side - 1 if self.padded else 0

    @property
    def window(self) -> int:
        return 2 if self.pools else 1

    @property
    def output_image(self) -> ImageShape:
        """Pooling leaves out an odd last row or column."""
        lost = self.side - 1 - self.padding
        height, width = (max(size - lost, 0) // self.window for size in self.image[:2])
        return height, width, self.channels

    @property
    def fan_in(self) -> int:
        return self.side**2 * self.image[2]

    @property
    def outputs(self) -> int:
        return math.prod(self.output_image)

    @property
    def multiplications(self) -> int:
        return self.window**2 * (self.fan_in + 1) * self.outputs

    @property
    def winograd_multiplications(self) -> int | None:
        """None if that route cannot do this layer, or would save nothing."""
        lanes = lanes_of(np.float32)
        if self.side != 3 or self.channels % lanes or self.image[2] % lanes:
            return None
        tiles = math.prod(math.ceil(size * self.window / TILE) for size in self.output_image[:2])
        count = POINTS * tiles * self.image[2] * self.channels
        return count if 2 * count < self.multiplications else None

    @property
    def work(self) -> int:
        return self.winograd_multiplications or self.multiplications

    @property
    def shapes(self) -> list[Shape]:
        return [Shape(self.fan_in + 1, self.channels)]

    def start(self, start: Start) -> list[Floats]:
        return [start.weights(self.fan_in, self.channels, self.activation)]

    def bind(self, matrices: list[Floats], flow: Flow, memory: Memory) -> "State":
        (weights,), (height, width, channels) = matrices, self.image
        by_winograd = self.winograd_multiplications is not None
        if by_winograd:
            memory.reserve(winograd.room_needed(channels, self.channels))
        else:
            canvas = (height + self.padding) * (width + self.padding) * channels
            memory.reserve(direct.room_needed(canvas, self.fan_in, self.channels))
        filtering = Filtering(
            weights,
            chunk_sums(weights, memory),
            *(flow.inputs, flow.outputs, flow.deltas, flow.input_deltas),
            memory.batch(self.outputs) if self.pools and memory.recipe else None,
            *(height, width, channels, self.side, self.padding, self.pools),
            *self.output_image[:2],
            *self._offsets(),
        )
        units = memory.units(self.activation, self.outputs, may_drop=False)
        return State(flow, filtering, by_winograd, memory.parameter(weights, self.fan_in), units)

    def _offsets(self) -> tuple[Integers, Integers]:
        """The corners and the taps of `Filtering`."""
        channels, window = self.image[2], self.window
        pitch = (self.image[1] + self.padding) * channels
        y, x, down, across = np.indices((*self.output_image[:2], window, window), np.int64, True)
        corners = (window * y + down) * pitch + (window * x + across) * channels
        taps = np.arange(self.side)[:, None] * pitch + np.arange(self.side * channels)
        spare = np.zeros(OVERREAD, np.int64)
        return np.append(corners, spare), np.append(taps, spare)


@dataclass(eq=False, repr=False)
class State:
    flow: Flow
    filtering: Filtering
    by_winograd: int
    weights: Parameter
    units: Units


@kernel
def forward(layer: State, step: Step) -> None:
    """outputs = activation(pool(patches @ filters + biases))"""
    if layer.by_winograd:
        winograd.forward(layer.filtering, step.first, step.last, step.scratch.turned)
    else:
        direct.forward(layer.filtering, step.first, step.last, step.scratch.turned)
    activate(layer.units, layer.flow.outputs, step)


@kernel
def backward(layer: State, step: Step) -> None:
    """It finds each chunk's gradient too, which shares much of the work."""
    apply_slopes(layer.units, layer.flow.deltas, step)
    if layer.by_winograd:
        winograd.backward(layer.filtering, step.first, step.last, step.grain, step.scratch.turned)
    else:
        direct.backward(layer.filtering, step.first, step.last, step.grain, step.scratch)


@kernel
def update(layer: State, step: Step) -> None:
    descend_by_chunks(layer.weights, layer.filtering.gradients, step)
