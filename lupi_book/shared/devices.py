"""Keeping test rows on the device, where networks are scored on them again and again."""

import torch
from torch import Tensor

from lupi.arrays import Array
from lupi.nets.devices import resolve_device


def placed(rows: Array, device: str) -> Tensor:
    """Put rows on the device in single precision, for a checkpoint to score without a copy."""
    return torch.as_tensor(rows, dtype=torch.float32, device=resolve_device(device))
