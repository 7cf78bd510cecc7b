"""Stochastic gradient descent and prediction: the loops over batches.

Every thread runs the same code on its own share of the work.
"""

import math

from .activations import to_deltas, to_probabilities
from .layers import Span, backward, forward, update
from .layout import Job, Scratch
from .matrices import copy, lines_in, row
from .noise import distort, subkey
from .simd import (
    FLUSH_SUBNORMALS,
    LANES,
    Pointer,
    increment_shared,
    inlined,
    kernel,
    prefetch,
    read_shared,
    swap_float_mode,
    yield_processor,
)

WARM_UP = 0.25
"""The share of a one-cycle schedule in which the rate rises."""
PREFETCHED_LINES = 400
SPINS_BEFORE_YIELDING = 2000
Score = tuple[float, float, float]
"""The sum of the margins, the product of the totals, and the count of right answers."""


@kernel
def run(job: Job, thread: int) -> None:
    mode = swap_float_mode(FLUSH_SUBNORMALS)
    if job.epochs:
        for epoch in range(job.epochs):
            train_epoch(job, epoch, thread)
    else:
        predict(job, thread)
    swap_float_mode(mode)


@kernel
def train_epoch(job: Job, epoch: int, thread: int) -> None:
    """Examples are loaded a group at a time: one batch, or several if updates are deferred."""
    threads, group, score = len(job.scratch), job.layers[0].inputs.rows, (0.0, 1.0, 0.0)
    stop = (epoch + 1) * job.epoch_size
    ahead = 1 + PREFETCHED_LINES // lines_in(job.examples.columns)
    for start in range(stop - job.epoch_size, stop, group):
        loaded = min(group, stop - start)
        first, last = _share(0, loaded, thread, threads)
        for example in range(first, last):
            inputs = _load_example(job, job.orders[start + example], example)
            _prefetch_example(job, job.orders[min(start + example + ahead, stop - 1)])
            if job.distortion.channels:
                key = subkey(subkey(subkey(job.seed, job.seen + start), -1), example)
                distort(inputs, job.distortion, key, job.scratch[thread])
        for begin in range(0, loaded, job.batch_size):
            _step(job, start, begin, min(begin + job.batch_size, loaded), loaded, thread)
        if thread == 0:
            score = _add_scores(score, job.group_scores, loaded)
        _wait_for_all(job.arrivals, threads)
    if thread == 0:
        margins, totals, right = score
        job.epoch_scores[2 * epoch] = margins + math.log(totals)
        job.epoch_scores[2 * epoch + 1] = right


@inlined
def _step(job: Job, start: int, begin: int, end: int, loaded: int, thread: int) -> None:
    """Learn from one batch: examples `begin` to `end` of those loaded from `job.orders[start]`."""
    layers, threads, scratch = job.layers, len(job.scratch), job.scratch[thread]
    output, size, seen = layers[len(layers) - 1], end - begin, job.seen + start + begin
    first, last = _share(begin, end, thread, threads)
    rate, key = _scheduled_rate(job, seen + size / 2), subkey(job.seed, seen)

    _forward_pass(job, first, last, key, scratch)
    for example in range(first, last):
        label, units = job.labels[start + example], output.outputs.columns
        deltas, scores = row(output.deltas, example), job.group_scores + 3 * example
        margin, total, best = to_probabilities(row(output.outputs, example), units, label, deltas)
        to_deltas(deltas, units, label, -rate / size)
        scores[0], scores[1], scores[2] = margin, total, best == label
    for depth in range(len(layers) - 1, -1, -1):
        backward(layers[depth], first, last, job.batch_size, subkey(key, depth), scratch)
    _wait_for_all(job.arrivals, threads)

    for depth in range(len(layers)):
        layer, defers = layers[depth], layers[depth].overlaps.rows > 0
        top, bottom = _share(0, lines_in(layer.weights.rows), thread, threads)
        if top < bottom and (end == loaded or not defers):
            examples = 0 if defers else begin, end
            rows = top * LANES, min(bottom * LANES, layer.weights.rows)
            update(layer, examples, rows, job.momentum, rate * job.weight_decay, scratch)


@inlined
def _add_scores(score: Score, examples: Pointer, count: int) -> Score:
    """A loss is margin + log(total). Multiplying the totals saves nearly every logarithm."""
    margins, totals, right = score
    for example in range(count):
        margins += examples[3 * example]
        totals *= examples[3 * example + 1]
        right += examples[3 * example + 2]
        if totals > 1e200:
            margins, totals = margins + math.log(totals), 1.0
    return margins, totals, right


@kernel
def predict(job: Job, thread: int) -> None:
    """Each thread keeps to its own rows of the batch, so none waits for another."""
    output = job.layers[len(job.layers) - 1]
    first, limit = _share(0, job.batch_size, thread, len(job.scratch))
    for start in range(0, job.examples.rows - first, job.batch_size):
        last = min(limit, job.examples.rows - start)
        for example in range(first, last):
            _load_example(job, start + example, example)
        _forward_pass(job, first, last, 0, job.scratch[thread])
        for example in range(first, last):
            values, units = row(output.outputs, example), output.outputs.columns
            probabilities = row(output.deltas, example)
            out = row(job.probabilities, start + example)
            to_probabilities(values, units, 0, probabilities)
            if units == 1:
                out[0], out[1] = 1 - probabilities[0], probabilities[0]
            else:
                copy(probabilities, out, units)


@kernel
def _forward_pass(job: Job, first: int, last: int, key: int, scratch: Scratch) -> None:
    for depth in range(len(job.layers)):
        forward(job.layers[depth], first, last, subkey(key, depth), scratch)


@inlined
def _load_example(job: Job, source: int, example: int) -> Pointer:
    """Checking the values here, while they are in the cache, saves a pass over all the data."""
    inputs = row(job.layers[0].inputs, example)
    if not copy(row(job.examples, source), inputs, job.examples.columns):
        job.unusable[0] = 1
    return inputs


@inlined
def _prefetch_example(job: Job, source: int) -> None:
    """Shuffled rows defeat the processor's own guess at what comes next."""
    for start in range(0, job.examples.columns + LANES - 1, LANES):
        prefetch(row(job.examples, source) + start)


@inlined
def _scheduled_rate(job: Job, seen: float) -> float:
    if not job.cycle_epochs:
        return job.rate
    progress = seen / (job.cycle_epochs * job.epoch_size)
    return job.rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


@inlined
def _share(start: int, stop: int, thread: int, threads: int) -> Span:
    if threads == 1:
        return start, stop
    count = stop - start
    return start + count * thread // threads, start + count * (thread + 1) // threads


@inlined
def _wait_for_all(arrivals: Pointer, threads: int) -> None:
    """A barrier. It spins, because the wait is usually shorter than a sleep and a wake-up."""
    if threads == 1:
        return
    everyone, spins = (increment_shared(arrivals) // threads + 1) * threads, 0
    while read_shared(arrivals) < everyone:
        spins += 1
        if spins > SPINS_BEFORE_YIELDING:
            yield_processor()
