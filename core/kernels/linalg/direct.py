"""Convolution by its definition, for filters of any size and any number of channels.

Each patch of the image is a row of a matrix, which makes the convolution a matrix product. That
matrix is never built: its element (i, k) is read from the image, at corners[i] + taps[k].
"""

from .filtering import WINDOW, Filtering, chunk_gradient, filters_of, pool, unpool
from .gathered_product import gathered_product
from .matrices import (
    Matrix,
    clear,
    copy,
    lines_in,
    matrix_at,
    row,
    store_first,
    transpose,
)
from .memory import Scratch, room_for
from .products import multiply
from .simd import LANES, Pointer, inlined, kernel, lane_numbers, load, store, where

PATCHES = 180
"""Done at once: whole windows and whole tiles, whose sums stay in the first-level cache."""


def room_needed(canvas: int, fan_in: int, filters: int) -> int:
    """Scratch memory, for an input of `canvas` values with its padding."""
    return 2 * canvas + room_for(filters + PATCHES, fan_in) + room_for(PATCHES, filters)


@kernel
def forward(layer: Filtering, first: int, last: int, room: Pointer) -> None:
    """outputs = pool(patches @ filters) + biases"""
    filters, canvas = filters_of(layer.weights), _blank_canvas(layer, room)
    for example in range(first, last):
        _copy_rows(_image(layer, layer.inputs, example), _middle(layer, canvas))
        for start in range(0, _patch_count(layer), PATCHES):
            sums = _sums_at(layer, start, _after(canvas))
            gathered_product(canvas.data, layer.corners + start, layer.taps, filters, sums, False)
            _write_outputs(layer, example, start, sums)


@kernel
def backward(layer: Filtering, first: int, last: int, grain: int, scratch: Scratch) -> None:
    """Each chunk's gradient = patches.T @ deltas, and the patches' deltas = deltas @ filters.T"""
    filters, canvas = filters_of(layer.weights), _blank_canvas(layer, scratch.turned)
    turned = matrix_at(_after(canvas), filters.columns, filters.rows)
    transpose(filters, turned, False)
    for example in range(first, last):
        gradient = chunk_gradient(layer, example // grain)
        if example % grain == 0:
            clear(gradient)
        _copy_rows(_image(layer, layer.inputs, example), _middle(layer, canvas))
        returned = _blank_canvas(layer, _after(turned)) if layer.input_deltas.rows else canvas
        for start in range(0, _patch_count(layer), PATCHES):
            deltas, corners = _sums_at(layer, start, _after(returned)), layer.corners + start
            _read_deltas(layer, example, start, deltas, row(gradient, filters.rows))
            gathered_product(canvas.data, layer.taps, corners, deltas, filters_of(gradient), True)
            if layer.input_deltas.rows:
                patches = matrix_at(_after(deltas), deltas.rows, filters.rows)
                multiply(deltas, turned, patches, scratch)  # It skips the zeros that pools leave.
                _add_patches(patches, layer.side, corners, returned)
        if layer.input_deltas.rows:
            _copy_rows(_middle(layer, returned), _image(layer, layer.input_deltas, example))


@inlined
def _write_outputs(layer: Filtering, example: int, start: int, sums: Matrix) -> None:
    window, filters = _window(layer), sums.columns
    outputs, winners = row(layer.outputs, example), row(layer.winners, example)
    for channel in range(0, filters, LANES):
        cell, lanes = start // window * filters + channel, filters - channel
        biases = load(row(layer.weights, layer.weights.rows - 1) + channel)
        for patch in range(0, sums.rows, window):
            place, step = row(sums, patch) + channel, sums.stride
            best = load(place)
            if layer.pools:
                second, third = load(place + step), load(place + 2 * step)
                best, winner = pool(best, second, third, load(place + 3 * step))
                if layer.winners.rows:
                    store_first(winners + cell, winner, lanes)
            store_first(outputs + cell, best + biases, lanes)
            cell += filters


@inlined
def _read_deltas(layer: Filtering, example: int, start: int, out: Matrix, totals: Pointer) -> None:
    """The deltas of the patches' sums. Their totals, the biases' gradient, are added to."""
    window, filters = _window(layer), out.columns
    deltas, winners = row(layer.deltas, example), row(layer.winners, example)
    for channel in range(0, filters, LANES):
        cell, total = start // window * filters + channel, load(totals + channel)
        for patch in range(0, out.rows, window):
            delta = where(lane_numbers() < filters - channel, load(deltas + cell), 0)
            if layer.pools:
                winner = load(winners + cell)
                for number in range(WINDOW):
                    store(row(out, patch + number) + channel, unpool(delta, winner, number))
            else:
                store(row(out, patch) + channel, delta)
            cell, total = cell + filters, total + delta
        store(totals + channel, total)


@inlined
def _add_patches(patches: Matrix, side: int, corners: Pointer, canvas: Matrix) -> None:
    """Add each patch to its place. It is `side` runs of neighbouring values."""
    run = patches.columns // side
    for index in range(patches.rows):
        for y in range(side):
            source, target = row(patches, index) + y * run, row(canvas, y) + corners[index]
            for x in range(0, run, LANES):
                store_first(target + x, load(target + x) + load(source + x), run - x)


@inlined
def _window(layer: Filtering) -> int:
    return WINDOW if layer.pools else 1


@inlined
def _patch_count(layer: Filtering) -> int:
    return layer.output_height * layer.output_width * _window(layer)


@inlined
def _sums_at(layer: Filtering, start: int, room: Pointer) -> Matrix:
    return matrix_at(room, min(PATCHES, _patch_count(layer) - start), layer.weights.columns)


@inlined
def _image(layer: Filtering, batch: Matrix, example: int) -> Matrix:
    pitch = layer.width * layer.channels
    return Matrix(row(batch, example), layer.height, pitch, pitch)


@kernel
def _blank_canvas(layer: Filtering, room: Pointer) -> Matrix:
    """Zeros, for an input image with its padding."""
    height, pitch = layer.height + layer.padding, (layer.width + layer.padding) * layer.channels
    clear(Matrix(room, 1, height * pitch, 0))
    return Matrix(room, height, pitch, pitch)


@inlined
def _middle(layer: Filtering, canvas: Matrix) -> Matrix:
    corner = row(canvas, layer.padding // 2) + layer.padding // 2 * layer.channels
    return Matrix(corner, layer.height, layer.width * layer.channels, canvas.stride)


@kernel
def _copy_rows(source: Matrix, target: Matrix) -> None:
    for index in range(source.rows):
        copy(row(source, index), row(target, index), source.columns)


@inlined
def _after(matrix: Matrix) -> Pointer:
    """The first line of scratch memory that a matrix leaves free."""
    return matrix.data + LANES * (lines_in(matrix.rows * matrix.stride) + 1)
