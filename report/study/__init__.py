"""The report of a study. The prose is in study.tex and its parts, and page 1's in answers.py."""

from pathlib import Path
from typing import Any

from ...experiments.study import Result
from ...experiments.study.baselines import TREES
from ...experiments.study.residuals import ValueAssessment
from ..document import Options, build_document
from ..figures import Figure
from ..wording import plain
from . import drivers, rows
from .classes import class_context, class_figures
from .records import results_json, runs_csv
from .search import finalists, search_figures, setting_rows
from .values import value_context, value_figures

TEMPLATE = Path(__file__).with_name("study.tex")


def build(result: Result, options: Options) -> dict[str, bytes]:
    """The report as PDF, HTML and LaTeX with its figures, the model and the three records."""
    document = build_document(
        "report", TEMPLATE, context(result), figures(result), options, html=True
    )
    return document | {
        "model.npz": result.model.to_bytes(),
        "results.json": results_json(result, headline(result)),
        "runs.csv": runs_csv(result),
        "test_predictions.csv": rows.predictions_csv(result),
    }


def headline(result: Result) -> str:
    """How good the model is and whether to use it, in two paragraphs of plain text."""
    answers = _test_context(result)
    return plain(f"{answers['quality']}\n{answers['advice']}")


def context(result: Result) -> dict[str, Any]:
    """The template's variables. docs/templates.md lists those that users can rely on."""
    fit, split = result.fit, result.split
    worst_align, worst_header, worst_rows = rows.worst_table(result)
    return _test_context(result) | {
        "result": result,
        "task": result.task,
        "data": result.data,
        "target": result.target,
        "columns": result.columns,
        "column_rows": rows.column_rows(result),
        "cautions": result.cautions,
        "division": split.division.text,
        "grouped": split.test_groups is not None,
        "refitted": result.plan.refit,
        "bounded": list(result.baselines.bounds.values()),
        "trees": TREES,
        "importance": result.importance,
        "max_important_columns": drivers.MAX_IMPORTANT_COLUMNS,
        "effects": result.effects,
        "drivers": drivers.driver_sentences(result, _unit(result)),
        "worst_align": worst_align,
        "worst_header": worst_header,
        "worst_rows": worst_rows,
        "subgroups": result.subgroups,
        "subgroup_rows": rows.subgroup_rows(result.subgroups.worse, split.train.is_regression),
        "growth": result.growth,
        "network": fit.model.network,
        "search": fit.search,
        "finalists": finalists(fit),
        "chosen": fit.chosen,
        "recipe": fit.model.recipe,
        "setting_rows": setting_rows(fit),
    }


def figures(result: Result) -> list[Figure]:
    test, target = result.test, result.data.target
    is_regression = isinstance(test, ValueAssessment)
    measure = "RMSE" if is_regression else "Brier score"
    return [
        drivers.importance_plot("importance", result.importance.columns, measure),
        *([drivers.effects_plot("effects", result.effects, target)] if result.effects else []),
        *(
            value_figures(test, target)
            if isinstance(test, ValueAssessment)
            else class_figures(test)
        ),
        *search_figures(result),
    ]


def _test_context(result: Result) -> dict[str, Any]:
    test, target, division = result.test, result.data.target, result.split.division.kind
    if isinstance(test, ValueAssessment):
        return value_context(test, target, _unit(result), result.cautions, division)
    return class_context(test, "row", target, result.thresholds, result.cautions, division)


def _unit(result: Result) -> str:
    target = result.split.train.target
    return (target.spelling.unit if target else None) or ""
