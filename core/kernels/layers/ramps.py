"""Ramps: an input also acts through one weight for each quantile bin of its values.

Ramp r rises from 0 to 1 across bin r, and is then centred. A value at position b + f has passed b
ramps and climbed f of the next, so with a table T of the weights' running sums,

    ramps @ weights = (1 - f) T[b] + f T[b + 1]

That is two rows for each input, however many ramps it has. The gradient runs the same way back.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...dataset import Floats
from ..linalg.dense_product import dense_product
from ..linalg.matrices import Matrix, clamp, row, rows_of
from ..linalg.memory import BLOCK, LIST_ROOM, Grid, Indices
from ..linalg.simd import LANES, Real, inlined, kernel, load, registers, splat, store
from ..linalg.sparse_product import add_up_lists
from ..optimisers import Parameter, descend, gradient_room
from ..step import Step, share
from .gates import add_scaled, ungate

MAX_RAMPS = BLOCK - 1
TOGETHER = 4
"""Examples that are located at once, so that no sum waits for itself."""


def graded(sample: Floats) -> NDArray[np.bool_]:
    """Whether each input has more than two values."""
    return np.asarray(((sample > sample.min(axis=0)) & (sample < sample.max(axis=0))).any(axis=0))


def count_ramps(sample: Floats, most: int) -> tuple[int, ...]:
    """For each input, given some of its values."""
    return tuple(
        len(knots(values, most)) - 1 if most and has_ramps else 0
        for values, has_ramps in zip(sample.T, graded(sample), strict=True)
    )


def knots(values: Floats, most: int) -> Floats:
    """The edges of up to `most` bins."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= most + 1:
        return distinct
    # A common value, such as 0, would otherwise use up most of the edges.
    ranks = np.cumsum(counts.clip(max=max(1, len(values) // most)))
    places = np.searchsorted(ranks, np.linspace(ranks[0], ranks[-1], most + 1))
    return distinct[np.unique(places)]


@dataclass(eq=False, repr=False)
class Ramps:
    """Of the inputs that have ramps, which are called columns here."""

    sources: Indices  # each column's place among the inputs
    starts: Indices  # each column's first row in `weights`, and then their number
    weights: Parameter  # (all ramps, units)
    gates: Parameter  # (columns, most ramps)
    means: Grid  # like gates: each ramp's mean over the training rows
    lows: Grid  # (most ramps, columns): where each ramp starts
    slopes: Grid  # like lows; 0 past a column's last ramp
    table: Grid  # (all ramps + columns, units): the running sums
    positions: Grid  # (batch, columns)
    sums: Grid  # for each thread, the gradient of one column's part of the table


@kernel
def add_ramps(ramps: Ramps, inputs: Matrix, outputs: Matrix, step: Step) -> None:
    """outputs += ramps @ weights, for this thread's examples."""
    columns, scratch, stride = ramps.means.rows, step.scratch, ramps.table.stride
    _locate(ramps, inputs, step.first, step.last)
    for top in range(step.first, step.last, BLOCK):
        block = rows_of(outputs, top, min(top + BLOCK, step.last))
        for left in range(0, columns, BLOCK // 2):
            count = min(BLOCK // 2, columns - left)
            for index in range(block.rows):
                positions = row(ramps.positions, top + index)
                entries, scratch.counts[index] = scratch.entries + index * LIST_ROOM, 2 * count
                for column in range(left, left + count):
                    start, stop = ramps.starts[column], ramps.starts[column + 1]
                    passed, climbed = _split(positions[column], stop - start)
                    offset, place = (start + column + passed) * stride, 2 * (column - left)
                    entries[place] = np.int32(offset), Real(1) - climbed
                    entries[place + 1] = np.int32(offset + stride), climbed
            add_up_lists(ramps.table, block, True, LIST_ROOM, scratch)


@kernel
def update_ramps(ramps: Ramps, deltas: Matrix, step: Step) -> None:
    """Step this thread's columns, one at a time, so that all their numbers stay in the cache."""
    first, last = share(0, ramps.means.rows, step)
    units = deltas.columns
    for column in range(first, last):
        top, bottom = ramps.starts[column], ramps.starts[column + 1]
        sums = Matrix(row(ramps.sums, step.thread), bottom - top + 1, units, ramps.table.stride)
        _table_gradient(ramps, column, deltas, sums, step)
        for index in range(sums.rows - 2, -1, -1):
            add_scaled(row(sums, index), row(sums, index), row(sums, index + 1), 1.0, units)
        gradient, means = gradient_room(ramps.weights, top, bottom, step), row(ramps.means, column)
        for ramp in range(gradient.rows):
            add_scaled(row(gradient, ramp), row(sums, ramp + 1), sums.data, -means[ramp], units)
        gates = rows_of(ramps.gates.values, column, column + 1)
        slopes = Matrix(row(gradient, gradient.rows), 1, gates.columns, gates.stride)
        ungate(gradient, rows_of(ramps.weights.values, top, bottom), gates.data, slopes.data)
        descend(ramps.gates, column, slopes, step)
        descend(ramps.weights, top, gradient, step)
        fill_table(ramps, column, step)


@kernel
def fill_table(ramps: Ramps, column: int, step: Step) -> None:
    top, bottom = ramps.starts[column], ramps.starts[column + 1]
    weights = rows_of(ramps.weights.values, top, bottom)
    table = rows_of(ramps.table, top + column, bottom + column + 1)
    gates, means = row(ramps.gates.values, column), row(ramps.means, column)
    factors = step.scratch.turned
    # The first row centres the ramps. A sum of this form is quickest as a product.
    for ramp in range(weights.rows):
        factors[ramp] = -gates[ramp] * means[ramp]
    dense_product(factors, 0, 1, weights, rows_of(table, 0, 1), False)
    for ramp in range(weights.rows):
        before, after = row(table, ramp), row(table, ramp + 1)
        add_scaled(after, before, row(weights, ramp), gates[ramp], table.columns)


@inlined
def _locate(ramps: Ramps, inputs: Matrix, first: int, last: int) -> None:
    """A value's position is the sum of its ramps."""
    lows, slopes, positions, held = ramps.lows, ramps.slopes, ramps.positions, registers()
    for example in range(first, last):
        for column in range(lows.columns):
            row(positions, example)[column] = row(inputs, example)[ramps.sources[column]]
    for top in range(first, last, TOGETHER):
        for left in range(0, lows.columns, LANES):
            for i in range(TOGETHER):
                held[i], held[TOGETHER + i] = (
                    splat(0),
                    load(row(positions, min(top + i, last - 1)) + left),
                )
            for ramp in range(lows.rows):
                low, slope = load(row(lows, ramp) + left), load(row(slopes, ramp) + left)
                for i in range(TOGETHER):
                    held[i] = held[i] + clamp((held[TOGETHER + i] - low) * slope, 0, 1)
            for i in range(TOGETHER):
                store(row(positions, min(top + i, last - 1)) + left, held[i])


@inlined
def _split(position: float, count: int) -> tuple[int, float]:
    passed = min(int(position), count - 1)
    return passed, position - Real(passed)


@inlined
def _table_gradient(ramps: Ramps, column: int, deltas: Matrix, sums: Matrix, step: Step) -> None:
    counts, entries, positions = step.scratch.counts, step.scratch.entries, ramps.positions
    for top in range(step.begin, step.end, BLOCK):
        for index in range(sums.rows):
            counts[index] = 0
        for example in range(top, min(top + BLOCK, step.end)):
            passed, climbed = _split(row(positions, example)[column], sums.rows - 1)
            offset = np.int32(example * deltas.stride)
            lower, upper = counts[passed], counts[passed + 1]
            entries[passed * LIST_ROOM + lower] = offset, Real(1) - climbed
            entries[(passed + 1) * LIST_ROOM + upper] = offset, climbed
            counts[passed], counts[passed + 1] = lower + 1, upper + 1
        add_up_lists(deltas, sums, top > step.begin, LIST_ROOM, step.scratch)
