"""Matrix products that skip the zeros of their left factor.

Most MNIST pixels, one-of-k inputs and gradients behind a max-pool are zero. The non-zero elements
are first listed as (offset of a row of b, factor), then each row of the result adds up its list.
"""

import numpy as np

from .matrices import Matrix, columns_of, lines_in, row, rows_of
from .memory import BLOCK, FEW_ROWS, LIST_ROOM, Scratch
from .simd import (
    LANES,
    REGISTER_LINES,
    Pointer,
    bits,
    fma,
    inlined,
    kernel,
    load,
    lowest_bit,
    registers,
    splat,
    store,
)

WORD = 64
PANEL_LINES, LAST_PANEL_LINES = (8, 8) if REGISTER_LINES >= 32 else (4, 7)


@inlined
def nonzero_bits(values: Pointer, count: int) -> int:
    """One bit for each of the first `count` values, 64 at most, that is not zero."""
    word = 0
    for start in range(0, WORD, LANES):
        if start < count:
            word |= bits(load(values + start) != 0) << start
    return word if count >= WORD else word & ((1 << count) - 1)


@kernel
def sparse_product(a: Matrix, b: Matrix, out: Matrix, scratch: Scratch) -> None:
    """out = a @ b"""
    # A block of b stays in the first-level cache, which pays once a few rows share it.
    depth = BLOCK if a.rows >= FEW_ROWS else BLOCK * BLOCK // FEW_ROWS
    for top in range(0, a.rows, BLOCK):
        for start in range(0, a.columns, depth):
            block = columns_of(rows_of(a, top, top + BLOCK), start, start + depth)
            _list_rows(block, b.stride, depth + 8, scratch)
            sources, target = rows_of(b, start, b.rows), rows_of(out, top, top + BLOCK)
            add_up_lists(sources, target, start > 0, depth + 8, scratch)


@kernel
def add_sparse_transposed_product(a: Matrix, b: Matrix, out: Matrix, scratch: Scratch) -> None:
    """out += a.T @ b"""
    for left in range(0, a.columns, BLOCK):
        for start in range(0, a.rows, BLOCK):
            block = columns_of(rows_of(a, start, start + BLOCK), left, left + BLOCK)
            _list_columns(block, b.stride, scratch)
            sources, target = rows_of(b, start, b.rows), rows_of(out, left, left + BLOCK)
            add_up_lists(sources, target, True, LIST_ROOM, scratch)


@kernel
def add_outer_product(a: Pointer, b: Pointer, out: Matrix) -> None:
    """out += the column a times the row b: one example needs no lists."""
    left = 0
    while left < out.columns:
        lines, target = lines_in(out.columns - left), columns_of(out, left, out.columns)
        if lines >= 8:
            left += _outer_panel(8, a, b + left, target)
        elif lines >= 4:
            left += _outer_panel(4, a, b + left, target)
        elif lines >= 2:
            left += _outer_panel(2, a, b + left, target)
        else:
            left += _outer_panel(1, a, b + left, target)


@inlined
def _outer_panel(lines: int, a: Pointer, b: Pointer, out: Matrix) -> int:
    held = registers()
    for j in range(lines):
        held[j] = load(b + j * LANES)
    for start in range(0, out.rows, WORD):
        word = nonzero_bits(a + start, out.rows - start)
        while word:
            index = start + lowest_bit(word)
            word &= word - 1
            factor, target = splat(a[index]), row(out, index)
            for j in range(lines):
                store(target + j * LANES, fma(factor, held[j], load(target + j * LANES)))
    return lines * LANES


@inlined
def _list_rows(a: Matrix, stride: int, room: int, scratch: Scratch) -> None:
    for index in range(a.rows):
        values, entries, count = row(a, index), scratch.entries + index * room, 0
        for start in range(0, a.columns, WORD):
            word = nonzero_bits(values + start, a.columns - start)
            while word:
                column = start + lowest_bit(word)
                word &= word - 1
                entries[count] = np.int32(column * stride), values[column]
                count += 1
        scratch.counts[index] = count


@inlined
def _list_columns(a: Matrix, stride: int, scratch: Scratch) -> None:
    counts, entries = scratch.counts, scratch.entries
    for column in range(a.columns):
        counts[column] = 0
    for index in range(a.rows):
        values = row(a, index)
        for start in range(0, a.columns, WORD):
            word = nonzero_bits(values + start, a.columns - start)
            while word:
                column = start + lowest_bit(word)
                word &= word - 1
                count = counts[column]
                entries[column * LIST_ROOM + count] = np.int32(index * stride), values[column]
                counts[column] = count + 1


@kernel
def add_up_lists(b: Matrix, out: Matrix, add: bool, room: int, scratch: Scratch) -> None:
    """Each row of `out` gets the sum of its list. The lists lie `room` entries apart."""
    left = 0
    while left < out.columns:
        remaining = lines_in(out.columns - left)
        lines = remaining if remaining <= LAST_PANEL_LINES else PANEL_LINES
        panel, target = b.data + left, columns_of(out, left, out.columns)
        # Each branch compiles to its own unrolled loops.
        if lines == 8:
            left += _panel(8, panel, target, add, room, scratch)
        elif lines == 7:
            left += _panel(7, panel, target, add, room, scratch)
        elif lines >= 4:
            left += _panel(4, panel, target, add, room, scratch)
        elif lines == 3:
            left += _panel(3, panel, target, add, room, scratch)
        elif lines == 2:
            left += _panel(2, panel, target, add, room, scratch)
        else:
            left += _panel(1, panel, target, add, room, scratch)


@inlined
def _panel(lines: int, b: Pointer, out: Matrix, add: bool, room: int, scratch: Scratch) -> int:
    sums = registers()
    counts, entries = scratch.counts, scratch.entries
    for index in range(out.rows):
        if add and counts[index] == 0:
            continue
        target = row(out, index)
        for j in range(lines):
            sums[j] = load(target + j * LANES) if add else splat(0)
        for entry in range(index * room, index * room + counts[index]):
            offset, factor = entries[entry]
            for j in range(lines):
                sums[j] = fma(factor, load(b + np.int64(offset) + j * LANES), sums[j])
        for j in range(lines):
            store(target + j * LANES, sums[j])
    return lines * LANES
