"""A matrix product whose left factor is scattered through memory, as an image's patches are."""

from .dense_product import WIDE
from .matrices import Matrix, columns_of, row, rows_of
from .simd import LANES, Pointer, fma, inlined, kernel, load, registers, splat, store

TILE_ROWS, TILE_LINES = (9, 2) if WIDE else (5, 1)
"""These fit the registers, and waste little on the 9, 25 or 27 taps of a first layer."""
OVERREAD = 8
"""Zeros that must follow the offsets in `down`, since a last tile is computed whole."""


@kernel
def gathered_product(
    a: Pointer, down: Pointer, across: Pointer, b: Matrix, out: Matrix, add: bool
) -> None:
    """out = A @ b, or out += A @ b, where A[i, k] is a[down[i] + across[k]]."""
    for left in range(0, b.columns, TILE_LINES * LANES):
        panel, targets = columns_of(b, left, b.columns), columns_of(out, left, b.columns)
        for top in range(0, out.rows, TILE_ROWS):
            target = rows_of(targets, top, top + TILE_ROWS)
            if panel.columns > LANES:
                _tile(TILE_LINES, a, down + top, across, panel, target, add)
            else:
                _tile(1, a, down + top, across, panel, target, add)


@inlined
def _tile(
    lines: int, a: Pointer, down: Pointer, across: Pointer, b: Matrix, out: Matrix, add: bool
) -> None:
    sums = registers()
    for index in range(TILE_ROWS * lines):
        sums[index] = splat(0)
    for k in range(b.rows):
        for i in range(TILE_ROWS):
            factor = splat((a + down[i])[across[k]])
            for j in range(lines):
                sums[i * lines + j] = fma(factor, load(row(b, k) + j * LANES), sums[i * lines + j])
    for i in range(TILE_ROWS):
        if i < out.rows:
            for j in range(lines):
                place = row(out, i) + j * LANES
                store(place, sums[i * lines + j] + load(place) if add else sums[i * lines + j])
