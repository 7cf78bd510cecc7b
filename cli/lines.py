"""The tab-separated lines on stdout, which autograders read."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np

from ..core.dataset import UNLABELLED, Dataset, Floats, Labels
from ..core.tasks import Regression, task_of
from ..core.training import Epoch

ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}
"""A class name must not break its line, or steer the terminal."""


def print_epoch(epoch: Epoch, has_classes: bool) -> None:
    counts = f"\t{epoch.right}\t{epoch.wrong}" if has_classes else ""
    print(f"{epoch.number}\t{epoch.loss:.9f}{counts}", flush=True)


def print_predictions(
    outputs: Floats,
    answers: Labels,
    data: Dataset,
    by_name: bool,
    files: Sequence[str] | None = None,
) -> None:
    """A line for each row, then the totals. A terminal also gets `files`, and no empty totals."""
    known = task_of(data).labelled(data.labels)
    if data.classes:
        lines = _class_lines(outputs, answers, data, by_name)
        right = np.count_nonzero(answers == data.labels)
        totals = f"{right}\t{np.count_nonzero(data.labels != UNLABELLED) - right}"
    else:
        pairs = zip(answers.tolist(), data.labels.tolist(), strict=True)
        lines = (f"{show_value(ours)}\t{show_value(true) or '?'}" for ours, true in pairs)
        mae = (np.abs(answers - data.labels)[known] / max(1, known.sum())).sum()
        errors = Regression().error(outputs, data.labels), float(mae)
        totals = "\t".join(map(show_value, errors)) if known.any() else "?\t?"
    for_people = sys.stdout.isatty()
    if for_people and files:
        lines = (f"{a}\t{b.translate(ESCAPES)}" for a, b in zip(lines, files, strict=True))
    sys.stdout.writelines(f"{line}\n" for line in lines)
    if known.any() or not for_people:
        print(totals)


def show_value(value: float) -> str:
    """Nine significant digits, since a target may have any magnitude. NaN is empty."""
    return f"{value:.9g}" if value == value else ""


def _class_lines(outputs: Floats, answers: Labels, data: Dataset, by_name: bool) -> Iterator[str]:
    names = [
        name.translate(ESCAPES) if by_name else str(code) for code, name in enumerate(data.classes)
    ]
    names.append("?")  # UNLABELLED is -1.
    shown = outputs[:, 1] if outputs.shape[1] == 2 else np.max(outputs, axis=1)
    rows = zip(shown.tolist(), answers.tolist(), data.labels.tolist(), strict=True)
    return (f"{p:.9f}\t{names[ours]}\t{names[true]}" for p, ours, true in rows)
