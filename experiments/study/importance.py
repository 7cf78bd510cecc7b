"""Permutation importance: how much worse a model does once a column's values are shuffled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ...core.dataset import Dataset, Floats, Integers
from ...core.encoding import Encoder
from ...core.tasks import Regression, task_of
from ..statistics import Verdict, compare_means, judge, spread
from .probing import Probe

MIN_SHUFFLES, MAX_SHUFFLES = 2, 5
MIN_ROWS, MAX_ROWS = 200, 2_000
MAX_WORK = 30_000_000_000
"""In multiplications. A large model or a wide table is measured on fewer rows."""
SHORTLIST, SHORTLIST_ROWS, KEPT_SHARE = 64, 64, 4
"""So many columns are always measured singly. More are first narrowed down in so many blocks."""
SLIGHT, SLIGHT_IF_UNCLEAR = 0.02, 0.15
"""A rise below this share of the largest is not worth a reader's attention."""


@dataclass(frozen=True)
class Importance:
    """The mean rise in Brier score or RMSE, and its standard deviation over the shuffles.

    The rise is `clear` if the luck of the test rows does not explain it.
    """

    column: str
    rise: float
    spread: float
    clear: bool


@dataclass(frozen=True)
class Importances:
    """`columns` are in falling order, measured on `rows` test rows.

    `passed_over` counts those of a very wide table that were set aside in blocks.
    """

    columns: list[Importance]
    rows: int
    shuffles: int
    passed_over: int = 0

    @property
    def leading(self) -> list[Importance]:
        top = max(0, self.columns[0].rise)
        return [
            one
            for one in self.columns
            if one.rise > top * (SLIGHT if one.clear else SLIGHT_IF_UNCLEAR)
        ]


def permutation_importance(
    probe: Probe, encoder: Encoder, test: Dataset, seed: int, groups: Integers | None = None
) -> Importances:
    """A column's inputs are shuffled together, so that each row keeps one category or date."""
    random = np.random.default_rng(seed)
    spans, affordable = encoder.spans, MAX_WORK // probe.cost
    measured = np.arange(len(spans))
    if len(spans) * MIN_SHUFFLES * min(MIN_ROWS, len(test)) > affordable:
        measured = _shortlist(probe, spans, test.inputs, random)
    each = affordable // len(measured)
    rows, weights = _sample(test, min(max(each // MIN_SHUFFLES, MIN_ROWS), MAX_ROWS), random)
    shuffles = min(max(each // len(rows), MIN_SHUFFLES), MAX_SHUFFLES)
    data, task = test.take(rows), task_of(test)
    donors = [
        test.inputs[np.resize(random.permutation(len(test)), len(rows))] for _ in range(shuffles)
    ]
    is_value = isinstance(task, Regression)
    unit = float(np.abs(data.labels).max() or 1) if is_value else 1

    def losses(outputs: Floats) -> Floats:
        labels = data.labels / unit if is_value else data.labels
        return weights * task.squared_errors(outputs / np.float64(unit), labels)

    def score(of: Floats) -> float:
        return float(unit * np.sqrt(of.mean()) if is_value else of.mean())

    intact = losses(probe.outputs(data.inputs))
    changes = ((spans[one], donor[:, spans[one]]) for one in measured for donor in donors)
    outputs = probe.altered(data.inputs, changes)
    rises, differences, kept = [], [], None if groups is None else groups[rows]
    for _ in measured:
        shuffled = [losses(next(outputs)) for _ in donors]
        rises.append([score(one) - score(intact) for one in shuffled])
        # The test is of the misses' sizes, since their squares let a few rows decide.
        after = np.sqrt(weights * np.array(shuffled)).mean(axis=0)
        differences.append(compare_means(np.sqrt(weights * intact), after, kept))
    names = encoder.schema.names
    columns = [
        Importance(names[one], fmean(rise), unit * spread(np.divide(rise, unit)), clear)
        for one, rise, finding in zip(measured, rises, judge(differences), strict=True)
        for clear in [finding.verdict is Verdict.BETTER and fmean(rise) > 0]
    ]
    columns.sort(key=lambda one: -one.rise)
    return Importances(columns, len(rows), shuffles, len(spans) - len(measured))


def _sample(test: Dataset, count: int, random: np.random.Generator) -> tuple[Integers, Floats]:
    """Rows from each stratum in turn, so that rare classes show, and weights that undo this."""
    strata = task_of(test).strata(test.labels)
    order = np.lexsort((random.random(len(test)), strata))
    turns = np.arange(len(test)) - np.searchsorted(strata[order], strata[order])
    rows = order[np.lexsort((random.random(len(test)), turns))[:count]]
    weights = np.bincount(strata)[strata[rows]] / np.bincount(strata[rows])[strata[rows]]
    return rows, weights / weights.mean()


def _shortlist(
    probe: Probe, spans: Sequence[slice], inputs: Floats, random: np.random.Generator
) -> Integers:
    """Shuffle whole blocks of columns, keep those that move the outputs most, and divide again.

    The passes grow with the logarithm of the number of columns.
    """
    rows = inputs[random.permutation(len(inputs))[:SHORTLIST_ROWS]]
    donors, intact = np.roll(rows, 1, axis=0), probe.outputs(rows)

    def changes(blocks: Sequence[Integers]) -> Iterator[tuple[Integers, Floats]]:
        for block in blocks:
            places = np.concatenate([np.arange(spans[one].start, spans[one].stop) for one in block])
            yield places, donors[:, places]

    left = np.arange(len(spans))
    while len(left) > SHORTLIST:
        blocks = np.array_split(left, len(left) if len(left) <= 2 * SHORTLIST else SHORTLIST)
        moved = [np.abs(one - intact).mean() for one in probe.altered(rows, changes(blocks))]
        kept = max(SHORTLIST // KEPT_SHARE, SHORTLIST // len(blocks[0]))
        left = np.sort(np.concatenate([blocks[one] for one in np.argsort(moved)[::-1][:kept]]))
    return left
