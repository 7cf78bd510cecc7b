"""Predicting a measurement."""

import math
import sys
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..dataset import Floats, Integers, Labels
from ..errors import NnetError, option
from ..kernels.losses import Loss

STRATA = 10
HEADROOM = 2
"""How far an exponential output may go beyond the largest training target."""


@dataclass(frozen=True)
class Regression:
    """The network learns (target - centre) / scale. Its answers are kept below `ceiling`.

    An `exponential` output gives only positive answers, and lets causes multiply.
    """

    centre: float = 0.0
    scale: float = 1.0
    exponential: bool = False
    ceiling: float = sys.float_info.max

    name: ClassVar[str] = "regression"
    width: ClassVar[int] = 1

    def check(self, labels: Labels) -> None:
        """Refuse targets that cannot be trained on."""
        if not np.isfinite(labels).all():
            raise NnetError("every training row needs a finite target")

    def check_has_classes(self) -> None:
        raise NnetError("a regression has no class probabilities")

    def fitted(self, labels: Labels, output: str) -> "Regression":
        largest = float(np.abs(labels).max()) or 1.0
        shares = labels / largest  # Their squares can neither overflow nor vanish.
        mean, deviation = largest * float(shares.mean()), largest * float(shares.std())
        if output == "auto":
            return Regression(mean, deviation or largest)
        if output != "exponential":
            raise NnetError(f"{option('output', output)} is for classes, not for a regression")
        if labels.min() < 0 or not mean:
            raise NnetError(f"{option('output', output)} needs targets of 0 or more, not all 0")
        return Regression(0.0, mean, True, min(HEADROOM * largest, sys.float_info.max))

    def output_layer(self, output: str) -> tuple[int, str]:
        """Its units and their activation."""
        return 1, "identity"

    def loss(self, units: int) -> Loss:
        return Loss.POISSON if self.exponential else Loss.SQUARED

    def encode(self, labels: Labels) -> Labels:
        return labels / self.scale - self.centre / self.scale

    def decode(self, answers: Floats) -> Floats:
        values: Floats = self.centre + self.scale * answers.astype(float)
        return values.clip(max=self.ceiling)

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

    def mean_loss(self, outputs: Floats, labels: Labels) -> float:
        return self.error(outputs, labels)

    def squared_errors(self, outputs: Floats, labels: Labels) -> Floats:
        return np.asarray(np.square(outputs[:, 0] - labels))
