"""Asking a finished model what it would predict if some of its inputs were different."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...core.dataset import Floats, Integers

BATCH_VALUES = 4_000_000
OVERHEAD = 20_000
"""What it costs to alter and score a row, in multiplications."""

Change = tuple[slice | Integers, Floats]
"""Some of the inputs, and the values that they take in each row."""


@dataclass(frozen=True)
class Probe:
    """A model's `outputs` for encoded rows, each of which takes it so many `multiplications`."""

    outputs: Callable[[Floats], Floats]
    multiplications: int

    @property
    def cost(self) -> int:
        return self.multiplications + OVERHEAD

    def altered(self, inputs: Floats, changes: Iterable[Change]) -> Iterator[Floats]:
        """The outputs under each change alone. Several share a call, since a call has its cost."""
        waiting = iter(changes)
        while batch := list(islice(waiting, max(1, min(BATCH_VALUES // inputs.size, 16)))):
            copies = np.repeat(inputs[None], len(batch), axis=0)
            for copy, (places, values) in zip(copies, batch, strict=True):
                copy[:, places] = values
            yield from np.split(self.outputs(copies.reshape(-1, inputs.shape[1])), len(batch))
