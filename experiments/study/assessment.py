"""How good a finished classifier is, judged from its probabilities for labelled test rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import confusion_matrix

from ...core.dataset import Floats, Integers
from ...core.decision import Decision
from ...core.tasks import Classification
from ..statistics import (
    Difference,
    Disagreement,
    Estimate,
    Verdict,
    auc,
    compare_auc,
    compare_errors,
    compare_mean_auc,
    mcnemar,
    mean_auc,
    proportion,
)
from .advice import FEW_ROWS, GUESSES, Advice, Contest
from .calibration import Bin, Confidence, calibration_bins, judge_confidence
from .classes import Answers, ClassResult, Curves
from .thresholds import is_rare, rarer_class


@dataclass(frozen=True)
class Score:
    """`balanced_error` is the mean of each test class's own error rate.

    `auc` is that of the class that matters or, without one, the mean over the classes.
    """

    wrong: int
    error: Estimate
    balanced_error: float
    brier: float
    auc: Estimate


@dataclass(frozen=True)
class Comparison:
    """The network, first in `disagreement`, against a baseline: on the error, and then on AUC."""

    baseline: str
    score: Score
    disagreement: Disagreement
    p: float
    verdict: Verdict
    auc_p: float
    auc_verdict: Verdict


@dataclass(frozen=True, eq=False)
class Assessment:
    """`classes` are those that have any rows. `confusion[true, predicted]` is in their order.

    `positive` is the class that matters, if one does. With `finding_first`, the error says little,
    since that class is rare or the threshold is not even. `confidence` and `accuracy` are those of
    the likeliest class, whatever the threshold.
    """

    rows: int
    score: Score
    comparisons: Sequence[Comparison]
    advice: Advice | None
    classes: Sequence[ClassResult]
    positive: ClassResult | None
    finding_first: bool
    curves: Sequence[Curves]
    confusion: Integers
    calibration: Sequence[Bin]
    confidence: float
    accuracy: Estimate
    confidence_verdict: Confidence

    @property
    def scarce(self) -> bool:
        """Whether the figures rest on a handful of rows, in all or of the class that matters."""
        return (self.positive.test_rows if self.positive else self.rows) < FEW_ROWS

    @property
    def hardest(self) -> ClassResult:
        """The class of which least is found, giving small ones the benefit of the doubt."""
        return min((one for one in self.classes if one.test_rows), key=lambda one: one.recall.high)


def assess(
    probabilities: Floats,
    labels: Integers,
    classes: Sequence[str],
    train_labels: Integers,
    baselines: Mapping[str, Floats] | None = None,
    groups: Integers | None = None,
    positive: int | None = None,
    decision: Decision | None = None,
) -> Assessment:
    """`classes` may go beyond those of `probabilities`. Of two, the rarer matters by default."""
    trained = np.bincount(train_labels, minlength=len(classes))
    if positive is None:
        positive = decision.positive if decision else rarer_class(train_labels)
    judge = _Judge(labels, groups, positive, decision)
    answers = Answers(probabilities, judge.answers(probabilities), labels, groups)
    occurring = np.union1d(np.flatnonzero(trained), np.append(labels, answers.predicted)).tolist()
    results = {one: answers.on_class(one, classes[one], int(trained[one])) for one in occurring}
    matters = None if positive is None else results[positive]
    score = judge.score(probabilities)
    by_rank = matters is not None or is_rare(1 - trained.max() / trained.sum())
    comparisons, advice = judge.compare(probabilities, score, baselines or {}, by_rank)

    confidences, right = probabilities.max(axis=1).astype(float), probabilities.argmax(1) == labels
    accuracy = proportion(right, groups)
    moved = decision is not None and decision != Decision(decision.positive)
    return Assessment(
        rows=len(labels),
        score=score,
        comparisons=comparisons,
        advice=advice,
        classes=list(results.values()),
        positive=matters,
        finding_first=bool(matters and (moved or is_rare(matters.train_rows / trained.sum()))),
        curves=answers.curves([matters] if matters else list(results.values())),
        confusion=confusion_matrix(labels, answers.predicted, labels=occurring),
        calibration=calibration_bins(confidences, right, groups),
        confidence=float(confidences.mean()),
        accuracy=accuracy,
        confidence_verdict=judge_confidence(float(confidences.mean()), accuracy),
    )


@dataclass(frozen=True, eq=False)
class _Judge:
    """Measures any classifier's probabilities in the same way."""

    labels: Integers
    groups: Integers | None
    positive: int | None
    decision: Decision | None

    def answers(self, probabilities: Floats, name: str = "") -> Integers:
        """A guess keeps to the commonest class, wherever the threshold lies."""
        if self.decision and name not in GUESSES:
            return self.decision.apply(probabilities)
        return np.asarray(probabilities.argmax(axis=1))

    def score(self, probabilities: Floats, name: str = "") -> Score:
        labels, wrong = self.labels, self.answers(probabilities, name) != self.labels
        rows = np.bincount(labels)
        squares = Classification(probabilities.shape[1]).squared_errors(probabilities, labels)
        return Score(
            wrong=int(wrong.sum()),
            error=proportion(wrong, self.groups),
            balanced_error=float(np.mean(np.bincount(labels, wrong)[rows > 0] / rows[rows > 0])),
            brier=float(squares.mean()),
            auc=mean_auc(labels, probabilities, self.groups)
            if self.positive is None
            else auc(labels == self.positive, probabilities[:, self.positive], self.groups),
        )

    def compare(
        self, ours: Floats, score: Score, baselines: Mapping[str, Floats], by_rank: bool
    ) -> tuple[list[Comparison], Advice | None]:
        wrong = self.answers(ours) != self.labels
        theirs = {name: self.answers(one, name) != self.labels for name, one in baselines.items()}
        errors = Contest.of("error", wrong, theirs, lambda a, b: compare_errors(a, b, self.groups))
        areas = Contest.of("auc", ours, baselines, self._compare_areas)
        comparisons = [
            Comparison(
                baseline=name,
                score=self.score(outputs, name),
                disagreement=mcnemar(~wrong, ~theirs[name], self.groups),
                p=errors.findings[name].p,
                verdict=errors.findings[name].verdict,
                auc_p=areas.findings[name].p,
                auc_verdict=areas.findings[name].verdict,
            )
            for name, outputs in baselines.items()
        ]
        if by_rank and not math.isnan(score.auc.value):
            return comparisons, areas.advice(1 - score.auc.value)
        return comparisons, errors.advice(score.error.value)

    def _compare_areas(self, first: Floats, second: Floats) -> Difference:
        if (label := self.positive) is None:
            return compare_mean_auc(self.labels, first, second, self.groups)
        return compare_auc(self.labels == label, first[:, label], second[:, label], self.groups)
