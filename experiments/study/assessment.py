"""How good a finished classifier is, judged from its probabilities for labelled test rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

from ...core.dataset import Dataset, Floats, Integers
from ..statistics import ALPHA, Disagreement, Estimate, auc, holm, mcnemar, wilson
from .search import brier_score

MAX_BINS, ROWS_PER_BIN = 10, 15


@dataclass(frozen=True)
class Score:
    """`balanced_error` is the mean of each test class's own error rate."""

    wrong: int
    error: Estimate
    balanced_error: float
    brier: float


@dataclass(frozen=True)
class Comparison:
    """The network, first in `disagreement`, against a baseline. `p` is Holm-adjusted."""

    baseline: str
    score: Score
    disagreement: Disagreement
    p: float
    verdict: str


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class against the rest. Each curve is (points, 2), with the horizontal axis first."""

    auc: Estimate
    average_precision: float
    roc: Floats
    precision_recall: Floats


@dataclass(frozen=True, eq=False)
class ClassResult:
    """`ranking` needs training rows of the class, and test rows both inside and outside it."""

    name: str
    train_rows: int
    test_rows: int
    recall: Estimate
    precision: Estimate
    ranking: Ranking | None


@dataclass(frozen=True)
class Bin:
    rows: int
    confidence: float
    accuracy: Estimate


@dataclass(frozen=True, eq=False)
class Assessment:
    """`classes` are those that have any rows. `confusion[true, predicted]` is in their order."""

    score: Score
    comparisons: Sequence[Comparison]
    classes: Sequence[ClassResult]
    confusion: Integers
    calibration: Sequence[Bin]
    confidence: float


def assess(
    probabilities: Floats, baselines: Mapping[str, Floats], train: Dataset, test: Dataset
) -> Assessment:
    predicted, confidences = probabilities.argmax(axis=1), probabilities.max(axis=1).astype(float)
    occurring = np.unique(np.concatenate([train.labels, test.labels, predicted]))
    confusion = np.zeros((len(test.classes),) * 2, int)
    np.add.at(confusion, (test.labels, predicted), 1)
    return Assessment(
        score=_score(probabilities, test.labels),
        comparisons=_compare(predicted == test.labels, baselines, test.labels),
        classes=[_class_result(one, probabilities, confusion, train, test) for one in occurring],
        confusion=confusion[np.ix_(occurring, occurring)],
        calibration=_calibration(confidences, predicted == test.labels),
        confidence=float(confidences.mean()),
    )


def _score(probabilities: Floats, labels: Integers) -> Score:
    wrong = probabilities.argmax(axis=1) != labels
    return Score(
        wrong=int(wrong.sum()),
        error=wilson(int(wrong.sum()), len(labels)),
        balanced_error=fmean(wrong[labels == label].mean() for label in np.unique(labels)),
        brier=brier_score(probabilities, labels),
    )


def _compare(
    right: Integers, baselines: Mapping[str, Floats], labels: Integers
) -> list[Comparison]:
    tests = [mcnemar(right, theirs.argmax(axis=1) == labels) for theirs in baselines.values()]
    adjusted = holm([test.p for test in tests])
    return [
        Comparison(name, _score(baselines[name], labels), test, p, _verdict(test, p))
        for name, test, p in zip(baselines, tests, adjusted, strict=True)
    ]


def _verdict(test: Disagreement, p: float) -> str:
    if p >= ALPHA:
        return "cannot tell"
    return "better" if test.only_first > test.only_second else "worse"


def _class_result(
    label: int, probabilities: Floats, confusion: Integers, train: Dataset, test: Dataset
) -> ClassResult:
    train_rows, test_rows = int(np.sum(train.labels == label)), int(confusion[label].sum())
    found = int(confusion[label, label])
    can_rank = train_rows and 0 < test_rows < len(test)
    return ClassResult(
        name=test.classes[label],
        train_rows=train_rows,
        test_rows=test_rows,
        recall=wilson(found, test_rows),
        precision=wilson(found, int(confusion[:, label].sum())),
        ranking=_ranking(test.labels == label, probabilities[:, label]) if can_rank else None,
    )


def _ranking(positive: Integers, scores: Floats) -> Ranking:
    false_rate, true_rate, _ = roc_curve(positive, scores)
    precision, recall, _ = precision_recall_curve(positive, scores, drop_intermediate=True)
    return Ranking(
        auc=auc(positive, scores),
        average_precision=float(average_precision_score(positive, scores)),
        roc=np.column_stack([false_rate, true_rate]),
        precision_recall=np.column_stack([recall, precision]),
    )


def _calibration(confidences: Floats, right: Integers) -> list[Bin]:
    """Bins of equal size, from the least confident predictions to the most."""
    count = min(max(len(right) // ROWS_PER_BIN, 1), MAX_BINS)
    return [
        Bin(len(rows), float(confidences[rows].mean()), wilson(int(right[rows].sum()), len(rows)))
        for rows in np.array_split(np.argsort(confidences, kind="stable"), count)
    ]
