"""What should worry the owner of a table, given how it was divided and how the model did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...core.cautions import Caution
from ...core.dataset import Floats, Labels
from ...core.table import Table
from ...core.tasks import Classification, Regression
from ..dependence.copies import find_copies
from ..dependence.likeness import Mask, target_of
from ..dependence.units import unit_numbers
from ..division import quoted
from ..plan import NO_GROUPS, Plan
from ..splits import Split, labels_of
from ..statistics import Verdict, compare_parts, judge
from .survey import error_on, seen_before

SHARED = 0.01
"""The share of the test rows from which copies can flatter a score."""
WORSE, BETTER = 1.3, 2.0
"""Ratios of errors. A committee does better than its members did alone, so better takes more."""
FEW_GROUPS = 5
MOST_NAMED = 4


def find_cautions(split: Split, plan: Plan, held_out: Floats, outputs: Floats) -> list[Caution]:
    """`held_out` and `outputs` are the model's, for the training rows and for the test rows."""
    predicted = predictions(split.test, outputs)
    return [
        *(() if split.set_aside else _shared(split, plan, predicted)),
        *(() if split.set_aside else _too_early(split, plan)),
        *_disagreement(split, predictions(split.train, held_out), predicted),
        *_few_groups(split),
        *split.cautions,
        *split.train.cautions,
        *(() if split.set_aside else map(_of_test_file, split.test.cautions)),
        *_unlabelled(split),
        *(() if split.train.is_regression else _untested_classes(split)),
    ]


def predictions(table: Table, outputs: Floats) -> Labels:
    task = Regression() if table.is_regression else Classification(outputs.shape[1])
    return task.predictions(outputs)


def shown(table: Table, error: float) -> str:
    """An error rate as a percentage, or an RMSE to three figures."""
    if not table.is_regression:
        return f"{error:.1%}"
    return f"{error:,.0f}" if 100 <= error < 1e12 else f"{error:.3g}"


def measure(table: Table) -> str:
    return "RMSE" if table.is_regression else "error"


def named(names: Sequence[str]) -> str:
    words = [
        *map(quoted, names[:MOST_NAMED]),
        *([f"{len(names) - MOST_NAMED} more"] if names[MOST_NAMED:] else []),
    ]
    return " and ".join([", ".join(words[:-1]), words[-1]] if words[1:] else words)


def _shared(split: Split, plan: Plan, predicted: Labels) -> Iterator[Caution]:
    """Groups, or else copies, that a test file shares with the training file."""
    if plan.group == NO_GROUPS:
        return
    both, units = split.train.joined(split.test), split.units
    if units and (plan.group or not plan.time) and (column := both.find(units.column)):
        known = seen_before(unit_numbers(column, units.cut), split.train)
        if known.any():
            relation = f"in a group, by {quoted(units.column)}, that the training file has too"
            text = _flattered(split, predicted, known, relation)
            yield Caution("shared groups", (units.column,), text)
            return
    copies = find_copies(both, np.random.default_rng(0))
    if copies is not None and (known := seen_before(copies, split.train)).mean() >= SHARED:
        relation = "copied from the training file, with exactly the inputs of a row there"
        yield Caution("shared rows", (), _flattered(split, predicted, known, relation))


def _flattered(split: Split, predicted: Labels, known: Mask, relation: str) -> str:
    verb = "is" if known.sum() == 1 else "are"
    text = f"Of the {len(known):,} test rows, {known.sum():,} {verb} {relation}. "
    if known.all():
        return text + "So the figures do not show how well the model does on new cases."
    rest = shown(split.test, error_on(split, predicted, ~known).value)
    return text + f"That can flatter a model; on the others its {measure(split.test)} is {rest}."


def _too_early(split: Split, plan: Plan) -> Iterator[Caution]:
    clock = split.train.joined(split.test).find(plan.time) if plan.time else None
    if clock and clock.categories is None:
        before, after = np.split(clock.values, [len(split.train)])
        if early := int(np.sum(after < np.nanmax(before))):
            text = (
                f"By {quoted(clock.name)}, the training file goes on past {early:,} of the "
                f"{len(after):,} test rows. So the figures are not those of a forecast."
            )
            yield Caution("test not later", (clock.name,), text)


def _disagreement(split: Split, held_out: Labels, predicted: Labels) -> Iterator[Caution]:
    train, test = split.train, split.test
    guesses = np.concatenate([held_out, predicted]).astype(float)
    misses = np.abs(guesses - np.concatenate([labels_of(train), labels_of(test)]))
    losses = misses if train.is_regression else (misses > 0).astype(float)
    tested = np.arange(len(losses)) >= len(train)
    first, second = (
        np.arange(len(table)) if groups is None else groups
        for table, groups in ((train, split.train_groups), (test, split.test_groups))
    )
    groups = np.concatenate([first, -1 - second])
    [finding] = judge([compare_parts(losses, tested, groups)])
    before, after = losses[~tested].mean(), losses[tested].mean()
    # Every study makes this test, so it must seldom fire by chance.
    if finding.verdict is Verdict.CANNOT_TELL or finding.p > 0.005:
        return
    if after >= WORSE * before or before >= BETTER * after:
        cause = "differ from the training rows" if after > before else "be easier than new cases"
        text = (
            f"The {'mean absolute error' if train.is_regression else 'error'} is "
            f"{shown(test, after)} on the test rows but {shown(test, before)} on held-out training "
            f"rows, which chance does not explain. The test rows may {cause}."
        )
        yield Caution("scores disagree", (), text)


def _few_groups(split: Split) -> Iterator[Caution]:
    if split.division.kind != "groups" or split.test_groups is None:
        return
    if (count := len(np.unique(split.test_groups))) < FEW_GROUPS:
        groups = "one group" if count == 1 else f"{count} groups"
        text = f"The test rows come from only {groups}, so the figures are rough."
        yield Caution("few groups", split.division.columns, text)


def _of_test_file(caution: Caution) -> Caution:
    return replace(caution, text=f"{caution.text.removesuffix('.')}, in the test file.")


def _unlabelled(split: Split) -> Iterator[Caution]:
    target = target_of(split.train).name
    if split.unlabelled and split.set_aside:
        text = "No row of the test file has a target, so training rows were set aside instead."
        yield Caution("unlabelled rows", (target,), text)
    elif split.unlabelled:
        total = split.unlabelled + len(split.test)
        text = f"Left out {split.unlabelled:,} of the test file's {total:,} rows, with no target."
        yield Caution("unlabelled rows", (target,), text)


def _untested_classes(split: Split) -> Iterator[Caution]:
    target = target_of(split.test)
    tested = np.unique(target.values)
    if len(tested) == 1:
        text = (
            f"Every test row has the class {quoted(target.show(tested[0]))}, so the figures say "
            "nothing of how well the others are recognised."
        )
        yield Caution("one test class", (target.name,), text)
    if len(foreign := np.setdiff1d(tested, labels_of(split.train))):
        text = (
            f"No training row has the class {named([target.show(one) for one in foreign])}. That "
            f"makes {np.isin(target.values, foreign).sum():,} of the test rows wrong for any model."
        )
        yield Caution("untrained classes", (target.name,), text)
