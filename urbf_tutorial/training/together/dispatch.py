"""``train_together``: check the models, and send each down the fastest path that suits it."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from torch import nn

from urbf_tutorial import _checks
from urbf_tutorial._checks import Numbers
from urbf_tutorial.training.history import History
from urbf_tutorial.training.loop import run_loop
from urbf_tutorial.training.preparation import (
    Examples,
    Pair,
    Schedule,
    as_examples,
    check_shapes,
    describe,
    trained_parameters,
)
from urbf_tutorial.training.together import hand_gradients, vmap_gradients
from urbf_tutorial.training.together.batched_loop import Member, run_cohort


def train_together(
    models: Sequence[nn.Module],
    data: Pair | Sequence[Pair],
    validation: Pair | Sequence[Pair],
    *,
    learning_rate: Numbers,
    epochs: int,
    batch_size: int = 128,
    seed: int = 0,
    patience: int | None = None,
    progress: bool = True,
) -> list[History]:
    """Train each model as :func:`train` would, all at once, and return a history for each.

    An ``nn.Sequential`` of one of this library's layers (or none), ``Linear`` and ``ReLU`` is
    trained with hand-written gradients. Any other module is batched by ``torch.vmap``, and one
    that cannot be batched, such as one with dropout, is trained by the plain loop.

    No model affects another. One that diverges stops, and a ``RuntimeWarning`` names it. Each is
    left at its own best validation epoch, also after an interrupt.

    Args:
        models: Separate modules of one architecture, each mapping (N, D) to (N, 1).
        data: One pair ``(x, y)`` for all models, or a list with a pair for each.
        validation: Likewise.
        learning_rate: One value, or one per model.
        epochs: The largest number of passes over the data.
        batch_size: Rows per step.
        seed: Fixes the order of the rows, which is the same for every model.
        patience: A model stops after this many epochs with no better validation loss.
        progress: Show a progress bar once training has taken a second.

    Example:
        >>> import torch
        >>> x = torch.linspace(0, 1, 50)[:, None]
        >>> line = (x, 2 * x + 1)
        >>> models = [nn.Linear(1, 1), nn.Linear(1, 1)]
        >>> fast, slow = train_together(models, line, line, learning_rate=[0.1, 1e-5], epochs=300)
        >>> fast.best_loss < slow.best_loss
        True
    """
    schedule = Schedule(epochs, batch_size, seed, patience)
    models = _checked_models(models)
    rates = _checks.one_or_each("learning_rate", learning_rate, len(models), "model").tolist()
    members = [
        Member(model, examples, held_out, _checks.positive("learning_rate", rate))
        for model, examples, held_out, rate in zip(
            models, _spread(data, models, ""), _spread(validation, models, "_val"), rates,
            strict=True,
        )
    ]  # fmt: skip

    # Only members that run the same code on tensors of the same shapes can share a pass.
    cohorts = defaultdict(list)
    for member in members:
        x, x_val = member.data[0], member.validation[0]
        check_shapes(member.model, x, x_val)
        path = hand_gradients if hand_gradients.accepts(member.model) else vmap_gradients
        cohorts[path, path.signature(member.model), x.shape, x_val.shape].append(member)

    for (path, *_), cohort in cohorts.items():
        if path is hand_gradients or vmap_gradients.accepts(cohort[0].model, cohort[0].data):
            run_cohort(cohort, path.Network, schedule, progress)
        else:
            for m in cohort:
                m.history = run_loop(m.model, m.data, m.validation, m.rate, schedule, progress)

    if diverged := [index for index, member in enumerate(members) if member.history.diverged]:
        message = f"models {diverged} diverged: try a lower learning rate"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return [member.history for member in members]


def _checked_models(models: Sequence[nn.Module]) -> list[nn.Module]:
    if isinstance(models, nn.Module) and not isinstance(models, nn.ModuleList):
        raise TypeError(f"expected a list of models, got one {describe(models)}: pass [model]")
    models = list(models)
    if not models:
        raise ValueError("expected at least one model, got none")
    owners: dict[nn.Parameter, int] = {}
    for index, model in enumerate(models):
        for parameter in trained_parameters(model):
            if (owner := owners.setdefault(parameter, index)) != index:
                raise ValueError(
                    f"expected separate models, got models {owner} and {index} sharing parameters"
                )
        if _layout(model) != _layout(models[0]):
            raise ValueError(
                f"expected one architecture, with the tensors of model 0: {_layout(models[0])}; "
                f"got model {index} with {_layout(model)}"
            )
    return models


def _layout(model: nn.Module) -> dict[str, str]:
    tensors = [*model.named_parameters(), *model.named_buffers()]
    return {name: f"{tuple(t.shape)} {t.dtype} {t.device}" for name, t in tensors}


def _spread(data: Any, models: list[nn.Module], suffix: str) -> list[Examples]:
    """A pair for each model. Models that were given the same arrays share one copy."""
    pairs = data if _is_list_of_pairs(data) else [data] * len(models)
    if len(pairs) != len(models):
        raise ValueError(
            f"expected one pair (x{suffix}, y{suffix}) or {len(models)}, one per model; "
            f"got {len(pairs)}"
        )
    distinct = {id(pair): pair for pair in pairs}
    copies = {key: as_examples(pair, models[0], suffix) for key, pair in distinct.items()}
    return [copies[id(pair)] for pair in pairs]


def _is_list_of_pairs(data: Any) -> bool:
    # Nested lists can make x look like a pair, but y never holds a table of inputs.
    last = data[-1] if isinstance(data, tuple | list) and data else None
    return (
        isinstance(last, tuple | list) and len(last) == 2 and _checks.finite("x", last[0]).ndim == 2
    )
