"""One network, as a scikit-learn classifier or regressor."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from .cores import count_jobs
from .dataset import Dataset, Floats
from .estimator_base import (
    Classifier,
    RandomState,
    all_or_nothing,
    number_classes,
    row_weights,
    seed_of,
)
from .recipe import SETTINGS, Recipe
from .training import train

FLOAT_TYPES = (np.float64, np.float32)
UNCHECKED = {"ensure_all_finite": False}
"""The kernels refuse NaN and infinity as they read each row."""
PARAMETERS = {name: name for name in SETTINGS} | {
    "hidden": "hidden_layer_sizes",
    "rate": "learning_rate",
    "conv": "conv_channels",
    "seed": "random_state",
}
"""Each setting's parameter. Four have scikit-learn's kind of name."""


@dataclass(eq=False, repr=False)
class _NeuralNet(BaseEstimator):  # type: ignore[misc]
    hidden_layer_sizes: tuple[int, ...] = Recipe.hidden
    _: KW_ONLY
    learning_rate: float = Recipe.rate
    epochs: int = Recipe.epochs
    batch_size: int = Recipe.batch_size
    activation: str = Recipe.activation
    output: str = Recipe.output
    init: str = Recipe.init
    shuffle: str | bool = "epoch"
    optimiser: str = Recipe.optimiser
    momentum: float = Recipe.momentum
    weight_decay: float = Recipe.weight_decay
    dropout: float = Recipe.dropout
    label_smoothing: float = Recipe.label_smoothing
    scaling: str = Recipe.scaling
    ramps: int = Recipe.ramps
    gate: float = Recipe.gate
    l1: float = Recipe.l1
    schedule: str = Recipe.schedule
    holdout: float = Recipe.holdout
    patience: int = Recipe.patience
    conv_channels: tuple[int, ...] = Recipe.conv
    kernel_size: int = Recipe.kernel_size
    padding: str = Recipe.padding
    pool_after: tuple[int, ...] | str = Recipe.pool_after
    normalisation: str = Recipe.normalisation
    global_pool: str = Recipe.global_pool
    image_shape: tuple[int, ...] | None = Recipe.image_shape
    affine: float = Recipe.affine
    elastic: float = Recipe.elastic
    shift: int = Recipe.shift
    cutout: int = Recipe.cutout
    mirror: str = Recipe.mirror
    random_state: RandomState = Recipe.seed
    n_jobs: int | None = None

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        """The estimator that trains as `recipe` says."""
        return cls(**{PARAMETERS[name]: value for name, value in asdict(recipe).items()})

    def _recipe(self) -> Recipe:
        settings = {name: getattr(self, parameter) for name, parameter in PARAMETERS.items()}
        if isinstance(self.shuffle, bool | np.bool_):
            settings["shuffle"] = "epoch" if self.shuffle else "never"
        settings["seed"] = seed_of(self.random_state)
        return Recipe(**settings)

    def _training_arrays(self, X: Any, y: Any) -> tuple[Floats, NDArray[Any]]:
        """scikit-learn's validation takes as long as training on a small table."""
        plain_targets = type(y) is np.ndarray and y.dtype.kind in "biu"
        if self._is_plain(X) and plain_targets and y.shape == X.shape[:1]:
            self.n_features_in_ = X.shape[1]
            return X, y
        inputs, targets = validate_data(self, X, y, dtype=FLOAT_TYPES, **UNCHECKED)
        return inputs, targets

    def _is_plain(self, X: Any) -> bool:
        usable = type(X) is np.ndarray and X.dtype in FLOAT_TYPES and X.ndim == 2 and X.size > 0
        return usable and not hasattr(self, "feature_names_in_")

    def _train(self, data: Dataset) -> None:
        losses = []
        for epoch in train(self._recipe(), data, (), self._threads()):
            losses.append(epoch.loss / (epoch.right + epoch.wrong))
        assert epoch.network is not None
        self.network_, self.loss_curve_, self.n_iter_ = epoch.network, losses, epoch.number

    def _outputs(self, X: Any) -> Floats:
        if not hasattr(self, "network_"):
            check_is_fitted(self, "network_")
        if not (self._is_plain(X) and X.shape[1] == self.n_features_in_):
            dtype = self.network_.parameters.dtype
            X = validate_data(self, X, dtype=dtype, reset=False, **UNCHECKED)
        return self.network_.outputs(X, self._threads())

    def _threads(self) -> int | None:
        """None leaves the cores uncounted until there is work enough for several."""
        return None if self.n_jobs is None else count_jobs(self.n_jobs)


@dataclass(eq=False, repr=False, kw_only=True)
class NeuralNetClassifier(Classifier, _NeuralNet):
    """A dense or convolutional network. Its parameters are the settings of `Recipe`.

    Inputs are used as given, so scale them first. float32 inputs are computed in float32, and all
    others in float64. `n_jobs` counts threads as joblib does, except that None is every core.
    `class_weight` is "balanced" or a weight for each class, and multiplies `sample_weight`.

    After `fit`: `classes_`, `network_`, `loss_curve_` (mean loss by epoch) and `n_iter_`.
    """

    class_weight: Mapping[Any, float] | str | None = None

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        with all_or_nothing(self):
            inputs, targets = self._training_arrays(X, y)
            self.classes_, labels = number_classes(targets)
            weights = row_weights(sample_weight, len(labels))
            if self.class_weight is not None:
                by_class = compute_class_weight(
                    self.class_weight, classes=self.classes_, y=targets, sample_weight=weights
                )
                weights = by_class[labels] * (1 if weights is None else weights)
            self._train(Dataset(inputs, labels, tuple(self.classes_), weights=weights))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._outputs(X)


class NeuralNetRegressor(RegressorMixin, _NeuralNet):  # type: ignore[misc]
    """`NeuralNetClassifier`'s network for one measurement, trained on squared error.

    The target may have any scale: it is standardised for training, as in `loss_curve_`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        with all_or_nothing(self):
            inputs, targets = self._training_arrays(X, y)
            weights = row_weights(sample_weight, len(targets))
            self._train(Dataset(inputs, targets.astype(float), (), weights=weights))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._outputs(X)[:, 0]
