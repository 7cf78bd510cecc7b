"""Robust scaling: z = (x - median) / interquartile range, softly clipped to within 3."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...dataset import Floats
from ..linalg.matrices import clamp, row
from ..linalg.memory import Grid
from ..linalg.simd import LANES, fma, kernel, load, sqrt, store
from ..step import Step
from .base import Flow, Layer, Memory, Shape, Start
from .ramps import graded

BOUND = 3.0
LARGEST = 1e9
"""Keeps z squared within a float32."""


@dataclass(frozen=True)
class Scale(Layer):
    """Its three rows hold each input's centre, 1 / spread and 1 / bound^2. They are not trained.

    An input with two values becomes 0 or 1. The last column passes the bias input on.
    """

    inputs: int

    fuses: ClassVar[bool] = True

    @property
    def outputs(self) -> int:
        return self.inputs

    @property
    def multiplications(self) -> int:
        return 16 * self.inputs

    @property
    def shapes(self) -> list[Shape]:
        return [Shape(3, self.inputs + 1, trained=False)]

    def start(self, start: Start) -> list[Floats]:
        ordered = np.sort(start.sample(), axis=0).astype(float)
        places = np.rint(np.linspace(0, len(ordered) - 1, 5)).astype(int)
        least, lower, median, upper, most = ordered[places]
        varied = graded(ordered)
        # Where most values are the same, the others' typical distance from them must serve.
        distances = np.abs(ordered - median)
        distance = distances.sum(axis=0) / np.count_nonzero(distances, axis=0).clip(1)
        spread = np.where(varied, np.where(upper > lower, upper - lower, distance), most - least)
        centre, slope = np.where(varied, median, least), 1 / np.where(spread > 1e-30, spread, 1)
        return [np.column_stack([[centre, slope, varied / BOUND**2], [0, 1, 0]])]

    def bind(self, matrices: list[Floats], flow: Flow, memory: Memory) -> "State":
        return State(flow, matrices[0])


@dataclass(eq=False, repr=False)
class State:
    flow: Flow
    constants: Grid


@kernel
def forward(layer: State, step: Step) -> None:
    """outputs = z / sqrt(1 + (z / bound)^2)"""
    constants, inputs, outputs = layer.constants, layer.flow.inputs, layer.flow.outputs
    for start in range(0, inputs.columns, LANES):
        centre, slope = load(row(constants, 0) + start), load(row(constants, 1) + start)
        softness = load(row(constants, 2) + start)
        for example in range(step.first, step.last):
            z = clamp((load(row(inputs, example) + start) - centre) * slope, -LARGEST, LARGEST)
            store(row(outputs, example) + start, z / sqrt(fma(z * z, softness, 1)))
