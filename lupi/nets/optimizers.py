"""Optimisers over stacked parameters. No model's step depends on another model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Protocol

import torch
from torch import Tensor
from torch.linalg import vector_norm
from torch.optim.adamw import adamw

Step = Callable[[Sequence[Tensor]], None]


class Optimizer(Protocol):
    """What the training loop needs of an optimiser."""

    def start(self, parameters: Sequence[Tensor]) -> Step:
        """Return a function, with fresh state, that applies gradients to `parameters` in place."""


@dataclass(frozen=True)
class LinearDecay:
    """A rate that falls to 0 over `steps`."""

    steps: int

    def __call__(self, step: int) -> float:
        return 1 - step / self.steps


@dataclass(frozen=True)
class Adam:
    """Adam, with PyTorch's defaults. `weight_decay` is decoupled, as in AdamW.

    `schedule` maps the steps taken to a share of the rate. With `spare_columns`, parameters of one
    column, such as biases, do not decay. `clip` bounds the norm of each model's gradient.
    """

    rate: float = 0.001
    weight_decay: float = 0.0
    schedule: Callable[[int], float] | None = None
    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8
    spare_columns: bool = False
    clip: float | None = None

    def start(self, parameters: Sequence[Tensor]) -> Step:
        # PyTorch's AdamW class takes seconds to load, and longer to step than a small network.
        state = [
            (p, torch.zeros_like(p), torch.zeros_like(p), torch.zeros((), device=p.device))
            for p in parameters
        ]
        groups: dict[float, list[int]] = {}
        for index, parameter in enumerate(parameters):
            spared = self.spare_columns and parameter.shape[2] == 1
            groups.setdefault(0.0 if spared else self.weight_decay, []).append(index)
        taken = count()

        def step(gradients: Sequence[Tensor]) -> None:
            if self.clip:
                gradients = _clipped(gradients, self.clip)
            rate = self.rate * self.schedule(next(taken)) if self.schedule else self.rate
            for decay, indices in groups.items():
                values, means, squares, steps = map(
                    list, zip(*(state[index] for index in indices), strict=True)
                )
                adamw(
                    values,
                    [gradients[index].contiguous() for index in indices],  # fused ignores strides
                    means,
                    squares,
                    [],
                    steps,
                    fused=True,
                    amsgrad=False,
                    beta1=self.betas[0],
                    beta2=self.betas[1],
                    lr=rate,
                    weight_decay=decay,
                    eps=self.epsilon,
                    maximize=False,
                )

        return step


def _clipped(gradients: Sequence[Tensor], limit: float) -> list[Tensor]:
    """Do what `torch.nn.utils.clip_grad_norm_` does, to each model separately."""
    norms = torch.stack([vector_norm(gradient, dim=(1, 2)) for gradient in gradients])
    shares = (limit / (vector_norm(norms, dim=0) + 1e-6)).clamp(max=1)
    return [gradient * shares[:, None, None] for gradient in gradients]
