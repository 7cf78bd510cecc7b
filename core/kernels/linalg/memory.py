"""Memory as the kernels need it: rows that start on cache lines and are padded to whole ones."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import DTypeLike

from ...dataset import Floats

LINE_BYTES = 64

BLOCK = 128
"""The most rows that a kernel lists, unfolds or transposes at once. It bounds scratch memory."""

FEW_ROWS = 4
"""With fewer examples than this, a weight is used too seldom to repay any preparation."""

LIST_ROOM = BLOCK + 8
"""Entries between one list and the next. A power of two would crowd a few cache sets."""

SLACK = 3 * LINE_BYTES // 4
"""Values that padding can add to a row or a column of scratch memory."""

# Fields of a structure. Python holds NumPy arrays; a kernel sees a pointer, or a matrices.Matrix.
Reals = Annotated[Any, "reals"]
Doubles = Annotated[Any, "doubles"]
Indices = Annotated[Any, "indices"]
Entries = Annotated[Any, "entries"]
Grid = Annotated[Any, "matrix"]


@dataclass(eq=False, repr=False)
class Scratch:
    """Memory that belongs to one thread."""

    counts: Indices  # the length of each list in `entries`
    entries: Entries  # lists of (offset, value) for the non-zero elements of a matrix
    turned: Reals  # transposed weights, inputs or gradient


def address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def lanes_of(dtype: DTypeLike) -> int:
    return LINE_BYTES // np.dtype(dtype).itemsize


def aligned_zeros(size: int, dtype: DTypeLike) -> Floats:
    """A flat array that starts on a cache line, and shares none with another array."""
    memory = np.zeros(size + 2 * lanes_of(dtype), dtype)
    start = -address(memory) % LINE_BYTES // memory.itemsize
    return memory[start : start + size]


def row_stride(columns: int, dtype: DTypeLike) -> int:
    """Room for a row: whole lines, and an odd number of them, which spreads over cache sets."""
    lanes = lanes_of(dtype)
    lines = -(-columns // lanes)
    return lanes * (lines | 1 if lines > 2 else lines)


def padded_matrix(rows: int, columns: int, dtype: DTypeLike) -> Floats:
    """Zeros whose rows start on cache lines, each with a spare line that kernels may run into."""
    stride = row_stride(columns + lanes_of(dtype), dtype)
    return aligned_zeros(rows * stride, dtype).reshape(rows, stride)[:, :columns]


def room_for(rows: int, columns: int) -> int:
    """The values that a matrix in scratch memory can take up, padding included."""
    return (rows + SLACK) * (columns + SLACK)
