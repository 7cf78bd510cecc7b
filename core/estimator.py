"""The network as a scikit-learn classifier."""

from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .dataset import Dataset, Floats
from .recipe import Recipe
from .training import train

FLOAT_TYPES = (np.float64, np.float32)
UNCHECKED = {"ensure_all_finite": False}
"""The kernels refuse NaN and infinity as they read each row."""
RECIPE_NAMES = {"hidden_layer_sizes": "hidden", "learning_rate": "rate", "conv_channels": "conv"}


class NeuralNetClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A dense or convolutional network, trained by SGD. Parameters are those of `Recipe`.

    Inputs are used as given, so scale them first. float32 inputs are computed in float32, and all
    others in float64. `n_jobs` is the most threads to use: None or -1 for every core.

    After `fit`: `classes_`, `network_`, `loss_curve_` (mean loss by epoch) and `n_iter_`.
    """

    def __init__(
        self,
        hidden_layer_sizes: tuple[int, ...] = Recipe.hidden,
        *,
        learning_rate: float = Recipe.rate,
        epochs: int = Recipe.epochs,
        batch_size: int = Recipe.batch_size,
        activation: str = Recipe.activation,
        output: str = Recipe.output,
        init: str = Recipe.init,
        shuffle: str = "epoch",
        momentum: float = Recipe.momentum,
        weight_decay: float = Recipe.weight_decay,
        dropout: float = Recipe.dropout,
        schedule: str = Recipe.schedule,
        holdout: float = Recipe.holdout,
        patience: int = Recipe.patience,
        conv_channels: tuple[int, ...] = Recipe.conv,
        kernel_size: int = Recipe.kernel_size,
        image_shape: tuple[int, ...] | None = Recipe.image_shape,
        affine: float = Recipe.affine,
        elastic: float = Recipe.elastic,
        random_state: int | np.random.RandomState | None = Recipe.seed,
        n_jobs: int | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.activation = activation
        self.output = output
        self.init = init
        self.shuffle = shuffle
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.dropout = dropout
        self.schedule = schedule
        self.holdout = holdout
        self.patience = patience
        self.conv_channels = conv_channels
        self.kernel_size = kernel_size
        self.image_shape = image_shape
        self.affine = affine
        self.elastic = elastic
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        """The estimator that trains as `recipe` says."""
        names = {theirs: ours for ours, theirs in RECIPE_NAMES.items()} | {"seed": "random_state"}
        return cls(**{names.get(name, name): value for name, value in asdict(recipe).items()})

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        recipe = self._recipe()
        inputs, targets = validate_data(self, X, y, dtype=FLOAT_TYPES, **UNCHECKED)
        classes, labels = _number_classes(targets)
        losses = []
        for epoch in train(recipe, Dataset(inputs, labels, tuple(classes)), (), self._threads()):
            losses.append(epoch.loss / (epoch.right + epoch.wrong))
        assert epoch.network is not None
        self.classes_, self.network_ = classes, epoch.network
        self.loss_curve_, self.n_iter_ = losses, epoch.number
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        if not hasattr(self, "network_"):
            check_is_fitted(self, "network_")
        inputs: Any = X
        if not self._is_ready_to_use(X):
            dtype = self.network_.parameters.dtype
            inputs = validate_data(self, X, dtype=dtype, reset=False, **UNCHECKED)
        return self.network_.probabilities(inputs, self._threads())

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _is_ready_to_use(self, X: ArrayLike) -> bool:
        """scikit-learn's validation takes far longer than predicting a few rows."""
        return (
            type(X) is np.ndarray
            and X.dtype in FLOAT_TYPES
            and X.shape[1:] == (self.n_features_in_,)
            and len(X) > 0
            and not hasattr(self, "feature_names_in_")
        )

    def _recipe(self) -> Recipe:
        settings = {
            RECIPE_NAMES.get(name, name): value for name, value in self.get_params().items()
        }
        del settings["n_jobs"]
        seed = settings.pop("random_state")
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31)
        return replace(Recipe(**settings), seed=seed)

    def _threads(self) -> int | None:
        return self.n_jobs if self.n_jobs and self.n_jobs > 0 else None


def _number_classes(targets: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The sorted classes, and each target's place among them."""
    if targets.dtype.kind in "biu":  # Whole numbers are always classes.
        classes, _ = np.unique(targets, return_counts=True)  # Counting picks a quicker method.
        if classes[0] == 0 and classes[-1] == len(classes) - 1:
            return classes, targets
    else:
        check_classification_targets(targets)
        classes = np.unique(targets)
    return classes, np.searchsorted(classes, targets)
