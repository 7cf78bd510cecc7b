"""What a unit does with its sum, and the loss of the output units."""

import math

import numpy as np

from .layout import Activation
from .simd import (
    BITS,
    LANES,
    Line,
    Pointer,
    Real,
    first_lane,
    fma,
    inlined,
    kernel,
    lane_numbers,
    load,
    shift_into_exponent,
    splat,
    store,
    where,
)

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
def activate(activation: int, sums: Line) -> Line:
    if activation == Activation.SIGMOID:
        return 1 / (1 + exp(sums * -1))
    if activation == Activation.TANH:
        return 2 / (1 + exp(sums * -2)) - 1
    return where(sums < 0, 0, sums)  # ReLU


@inlined
def slope(activation: int, outputs: Line) -> Line:
    """The derivative of `activate`, in terms of its result."""
    if activation == Activation.SIGMOID:
        return outputs * (1 - outputs)
    if activation == Activation.TANH:
        return 1 - outputs * outputs
    return where(outputs > 0, 1, 0)  # ReLU


@kernel
def to_probabilities(
    logits: Pointer, units: int, label: int, out: Pointer
) -> tuple[float, float, int]:
    """Write the output units' probabilities. Return (margin, total, best class).

    One unit gives sigmoid(z) for class 1; several give softmax(z). The label's cross-entropy is
    margin + log(total). It comes from the logits, so it stays finite when units saturate.
    """
    if units == 1:
        z = logits[0]
        small = first_lane(exp(splat(-abs(z))))
        store(out, where(lane_numbers() < 1, (Real(1) if z > 0 else small) / (Real(1) + small), 0))
        return max(-z if label == 1 else z, 0), 1.0 + small, int(z > 0)

    best, highest, total = 0, logits[0], 0.0
    for unit in range(1, units):
        if logits[unit] > highest:
            best, highest = unit, logits[unit]
    for start in range(0, units, LANES):
        powers = exp(load(logits + start) - highest)
        store(out + start, where(lane_numbers() < units - start, powers, 0))
    for unit in range(units):
        total += out[unit]
    for start in range(0, units, LANES):
        store(out + start, load(out + start) * (1 / total))
    return highest - logits[label], total, best


@inlined
def to_deltas(probabilities: Pointer, units: int, label: int, scale: float) -> None:
    """In place, scale * (probability - target): the cross-entropy's gradient for either output."""
    target_unit = label - 1 if units == 1 else label
    for start in range(0, units, LANES):
        targets = where(lane_numbers() != target_unit - start, 0, 1)
        store(probabilities + start, (load(probabilities + start) - targets) * scale)
