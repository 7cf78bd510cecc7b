"""Timing things side by side, and the rows that come of it."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
MIN_ROUNDS, MAX_ROUNDS, SECONDS_PER_RACE = 3, 1000, 2.0


@dataclass(frozen=True)
class Row:
    """`theirs / ours` should reach any `target`. `fault` says why the comparison does not count."""

    work: str
    ours: float
    against: str
    theirs: float
    target: float | None = 1.0
    unit: str = "s"
    note: str = ""
    fault: str = ""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def met(self) -> bool:
        return self.ratio >= (self.target or 0) and not self.fault


def limit(work: str, ours: float, most: float, unit: str = "s") -> Row:
    return Row(work, ours, "limit", most, unit=unit)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(entrants: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Median seconds, after a warm-up. Entrants take turns, so that noise falls on all alike."""
    for work in entrants.values():
        work()
    laps: list[list[float]] = []
    while len(laps) < MIN_ROUNDS or (
        len(laps) < MAX_ROUNDS and sum(map(sum, laps)) < SECONDS_PER_RACE
    ):
        laps.append([seconds(work) for work in entrants.values()])
    return dict(zip(entrants, map(median, zip(*laps, strict=True)), strict=True))


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    """Processes started inside this block see only so many cores."""
    available = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(available)[-cores:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, available)


def one_core_each() -> ProcessPoolExecutor:
    """A process for each of the available cores, which sees that core alone."""
    context, cores = get_context("spawn"), os.sched_getaffinity(0)
    free = context.SimpleQueue()
    for core in cores:
        free.put(core)
    return ProcessPoolExecutor(len(cores), context, _take_core, (free,))


def _take_core(free: "SimpleQueue[int]") -> None:
    os.sched_setaffinity(0, [free.get()])
