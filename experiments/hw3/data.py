"""hw3's two problems, heart and lymph, and the files that they come from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.dataset import UNLABELLED, Dataset
from ...core.encoding import Encoder
from ...core.errors import NnetError
from ...core.readers import read_table, read_test_table
from ..runs import Run

NAMES = ("heart", "lymph")


@dataclass(frozen=True, eq=False)
class Problem:
    """One data set. `test` lacks the `unlabelled` rows of its file, which cannot be scored."""

    name: str
    train: Dataset
    test: Dataset
    attributes: int
    unlabelled: int

    @property
    def majority_error(self) -> float:
        """The test error of always answering the training set's commonest class."""
        return float(np.mean(self.test.labels != np.bincount(self.train.labels).argmax()))

    @property
    def foreign(self) -> int:
        """How many test rows have a class that the training file does not declare."""
        return int(np.sum(self.test.labels > 1))

    def wrong(self, run: Run) -> NDArray[np.bool_]:
        """Whether the run got each test row wrong."""
        return np.asarray(run.scores["test"].argmax(axis=1) != self.test.labels)

    def ranked(self, *runs: Run) -> list[NDArray[Any]]:
        """Whether each test row of the two classes is positive, then each run's outputs."""
        known = self.test.labels <= 1
        return [self.test.labels[known] == 1, *(run.scores["test"][known, 1] for run in runs)]


def data_files(folder: Path) -> list[Path]:
    return [path for name in NAMES for path in _files(folder, name)]


def _files(folder: Path, name: str) -> tuple[Path, Path]:
    return folder / f"{name}_train.arff", folder / f"{name}_test.arff"


def load_problem(folder: Path, name: str, thermometer: bool) -> Problem:
    train_path, test_path = _files(folder, name)
    table = read_table(train_path)
    encoder = Encoder.fit(table, thermometer=thermometer)
    train, test = encoder.encode(table), encoder.encode(read_test_table(test_path, table.schema))
    if len(train.classes) != 2:
        raise NnetError(f"{train_path}: hw3 needs two classes, not {len(train.classes)}")
    return Problem(
        name,
        _labelled(train, train_path),
        _labelled(test, test_path),
        attributes=len(table.columns),
        unlabelled=int(np.sum(test.labels == UNLABELLED)),
    )


def _labelled(data: Dataset, path: Path) -> Dataset:
    rows = np.flatnonzero(data.labels != UNLABELLED)
    if not len(rows):
        raise NnetError(f"{path}: no row has a class, so no error can be measured")
    return data.take(rows)
