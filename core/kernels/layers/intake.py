"""A table's first layer: a dense one whose inputs have gates, and ramps if they are graded."""

from dataclasses import dataclass

import numpy as np

from ...dataset import Floats
from ..activations import Units, activate, apply_slopes
from ..linalg.matrices import Matrix, columns_of, row, rows_of
from ..linalg.memory import BLOCK, Grid, padded_matrix, room_for
from ..linalg.products import add_transposed_product, multiply
from ..linalg.simd import kernel
from ..optimisers import Parameter, descend, gradient_room
from ..step import Step, share_of_rows
from .base import Flow, Layer, Memory, Shape, Start
from .gates import gate, ungate
from .ramps import MAX_RAMPS, Ramps, add_ramps, fill_table, knots, update_ramps

RAMP_GATE = 0.125
"""An input's ramps learn together, and at full strength they would drown its smooth part."""


@dataclass(frozen=True)
class Intake(Layer):
    """`ramps` counts those of each input. Gates learn only if the recipe gives them a rate.

    It stores the weights with their biases and their gates, then the five matrices of `Ramps`.
    """

    ramps: tuple[int, ...]
    outputs: int
    activation: str
    drops: bool = False

    def __post_init__(self) -> None:
        if not 0 <= min(self.ramps) <= max(self.ramps) <= MAX_RAMPS:
            raise ValueError(f"an input has from 0 to {MAX_RAMPS} ramps")

    @property
    def inputs(self) -> int:
        return len(self.ramps)

    @property
    def columns(self) -> int:
        return len(self.ramps) - self.ramps.count(0)

    @property
    def multiplications(self) -> int:
        """A ramp's two look-ups take about as long as four products."""
        return (self.inputs + 1 + 4 * self.columns) * self.outputs

    @property
    def shapes(self) -> list[Shape]:
        columns, most = self.columns, max(self.ramps)
        return [
            Shape(self.inputs + 1, self.outputs),
            Shape(self.inputs + 1, 1, packed=True),
            Shape(sum(self.ramps), self.outputs),
            Shape(columns, most),
            Shape(columns, most, trained=False),
            Shape(most, columns, trained=False),
            Shape(most, columns, trained=False),
        ]

    def start(self, start: Start) -> list[Floats]:
        means, lows, slopes = np.zeros((3, self.columns, most := max(self.ramps)))
        sample = start.sample() if most else np.empty(0)
        for column, source in enumerate(np.flatnonzero(self.ramps)):
            values = sample[:, source].astype(float)
            edges = knots(values, self.ramps[source])
            used, widths = slice(len(edges[1:])), np.diff(edges).clip(1e-30)
            lows[column, used], slopes[column, used] = edges[:-1], 1 / widths
            typical = np.sort(values)[:: 1 + len(values) // 256]
            means[column, used] = ((typical[:, None] - edges[:-1]) / widths).clip(0, 1).mean(axis=0)
        return [
            start.weights(self.inputs, self.outputs, self.activation),
            np.ones((self.inputs + 1, 1)),
            np.zeros((sum(self.ramps), self.outputs)),
            np.full_like(means, RAMP_GATE),
            means,
            lows.T,
            slopes.T,
        ]

    def bind(self, matrices: list[Floats], flow: Flow, memory: Memory) -> "State":
        weights, gates, ramp_weights, ramp_gates, *constants = matrices
        rate = memory.recipe.gate if memory.recipe else 0.0

        def parameters(weights: Floats, gates: Floats, rows: int) -> tuple[Parameter, Parameter]:
            """L1 acts on the gates, or on the weights if the gates are fixed."""
            return (
                memory.parameter(weights, rows, 0 if rate else rows, rows_at_once=2 * BLOCK),
                memory.parameter(gates, penalised=rows, rate=rate),
            )

        counts = [count for count in self.ramps if count]
        ramps = Ramps(
            np.flatnonzero(self.ramps).astype(np.int64),
            np.cumsum([0, *counts], dtype=np.int64),
            *parameters(ramp_weights, ramp_gates, sum(counts)),
            *constants,
            padded_matrix(sum(counts) + len(counts), self.outputs, memory.dtype),
            memory.batch(len(counts)),
            memory.per_thread(room_for(max(self.ramps) + 1, self.outputs)),
        )  # type: ignore[call-arg]
        units = memory.units(self.activation, self.outputs, self.drops)
        trained, gating = parameters(weights, gates, self.inputs)
        return State(flow, trained, gating, memory.zeros_like(weights), ramps, units)


@dataclass(eq=False, repr=False)
class State:
    flow: Flow
    weights: Parameter
    gates: Parameter
    gated: Grid  # the weights times their gates
    ramps: Ramps
    units: Units


@kernel
def prepare(layer: State, step: Step) -> None:
    gate(layer.weights.values, layer.gates.values.data, layer.gated)
    for column in range(layer.ramps.means.rows):
        fill_table(layer.ramps, column, step)


@kernel
def forward(layer: State, step: Step) -> None:
    """outputs = activation(inputs @ gated weights + ramps @ gated weights)"""
    inputs, outputs = layer.flow.inputs, layer.flow.outputs
    first, last = step.first, step.last
    multiply(rows_of(inputs, first, last), layer.gated, rows_of(outputs, first, last), step.scratch)
    add_ramps(layer.ramps, inputs, outputs, step)
    activate(layer.units, outputs, step)


@kernel
def backward(layer: State, step: Step) -> None:
    """Nothing before this layer learns, so it has no input deltas."""
    apply_slopes(layer.units, layer.flow.deltas, step)


@kernel
def update(layer: State, step: Step) -> None:
    inputs = rows_of(layer.flow.inputs, step.begin, step.end)
    deltas = rows_of(layer.flow.deltas, step.begin, step.end)
    start, stop = share_of_rows(inputs.columns, step)
    for top in range(start, stop, BLOCK):
        bottom = min(top + BLOCK, stop)
        weights, gates = rows_of(layer.weights.values, top, bottom), row(layer.gates.values, top)
        gradient = gradient_room(layer.weights, top, bottom, step)
        add_transposed_product(columns_of(inputs, top, bottom), deltas, gradient, step.scratch)
        slopes = Matrix(row(gradient, gradient.rows), gradient.rows, 1, 1)
        ungate(gradient, weights, gates, slopes.data)
        descend(layer.gates, top, slopes, step)
        descend(layer.weights, top, gradient, step)
        gate(weights, gates, rows_of(layer.gated, top, bottom))
    update_ramps(layer.ramps, layer.flow.deltas, step)
