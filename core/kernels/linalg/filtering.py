"""What the two routes to a convolution share: its description, and the 2x2 max-pool.

An image is stored row by row with channels last, and each is one row of a batch's matrix.
"""

from dataclasses import dataclass

from .matrices import Matrix, rows_of
from .memory import Grid, Indices
from .simd import Line, inlined, splat, where

WINDOW = 4
"""The sums in a pooling window, numbered row by row."""


@dataclass(eq=False, repr=False)
class Filtering:
    weights: Grid  # rows run over (filter row, filter column, input channel), then the biases
    gradients: Grid  # a matrix like the weights for each chunk of examples, one under another
    inputs: Grid
    outputs: Grid
    deltas: Grid
    input_deltas: Grid  # empty if no earlier layer learns
    winners: Grid  # like the outputs: which sum of its window each was. Empty in prediction.
    height: int  # of the input
    width: int
    channels: int
    side: int  # of a filter
    padding: int  # rows of zeros around the input, half of them above it; columns likewise
    pools: int  # 1 or 0
    output_height: int
    output_width: int
    corners: Indices  # where each patch starts in the padded input, those of a window together
    taps: Indices  # how far from its corner each value of a patch lies


@inlined
def filters_of(weights: Matrix) -> Matrix:
    """All but the biases."""
    return rows_of(weights, 0, weights.rows - 1)


@inlined
def chunk_gradient(layer: Filtering, chunk: int) -> Matrix:
    rows = layer.weights.rows
    return rows_of(layer.gradients, chunk * rows, (chunk + 1) * rows)


@inlined
def pool(first: Line, second: Line, third: Line, fourth: Line) -> tuple[Line, Line]:
    """The largest of a window's sums, and its number. Ties go to the earliest."""
    best, winner = _larger(first, splat(0), second, 1)
    best, winner = _larger(best, winner, third, 2)
    return _larger(best, winner, fourth, 3)


@inlined
def _larger(best: Line, winner: Line, rival: Line, number: int) -> tuple[Line, Line]:
    return where(rival > best, rival, best), where(rival > best, number, winner)


@inlined
def unpool(delta: Line, winner: Line, number: int) -> Line:
    """The delta of one sum of a window: all of it if that sum won, and otherwise 0."""
    return where(winner != number, 0, delta)
