"""How the model was chosen, and how it learns: the last figures and tables of a study."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ...core.dataset import Floats
from ...core.recipe import format_setting
from ...experiments.statistics import spread
from ...experiments.study import Result
from ...experiments.study.fitting import Fit
from ...experiments.study.folds import Candidate
from ...experiments.study.learning import LearningCurve
from ..figures import COLOURS, TEXT_WIDTH, Figure, label, line_style
from ..plots import PANEL_SIZE, SLANTED, Scale, Series, amount_axis, error_plot
from ..wording import whole_percent

MAX_CANDIDATES, MAX_NAMED_SETTINGS = 12, 3
BLUE, ORANGE = COLOURS[:2]


def search_figures(result: Result) -> list[Figure]:
    fit, is_regression = result.fit, result.split.train.is_regression
    sweeps = [
        sweep_plot(name, line, fit.chosen.point[name], is_regression)
        for name, line in fit.search.lines.items()
    ]
    finished = finalists(fit)
    return [
        learning_plot("learning_rows", "Training rows", result.by_rows, "log", is_regression),
        learning_plot("learning_epochs", "Epochs", result.by_epoch, "linear", is_regression),
        *(sweeps or ([search_plot("search", finished, is_regression)] if finished[1:] else [])),
    ]


def finalists(fit: Fit) -> list[Candidate]:
    """The candidates that finished every fold. Those dropped early were scored on other rows."""
    folds = len(fit.chosen.folds)
    return [one for one in fit.search.candidates if not one.failure and len(one.folds) == folds]


def learning_plot(
    name: str, steps: str, curve: LearningCurve, scale: Scale, is_regression: bool
) -> Figure:
    series = [Series.of("Training", curve.train), Series.of("Held-out fold", curve.held_out)]
    measure = "RMSE" if is_regression else None
    return error_plot(name, steps, curve.steps, series, scale, size=PANEL_SIZE, measure=measure)


def search_plot(name: str, candidates: Sequence[Candidate], is_regression: bool) -> Figure:
    """Each recipe's held-out score, the best first, beside its share of the committee."""
    shown = candidates[:MAX_CANDIDATES]
    scores = [one.error if is_regression else one.brier for one in shown]
    names = [label(_describe(one), 60) for one in shown]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for place, (one, score) in enumerate(zip(shown, scores, strict=True)):
            axes.plot(score, place, "o", color=BLUE, markerfacecolor=BLUE if one.share else "white")
            if one.share:
                share = whole_percent(one.share)
                axes.annotate(
                    share, (score, place), (5, 0), textcoords="offset points", va="center"
                )
        axes.set_yticks(range(len(shown)), names)
        axes.set(ylim=(len(shown) - 0.4, -0.6), xmargin=0.15)
        axes.set_xlabel(f"Held-out {'RMSE' if is_regression else 'Brier score'}")
        amount_axis(axes.xaxis)

    rows = [(text, one.error, one.brier, one.share) for text, one in zip(names, shown, strict=True)]
    size = (5.4, 0.55 + 0.15 * len(shown))
    return Figure(name, draw, ("recipe", "error", "brier", "share"), rows, size)


def _describe(candidate: Candidate) -> str:
    """The few settings that tell it from the others. runs.csv has them all."""
    recipe, point = candidate.recipe, candidate.point
    if recipe is None or len(point) <= MAX_NAMED_SETTINGS:
        return ", ".join(f"{name} {format_setting(value)}" for name, value in point.items())
    words = [f"{format_setting(recipe.hidden)} {recipe.activation}"]
    words += [f"{recipe.ramps} ramps"] * bool(recipe.ramps) + ["gates"] * bool(recipe.gate)
    return ", ".join(words + [f"L1 {recipe.l1:g}"] * bool(recipe.l1))


def sweep_plot(
    setting: str, line: Sequence[Candidate], chosen: object, is_regression: bool
) -> Figure:
    """The held-out scores against one setting, with a ring round its chosen value."""
    values = [one.point[setting] for one in line]
    briers = np.array([[fold.brier for fold in one.folds] for one in line])
    errors = np.array([[fold.error for fold in one.folds] for one in line])
    panels = (
        {"RMSE": errors} if is_regression else {"Brier score": briers, "Error (%)": 100 * errors}
    )
    names = [label(format_setting(value), 16) for value in values]
    crowded = len(names) * max(map(len, names)) > 40

    def draw(canvas: Canvas) -> None:
        for place, (measure, scores) in enumerate(panels.items(), 1):
            axes = canvas.add_subplot(1, len(panels), place)
            _draw_scores(axes, scores, values.index(chosen))
            axes.set_xticks(range(len(line)), names, **(SLANTED if crowded else {}))
            axes.set(xlabel=setting, ylabel=measure, xlim=(-0.5, len(line) - 0.5))

    header = (setting, "mean_brier", "sd_brier", "mean_error", "sd_error")
    rows = [
        (format_setting(value), brier.mean(), spread(brier), error.mean(), spread(error))
        for value, brier, error in zip(values, briers, errors, strict=True)
    ]
    size = (TEXT_WIDTH / 2 * len(panels), 2.0 if crowded else 1.55)
    return Figure(f"sweep_{setting}", draw, header, rows, size)


def _draw_scores(axes: Axes, scores: Floats, chosen: int) -> None:
    """`scores` is (values, folds)."""
    means = scores.mean(axis=1)
    reach = [spread(folds) for folds in scores]
    axes.errorbar(range(len(means)), means, reach, elinewidth=0.7, capsize=2.5, **line_style(0))
    axes.plot(chosen, means[chosen], "o", ms=10, color=ORANGE, mfc="none", clip_on=False)
    axes.set_ylim(bottom=max(0, axes.get_ylim()[0]))
    for place in np.flatnonzero(np.isnan(means)).tolist():
        middle = axes.get_xaxis_transform()
        axes.text(place, 0.5, "failed", transform=middle, rotation=90, ha="center", va="center")


def setting_rows(fit: Fit) -> list[list[str]]:
    """Each swept setting with the values on offer, then each that the user fixed."""
    space, recipe = fit.search.space, asdict(fit.model.recipe)
    offered = {name: "; ".join(map(format_setting, values)) for name, values in space.swept.items()}
    offered |= dict.fromkeys(space.fixed, "fixed")
    return [[name, format_setting(recipe[name]), values] for name, values in offered.items()]
