"""Give a loss its targets in the shape and type that it needs, so that nothing broadcasts."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

Loss = Callable[[Tensor, Tensor], Tensor]  # from outputs and targets to their mean loss

# Each kind of loss, as classes and as functions.
SQUARED = nn.MSELoss, functional.mse_loss
LABELS = nn.CrossEntropyLoss, nn.NLLLoss, functional.cross_entropy, functional.nll_loss
BINARY = nn.BCEWithLogitsLoss, functional.binary_cross_entropy_with_logits
COUNTS = nn.PoissonNLLLoss, functional.poisson_nll_loss
UNSCALED = "; labels and counts must not be standardised, so use Split.scaled(target=False)"


def is_kind(loss: Loss, kind: tuple[object, ...]) -> bool:
    return type(loss) in kind or loss in kind


def checked_loss(loss: Loss | None) -> Loss:
    if isinstance(loss, type) or not (loss is None or callable(loss)):
        raise TypeError(f"expected a loss such as nn.L1Loss(), with the brackets, got {loss!r}")
    if (reduction := getattr(loss, "reduction", "mean")) not in ("mean", "batchmean"):
        raise ValueError(f"expected a loss with reduction='mean', got {reduction!r}")
    return functional.mse_loss if loss is None else loss


def as_targets(y: Tensor, output: Tensor, loss: Loss, name: str) -> Tensor:
    """Targets (N, M) for ``output``'s M columns; or (N,), such as labels, if a loss takes that."""
    columns, targets = output.shape[1], y.reshape(len(y), -1)
    if is_kind(loss, LABELS) and y.ndim == 1:
        return _labels(y, columns, getattr(loss, "ignore_index", -100), name).to(output.device)
    is_torchs = getattr(loss, "__module__", "").startswith("torch.")
    if targets.shape[1] == columns:
        targets = targets.to(output)
    elif y.ndim == 1 and not is_torchs:  # such as a likelihood with a mean and a variance
        targets = y.to(output.device, output.dtype if y.is_floating_point() else torch.long)
    else:
        raise ValueError(
            f"expected the model to map each row to (N, {targets.shape[1]}) like {name}, got "
            f"{tuple(output.shape)}; for class labels, pass loss=nn.CrossEntropyLoss()"
        )
    low, high = targets.min().item(), targets.max().item()
    if is_kind(loss, BINARY + LABELS) and not 0 <= low <= high <= 1:
        raise ValueError(f"expected {name} from 0 to 1, got {low:g} to {high:g}{UNSCALED}")
    if is_kind(loss, COUNTS) and low < 0:
        raise ValueError(f"expected {name} to be counts, got {low:g}{UNSCALED}")
    return targets


def _labels(y: Tensor, classes: int, ignored: int, name: str) -> Tensor:
    if classes < 2:  # the loss would be 0, whatever the model did
        raise ValueError(
            "expected one output per class, got a model with one; for yes or no, "
            "pass loss=nn.BCEWithLogitsLoss()"
        )
    labels = y.long()
    for bad in y[(labels != y) | ((labels < 0) | (labels >= classes)) & (labels != ignored)][:1]:
        raise ValueError(
            f"expected {name} to be whole labels from 0 to {classes - 1}, one for each of the "
            f"model's outputs, got {bad.item():g}{UNSCALED}"
        )
    return labels


def try_loss(loss: Loss, output: Tensor, targets: Tensor) -> None:
    """With more rows than outputs, a loss that mixes the two up fails here, not silently later."""
    rows = torch.arange(output.shape[1] + 1) % len(targets)
    outputs, targets = output[:1].repeat(len(rows), 1), targets[rows]
    shapes = f"outputs {tuple(outputs.shape)} and targets {tuple(targets.shape)}"
    try:
        value = loss(outputs, targets)
    except RuntimeError as error:
        raise ValueError(f"expected a loss that takes {shapes}, got: {error}") from error
    if not isinstance(value, Tensor) or value.numel() != 1:
        got = f"shape {tuple(value.shape)}" if isinstance(value, Tensor) else type(value).__name__
        raise ValueError(f"expected the loss of {shapes} to be a tensor of one mean, got {got}")
