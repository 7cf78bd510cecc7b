"""The class that matters, and the probability from which a row is given it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.dataset import Floats, Integers, Labels
from ...core.decision import EVEN, Decision
from ...core.errors import NnetError, option
from ..plan import Plan

RARE = 1 / 3
CANDIDATES = np.array([digits / 10**places for places in (5, 4, 3, 2) for digits in range(10, 100)])
"""Thresholds have two significant digits, so the one in the report is the one in the model."""
SHOWN = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
MAX_LISTED_CLASSES = 8


@dataclass(frozen=True)
class Operation:
    """What one threshold does on the test rows. `lift` is the precision over the class's share."""

    threshold: float
    flagged: int
    found: int
    recall: float
    precision: float
    lift: float
    error: float


@dataclass(frozen=True)
class Thresholds:
    """`balanced` is the held-out folds' choice for a rare class, and otherwise None."""

    chosen: Operation
    balanced: Operation | None
    table: Sequence[Operation]


def is_rare(share: float) -> bool:
    return share < RARE


def rarer_class(labels: Integers) -> int | None:
    """Of two classes the rarer, or the later if they are even. None if there are more."""
    present, counts = np.unique(labels, return_counts=True)
    return int(present[int(counts[1] <= counts[0])]) if len(present) == 2 else None


def positive_class(source: str, classes: Sequence[str], labels: Labels, plan: Plan) -> int | None:
    """The class that matters, given the training labels. Options that do not fit are refused."""
    for name in "threshold", "metric":
        if (value := getattr(plan, name)) is not None and len(classes) != 2:
            there = f"there are {len(classes)}" if classes else "the target is numeric"
            raise NnetError(f"{source}: {option(name, value)} needs two classes, but {there}")
    if plan.positive is None:
        return rarer_class(labels) if classes else None
    present = [classes[label] for label in np.unique(labels)] if classes else []
    if plan.positive not in present:
        listed = ", ".join(map(repr, present[:MAX_LISTED_CLASSES]))
        listed += ", ..." * (len(present) > MAX_LISTED_CLASSES)
        there = f"the classes are {listed}" if classes else "the target is numeric"
        raise NnetError(f"{source}: {option('positive', plan.positive)} is no class; {there}")
    return classes.index(plan.positive)


def decide(held_out: Floats, labels: Integers, positive: int | None, plan: Plan) -> Decision | None:
    """The decision of a model of two classes, given its probabilities for held-out rows."""
    if positive is None or held_out.shape[1] != 2:
        return None
    if plan.metric:
        return Decision(positive, best_threshold(held_out, labels, positive, plan.metric))
    return Decision(positive, EVEN if plan.threshold is None else plan.threshold)


def best_threshold(probabilities: Floats, labels: Integers, positive: int, metric: str) -> float:
    """Of thresholds that do equally well, the one that is nearest to even."""
    found, false, inside, outside = _counts(probabilities, labels, positive, CANDIDATES)
    merit = {
        "error": found - false,
        "balanced": found * outside - false * inside,
        "f1": 2 * found / (found + false + inside),
    }[metric]
    best = CANDIDATES[merit == merit.max()]
    return float(best[np.abs(best - EVEN).argmin()])


def try_thresholds(
    probabilities: Floats,
    labels: Integers,
    decision: Decision,
    held_out: Floats,
    train_labels: Integers,
) -> Thresholds:
    positive = decision.positive
    share = float(np.mean(train_labels == positive))
    balanced = None
    if is_rare(min(share, 1 - share)):
        balanced = best_threshold(held_out, train_labels, positive, "balanced")
    marked = [EVEN, decision.threshold, balanced or EVEN]
    usual = (one for one in SHOWN if one >= min(share / 3, 0.1))
    levels = np.union1d(marked, [one for one in usual if not np.isclose(marked, one, 0.05).any()])
    found, false, inside, outside = _counts(probabilities, labels, positive, levels)
    with np.errstate(invalid="ignore"):
        recall, precision = found / np.float64(inside), found / (found + false)
        lift = precision * (inside + outside) / np.float64(inside)
    # A row of a class that was never trained on is wrong on either side of the threshold.
    others = labels == 1 - positive
    _, mistaken, _, _ = _counts(probabilities[others], labels[others], positive, levels)
    error = 1 - (found + others.sum() - mistaken) / len(labels)
    columns = (levels, found + false, found, recall, precision, lift, error)
    table = {row[0]: Operation(*row) for row in zip(*(c.tolist() for c in columns), strict=True)}
    return Thresholds(table[decision.threshold], table.get(balanced), list(table.values()))


def _counts(
    probabilities: Floats, labels: Integers, positive: int, thresholds: Floats
) -> tuple[Integers, Integers, int, int]:
    """The rows that each threshold flags inside the class and outside it, and the rows of each."""
    scores = probabilities[:, positive].astype(float)
    inside, outside = np.sort(scores[labels == positive]), np.sort(scores[labels != positive])
    found, false = (len(side) - np.searchsorted(side, thresholds) for side in (inside, outside))
    return found, false, len(inside), len(outside)
