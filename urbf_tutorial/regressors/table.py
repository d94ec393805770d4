"""How an estimator learns a table's columns, and prepares later tables in the same way."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import validate_data

from urbf_tutorial._checks import Array
from urbf_tutorial.data.tables.record import Reading, recorded
from urbf_tutorial.regressors.columns import NOWHERE, Category, Quantity, learn_column

MOST_UNITS = 5000


class ReadsTables:
    """A part of a scikit-learn estimator."""

    _TO_NEED_FEWER = "keep the columns that matter"

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        """X as a DataFrame with the columns of training. With ``reset``, this is the training."""
        rows, X = 2 if reset else 1, unmasked(X)
        # scikit-learn compares labels only if they are text.
        labels = list(map(str, X.columns)) if isinstance(X, pd.DataFrame) else None
        if not isinstance(X, pd.DataFrame) or len(X) < rows:
            options = {"ensure_all_finite": "allow-nan", "ensure_min_samples": rows}
            table = pd.DataFrame(validate_data(self, X, reset=reset, **options), copy=False)
        else:
            table = validate_data(self, X, reset=reset, skip_check_array=True)
        if reset:
            self._labels = labels
            self._learn(table)
        elif labels and (known := getattr(self, "_labels", None) or labels) != labels:
            raise ValueError(f"expected the columns {known}, in the same order, got {labels}")
        return table

    def _readings(self) -> dict[Any, Reading]:
        """By column, how new rows are read. One that is left out may hold anything."""
        names = getattr(self, "feature_names_in_", range(len(self._columns)))
        pairs = zip(names, self._columns, strict=True)
        return {name: own.how() if own else Reading("category") for name, own in pairs}

    def _learn(self, table: pd.DataFrame) -> None:
        readings = recorded(table)
        self._columns = [learn_column(column, readings.get(name)) for name, column in table.items()]
        if not any(self._columns):
            raise ValueError(f"expected a column to learn from, got only {list(table)}")
        if (units := sum(self._counts(self._units_per_number()))) > MOST_UNITS:
            raise ValueError(
                f"expected at most {MOST_UNITS:,} curves and categories in all, got {units:,} for "
                f"{table.shape[1]:,} columns: {self._TO_NEED_FEWER}"
            )

    def _units_per_number(self) -> int:
        """What a numeric column counts for, towards the limit."""
        return 8

    def _counts(self, per_number: int) -> list[int]:
        """How many units each column gets."""
        used = filter(None, self._columns)
        return [len(own.names) if isinstance(own, Category) else per_number for own in used]

    def _encode(self, table: pd.DataFrame) -> tuple[Any, Any]:
        """The rows as the models take them, and which lie well outside the training range."""
        readings, pairs = recorded(table), zip(self._columns, table.items(), strict=True)
        encoded = (own.encode(column, readings.get(name)) for own, (name, column) in pairs if own)
        inputs, is_outside = zip(*encoded, strict=True)
        return self._features(np.column_stack(inputs)), np.any(is_outside, axis=0)

    def _features(self, x: Array) -> Any:
        """For a model with no tuning curves: the numbers, then flags for gaps and categories."""
        used = list(filter(None, self._columns))
        flags = []
        for own, values in zip(used, x.T, strict=True):
            marks: Any = np.arange(len(own.names)) + 0.5 if isinstance(own, Category) else []
            flags.append(values[:, None] == [*marks, *[NOWHERE] * own.had_gaps])
        numbers = x[:, [isinstance(own, Quantity) for own in used]]
        return np.hstack([np.where(numbers == NOWHERE, 0.5, numbers), *flags])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags


def unmasked(values: Any) -> Any:
    return np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else values
