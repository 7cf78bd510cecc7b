"""Values in Winograd's basis, and moving filters into it and their gradient out of it."""

from typing import NamedTuple

from .matrices import Matrix, row
from .simd import LANES, Pointer, inlined, kernel, load, registers, store
from .winograd_transforms import SIDE, both_ways, from_filter, to_filter

POINTS = SIDE * SIDE


class Stack(NamedTuple):
    """A matrix for each of the 36 points. A line between them spreads them over cache sets."""

    data: Pointer
    rows: int
    columns: int


@inlined
def plane(stack: Stack, point: int) -> Matrix:
    start = point * (stack.rows * stack.columns + LANES)
    return Matrix(stack.data + start, stack.rows, stack.columns, stack.columns)


@inlined
def put(square: Pointer, stack: Stack, index: int, channel: int) -> None:
    for point in range(POINTS):
        store(row(plane(stack, point), index) + channel, square[point])


@inlined
def get(square: Pointer, stack: Stack, index: int, channel: int) -> None:
    for point in range(POINTS):
        square[point] = load(row(plane(stack, point), index) + channel)


@kernel
def read_filters(weights: Matrix, tap_step: int, stack: Stack) -> None:
    """The weights of each of the 9 taps are a matrix, `tap_step` values after the last one."""
    square = registers()
    for index in range(stack.rows):
        for channel in range(0, stack.columns, LANES):
            for tap in range(9):
                place = row(weights, index) + (tap * tap_step + channel)
                square[tap // 3 * SIDE + tap % 3] = load(place)
            both_ways(from_filter, square, 3, SIDE)
            put(square, stack, index, channel)


@kernel
def write_gradient(stack: Stack, gradient: Matrix) -> None:
    square = registers()
    for index in range(stack.rows):
        for channel in range(0, stack.columns, LANES):
            get(square, stack, index, channel)
            both_ways(to_filter, square, SIDE, 3)
            for tap in range(9):
                place = row(gradient, tap * stack.rows + index) + channel
                store(place, square[tap // 3 * SIDE + tap % 3])
