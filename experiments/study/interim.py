"""Fitting by the one-at-a-time search, in the form that the committee's fitting will take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.encoding import Encoder
from ...core.errors import NnetError
from ...core.model import Model
from ...core.splitting import other_rows
from ...core.table import Table
from ..plan import Plan
from ..runner import Runner
from ..runs import Trial
from ..splits import Fold
from . import learning
from .search import Candidate, Search, search
from .space import make_space


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    encoder: Encoder
    held_out: Floats
    chosen: Candidate
    search: Search
    is_committee: bool = False


def _folds(encoder: Encoder, train: Table, folds: Sequence[Integers]) -> list[Fold]:
    data = encoder.encode(train)
    return [Fold(data.take(other_rows(held, len(data))), data.take(held)) for held in folds]


def fit_model(train: Table, folds: Sequence[Integers], plan: Plan, runner: Runner) -> Fit:
    encoder = Encoder.fit(train, plan.thermometer, robust=True)
    data, parts = encoder.encode(train), _folds(encoder, train, folds)
    found = search(make_space(plan, parts), parts, plan.grid, runner)
    recipe = found.space.recipe(found.candidates[0].point)
    trials = [Trial(recipe, one.train, {"held out": one.held_out}) for one in parts]
    *runs, final = runner.run([*trials, Trial(recipe, data, {}, keep_network=True)])
    if not final.network:
        raise NnetError(f"no recipe could be trained on all the training rows: {final.failure}")
    held_out = np.concatenate([run.scores["held out"] for run in runs])
    model = Model(final.network, recipe, data.classes, encoder)
    return Fit(
        model, encoder, held_out[np.argsort(np.concatenate(folds))], found.candidates[0], found
    )


def refit(fit: Fit, rows: Table, folds: Sequence[Integers], plan: Plan, runner: Runner) -> Model:
    return replace(fit_model(rows, folds, plan, runner).model, decision=fit.model.decision)


def learning_curves(
    fit: Fit, train: Table, folds: Sequence[Integers], runner: Runner
) -> tuple[learning.LearningCurve, learning.LearningCurve]:
    return learning.learning_curves(fit.model.recipe, _folds(fit.encoder, train, folds), runner)
