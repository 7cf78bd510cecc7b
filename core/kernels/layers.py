"""One layer's forward pass, backward pass and update.

Forward and backward work on examples `first` to `last` of the batch, and the update on a range of
rows of the weights. That is how threads share a batch without sharing any sum.
"""

from .activations import activate, slope
from .convolution import add_filter_steps, convolve, convolve_backward
from .deferral import multiply_as_if_updated
from .layout import Activation, Layer, Scratch
from .matrices import Matrix, columns_of, is_vector, row, rows_of
from .noise import drop_units, subkey
from .products import add_transposed_product, multiply, multiply_transposed
from .simd import LANES, fma, inlined, kernel, lane_numbers, load, store, where

Span = tuple[int, int]


@inlined
def forward(layer: Layer, first: int, last: int, key: int, scratch: Scratch) -> None:
    """outputs = activation(inputs @ weights)"""
    if layer.kernel_size:
        convolve(layer, first, last, scratch)
    elif layer.overlaps.rows:
        multiply_as_if_updated(layer, first, scratch)
    else:
        inputs, outputs = rows_of(layer.inputs, first, last), rows_of(layer.outputs, first, last)
        multiply(inputs, layer.weights, outputs, scratch)
    if layer.activation != Activation.IDENTITY:
        _apply_activation(layer, first, last, key)


@inlined
def backward(layer: Layer, first: int, last: int, batch: int, key: int, scratch: Scratch) -> None:
    """deltas *= the activation's slope, then input_deltas = deltas @ weights.T"""
    if layer.activation != Activation.IDENTITY:
        _apply_slope(layer, first, last, key)
    if not layer.input_deltas.rows:
        return
    if layer.kernel_size:
        convolve_backward(layer, first, last, scratch)
    else:
        weights = rows_of(layer.weights, 0, layer.weights.rows - 1)
        deltas, out = rows_of(layer.deltas, first, last), rows_of(layer.input_deltas, first, last)
        multiply_transposed(deltas, weights, out, batch, scratch)


@inlined
def update(
    layer: Layer, examples: Span, rows: Span, momentum: float, decay: float, scratch: Scratch
) -> None:
    """weights += inputs.T @ deltas, by way of the velocity if there is one."""
    (begin, end), (top, bottom) = examples, rows
    steps = rows_of(layer.velocity if layer.velocity.rows else layer.weights, top, bottom)
    if layer.kernel_size:
        add_filter_steps(layer, begin, end, top, steps, scratch)
    else:
        inputs = columns_of(rows_of(layer.inputs, begin, end), top, bottom)
        add_transposed_product(inputs, rows_of(layer.deltas, begin, end), steps, scratch)
    if layer.velocity.rows:
        _move(layer.weights, layer.velocity, top, bottom, momentum, decay)


@inlined
def _apply_activation(layer: Layer, first: int, last: int, key: int) -> None:
    units, activation = layer.outputs.columns, layer.activation
    for example in range(first, last):
        values = row(layer.outputs, example)
        for unit in range(0, units, LANES):
            store(values + unit, activate(activation, load(values + unit)))
        if layer.dropout:
            drop_units(values, units, layer.dropout, subkey(key, example))
        # The next layer's bias input follows the units, and then zeros to the end of the line.
        used = units % LANES
        tail, bias = values + (units - used), where(lane_numbers() != used, 0, 1)
        store(tail, where(lane_numbers() < used, load(tail), bias))


@inlined
def _apply_slope(layer: Layer, first: int, last: int, key: int) -> None:
    units, activation, kept = layer.outputs.columns, layer.activation, 1 - layer.dropout
    for example in range(first, last):
        values, deltas = row(layer.outputs, example), row(layer.deltas, example)
        for unit in range(0, units, LANES):
            delta = load(deltas + unit) * slope(activation, load(values + unit) * kept)
            store(deltas + unit, where(lane_numbers() < units - unit, delta, 0))
        if layer.dropout:
            drop_units(deltas, units, layer.dropout, subkey(key, example))


@kernel
def _move(
    weights: Matrix, velocity: Matrix, top: int, bottom: int, momentum: float, decay: float
) -> None:
    """step = velocity - decay * weights; weights += step; velocity = momentum * step"""
    for index in range(top, bottom, LANES if is_vector(weights) else 1):
        before_biases = (weights.rows - 1 - index) * weights.stride
        shrink = where(lane_numbers() < before_biases, -decay, 0)  # Biases do not decay.
        values, speeds = row(weights, index), row(velocity, index)
        for unit in range(0, weights.columns, LANES):
            step = fma(shrink, load(values + unit), load(speeds + unit))
            store(values + unit, load(values + unit) + step)
            store(speeds + unit, step * momentum)
