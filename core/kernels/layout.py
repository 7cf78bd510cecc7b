"""The structures that Python fills in and the kernels read. Kernels allocate nothing."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any

import numpy as np
from numpy.typing import DTypeLike

from ..dataset import Floats

LINE_BYTES = 64
"""Kernels work on one cache line of numbers at a time, so rows are padded to whole lines."""

BLOCK = 128
"""The most rows that a kernel lists, unfolds or transposes at once. It bounds scratch memory."""

FEW_ROWS = 4
"""With fewer examples than this, a weight is used too seldom to repay any preparation."""

LIST_ROOM = BLOCK + 8
"""Entries between one list and the next. A power of two would crowd a few cache sets."""

# Python holds these as NumPy arrays. A kernel sees a pointer, or a matrices.Matrix.
Reals = Annotated[Any, "reals"]
Doubles = Annotated[Any, "doubles"]
Indices = Annotated[Any, "indices"]
Entries = Annotated[Any, "entries"]
Grid = Annotated[Any, "matrix"]


class Activation(IntEnum):
    IDENTITY = 0  # output layers only, which then skip `activate` and `slope`
    SIGMOID = 1
    TANH = 2
    RELU = 3


@dataclass(slots=True)
class Layer:
    """One layer's weights and its share of a batch.

    Every row of `inputs` ends in a constant 1, so the biases are just the last row of `weights`.
    Zeros follow it to the end of the line, which the weights of a lone unit rely on.
    A layer's `outputs` and `deltas` are the next layer's `inputs` and `input_deltas`.
    """

    weights: Grid  # (fan-in + 1, units or channels)
    velocity: Grid  # like weights; empty when steps go straight into the weights
    inputs: Grid  # (batch, inputs + 1)
    outputs: Grid  # (batch, outputs)
    deltas: Grid  # like outputs: -rate / batch size times the gradient of the loss
    input_deltas: Grid  # empty in the first layer
    activation: int
    dropout: float
    overlaps: Grid = None  # inputs @ inputs.T, in a layer that defers its updates
    kernel_size: int = 0  # 0 in a dense layer, which has no use for the rest
    pitch: int = 0  # values in one row of the input image
    corners: Indices = None  # where each patch starts, the four of a pooling window together
    winners: Grid = None  # like outputs: which of the four patches gave the maximum


@dataclass(slots=True)
class Distortion:
    """Random warps of the input images. A pixel's source is rows @ coefficients @ columns."""

    affine: float = 0.0
    elastic: float = 0.0
    channels: int = 0  # 0 turns distortion off
    rows: Grid = None  # (height, basis functions): a constant, a ramp, then smooth bumps
    columns: Grid = None  # (basis functions, width * channels)
    channel_numbers: Reals = None  # the channel of each value in a row of the image


@dataclass(slots=True)
class Scratch:
    """Memory that belongs to one thread."""

    counts: Indices  # the length of each list in `entries`
    entries: Entries  # lists of (offset, value) for the non-zero elements of a matrix
    turned: Reals = None  # transposed weights, inputs or gradient
    patches: Reals = None  # a block of a convolution's unfolded input
    sums: Reals = None  # the same block's outputs, before pooling
    canvas: Reals = None  # a bordered image, and the fields that distort it


@dataclass(slots=True)
class Job:
    """One call's work: to train for some epochs, or with no epochs to predict."""

    layers: list[Layer]
    scratch: list[Scratch]  # one for each thread
    examples: Grid  # (rows, features), not padded
    batch_size: int
    distortion: Distortion
    probabilities: Grid = None  # predictions: (rows, classes), not padded
    orders: Indices = None  # (epochs, epoch_size): the rows to visit
    labels: Indices = None  # like orders: those rows' classes
    epoch_size: int = 0
    seen: int = 0  # examples trained on by earlier calls
    epochs: int = 0  # epochs to do in this call
    cycle_epochs: int = 0  # the length of the one-cycle schedule; 0 for a constant rate
    rate: float = 0.0
    momentum: float = 0.0
    weight_decay: float = 0.0
    seed: int = 0
    group_scores: Doubles = None  # (group, 3): the two parts of each loss, and 1 if it was right
    epoch_scores: Doubles = None  # (epochs, 2): summed loss, and right answers
    unusable: Indices = None  # set to 1 if an example holds NaN or infinity
    arrivals: Indices = None  # the counter of the threads' barrier


def address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def aligned_zeros(size: int, dtype: DTypeLike) -> Floats:
    """A flat array that starts on a cache line."""
    itemsize = np.dtype(dtype).itemsize
    memory = np.zeros(size + LINE_BYTES // itemsize, dtype)
    start = -address(memory) % LINE_BYTES // itemsize
    return memory[start : start + size]


def row_stride(columns: int, dtype: DTypeLike) -> int:
    """Room for a row: whole lines, and an odd number of them, which spreads over cache sets."""
    lanes = LINE_BYTES // np.dtype(dtype).itemsize
    lines = -(-columns // lanes)
    return lanes * (lines | 1 if lines > 2 else lines)


def padded_matrix(rows: int, columns: int, dtype: DTypeLike) -> Floats:
    """Zeros whose rows start on cache lines, each with a spare line that kernels may run into."""
    stride = row_stride(columns + LINE_BYTES // np.dtype(dtype).itemsize, dtype)
    return aligned_zeros(rows * stride, dtype).reshape(rows, stride)[:, :columns]


class Packed:
    """Structures laid out in memory as the kernels expect: every field in 8-byte words."""

    def __init__(self, structures: list[Any]) -> None:
        self._alive: list[Any] = [structures]  # What the words point to must outlive them.
        words = [word for structure in structures for word in self._words(structure)]
        formats = "".join(["d" if type(word) is float else "q" for word in words])
        self._memory = np.frombuffer(struct.pack(formats, *words), np.int64)
        self.address = address(self._memory)

    def _words(self, structure: Any) -> list[int | float]:
        words: list[int | float] = []
        for name, kind in structure.__annotations__.items():
            value = getattr(structure, name)
            if kind is int or kind is float:
                words.append(kind(value))
            elif value is None:
                words += [0] * (4 if kind is Grid else 1)
            elif kind is Grid:
                words += [address(value), *value.shape, value.strides[0] // value.itemsize]
            elif isinstance(value, np.ndarray):
                words.append(address(value))
            elif isinstance(value, list):
                self._alive.append(Packed(value))
                words += [self._alive[-1].address, len(value)]
            else:
                words += self._words(value)
        return words
