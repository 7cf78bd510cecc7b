"""Convolution with 3x3 filters by Winograd's method, in a quarter of the multiplications.

In the basis of winograd_transforms.py, convolving a tile is multiplying at each of 36 points. Over
many tiles and channels, that is 36 matrix products. Channels must come in whole lines.
"""

from .dense_product import dense_product
from .filtering import Filtering, chunk_gradient, filters_of
from .matrices import Matrix, clear, matrix_at, row, rows_of, transpose
from .memory import SLACK
from .simd import LANES, Pointer, inlined, kernel, prefetch
from .winograd_stacks import POINTS, Stack, plane, read_filters, write_gradient
from .winograd_tiles import add_input_deltas, count_tiles, read_deltas, read_inputs, write_outputs

GROUP = 32
"""Tiles done at once: enough to repay fetching the filters, and few enough to stay in the cache."""


def room_needed(channels: int, filters: int) -> int:
    """Scratch memory, for two stacks of filters and two of tiles."""
    return POINTS * (2 * channels * filters + GROUP * (channels + filters) + 4 * SLACK)


@kernel
def forward(layer: Filtering, first: int, last: int, room: Pointer) -> None:
    """At each point, sums = inputs @ filters."""
    filters = Stack(room, layer.channels, layer.weights.columns)
    read_filters(layer.weights, layer.channels * layer.weights.stride, filters)
    begin, end = _tile_span(layer, first, last)
    for start in range(begin, end, GROUP):
        inputs, sums = _tiles_after(filters, min(GROUP, end - start))
        read_inputs(layer, start, inputs)
        for point in range(POINTS):
            _prefetch(layer, layer.inputs, start + GROUP, point)
            _prefetch(layer, layer.outputs, start, point)
            _prefetch(layer, layer.winners, start, point)
            _multiply(plane(inputs, point), plane(filters, point), plane(sums, point))
        write_outputs(layer, start, sums)


@kernel
def backward(layer: Filtering, first: int, last: int, grain: int, room: Pointer) -> None:
    """At each point, a chunk's gradient = inputs.T @ deltas; input deltas = deltas @ filters.T"""
    turned = Stack(room, layer.weights.columns, layer.channels)
    slopes = Stack(plane(turned, POINTS).data, turned.columns, turned.rows)
    weights = matrix_at(slopes.data, turned.rows, layer.weights.rows - 1)  # Room borrowed briefly.
    transpose(filters_of(layer.weights), weights, False)
    read_filters(weights, layer.channels, turned)

    for example in range(first, last, grain):
        gradient = chunk_gradient(layer, example // grain)
        biases = rows_of(gradient, gradient.rows - 1, gradient.rows)
        clear(biases)
        begin, end = _tile_span(layer, example, min(example + grain, last))
        for start in range(begin, end, GROUP):
            inputs, deltas = _tiles_after(slopes, min(GROUP, end - start))
            read_inputs(layer, start, inputs)
            read_deltas(layer, start, deltas, row(biases, 0))
            for point in range(POINTS):
                _prefetch(layer, layer.inputs, start + GROUP, point)
                _prefetch(layer, layer.input_deltas, start, point)
                a, b, out = plane(inputs, point), plane(deltas, point), plane(slopes, point)
                dense_product(a.data, 1, a.stride, b, out, start > begin)
                _prefetch(layer, layer.deltas, start + GROUP, point)
                _prefetch(layer, layer.winners, start + GROUP, point)
                if layer.input_deltas.rows:  # They take the inputs' place.
                    _multiply(b, plane(turned, point), a)
            if layer.input_deltas.rows:
                add_input_deltas(layer, start, inputs)
        write_gradient(slopes, gradient)


@inlined
def _multiply(a: Matrix, b: Matrix, out: Matrix) -> None:
    dense_product(a.data, a.stride, 1, b, out, False)


@kernel
def _prefetch(layer: Filtering, batch: Matrix, start: int, point: int) -> None:
    """One point's share of the values of a group of tiles, roughly.

    The processor cannot foresee the tiles' order, and memory is idle during the products.
    """
    down, across = count_tiles(layer)
    share = GROUP * batch.stride / (down * across * POINTS)
    begin = int(share * (start / GROUP * POINTS + point))
    for place in range(begin, begin + int(share), LANES):
        prefetch(batch.data + place)


@inlined
def _tile_span(layer: Filtering, first: int, last: int) -> tuple[int, int]:
    down, across = count_tiles(layer)
    return first * down * across, last * down * across


@inlined
def _tiles_after(filters: Stack, count: int) -> tuple[Stack, Stack]:
    """Room for some tiles on the input side of these filters, and on their output side."""
    inputs = Stack(plane(filters, POINTS).data, count, filters.rows)
    return inputs, Stack(plane(inputs, POINTS).data, count, filters.columns)
