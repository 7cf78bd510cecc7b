"""What one thread knows of the batch in hand, and how threads share the work.

Forward and backward passes divide a batch by example, and updates divide the weights by row. So
no sum is shared, and the number of threads changes no result. Layers for images must sum over
examples, and do it as layers/chunks.py says.
"""

from dataclasses import dataclass

from .linalg.matrices import lines_in
from .linalg.memory import Indices, Reals, Scratch
from .linalg.simd import LANES, WITH_IMAGES, increment_shared, inlined, read_shared, yield_processor

SPINS_BEFORE_YIELDING = 2000
Span = tuple[int, int]


@dataclass(eq=False, repr=False)
class Rule:
    """The optimiser's settings. The last three change with every batch."""

    method: int = 0
    momentum: float = 0.0
    weight_decay: float = 0.0
    rate: float = 0.0
    mean_bias: float = 1.0  # how much of AdamW's running averages is still their starting zero
    square_bias: float = 1.0


@dataclass(eq=False, repr=False)
class Step:
    thread: int
    threads: int
    training: int  # 0 in prediction, when threads do not wait for one another
    batch_size: int  # of a full batch
    grain: int  # threads share a batch in chunks of this many examples
    scratch: Scratch
    gradient: Reals  # zeros, between uses
    rule: Rule
    arrivals: Indices  # the counter of the threads' barrier
    halt: Indices  # Python sets it to 1 to abandon the job
    begin: int = 0  # the batch is examples `begin` to `end` of those that are `loaded`
    end: int = 0
    loaded: int = 0
    first: int = 0  # this thread's share of them is `first` to `last`
    last: int = 0
    key: int = 0  # of this layer's random numbers in this batch


@inlined
def share(start: int, stop: int, step: Step) -> Span:
    """This thread's part of a range."""
    if step.threads == 1:
        return start, stop
    count, thread, threads = stop - start, step.thread, step.threads
    return start + count * thread // threads, start + count * (thread + 1) // threads


@inlined
def share_of_examples(start: int, stop: int, step: Step) -> Span:
    """This thread's part of a batch, in whole chunks."""
    if not WITH_IMAGES:
        return share(start, stop, step)
    first, last = share(0, (stop - start + step.grain - 1) // step.grain, step)
    return start + first * step.grain, min(start + last * step.grain, stop)


@inlined
def share_of_rows(rows: int, step: Step) -> Span:
    """This thread's rows of a matrix of weights. They start at a whole number of lines."""
    top, bottom = share(0, lines_in(rows), step)
    return top * LANES, min(bottom * LANES, rows)


@inlined
def is_halted(step: Step) -> bool:
    return bool(read_shared(step.halt))


@inlined
def wait_for_all(step: Step) -> None:
    """A barrier. It spins, because the wait is usually shorter than a sleep and a wake-up."""
    threads = step.threads
    if threads == 1:
        return
    everyone, spins = (increment_shared(step.arrivals) // threads + 1) * threads, 0
    while read_shared(step.arrivals) < everyone and not is_halted(step):
        spins += 1
        if spins > SPINS_BEFORE_YIELDING:
            yield_processor()
