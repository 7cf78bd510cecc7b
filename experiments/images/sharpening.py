"""Undoing the doubt that label smoothing teaches, so that probabilities can be believed.

Multiplying the output layer by a number raises the probabilities to that power, before they are
made to add up to 1. This is temperature scaling.
"""

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.network import Network
from ...core.recipe import Recipe

POWERS = np.linspace(1, 2.5, 16)
SMALLEST = 1e-12


def best_power(recipe: Recipe, held_out: Floats, labels: Integers) -> float:
    """The power with the least log loss on hold-out images, or 1 if there is nothing to undo."""
    if not recipe.label_smoothing or recipe.output == "sigmoid-softmax":
        return 1.0
    # As by Laplace's rule, a few right answers must not argue for certainty.
    doubt, rows = 1 / (len(labels) + 1), np.arange(len(labels))

    def loss(power: float) -> float:
        logs = np.log(raised(held_out, power))
        return -float((1 - doubt) * logs[rows, labels].mean() + doubt * logs.mean())

    return round(float(min(POWERS, key=loss)), 1)


def raised(probabilities: Floats, power: float) -> Floats:
    powers = np.maximum(probabilities, SMALLEST, dtype=float) ** power
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def sharpened(network: Network, power: float) -> Network:
    *earlier, last = network.weights
    return Network.from_weights(network.architecture, [*earlier, last * power])
