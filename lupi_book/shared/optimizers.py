"""The papers' optimisers, over stacked parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.linalg import vector_norm

from lupi.nets import Adam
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


@dataclass(frozen=True)
class MatrixDecayAdam(Adam):
    """Parameters of one column, such as biases, do not decay.

    `clip` bounds the norm of each model's gradient.
    """

    clip: float | None = None

    def start(self, parameters: Sequence[Tensor]) -> Step:
        def part(tensors: Sequence[Tensor], is_column: bool) -> list[Tensor]:
            return [tensor for tensor in tensors if (tensor.shape[2] == 1) == is_column]

        decayed = super().start(part(parameters, False))
        spared = Adam.start(replace(self, weight_decay=0.0), part(parameters, True))

        def step(gradients: Sequence[Tensor]) -> None:
            gradients = _clipped(gradients, self.clip) if self.clip else gradients
            decayed(part(gradients, False))
            spared(part(gradients, True))

        return step


def _clipped(gradients: Sequence[Tensor], limit: float) -> list[Tensor]:
    """Do what `torch.nn.utils.clip_grad_norm_` does, to each model separately."""
    norms = torch.stack([vector_norm(gradient, dim=(1, 2)) for gradient in gradients])
    shares = (limit / (vector_norm(norms, dim=0) + 1e-6)).clamp(max=1)
    return [gradient * shares[:, None, None] for gradient in gradients]
