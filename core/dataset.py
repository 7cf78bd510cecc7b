"""Encoded examples, ready for a network."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import NnetError

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.signedinteger[Any]]
Labels = NDArray[Any]

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Dataset:
    """`inputs` is (rows, features), in the float type that the network computes in.

    `labels` holds each row's index into `classes`, or UNLABELLED. In a regression it holds floats
    in the target's own units, or NaN, and `classes` is empty. `image_shape` is (height, width,
    channels) where the file stated one. `weights` says how much each row counts; None is 1 each.
    """

    inputs: Floats
    labels: Labels
    classes: tuple[str, ...]
    image_shape: tuple[int, int, int] | None = None
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: Integers | slice) -> "Dataset":
        """The given rows. A slice shares memory with this data set."""
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, inputs=self.inputs[rows], labels=self.labels[rows], weights=weights)

    def check_size(self, source: object, features: int, shape: object = None) -> None:
        """Refuse images that differ from the training images in size, or in their stated shape."""
        if self.inputs.shape[1] != features:
            ours, theirs = f"{self.inputs.shape[1]} values", f"{features}"
        elif shape and self.image_shape and shape != self.image_shape:
            ours, theirs = f"the shape {self.image_shape}", f"{shape}"
        else:
            return
        raise NnetError(f"{source}: each image has {ours}, but the training images have {theirs}")

    @cached_property
    def digest(self) -> str:
        """SHA-256 of everything that training can see."""
        layout = (self.inputs.shape, self.inputs.dtype.name, self.classes, self.image_shape)
        content = hashlib.sha256(repr(layout).encode())
        content.update(np.ascontiguousarray(self.inputs).data)
        for column in self.labels, self.weights:
            if column is not None:
                content.update(np.ascontiguousarray(column, dtype=np.float64).data)
        return content.hexdigest()
