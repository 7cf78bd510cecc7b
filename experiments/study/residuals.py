"""How good a finished regression is, judged from its predictions for labelled test rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.dataset import Floats, Integers
from ..statistics import (
    Estimate,
    Verdict,
    compare_errors,
    compare_rmse,
    judge,
    mae,
    mean,
    proportion,
    r2,
    rmse,
)
from .advice import FEW_ROWS, GUESSES, Advice, Contest
from .calibration import Confidence, judge_confidence

PROMISED = 0.9
"""The share of rows that a model's prediction intervals should hold."""
FAR = 0.8
"""An RMSE below this share of another is far lower."""
VAGUE = 20
"""The ratio of its limits beyond which an interval says nothing."""


@dataclass(frozen=True)
class ValueScore:
    rmse: Estimate
    mae: Estimate
    r2: Estimate


@dataclass(frozen=True)
class ValueComparison:
    """The network against a baseline, on RMSE."""

    baseline: str
    score: ValueScore
    p: float
    verdict: Verdict


@dataclass(frozen=True)
class Coverage:
    """The share of rows inside their prediction intervals, and the median width of these."""

    share: Estimate
    width: float
    verdict: Confidence
    promised: float = PROMISED


@dataclass(frozen=True, eq=False)
class ValueAssessment:
    """`bias` is the mean of predicted less actual. Half of the misses are within `median_miss`."""

    rows: int
    score: ValueScore
    comparisons: Sequence[ValueComparison]
    advice: Advice | None
    bias: Estimate
    median_miss: float
    coverage: Coverage | None
    actual: Floats
    predicted: Floats

    @property
    def scarce(self) -> bool:
        return self.rows < FEW_ROWS

    @property
    def vague(self) -> bool:
        """Whether the interval of the average miss is missing, or too wide to mean anything."""
        return not self.score.mae.high <= VAGUE * self.score.mae.low

    @property
    def leaning(self) -> str | None:
        """Whether predictions run "high" or "low" by more than chance explains."""
        return "high" if self.bias.low > 0 else "low" if self.bias.high < 0 else None


def assess_values(
    outputs: Floats,
    labels: Floats,
    baselines: Mapping[str, Floats] | None = None,
    groups: Integers | None = None,
    bounds: Floats | None = None,
) -> ValueAssessment:
    """`outputs` and each baseline's are (rows, 1), and `bounds` is (rows, 2)."""
    predicted = outputs[:, 0].astype(float)
    theirs = {name: one[:, 0] for name, one in (baselines or {}).items()}
    contest = Contest.of("rmse", predicted, theirs, partial(compare_rmse, labels, groups=groups))
    score = _score(labels, predicted, groups)
    proven = any(
        _far_closer(labels, predicted, theirs[one], groups) for one in GUESSES if one in theirs
    )
    return ValueAssessment(
        rows=len(labels),
        score=score,
        comparisons=[
            ValueComparison(name, _score(labels, theirs[name], groups), one.p, one.verdict)
            for name, one in contest.findings.items()
        ],
        advice=contest.advice(score.rmse.value, proven),
        bias=mean(predicted - labels, groups),
        median_miss=float(np.median(np.abs(predicted - labels))),
        coverage=None if bounds is None else _coverage(labels, bounds, groups),
        actual=labels,
        predicted=predicted,
    )


def _score(actual: Floats, predicted: Floats, groups: Integers | None) -> ValueScore:
    return ValueScore(*(measure(actual, predicted, groups) for measure in (rmse, mae, r2)))


def _far_closer(actual: Floats, ours: Floats, guess: Floats, groups: Integers | None) -> bool:
    """By counting the rows on which each is closer, since one wild row can swamp a test of RMSE."""
    gaps = np.abs(ours - actual) - np.abs(guess - actual)
    [found] = judge([compare_errors(gaps > 0, gaps < 0, groups)])
    far = rmse(actual, ours).value < FAR * rmse(actual, guess).value
    return far and found.verdict is Verdict.BETTER


def _coverage(actual: Floats, bounds: Floats, groups: Integers | None) -> Coverage:
    low, high = bounds.T
    share = proportion((low <= actual) & (actual <= high), groups)
    return Coverage(share, float(np.median(high - low)), judge_confidence(PROMISED, share))
