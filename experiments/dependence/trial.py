"""Whether keeping groups whole makes any difference, by a quick trial with a small forest."""

import numpy as np

from ...core.dataset import Floats, Integers
from ...core.splitting import make_folds, numbered, other_rows
from ...core.table import Column
from .likeness import Profile, levels_of, ranks, some

MOST_ROWS, FEWEST_GROUPS, MOST_CLASSES = 3_000, 40, 30
TREES, FOLDS = 12, 5
RATIO, LEAST_GAP, LARGE_GAP = 1.3, 0.04, 0.1
"""Gaps between losses, as shares of the loss of always guessing the average."""


def flatters(
    profile: Profile, target: Column, groups: Integers, random: np.random.Generator
) -> bool:
    """Whether a model does clearly better when the rest of a row's group is there to train on."""
    sizes = np.bincount(groups)
    order = random.permutation(len(sizes))
    taken = order[: max(FEWEST_GROUPS, int(np.searchsorted(np.cumsum(sizes[order]), MOST_ROWS)))]
    rows = some(np.flatnonzero(np.isin(groups, taken)), random, MOST_ROWS)
    inputs, levels = profile.values[rows], numbered(levels_of(target)[rows])
    if target.categories:
        answers = (levels[:, None] % MOST_CLASSES == np.unique(levels % MOST_CLASSES)) * 1.0
    else:
        answers = ranks(target.values[rows])[:, None]
    mixed, apart = (
        _loss(inputs, answers, make_folds(levels, FOLDS, 0, whole))
        for whole in (None, groups[rows])
    )
    gap, spread = apart - mixed, float(answers.var(axis=0).mean())
    return gap > LARGE_GAP * spread or (gap > LEAST_GAP * spread and apart > RATIO * mixed)


def _loss(inputs: Floats, answers: Floats, folds: list[Integers]) -> float:
    from sklearn.ensemble import ExtraTreesRegressor

    tried = min(inputs.shape[1], 20)
    total, fitted = 0.0, answers if answers.shape[1] > 1 else answers[:, 0]
    for held in folds:
        kept = other_rows(held, len(inputs))
        forest = ExtraTreesRegressor(TREES, max_features=tried, random_state=0)
        guesses = forest.fit(inputs[kept], fitted[kept]).predict(inputs[held])
        total += float(np.square(guesses - fitted[held]).sum())
    return total / answers.size
