"""The report of a study: its figures and tables. The prose is in study.tex."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ...core.metrics import commonest_mistake
from ...core.recipe import format_setting
from ...experiments.study import Fit, Result
from ...experiments.study.assessment import ClassResult, Score
from ...experiments.study.baselines import TREES
from ..document import Options, build_document
from ..figures import Figure
from ..wording import UNKNOWN, interval, number, p_value, percent, percent_interval, shorten
from . import figures as plots
from .records import results_json, runs_csv

TEMPLATE = Path(__file__).with_name("study.tex")


def build(result: Result, options: Options) -> dict[str, bytes]:
    """report.pdf, report.tex, figures/report/*, model.npz, results.json and runs.csv."""
    ranked = _ranked(result.test.classes)
    classes = [one.name for one in result.test.classes]
    context = {
        "result": result,
        "data": result.data,
        "test": result.test,
        "search": result.fit.search,
        "chosen": result.fit.chosen,
        "recipe": result.fit.model.recipe,
        "ranked": ranked,
        "trees": TREES,
        "max_named_curves": plots.MAX_NAMED_CURVES,
        "max_confused_classes": plots.MAX_CONFUSED_CLASSES,
        "max_important_columns": plots.MAX_IMPORTANT_COLUMNS,
        "commonest_mistake": commonest_mistake(result.test.confusion, classes),
        "score_rows": _score_rows(result),
        "class_rows": [_class_row(one) for one in result.test.classes],
        "setting_rows": _setting_rows(result.fit),
    }
    return build_document("report", TEMPLATE, context, _figures(result, ranked), options) | {
        "model.npz": result.fit.model.to_bytes(),
        "results.json": results_json(result),
        "runs.csv": runs_csv(result),
    }


def _ranked(classes: Sequence[ClassResult]) -> list[ClassResult]:
    """The classes whose curves are drawn. Of two, one says it all, and the rarer says it best."""
    ranked = [one for one in classes if one.ranking]
    if len(ranked) == len(classes) == 2:
        return [min(reversed(ranked), key=lambda one: one.train_rows)]
    return ranked


def _figures(result: Result, ranked: Sequence[ClassResult]) -> list[Figure]:
    fit = result.fit
    rankings = [(one.name, one.ranking) for one in ranked if one.ranking]
    return [
        *(
            plots.sweep_plot(name, line, fit.chosen.point[name])
            for name, line in fit.search.lines.items()
        ),
        plots.learning_plot("learning_epochs", "Epochs", result.by_epoch),
        plots.learning_plot("learning_rows", "Training rows", result.by_rows),
        *([plots.ranking_plot("ranking", rankings)] if rankings else []),
        plots.mistakes_plot("confusion", result.test),
        plots.calibration_plot("calibration", result.test.calibration),
        plots.importance_plot("importance", result.importance.columns),
    ]


def _score_rows(result: Result) -> list[list[str]]:
    def cells(name: str, score: Score) -> list[str]:
        error = [percent(score.error.value), percent_interval(score.error)]
        return [name.capitalize(), *error, percent(score.balanced_error), number(score.brier, 3)]

    rows = [[*cells("network", result.test.score), "", ""]]
    for one in result.test.comparisons:
        split = f"{one.disagreement.only_first:,} : {one.disagreement.only_second:,}"
        rows.append([*cells(one.baseline, one.score), split, p_value(one.p)])
    return rows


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


def _setting_rows(fit: Fit) -> list[list[str]]:
    """Each swept setting with the values on offer, then each that the user fixed."""
    space, recipe = fit.search.space, asdict(fit.model.recipe)
    offered = {name: "; ".join(map(format_setting, values)) for name, values in space.swept.items()}
    offered |= dict.fromkeys(space.fixed, "fixed")
    return [[name, format_setting(recipe[name]), values] for name, values in offered.items()]
