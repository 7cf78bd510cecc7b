"""The class that matters, and the probability from which a row is given it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.decision import EVEN, Decision
from ...core.errors import NnetError, option
from ...core.table import Table
from ..plan import Plan
from ..splits import labels_of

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


def positive_class(train: Table, plan: Plan) -> int | None:
    """The class that matters. Options that do not suit the table are refused."""
    classes = train.schema.classes
    given = [one for one in ("threshold", "metric", "positive") if getattr(plan, one) is not None]
    if given and given[0] != "positive" and len(classes) != 2:
        has = f"{len(classes)} classes" if classes else "a numeric target"
        problem = f"{option(given[0], getattr(plan, given[0]))} needs two classes"
        raise NnetError(f"{train.source}: {problem}, but the table has {has}")
    if plan.positive is None:
        return rarer_class(labels_of(train)) if classes else None
    present = [classes[label] for label in np.unique(labels_of(train))] if classes else []
    if plan.positive not in present:
        listed = ", ".join(map(repr, present[:MAX_LISTED_CLASSES]))
        listed += ", ..." * (len(present) > MAX_LISTED_CLASSES)
        has = f"the training rows have {listed}" if classes else "the target is numeric"
        raise NnetError(f"{train.source}: {option('positive', plan.positive)} is no class; {has}")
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
    if metric == "f1":
        merit = 2 * found / (found + false + inside)
    else:
        merit = found * outside - false * inside if metric == "balanced" else found - false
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
    shown = {one for one in SHOWN if one >= min(share / 3, 0.1)}
    levels = np.array(sorted({*shown, decision.threshold, balanced or EVEN}))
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
