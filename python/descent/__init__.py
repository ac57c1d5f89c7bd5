"""Neural networks for tables."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._estimators import TabularClassifier, TabularRegressor
    from ._model import Model, load
    from ._training import train

__all__ = ["Model", "TabularClassifier", "TabularRegressor", "load", "train"]

_MODULES = {"Model": "._model", "load": "._model", "train": "._training"}


def __getattr__(name: str) -> object:
    """Names are imported on first use: scikit-learn is slow to load, and only some need it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "._estimators"), __name__), name)


def __dir__() -> list[str]:
    return __all__
