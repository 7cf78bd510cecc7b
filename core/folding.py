"""From a network in training to the one that predicts."""

from dataclasses import replace
from itertools import islice

from .dataset import Floats
from .kernels.layers import Convolution, Dropout, Layer, Normalisation
from .kernels.layers.normalisation import fold
from .network import Network


def folded(network: Network) -> Network:
    """A copy with no dropout layer, and with each normalisation merged into its convolution."""
    architecture, matrices = network.architecture, iter(network.weights)
    if not any(isinstance(layer, Normalisation | Dropout) for layer in architecture.layers):
        return network.copy()
    layers: list[Layer] = []
    weights: list[Floats] = []
    for layer in architecture.layers:
        own = list(islice(matrices, len(layer.shapes)))
        if isinstance(layer, Normalisation):
            assert isinstance(layers[-1], Convolution)
            layers[-1] = replace(layers[-1], activation=layer.activation)
            weights[-1] = fold(weights[-1], *own)
        elif not isinstance(layer, Dropout):
            layers.append(layer)
            weights += own
    return Network.from_weights(replace(architecture, layers=tuple(layers)), weights)
