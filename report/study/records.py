"""A study's results for programs to read. docs/study.md describes both files."""

import json
import math
from dataclasses import asdict
from typing import Any

from ...core.recipe import SETTINGS, format_setting
from ...experiments.study import Result
from ...experiments.study.assessment import ClassResult
from ...experiments.study.search import Candidate
from ..spreadsheet import to_csv

FORMAT_VERSION = 1
"""Keys may be added within a version, but none is renamed, removed or given another meaning."""


def results_json(result: Result) -> bytes:
    test, search = result.test, result.fit.search
    record = {
        "version": FORMAT_VERSION,
        "plan": asdict(result.plan),
        "data": asdict(result.data) | {"digests": result.digests},
        "recipe": asdict(result.fit.model.recipe),
        "search": {
            "folds": len(result.fit.chosen.folds),
            "settled": search.settled,
            "chosen": _candidate(result.fit.chosen),
            "candidates": [_candidate(one) for one in search.candidates],
        },
        "learning": {"by_epoch": asdict(result.by_epoch), "by_rows": asdict(result.by_rows)},
        "test": asdict(test.score),
        "comparisons": [asdict(one) for one in test.comparisons],
        "classes": [_class(one) for one in test.classes],
        "confusion": test.confusion.tolist(),
        "calibration": [asdict(one) for one in test.calibration],
        "importance": asdict(result.importance),
    }
    return json.dumps(_strict(record), indent=1, allow_nan=False).encode() + b"\n"


def runs_csv(result: Result) -> bytes:
    """A row for each run of the search, the best recipes first."""
    space = result.fit.search.space
    rows = []
    for candidate in result.fit.search.candidates:
        # Not a Recipe, because a candidate may have failed for being no valid one.
        settings = {**asdict(space.base), **space.fixed, **candidate.point}
        shown = ["" if value is None else format_setting(value) for value in settings.values()]
        chosen = int(candidate is result.fit.chosen)
        rows += [
            (*shown, chosen, number, fold.error, fold.brier, fold.failure)
            for number, fold in enumerate(candidate.folds, start=1)
        ]
    return to_csv((*SETTINGS, "chosen", "fold", "error", "brier", "failure"), rows)


def _candidate(one: Candidate) -> dict[str, object]:
    return {"settings": one.point, "error": one.error, "brier": one.brier, "failure": one.failure}


def _class(one: ClassResult) -> dict[str, object]:
    return {
        "name": one.name,
        "train_rows": one.train_rows,
        "test_rows": one.test_rows,
        "recall": asdict(one.recall),
        "precision": asdict(one.precision),
        "auc": one.ranking and asdict(one.ranking.auc),
        "average_precision": one.ranking and one.ranking.average_precision,
    }


def _strict(value: Any) -> Any:
    """JSON has no NaN, so an unknown number becomes null."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
