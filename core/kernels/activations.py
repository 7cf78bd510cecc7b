"""What a unit does with its sum: an activation, then dropout."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .linalg.matrices import Matrix, row
from .linalg.memory import Grid
from .linalg.simd import (
    BITS,
    LANES,
    Line,
    Real,
    fma,
    inlined,
    lane_numbers,
    load,
    shift_into_exponent,
    splat,
    store,
    uniform_lanes,
    where,
)
from .noise import subkey
from .step import Step


class Activation(IntEnum):
    IDENTITY = 0
    SIGMOID = 1
    TANH = 2
    RELU = 3
    SILU = 4


@dataclass(eq=False, repr=False)
class Units:
    activation: int
    dropout: float
    slopes: Grid  # like the layer's outputs: their derivatives. It is empty in prediction.


_FLOAT = np.finfo(Real)
_LARGEST_ARGUMENT = float(-_FLOAT.minexp * math.log(2))
_ROUNDER = 1.5 * 2.0**_FLOAT.nmant + (_FLOAT.maxexp - 1)
_LOG_2_HEAD, _LOG_2_TAIL = 0.693359375, -2.121944400546905827679e-4
_TAYLOR = tuple(1 / math.factorial(power) for power in range(7 if BITS == 32 else 13, -1, -1))
"""From the highest power down. `exp` takes the terms in pairs, so their number is even."""


@inlined
def exp(x: Line) -> Line:
    """e^x = 2^n e^r, where n is whole and |r| <= log(2) / 2 suits a short series.

    It saturates where a float would overflow, so that no unit gives infinity.
    """
    x = where(x > _LARGEST_ARGUMENT, _LARGEST_ARGUMENT, x)
    x = where(x < -_LARGEST_ARGUMENT, -_LARGEST_ARGUMENT, x)
    rounded = fma(x, 1 / math.log(2), _ROUNDER)  # The sum is too large to keep a fraction.
    n = rounded - _ROUNDER
    r = fma(n, -_LOG_2_TAIL, fma(n, -_LOG_2_HEAD, x))
    odd, even = splat(_TAYLOR[0]), splat(_TAYLOR[1])  # Two short chains run side by side.
    for index in range(2, len(_TAYLOR), 2):
        odd, even = fma(odd, r * r, _TAYLOR[index]), fma(even, r * r, _TAYLOR[index + 1])
    return fma(odd, r, even) * shift_into_exponent(rounded)


@inlined
def respond(activation: int, sums: Line) -> tuple[Line, Line]:
    """The activation's values and its slopes. One that has no branch here gives NaN."""
    if activation == Activation.RELU:
        return where(sums < 0, 0, sums), where(sums > 0, 1, 0)
    if activation == Activation.SIGMOID:
        values = 1 / (1 + exp(sums * -1))
        return values, values * (1 - values)
    if activation == Activation.TANH:
        values = 2 / (1 + exp(sums * -2)) - 1
        return values, 1 - values * values
    if activation == Activation.SILU:
        gates = 1 / (1 + exp(sums * -1))
        return sums * gates, fma(sums * gates, 1 - gates, gates)
    return splat(math.nan), splat(math.nan)


@inlined
def dropout_scales(share: float, key: int) -> Line:
    """0 in a random share of the lanes, and in the rest what keeps the mean at 1."""
    return where(uniform_lanes(key) < 2 * share - 1, 0, 1 / (1 - share))


@inlined
def activate(units: Units, outputs: Matrix, step: Step) -> None:
    """Turn this thread's sums into outputs, and end each row with the next layer's bias input."""
    activation, dropout, slopes = units.activation, units.dropout, units.slopes
    if activation == Activation.IDENTITY:
        return
    count = outputs.columns
    for example in range(step.first, step.last):
        sums, key = row(outputs, example), subkey(step.key, example)
        for unit in range(0, count, LANES):
            values, slope = respond(activation, load(sums + unit))
            if dropout:
                scale = dropout_scales(dropout, key + unit)
                values, slope = values * scale, slope * scale
            store(sums + unit, values)
            if slopes.rows:
                store(row(slopes, example) + unit, slope)
        used = count % LANES
        tail, bias = sums + (count - used), where(lane_numbers() != used, 0, 1)
        store(tail, where(lane_numbers() < used, load(tail), bias))


@inlined
def apply_slopes(units: Units, deltas: Matrix, step: Step) -> None:
    """From the deltas of this thread's outputs to those of their sums."""
    if units.activation == Activation.IDENTITY:
        return
    for example in range(step.first, step.last):
        values, slopes = row(deltas, example), row(units.slopes, example)
        for unit in range(0, deltas.columns, LANES):
            delta = load(values + unit) * load(slopes + unit)
            store(values + unit, where(lane_numbers() < deltas.columns - unit, delta, 0))
