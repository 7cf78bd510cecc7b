"""The hw3 report: its figures and tables. The prose is in hw3.tex."""

from pathlib import Path

import numpy as np

from ...core.dataset import Dataset
from ...experiments.hw3.contrasts import Contrast
from ...experiments.hw3.study import Outcome, Result
from ..document import Options, build_document
from ..figures import Figure
from ..plots import Series, error_plot, roc_plot
from ..wording import (
    UNKNOWN,
    interval,
    mean_and_spread,
    number,
    p_value,
    points,
    points_interval,
)

TEMPLATE = Path(__file__).with_name("hw3.tex")
PANEL_SIZE = (3.05, 2.5)


def build(result: Result, options: Options) -> dict[str, bytes]:
    """hw3.pdf, hw3.tex and figures/hw3/*, keyed by relative path."""
    curve_figures, roc_figures = _curve_figures(result), _roc_figures(result)
    context = {
        "result": result,
        "settings": result.settings,
        "curve_figures": [figure.name for figure in curve_figures],
        "roc_figures": [figure.name for figure in roc_figures],
        "data_rows": [_data_row(outcome) for outcome in result.outcomes],
        "error_rows": _error_rows(result),
        "auc_rows": _auc_rows(result),
        "contrast_rows": [_contrast_row(contrast) for contrast in result.contrasts],
    }
    return build_document("hw3", TEMPLATE, context, curve_figures + roc_figures, options)


def _curve_figures(result: Result) -> list[Figure]:
    """One graph for each size of network on heart, all to one scale."""
    heart = result.outcomes[0]
    series = {
        curve.hidden: [Series.of("Training", curve.train.T), Series.of("Test", curve.test.T)]
        for curve in heart.curves
    }
    tops = [one.mean + np.nan_to_num(one.spread) for pair in series.values() for one in pair]
    return [
        error_plot(
            f"{heart.problem.name}_error_h{hidden}",
            "Epochs",
            result.settings.epochs,
            pair,
            title=f"{heart.problem.name}, h = {hidden}",
            top=1.08 * max(0.1, float(np.max(tops))),
            size=PANEL_SIZE,
        )
        for hidden, pair in series.items()
    ]


def _roc_figures(result: Result) -> list[Figure]:
    curves = {
        outcome.problem.name: {f"h = {one.hidden}": one.roc for one in outcome.rankings if one.roc}
        for outcome in result.outcomes
    }
    return [roc_plot(f"{name}_roc", drawn, name) for name, drawn in curves.items() if drawn]


def _data_row(outcome: Outcome) -> list[object]:
    problem = outcome.problem
    return [
        problem.name,
        *problem.train.classes,
        problem.attributes,
        problem.train.inputs.shape[1],
        _row_count(problem.train),
        _row_count(problem.test),
    ]


def _row_count(data: Dataset) -> str:
    return f"{len(data):,} ({np.sum(data.labels == 1):,})"


def _error_rows(result: Result) -> list[list[object]]:
    """A row for each checkpoint, and two columns for each data set."""
    rows = []
    for hidden in result.settings.hidden:
        for place, epochs in enumerate(result.settings.epochs):
            row: list[object] = [hidden, number(epochs)]
            for outcome in result.outcomes:
                curve = next((one for one in outcome.curves if one.hidden == hidden), None)
                row += [
                    mean_and_spread(100 * errors[:, place], 1)
                    for errors in ((curve.train, curve.test) if curve else ())
                ] or ["diverged"] * 2
            rows.append(row)
    return rows


def _auc_rows(result: Result) -> list[list[object]]:
    return [
        [
            outcome.problem.name,
            one.hidden,
            number(one.roc.auc.value, 3) if one.roc else UNKNOWN,
            interval(one.roc.auc) if one.roc else UNKNOWN,
            mean_and_spread(one.aucs, 3),
        ]
        for outcome in result.outcomes
        for one in outcome.rankings
    ]


def _contrast_row(contrast: Contrast) -> list[object]:
    gap, in_points = contrast.gap, contrast.measure == "error"
    return [
        contrast.problem,
        contrast.hidden,
        contrast.measure,
        points(gap.value, signed=True) if in_points else number(gap.value, 3, signed=True),
        points_interval(gap) if in_points else interval(gap),
        f"{contrast.significant} of {contrast.seeds}",
        p_value(contrast.p),
        contrast.verdict,
    ]
