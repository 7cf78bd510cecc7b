"""Stochastic gradient descent and prediction: the loops over batches.

Every thread runs the same code on its own share of the work.
"""

from .activations import to_deltas, to_probabilities
from .layers import backward, forward, update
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
PREFETCHED_LINES = 48
SPINS_BEFORE_YIELDING = 2000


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
    layers, threads, scratch = job.layers, len(job.scratch), job.scratch[thread]
    output = layers[len(layers) - 1]
    order, labels = job.orders + epoch * job.epoch_size, job.labels + epoch * job.epoch_size
    totals = job.epoch_scores + 2 * epoch
    ahead = 1 + PREFETCHED_LINES // lines_in(job.examples.columns)
    for start in range(0, job.epoch_size, job.batch_size):
        size = min(job.batch_size, job.epoch_size - start)
        first, last = _share(size, thread, threads)
        seen = (job.first_epoch + epoch) * job.epoch_size + start
        rate, key = _scheduled_rate(job, seen + size / 2), subkey(job.seed, seen)

        for example in range(first, last):
            inputs = _load_example(job, order[start + example], example)
            _prefetch_example(job, order[min(start + example + ahead, job.epoch_size - 1)])
            if job.distortion.channels:
                distort(inputs, job.distortion, subkey(subkey(key, -1), example), scratch)
        _forward_pass(job, first, last, key, scratch)

        for example in range(first, last):
            label, units = labels[start + example], output.outputs.columns
            deltas = row(output.deltas, example)
            loss, best = to_probabilities(row(output.outputs, example), units, label, deltas)
            to_deltas(deltas, units, label, -rate / size)
            job.batch_scores[2 * example], job.batch_scores[2 * example + 1] = loss, best == label
        for depth in range(len(layers) - 1, -1, -1):
            backward(layers[depth], first, last, subkey(key, depth), scratch)
        _wait_for_all(job.arrivals, threads)

        for depth in range(len(layers)):
            rows = layers[depth].weights.rows
            top, bottom = _share(lines_in(rows), thread, threads)
            if top < bottom:
                top, bottom, decay = top * LANES, min(bottom * LANES, rows), rate * job.weight_decay
                update(layers[depth], size, top, bottom, job.momentum, decay, scratch)
        if thread == 0:
            for example in range(size):
                totals[0] += job.batch_scores[2 * example]
                totals[1] += job.batch_scores[2 * example + 1]
        _wait_for_all(job.arrivals, threads)


@kernel
def predict(job: Job, thread: int) -> None:
    """Each thread keeps to its own rows of the batch, so none waits for another."""
    output = job.layers[len(job.layers) - 1]
    first, limit = _share(job.batch_size, thread, len(job.scratch))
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
def _share(count: int, thread: int, threads: int) -> tuple[int, int]:
    if threads == 1:
        return 0, count
    return count * thread // threads, count * (thread + 1) // threads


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
