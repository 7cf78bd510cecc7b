"""The tab-separated lines on stdout, which autograders read."""

import sys

import numpy as np

from ..core.dataset import Dataset, Floats
from ..core.metrics import count_right_and_wrong
from ..core.training import Epoch

ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}
"""A class name must not break its line, or steer the terminal."""


def print_epoch(epoch: Epoch) -> None:
    print(f"{epoch.number}\t{epoch.loss:.9f}\t{epoch.right}\t{epoch.wrong}", flush=True)


def print_predictions(probabilities: Floats, data: Dataset, by_name: bool) -> None:
    """A line for each row, then the totals."""
    names = [
        name.translate(ESCAPES) if by_name else str(code) for code, name in enumerate(data.classes)
    ]
    names.append("?")  # UNLABELLED is -1.
    predicted = probabilities.argmax(axis=1)
    shown = probabilities[:, 1] if probabilities.shape[1] == 2 else np.max(probabilities, axis=1)
    rows = zip(shown.tolist(), predicted.tolist(), data.labels.tolist(), strict=True)
    sys.stdout.writelines(f"{p:.9f}\t{names[ours]}\t{names[true]}\n" for p, ours, true in rows)
    print(*count_right_and_wrong(probabilities, data.labels), sep="\t")
