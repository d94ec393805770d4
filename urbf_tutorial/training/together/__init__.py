"""The fast path: many networks in one batched pass. It trains as the plain loop in loop.py does.

dispatch.py         checks the arguments, and chooses a way to train each model
batched_loop.py     the epochs, Adam and early stopping, on weights stacked into one matrix
hand_gradients.py   forward and backward passes written out, for this library's layers
vmap_gradients.py   the same for any other module, by torch.vmap and autograd
workspace.py        memory that the passes reuse from step to step
"""

from urbf_tutorial.training.together.dispatch import train_together

__all__ = ["train_together"]
