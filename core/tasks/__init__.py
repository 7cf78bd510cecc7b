"""What a network is asked to predict. A task owns the target's encoding, the loss and the metrics.

A network's `outputs` are (rows, classes) probabilities, or (rows, 1) values in the target's units.
"""

import numpy as np

from ..dataset import Dataset, Floats
from .classification import Classification
from .regression import Regression

__all__ = ["Classification", "Regression", "Task", "mean_squared_error", "task_of"]

Task = Classification | Regression


def task_of(data: Dataset) -> Task:
    return Regression() if data.labels.dtype.kind == "f" else Classification(len(data.classes))


def mean_squared_error(outputs: Floats, data: Dataset) -> float:
    """Of the values, or of the probabilities (the Brier score). Recipes are chosen by it."""
    errors = task_of(data).squared_errors(outputs, data.labels)
    weighted = data.weights is not None and data.weights.any()
    return float(np.average(errors, weights=data.weights if weighted else None))
