"""A study's automatic model, as scikit-learn estimators that take tables as they are."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from .core.cores import count_jobs
from .core.dataset import Floats
from .core.errors import NnetError
from .core.estimator_base import (
    Classifier,
    RandomState,
    all_or_nothing,
    number_classes,
    row_weights,
    seed_of,
)
from .core.readers import Reading, read_inputs
from .core.table import Column, Table
from .experiments.plan import Plan
from .experiments.runner import Runner, Threads
from .experiments.splits import MIN_TRAINING_ROWS
from .experiments.study.fitting import fit_model
from .experiments.study.unordered import unordered_split


@dataclass(eq=False, repr=False)
class _TableEstimator(BaseEstimator):  # type: ignore[misc]
    effort: str = "normal"
    _: KW_ONLY
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    random_state: RandomState = 0
    n_jobs: int | None = None

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows with one value in `groups` share a fold. Without it, groups are looked for."""
        plan = Plan(effort=self.effort, seed=seed_of(self.random_state))
        runner = Runner(Threads(count_jobs(self.n_jobs)), cache=None)
        with all_or_nothing(self):
            table = self._read(X, y)
            check_consistent_length(table.row_numbers, groups)
            table = replace(table, weights=row_weights(sample_weight, len(table)))
            self.model_ = fit_model(*unordered_split(table, plan, groups), plan, runner).model
        return self

    def save(self, path: str | Path) -> None:
        """Write a model file, for `load_model` and `nnet predict`."""
        check_is_fitted(self)
        self.model_.save(path)

    def _read(self, X: Any, y: Any) -> Table:
        cells, name = _cells(X), str(getattr(y, "name", None) or "target")
        validate_data(self, cells, y, skip_check_array=True)
        targets = check_array(y, dtype=None, ensure_2d=False, input_name="y")
        check_consistent_length(cells, targets)
        if len(targets) < MIN_TRAINING_ROWS:
            raise NnetError(f"n_samples={len(targets)}, but folds need {MIN_TRAINING_ROWS}")
        ignore, keep, categorical, numeric = (
            tuple(map(str, np.atleast_1d(names)))
            for names in (self.ignore, self.keep, self.categorical, self.numeric)
        )
        table = read_inputs(cells, ignore, Reading(True, None, keep, categorical, numeric))
        header = table.schema.header
        while name in header:
            name += "_"
        # Only among named columns can a later file's target be told from its inputs.
        header = header if isinstance(cells, np.ndarray) else (*header, name)
        target = self._target(name, column_or_1d(targets, warn=True))
        return replace(table, target=target, header=header)

    def _target(self, name: str, targets: NDArray[Any]) -> Column:
        raise NotImplementedError

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self)
        cells = _cells(X)
        validate_data(self, cells, reset=False, skip_check_array=True)
        if isinstance(cells, np.ndarray) and hasattr(self, "feature_names_in_"):
            cells = dict(zip(self.feature_names_in_, cells.T, strict=True))
        return self.model_.network.outputs(self.model_.read(cells).inputs, count_jobs(self.n_jobs))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class TableClassifier(Classifier, _TableEstimator):
    """A committee of networks, chosen by cross-validation as in `nnet study`.

    It takes pandas and polars frames and arrays, with text, dates, gaps and unscaled numbers.
    `effort` is "quick", "normal" or "thorough". `ignore`, `keep`, `categorical` and `numeric` name
    columns. `n_jobs` counts threads as joblib does, except that None is every core.

    After `fit`: `classes_`, and the `model_` that `save` writes.
    """

    def _target(self, name: str, targets: NDArray[Any]) -> Column:
        self.classes_, labels = number_classes(targets)
        return Column(name, labels.astype(np.int32), tuple(map(str, self.classes_)))

    def predict_proba(self, X: Any) -> Floats:
        return self._outputs(X).clip(0, 1)


class TableRegressor(RegressorMixin, _TableEstimator):  # type: ignore[misc]
    """`TableClassifier`'s committee for one measurement, of any scale or skew."""

    def _target(self, name: str, targets: NDArray[Any]) -> Column:
        return Column(name, check_array(targets, dtype=float, ensure_2d=False, input_name="y"))

    def predict(self, X: Any) -> Floats:
        return self._outputs(X)[:, 0]


def _cells(X: Any) -> Any:
    """A frame as it is, and anything else as a two-dimensional array."""
    if hasattr(X, "columns"):
        return X
    # NumPy would turn the numbers in a list of mixed rows into text, and None into "None".
    cells = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False)
    if cells.dtype == object and any(isinstance(cell, dict | list | set) for cell in cells.flat):
        raise TypeError("each cell of the argument must be a string, a date or a number")
    return cells
