"""What scikit-learn's conventions ask of all our estimators."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array

from .dataset import Floats
from .errors import NnetError

RandomState = int | np.random.RandomState | None


class Classifier(ClassifierMixin):  # type: ignore[misc]
    """The answers that follow from `predict_proba` and `classes_`."""

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.predict_proba(X)))


@contextmanager
def all_or_nothing(estimator: object) -> Iterator[None]:
    """If fitting fails or is interrupted, the estimator stays as it was."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(before)
        raise


def seed_of(random_state: RandomState) -> int:
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    return random_state


def number_classes(targets: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The sorted classes, and each target's place among them."""
    if targets.dtype.kind == "i" and targets.min() == 0 and targets.max() < len(targets):
        counts = np.bincount(targets)
        if counts.all():
            return np.arange(len(counts), dtype=targets.dtype), targets
    if targets.dtype.kind not in "biu":  # Whole numbers are always classes.
        check_classification_targets(targets)
    classes = np.unique(targets)
    return classes, np.searchsorted(classes, targets)


def row_weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights: Floats = check_array(given, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (rows,):
        raise NnetError(f"sample_weight must have the shape {(rows,)}, not {weights.shape}")
    if weights.min() < 0 or not weights.any():
        raise NnetError("sample_weight must not be negative, nor zero for every row")
    return weights
