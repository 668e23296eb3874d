"""Networks as functions of stacked parameters.

Activations are laid out (models, features, rows). With the long axis last, narrow matrix
products and a softmax over a few classes vectorise, which they do not with rows first.
"""

from collections.abc import Sequence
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


@dataclass(frozen=True)
class MLP:
    """Dense layers with an activation between them; without hidden layers, a linear model.

    `init="glorot"` is Keras's default: weights uniform in ±sqrt(6 / (fan_in + fan_out)) and zero
    biases. `init="pytorch"` is `torch.nn.Linear`'s: both uniform in ±1 / sqrt(fan_in).
    `init="positive-biases"` has PyTorch's weights and biases uniform in (0, 1).
    `init="small"` has weights from N(0, 0.01²) and zero biases.
    """

    hidden: tuple[int, ...] = ()
    init: Literal["glorot", "pytorch", "positive-biases", "small"] = "glorot"
    activation: Literal["relu", "tanh"] = "relu"

    @property
    def n_parameters(self) -> int:
        """How many arrays `initial` returns."""
        return 2 * len(self.hidden) + 2

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        parameters = []
        for fan_in, fan_out in pairwise((n_inputs, *self.hidden, n_outputs)):
            if self.init == "small":
                parameters += [rng.normal(0, 0.01, (fan_out, fan_in)), np.zeros((fan_out, 1))]
                continue
            if self.init == "glorot":
                weight_bound, bias_bound = (6 / (fan_in + fan_out)) ** 0.5, 0.0
            else:
                weight_bound = bias_bound = fan_in**-0.5
            parameters.append(weight_bound * rng.uniform(-1, 1, (fan_out, fan_in)))
            bias = rng.uniform(-1, 1, (fan_out, 1))
            parameters.append(abs(bias) if self.init == "positive-biases" else bias_bound * bias)
        return parameters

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
