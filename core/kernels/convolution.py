"""A convolution and its 2x2 max-pool, as the same three products that a dense layer uses.

Unfolding copies each patch of an image into a row of a matrix. Images are stored row by row with
channels last, so a patch is `kernel_size` runs of neighbouring values.
"""

from .layout import BLOCK, Layer, Scratch
from .matrices import Matrix, clear, columns_of, lines_in, matrix_at, row, rows_of, transpose
from .products import add_transposed_product, multiply
from .simd import (
    LANES,
    Pointer,
    copy_half_line,
    inlined,
    kernel,
    lane_numbers,
    load,
    splat,
    store,
    where,
)

WINDOW = 4
"""Patches in a pooling window."""


@kernel
def convolve(layer: Layer, first: int, last: int, scratch: Scratch) -> None:
    """outputs = pool(patches @ weights). Activations are monotonic, so they can come after."""
    for example in range(first, last):
        for start in range(0, _patch_count(layer), BLOCK):
            patches, sums = _block(layer, start, scratch)
            _unfold(layer, row(layer.inputs, example), start, patches)
            multiply(patches, layer.weights, sums, scratch)
            _pool(layer, example, start, sums)


@kernel
def convolve_backward(layer: Layer, first: int, last: int, scratch: Scratch) -> None:
    """input_deltas = fold(unpool(deltas) @ weights.T)"""
    weights = rows_of(layer.weights, 0, layer.weights.rows - 1)
    turned = matrix_at(scratch.turned, weights.columns, weights.rows)
    transpose(weights, turned, False)
    for example in range(first, last):
        clear(rows_of(layer.input_deltas, example, example + 1))
        for start in range(0, _patch_count(layer), BLOCK):
            patches, sums = _block(layer, start, scratch)
            _unpool(layer, example, start, sums)
            multiply(sums, turned, columns_of(patches, 0, weights.rows), scratch)
            _fold(layer, row(layer.input_deltas, example), start, patches)


@kernel
def add_filter_steps(
    layer: Layer, begin: int, end: int, top: int, steps: Matrix, scratch: Scratch
) -> None:
    """steps += patches.T @ unpool(deltas) over the batch, for the rows of weights from `top`.

    It is summed transposed, which makes the mostly zero deltas the left factor.
    """
    turned = matrix_at(scratch.turned, steps.columns, steps.rows)
    clear(Matrix(turned.data, LANES * lines_in(turned.rows), turned.columns, turned.stride))
    for example in range(begin, end):
        for start in range(0, _patch_count(layer), BLOCK):
            patches, sums = _block(layer, start, scratch)
            _unfold(layer, row(layer.inputs, example), start, patches)
            _unpool(layer, example, start, sums)
            share = columns_of(patches, top, top + steps.rows)
            add_transposed_product(sums, share, turned, scratch)
    transpose(turned, steps, True)


@inlined
def _patch_count(layer: Layer) -> int:
    return int(WINDOW * layer.outputs.columns // layer.weights.columns)


@inlined
def _block(layer: Layer, start: int, scratch: Scratch) -> tuple[Matrix, Matrix]:
    """Room for the patches from `start` on, and for their sums."""
    count = min(BLOCK, _patch_count(layer) - start)
    patches = matrix_at(scratch.patches, count, layer.weights.rows)
    return patches, matrix_at(scratch.sums, count, layer.weights.columns)


@kernel
def _unfold(layer: Layer, image: Pointer, start: int, patches: Matrix) -> None:
    """Each copy may run past its end, into values that a later copy writes."""
    side, pitch, corners = layer.kernel_size, layer.pitch, layer.corners + start
    run = (patches.columns - 1) // side
    for index in range(patches.rows):
        source, patch = image + corners[index], row(patches, index)
        if run <= LANES // 2:
            for y in range(side):
                copy_half_line(source + y * pitch, patch + y * run)
        else:
            for y in range(side):
                for x in range(0, run, LANES):
                    store(patch + y * run + x, load(source + y * pitch + x))
        patch[side * run] = 1


@kernel
def _fold(layer: Layer, image: Pointer, start: int, patches: Matrix) -> None:
    """Add each patch back onto the place that it was unfolded from."""
    side, pitch, corners = layer.kernel_size, layer.pitch, layer.corners + start
    run = (patches.columns - 1) // side
    for index in range(patches.rows):
        target, patch = image + corners[index], row(patches, index)
        for y in range(side):
            for x in range(0, run, LANES):
                values = where(lane_numbers() < run - x, load(patch + y * run + x), 0)
                store(target + y * pitch + x, load(target + y * pitch + x) + values)


@inlined
def _pool(layer: Layer, example: int, start: int, sums: Matrix) -> None:
    outputs, winners = row(layer.outputs, example), row(layer.winners, example)
    for window in range(0, sums.rows, WINDOW):
        cell = (start + window) // WINDOW * sums.columns
        for channel in range(0, sums.columns, LANES):
            best, winner = load(row(sums, window) + channel), splat(0)
            for corner in range(1, WINDOW):
                rival = load(row(sums, window + corner) + channel)
                best, winner = where(rival > best, rival, best), where(rival > best, corner, winner)
            store(outputs + cell + channel, best)
            store(winners + cell + channel, winner)


@kernel
def _unpool(layer: Layer, example: int, start: int, sums: Matrix) -> None:
    """Hand each delta to the patch that won its window, and zero to the other three."""
    deltas, winners = row(layer.deltas, example), row(layer.winners, example)
    for window in range(0, sums.rows, WINDOW):
        cell = (start + window) // WINDOW * sums.columns
        for channel in range(0, sums.columns, LANES):
            delta, winner = load(deltas + cell + channel), load(winners + cell + channel)
            for corner in range(WINDOW):
                store(row(sums, window + corner) + channel, where(winner != corner, 0, delta))
