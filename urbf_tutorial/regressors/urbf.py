"""A scikit-learn regressor of U-RBF networks that tunes itself."""

import itertools
import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState
from sklearn.utils.validation import check_is_fitted
from torch import nn

from urbf_tutorial import _checks
from urbf_tutorial._checks import Array
from urbf_tutorial.layers import URBF
from urbf_tutorial.networks import METHODS, build_network
from urbf_tutorial.regressors.base import Models, TableRegressor
from urbf_tutorial.regressors.columns import Quantity
from urbf_tutorial.regressors.folds import Fold
from urbf_tutorial.regressors.table import MOST_UNITS
from urbf_tutorial.training import TrainingWarning, predict, train_together

BATCH_SIZE = 128
LEAST_EPOCHS = 10  # so that a large table is still seen several times
LONG = 3e9  # a fit shows progress if its units × rows × epochs × networks exceed this
# The defaults grow in proportion from the first of each pair to the second.
ROWS, KERNELS, STEPS = (1000, 5000), (8, 32), (2000, 4000)


class URBFRegressor(TableRegressor):
    """An average of U-RBF networks, whose settings are weighted by cross-validation.

    For each overlap, learning rate and fold it trains one network on the other folds, all in one
    batched pass, and keeps its best epoch on that fold. A gap excites no curve, and a category has
    one neuron. It is used as :class:`~urbf_tutorial.regressors.base.TableRegressor` describes.

    Args:
        kernels: The tuning curves per input. By default, 8 up to 1,000 rows, and 32 from 5,000.
            There may be 5,000 curves and categories in all, so fewer admit a wider table.
        overlaps: The initial widths to try, in units of the spacing between centres.
        learning_rates: The rates to try with each. By default, 0.01 and 0.003, but from 3,000 rows
            only 0.003.
        steps: About how many batches of 128 rows a network trains on: by default, 2,000 up to 1,000
            rows, and 4,000 from 5,000. It stops early after a quarter of that with no gain, and on
            a large table goes on for at least ten epochs.

    Example:
        >>> x = np.linspace(0, 10, 200)[:, None]
        >>> model = URBFRegressor(steps=200, random_state=0).fit(x, np.sin(x[:, 0]))
        >>> model.predict([[np.pi / 2]]).round(1).tolist()
        [1.0]
    """

    _TO_NEED_FEWER = "keep the columns that matter, or lower kernels="

    def __init__(
        self,
        random_state: int | RandomState | None = None,
        *,
        kernels: int | None = None,
        overlaps: Sequence[float] = (0.75, 1.5, 4, 10),
        learning_rates: Sequence[float] | None = None,
        folds: Any = 5,
        steps: int | None = None,
    ) -> None:
        super().__init__(random_state, folds=folds)
        self.kernels = kernels
        self.overlaps = overlaps
        self.learning_rates = learning_rates
        self.steps = steps

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_x_low" in state:  # the first format, which knew only numbers
            state = dict(state)
            state["_columns"] = list(map(Quantity, state.pop("_x_low"), state.pop("_x_range")))
        if "_scores" not in state and "_settings" in state:  # up to the third, in one array
            settings, scores = np.hsplit(state["_settings"], 2)
            state = state | {"_settings": settings, "_scores": scores}
        super().__setstate__(state)

    @property
    def settings_(self) -> pd.DataFrame:
        """Each setting's ``overlap``, ``learning_rate``, ``weight`` and ``validation_mse``.

        That loss, in the target's units, chose the epochs and the weights, so it flatters them:
        judge the regressor on rows that ``fit`` has not seen.
        """
        check_is_fitted(self)
        columns = ["overlap", "learning_rate", "weight", "validation_mse"]
        return pd.DataFrame(np.c_[self._settings, self._scores], columns=columns)

    @property
    def curves_(self) -> pd.DataFrame:
        """Each trained tuning curve's ``input``, ``center`` and ``width``, in the input's units.

        They are those of one network, of the setting with the most weight. Dates are in days since
        1970. A category has no curves.
        """
        check_is_fitted(self)
        layer = max(self._members, key=lambda member: member[0])[1][0].state_dict()
        names = getattr(self, "feature_names_in_", range(self.n_features_in_))
        used = [(name, own) for name, own in zip(names, self._columns, strict=True) if own]
        rows = []
        for d, (name, column) in enumerate(used):
            if isinstance(column, Quantity):
                own = layer["input_index"] == d
                centers, widths = (layer[kind][own].numpy() for kind in ["centers", "widths"])
                curves = column.decode(centers, np.abs(widths))
                rows += [(name, *curve) for curve in zip(*curves, strict=True)]
        return pd.DataFrame(rows, columns=["input", "center", "width"])

    def _candidates(self, x: Array, y: Array, folds: list[Fold], random: RandomState) -> Models:
        kernels, rates, steps = self._plan(len(y))
        self._settings = list(itertools.product(_choices("overlaps", self.overlaps), rates))
        data, validation = ([(x[own], y[own]) for own in part] for part in zip(*folds, strict=True))
        rows, counts = max(len(training) for training, _ in folds), self._counts(kernels)
        epochs = max(steps // math.ceil(rows / BATCH_SIZE), LEAST_EPOCHS)
        networks = [
            [self._network(counts, overlap, random.randint(2**31 - 1)) for _ in folds]
            for overlap, _ in self._settings
        ]
        # A gap is meant to excite no curve, and a failed network's setting gets few votes.
        with warnings.catch_warnings(action="ignore", category=TrainingWarning):
            train_together(
                [network for own in networks for network in own],
                data * len(networks),
                validation * len(networks),
                learning_rate=[rate for _, rate in self._settings for _ in folds],
                epochs=epochs,
                batch_size=BATCH_SIZE,
                seed=random.randint(2**31 - 1),
                patience=max(epochs // 4, LEAST_EPOCHS),
                progress=sum(counts) * rows * epochs * len(networks) * len(folds) > LONG,
            )
        # In float32, a row's prediction would depend slightly on the rows sent with it.
        return [[network.double() for network in own] for own in networks]

    def _features(self, x: Array) -> Array:
        return x

    def _units_per_number(self) -> int:
        return KERNELS[0] if self.kernels is None else _checks.whole("kernels", self.kernels)

    def _plan(self, rows: int) -> tuple[int, list[float], int]:
        """The curves per input, the rates and the steps: as given, or as this many rows want."""
        kernels, steps = (round(np.interp(rows, ROWS, ends)) for ends in (KERNELS, STEPS))
        names = self._counts(0)
        room = (MOST_UNITS - sum(names)) // max(names.count(0), 1)
        rates: Any = (0.01, 0.003) if rows < np.mean(ROWS) else (0.003,)
        rates = rates if self.learning_rates is None else self.learning_rates
        steps = _checks.whole("steps", steps if self.steps is None else self.steps)
        return self.kernels or min(kernels, room), _choices("learning_rates", rates), steps

    def _network(self, counts: list[int], overlap: float, seed: int) -> nn.Module:
        """A category's curves are so narrow that each is 1 for its own name, and 0 for the rest."""
        names = self._counts(0)
        layer = URBF(len(counts), counts, high=[count or 1 for count in names], overlap=overlap)
        layer.widths.data[np.flatnonzero(np.repeat(names, counts)).tolist()] = 0.01
        method = replace(METHODS["urbf"], first_layer=lambda design: [layer])
        return build_network(method, len(counts), seed=seed)

    def _output(self, model: nn.Module, x: Array) -> Array:
        return predict(model, x)


def _choices(name: str, values: Any) -> list[float]:
    if np.ndim(values) != 1 or len(values) == 0:
        raise ValueError(f"expected {name} to be a list of at least one number, got {values!r}")
    return [_checks.positive(f"each of {name}", value) for value in values]
