"""One look for every figure, and the plots that several chapters draw."""

import math
import sys
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from urbf_tutorial import _checks
from urbf_tutorial._checks import Array, Numbers
from urbf_tutorial.networks import Method, get_method
from urbf_tutorial.training import History

WIDTH = 8  # inches
#: How to draw the function that is being fitted: ``ax.plot(x, y, **TRUTH, label="target")``.
TRUTH: dict[str, Any] = {"color": "#BBBBBB", "linewidth": 3.5, "zorder": 1}
# The reference models that compete with the methods. They are not tuned, so METHODS has no entry.
REFERENCE_LOOKS: dict[str, dict[str, Any]] = {
    "gaussian_process": {"label": "Gaussian process", "color": "#117733", "marker": "p"},
    "additive_process": {"label": "Additive process", "color": "#6F4C9B", "marker": (4, 1, 0)},
    "splines": {"label": "Sum of splines", "color": "#AA4499", "marker": "H"},
}


def use_style() -> None:
    """Give later figures the book's look. In a notebook, show the library's notices plainly."""
    plt.style.use(Path(__file__).with_name("book.mplstyle"))
    if "ipykernel" in sys.modules:
        warnings.showwarning = _show_plainly


def _show_plainly(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
    """A kernel's path says nothing to a reader, and Jupyter paints stderr pink."""
    if category is _checks.DataNotice:
        print(textwrap.fill(f"Note: {message}.", 78))
    else:
        print(f"{category.__name__}: {message}", file=sys.stderr)


def panels(columns: int = 1, rows: int = 1, *, height: float = 3.2, **options: Any) -> Any:
    """Open a figure as wide as the page, and return its axes as ``plt.subplots`` does."""
    return plt.subplots(rows, columns, figsize=(WIDTH, height), **options)[1]


def style(method: str | Method, **changes: Any) -> dict[str, Any]:
    """A method's label, colour and marker: ``ax.plot(x, y, **style("urbf", markevery=0.1))``."""
    if isinstance(method, str) and method in REFERENCE_LOOKS:
        return REFERENCE_LOOKS[method] | changes
    method = get_method(method)
    return {"label": method.label, "color": method.color, "marker": method.marker} | changes


def shades(count: int) -> Array:
    """Ordered colours, dark to light, for lines that are not methods: kernels, widths, epochs."""
    return plt.colormaps["viridis"](np.linspace(0, 0.85, count))


def fields(
    pictures: Mapping[str, Numbers],
    *,
    label: str,
    columns: int | None = None,
    signed: bool = True,
    limits: tuple[float, float] | None = None,
) -> None:
    """Draw functions on a square grid side by side, on one colour scale.

    Args:
        pictures: A title and side**2 values for each, in the order of ``white_noise``.
        label: What the colour means.
        columns: Pictures per row; by default, all.
        signed: Centre the colours on zero.
        limits: The ends of the colour scale; by default, those of the data.
    """
    _checks.whole("the number of pictures", len(pictures))
    grids = [_checks.finite(title, values).ravel() for title, values in pictures.items()]
    low, high = min(grid.min() for grid in grids), max(grid.max() for grid in grids)
    low, high = limits or ((-max(-low, high), max(-low, high)) if signed else (low, high))
    columns = columns or len(grids)
    rows = math.ceil(len(grids) / columns)
    height = rows * (min(6.4 / columns, 3) + 0.3) + 0.45
    axes = panels(columns, rows, height=height, sharex=True, sharey=True, squeeze=False)
    for ax, title, grid in zip(axes.flat, pictures, grids, strict=False):
        square = grid.reshape(math.isqrt(len(grid)), -1).T
        colours = "RdBu_r" if signed else "cividis"
        image = ax.imshow(square, extent=(0, 1, 0, 1), cmap=colours, vmin=low, vmax=high)
        ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$", xticks=[0, 1], yticks=[0, 1])
        ax.label_outer()
    for ax in axes.flat[len(grids) :]:
        ax.set_axis_off()
    plt.colorbar(image, ax=axes, label=label, shrink=0.85)


def loss_curves(histories: Mapping[str, Sequence[History]], ax: Axes | None = None) -> Axes:
    """Each method's best validation loss so far: the median over its runs, and their range."""
    ax = ax or panels()
    for method, runs in histories.items():
        epochs = np.arange(1, max(len(run.validation_loss) for run in runs) + 1)
        # A run that stopped early keeps its best loss.
        curves = [np.fmin.accumulate(run.validation_loss) for run in runs]
        best = np.array([np.pad(curve, (0, len(epochs) - len(curve)), "edge") for curve in curves])
        (line,) = ax.plot(epochs, np.median(best, 0), **style(method, markevery=0.12))
        ax.fill_between(epochs, best.min(0), best.max(0), color=line.get_color(), alpha=0.15, lw=0)
    ax.set(xlabel="epoch", ylabel="best validation MSE so far", yscale="log")
    ax.legend()
    return ax
