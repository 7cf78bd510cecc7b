"""IDX, the format of the MNIST files: a type, big-endian sizes, then the values in row order."""

import math
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..limits import check_size
from .messages import fault

TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
MOST_DIMENSIONS = 4


def is_idx(start: bytes) -> bool:
    return start.startswith(b"\0\0")


def read_idx(source: str, start: bytes, rest: Iterator[bytes]) -> NDArray[Any]:
    """The array in a file whose first chunk is `start`."""
    if len(start) < 4 or start[2] not in TYPES or not 1 <= start[3] <= MOST_DIMENSIONS:
        raise fault(source, f"the first bytes, {start[:4].hex(' ')}, are not an IDX header")
    dtype, offset = np.dtype(TYPES[start[2]]), 4 + 4 * start[3]
    if len(start) < offset:
        raise fault(source, "the file is cut off inside its IDX header")
    shape = struct.unpack(f">{start[3]}I", start[4:offset])
    stated = f"the {' x '.join(map(str, shape))} values that its header states"
    if 0 in shape:
        raise fault(source, f"the file is empty, with {stated}")
    check_size(source, shape[0], math.prod(shape[1:]), "inputs")
    size = math.prod(shape) * dtype.itemsize
    content = bytearray(start[offset:])
    while len(content) <= size and (chunk := next(rest, None)):
        content += chunk
    if len(content) != size:
        relation = "is cut off before the end of" if len(content) < size else "holds more than"
        raise fault(source, f"the file {relation} {stated}")
    values = np.frombuffer(content, dtype).reshape(shape)
    if dtype.kind == "f" and not (np.abs(values) <= np.finfo(np.float32).max).all():
        raise fault(source, "it holds a value that is NaN, infinite or too large for float32")
    return values
