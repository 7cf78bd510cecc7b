"""Looking inside a forward and a backward pass, as the real kernels make them."""

from dataclasses import dataclass, is_dataclass, replace
from typing import Any

import numpy as np

from .dataset import Dataset, Floats
from .kernels.layers import Layer
from .kernels.optimisers import Method, Parameter
from .recipe import Recipe
from .training import Descent


@dataclass(frozen=True, eq=False)
class LayerTrace:
    """`deltas` is the gradient of the mean loss at the layer's sums. `state` is all its memory.

    `weights` and `gradients` have one entry for each matrix that the layer trains, by its name.
    """

    layer: Layer
    inputs: Floats
    outputs: Floats
    deltas: Floats | None
    weights: dict[str, Floats]
    gradients: dict[str, Floats]
    state: Any


def trace(recipe: Recipe, data: Dataset) -> list[LayerTrace]:
    """Pass `data` as one batch through the network that `recipe` starts from. Nothing is learnt."""
    recipe = replace(recipe, batch_size=len(data), shuffle="never")
    descent = Descent(recipe, data, np.arange(len(data)), threads=1, method=Method.RECORD)
    descent.advance(1)
    traces = []
    for layer, state in zip(
        descent.network.architecture.layers, descent.workspace.states, strict=True
    ):
        flow, parameters = state.flow, _parameters(state)
        weights = {name: one.values for name, one in parameters.items()}
        gradients = {name: one.mean for name, one in parameters.items()}
        values = flow.inputs[:, :-1], flow.outputs, flow.deltas
        traces.append(LayerTrace(layer, *values, weights, gradients, state))
    return traces


def _parameters(structure: Any, prefix: str = "") -> dict[str, Parameter]:
    found = {}
    for name, value in vars(structure).items():
        if isinstance(value, Parameter):
            found[prefix + name] = value
        elif is_dataclass(value):
            found |= _parameters(value, f"{prefix}{name}.")
    return found
