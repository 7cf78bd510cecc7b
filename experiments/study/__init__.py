"""The study of a user's table: choose a network on the training rows, then judge it once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core.encoding import Encoder
from ...core.errors import NnetError, notices
from ...core.model import Model
from ...core.table import Table
from ..plan import Plan
from ..runner import Runner
from ..runs import Trial
from ..splits import Fold, Split, encode, make_folds, split_rows
from .assessment import Assessment, assess
from .baselines import Baselines, baseline_outputs
from .importance import Importances, permutation_importance
from .learning import LearningCurve, learning_curves
from .search import Candidate, Search, search
from .space import make_space
from .survey import Survey, survey

DEFAULT_PLAN = Plan()


@dataclass(frozen=True, eq=False)
class Fit:
    """`chosen` is the search's best candidate, unless that diverged on all the training rows."""

    model: Model
    encoder: Encoder
    chosen: Candidate
    search: Search


@dataclass(frozen=True, eq=False)
class Result:
    """`digests` identifies the training and the test rows, as the network saw them."""

    plan: Plan
    split: Split
    baselines: Baselines
    data: Survey
    fit: Fit
    by_epoch: LearningCurve
    by_rows: LearningCurve
    test: Assessment
    importance: Importances
    digests: Mapping[str, str]


def run_study(
    table: Table, test: Table | None = None, plan: Plan = DEFAULT_PLAN, runner: Runner | None = None
) -> Result:
    """Without `test`, a share of `table` is set aside as the test rows."""
    runner = runner or Runner()
    split = split_rows(table, test, plan)
    folds = make_folds(split.train, plan)
    fit = fit_model(split.train, folds, plan, runner)
    by_epoch, by_rows = learning_curves(fit.model.recipe, folds, runner)
    del folds  # Each is nearly as large as the table.

    train_data, test_data = encode(fit.encoder, split.train), encode(fit.encoder, split.test)
    probabilities = fit.model.network.probabilities(test_data.inputs, threads=1)
    baselines = baseline_outputs(train_data, test_data.inputs, plan.seed, runner.cores)
    return Result(
        plan=plan,
        split=split,
        baselines=baselines,
        data=survey(split, probabilities.argmax(axis=1)),
        fit=fit,
        by_epoch=by_epoch,
        by_rows=by_rows,
        test=assess(probabilities, baselines.outputs, train_data, test_data),
        importance=permutation_importance(fit.model.network, fit.encoder, test_data, plan.seed),
        digests={"train": train_data.digest, "test": test_data.digest},
    )


def fit_model(train: Table, folds: Sequence[Fold], plan: Plan, runner: Runner) -> Fit:
    """Search on the folds, then train the best recipe on all the training rows."""
    found = search(make_space(plan, folds), folds, plan.grid, runner)
    finished = [candidate for candidate in found.candidates if not candidate.failure]
    if failed := len(found.candidates) - len(finished):
        cause = found.candidates[-1].failure
        notices.warning(f"{failed} of {len(found.candidates)} recipes failed, such as: {cause}")

    encoder = Encoder.fit(train, plan.thermometer)
    data = encode(encoder, train)
    for candidate in finished:
        recipe = found.space.recipe(candidate.point)
        [run] = runner.run([Trial(recipe, data, {}, keep_network=True)], "final network")
        if run.network:
            return Fit(Model(run.network, recipe, data.classes, encoder), encoder, candidate, found)
    raise NnetError(f"no recipe could be trained on all the training rows: {run.failure}")
