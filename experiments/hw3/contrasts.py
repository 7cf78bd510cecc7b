"""Whether hidden units help: each larger network against the smallest, seed by seed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import statistics
from ..runs import Run
from ..statistics import Difference, Verdict
from ..statistics.estimates import NEGLIGIBLE
from ..sweep import Repeats
from .data import Problem

Measure = Literal["error", "AUC"]


@dataclass(frozen=True, eq=False)
class Pairing:
    """The runs of a network with `hidden` units, and those of the smallest."""

    problem: Problem
    measure: Measure
    hidden: int
    larger: Repeats
    smallest: Repeats

    def by_seed(self) -> list[Difference]:
        """The gap on the test rows, for each seed with which both finished and it is defined."""
        ours, theirs = self.larger.finished, self.smallest.finished
        gaps = [self._gap(run, theirs[seed]) for seed, run in ours.items() if seed in theirs]
        return [gap for gap in gaps if np.isfinite(gap.value)]

    def _gap(self, first: Run, second: Run) -> Difference:
        if self.measure == "AUC":
            return statistics.compare_auc(*self.problem.ranked(first, second))
        return statistics.compare_errors(self.problem.wrong(first), self.problem.wrong(second))


@dataclass(frozen=True)
class Contrast:
    """A larger network less the smallest, and the `verdict` on the larger.

    `gap` shows seed noise, and is `steady` if it is more than that. `better`, `worse` and
    `significant` count seeds, the last by each one's own test. `p` is what the verdict rests on.
    """

    problem: str
    measure: Measure
    hidden: int
    gap: Difference
    steady: bool
    seeds: int
    better: int
    worse: int
    significant: int
    p: float
    verdict: Verdict


def contrasts_of(pairings: Iterable[Pairing]) -> tuple[Contrast, ...]:
    """Those that have anything to compare, judged as one family."""
    compared = {pairing: gaps for pairing in pairings if (gaps := pairing.by_seed())}
    findings = statistics.judge([statistics.over_seeds(gaps) for gaps in compared.values()])
    contrasts = []
    for (pairing, gaps), found in zip(compared.items(), findings, strict=True):
        gap = statistics.compare_seeds([one.value for one in gaps], np.zeros(len(gaps)))
        contrasts.append(
            Contrast(
                pairing.problem.name,
                pairing.measure,
                pairing.hidden,
                gap,
                steady=_stands_alone(gap),
                seeds=len(gaps),
                better=sum(one.gain > NEGLIGIBLE for one in gaps),
                worse=sum(one.gain < -NEGLIGIBLE for one in gaps),
                significant=sum(map(_stands_alone, gaps)),
                p=found.p,
                verdict=found.verdict,
            )
        )
    return tuple(contrasts)


def _stands_alone(gap: Difference) -> bool:
    """Whether the gap would count if it were the only one."""
    return statistics.judge([gap])[0].verdict is not Verdict.CANNOT_TELL
