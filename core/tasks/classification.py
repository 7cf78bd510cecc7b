"""Telling classes apart. A label beyond the network's classes is always wrong."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..dataset import UNLABELLED, Floats, Integers, Labels
from ..metrics import error_rate


@dataclass(frozen=True)
class Classification:
    classes: int

    name: ClassVar[str] = "classification"

    def labelled(self, labels: Labels) -> NDArray[np.bool_]:
        return np.asarray(labels != UNLABELLED)

    def strata(self, labels: Labels) -> Integers:
        """The kinds of row that every part of a split should have its share of."""
        return labels

    def predictions(self, outputs: Floats) -> Labels:
        return np.asarray(outputs.argmax(axis=1))

    def error(self, outputs: Floats, labels: Labels) -> float:
        """The share of labelled rows that are wrong."""
        return error_rate(outputs, labels)

    def squared_errors(self, outputs: Floats, labels: Labels) -> Floats:
        """Each row's Brier score: 0 is perfect, and 2 is sure and wrong."""
        given = np.where(np.arange(outputs.shape[1]) == labels[:, None], outputs, 0)
        squares = np.square(outputs, dtype=float).sum(axis=1)
        return np.asarray((squares - 2 * given.sum(axis=1, dtype=float) + 1).clip(0))
