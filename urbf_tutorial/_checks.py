"""Checks of arguments. Each error says what was expected and what came."""

import math
import re
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Numbers = ArrayLike | torch.Tensor


class DataNotice(UserWarning):
    """Says what was made of a user's data. A notebook shows it as a plain note."""


def whole(name: str, value: object, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"expected {name} to be a whole number of at least {least}, got {value!r}")
    return int(value)


def positive(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"expected {name} to be a positive, finite number, got {value!r}")
    return float(value)


def known(kind: str, name: str, choices: Collection[str]) -> str:
    if name not in choices:
        raise ValueError(f"unknown {kind}: expected one of {', '.join(choices)}; got {name!r}")
    return name


def finite(name: str, values: Numbers) -> Array:
    """Return ``values`` as a new float64 array with no NaN or infinity."""
    if isinstance(values, torch.Tensor):
        values = values.detach().cpu().double().numpy()
    if np.ma.is_masked(values):
        count = np.ma.count_masked(values)
        raise ValueError(f"expected {name} with no masked values, got {count}: drop those rows")
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"expected {name} to hold only numbers, got: {error}") from None
    bad = np.flatnonzero(~np.isfinite(array))
    if bad.size:
        index = [int(i) for i in np.unravel_index(bad[0], array.shape)]
        place = f" at index {index} ({bad.size} of {array.size} values are NaN or infinite)"
        raise ValueError(
            f"expected {name} to be finite, got {array.flat[bad[0]]}{place if index else ''}"
        )
    return array


def one_or_each(name: str, values: Numbers, count: int, each: str) -> Array:
    """Return ``count`` finite numbers, from one number or from that many."""
    array = finite(name, values)
    if array.shape not in [(), (count,)]:
        raise ValueError(
            f"expected {name} to be one value or {count}, one per {each}; got shape {array.shape}"
        )
    return np.full(count, array)


def counts(name: str, values: Any, inputs: int) -> list[int]:
    one_or_each(name, values, inputs, "input")
    return [whole(name, value) for value in np.full(inputs, values).tolist()]


def flags(name: str, values: Any, inputs: int) -> Array:
    if np.asarray(values).dtype != bool:
        raise ValueError(f"expected {name} to be True or False, got {values!r}")
    return one_or_each(name, values, inputs, "input")


def rows(name: str, x: Numbers) -> Array:
    """Return inputs as a finite (N, D) array."""
    array = finite(name, x)
    if array.ndim != 2 or array.size == 0:
        hint = f"; for a single input, pass {name}[:, None]" if array.ndim == 1 else ""
        raise ValueError(
            f"expected {name} of shape (rows, inputs), with at least one of each, "
            f"got {array.shape}{hint}"
        )
    return array


def examples(x: Numbers, y: Numbers, suffix: str = "") -> tuple[Array, NDArray[Any]]:
    """Return inputs (N, D), and targets (N,) or (N, M). Integers and booleans stay as they are."""
    x, values = rows(f"x{suffix}", x), finite(f"y{suffix}", y)
    if values.shape[:1] != (len(x),) or values.ndim > 2 or values.size == 0:
        raise ValueError(
            f"expected y{suffix} of shape ({len(x)},) or ({len(x)}, M), "
            f"with targets for each row of x{suffix}, got {values.shape}"
        )
    if isinstance(y, torch.Tensor):
        y = values if y.is_floating_point() else y.cpu().numpy()
    targets = np.array(y, order="C") if np.asarray(y).dtype.kind in "biu" else values
    return x, targets.reshape(-1) if targets.size == len(x) else targets


def resolved(what: str, size: Numbers, detail: Numbers, dtype: torch.dtype) -> None:
    """Refuse numbers as large as ``size`` if rounding takes a noticeable share of ``detail``."""
    size, detail = np.atleast_1d(size), np.atleast_1d(detail)
    # Half precision rounds everything that much, as whoever chooses it knows.
    step = np.minimum(torch.finfo(dtype).eps, 2.0**-23) * size
    # Detail at the level of float64's own rounding is none: that column is constant.
    for d in np.flatnonzero((detail > 1e-13 * size) & (step > 0.02 * detail)):
        raise ValueError(
            f"expected values that {dtype} can resolve, but {what} {d} has values of size "
            f"{size[d]:.3g} that differ by about {detail[d]:.3g}. Subtract its smallest value "
            "first, as Split.scaled does, or call torch.set_default_dtype(torch.float64)"
        )


def plausible_targets(y: Array) -> None:
    """Refuse a code for a gap, such as −999, and warn of other values that would decide a fit."""
    values = np.unique(y)
    if len(values) < 4:
        return
    for end, rest in [(values[0], values[1:]), (values[-1], values[:-1])]:
        gap = np.abs(rest - end).min() / np.ptp(rest)
        is_code = re.fullmatch(r"(-99|-?9{3,})\.(0|9+)", str(float(end)))
        if is_code and (gap > 1 or end < 0 <= rest[0]):
            raise ValueError(
                f"expected measured targets, got {end:g} in {np.sum(y == end)} rows, while the "
                f"others run from {rest[0]:g} to {rest[-1]:g}. If it marks a gap, drop those rows, "
                f"as read_table(..., missing={end:g}) does. If it is real, change y's units"
            )
    if np.diff(values).max() > 0.85 * np.ptp(values) or crowding(values) < 0.002:
        warnings.warn(
            f"the target runs from {values[0]:g} to {values[-1]:g}, but most of that range is "
            "empty, so its extremes will decide the fit. Remove wild values, or fit its logarithm",
            DataNotice,
            stacklevel=3,
        )


def crowding(values: Array) -> float:
    """The least share of their range that holds half of the distinct values: 1/2 if even."""
    distinct = np.unique(values)
    half = len(distinct) // 2
    return float(np.min(distinct[half:] - distinct[:-half]) / np.ptp(distinct)) if half else 1.0


def warn_if_crowded(x: Array) -> None:
    """For inputs that are about to be covered evenly, from their minimum to their maximum."""
    for d in [d for d, column in enumerate(x.T) if crowding(column) < 0.01][:1]:
        warnings.warn(
            f"input {d} runs from {x[:, d].min():g} to {x[:, d].max():g}, but half of its values "
            "lie within 1 % of that range, where they will look alike. Remove wild values, or "
            "transform the input by a logarithm or by its quantiles, as URBFRegressor does",
            RuntimeWarning,
            stacklevel=3,
        )
