"""A regression's assessment as tables, figures and records."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from matplotlib.figure import Figure as Canvas

from ...core.cautions import Caution
from ...experiments.study.residuals import ValueAssessment, ValueScore
from ..figures import COLOURS, Figure, label
from ..plots import PANEL_SIZE, amount_axis
from ..wording import amount, counted, interval, number, p_value
from .advice import advice_record, recommendation
from .answers import value_quality

MAX_POINTS = 1_500


def value_context(
    test: ValueAssessment, target: str, unit: str, cautions: Sequence[Caution], division: str
) -> dict[str, object]:
    scores = {"network": test.score} | {one.baseline: one.score for one in test.comparisons}
    figures = {name: amount(score.rmse.value, unit=unit) for name, score in scores.items()}
    verdicts = {one.baseline: one.verdict for one in test.comparisons}
    p_values = {one.baseline: p_value(one.p) for one in test.comparisons}
    return {
        "test": test,
        "noun": "row",
        "unit": unit,
        "quality": value_quality(test, target, unit, division),
        "advice": recommendation(test.advice, figures, counted(test.rows, "test row"), cautions),
        "overview_header": ["Model", "Average miss", "RMSE", "Network on RMSE", "p"],
        "overview_rows": [
            [
                name.capitalize(),
                amount(score.mae.value),
                amount(score.rmse.value),
                verdicts.get(name, ""),
                p_values.get(name, ""),
            ]
            for name, score in scores.items()
        ],
        "score_rows": [row for one in scores.items() for row in _score_rows(*one)],
        "max_points": MAX_POINTS,
    }


def _score_rows(name: str, score: ValueScore) -> list[list[str]]:
    """The intervals go below their values, since amounts can be long."""
    values = [amount(score.rmse.value), amount(score.mae.value), number(score.r2.value, 3)]
    limits = [interval(score.rmse, 3, amount), interval(score.mae, 3, amount), interval(score.r2)]
    return [[name.capitalize(), *values], ["", *(f"({one})" for one in limits)]]


def value_records(test: ValueAssessment) -> dict[str, object]:
    coverage = test.coverage and asdict(test.coverage)
    return {
        "test": asdict(test.score) | {"bias": asdict(test.bias), "coverage": coverage},
        "comparisons": [asdict(one) for one in test.comparisons],
        "recommendation": advice_record(test.advice),
    }


def value_figures(test: ValueAssessment, target: str) -> list[Figure]:
    """Of many rows, an even sample by residual is drawn, so the worst on each side are there."""
    order = np.argsort(test.actual - test.predicted, kind="stable")
    rows = np.sort(order[np.linspace(0, test.rows - 1, min(test.rows, MAX_POINTS)).astype(int)])
    actual, predicted, name = test.actual[rows], test.predicted[rows], label(target, 28)
    ends = min(actual.min(), predicted.min()), max(actual.max(), predicted.max())

    def scatter(
        key: str, header: tuple[str, str], titles: tuple[str, str], *, ideal: float
    ) -> Figure:
        columns = {"actual": actual, "predicted": predicted, "residual": actual - predicted}
        x, y = (columns[one] for one in header)

        def draw(canvas: Canvas) -> None:
            axes = canvas.subplots()
            size, alpha = (3, 0.7) if len(x) < MAX_POINTS / 5 else (2, 0.35)
            axes.plot(x, y, "o", color=COLOURS[0], markersize=size, alpha=alpha, markeredgewidth=0)
            axes.plot(ends, np.multiply(ends, ideal), color="0.3", linewidth=0.6)
            axes.set(xlabel=titles[0], ylabel=titles[1])
            amount_axis(axes.xaxis)
            amount_axis(axes.yaxis)

        return Figure(key, draw, header, np.column_stack([x, y]).tolist(), PANEL_SIZE)

    return [
        scatter("predictions", ("actual", "predicted"), (f"Actual {name}", "Predicted"), ideal=1),
        scatter(
            "residuals",
            ("predicted", "residual"),
            (f"Predicted {name}", "Actual less predicted"),
            ideal=0,
        ),
    ]
