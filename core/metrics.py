"""Scores of class probabilities, (rows, classes), against labels.

Unlabelled rows count for nothing. A label beyond the network's classes is always wrong.
"""

import math
from collections.abc import Sequence

import numpy as np

from .dataset import UNLABELLED, Floats, Integers


def count_right_and_wrong(probabilities: Floats, labels: Integers) -> tuple[int, int]:
    right = int(np.count_nonzero(probabilities.argmax(axis=1) == labels))
    return right, int(np.count_nonzero(labels != UNLABELLED)) - right


def error_rate(probabilities: Floats, labels: Integers) -> float:
    """NaN if no row has a label."""
    right, wrong = count_right_and_wrong(probabilities, labels)
    return wrong / (right + wrong) if right + wrong else math.nan


def confusion_counts(probabilities: Floats, labels: Integers) -> Integers:
    """counts[true, predicted], over rows that all have one of the network's classes."""
    classes = probabilities.shape[1]
    pairs = labels * classes + probabilities.argmax(axis=1)
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def commonest_mistake(counts: Integers, classes: Sequence[str]) -> tuple[int, str, str]:
    """How many rows, their true class, and the class that they were given. Others may tie."""
    mistakes = counts - np.diag(np.diag(counts))
    true, given = divmod(int(mistakes.argmax()), len(counts))
    return int(mistakes.max()), classes[true], classes[given]


def log_loss(probabilities: Floats, labels: Integers) -> float:
    """Mean cross-entropy over rows that all have one of the network's classes."""
    given = probabilities[np.arange(len(labels)), labels].astype(np.float64)
    return float(-np.log(np.maximum(given, np.finfo(probabilities.dtype).eps)).mean())
