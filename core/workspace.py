"""A network bound to the memory that a batch needs to pass through it."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from .architecture import Architecture
from .dataset import Floats
from .errors import NnetError
from .kernels.distortion import Distortion, distortion_of
from .kernels.job import Job, Slot
from .kernels.layers import KINDS
from .kernels.layers.base import Flow, Memory
from .kernels.linalg.memory import BLOCK, LIST_ROOM, Scratch, aligned_zeros, lanes_of
from .kernels.losses import Objective
from .kernels.step import Rule, Step
from .kernels.toolchain.loader import load_kernel
from .kernels.toolchain.packing import Packed
from .team import Halt, run_together

MAX_BATCH_VALUES = 500_000_000
EXAMPLE_OVERHEAD = 2_000
"""The fixed cost of passing one example through any network, in multiplications."""
LONG_JOB = 500_000_000
"""Multiplications that take a noticeable part of a second, for which Ctrl-C should not wait."""


class Workspace:
    """`memory` says for how many examples and threads, and whether it is for training.

    `states` holds each layer's `State`.
    """

    def __init__(
        self,
        architecture: Architecture,
        weights: list[Floats],
        memory: Memory,
        halt: Halt | None = None,
    ) -> None:
        if (values := memory.batch_size * architecture.values) > MAX_BATCH_VALUES:
            raise NnetError(
                f"a batch of {memory.batch_size:,} would hold {values:,} values; "
                f"the limit is {MAX_BATCH_VALUES:,}"
            )
        self.architecture, self.memory, self.halt = architecture, memory, halt or Halt()
        self.kernel = load_kernel(f"float{8 * memory.dtype.itemsize}", architecture.for_images)
        self.states = self._bind(weights)
        self.unusable = np.zeros(1, np.int64)
        self.job = Packed(self._job())
        self.steps = self._steps()

    def run(self, rows: int, **fields: Any) -> None:
        """Do the job with these fields, on so many rows, and return when it is done."""
        self.job.write(**fields)
        tasks = [partial(self._work, step) for step in self.steps]
        if (
            len(tasks) > 1
            or rows * (self.architecture.multiplications + EXAMPLE_OVERHEAD) > LONG_JOB
        ):
            run_together(tasks, self.halt)
        else:
            tasks[0]()
        self.halt.check()
        if self.unusable[0]:
            dtype = self.memory.dtype
            raise NnetError(f"the inputs hold NaN, infinity or a value too large for {dtype}")

    def _work(self, step: Packed) -> None:
        self.kernel(self.job.address, step.address)

    def _bind(self, weights: list[Floats]) -> list[Any]:
        memory, layers, matrices = self.memory, self.architecture.layers, iter(weights)
        inputs, input_deltas = memory.batch(layers[0].inputs + 1), None
        inputs[:, -1] = 1
        states, learns = [], False
        for depth, layer in enumerate(layers, start=1):
            shapes = layer.shapes
            learns |= memory.recipe is not None and any(shape.trained for shape in shapes)
            outputs = memory.batch(layer.outputs + 1)
            outputs[:, -1] = 1
            deltas = memory.batch(layer.outputs) if learns or depth == len(layers) else None
            flow = Flow(inputs, outputs[:, :-1], deltas, input_deltas)
            states.append(layer.bind(list(islice(matrices, len(shapes))), flow, memory))
            inputs, input_deltas = outputs, deltas
        return states

    def _job(self) -> Job:
        architecture, memory, recipe = self.architecture, self.memory, self.memory.recipe
        first, last = self.states[0].flow, self.states[-1].flow
        loss = architecture.task.loss(architecture.layers[-1].outputs)
        objective, distortion = Objective(loss, last.outputs, last.deltas), Distortion()
        if recipe:
            targets, weights = np.ones((2, memory.rows + lanes_of(memory.dtype)), memory.dtype)
            scores, smoothing = np.zeros((memory.rows, 3)), recipe.label_smoothing
            objective = replace(
                objective, smoothing=smoothing, targets=targets, weights=weights, scores=scores
            )
        if recipe and recipe.distorts and architecture.image:
            distortion = distortion_of(recipe, architecture.image, memory.threads, memory.dtype)
        slots = [
            Slot(KINDS.index(type(layer)), Packed(state))
            for layer, state in zip(architecture.layers, self.states, strict=True)
        ]
        return Job(slots, first.inputs, objective, distortion, self.unusable)

    def _steps(self) -> list[Packed]:
        memory, recipe, dtype = self.memory, self.memory.recipe, self.memory.dtype
        rule = Rule(memory.method, recipe.momentum, recipe.weight_decay) if recipe else Rule()
        arrivals = np.zeros(1, np.int64)

        def step(thread: int) -> Step:
            lists = np.empty(BLOCK, np.int64), np.empty((BLOCK, LIST_ROOM, 2), dtype)
            return Step(
                thread,
                memory.threads,
                recipe is not None,
                memory.batch_size,
                memory.grain,
                Scratch(*lists, aligned_zeros(memory.turned_size, dtype)),
                aligned_zeros(memory.gradient_size, dtype) if memory.gradient_size else None,
                rule,
                arrivals,
                self.halt.flag,
            )

        return [Packed(step(thread)) for thread in range(memory.threads)]
