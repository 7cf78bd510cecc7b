"""From a table's training rows to a model. Nothing here ever sees a test row."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from ...core.dataset import Dataset, Floats, Integers
from ...core.encoding import Encoder
from ...core.errors import NnetError, notices
from ...core.model import Model
from ...core.recipe import Recipe
from ...core.table import Table
from ..plan import Plan
from ..runner import Runner
from ..runs import Trial
from .folds import Candidate, Fold, Point, encoded_apart, held_out_outputs
from .intervals import with_interval
from .mixing import committee_of, cross_validate, mix
from .portfolio import BASE, EFFORTS, portfolio
from .search import Search, search
from .space import Space, make_space


@dataclass(frozen=True, eq=False)
class Fit:
    """`chosen` is the candidate with the largest share in the model.

    `held_out` has each training row's outputs, from networks that did not train on it.
    """

    model: Model
    encoder: Encoder
    chosen: Candidate
    search: Search
    held_out: Floats
    is_committee: bool


def fit_model(train: Table, folds: Sequence[Integers], plan: Plan, runner: Runner) -> Fit:
    """A committee or, if the plan has settings of its own, the one best network."""
    encoder = Encoder.fit(train, plan.thermometer, robust=True)
    data = encoder.encode(train)
    if plan.settings or plan.grid:
        apart = [encoded_apart(train, held, plan.thermometer) for held in folds]
        fit = _best_network(data, encoder, apart, make_space(plan, apart), plan.grid, runner)
    else:
        shared = [Fold.of(data, held) for held in folds]
        effort = EFFORTS[plan.effort]
        recipes = portfolio(shared[0], effort, plan.seed)
        fit = _committee(data, encoder, shared, recipes, effort.finalists, runner)
    return replace(fit, model=with_interval(fit.model, data, fit.held_out, folds, runner))


def refit(fit: Fit, table: Table, folds: Sequence[Integers], plan: Plan, runner: Runner) -> Model:
    """The model's recipes, trained again on the rows of `table`."""
    encoder = Encoder.fit(table, plan.thermometer, robust=True)
    data = encoder.encode(table)
    shared = [Fold.of(data, held) for held in folds]
    if fit.is_committee:
        recipes = [one.recipe for one in fit.search.candidates if one.share and one.recipe]
        again = _committee(data, encoder, shared, recipes, len(recipes), runner)
    else:
        again = _best_network(data, encoder, shared, Space(fit.model.recipe, {}, {}), False, runner)
    decision = fit.model.decision if data.classes == fit.model.classes else None
    return with_interval(
        replace(again.model, decision=decision), data, again.held_out, folds, runner
    )


def _committee(
    data: Dataset,
    encoder: Encoder,
    folds: Sequence[Fold],
    recipes: Sequence[Recipe],
    finalists: int,
    runner: Runner,
) -> Fit:
    base = replace(BASE, seed=recipes[0].seed)
    results = zip(recipes, cross_validate(recipes, folds, finalists, runner), strict=True)
    candidates = [Candidate.of(_point(one, base), one, runs, folds) for one, runs in results]
    # Those that were dropped come last, since their scores are from fewer folds.
    candidates.sort(key=lambda one: (bool(one.failure), -len(one.folds), one.badness))
    finished = [one for one in _finished(candidates) if len(one.folds) == len(folds)]
    if not finished:
        raise NnetError(f"no recipe could be trained: {candidates[-1].failure}")
    mixed = mix([held_out_outputs(one.repeats.runs, folds) for one in finished], data)
    shares = {one: float(share) for one, share in zip(finished, mixed, strict=True) if share}
    committee, held_out = committee_of(shares, folds)
    found = Search(Space(base, {}, {}), tuple(candidates), {}, True).with_shares(shares)
    chosen = max(found.candidates, key=lambda one: one.share)
    assert chosen.recipe is not None
    model = Model(committee, chosen.recipe, data.classes, encoder)
    return Fit(model, encoder, chosen, found, held_out, is_committee=True)


def _best_network(
    data: Dataset, encoder: Encoder, folds: Sequence[Fold], space: Space, grid: bool, runner: Runner
) -> Fit:
    """The search's best recipe that does not diverge when it is trained on all the rows."""
    found = search(space, folds, grid, runner)
    for place, candidate in enumerate(_finished(found.candidates)):
        recipe = space.recipe(candidate.point)
        [run] = runner.run([Trial(recipe, data, {}, keep_network=True)], "final network")
        if run.network:
            found = found.with_shares({candidate: 1})
            held_out = held_out_outputs(candidate.repeats.runs, folds)
            model = Model(run.network, recipe, data.classes, encoder)
            return Fit(model, encoder, found.candidates[place], found, held_out, is_committee=False)
    raise NnetError(f"no recipe could be trained on all the training rows: {run.failure}")


def _point(recipe: Recipe, base: Recipe) -> Point:
    return {name: value for name, value in asdict(recipe).items() if value != getattr(base, name)}


def _finished(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Of candidates that are best first."""
    finished, cause = [one for one in candidates if not one.failure], candidates[-1].failure
    if not finished:
        raise NnetError(f"no recipe could be trained: {candidates[0].failure}")
    if failed := len(candidates) - len(finished):
        notices.warning(f"{failed} of {len(candidates)} recipes failed, such as: {cause}")
    return finished
