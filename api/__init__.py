"""Neural networks from scratch, from a table or a set of images to a report and a model."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.estimator import NeuralNetClassifier, NeuralNetRegressor
    from .core.model import load_model
    from .studies import study
    from .tables import TableClassifier, TableRegressor

__all__ = [
    "NeuralNetClassifier",
    "NeuralNetRegressor",
    "TableClassifier",
    "TableRegressor",
    "load_model",
    "study",
]
_HOMES = {
    "NeuralNetClassifier": ".core.estimator",
    "NeuralNetRegressor": ".core.estimator",
    "TableClassifier": ".tables",
    "TableRegressor": ".tables",
    "load_model": ".core.model",
    "study": ".studies",
}

if not TYPE_CHECKING:  # Or a type checker would accept any misspelt name.

    def __getattr__(name: str) -> object:
        """Names load on first use, since every command imports this package."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
