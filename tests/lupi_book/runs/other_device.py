"""A second device for a machine that has only a CPU.

Its tensors say that they are on `meta`, and keep real values on the CPU. As on CUDA, they mix with
no CPU tensor but a scalar or an index, and NumPy cannot read them. It says nothing of a GPU's
rounding, memory or speed.
"""

from contextlib import contextmanager
from unittest.mock import patch

import torch
from torch.utils._python_dispatch import TorchDispatchMode

DEVICE = "meta"
aten = torch.ops.aten
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}


class WrongDeviceError(Exception):
    """CUDA would refuse this. It is no RuntimeError, so that the code under test lets it pass."""


class Elsewhere(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=DEVICE
        )
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        raise RuntimeError("A tensor has outlived its `other_device()`.")

    def __repr__(self):
        return f"Elsewhere({self.held})"

    def tolist(self):
        return self.held.tolist()

    def numpy(self, *, force=False):
        if not force:
            raise WrongDeviceError("NumPy cannot read a tensor on the device: call .cpu() first.")
        return self.held.numpy().copy()


def each_tensor(change, value):
    if isinstance(value, list | tuple):
        return type(value)(each_tensor(change, part) for part in value)
    return change(value) if isinstance(value, torch.Tensor) else value


class Rules(TorchDispatchMode):
    """Run each operation on the CPU's values, and put its result where CUDA would."""

    def __init__(self):
        super().__init__()
        self.operations = 0  # on the device

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        there, here = {}, []

        def held(tensor):
            if isinstance(tensor, Elsewhere):
                there[id(tensor.held)] = tensor
                return tensor.held
            here.append(tensor)
            return tensor

        values = each_tensor(held, args)
        options = {name: each_tensor(held, value) for name, value in (kwargs or {}).items()}
        if there and here:
            refuse_mixing(operation, args, options, here)
        goes_there = bool(there)
        if options.get("device") is not None:
            goes_there, options["device"] = options["device"].type == DEVICE, torch.device("cpu")
        result = operation(*values, **options)
        if not goes_there or (operation is aten.copy_.default and args[0].is_cpu):
            return result
        self.operations += 1
        # An operation in place returns the tensor that it was given.
        return each_tensor(lambda t: there[id(t)] if id(t) in there else Elsewhere(t), result)


def refuse_mixing(operation, args, options, on_cpu):
    if operation is aten.copy_.default:
        return
    if operation.overloadpacket in INDEXING and isinstance(args[0], Elsewhere):
        on_cpu = [tensor for tensor in on_cpu if not any(tensor is index for index in args[1])]
    written = options.get("out", args[0]) if operation._schema.is_mutable else None
    # The fused optimisers take lists, in which even a scalar must be on the device.
    listed = [part for arg in args if isinstance(arg, list | tuple) for part in arg]
    if any(t.dim() or t is written or any(t is part for part in listed) for t in on_cpu):
        raise WrongDeviceError(f"{operation} got tensors on the device and on the CPU.")


def by_way_of_the_cpu(make):
    """torch drops the data of a tensor for `meta` before any mode sees it."""

    def made(data, *args, device=None, **options):
        if str(device) != DEVICE:
            return make(data, *args, device=device, **options)
        needs_gradient = options.pop("requires_grad", False)
        tensor = make(data, *args, **options).to(DEVICE)
        return tensor.requires_grad_() if needs_gradient else tensor

    return made


@contextmanager
def other_device():
    """Within this, `DEVICE` computes. The result counts its `operations`."""
    makers = {name: by_way_of_the_cpu(getattr(torch, name)) for name in ("as_tensor", "tensor")}
    with patch.multiple(torch, **makers), Rules() as rules:
        yield rules
