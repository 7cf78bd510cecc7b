"""From the last layer's outputs to the network's answers, their loss and its gradient."""

import math
from dataclasses import dataclass
from enum import IntEnum

from .activations import exp
from .linalg.matrices import Matrix, clamp, copy, row
from .linalg.memory import Doubles, Grid, Reals
from .linalg.simd import (
    LANES,
    Line,
    Pointer,
    first_lane,
    gather,
    inlined,
    kernel,
    lane_numbers,
    load,
    splat,
    store,
    where,
)
from .step import Step

LARGEST_LOG = 10.0
"""Bounds an exponential output, whose targets have a mean of 1."""


class Loss(IntEnum):
    """For outputs z and a target y. Each has the gradient: answer - target."""

    SOFTMAX = 0
    """The cross-entropy of softmax(z)."""
    SIGMOID = 1
    """The cross-entropy of sigmoid(z), the probability of class 1."""
    SQUARED = 2
    """(z - y)^2 / 2"""
    POISSON = 3
    """e^z - yz, which is least where the answer e^z is the mean of y."""


@dataclass(eq=False, repr=False)
class Objective:
    """Each array has a row for every loaded example."""

    loss: int
    outputs: Grid
    deltas: Grid
    smoothing: float = 0.0  # the share of a label that is spread over all the classes
    targets: Reals = None  # class numbers, or values
    weights: Reals = None
    scores: Doubles = None  # (margin, total, 1 if right), where the loss is margin + log(total)


@inlined
def score(objective: Objective, scale: float, step: Step) -> None:
    """Fill in this thread's scores, and its deltas: `scale` times the gradient of the loss."""
    if objective.loss == Loss.SOFTMAX:
        for example in range(step.first, step.last):
            _score_softmax(objective, example, scale)
    elif step.last - step.first == 1:  # On-line training gets code with no loops.
        _score_lone_units(objective, step.first, 1, scale, step)
    else:
        for start in range(step.first, step.last, LANES):
            _score_lone_units(objective, start, min(LANES, step.last - start), scale, step)


@kernel
def answer(objective: Objective, out: Matrix, step: Step) -> None:
    """Write this thread's class probabilities or values into its rows of `out`."""
    outputs, answers = objective.outputs, step.scratch.turned
    if objective.loss == Loss.SOFTMAX:
        for example in range(step.first, step.last):
            _softmax(row(outputs, example), outputs.columns, row(objective.deltas, example))
            copy(row(objective.deltas, example), row(out, example), outputs.columns)
        return
    for start in range(step.first, step.last, LANES):
        count = min(LANES, step.last - start)
        store(answers, _lone_answers(objective.loss, _column(outputs, start, count))[0])
        for lane in range(count):
            target = row(out, start + lane)
            target[0] = 1 - answers[lane]
            target[out.columns - 1] = answers[lane]


@inlined
def _score_softmax(objective: Objective, example: int, scale: float) -> None:
    logits, deltas = row(objective.outputs, example), row(objective.deltas, example)
    units, label = objective.outputs.columns, int(objective.targets[example])
    best, total = _softmax(logits, units, deltas)
    smoothing, weight = objective.smoothing, objective.weights[example]
    for start in range(0, units, LANES):
        spread = where(lane_numbers() < units - start, smoothing / units, 0)
        targets = where(lane_numbers() != label - start, spread, spread + (1 - smoothing))
        store(deltas + start, (load(deltas + start) - targets) * (scale * weight))
    _record(objective, example, logits[best] - logits[label], total, best == label)


@kernel
def _softmax(logits: Pointer, units: int, out: Pointer) -> tuple[int, float]:
    """Write the probabilities. Return the best class and the sum of e^(logit - its logit)."""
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
    return best, total


@inlined
def _score_lone_units(
    objective: Objective, start: int, count: int, scale: float, step: Step
) -> None:
    """Networks with one output unit are scored a line of examples at a time."""
    z, targets = _column(objective.outputs, start, count), _line(objective.targets + start, count)
    answers, extras = _lone_answers(objective.loss, z)
    if objective.loss == Loss.SIGMOID:
        against = where(targets > 0, z * -1, z)
        margins = where(against < 0, 0, against)
        targets = targets * (1 - objective.smoothing) + objective.smoothing / 2
    elif objective.loss == Loss.SQUARED:
        margins = (z - targets) * (z - targets) * 0.5
    else:
        margins = answers - targets * z
    lines = step.scratch.turned
    deltas = (answers - targets) * (_line(objective.weights + start, count) * scale)
    store(lines, deltas)
    store(lines + LANES, margins)
    store(lines + 2 * LANES, extras)
    for lane in range(count):
        example = start + lane
        row(objective.deltas, example)[0] = lines[lane] if count > 1 else first_lane(deltas)
        right = (row(objective.outputs, example)[0] > 0) == (objective.targets[example] > 0)
        right &= objective.loss == Loss.SIGMOID
        _record(objective, example, lines[LANES + lane], 1.0 + lines[2 * LANES + lane], right)


@inlined
def _lone_answers(loss: int, z: Line) -> tuple[Line, Line]:
    """The answers, and each total less 1. Going by the logits keeps a saturated loss finite."""
    if loss == Loss.SIGMOID:
        small = exp(where(z > 0, z * -1, z))
        return where(z > 0, 1, small) / (1 + small), small
    if loss == Loss.SQUARED:
        return z, splat(0)
    return exp(where(z > LARGEST_LOG, LARGEST_LOG, z)), splat(0)


@inlined
def _line(values: Pointer, count: int) -> Line:
    """Loading a whole line would wait for the one value that was just stored in it."""
    return splat(values[0]) if count == 1 else load(values)


@inlined
def _column(matrix: Matrix, start: int, count: int) -> Line:
    """matrix[start : start + count, 0]"""
    if count == 1:
        return splat(row(matrix, start)[0])
    return gather(row(matrix, start), clamp(lane_numbers(), 0, count - 1) * matrix.stride)


@inlined
def _record(objective: Objective, example: int, margin: float, total: float, right: bool) -> None:
    scores, weight = objective.scores + 3 * example, objective.weights[example]
    if weight != 1:
        margin, total = weight * (margin + math.log(total)), 1.0
    scores[0], scores[1], scores[2] = margin, total, right
