"""Many small networks trained as one stacked computation."""

from lupi.errors import needing

with needing("torch"):
    from lupi.nets.devices import resolve_device
    from lupi.nets.losses import cross_entropy, squared_error
    from lupi.nets.networks import MLP
    from lupi.nets.optimizers import Adam
    from lupi.nets.training import Checkpoint, Recipe, Run, train

__all__ = [
    "MLP", "Adam", "Checkpoint", "Recipe", "Run", "cross_entropy", "resolve_device",
    "squared_error", "train",
]  # fmt: skip
