"""Turning gradients into steps.

A layer adds the gradient of some rows of a parameter into `gradient_room`, and calls `descend`.
"""

from dataclasses import dataclass
from enum import IntEnum

from .linalg.matrices import Matrix, is_vector, row, rows_of
from .linalg.memory import Grid
from .linalg.simd import LANES, Line, fma, inlined, kernel, lane_numbers, load, sqrt, store, where
from .step import Rule, Step

MEAN_MEMORY, SQUARE_MEMORY, EPSILON = 0.9, 0.99, 1e-8
"""AdamW's constants."""


class Method(IntEnum):
    FUSED = 0
    """Plain SGD's fast path: deltas are scaled by -rate, and add straight into the weights."""
    SGD = 1
    ADAMW = 2
    RECORD = 3
    """Leave the weights alone, and keep the gradient in `mean`."""


@dataclass(eq=False, repr=False)
class Parameter:
    values: Grid
    mean: Grid  # like values: SGD's velocity, or AdamW's running mean of the gradient
    square: Grid  # like values: AdamW's running mean of its square
    decayed: int  # the rows that weight decay applies to; biases come after them
    penalised: int  # the same for L1
    rate: float  # as a multiple of the learning rate
    l1: float


@inlined
def begin_step(rule: Rule, rate: float) -> float:
    """Return the factor that the deltas of this step must carry."""
    rule.rate = rate
    rule.mean_bias *= MEAN_MEMORY
    rule.square_bias *= SQUARE_MEMORY
    return -rate if rule.method == Method.FUSED else 1.0


@inlined
def gradient_room(parameter: Parameter, top: int, bottom: int, step: Step) -> Matrix:
    """Where to add the gradient of these rows."""
    rows = rows_of(parameter.values, top, bottom)
    if step.rule.method == Method.FUSED:
        return rows
    return Matrix(step.gradient, rows.rows, rows.columns, rows.stride)


@inlined
def descend(parameter: Parameter, top: int, gradient: Matrix, step: Step) -> None:
    """Move the rows from `top` on against their gradient, and leave zeros in its place."""
    if step.rule.method != Method.FUSED:
        _descend(parameter, top, gradient, step.rule)


@kernel
def _descend(parameter: Parameter, top: int, gradient: Matrix, rule: Rule) -> None:
    method, momentum, rate = rule.method, rule.momentum, rule.rate * parameter.rate
    decay, l1, stride = -rate * rule.weight_decay, rate * parameter.l1, gradient.stride
    mean_step, square_scale = -rate / (1 - rule.mean_bias), 1 / (1 - rule.square_bias)
    for index in range(0, gradient.rows, LANES if is_vector(gradient) else 1):
        place, slopes = top + index, row(gradient, index)
        values, means = row(parameter.values, place), row(parameter.mean, place)
        squares = row(parameter.square, place)
        shrink = where(lane_numbers() < (parameter.decayed - place) * stride, decay, 0)
        pull = where(lane_numbers() < (parameter.penalised - place) * stride, l1, 0)
        for unit in range(0, gradient.columns, LANES):
            slope, value, mean = load(slopes + unit), load(values + unit), load(means + unit)
            store(slopes + unit, 0)
            if method == Method.ADAMW:
                mean = fma(slope - mean, 1 - MEAN_MEMORY, mean)
                square = load(squares + unit)
                square = fma(slope * slope - square, 1 - SQUARE_MEMORY, square)
                store(squares + unit, square)
                move = fma(
                    shrink, value, mean * mean_step / (sqrt(square * square_scale) + EPSILON)
                )
            elif method == Method.SGD:
                move = fma(shrink, value, fma(slope, -rate, mean))
                mean = move * momentum
            else:
                store(means + unit, slope)
                continue
            store(means + unit, mean)
            store(values + unit, _towards_zero(value + move, pull) if l1 else value + move)


@inlined
def _towards_zero(values: Line, pull: Line) -> Line:
    """L1's step, which stops at zero."""
    return values - where(values > pull, pull, where(values < pull * -1, pull * -1, values))
