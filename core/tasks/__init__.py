"""What a network is asked to predict. A task owns the target's encoding, the loss and the metrics.

A network's `outputs` are (rows, classes) probabilities, or (rows, 1) values in the target's units.
"""

from ..dataset import Dataset
from .classification import Classification
from .regression import Regression

__all__ = ["Classification", "Regression", "Task", "task_of"]

Task = Classification | Regression


def task_of(data: Dataset) -> Task:
    return Regression() if data.labels.dtype.kind == "f" else Classification(len(data.classes))
