"""Memory that a pass reuses from step to step."""

import math

from torch import Tensor


class Workspace:
    """Named blocks to pass as ``out=``. Each holds its values until its name is asked for again.

    A step's activations take megabytes. Freed, they go back to the operating system, and the next
    step pays a page fault for every 4 kB of them.
    """

    def __init__(self, like: Tensor) -> None:
        self.nothing = like.new_empty(0)
        self.blocks: dict[tuple[str, str], Tensor] = {}
        self.views: dict[tuple[str, str, tuple[int, ...]], Tensor] = {}

    def take(self, layer: str, name: str, *shape: int) -> Tensor:
        """A contiguous tensor of this shape, with arbitrary values."""
        if (layer, name, shape) not in self.views:
            size = math.prod(shape)
            if len(self.blocks.setdefault((layer, name), self.nothing)) < size:
                self.blocks[layer, name] = self.nothing.new_empty(size)
                self.views.clear()  # some would keep the smaller block alive
            self.views[layer, name, shape] = self.blocks[layer, name][:size].view(shape)
        return self.views[layer, name, shape]
