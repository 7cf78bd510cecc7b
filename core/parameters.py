"""Where a network's matrices lie in one flat array, padded as the kernels need them."""

import numpy as np
from numpy.typing import DTypeLike

from .dataset import Floats
from .kernels.layers.base import Shape
from .kernels.linalg.memory import aligned_zeros, lanes_of, row_stride


def zero_parameters(shapes: list[Shape], dtype: DTypeLike) -> Floats:
    padded = (_padded(shape, dtype) for shape in shapes)
    return aligned_zeros(sum(rows * stride for rows, stride in padded), dtype)


def matrices_in(parameters: Floats, shapes: list[Shape]) -> list[Floats]:
    matrices, start = [], 0
    for shape in shapes:
        rows, stride = _padded(shape, parameters.dtype)
        padded = np.reshape(parameters[start : start + rows * stride], (rows, stride))
        matrices.append(padded[: shape.rows, : shape.columns])
        start += rows * stride
    return matrices


def _padded(shape: Shape, dtype: DTypeLike) -> tuple[int, int]:
    """Whole lines of rows, since they get transposed."""
    lanes = lanes_of(dtype)
    return -(-shape.rows // lanes) * lanes, 1 if shape.packed else row_stride(shape.columns, dtype)
