"""The choice of device, and the way to it."""

import torch
from torch import Tensor

from lupi.arrays import Array
from lupi.errors import InputError


def resolve_device(name: str) -> torch.device:
    """Return the device called `name`; "auto" is CUDA where there is one, else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    # torch asserts when it was built without CUDA, and fails to import other missing back ends.
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"Device {name!r} cannot be used here ({reason}). Try 'cpu'.") from error
    return device


def placed(rows: Array, device: str) -> Tensor:
    """Put rows on the device in single precision, for a checkpoint to score without a copy."""
    return torch.as_tensor(rows, dtype=torch.float32, device=resolve_device(device))


def send(values: Array, like: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    """Put a step's few draws beside `like`. An ordinary copy would wait for the GPU to finish."""
    tensor = torch.as_tensor(values, dtype=dtype)
    if like.is_cuda:
        return tensor.pin_memory().to(like.device, non_blocking=True)
    return tensor.to(like.device)
