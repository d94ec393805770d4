"""What both ways of training do first: check the arguments and move the data to the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from urbf_tutorial import _checks
from urbf_tutorial._checks import Array, Numbers
from urbf_tutorial.training.losses import Loss, as_targets, try_loss

Pair = tuple[Numbers, Numbers]
Examples = tuple[Tensor, Tensor]  # inputs (N, D) and targets (N, M), or labels (N,)


@dataclass(frozen=True)
class Schedule:
    """How long to train, and in which order to visit the rows."""

    epochs: int
    batch_size: int
    seed: int
    patience: int | None

    def __post_init__(self) -> None:
        _checks.whole("epochs", self.epochs)
        _checks.whole("batch_size", self.batch_size)
        _checks.whole("seed", self.seed, least=0)
        if self.patience is not None:
            _checks.whole("patience", self.patience)

    def shuffles(self, rows: int, progress: bool) -> Iterator[Tensor]:
        """One permutation of the rows per epoch. It depends on the seed alone."""
        generator = torch.Generator().manual_seed(int(self.seed))
        for _ in progress_bar(range(self.epochs), progress):
            yield torch.randperm(rows, generator=generator)


def progress_bar(epochs: range, show: bool) -> tqdm:
    # Passing disable=False would override TQDM_DISABLE, which keeps bars out of the built book.
    hidden = {} if show else {"disable": True}
    return tqdm(epochs, desc="training", unit="epoch", delay=1, leave=False, **hidden)


def as_examples(data: Pair, model: nn.Module, loss: Loss, suffix: str = "") -> Examples:
    """Check a pair (x, y) against the model and the loss, and copy it to their device and dtype."""
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise ValueError(f"expected a pair (x{suffix}, y{suffix}), got {describe(data)}")
    x, y = _checks.examples(data[0], data[1], suffix)
    inputs = as_inputs(x, trained_parameters(model)[0], f"x{suffix}")
    output = try_model(model, inputs, f"x{suffix}")
    values = torch.from_numpy(y.astype(np.int64) if y.dtype.kind in "biu" else y)
    targets = as_targets(values, output, loss, f"y{suffix}")
    if targets.is_floating_point():
        _check_cast(y.reshape(len(y), -1).astype(float), targets, f"y{suffix}")
    try_loss(loss, output, targets)
    return inputs, targets


def as_inputs(x: Array, like: Tensor, name: str) -> Tensor:
    inputs = torch.from_numpy(x).to(like)
    _check_cast(x, inputs, name)
    return inputs


def _check_cast(values: Array, cast: Tensor, name: str) -> None:
    size = np.maximum(values.max(0), -values.min(0))
    if not cast.isfinite().all():
        raise ValueError(f"expected data that fit {cast.dtype}, got a value of size {size.max():g}")
    if name in ("x", "y") and len(values) > 2:  # validation rows would only repeat the warning
        _checks.warn_if_rounded(f"{name}'s column", size, np.ptp(values, axis=0) / 16, cast.dtype)


def trained_parameters(model: nn.Module) -> list[nn.Parameter]:
    if not isinstance(model, nn.Module):
        raise TypeError(f"expected a torch.nn.Module, got {describe(model)}")
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if not parameters:
        raise ValueError("expected a model with parameters to train, got one with none")
    return parameters


def try_model(model: nn.Module, x: Tensor, name: str = "x") -> Tensor:
    """The model's outputs for two rows, (2, M)."""
    columns = x.shape[1]
    try:
        output = evaluate(model, x[[0, -1]])
    except (RuntimeError, ValueError) as error:
        sizes = (m.in_features for m in model.modules() if hasattr(m, "in_features"))
        expected = next(sizes, columns)
        if expected == columns:
            raise
        raise ValueError(f"expected {name} with {expected} columns, got {columns}") from error
    if output.ndim != 2 or len(output) != 2:
        raise ValueError(
            f"expected the model to map (N, {columns}) to (N, 1), or to (N, M) for M outputs, "
            f"got {tuple(output.shape)} for N = 2"
        )
    return output


@torch.no_grad()
def evaluate(model: nn.Module, x: Tensor) -> Tensor:
    """The outputs in evaluation mode. In blocks, so that memory does not grow with the rows."""
    with modes_restored(model), own_precision(x):
        model.eval()
        return torch.cat([model(block) for block in x.split(4096)])


def own_precision(x: Tensor) -> torch.autocast:
    """Under the caller's autocast, every step would reuse a cached copy of the first weights."""
    return torch.autocast(x.device.type, enabled=False)


def check_columns(data: Examples, validation: Examples) -> None:
    if (columns := data[0].shape[1]) != (got := validation[0].shape[1]):
        raise ValueError(f"expected x_val to have {columns} columns like x, got {got}")


@contextmanager
def modes_restored(model: nn.Module) -> Iterator[None]:
    """Give each module back its training or evaluation mode."""
    modes = [(module, module.training) for module in model.modules()]
    try:
        yield
    finally:
        for module, training in modes:
            module.training = training


def describe(value: object) -> str:
    length = f" of length {len(value)}" if isinstance(value, tuple | list) else ""
    return f"{type(value).__name__}{length}"
