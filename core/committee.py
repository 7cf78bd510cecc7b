"""Several networks that answer as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .architecture import Architecture
from .dataset import Floats
from .network import Network
from .tasks import Task


@dataclass(frozen=True, eq=False)
class Committee:
    """Its outputs are the mean of its members', weighted by `shares`. The first member leads."""

    members: Sequence[Network]
    shares: Sequence[float]

    @classmethod
    def of(cls, members: Sequence[Network]) -> "Committee":
        """With equal shares."""
        return cls(tuple(members), (1 / len(members),) * len(members))

    @property
    def architecture(self) -> Architecture:
        return self.members[0].architecture

    @property
    def task(self) -> Task:
        return self.members[0].task

    @property
    def features(self) -> int:
        return self.members[0].features

    @property
    def multiplications(self) -> int:
        return sum(member.multiplications for member in self.members)

    @property
    def weight_count(self) -> int:
        return sum(member.weight_count for member in self.members)

    def outputs(self, inputs: Floats, threads: int | None = None) -> Floats:
        inputs = np.ascontiguousarray(inputs, self.members[0].parameters.dtype)
        total, whole = np.zeros((len(inputs), self.task.width)), sum(self.shares)
        for member, share in zip(self.members, self.shares, strict=True):
            total += np.float64(share / whole) * member.outputs(inputs, threads)
        return total

    def probabilities(self, inputs: Floats, threads: int | None = None) -> Floats:
        self.task.check_has_classes()
        return self.outputs(inputs, threads).clip(0, 1)


Predictor = Network | Committee
