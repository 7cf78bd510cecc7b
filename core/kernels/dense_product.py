"""Matrix products that use every element, a tile of registers at a time."""

from .matrices import SHUFFLE_ROUNDS, Matrix, lines_in, row
from .simd import (
    LANES,
    REGISTER_LINES,
    Pointer,
    evens,
    fma,
    inlined,
    kernel,
    load,
    odds,
    registers,
    splat,
    store,
)

PANEL_LINES = 4 if REGISTER_LINES >= 32 else 1
NARROW_TILE_ROWS = 8 if REGISTER_LINES >= 32 else 6
WIDE_TILE_ROWS = 6
DEPTH = 144 if REGISTER_LINES >= 32 else 288
"""Rows of b used at once: few enough that a panel of them stays in the first-level cache."""


@kernel
def dense_product(a: Pointer, down: int, across: int, b: Matrix, out: Matrix, add: bool) -> None:
    """out = A @ b, or out += A @ b, where A[i, k] is a[i * down + k * across]."""
    for start in range(0, b.rows, DEPTH):
        for left in range(0, b.columns, PANEL_LINES * LANES):
            lines = min(PANEL_LINES, lines_in(b.columns - left))
            panel = Matrix(row(b, start) + left, min(DEPTH, b.rows - start), 0, b.stride)
            target = Matrix(out.data + left, out.rows, 0, out.stride)
            factors, keep = a + start * across, add or start > 0
            # Each branch compiles to its own unrolled loops.
            if lines == 1:
                _strip(NARROW_TILE_ROWS, 1, factors, down, across, panel, target, keep)
            elif lines == 2:
                _strip(NARROW_TILE_ROWS, 2, factors, down, across, panel, target, keep)
            elif lines == 3:
                _strip(WIDE_TILE_ROWS, 3, factors, down, across, panel, target, keep)
            else:
                _strip(WIDE_TILE_ROWS, 4, factors, down, across, panel, target, keep)


@inlined
def _strip(
    height: int, lines: int, a: Pointer, down: int, across: int, b: Matrix, out: Matrix, add: bool
) -> None:
    """One panel of the product, in tiles of `height` rows and then smaller ones."""
    top = 0
    while top < out.rows:
        factors, remaining = a + top * down, out.rows - top
        target = Matrix(row(out, top), 0, 0, out.stride)
        if remaining >= height and remaining != height + 2:
            top += _tile(height, lines, factors, down, across, b, target, add)
        elif remaining >= 4:
            top += _tile(4, lines, factors, down, across, b, target, add)
        elif remaining >= 2:
            top += _tile(2, lines, factors, down, across, b, target, add)
        else:
            top += _tile(1, lines, factors, down, across, b, target, add)


@inlined
def _tile(
    height: int, lines: int, a: Pointer, down: int, across: int, b: Matrix, out: Matrix, add: bool
) -> int:
    sums = registers()
    for i in range(height):
        for j in range(lines):
            sums[i * lines + j] = load(row(out, i) + j * LANES) if add else splat(0)
    for k in range(b.rows):
        for i in range(height):
            factor = splat(a[i * down + k * across])
            for j in range(lines):
                sums[i * lines + j] = fma(factor, load(row(b, k) + j * LANES), sums[i * lines + j])
    for i in range(height):
        for j in range(lines):
            store(row(out, i) + j * LANES, sums[i * lines + j])
    return height


@kernel
def dot_rows(a: Matrix, b: Matrix, out: Matrix) -> None:
    """out = a @ b.T with no transposing, for an `a` of few rows. b is padded to lines of rows."""
    sums = registers()
    for top in range(0, b.rows, LANES):
        for example in range(a.rows):
            for lane in range(LANES):
                sums[lane] = splat(0)
            for left in range(0, a.columns, LANES):
                factors = load(row(a, example) + left)
                for lane in range(LANES):
                    sums[lane] = fma(factors, load(row(b, top + lane) + left), sums[lane])
            # Adding neighbouring lanes, again and again, leaves each line's total in its own lane.
            for _ in range(SHUFFLE_ROUNDS):
                for pair in range(LANES // 2):
                    first, second = sums[2 * pair], sums[2 * pair + 1]
                    sums[pair] = evens(first, second) + odds(first, second)
            store(row(out, example) + top, sums[0])
