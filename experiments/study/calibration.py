"""Whether a model is right as often as it claims to be."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ...core.columns import Mask
from ...core.dataset import Floats, Integers
from ..statistics import Estimate, proportion

MAX_BINS, ROWS_PER_BIN = 10, 15


class Confidence(StrEnum):
    OVER = "overconfident"
    UNDER = "underconfident"
    FITTING = "fitting"


@dataclass(frozen=True)
class Bin:
    rows: int
    confidence: float
    accuracy: Estimate


def judge_confidence(claimed: float, achieved: Estimate) -> Confidence:
    """Both are shares of rows that are right: as the model expects, and as it turned out."""
    if claimed > achieved.high:
        return Confidence.OVER
    return Confidence.UNDER if claimed < achieved.low else Confidence.FITTING


def share_among(rows: Mask | Integers, hits: Mask, groups: Integers | None) -> Estimate:
    """The share of `rows` that are hits."""
    return proportion(hits[rows], None if groups is None else groups[rows])


def calibration_bins(confidences: Floats, right: Mask, groups: Integers | None) -> list[Bin]:
    """Bins of equal size, from the least confident predictions to the most."""
    count = min(max(len(right) // ROWS_PER_BIN, 1), MAX_BINS)
    return [
        Bin(len(rows), float(confidences[rows].mean()), share_among(rows, right, groups))
        for rows in np.array_split(np.argsort(confidences, kind="stable"), count)
    ]
