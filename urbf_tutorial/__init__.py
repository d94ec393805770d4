"""Neural networks for low-dimensional inputs: the library under the U-RBF tutorial."""

import importlib
from typing import TYPE_CHECKING

from urbf_tutorial.layers import MRBF, URBF, FourierFeatures
from urbf_tutorial.training import History, predict, train, train_together

if TYPE_CHECKING:
    from urbf_tutorial.estimator import URBFRegressor

__all__ = [
    "MRBF",
    "URBF",
    "FourierFeatures",
    "History",
    "URBFRegressor",
    "predict",
    "train",
    "train_together",
]

# Loaded on first use: these need scikit-learn and pandas, which would double the time to import.
_LAZY = ["URBFRegressor", "estimator", "networks"]


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "URBFRegressor":
        return importlib.import_module(f"{__name__}.estimator").URBFRegressor
    return importlib.import_module(f"{__name__}.{name}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
