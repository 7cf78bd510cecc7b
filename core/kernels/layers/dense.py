"""A fully connected layer."""

from dataclasses import dataclass
from typing import ClassVar

from ...dataset import Floats
from ..activations import Units, activate, apply_slopes
from ..linalg.matrices import columns_of, rows_of
from ..linalg.memory import BLOCK, Grid
from ..linalg.products import add_transposed_product, multiply, multiply_transposed
from ..linalg.simd import inlined
from ..optimisers import Method, Parameter, descend, gradient_room
from ..step import Step, share_of_rows
from .base import Flow, Layer, Memory, Shape, Start
from .deferral import multiply_as_if_updated


@dataclass(frozen=True)
class Dense(Layer):
    """The weights are (inputs + 1, outputs), and end with the biases."""

    inputs: int
    outputs: int
    activation: str
    drops: bool = False

    fuses: ClassVar[bool] = True

    @property
    def multiplications(self) -> int:
        return (self.inputs + 1) * self.outputs

    @property
    def shapes(self) -> list[Shape]:
        return [Shape(self.inputs + 1, self.outputs, packed=self.outputs == 1)]

    def start(self, start: Start) -> list[Floats]:
        return [start.weights(self.inputs, self.outputs, self.activation)]

    def bind(self, matrices: list[Floats], flow: Flow, memory: Memory) -> "State":
        defers = memory.rows > memory.batch_size and flow.input_deltas is None
        if defers:
            memory.reserve_turned(self.inputs + 1, memory.rows)
        elif flow.input_deltas is not None:
            memory.reserve_turned(self.outputs, BLOCK)
        weights = memory.parameter(matrices[0], decayed=self.inputs)
        units = memory.units(self.activation, self.outputs, self.drops)
        return State(flow, weights, units, memory.batch(memory.rows) if defers else None)


@dataclass(eq=False, repr=False)
class State:
    flow: Flow
    weights: Parameter
    units: Units
    overlaps: Grid  # inputs @ inputs.T, in a layer that defers its updates


@inlined
def forward(layer: State, step: Step) -> None:
    """outputs = activation(inputs @ weights)"""
    flow, weights = layer.flow, layer.weights.values
    if layer.overlaps.rows:
        multiply_as_if_updated(flow, weights, layer.overlaps, step)
    else:
        inputs = rows_of(flow.inputs, step.first, step.last)
        multiply(inputs, weights, rows_of(flow.outputs, step.first, step.last), step.scratch)
    activate(layer.units, flow.outputs, step)


@inlined
def backward(layer: State, step: Step) -> None:
    """deltas *= the activation's slopes, then input_deltas = deltas @ weights.T"""
    flow, weights = layer.flow, layer.weights.values
    apply_slopes(layer.units, flow.deltas, step)
    if flow.input_deltas.rows:
        deltas = rows_of(flow.deltas, step.first, step.last)
        out = rows_of(flow.input_deltas, step.first, step.last)
        without_biases = rows_of(weights, 0, weights.rows - 1)
        multiply_transposed(deltas, without_biases, out, step.batch_size, step.scratch)


@inlined
def update(layer: State, step: Step) -> None:
    """gradient = inputs.T @ deltas"""
    defers = layer.overlaps.rows > 0
    if defers and step.end < step.loaded:
        return
    inputs = rows_of(layer.flow.inputs, 0 if defers else step.begin, step.end)
    deltas = rows_of(layer.flow.deltas, 0 if defers else step.begin, step.end)
    top, stop = share_of_rows(inputs.columns, step)
    while top < stop:
        bottom = stop if step.rule.method == Method.FUSED else min(top + BLOCK, stop)
        gradient = gradient_room(layer.weights, top, bottom, step)
        add_transposed_product(columns_of(inputs, top, bottom), deltas, gradient, step.scratch)
        descend(layer.weights, top, gradient, step)
        top = bottom
