"""How a classifier does on each class: what it finds, what it claims, and how it ranks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve

from ...core.dataset import Floats, Integers
from ..statistics import Estimate, Roc, auc, roc
from .calibration import share_among

MAX_CURVES = 6


@dataclass(frozen=True)
class Ranking:
    """One class against the rest."""

    auc: Estimate
    average_precision: float


@dataclass(frozen=True)
class ClassResult:
    """Of the class's `test_rows`, `found` were given it, among `flagged` rows in all.

    `ranking` needs training rows of the class, and test rows both inside and outside it.
    """

    label: int
    name: str
    train_rows: int
    test_rows: int
    found: int
    flagged: int
    recall: Estimate
    precision: Estimate
    ranking: Ranking | None


@dataclass(frozen=True, eq=False)
class Curves:
    name: str
    roc: Roc
    recall: Floats
    precision: Floats


@dataclass(frozen=True, eq=False)
class Answers:
    """A classifier's probabilities and answers for labelled rows."""

    probabilities: Floats
    predicted: Integers
    labels: Integers
    groups: Integers | None

    def on_class(self, label: int, name: str, train_rows: int) -> ClassResult:
        inside, flagged = self.labels == label, self.predicted == label
        ranking = None
        if train_rows and inside.any() and not inside.all():
            scores = self.probabilities[:, label]
            average_precision = float(average_precision_score(inside, scores))
            ranking = Ranking(auc(inside, scores, self.groups), average_precision)
        return ClassResult(
            label=label,
            name=name,
            train_rows=train_rows,
            test_rows=int(inside.sum()),
            found=int(np.sum(inside & flagged)),
            flagged=int(flagged.sum()),
            recall=share_among(inside, flagged, self.groups),
            precision=share_among(flagged, inside, self.groups),
            ranking=ranking,
        )

    def curves(self, classes: Sequence[ClassResult]) -> list[Curves]:
        """For those of `classes` that have a ranking. Of many, for the hardest few."""
        precisions = {one: one.ranking.average_precision for one in classes if one.ranking}
        hardest = sorted(precisions, key=precisions.__getitem__)[:MAX_CURVES]
        curves = []
        for one in sorted(hardest, key=lambda one: one.label):
            inside, scores = self.labels == one.label, self.probabilities[:, one.label]
            precision, recall, _ = precision_recall_curve(inside, scores, drop_intermediate=True)
            if curve := roc(inside, scores, self.groups):
                curves.append(Curves(one.name, curve, recall, precision))
        return curves
