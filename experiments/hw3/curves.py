"""What the runs of one size of network show: its learning curve and its ROC curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.dataset import Floats
from .. import statistics
from ..statistics import Difference, Estimate, Roc, Verdict
from ..sweep import Repeats
from .data import Problem


@dataclass(frozen=True, eq=False)
class Curve:
    """Error rates, (seeds, checkpoints), of the runs that did not diverge.

    `final` is the mean test error at the end, with the Wilson interval of one network that made
    as many mistakes. `rise` is how far it lies above its lowest mean, at checkpoint `lowest`, and
    `ending` is the verdict of the seeds on that.
    """

    hidden: int
    train: Floats
    test: Floats
    final: Estimate
    lowest: int
    rise: Difference
    ending: Verdict

    @property
    def rises(self) -> bool:
        return self.rise.value > 0

    @property
    def overfits(self) -> bool:
        """Whether test error rose by more than seed noise while training error fell."""
        train = self.train.mean(axis=0)
        return self.ending is Verdict.WORSE and bool(train[-1] < train[self.lowest])


@dataclass(frozen=True, eq=False)
class Areas:
    """The ROC curve of the seed that is shown, if it has one, and the AUC of every seed."""

    hidden: int
    roc: Roc | None
    aucs: Floats


def curve_of(problem: Problem, hidden: int, seeds: Repeats, epochs: Sequence[int]) -> Curve:
    train, test = (
        np.column_stack([seeds.errors(name, epoch) for epoch in epochs])[list(seeds.finished)]
        for name in ("train", "test")
    )
    means, rows = test.mean(axis=0), len(problem.test)
    final = replace(statistics.wilson(means[-1] * rows, rows), value=float(means[-1]))
    lowest = int(np.flatnonzero(np.isclose(means, means.min()))[-1])
    if lowest == len(epochs) - 1:
        return Curve(hidden, train, test, final, lowest, Difference(0), Verdict.CANNOT_TELL)
    # The lowest point was picked from among all the earlier ones, so they are judged together.
    rises = [statistics.compare_seeds(test[:, -1], earlier) for earlier in test.T[:-1]]
    found = statistics.judge(rises)[lowest]
    rise = replace(found.difference, p=found.p)
    return Curve(hidden, train, test, final, lowest, rise, found.verdict)


def areas_of(problem: Problem, hidden: int, shown: Repeats, seeds: Repeats) -> Areas:
    roc = None if shown.failure else statistics.roc(*problem.ranked(shown.runs[0]))
    aucs = np.array([statistics.auc(*problem.ranked(run)).value for run in seeds.finished.values()])
    return Areas(hidden, roc, aucs[np.isfinite(aucs)])
