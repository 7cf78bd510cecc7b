"""Moving images into Winograd's basis and back, a line of channels at a time.

A tile is 4x4 sums before pooling, and depends on 6x6 inputs. Tiles are numbered through the batch.
"""

from typing import NamedTuple

from .filtering import WINDOW, Filtering, pool, unpool
from .matrices import clear, row, rows_of
from .simd import LANES, Line, Pointer, inlined, kernel, load, registers, splat, store
from .winograd_stacks import Stack, get, put
from .winograd_transforms import (
    SIDE,
    both_ways,
    from_inputs,
    from_outputs,
    to_inputs,
    to_outputs,
)

TILE = 4
TOTAL = SIDE + 1
"""The point at which `from_outputs` gives the plain sum of a tile."""


@inlined
def count_tiles(layer: Filtering) -> tuple[int, int]:
    """Down and across one image."""
    height, width = layer.output_height << layer.pools, layer.output_width << layer.pools
    return (height + TILE - 1) // TILE, (width + TILE - 1) // TILE


@kernel
def read_inputs(layer: Filtering, start: int, stack: Stack) -> None:
    square = registers()
    for index in range(stack.rows):
        example, view = _input_view(layer, start + index)
        for channel in range(0, stack.columns, LANES):
            pixels = row(layer.inputs, example) + channel
            for y in range(SIDE):
                for x in range(SIDE):
                    square[y * SIDE + x] = _pixel_or_zero(pixels, view, y, x)
            both_ways(from_inputs, square, SIDE, SIDE)
            put(square, stack, index, channel)


@kernel
def add_input_deltas(layer: Filtering, start: int, stack: Stack) -> None:
    """Neighbouring tiles overlap. An image's first tile clears it."""
    square = registers()
    for index in range(stack.rows):
        example, view = _input_view(layer, start + index)
        if view.top <= 0 and view.left <= 0:
            clear(rows_of(layer.input_deltas, example, example + 1))
        for channel in range(0, stack.columns, LANES):
            pixels = row(layer.input_deltas, example) + channel
            get(square, stack, index, channel)
            both_ways(to_inputs, square, SIDE, SIDE)
            for y in range(SIDE):
                for x in range(SIDE):
                    if _is_inside(view, y, x):
                        place = pixels + _offset(view, y, x)
                        store(place, load(place) + square[y * SIDE + x])


@kernel
def write_outputs(layer: Filtering, start: int, stack: Stack) -> None:
    square = registers()
    for index in range(stack.rows):
        example, view = _output_view(layer, start + index)
        for channel in range(0, stack.columns, LANES):
            pixels = row(layer.outputs, example) + channel
            biases = load(row(layer.weights, layer.weights.rows - 1) + channel)
            get(square, stack, index, channel)
            both_ways(to_outputs, square, SIDE, TILE)
            if layer.pools:
                for cell in range(4):
                    y, x, sums = cell // 2, cell % 2, square + 2 * _in_window(cell)
                    if _is_inside(view, y, x):
                        best, winner = pool(sums[0], sums[1], sums[SIDE], sums[SIDE + 1])
                        store(pixels + _offset(view, y, x), best + biases)
                        if layer.winners.rows:
                            winners = row(layer.winners, example) + channel
                            store(winners + _offset(view, y, x), winner)
            else:
                for y in range(TILE):
                    for x in range(TILE):
                        if _is_inside(view, y, x):
                            store(pixels + _offset(view, y, x), square[y * SIDE + x] + biases)


@kernel
def read_deltas(layer: Filtering, start: int, stack: Stack, totals: Pointer) -> None:
    """The deltas' totals, which are the biases' gradient, are added to."""
    square = registers()
    for index in range(stack.rows):
        example, view = _output_view(layer, start + index)
        for channel in range(0, stack.columns, LANES):
            pixels = row(layer.deltas, example) + channel
            if layer.pools:
                winners = row(layer.winners, example) + channel
                for cell in range(4):
                    y, x, sums = cell // 2, cell % 2, square + 2 * _in_window(cell)
                    delta = _pixel_or_zero(pixels, view, y, x)
                    winner = _pixel_or_zero(winners, view, y, x)
                    for number in range(WINDOW):
                        sums[_in_window(number)] = unpool(delta, winner, number)
            else:
                for y in range(TILE):
                    for x in range(TILE):
                        square[y * SIDE + x] = _pixel_or_zero(pixels, view, y, x)
            both_ways(from_outputs, square, TILE, SIDE)
            store(totals + channel, load(totals + channel) + square[TOTAL])
            put(square, stack, index, channel)


class _View(NamedTuple):
    """An image as seen from a tile, whose corner may lie outside it."""

    top: int
    left: int
    height: int
    width: int
    channels: int


@inlined
def _locate(layer: Filtering, tile: int) -> tuple[int, int, int]:
    """A tile's example, and the row and column of its first sum."""
    down, across = count_tiles(layer)
    strip, x = divmod(tile, across)
    example, y = divmod(strip, down)
    return example, TILE * y, TILE * x


@inlined
def _input_view(layer: Filtering, tile: int) -> tuple[int, _View]:
    example, top, left = _locate(layer, tile)
    margin = layer.padding // 2
    return example, _View(top - margin, left - margin, layer.height, layer.width, layer.channels)


@inlined
def _output_view(layer: Filtering, tile: int) -> tuple[int, _View]:
    example, top, left = _locate(layer, tile)
    height, width, channels = layer.output_height, layer.output_width, layer.weights.columns
    return example, _View(top >> layer.pools, left >> layer.pools, height, width, channels)


@inlined
def _is_inside(view: _View, y: int, x: int) -> bool:
    return 0 <= view.top + y < view.height and 0 <= view.left + x < view.width


@inlined
def _offset(view: _View, y: int, x: int) -> int:
    return ((view.top + y) * view.width + view.left + x) * view.channels


@inlined
def _pixel_or_zero(pixels: Pointer, view: _View, y: int, x: int) -> Line:
    return load(pixels + _offset(view, y, x)) if _is_inside(view, y, x) else splat(0)


@inlined
def _in_window(number: int) -> int:
    """The place in a square of each of its four top left lines."""
    return number // 2 * SIDE + number % 2
