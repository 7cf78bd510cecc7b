"""The results of a study of images, for programs to read. docs/images.md describes the files."""

from dataclasses import asdict
from itertools import zip_longest

from ...core.recipe import SETTINGS, format_setting
from ...experiments.images import Result
from ...experiments.images.fitting import Candidate
from ...experiments.images.space import DISTORTION
from ..spreadsheet import to_csv
from ..study.classes import class_columns, class_records
from ..study.records import FORMAT_VERSION, to_json


def results_json(result: Result, headline: str) -> bytes:
    division, fit = result.division, result.fit
    train, test = division.train, division.test
    record = {
        "version": FORMAT_VERSION,
        "task": result.task,
        "headline": headline,
        "cautions": [asdict(one) for one in result.cautions],
        "plan": asdict(result.plan),
        "data": {
            "source": train.source,
            "test_source": test.source,
            "train_rows": len(train),
            "test_rows": len(test),
            "set_aside": division.set_aside,
            "image_shape": division.encoder.shape,
            "copies": division.copies,
            "shared_rows": int(division.shared.sum()),
            "unshared_error": result.unshared and asdict(result.unshared),
            "digests": {"train": train.data.digest, "test": test.data.digest},
        },
        "division": {"kind": "copies" if division.copies else "rows", "text": division.text},
        **class_records(result.test),
        "bounded_baselines": result.baselines.bounds,
        "thresholds": result.thresholds and asdict(result.thresholds),
        "recipe": asdict(fit.recipe),
        "sharpening": fit.power,
        "search": {
            "folds": len(fit.chosen.briers),
            "chosen": _candidate(fit.chosen),
            "candidates": [_candidate(one) for one in fit.candidates],
        },
    }
    return to_json(record)


def _candidate(one: Candidate) -> dict[str, object]:
    return {"settings": one.point, "error": one.error, "brier": one.brier, "failure": one.failure}


def runs_csv(result: Result) -> bytes:
    """A row for each trial, the best recipes first. One that could not be built gets one row."""
    fit, rows = result.fit, []
    for one in fit.candidates:
        runs = one.repeats.runs
        settings = asdict(runs[0].recipe) if runs else {**fit.space.fixed, **one.point}
        shown = [
            "" if (v := settings.get(name)) is None else format_setting(v) for name in SETTINGS
        ]
        failures = [run.failure for run in runs] or [one.failure]
        for fold, scores in enumerate(zip_longest(one.errors.tolist(), one.briers, failures), 1):
            rows.append((*shown, int(one is fit.chosen), fold, *scores, one.point[DISTORTION]))
    return to_csv((*SETTINGS, "chosen", "fold", "error", "brier", "failure", DISTORTION), rows)


def predictions_csv(result: Result) -> bytes:
    test = result.division.test
    table = [
        ("file" if result.division.from_files else "row", test.names),
        *class_columns(result.outputs, test.data.labels, result.answers, test.data.classes),
    ]
    header, columns = zip(*table, strict=True)
    return to_csv(header, zip(*columns, strict=True))
