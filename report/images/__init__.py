"""The report of a study of images. The prose is in images.tex and the table study's parts."""

from pathlib import Path
from typing import Any

from ...core.images import format_shape
from ...core.recipe import format_setting
from ...experiments.images import Result
from ...experiments.images.baselines import count_components
from ...experiments.images.fitting import MIRROR_ALLOWANCE, Candidate
from ...experiments.images.space import DISTORTION
from ..document import Options, build_document
from ..study.classes import class_context, class_figures
from ..wording import UNKNOWN, number, percent, plain, whole_percent
from .galleries import MAX_CLASSES, ending, examples_figure, mistakes_figure, worst_images
from .records import predictions_csv, results_json, runs_csv

TEMPLATE = Path(__file__).with_name("images.tex")
DISTORTIONS = {"shift": "shifts", "mirror": "shifts and mirroring", "warp": "warping"}
MAX_CANDIDATE_ROWS = 20


def build(result: Result, options: Options) -> dict[str, bytes]:
    """The report as PDF, HTML and LaTeX with its figures, the model and the three records."""
    galleries = filter(None, (examples_figure(result), mistakes_figure(result)))
    figures = [*galleries, *class_figures(result.test)]
    return build_document("report", TEMPLATE, context(result), figures, options, html=True) | {
        "model.npz": result.model.to_bytes(),
        "results.json": results_json(result, headline(result)),
        "runs.csv": runs_csv(result),
        "test_predictions.csv": predictions_csv(result),
    }


def headline(result: Result) -> str:
    """How good the model is and whether to use it, in two paragraphs of plain text."""
    answers = _test_context(result)
    return plain(f"{answers['quality']}\n{answers['advice']}")


def context(result: Result) -> dict[str, Any]:
    """The template's variables."""
    division, fit, encoder = result.division, result.fit, result.division.encoder
    assert encoder.shape is not None
    return _test_context(result) | {
        "result": result,
        "source": Path(division.train.source).resolve().name,
        "images": division,
        "shape": encoder.shape,
        "size": format_shape(encoder.shape[:2]),
        "original": encoder.original and format_shape(encoder.original),
        "cautions": result.cautions,
        "division": division.text,
        "grouped": division.test.dependence is not None,
        "refitted": result.plan.refit,
        "bounded": list(result.baselines.bounds.values()),
        "components": count_components(division.train.data),
        "max_shown_classes": MAX_CLASSES,
        "mistake_rows": _mistake_rows(result),
        "fit": fit,
        "network": fit.network,
        "recipe": fit.recipe,
        "chosen": fit.chosen,
        "mirror_allowance": MIRROR_ALLOWANCE,
        "candidate_header": [name.capitalize().replace("_", " ") for name in fit.space.swept],
        "candidate_rows": [_candidate_row(one, fit.chosen) for one in fit.candidates][
            :MAX_CANDIDATE_ROWS
        ],
        "fixed": [f"{name} {format_setting(value)}" for name, value in fit.space.fixed.items()],
    }


def _test_context(result: Result) -> dict[str, Any]:
    return class_context(result.test, "image", "", result.thresholds, result.cautions)


def _mistake_rows(result: Result) -> list[list[str]]:
    test, answers = result.division.test, result.answers
    return [
        [
            str(place),
            ending(test.names[row], 40),
            ending(test.data.classes[test.data.labels[row]], 18),
            ending(test.data.classes[answers[row]], 18),
            whole_percent(float(result.outputs[row, answers[row]])),
        ]
        for place, row in enumerate(worst_images(result), 1)
    ]


def _candidate_row(one: Candidate, chosen: Candidate) -> list[str]:
    settings = [
        DISTORTIONS[value] if name == DISTORTION else format_setting(value)
        for name, value in one.point.items()
    ]
    if one.failure:
        return [*settings, UNKNOWN, UNKNOWN, "failed"]
    return [*settings, percent(one.error), number(one.brier, 3), "chosen" * (one is chosen)]
