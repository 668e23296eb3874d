"""The choice of device, and the way to it."""

import warnings
from functools import cache

import torch
from torch import Tensor
from torch.cuda import DeferredCudaCallError

from lupi.arrays import Array
from lupi.errors import InputError


def resolve_device(name: str) -> torch.device:
    """Return the device called `name`; "auto" is CUDA where it works, else the CPU."""
    if name == "auto":
        return _automatic()
    try:
        device = torch.device(name)
        (torch.ones(1, device=device) + 1).item()  # a sum needs a kernel, which zeros may not
    # torch asserts when it was built without CUDA, and fails to import other missing back ends.
    except (RuntimeError, AssertionError, ImportError, DeferredCudaCallError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"Device {name!r} cannot be used here ({reason}). Try 'cpu'.") from error
    return device


@cache  # one choice and one warning in a process
def _automatic() -> torch.device:
    try:
        return resolve_device("cuda" if torch.cuda.is_available() else "cpu")
    except InputError as error:
        warnings.warn(f"Using the CPU, since the GPU fails: {error.__cause__}", stacklevel=1)
        return torch.device("cpu")


def send(values: Array, like: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    """Put a step's few draws beside `like`. An ordinary copy would wait for the GPU to finish."""
    tensor = torch.as_tensor(values, dtype=dtype)
    if like.is_cuda:
        return tensor.pin_memory().to(like.device, non_blocking=True)
    return tensor.to(like.device)
