"""Global average pooling: each channel's mean over the image."""

from dataclasses import dataclass

from ...dataset import Floats
from ..linalg.matrices import row, store_first
from ..linalg.simd import LANES, kernel, load, splat
from ..step import Step
from .base import Flow, Memory
from .image import ImageLayer


@dataclass(frozen=True)
class Average(ImageLayer):
    @property
    def outputs(self) -> int:
        return self.image[2]

    def bind(self, matrices: list[Floats], flow: Flow, memory: Memory) -> "State":
        return State(flow, self.inputs // self.outputs)


@dataclass(eq=False, repr=False)
class State:
    flow: Flow
    pixels: int


@kernel
def forward(layer: State, step: Step) -> None:
    flow, channels = layer.flow, layer.flow.outputs.columns
    for example in range(step.first, step.last):
        inputs, outputs = row(flow.inputs, example), row(flow.outputs, example)
        for channel in range(0, channels, LANES):
            sums = splat(0)
            for pixel in range(layer.pixels):
                sums += load(inputs + (pixel * channels + channel))
            store_first(outputs + channel, sums / layer.pixels, channels - channel)


@kernel
def backward(layer: State, step: Step) -> None:
    flow, channels = layer.flow, layer.flow.outputs.columns
    for example in range(step.first, step.last):
        deltas, out = row(flow.deltas, example), row(flow.input_deltas, example)
        for channel in range(0, channels, LANES):
            delta = load(deltas + channel) / layer.pixels
            for pixel in range(layer.pixels):
                store_first(out + (pixel * channels + channel), delta, channels - channel)
