"""Where a model fails: its worst rows, and the kinds of row on which it is clearly worse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.columns import Column, Mask
from ...core.dataset import Floats, Integers, Labels
from ..statistics import Verdict, compare_parts, judge
from .columns import brief

MIN_ROWS = 20
MAX_COLUMNS, MAX_CATEGORIES = 100, 12
CLEARLY = 1.25
"""How many times the other rows' error a subgroup must have, besides being beyond chance."""


@dataclass(frozen=True)
class Subgroup:
    """The rows whose `column` has `values`. Errors are shares wrong, or mean absolute misses."""

    column: str
    values: str
    rows: int
    error: float
    others_error: float
    p: float


@dataclass(frozen=True)
class Subgroups:
    """Of `examined` subgroups, `worse` holds each column's clearest, the clearest first."""

    examined: int
    worse: Sequence[Subgroup]


def row_errors(predicted: Labels, labels: Labels) -> Floats:
    """The size of each miss, or 1 for each wrong class."""
    misses = np.abs(predicted - labels) if labels.dtype.kind == "f" else predicted != labels
    return np.asarray(misses, float)


def worst_rows(
    outputs: Floats, labels: Labels, count: int, predicted: Labels | None = None
) -> Integers:
    """The largest misses, or the wrong rows whose answer was surest; the worst first."""
    if labels.dtype.kind == "f":
        badness = row_errors(outputs[:, 0], labels)
    else:
        answers = outputs.argmax(axis=1) if predicted is None else predicted
        badness = row_errors(answers, labels) * outputs[np.arange(len(labels)), answers]
    rows = np.argsort(-badness, kind="stable")[:count]
    return rows[badness[rows] > 0]


def find_subgroups(columns: Sequence[Column], errors: Floats, groups: Integers | None) -> Subgroups:
    """Each category, quarter and gap of the first columns against the other rows, as one family."""
    unit = errors.max() or 1.0  # In which no square overflows.
    parts, differences = [], []
    for column in columns[:MAX_COLUMNS]:
        for values, inside in _parts(column):
            if MIN_ROWS <= (rows := int(inside.sum())) <= len(errors) - MIN_ROWS:
                means = float(errors[inside].mean()), float(errors[~inside].mean())
                parts.append((column.name, values, rows, *means))
                differences.append(compare_parts(errors / unit, inside, groups))
    findings = sorted(
        zip(judge(differences), parts, strict=True), key=lambda one: one[0].difference.p
    )
    worse: dict[str, Subgroup] = {}
    for finding, part in findings:
        one = Subgroup(*part, finding.p)
        if finding.verdict is Verdict.WORSE and one.error >= CLEARLY * one.others_error:
            worse.setdefault(one.column, one)
    return Subgroups(len(parts), list(worse.values()))


def _parts(column: Column) -> Iterator[tuple[str, Mask]]:
    missing = column.missing
    yield "missing", missing
    if column.categories is not None:
        for code in np.argsort(-column.counts, kind="stable")[:MAX_CATEGORIES].tolist():
            yield column.categories[code], column.values == code
    elif not missing.all():
        present = column.values[~missing]
        tops = np.unique(np.quantile(present, [0.25, 0.5, 0.75, 1], method="lower"))
        for below, top in pairwise([-np.inf, *tops.tolist()]):
            inside = (below < column.values) & (column.values <= top)
            ends = brief(column, [float(column.values[inside].min()), top])
            yield " to ".join(dict.fromkeys(ends)), inside
