"""A network's shape and weights, and its predictions."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .architecture import Architecture
from .dataset import Floats
from .errors import DivergenceError, NnetError
from .workspace import Workspace, count_threads, weight_matrices, zero_parameters

SMALL_START = 0.01
PREDICTION_BATCH = 96


@dataclass(frozen=True, eq=False)
class Network:
    """`parameters` holds every layer's weights, padded as the kernels need them."""

    architecture: Architecture
    parameters: Floats

    @classmethod
    def from_weights(cls, architecture: Architecture, weights: list[Floats]) -> "Network":
        network = cls(architecture, zero_parameters(architecture, weights[0].dtype))
        for target, source in zip(network.weights, weights, strict=True):
            target[:] = source
        return network

    @classmethod
    def random(
        cls, architecture: Architecture, init: str, dtype: DTypeLike, random: np.random.RandomState
    ) -> "Network":
        """Draw each layer in turn as a (units, 1 + inputs) matrix with the bias first."""
        if init == "auto":
            init = "small" if architecture.is_hw3 else "scaled"
        weights = []
        for layer in architecture.layers:
            limit = SMALL_START if init == "small" else layer.scaled_limit
            drawn = random.uniform(-limit, limit, (layer.units, 1 + layer.fan_in))
            if init == "scaled":
                drawn[:, 0] = -drawn[:, 1:].sum(axis=1) * layer.input_mean
            weights.append(np.roll(drawn, -1, axis=1).T.astype(dtype))
        return cls.from_weights(architecture, weights)

    @cached_property
    def weights(self) -> list[Floats]:
        """Each layer's (fan-in + 1, units) matrix, as a view. The last row holds the biases.

        A convolution's rows run over (filter row, filter column, input channel).
        """
        return weight_matrices(self.architecture, self.parameters)

    def copy(self) -> "Network":
        return Network.from_weights(self.architecture, self.weights)

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled parameters would be neither aligned nor shared with their views.
        return Network.from_weights, (self.architecture, self.weights)

    def probabilities(self, inputs: Floats, threads: int | None = None) -> Floats:
        """(rows, classes) for (rows, features), on up to `threads` cores; by default on all."""
        features, dtype = self.architecture.features, self.parameters.dtype
        if inputs.ndim != 2 or inputs.shape[1] != features:
            raise NnetError(f"the network takes rows of {features} values, not {inputs.shape[-1]}")
        result = np.empty((len(inputs), self.architecture.classes), dtype)
        if not len(inputs):
            return result
        threads = count_threads(self.architecture.multiplications * len(inputs) // 16, threads)
        batch_size = min(len(inputs), PREDICTION_BATCH * threads)
        workspace = Workspace(self.architecture, self.weights, batch_size, threads)
        workspace.run(np.ascontiguousarray(inputs, dtype), probabilities=result)
        if not math.isfinite(result.sum()):
            row = int(np.isfinite(result).all(axis=1).argmin()) + 1
            raise DivergenceError(f"row {row} overflows: its values or the weights are too large")
        return result
