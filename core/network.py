"""A network's layers and weights, and its predictions."""

import math
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .architecture import Architecture
from .dataset import Floats
from .errors import DivergenceError, NnetError
from .kernels.layers import Dense, Layer
from .kernels.layers.base import Memory, Start
from .parameters import matrices_in, zero_parameters
from .tasks import Classification, Regression, Task
from .team import Halt, count_threads
from .workspace import Workspace

PREDICTION_BATCH = 96
PREDICTION_VALUES = 2_000_000
"""The most that a thread holds at once. Large images come in smaller batches."""
MIRRORED_VALUES = 16_000_000
"""The most that are copied at once to make mirror images."""
FEW_PREDICTIONS = 8
"""A workspace for this many is kept, since making one takes longer than using it."""


@dataclass(frozen=True, eq=False)
class Network:
    """`parameters` holds every layer's matrices, padded as the kernels need them."""

    architecture: Architecture
    parameters: Floats
    _idle: list[Workspace] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def from_weights(
        cls, architecture: Architecture, weights: list[Floats], dtype: DTypeLike | None = None
    ) -> "Network":
        network = cls(architecture, zero_parameters(architecture.shapes, dtype or weights[0].dtype))
        for target, source in zip(network.weights, weights, strict=True):
            target[:] = source
        return network

    @classmethod
    def random(
        cls,
        architecture: Architecture,
        init: str,
        dtype: DTypeLike,
        random: np.random.RandomState,
        sample: Floats | None = None,
    ) -> "Network":
        """Draw each layer in turn. Scaling and ramps are fitted to the `sample` of inputs."""
        layers = architecture.layers
        if init == "auto":
            init = "small" if _is_shallow_logistic(architecture) else "scaled"
        weights: list[Floats] = []
        for depth, layer in enumerate(layers):
            how = "zero" if init == "zero-output" and depth == len(layers) - 1 else init
            mean = 0.5 if depth and getattr(layers[depth - 1], "activation", "") == "sigmoid" else 0
            inputs = partial(_passed, layers[:depth], weights, dtype, sample)
            weights += layer.start(Start(how, random, mean, inputs))
        return cls.from_weights(architecture, weights, dtype)

    @cached_property
    def weights(self) -> list[Floats]:
        """The layers' matrices in order, as views. Each kind of layer says what they hold."""
        return matrices_in(self.parameters, self.architecture.shapes)

    @property
    def task(self) -> Task:
        return self.architecture.task

    @property
    def features(self) -> int:
        return self.architecture.features

    @property
    def multiplications(self) -> int:
        return self.architecture.multiplications * (2 if self.architecture.mirrored else 1)

    @property
    def weight_count(self) -> int:
        return self.architecture.weight_count

    @property
    def members(self) -> tuple["Network", ...]:
        """A network is a committee of one."""
        return (self,)

    @property
    def shares(self) -> tuple[float, ...]:
        return (1.0,)

    def copy(self) -> "Network":
        parameters = zero_parameters(self.architecture.shapes, self.parameters.dtype)
        parameters[:] = self.parameters
        return Network(self.architecture, parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled parameters would be neither aligned nor shared with their views.
        return Network.from_weights, (self.architecture, self.weights)

    def outputs(
        self, inputs: Floats, threads: int | None = None, halt: Halt | None = None
    ) -> Floats:
        """The task's outputs for (rows, features), on up to `threads` cores; by default on all."""
        if inputs.ndim != 2 or inputs.shape[1] != self.features:
            raise NnetError(
                f"the network takes rows of {self.features} values, not {inputs.shape[-1]}"
            )
        answers = np.empty((len(inputs), self.task.width), self.parameters.dtype)
        if len(inputs):
            self._answer(np.ascontiguousarray(inputs, answers.dtype), answers, threads, halt)
        if self.architecture.mirrored:
            self._average_in_mirror_images(inputs, answers, threads, halt)
        if not math.isfinite(answers.sum()):
            row = int(np.isfinite(answers).all(axis=1).argmin()) + 1
            raise DivergenceError(f"row {row} overflows: its values or the weights are too large")
        return self.task.decode(answers)

    def probabilities(self, inputs: Floats, threads: int | None = None) -> Floats:
        """(rows, classes) for (rows, features)."""
        self.task.check_has_classes()
        return self.outputs(inputs, threads)

    def _average_in_mirror_images(
        self, inputs: Floats, answers: Floats, threads: int | None, halt: Halt | None
    ) -> None:
        shape, block = self.architecture.image or (), max(1, MIRRORED_VALUES // self.features)
        for start in range(0, len(inputs), block):
            images, means = inputs[start : start + block], answers[start : start + block]
            mirrored = np.ascontiguousarray(images.reshape(-1, *shape)[:, :, ::-1], answers.dtype)
            others = np.empty_like(means)
            self._answer(mirrored.reshape(images.shape), others, threads, halt)
            means[:] = (means + others) / 2

    def _answer(
        self, inputs: Floats, answers: Floats, threads: int | None, halt: Halt | None
    ) -> None:
        rows, most = len(inputs), max(1, PREDICTION_VALUES // self.architecture.values)
        if rows <= FEW_PREDICTIONS <= most:
            try:
                workspace = self._idle.pop()
            except IndexError:
                workspace = self._workspace(FEW_PREDICTIONS, 1, None)
            workspace.run(rows, examples=inputs, answers=answers)
            workspace.job.write(examples=None)
            self._idle.append(workspace)
        else:
            threads = min(count_threads(self.multiplications * rows // 16, threads), rows)
            batch_size = min(rows, min(PREDICTION_BATCH, most) * threads)
            self._workspace(batch_size, threads, halt).run(rows, examples=inputs, answers=answers)

    def _workspace(self, batch_size: int, threads: int, halt: Halt | None) -> Workspace:
        memory = Memory(self.parameters.dtype, batch_size, batch_size, threads)
        return Workspace(self.architecture, self.weights, memory, halt)


def _is_shallow_logistic(architecture: Architecture) -> bool:
    """One sigmoid output behind at most one dense sigmoid layer, which learns from near zero."""
    *hidden, output = architecture.layers
    plain = all(isinstance(layer, Dense) and layer.activation == "sigmoid" for layer in hidden)
    binary = isinstance(architecture.task, Classification) and output.outputs == 1
    return binary and len(hidden) <= 1 and plain


def _passed(
    layers: tuple[Layer, ...], weights: list[Floats], dtype: DTypeLike, inputs: Floats | None
) -> Floats:
    """The outputs of a network's first layers, for a sample that fits in one batch."""
    assert inputs is not None
    if not np.isfinite(inputs).all():
        raise NnetError("the inputs hold NaN or infinity")
    if not layers:
        return inputs
    front = Network.from_weights(Architecture(Regression(), layers), weights, dtype)
    workspace = front._workspace(len(inputs), 1, None)
    workspace.run(0, examples=inputs, answers=np.empty((len(inputs), 1), dtype))
    return np.asarray(workspace.states[-1].flow.outputs)
