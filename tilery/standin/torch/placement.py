"""Which side a tensor is on: the host, or the stand-in device.

The mark is on the storage, so that views, parameters and `.data` share it. A tensor that was computed out of
our sight, such as a gradient, has none. It is reported as being on the device, and copied in both directions.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable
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

_MARK = "_tilery_side"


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
        except RuntimeError:  # Sparse tensors and those inside vmap have none.
            return None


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
