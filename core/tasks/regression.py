"""Predicting a measurement."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..dataset import Floats, Integers, Labels

STRATA = 10


@dataclass(frozen=True)
class Regression:
    name: ClassVar[str] = "regression"

    def labelled(self, labels: Labels) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(labels))

    def strata(self, labels: Labels) -> Integers:
        """The kinds of row that every part of a split should have its share of."""
        return np.searchsorted(np.sort(labels), labels) * STRATA // len(labels)

    def predictions(self, outputs: Floats) -> Labels:
        return outputs[:, 0]

    def error(self, outputs: Floats, labels: Labels) -> float:
        """The root mean squared error of the labelled rows."""
        misses = (outputs[:, 0] - labels)[self.labelled(labels)]
        return float(np.hypot.reduce(misses)) / math.sqrt(len(misses)) if len(misses) else math.nan

    def squared_errors(self, outputs: Floats, labels: Labels) -> Floats:
        return np.asarray(np.square(outputs[:, 0] - labels))
