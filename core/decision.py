"""Turning the probabilities of two classes into an answer."""

from dataclasses import dataclass

import numpy as np

from .dataset import Floats, Integers

EVEN = 0.5


@dataclass(frozen=True)
class Decision:
    """A row gets the class `positive` where that has a probability of `threshold` or more."""

    positive: int
    threshold: float = EVEN

    def apply(self, probabilities: Floats) -> Integers:
        flagged = probabilities[:, self.positive].astype(float) >= self.threshold
        return np.where(flagged, self.positive, 1 - self.positive)
