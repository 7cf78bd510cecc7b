"""Views of padded, row-major memory, and ways to move it about."""

from typing import NamedTuple

from .simd import (
    LANES,
    Line,
    Pointer,
    bits,
    inlined,
    interleave,
    kernel,
    lane_numbers,
    load,
    registers,
    store,
    where,
)

SHUFFLE_ROUNDS = LANES.bit_length() - 1


class Matrix(NamedTuple):
    data: Pointer
    rows: int
    columns: int
    stride: int


@inlined
def row(matrix: Matrix, index: int) -> Pointer:
    return matrix.data + index * matrix.stride


@inlined
def rows_of(matrix: Matrix, start: int, stop: int) -> Matrix:
    """matrix[start:stop]"""
    count = min(stop, matrix.rows) - start
    return Matrix(row(matrix, start), count, matrix.columns, matrix.stride)


@inlined
def columns_of(matrix: Matrix, start: int, stop: int) -> Matrix:
    """matrix[:, start:stop], where `start` is a whole number of lines."""
    count = min(stop, matrix.columns) - start
    return Matrix(matrix.data + start, matrix.rows, count, matrix.stride)


@inlined
def is_vector(matrix: Matrix) -> bool:
    """A lone unit's weights are one column, packed tight so that they fill whole lines."""
    return matrix.stride == 1


@inlined
def as_row(vector: Matrix) -> Matrix:
    """vector.T"""
    return Matrix(vector.data, 1, vector.rows, 0)


@inlined
def lines_in(count: int) -> int:
    return (count + LANES - 1) >> SHUFFLE_ROUNDS


@inlined
def matrix_at(data: Pointer, rows: int, columns: int) -> Matrix:
    """A padded matrix in scratch memory. Its rows take up to one line more than they need."""
    return Matrix(data, rows, columns, LANES * (lines_in(columns) | 1))


@inlined
def copy(source: Pointer, target: Pointer, count: int) -> bool:
    """Copy exactly `count` values, touching nothing beyond them. Return whether all are finite."""
    unusable = 0  # Only NaN and infinity give anything but 0 when multiplied by 0.
    if count < LANES:
        for index in range(count):
            target[index] = source[index]
            unusable |= source[index] * 0 != 0
    else:
        for start in range(0, count, LANES):
            place = min(start, count - LANES)
            values = load(source + place)
            store(target + place, values)
            unusable |= bits(values * 0 != 0)
    return not unusable


@kernel
def clear(matrix: Matrix) -> None:
    for index in range(matrix.rows):
        for start in range(0, matrix.columns, LANES):
            store(row(matrix, index) + start, 0)


@inlined
def store_first(place: Pointer, values: Line, count: int) -> None:
    """Store the first `count` lanes, and keep what lies beyond them."""
    if count < LANES:
        values = where(lane_numbers() < count, values, load(place))
    store(place, values)


@inlined
def clamp(values: Line, low: float, high: float) -> Line:
    """Within `low` to `high`, even for NaN, so that the result is fit to become an address."""
    return where(values > low, where(values < high, values, high), low)


@inlined
def lane_total(values: Line) -> Line:
    """The sum of the lanes, in every lane."""
    for step in range(SHUFFLE_ROUNDS):
        values = add_neighbours(values, values, LANES // 2 >> step)
    return values


@inlined
def add_neighbours(x: Line, y: Line, size: int) -> Line:
    """The sums of pairs of blocks of `size` lanes, from x and from y in turn."""
    return interleave(x, y, size, 0) + interleave(x, y, size, 1)


@kernel
def transpose(source: Matrix, target: Matrix, add: bool) -> None:
    """target = source.T, or target += source.T. The source is padded to whole lines of rows.

    Swapping a square's off-diagonal quarters, then those of each quarter and so on, transposes it.
    """
    square = registers()
    for top in range(0, source.rows, LANES):
        for left in range(0, source.columns, LANES):
            for index in range(LANES):
                square[index] = load(row(source, top + index) + left)
            for step in range(SHUFFLE_ROUNDS):
                size = LANES // 2 >> step
                for index in range(LANES):
                    if not index & size:
                        upper, lower = square[index], square[index + size]
                        square[index] = interleave(upper, lower, size, 0)
                        square[index + size] = interleave(upper, lower, size, 1)
            for index in range(LANES):
                if left + index < source.columns:
                    place = row(target, left + index) + top
                    store(place, square[index] + load(place) if add else square[index])
