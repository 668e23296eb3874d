"""Networks as functions of stacked parameters.

Activations are laid out (models, features, rows). With the long axis last, narrow matrix
products and a softmax over a few classes vectorise, which they do not with rows first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Protocol

import numpy as np
import torch
from torch import Tensor

from lupi.arrays import Array


class Network(Protocol):
    """What the training loop needs of an architecture."""

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        """Draw one model's parameters, each a matrix with one row per unit."""

    def __call__(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        """Map (models, n_inputs, rows) to (models, n_outputs, rows)."""


class HasFeatures(Protocol):
    """A network whose last hidden layer can be read."""

    def features(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor: ...


def glorot(fan_in: int, fan_out: int, rng: np.random.Generator) -> list[Array]:
    """Keras's default: weights uniform in ±sqrt(6 / (fan_in + fan_out)), and zero biases."""
    weights = (6 / (fan_in + fan_out)) ** 0.5 * rng.uniform(-1, 1, (fan_out, fan_in))
    return [weights, 0 * rng.random((fan_out, 1))]  # drawn, as PyTorch's biases are


@dataclass(frozen=True)
class MLP:
    """Dense layers with an activation between them; without hidden layers, a linear model."""

    hidden: tuple[int, ...] = ()
    init: Callable[[int, int, np.random.Generator], list[Array]] = glorot
    activation: Literal["relu", "tanh"] = "relu"

    @property
    def n_parameters(self) -> int:
        """How many arrays `initial` returns."""
        return 2 * len(self.hidden) + 2

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        layers = pairwise((n_inputs, *self.hidden, n_outputs))
        return [array for sizes in layers for array in self.init(*sizes, rng)]

    def __call__(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        return dense(parameters[-2:], self.features(parameters, inputs))

    def features(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        """Return the last hidden layer's activations."""
        for layer in range(len(self.hidden)):
            values = dense(parameters[2 * layer : 2 * layer + 2], inputs)
            inputs = values.relu_() if self.activation == "relu" else values.tanh_()
        return inputs


def dense(layer: Sequence[Tensor], inputs: Tensor) -> Tensor:
    """Apply one layer, given as its weights and its biases."""
    weight, bias = layer
    return torch.baddbmm(bias, weight, inputs)


def outputs(network: Network, weights: list[Array], inputs: Array) -> Array:
    """Apply one model, whose weights are NumPy's, on the CPU."""
    stacked = [torch.tensor(weight)[None] for weight in weights]
    return network(stacked, torch.tensor(inputs).T[None])[0].T.numpy()
