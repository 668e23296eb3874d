"""Losses from outputs and targets of shape (models, outputs, rows) to one value per model."""

from collections.abc import Callable

from torch import Tensor
from torch.nn.functional import mse_loss

Loss = Callable[[Tensor, Tensor], Tensor]


def squared_error(outputs: Tensor, targets: Tensor) -> Tensor:
    """Mean over rows and outputs."""
    return mse_loss(outputs, targets, reduction="none").mean((1, 2))


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy against hard or soft labels, averaged over rows."""
    return (targets * logits.log_softmax(1)).sum((1, 2)) / -logits.shape[2]
