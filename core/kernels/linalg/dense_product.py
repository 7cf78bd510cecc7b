"""Matrix products that use every element, a tile of registers at a time."""

from .matrices import (
    SHUFFLE_ROUNDS,
    Matrix,
    add_neighbours,
    columns_of,
    lane_total,
    lines_in,
    row,
    rows_of,
)
from .simd import (
    LANES,
    REGISTER_LINES,
    Pointer,
    fma,
    inlined,
    kernel,
    load,
    registers,
    splat,
    store,
)

WIDE = REGISTER_LINES >= 32
PANEL_LINES = 4 if WIDE else 1
TILE_ROWS = (8, 8, 6, 6) if WIDE else (6, 1, 1, 1)
"""The tallest tile that fits the registers, for panels of one to four lines."""
DEPTH = 144 if WIDE else 264
"""Rows of b used at once: few enough that a panel of them stays in the first-level cache."""
HEIGHT = 144
"""Rows of A used at once: few enough that they stay in the second-level cache."""


@kernel
def dense_product(a: Pointer, down: int, across: int, b: Matrix, out: Matrix, add: bool) -> None:
    """out = A @ b, or out += A @ b, where A[i, k] is a[i * down + k * across]."""
    depth = DEPTH if across == 1 else DEPTH // 2  # A transposed A takes a cache line for each k.
    for start in range(0, b.rows, depth):
        for top in range(0, out.rows, HEIGHT):
            factors, sources = a + top * down + start * across, rows_of(b, start, start + depth)
            target = rows_of(out, top, top + HEIGHT)
            _block(factors, down, across, sources, target, add or start > 0)


@inlined
def _block(a: Pointer, down: int, across: int, b: Matrix, out: Matrix, add: bool) -> None:
    left = 0
    while left < b.columns:
        lines = min(PANEL_LINES if out.rows > 1 else 4, lines_in(b.columns - left))
        panel, target = columns_of(b, left, b.columns), columns_of(out, left, b.columns)
        # Each branch compiles to its own unrolled loops.
        if lines == 1:
            _strip(TILE_ROWS[0], 1, a, down, across, panel, target, add)
        elif lines == 2:
            _strip(TILE_ROWS[1], 2, a, down, across, panel, target, add)
        elif lines == 3:
            _strip(TILE_ROWS[2], 3, a, down, across, panel, target, add)
        else:
            _strip(TILE_ROWS[3], 4, a, down, across, panel, target, add)
        left += lines * LANES


@inlined
def _strip(
    height: int, lines: int, a: Pointer, down: int, across: int, b: Matrix, out: Matrix, add: bool
) -> None:
    """One panel of the product, in tiles of `height` rows and then smaller ones."""
    top = 0
    while top < out.rows:
        factors, remaining = a + top * down, out.rows - top
        target = Matrix(row(out, top), 0, 0, out.stride)
        if height == 1 or (remaining >= height and remaining != height + 2):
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


@inlined
def dot_vector(a: Matrix, vector: Pointer, out: Matrix) -> None:
    """out = a @ vector. Both factors are padded with zeros."""
    for index in range(a.rows):
        sums = splat(0)
        for left in range(0, a.columns, LANES):
            sums = fma(load(row(a, index) + left), load(vector + left), sums)
        store(row(out, index), lane_total(sums))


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
            # Adding neighbouring blocks, again and again, leaves each line's total in its own lane.
            for step in range(SHUFFLE_ROUNDS):
                size = LANES // 2 >> step
                for lane in range(LANES // 2):
                    if lane < size:
                        sums[lane] = add_neighbours(sums[lane], sums[lane + size], size)
            store(row(out, example) + top, sums[0])
