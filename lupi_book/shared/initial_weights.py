"""The ways in which the papers start a layer, for `MLP(init=...)`."""

import numpy as np

from lupi.arrays import Array


def as_pytorch(fan_in: int, fan_out: int, rng: np.random.Generator) -> list[Array]:
    """Weights and biases uniform in ±1 / sqrt(fan_in), as in `torch.nn.Linear`."""
    return [fan_in**-0.5 * rng.uniform(-1, 1, (fan_out, width)) for width in (fan_in, 1)]


def positive_biases(fan_in: int, fan_out: int, rng: np.random.Generator) -> list[Array]:
    """PyTorch's weights, and biases uniform in (0, 1)."""
    weights = fan_in**-0.5 * rng.uniform(-1, 1, (fan_out, fan_in))
    return [weights, abs(rng.uniform(-1, 1, (fan_out, 1)))]


def small_weights(fan_in: int, fan_out: int, rng: np.random.Generator) -> list[Array]:
    """Weights from N(0, 0.01²), and zero biases."""
    return [rng.normal(0, 0.01, (fan_out, fan_in)), np.zeros((fan_out, 1))]
