"""Sums over a batch that come out the same on any number of threads.

Threads share a batch of images in chunks of `step.grain` examples. Each chunk gets a sum of its
own, and these are always added in order.
"""

from ...dataset import Floats
from ..linalg.matrices import Matrix, clear, row, rows_of, store_first
from ..linalg.memory import BLOCK, padded_matrix
from ..linalg.simd import LANES, Line, inlined, kernel, load, splat, store
from ..optimisers import Parameter, descend, gradient_room
from ..step import Step, share_of_rows
from .base import Layer, Memory

MAX_CHUNKS = 16
USES_PER_CHUNK = 700
"""A chunk that uses each weight this often spends under 3% of its time on its own sums."""


def choose_grain(layers: tuple[Layer, ...], batch_size: int) -> int:
    """The examples in a chunk. Chunks come in powers of two, as cores mostly do."""
    summed = [layer for layer in layers if layer.for_images]
    weights = sum(shape.rows * shape.columns for layer in summed for shape in layer.shapes)
    if not weights:
        return 1
    worthwhile = (
        batch_size * sum(one.multiplications for one in summed) // USES_PER_CHUNK // weights
    )
    chunks = min(1 << max(worthwhile, 2).bit_length() - 1, MAX_CHUNKS)
    return -(-batch_size // chunks)


def chunk_sums(like: Floats, memory: Memory) -> Floats | None:
    """A matrix of this shape for each chunk, one under another. Prediction needs none."""
    chunks = -(-memory.batch_size // memory.grain)
    return padded_matrix(chunks * len(like), like.shape[1], memory.dtype) if memory.recipe else None


@inlined
def own_pair(sums: Matrix, example: int, step: Step) -> Matrix:
    """Where each chunk has two rows, those of an example's chunk. Its first example clears them."""
    top = 2 * (example // step.grain)
    if example % step.grain == 0:
        clear(rows_of(sums, top, top + 2))
    return rows_of(sums, top, top + 2)


@inlined
def add_to_pair(pair: Matrix, column: int, first: Line, second: Line) -> None:
    upper, lower = row(pair, 0) + column, row(pair, 1) + column
    store_first(upper, load(upper) + first, pair.columns - column)
    store_first(lower, load(lower) + second, pair.columns - column)


@inlined
def total(sums: Matrix, rows: int, index: int, column: int, step: Step) -> Line:
    """A line of the sum of the batch's matrices, each of which has `rows` rows."""
    result, place = splat(0), row(sums, index) + column
    for _ in range(0, step.end, step.grain):
        result, place = result + load(place), place + rows * sums.stride
    return result


@kernel
def descend_by_chunks(parameter: Parameter, gradients: Matrix, step: Step) -> None:
    """Hand this thread's rows of the whole gradient to the optimiser."""
    rows = parameter.values.rows
    start, stop = share_of_rows(rows, step)
    for top in range(start, stop, BLOCK):
        gradient = gradient_room(parameter, top, min(top + BLOCK, stop), step)
        for index in range(gradient.rows):
            for column in range(0, gradient.columns, LANES):
                place = row(gradient, index) + column
                store(place, load(place) + total(gradients, rows, top + index, column, step))
        descend(parameter, top, gradient, step)
