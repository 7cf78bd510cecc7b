"""Whether more rows would help, judged from the last step of the learning curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..statistics import Verdict, compare_seeds, judge

WORTHWHILE = 0.05
"""The share of the squared error that a doubling of the rows must remove to be called a help."""
LEVEL = 0.1
"""A curve has levelled off only if a gain of this share is ruled out."""


class Outlook(StrEnum):
    HELP = "help"
    LITTLE = "little"
    UNKNOWN = "cannot tell"


@dataclass(frozen=True)
class Growth:
    """From `fewer` rows to `more`, the held-out squared error fell by the share `gain`."""

    outlook: Outlook
    fewer: int
    more: int
    gain: float


def judge_growth(rows: Sequence[int], squared_errors: Sequence[Sequence[float]]) -> Growth | None:
    """`squared_errors` has each fold's mean for each number of `rows`; NaN where a run failed."""
    if len(rows) < 2:
        return None
    pairs = np.array(squared_errors[-2:], float)
    before, after = pairs[:, np.isfinite(pairs).all(axis=0) & (pairs > 0).all(axis=0)]
    if not len(before):
        return None
    # Logarithms, because folds differ far more in their errors than in the share that falls.
    [found] = judge([compare_seeds(np.log(after), np.log(before))])
    gain, most = 1 - math.exp(found.difference.value), 1 - math.exp(found.difference.low)
    if found.verdict is Verdict.BETTER and gain >= WORTHWHILE:
        outlook = Outlook.HELP
    else:
        outlook = Outlook.LITTLE if gain < WORTHWHILE and most < LEVEL else Outlook.UNKNOWN
    return Growth(outlook, rows[-2], rows[-1], gain)
