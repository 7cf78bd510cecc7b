"""A committee of the fold networks of several recipes, mixed by their held-out outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ...core.committee import Committee
from ...core.dataset import Dataset, Floats
from ...core.recipe import Recipe
from ..runner import Runner
from ..runs import Trial
from ..sweep import Repeats, Sweep
from .folds import Candidate, Fold, held_out_outputs

SEATS = 20
"""Shares are multiples of one in this many."""
HEAT_ROWS = 900
"""Held-out rows that are enough to drop a recipe."""


def cross_validate(
    recipes: Sequence[Recipe], folds: Sequence[Fold], finalists: int, runner: Runner
) -> list[Repeats]:
    """Each recipe's fold networks, which start from different seeds.

    Where the first folds hold rows enough to judge by, only some `finalists` get the others.
    """

    @cache
    def trials(recipe: Recipe) -> list[Trial]:
        seeds = np.random.SeedSequence([recipe.seed, recipes.index(recipe)])
        return [
            fold.trial(replace(recipe, seed=seed), is_member=True)
            for fold, seed in zip(folds, seeds.generate_state(len(folds)).tolist(), strict=True)
        ]

    sweep, kept = Sweep(trials, runner), list(recipes)
    heats = 1 + int(np.searchsorted(np.cumsum([len(fold.held) for fold in folds]), HEAT_ROWS))
    if finalists < len(recipes) and 2 * heats < len(folds):
        results = zip(recipes, sweep.run(recipes, "recipes", heats), strict=True)
        if finished := {recipe: one.runs for recipe, one in results if not one.failure}:
            outputs = [held_out_outputs(runs, folds[:heats]) for runs in finished.values()]
            held = np.sort(np.concatenate([fold.held for fold in folds[:heats]]))
            shares = mix(outputs, folds[0].data.take(held))
            best = np.argsort(-shares, kind="stable")[:finalists]
            kept = [[*finished][place] for place in best if shares[place]]
    sweep.run(kept, "networks")
    return [sweep.tried[recipe] for recipe in recipes]


def mix(outputs: Sequence[Floats], data: Dataset) -> Floats:
    """The shares whose mean of `outputs` errs least. Each seat goes to whichever helps most."""
    truth = data.labels[:, None]
    if data.classes:
        truth = truth == np.arange(len(data.classes))
    misses = np.array([one - truth for one in outputs])
    misses /= np.abs(misses).max() or 1
    if data.weights is not None:
        misses *= np.sqrt(data.weights)[:, None]
    products = np.einsum("irc,jrc->ij", misses, misses, dtype=float)
    seats = np.zeros(len(outputs))
    for _ in range(SEATS):
        seats[np.argmin(2 * products @ seats + products.diagonal())] += 1
    return seats / SEATS


def committee_of(
    shares: Mapping[Candidate, float], folds: Sequence[Fold]
) -> tuple[Committee, Floats]:
    """The committee, led by the largest share, and its outputs on the rows that were held out."""
    members, parts, outputs = [], [], np.zeros(1)
    for candidate, share in sorted(shares.items(), key=lambda pair: -pair[1]):
        runs = candidate.repeats.runs
        members += [run.network for run in runs if run.network]
        parts += [share / len(runs)] * len(runs)
        outputs = outputs + np.float64(share) * held_out_outputs(runs, folds)
    return Committee(tuple(members), tuple(parts)), outputs.clip(0, 1) if folds[
        0
    ].data.classes else outputs
