"""Which side a tensor is on: the host, or the stand-in device.

The mark is on the storage, so that views, parameters and `.data` share it. A tensor that was computed out of
our sight, such as a gradient outside strict mode, has none. It is reported as being on the device,
copied in both directions, and goes with tensors of either side.
"""

from __future__ import annotations

import contextlib
import enum
import threading
from collections.abc import Callable, Iterable
from typing import Any

import torch

from tilery import card


class Side(enum.Enum):
    HOST = enum.auto()
    DEVICE = enum.auto()


CUDA = torch.device("cuda", 0)
CPU = torch.device("cpu")
# What torch's own code gets as the device of a device tensor. It equals CPU, and is known by its identity
# when torch passes it back to make another tensor.
CUDA_IN_DISGUISE = torch.device("cpu")

DEVICES = {Side.HOST: CPU, Side.DEVICE: CUDA}

_MARK = "_tilery_side"
_PIN = "_tilery_pinned"


class _Call(threading.local):
    """What the dispatcher cannot see of the Python call that this thread is in."""

    side: Side | None = None
    """Where a tensor that is made from no other belongs."""
    is_named = False
    """Whether the program named that side, so that every new tensor belongs there."""


current_call = _Call()


def call_on(side: Side | None, func: Callable[..., Any], args: Any, kwargs: Any, named: bool = False) -> Any:
    call = current_call
    before = call.side, call.is_named
    call.side, call.is_named = side, named
    try:
        return func(*args, **kwargs)
    finally:
        call.side, call.is_named = before


def is_traced() -> bool:
    """Whether ops run on fake tensors now."""
    return torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.FAKE) is not None


def is_pinned(tensor: Any) -> bool:
    return hasattr(storage_of(tensor), _PIN)


def pin(tensor: Any) -> None:
    if (storage := storage_of(tensor)) is not None:
        setattr(storage, _PIN, True)


def side_of(tensor: Any) -> Side | None:
    return getattr(storage_of(tensor), _MARK, None)


def mark(tensor: Any, side: Side, *, overwrite: bool = True) -> None:
    storage = storage_of(tensor)
    if storage is not None and (overwrite or not hasattr(storage, _MARK)):
        mark_storage(storage, side)


def mark_storage(storage: Any, side: Side) -> None:
    setattr(storage, _MARK, side)


def side_of_storage(storage: Any) -> Side | None:
    return getattr(storage, _MARK, None)


def storage_of(tensor: Any) -> Any:
    with torch._C.DisableTorchFunction():
        try:
            return torch._C.TensorBase.untyped_storage(tensor)
        except RuntimeError:  # Sparse tensors have none, and inside vmap or grad a wrapper hides it.
            functorch = torch._C._functorch
            return (
                storage_of(functorch.get_unwrapped(tensor))
                if functorch.is_functorch_wrapped_tensor(tensor)
                else None
            )


def tensors_in(values: Iterable[Any]) -> list[Any]:
    found = []
    for value in values:
        if isinstance(value, torch.Tensor):
            found.append(value)
        elif isinstance(value, (list, tuple)):
            found += tensors_in(value)
    return found


def common_side(values: Iterable[Any]) -> Side | None:
    """Where the result of an op on `values` belongs."""
    side: Side | None = Side.HOST
    for value in values:
        if isinstance(value, torch.Tensor):
            found = side_of(value)
        elif isinstance(value, (list, tuple)) and value and isinstance(value[0], torch.Tensor):
            found = common_side(value)
        else:
            continue
        if found is Side.DEVICE:
            return found
        if found is None:
            side = None
    return side


def side_named(device: Any) -> Side | None:
    """The side that a `device` argument names. None for any other device, such as "meta"."""
    if device is CUDA_IN_DISGUISE:
        return Side.DEVICE
    if isinstance(device, str):
        device = torch.device(device)
    if isinstance(device, torch.device):
        if device.type != "cuda":
            return Side.HOST if device.type == "cpu" else None
        device = device.index or 0
    if type(device) is not int:
        return None
    card.require_ordinal(device)
    return Side.DEVICE


class DeviceContext(contextlib.nullcontext[None]):
    idx = 0

    def __init__(self, device: Any) -> None:
        super().__init__()
        require_device(device)


def require_device(device: Any = None) -> None:
    if not isinstance(device, DeviceContext | None) and side_named(device) is not Side.DEVICE:
        raise ValueError(f"Expected a cuda device, but got: {device}")
