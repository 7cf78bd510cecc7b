"""Training and prediction: the loops over batches. Every thread runs them on its own share."""

import math

from .distortion import distort
from .job import Job
from .linalg.matrices import copy, lines_in, row, rows_of
from .linalg.simd import (
    FLUSH_SUBNORMALS,
    LANES,
    WITH_IMAGES,
    Pointer,
    bits,
    inlined,
    kernel,
    lane_numbers,
    load,
    prefetch,
    store,
    swap_float_mode,
    where,
)
from .losses import answer, score
from .noise import subkey
from .optimisers import begin_step
from .step import Step, is_halted, share, share_of_examples, wait_for_all
from .toolchain.dispatch import backward, forward, prepare, update

WARM_UP = 0.25
"""The share of a one-cycle schedule in which the rate rises."""
PREFETCHED_LINES, PREFETCHED_ROWS = 400, 64
Tally = tuple[float, float, float]
"""The sum of the margins, the product of the totals, and the count of right answers."""


@kernel
def run(job: Job, step: Step) -> None:
    mode = swap_float_mode(FLUSH_SUBNORMALS)
    if step.thread == 0:
        for depth in range(len(job.layers)):
            prepare(job.layers[depth], step)
    wait_for_all(step)
    if step.training:
        for epoch in range(job.epochs):
            train_epoch(job, epoch, step)
    else:
        predict(job, step)
    swap_float_mode(mode)


@kernel
def train_epoch(job: Job, epoch: int, step: Step) -> None:
    """Examples are loaded a group at a time: one batch, or several if updates are deferred."""
    group, tally, stop = job.inputs.rows, (0.0, 1.0, 0.0), (epoch + 1) * job.epoch_size
    for start in range(stop - job.epoch_size, stop, group):
        if is_halted(step):
            return
        step.loaded = min(group, stop - start)
        _load_group(job, start, stop, step)
        for begin in range(0, step.loaded, step.batch_size):
            step.begin, step.end = begin, min(begin + step.batch_size, step.loaded)
            _learn(job, job.seen + start + begin, step)
        if step.thread == 0:
            tally = _add_scores(tally, job.objective.scores, step.loaded)
        wait_for_all(step)
    if step.thread == 0:
        margins, totals, right = tally
        job.epoch_scores[2 * epoch] = margins + math.log(totals)
        job.epoch_scores[2 * epoch + 1] = right


@inlined
def _learn(job: Job, seen: int, step: Step) -> None:
    """Learn from one batch, which comes after `seen` examples."""
    layers, size = job.layers, step.end - step.begin
    step.first, step.last = share_of_examples(step.begin, step.end, step)
    scale = begin_step(step.rule, _scheduled_rate(job, seen + size / 2))

    key = subkey(job.seed, seen)
    _forward_pass(job, key, step)
    score(job.objective, scale / size, step)
    for depth in range(len(layers) - 1, -1, -1):
        step.key = subkey(key, depth)
        backward(layers[depth], step)
    wait_for_all(step)
    for depth in range(len(layers)):
        update(layers[depth], step)


@kernel
def predict(job: Job, step: Step) -> None:
    """Each thread keeps to its own rows of the batch, so none waits for another."""
    step.first, limit = share(0, step.batch_size, step)
    for start in range(0, job.examples.rows - step.first, step.batch_size):
        if is_halted(step):
            return
        step.last = min(limit, job.examples.rows - start)
        for example in range(step.first, step.last):
            _load_example(job, start + example, example)
        _forward_pass(job, 0, step)
        answer(job.objective, rows_of(job.answers, start, job.answers.rows), step)


@kernel
def _forward_pass(job: Job, key: int, step: Step) -> None:
    for depth in range(len(job.layers)):
        step.key = subkey(key, depth)
        forward(job.layers[depth], step)


@inlined
def _load_group(job: Job, start: int, stop: int, step: Step) -> None:
    """This thread's share of the examples from `job.orders[start]` on, with their targets."""
    first, last = share_of_examples(0, step.loaded, step)
    ahead = 1 + min(PREFETCHED_LINES // lines_in(job.examples.columns), PREFETCHED_ROWS)
    for example in range(first, last):
        source = job.orders[start + example]
        inputs = _load_example(job, source, example)
        job.objective.targets[example] = job.targets[source]
        if job.weighted:
            job.objective.weights[example] = job.weights[source]
        _prefetch_example(job, job.orders[min(start + example + ahead, stop - 1)])
        if WITH_IMAGES and job.distortion.channels:
            key = subkey(subkey(subkey(job.seed, job.seen + start), -1), example)
            distort(inputs, job.distortion, key, step.thread)


@inlined
def _load_example(job: Job, source: int, example: int) -> Pointer:
    """Checking the values here, while they are in the cache, saves a pass over all the data."""
    examples, inputs = job.examples, row(job.inputs, example)
    count = examples.columns
    if count < LANES <= (examples.rows - source) * count:  # One line, which runs into later rows.
        bias = where(lane_numbers() != count, 0, 1)
        values = where(lane_numbers() < count, load(row(examples, source)), bias)
        store(inputs, values)
        usable = not bits(values * 0 != 0)
    else:
        usable = copy(row(examples, source), inputs, count)
    if not usable:
        job.unusable[0] = 1
    return inputs


@inlined
def _prefetch_example(job: Job, source: int) -> None:
    """Shuffled rows defeat the processor's own guess at what comes next."""
    prefetch(job.targets + source)
    for start in range(0, job.examples.columns + LANES - 1, LANES):
        prefetch(row(job.examples, source) + start)


@inlined
def _add_scores(tally: Tally, examples: Pointer, count: int) -> Tally:
    """A loss is margin + log(total). Multiplying the totals saves nearly every logarithm."""
    margins, totals, right = tally
    for example in range(count):
        margins += examples[3 * example]
        totals *= examples[3 * example + 1]
        right += examples[3 * example + 2]
        if totals > 1e200:
            margins, totals = margins + math.log(totals), 1.0
    return margins, totals, right


@inlined
def _scheduled_rate(job: Job, seen: float) -> float:
    if not job.cycle_epochs:
        return job.rate
    progress = seen / (job.cycle_epochs * job.epoch_size)
    return job.rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
