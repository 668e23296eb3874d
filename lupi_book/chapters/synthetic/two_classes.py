"""A compiled loop for one recipe: a linear model of two classes, on full batches, on a CPU.

Such a step does two multiplications for each number that it reads, so a stack waits for memory.
Trained one after another, each model keeps its rows in cache for all its steps.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor

from lupi.arrays import Array
from lupi.compiled import add_multiple, compiled, dot
from lupi.nets import Recipe
from lupi.nets.losses import squared_error
from lupi_book.shared.optimizers import RMSprop


def softmax_squared_error(logits: Tensor, targets: Tensor) -> Tensor:
    """Squared error of the class probabilities."""
    return squared_error(logits.softmax(1), targets)


class TwoClassRecipe(Recipe):
    """Its network must be linear, with two outputs, and its loss `softmax_squared_error`."""

    def start(
        self, seeds: Sequence[int | str], values: Sequence[Tensor], *data: Tensor
    ) -> Callable[[int], None]:
        if values[0].device.type == "cpu" and isinstance(self.optimizer, RMSprop):
            return start(self.optimizer, values, *data)
        return super().start(seeds, values, *data)


def start(
    optimizer: RMSprop,
    parameters: Sequence[Tensor],
    inputs: Tensor,
    targets: Tensor,
    loss_weights: Tensor,
) -> Callable[[int], None]:
    """Return a function that takes so many steps, in place, on `softmax_squared_error`."""
    weights, biases = (parameter.numpy() for parameter in parameters)
    columns, leads = inputs.mT.contiguous().numpy(), (targets[..., 1] - targets[..., 0]).numpy()
    mean_squares = np.zeros((len(weights), weights.shape[2] + 1), weights.dtype)
    epsilons = (optimizer.epsilon, 0) if optimizer.epsilon_under_root else (0, optimizer.epsilon)
    constants = np.array([optimizer.rate, optimizer.decay, *epsilons], np.float64)
    models = weights, biases, mean_squares, columns, leads, loss_weights.numpy()

    def advance(steps: int) -> None:
        for index in range(len(weights)):
            _train(constants, steps, *(part[index] for part in models))

    return advance


@compiled
def _train(
    constants: Array,
    steps: int,
    weights: Array,
    biases: Array,
    mean_squares: Array,
    columns: Array,
    leads: Array,
    loss_weight: Array,
) -> None:
    """Only the two logits' difference matters, so their gradients are equal and opposite."""
    rate, decay, under_root, beside_root = constants
    rows, gradient, one = np.empty_like(leads), np.empty_like(mean_squares), leads.dtype.type(1)
    for _ in range(steps):
        rows[:] = biases[1, 0] - biases[0, 0]
        for k in range(len(columns)):
            add_multiple(rows, weights[1, k] - weights[0, k], columns[k])
        for i in range(len(rows)):
            odds = math.exp(-abs(rows[i]))  # of the less likely class
            larger = one / (one + odds)
            lead = math.copysign((one - odds) * larger, rows[i])
            rows[i] = odds * larger * larger * (lead - leads[i])
        for k in range(len(columns)):
            gradient[k] = dot(rows, columns[k])
        gradient[-1] = rows.sum()
        for k in range(len(gradient)):
            slope = gradient[k] * loss_weight / len(rows)
            mean_squares[k] = decay * mean_squares[k] + (1 - decay) * slope * slope
            gradient[k] = rate * slope / (math.sqrt(mean_squares[k] + under_root) + beside_root)
        for output, sign in enumerate((one, -one)):
            add_multiple(weights[output], sign, gradient)
            biases[output, 0] += sign * gradient[-1]
