"""Many small networks trained as one stacked computation."""

from lupi.nets.devices import placed, resolve_device
from lupi.nets.losses import cross_entropy, softmax_squared_error, squared_error
from lupi.nets.networks import MLP
from lupi.nets.optimizers import Adam, GradientDescent, RMSprop
from lupi.nets.training import Checkpoint, Recipe, Run, train

__all__ = [
    "MLP",
    "Adam",
    "Checkpoint",
    "GradientDescent",
    "RMSprop",
    "Recipe",
    "Run",
    "cross_entropy",
    "placed",
    "resolve_device",
    "softmax_squared_error",
    "squared_error",
    "train",
]
