"""The threads that run a kernel, and stopping them."""

from collections.abc import Callable, Sequence
from threading import Thread

import numpy as np

from .cores import available_cores

MULTIPLICATIONS_PER_THREAD = 2_000_000
"""With less work than this between two barriers, another thread costs more than it saves."""
WAKE_SECONDS = 0.1
"""On Windows, Ctrl-C does not interrupt a wait."""


class HaltedError(Exception):
    """Another thread asked for the work to stop."""


class Halt:
    """A flag that kernels read between batches and at every barrier."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.int64)

    def set(self) -> None:
        self.flag[0] = 1

    def check(self) -> None:
        if self.flag[0]:
            raise HaltedError


def count_threads(multiplications: int, most: int | None) -> int:
    """How many threads repay themselves on this much work."""
    useful = multiplications // MULTIPLICATIONS_PER_THREAD
    return 1 if useful < 2 else min(useful, most or available_cores())


def run_together(tasks: Sequence[Callable[[], object]], halt: Halt) -> None:
    """Run each on its own thread, which leaves this one free to be interrupted."""
    team = [Thread(target=task) for task in tasks]
    try:
        for member in team:
            member.start()
        for member in team:
            while member.is_alive():
                member.join(WAKE_SECONDS)
    except BaseException:
        halt.set()
        raise
