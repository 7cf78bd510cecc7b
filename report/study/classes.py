"""A classifier's assessment as tables and records, for the studies of tables and of images."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from ...core.cautions import Caution
from ...core.dataset import Floats, Integers
from ...core.metrics import commonest_mistake
from ...experiments.study.assessment import Assessment, Score
from ...experiments.study.classes import ClassResult
from ...experiments.study.thresholds import Operation, Thresholds
from ..figures import Figure
from ..wording import (
    UNKNOWN,
    counted,
    interval,
    number,
    p_value,
    percent,
    percent_interval,
    shorten,
)
from . import class_plots
from .advice import advice_record, recommendation
from .answers import class_quality

MAX_CLASS_ROWS = MAX_CLASS_COLUMNS = 30


def class_context(
    test: Assessment,
    noun: str = "row",
    target: str = "",
    thresholds: Thresholds | None = None,
    cautions: Sequence[Caution] = (),
    division: str = "rows",
) -> dict[str, object]:
    """What the shared parts of the template read. `noun` is what one test case is called."""
    scores = {"network": test.score} | {one.baseline: one.score for one in test.comparisons}
    by_auc = test.advice is not None and test.advice.measure == "auc"
    figures = {
        name: number(score.auc.value, 3) if by_auc else percent(score.error.value)
        for name, score in scores.items()
    }
    names = [one.name for one in test.classes]
    mistakes = test.confusion - np.diag(test.confusion.diagonal())
    ranked = [test.positive] if test.positive else test.classes
    return {
        "test": test,
        "noun": noun,
        "quality": class_quality(test, noun, target, thresholds, division),
        "advice": recommendation(
            test.advice, figures, counted(test.rows, f"test {noun}"), cautions
        ),
        "overview_header": ["Model", "Error", "AUC", "Network on error", "Network on AUC"],
        "overview_rows": _overview_rows(test),
        "score_rows": _score_rows(test),
        "class_rows": [_class_row(one) for one in _listed(test.classes)],
        "thresholds": thresholds,
        "threshold_rows": _threshold_rows(thresholds, test.rows) if thresholds else [],
        "ranked": [one for one in ranked if one.ranking],
        "commonest_mistake": commonest_mistake(test.confusion, names),
        "mistakes_tie": np.sum(mistakes == mistakes.max()) > 1,
        "max_named_curves": len(test.curves),
        "max_confused_classes": class_plots.MAX_CONFUSED_CLASSES,
    }


def class_figures(test: Assessment) -> list[Figure]:
    return [
        *([class_plots.ranking_plot("ranking", test.curves)] if test.curves else []),
        class_plots.mistakes_plot("confusion", test),
        class_plots.calibration_plot("calibration", test.calibration),
    ]


def class_records(test: Assessment) -> dict[str, object]:
    return {
        "test": asdict(test.score),
        "comparisons": [asdict(one) for one in test.comparisons],
        "recommendation": advice_record(test.advice),
        "positive": test.positive and test.positive.name,
        "classes": [_class_record(one) for one in test.classes],
        "confusion": test.confusion.tolist(),
        "calibration": [asdict(one) for one in test.calibration],
        "confidence": {"mean": test.confidence, "verdict": test.confidence_verdict},
    }


def class_columns(
    outputs: Floats, labels: Integers, answers: Integers, classes: Sequence[str]
) -> list[tuple[str, Sequence[object]]]:
    """Named columns for test_predictions.csv. Of many classes, only the answer has its chance."""
    names, outputs = np.array(classes, object), outputs.astype(np.float32)
    chances = zip(classes, outputs.T, strict=False) if len(classes) <= MAX_CLASS_COLUMNS else ()
    return [
        ("actual", names[labels].tolist()),
        ("prediction", names[answers].tolist()),
        ("probability", list(outputs[np.arange(len(labels)), answers])),
        *((f"p({name})", list(values)) for name, values in chances),
    ]


def _overview_rows(test: Assessment) -> list[list[str]]:
    def cells(name: str, score: Score, *verdicts: str) -> list[str]:
        return [
            name.capitalize(),
            percent(score.error.value),
            number(score.auc.value, 3),
            *verdicts,
        ]

    return [
        cells("network", test.score, "", ""),
        *(cells(one.baseline, one.score, one.verdict, one.auc_verdict) for one in test.comparisons),
    ]


def _score_rows(test: Assessment) -> list[list[str]]:
    def cells(name: str, score: Score) -> list[str]:
        error = [percent(score.error.value), percent_interval(score.error)]
        return [name.capitalize(), *error, percent(score.balanced_error), number(score.brier, 3)]

    rows = [[*cells("network", test.score), "", ""]]
    for one in test.comparisons:
        split = f"{one.disagreement.only_first:,} : {one.disagreement.only_second:,}"
        rows.append([*cells(one.baseline, one.score), split, p_value(one.p)])
    return rows


def _listed(classes: Sequence[ClassResult]) -> Sequence[ClassResult]:
    """Of very many classes, those with the most rows missed."""
    if len(classes) <= MAX_CLASS_ROWS:
        return classes
    return sorted(classes, key=lambda one: one.found - one.test_rows)[: MAX_CLASS_ROWS // 2]


def _class_row(one: ClassResult) -> list[str]:
    ranking = one.ranking
    return [
        shorten(one.name, 60),
        number(one.train_rows),
        number(one.test_rows),
        percent(one.recall.value),
        percent(one.precision.value),
        number(ranking.auc.value, 3) if ranking else UNKNOWN,
        interval(ranking.auc) if ranking else UNKNOWN,
        number(ranking.average_precision, 3) if ranking else UNKNOWN,
    ]


def _threshold_rows(thresholds: Thresholds, rows: int) -> list[list[str]]:
    def cells(one: Operation) -> list[str]:
        roles = {"in use": thresholds.chosen, "balanced": thresholds.balanced}
        role = ", ".join(name for name, marked in roles.items() if marked is one)
        return [
            f"{one.threshold:g} ({role})" if role else f"{one.threshold:g}",
            number(one.flagged),
            percent(one.flagged / rows),
            percent(one.recall),
            percent(one.precision),
            number(one.lift, 1),
            percent(one.error),
        ]

    return [cells(one) for one in thresholds.table]


def _class_record(one: ClassResult) -> dict[str, object]:
    return {
        "name": one.name,
        "train_rows": one.train_rows,
        "test_rows": one.test_rows,
        "recall": asdict(one.recall),
        "precision": asdict(one.precision),
        "auc": one.ranking and asdict(one.ranking.auc),
        "average_precision": one.ranking and one.ranking.average_precision,
    }
