"""A study's results for programs to read. docs/study.md describes both files."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ...core.recipe import SETTINGS, format_setting
from ...experiments.study import Result
from ...experiments.study.folds import Candidate
from ...experiments.study.residuals import ValueAssessment
from ..spreadsheet import to_csv
from .classes import class_records
from .values import value_records

FORMAT_VERSION = 1
"""Keys may be added within a version, but none is renamed, removed or given another meaning."""


def results_json(result: Result, headline: str) -> bytes:
    test, search = result.test, result.fit.search
    record = {
        "version": FORMAT_VERSION,
        "task": result.task,
        "headline": headline,
        "cautions": [asdict(one) for one in result.cautions],
        "plan": asdict(result.plan),
        "data": asdict(result.data) | {"digests": result.digests},
        "division": asdict(result.split.division),
        **(value_records(test) if isinstance(test, ValueAssessment) else class_records(test)),
        "bounded_baselines": result.baselines.bounds,
        "thresholds": result.thresholds and asdict(result.thresholds),
        "importance": asdict(result.importance),
        "effects": [asdict(one) for one in result.effects],
        "subgroups": asdict(result.subgroups),
        "columns": [vars(one) for one in result.columns],
        "learning": {
            "by_epoch": asdict(result.by_epoch),
            "by_rows": asdict(result.by_rows),
            "more_rows": result.growth and asdict(result.growth),
        },
        "recipe": asdict(result.fit.model.recipe),
        "search": {
            "folds": len(result.fit.chosen.folds),
            "committee": result.fit.is_committee,
            "settled": search.settled,
            "chosen": _candidate(result.fit.chosen),
            "candidates": [_candidate(one) for one in search.candidates],
        },
    }
    return to_json(record)


def to_json(record: Mapping[str, object]) -> bytes:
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
            (*shown, chosen, number, fold.error, fold.brier, fold.failure, candidate.share)
            for number, fold in enumerate(candidate.folds, start=1)
        ]
    return to_csv((*SETTINGS, "chosen", "fold", "error", "brier", "failure", "share"), rows)


def _candidate(one: Candidate) -> dict[str, object]:
    scores = {"error": one.error, "brier": one.brier, "failure": one.failure, "share": one.share}
    return {"settings": one.point, "folds": len(one.folds), **scores}


def _strict(value: Any) -> Any:
    """JSON has no NaN, so an unknown number becomes null."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
