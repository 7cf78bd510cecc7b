"""A user's sweep: choosing one recipe by cross-validation. Nothing here ever sees a test row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, product
from typing import Any

from ...core.errors import NnetError
from ..runner import Runner
from ..runs import Trial
from ..sweep import Sweep
from .folds import Candidate, Fold
from .space import Space

MAX_GRID = 10_000

Values = tuple[Any, ...]
"""One for each swept setting."""


@dataclass(frozen=True, eq=False)
class Search:
    """`candidates` are best first. `lines[name]` are those that differ in that setting alone.

    In a `settled` search every line passes through the best candidate.
    """

    space: Space
    candidates: tuple[Candidate, ...]
    lines: Mapping[str, Sequence[Candidate]]
    settled: bool

    def with_shares(self, shares: Mapping[Candidate, float]) -> "Search":
        shared = {one: replace(one, share=shares.get(one, 0.0)) for one in self.candidates}
        lines = {name: [shared[one] for one in line] for name, line in self.lines.items()}
        return replace(self, candidates=tuple(shared.values()), lines=lines)


def search(space: Space, folds: Sequence[Fold], grid: bool, runner: Runner) -> Search:
    """Sweep one setting at a time around the best point so far, until no single change helps.

    Each setting is swept at least once. After that the search also ends when its budget does.
    """
    tried: dict[Values, Candidate] = {}

    def trials(values: Values) -> list[Trial]:
        recipe = space.recipe(dict(zip(space.swept, values, strict=True)))
        return [fold.trial(recipe) for fold in folds]

    def evaluate(keys: Sequence[Values], label: str) -> list[Candidate]:
        for values, repeats in zip(keys, sweep.run(keys, label), strict=True):
            point = dict(zip(space.swept, values, strict=True))
            recipe = repeats.runs[0].recipe if repeats.runs else None
            tried.setdefault(values, Candidate.of(point, recipe, repeats, folds))
        return [tried[values] for values in keys]

    sweep = Sweep(trials, runner)
    start = _grid(space) if grid else [tuple(space.start.values())]
    best = min(evaluate(start, "start"), key=_badness)
    lines: dict[str, list[Candidate]] = {}
    for name in cycle(space.swept):
        keys = [tuple({**best.point, name: value}.values()) for value in space.swept[name]]
        if best in lines.get(name, ()):
            break
        if name in lines and sweep.cost(keys) > max(space.budget - sweep.spent, 0):
            break
        lines[name] = evaluate(keys, name)
        best = min(best, *lines[name], key=_badness)
    others = sorted((one for one in tried.values() if one is not best), key=_badness)
    settled = all(best in lines.get(name, ()) for name in space.swept)
    return Search(space, (best, *others), lines, settled)


def _badness(candidate: Candidate) -> float:
    return candidate.badness


def _grid(space: Space) -> list[Values]:
    combinations = list(islice(product(*space.swept.values()), MAX_GRID + 1))
    if len(combinations) > MAX_GRID:
        raise NnetError(f"the grid has more than {MAX_GRID:,} combinations; sweep fewer values")
    return combinations
