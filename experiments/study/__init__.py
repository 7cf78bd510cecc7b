"""The study of a user's table: choose a model on the training rows, then judge it once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...core.cautions import Caution
from ...core.dataset import Floats, Integers, Labels
from ...core.model import Model
from ...core.table import Table
from ..dependence.likeness import target_of
from ..plan import Plan
from ..runner import Runner
from ..splits import Split, fold_rows, labels_of, refit_rows, split_rows
from .assessment import Assessment, assess
from .baselines import Baselines, table_baselines
from .cautions import find_cautions
from .columns import ColumnSummary, summarise, summarise_columns
from .effects import Effect, find_effects
from .failures import Subgroups, find_subgroups, row_errors, worst_rows
from .fitting import Fit, fit_model, refit
from .growth import Growth, judge_growth
from .importance import Importances, permutation_importance
from .leaks import leak_cautions
from .learning import LearningCurve, learning_curves
from .probing import Probe
from .residuals import ValueAssessment, assess_values
from .survey import Survey, survey
from .thresholds import Thresholds, decide, positive_class, try_thresholds

DEFAULT_PLAN = Plan()
WORST_ROWS = 8


@dataclass(frozen=True, eq=False)
class Predictions:
    """For each test row. `answers` are class numbers or values, and only values have `bounds`."""

    labels: Labels
    outputs: Floats
    answers: Labels
    bounds: Floats | None


@dataclass(frozen=True, eq=False)
class Result:
    """Every figure is that of `fit.model`. `model` is the one to keep: the same, unless refitted.

    `worst` holds places among the test rows. `digests` identifies the training and the test rows,
    as the network saw them.
    """

    plan: Plan
    split: Split
    data: Survey
    target: ColumnSummary
    columns: Sequence[ColumnSummary]
    cautions: Sequence[Caution]
    fit: Fit
    model: Model
    predictions: Predictions
    baselines: Baselines
    test: Assessment | ValueAssessment
    thresholds: Thresholds | None
    importance: Importances
    effects: Sequence[Effect]
    worst: Integers
    subgroups: Subgroups
    by_epoch: LearningCurve
    by_rows: LearningCurve
    growth: Growth | None
    digests: Mapping[str, str]

    @property
    def task(self) -> str:
        return self.model.network.task.name


def run_study(
    table: Table, test: Table | None = None, plan: Plan = DEFAULT_PLAN, runner: Runner | None = None
) -> Result:
    """Without `test`, a share of `table` is set aside as the test rows."""
    runner = runner or Runner()
    split = split_rows(table, test, plan)
    train, groups, folds = split.train, split.test_groups, fold_rows(split, plan)
    trained = labels_of(train)
    positive = positive_class(train.source, train.schema.classes, trained, plan)
    fit = fit_model(train, folds, plan, runner)
    decision = decide(fit.held_out, trained, positive, plan)
    fit = replace(fit, model=replace(fit.model, decision=decision))
    by_epoch, by_rows = learning_curves(fit, train, folds, runner)

    model, data = fit.model, fit.encoder.encode(split.test)
    probe = Probe(
        partial(model.network.outputs, threads=runner.cores), model.network.multiplications
    )
    outputs = probe.outputs(data.inputs)
    bounds = model.bounds(data.inputs, outputs, runner.cores) if model.interval else None
    found = Predictions(data.labels, outputs, model.decide(outputs), bounds)
    baselines = table_baselines(split, fit.encoder, plan.seed, runner.cores)
    importance = permutation_importance(probe, fit.encoder, data, plan.seed, groups)
    leading = [one.column for one in importance.leading]
    columns = {column.name: column for column in split.test.columns}
    ranked = [columns[one.column] for one in importance.columns]
    return Result(
        plan=plan,
        split=split,
        data=survey(split, found.answers),
        target=summarise(target_of(train)),
        columns=summarise_columns(train),
        cautions=[
            *leak_cautions(split, folds, plan, runner, fit.held_out, outputs),
            *find_cautions(split, plan, fit.held_out, outputs),
        ],
        fit=fit,
        model=refit(fit, *refit_rows(split, plan), plan, runner) if plan.refit else model,
        predictions=found,
        baselines=baselines,
        test=_assess(split, found, baselines, model, positive),
        thresholds=try_thresholds(outputs, data.labels, decision, fit.held_out, trained)
        if decision
        else None,
        importance=importance,
        effects=find_effects(probe, fit.encoder, train, leading, positive, plan.seed),
        worst=worst_rows(outputs, data.labels, WORST_ROWS, found.answers),
        subgroups=find_subgroups(ranked, row_errors(found.answers, data.labels), groups),
        by_epoch=by_epoch,
        by_rows=by_rows,
        growth=judge_growth(by_rows.steps, by_rows.brier),
        digests={"train": fit.encoder.encode(train).digest, "test": data.digest},
    )


def _assess(
    split: Split, found: Predictions, baselines: Baselines, model: Model, positive: int | None
) -> Assessment | ValueAssessment:
    outputs, labels, groups = found.outputs, found.labels, split.test_groups
    if split.train.is_regression:
        return assess_values(outputs, labels, baselines.outputs, groups, found.bounds)
    classes, trained = split.test.schema.classes, labels_of(split.train)
    return assess(
        outputs, labels, classes, trained, baselines.outputs, groups, positive, model.decision
    )
