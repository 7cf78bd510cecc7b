"""Dropout on its own, for an image's features that go straight to the output layer."""

from dataclasses import dataclass
from typing import ClassVar

from ...dataset import Floats
from ..activations import dropout_scales
from ..linalg.matrices import Matrix, row, store_first
from ..linalg.simd import LANES, kernel, load
from ..noise import subkey
from ..step import Step
from .base import Flow, Layer, Memory


@dataclass(frozen=True)
class Dropout(Layer):
    inputs: int

    for_images: ClassVar[bool] = True
    fuses: ClassVar[bool] = True

    @property
    def outputs(self) -> int:
        return self.inputs

    def bind(self, matrices: list[Floats], flow: Flow, memory: Memory) -> "State":
        return State(flow, memory.recipe.dropout if memory.recipe else 0.0)


@dataclass(eq=False, repr=False)
class State:
    flow: Flow
    share: float


@kernel
def forward(layer: State, step: Step) -> None:
    _drop(layer, layer.flow.inputs, layer.flow.outputs, step)


@kernel
def backward(layer: State, step: Step) -> None:
    """The same key silences the same values."""
    _drop(layer, layer.flow.deltas, layer.flow.input_deltas, step)


@kernel
def _drop(layer: State, source: Matrix, target: Matrix, step: Step) -> None:
    for example in range(step.first, step.last):
        key = subkey(step.key, example)
        for unit in range(0, target.columns, LANES):
            values = load(row(source, example) + unit) * dropout_scales(layer.share, key + unit)
            store_first(row(target, example) + unit, values, target.columns - unit)
