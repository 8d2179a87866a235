"""A tensor's elements, in the terms of strict mode's records."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any

import numpy as np
import torch

from tilery import host_arrays
from tilery.plugin import Array
from tilery.standin.torch import placement
from tilery.standin.torch.placement import Side
from tilery.tools.strict import unwritten
from tilery.tools.strict.buffers import Buffer, buffers

_CELLS = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)} | {16: np.dtype(np.complex128)}


def storage_of(tensor: Any) -> Any:
    """None unless the tensor has elements, at plain strides in memory of its own."""
    keys = torch._C._dispatch_keys(tensor)
    is_plain = keys.has(torch._C.DispatchKey.CPU) and not keys.has(torch._C.DispatchKey.Python)
    storage = placement.storage_of(tensor) if is_plain and tensor.numel() else None
    return storage if storage is not None and storage.nbytes() and _has_address(storage) else None


def _has_address(storage: Any) -> bool:
    try:
        return bool(storage.data_ptr())
    except RuntimeError:  # as when it is being functionalised
        return False


def known_buffer(tensor: Any) -> Buffer | None:
    storage = storage_of(tensor)
    return None if storage is None else buffers.at(storage.data_ptr())


def buffer_of(tensor: Any) -> Buffer | None:
    storage = storage_of(tensor)
    return None if storage is None else buffers.of(storage, storage.data_ptr(), storage.nbytes())


def view_of(tensor: Any) -> Array:
    """It does not keep the tensor alive."""
    size = tensor.element_size()
    strides = [stride * size for stride in tensor.stride()]
    return host_arrays.at_address(None, tensor.data_ptr(), tensor.shape, _CELLS[size], strides)


def is_on_device(tensor: Any) -> bool:
    return placement.side_of(tensor) is Side.DEVICE


def marks_of(tensor: Any) -> Array | None:
    buffer = known_buffer(tensor)
    return unwritten.numbers_in(buffer, view_of(tensor)) if buffer and buffer.unwritten else None


def set_marks(tensor: Any, marks: Array | None) -> None:
    if marks is not None and marks.any() and _is_in_sight(tensor) and (buffer := buffer_of(tensor)):
        unwritten.set_numbers(buffer, view_of(tensor), marks)
    elif (buffer := known_buffer(tensor)) and buffer.unwritten:
        unwritten.set_numbers(buffer, view_of(tensor))


def _is_in_sight(tensor: Any) -> bool:
    """Host memory that NumPy or another process shares may be written at any time."""
    storage = storage_of(tensor)
    return storage is not None and (is_on_device(tensor) or (storage.resizable() and not storage.is_shared()))


def forget_marks(tensor: Any) -> None:
    """Those of its whole storage."""
    if buffer := known_buffer(tensor):
        buffer.unwritten = 0


def require_written(tensor: Any, use: str) -> None:
    __tracebackhide__ = True
    if (buffer := known_buffer(tensor)) and buffer.unwritten and not _is_for_opcheck():
        unwritten.require_written(buffer, view_of(tensor), use)


def _is_for_opcheck() -> bool:
    """It compares every argument of an op before and after, to see which were written."""
    frame: FrameType | None = sys._getframe(1)
    while frame and (module := str(frame.f_globals.get("__name__"))).startswith(("tilery.", "torch.")):
        if module.startswith(("torch._subclasses", "torch.testing._internal")):
            return True
        frame = frame.f_back
    return False
