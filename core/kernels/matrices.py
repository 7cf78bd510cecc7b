"""Views of padded, row-major memory, and ways to move it about."""

from typing import NamedTuple

from .simd import LANES, Pointer, evens, inlined, kernel, load, odds, registers, store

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
def lines_in(count: int) -> int:
    return (count + LANES - 1) >> SHUFFLE_ROUNDS


@inlined
def matrix_at(data: Pointer, rows: int, columns: int) -> Matrix:
    """A padded matrix in scratch memory. Its rows take up to one line more than they need."""
    return Matrix(data, rows, columns, LANES * (lines_in(columns) | 1))


@inlined
def copy(source: Pointer, target: Pointer, count: int) -> None:
    """Copy exactly `count` values, touching nothing beyond them."""
    if count < LANES:
        for index in range(count):
            target[index] = source[index]
    else:
        for start in range(0, count - LANES, LANES):
            store(target + start, load(source + start))
        store(target + (count - LANES), load(source + (count - LANES)))


@kernel
def clear(matrix: Matrix) -> None:
    for index in range(matrix.rows):
        for start in range(0, matrix.columns, LANES):
            store(row(matrix, index) + start, 0)


@kernel
def transpose(source: Matrix, target: Matrix, add: bool) -> None:
    """target = source.T, or target += source.T. The source is padded to whole lines of rows.

    Dealing the lines of a square into even and odd lanes, log2(LANES) times, transposes it.
    """
    square, dealt = registers(), registers()
    for top in range(0, source.rows, LANES):
        for left in range(0, source.columns, LANES):
            for index in range(LANES):
                square[index] = load(row(source, top + index) + left)
            for _ in range(SHUFFLE_ROUNDS):
                for pair in range(LANES // 2):
                    dealt[pair] = evens(square[2 * pair], square[2 * pair + 1])
                    dealt[pair + LANES // 2] = odds(square[2 * pair], square[2 * pair + 1])
                for index in range(LANES):
                    square[index] = dealt[index]
            for index in range(LANES):
                if left + index < source.columns:
                    place = row(target, left + index) + top
                    store(place, square[index] + load(place) if add else square[index])
