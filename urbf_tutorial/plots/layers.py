"""What a U-RBF layer has learned."""

import copy
from typing import Any

import numpy as np
import torch

from urbf_tutorial.layers import URBF
from urbf_tutorial.plots.common import panels, shades


@torch.no_grad()
def tuning_curves(layer: URBF) -> Any:
    """Draw a layer's curves as they now are, with a tick under each centre.

    Returns:
        The axes, one per input. A periodic input is drawn over one period.
    """
    if not isinstance(layer, URBF):
        raise TypeError(f"expected a URBF layer, such as model[0], got {type(layer).__name__}")
    layer = copy.deepcopy(layer).cpu().double()
    axes = panels(1, layer.in_features, height=0.3 + 1.4 * layer.in_features, squeeze=False)[:, 0]
    for d, ax in enumerate(axes):
        own = layer.input_index == d
        centers, widths = layer.centers[own].numpy(), layer.widths[own].abs().numpy()
        period = 0 if layer.periods is None else layer.periods[own][0].item()
        if period:
            low, high = centers.mean() - period / 2, centers.mean() + period / 2
            centers = low + (centers - low) % period
        else:
            margin = min(2 * widths.max(), np.ptp(centers) / 4 or np.inf)
            low, high = centers.min() - margin, centers.max() + margin
        # Extra points around each centre, or a narrow curve could fall between two.
        near = centers + widths * np.linspace(-3, 3, 25)[:, None]
        grid = np.unique(np.append(np.linspace(low, high, 400), near).clip(low, high))
        responses = layer(torch.tensor(grid)[:, None].expand(-1, layer.in_features))[:, own]
        colours = shades(len(centers))[centers.argsort().argsort()]
        ax.set_prop_cycle(color=colours)
        ax.plot(grid, responses, linewidth=1.1)
        ax.vlines(centers, -0.12, -0.02, colors=colours)
        ax.set(xlabel=f"$x_{{{d + 1}}}$", ylabel="response", yticks=[0, 1], xlim=(low, high))
    return axes
