"""The papers' optimisers, over stacked parameters."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from lupi.nets.optimizers import Step


@dataclass(frozen=True)
class GradientDescent:
    """Plain steps on the loss plus ½·penalty·‖weights‖².

    The parameters alternate between weights and biases, and the biases are not penalised.
    """

    rate: float
    penalty: float = 0.0

    def start(self, parameters: Sequence[Tensor]) -> Step:
        def step(gradients: Sequence[Tensor]) -> None:
            for weights in parameters[::2]:
                weights.sub_(weights, alpha=self.rate * self.penalty)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.sub_(gradient, alpha=self.rate)

        return step


@dataclass(frozen=True)
class RMSprop:
    """RMSprop, with PyTorch's defaults.

    PyTorch divides by sqrt(v) + ε. Keras 0.3 and 2.13 divide by sqrt(v + ε), which damps small
    gradients far more: that is `epsilon_under_root=True`.
    """

    rate: float = 0.01
    decay: float = 0.99
    epsilon: float = 1e-8
    epsilon_under_root: bool = False

    @classmethod
    def keras(cls, rate: float, epsilon: float) -> "RMSprop":
        """Keras's form, whose default ε is 1e-6 in version 0.3 and 1e-7 in 2.13."""
        return cls(rate, decay=0.9, epsilon=epsilon, epsilon_under_root=True)

    def start(self, parameters: Sequence[Tensor]) -> Step:
        mean_squares = [torch.zeros_like(parameter) for parameter in parameters]
        scales = [torch.empty_like(parameter) for parameter in parameters]

        def step(gradients: Sequence[Tensor]) -> None:
            for parameter, gradient, mean_square, scale in zip(
                parameters, gradients, mean_squares, scales, strict=True
            ):
                mean_square.mul_(self.decay).addcmul_(gradient, gradient, value=1 - self.decay)
                if self.epsilon_under_root:
                    torch.add(mean_square, self.epsilon, out=scale).sqrt_()
                else:
                    torch.sqrt(mean_square, out=scale).add_(self.epsilon)
                parameter.addcdiv_(gradient, scale, value=-self.rate)

        return step
