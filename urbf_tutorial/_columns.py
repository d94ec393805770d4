"""How the regressor turns each column of a table into one input of a U-RBF layer."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from urbf_tutorial import _checks
from urbf_tutorial._checks import Array
from urbf_tutorial.data._values import is_identifier

NOWHERE = -1e6  # so far from every centre that it excites no curve
CROWDED = 0.06  # half of a normal sample takes about 0.2 of its range, half of an exponential 0.1
EPOCH, DAY = pd.Timestamp(0, tz="UTC"), pd.Timedelta(days=1)


# These hold only plain values, so that a pickle has no object of another library's version.
@dataclass
class Quantity:
    """Numbers or dates, mapped to [0, 1]: in proportion, or through ``knots`` by their rank."""

    low: float
    span: float
    knots: Array | None = None  # values, and the shares of the distinct values below them
    is_date: bool = False
    had_gaps: bool = False

    def encode(self, column: pd.Series) -> Array:
        values = _days(column) if self.is_date else _numbers(column)
        gaps = np.isnan(values)
        if gaps.any() and not self.had_gaps:
            _warn(f"column {column.name!r} has gaps, but had none to learn from in training")
        if self.knots is None:
            return np.where(gaps, NOWHERE, (values - self.low) / self.span)
        return np.where(gaps, NOWHERE, np.interp(values, *self.knots))

    def decode(self, centers: Array, widths: Array) -> tuple[Array, Array]:
        """Curves in the column's own units. Under a bent scale, a width holds only locally."""
        if self.knots is None:
            return self.low + self.span * centers, self.span * widths
        values, shares = self.knots
        left, middle, right = (np.interp(centers + k * widths, shares, values) for k in (-1, 0, 1))
        return middle, np.where(centers < 0.5, right - middle, middle - left)


@dataclass
class Category:
    """Each name has a neuron of its own, at 0.5, 1.5 and so on."""

    names: list[str]
    had_gaps: bool

    def encode(self, column: pd.Series) -> Array:
        codes = pd.Index(self.names).get_indexer(_names(column))
        unseen = column[(codes < 0) & (column.notna() | (not self.had_gaps))]
        if len(unseen):
            _warn(f"column {column.name!r} has {unseen.iloc[0]!r}, which training never saw")
        return np.where(codes < 0, NOWHERE, codes + 0.5)


def learn_column(column: pd.Series) -> Quantity | Category | None:
    """What a training column is, or ``None`` if it is left out."""
    present, had_gaps = column.dropna(), bool(column.isna().any())
    is_text = pd.api.types.is_string_dtype(column.dtype) or column.dtype == object
    is_date = column.dtype.kind == "M"
    if is_text and pd.to_numeric(present, errors="coerce").notna().mean() <= 0.5:
        is_date = _dates(present.astype(str)).notna().mean() > 0.5
    else:
        is_text = False  # numbers, and a stray word among them is refused below
    if present.empty or (is_text and not is_date and is_identifier(present)):
        reason = (
            "is empty" if present.empty else "looks like an identifier (else use a Categorical)"
        )
        _warn(f"column {column.name!r} {reason}, and is left out")
        return None
    if isinstance(column.dtype, pd.CategoricalDtype) or (is_text and not is_date):
        return Category(sorted(set(_names(present))), had_gaps)
    values = np.unique(_days(present) if is_date else _numbers(present))
    knots = _rank_knots(values) if _checks.crowding(values) < CROWDED else None
    span = np.ptp(values) or abs(values[0]) or 1
    return Quantity(float(values[0]), float(span), knots, bool(is_date), had_gaps)


def _rank_knots(values: Array) -> Array:
    """Few knots keep a smooth target smooth. Those around the widest gaps fence wild values in."""
    last, widest = len(values) - 1, np.argsort(np.diff(values))[-16:]
    ranks = np.unique([*np.linspace(0, last, 17).round().astype(int), *widest, *widest + 1])
    return np.array([values[ranks], ranks / last])


def _numbers(column: pd.Series) -> Array:
    if column.dtype.kind in "mM":
        if column.dtype.kind == "M":
            raise ValueError(f"expected numbers in column {column.name!r}, got dates")
        column = column / DAY
    values = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    return _all_read(column, values, "a finite number")


def _dates(column: pd.Series) -> pd.Series:
    return pd.to_datetime(column, errors="coerce", format="ISO8601", utc=True)


def _days(column: pd.Series) -> Array:
    dates = _dates(column if column.dtype.kind == "M" else column.astype(str))
    return _all_read(column, ((dates - EPOCH) / DAY).to_numpy(np.float64), "a date like 2024-03-01")


def _all_read(column: pd.Series, values: Array, kind: str) -> Array:
    for row, cell in column[~np.isfinite(values) & column.notna()].head(1).items():
        raise ValueError(
            f"expected {kind} or NaN in column {column.name!r}, got {cell!r} in row {row!r}"
        )
    return values


def _names(column: pd.Series) -> list[Any]:
    """A gap makes pandas turn the category 1 into 1.0, which must stay the same category."""
    plain = [int(v) if isinstance(v, float) and v.is_integer() else v for v in column.tolist()]
    return [None if pd.isna(value) else str(value) for value in plain]


def _warn(message: str) -> None:
    warnings.warn(message, UserWarning, stacklevel=2)
