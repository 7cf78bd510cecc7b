"""Telling classes apart. A label beyond the network's classes is always wrong."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..dataset import UNLABELLED, Floats, Integers, Labels
from ..errors import NnetError, option
from ..kernels.losses import Loss
from ..metrics import error_rate, log_loss


@dataclass(frozen=True)
class Classification:
    classes: int

    name: ClassVar[str] = "classification"

    @property
    def width(self) -> int:
        """The columns of a network's outputs."""
        return self.classes

    def check(self, labels: Labels) -> None:
        """Refuse labels that cannot be trained on."""
        if self.classes < 2:
            raise NnetError("training needs two classes or more, but the data has one class")
        if labels.min() < 0 or labels.max() >= self.classes:
            raise NnetError("every training row needs a label, which is an index into the classes")

    def check_has_classes(self) -> None:
        pass

    def fitted(self, labels: Labels, output: str) -> "Classification":
        if output == "exponential":
            raise NnetError(f"{option('output', output)} is for a regression")
        return self

    def output_layer(self, output: str) -> tuple[int, str]:
        """Its units and their activation."""
        units = 1 if self.classes == 2 and output == "auto" else self.classes
        return units, "sigmoid" if output == "sigmoid-softmax" else "identity"

    def loss(self, units: int) -> Loss:
        """For an output layer of so many units."""
        return Loss.SOFTMAX if units == self.classes else Loss.SIGMOID

    def encode(self, labels: Labels) -> Labels:
        return labels

    def decode(self, answers: Floats) -> Floats:
        return answers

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

    def mean_loss(self, outputs: Floats, labels: Labels) -> float:
        return log_loss(outputs, labels)

    def squared_errors(self, outputs: Floats, labels: Labels) -> Floats:
        """Each row's Brier score: 0 is perfect, and 2 is sure and wrong."""
        given = np.where(np.arange(outputs.shape[1]) == labels[:, None], outputs, 0)
        squares = np.square(outputs, dtype=float).sum(axis=1)
        return np.asarray((squares - 2 * given.sum(axis=1, dtype=float) + 1).clip(0))
