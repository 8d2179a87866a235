"""The calls whose meaning the dispatcher does not show: they allocate, or hand out values or addresses.

Inside an op, torch may allocate with `empty` and write through a bare pointer. So only Python's calls count.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any, TypeAlias

import numpy as np
import torch

from tilery import host_arrays, settings
from tilery.standin import streams
from tilery.standin.torch import accesses, placement
from tilery.standin.torch.accesses import memory, ordering
from tilery.standin.torch.streams import current
from tilery.tools.strict import unwritten

_Call: TypeAlias = Callable[[], Any]
_Base, _aten = torch._C.TensorBase, torch.ops.aten
_POISON_BYTE = 0xAB
_PASSING_ON = ("tilery.standin.torch", "torch._tensor", "torch.overrides", "torch.utils._device")
_IN_SIGHT = ("cupy", "tilery", "torch", "triton")


def _allocate(args: Any, kwargs: dict[str, Any], call: _Call) -> Any:
    tensor = call()
    if kwargs.get("out") is None:
        _leave_unwritten(tensor, kept=0)
    return tensor


def _resize(args: Any, kwargs: dict[str, Any], call: _Call) -> Any:
    storage = placement.storage_of(args[0])
    size, marks = 0 if storage is None else storage.nbytes(), None
    with torch._C.DisableTorchFunction():
        if storage is not None and size and (buffer := memory.known_buffer(args[0])):
            marks = unwritten.numbers_in(buffer, _bytes_of(storage))
    tensor = call()
    if storage is not None and storage.nbytes() > size:
        _leave_unwritten(tensor, size, marks)
    return tensor


def _leave_unwritten(tensor: Any, kept: int, marks_of_kept: Any = None) -> None:
    """All but the first `kept` bytes of its storage."""
    poisons, watches = settings.poison(), settings.strict() and accesses.is_watching()
    if not (poisons or watches):
        return
    with torch._C.DisableTorchFunction():
        if (storage := memory.storage_of(tensor)) is None or not memory.is_on_device(tensor):
            return
        # A capture runs ops once for their shapes, and they must not index with poison.
        if poisons and not streams.capturing(current()):
            _poison(_bytes_of(storage)[kept:], tensor.dtype)
    if watches:
        buffer = unwritten.allocated(storage, storage.data_ptr(), storage.nbytes())
        if kept:
            unwritten.set_numbers(
                buffer, _bytes_of(storage)[:kept], 0 if marks_of_kept is None else marks_of_kept
            )


def _bytes_of(storage: Any) -> Any:
    return host_arrays.at_address(None, storage.data_ptr(), (storage.nbytes(),), np.dtype(np.uint8), None)


def _poison(memory_bytes: Any, dtype: Any) -> None:
    if dtype == torch.bool:
        memory_bytes.fill(1)
    elif not (dtype.is_floating_point or dtype.is_complex):
        memory_bytes.fill(_POISON_BYTE)
    else:  # All ones are a NaN, except in the types that have no negative zero.
        memory_bytes.fill(0x80 if str(dtype).endswith("fnuz") else 0xFF)


def _look(name: str, args: Any, kwargs: dict[str, Any], call: _Call) -> Any:
    __tracebackhide__ = True
    tensor, what = args[0], f"`{name}`"
    shares = name in ("numpy", "__array__") and not kwargs.get("force")
    if not accesses.is_watching() or (shares and memory.is_on_device(tensor)):  # which is refused
        return call()
    with torch._C.DisableTorchFunction():
        if memory.is_on_device(tensor) and (buffer := memory.buffer_of(tensor)):
            if not streams.capturing(stream := current()):
                streams.submit_op(stream, what, [(buffer, memory.view_of(tensor))])
            streams.synchronize(stream)
        else:
            ordering.note_on_host(what, [tensor])
        memory.require_written(tensor, f"is read by {what}")
        if name in ("numpy", "__array__") and not memory.is_on_device(tensor):
            memory.forget_marks(tensor)
    with accesses.unwatched():
        return call()


def _hand_out(args: Any, kwargs: dict[str, Any], call: _Call) -> Any:
    """Whoever gets the address may write there, out of our sight."""
    frame: FrameType | None = sys._getframe(1)
    while frame and str(frame.f_globals.get("__name__")).startswith(_PASSING_ON):
        frame = frame.f_back
    if frame and str(frame.f_globals.get("__name__")).partition(".")[0] not in _IN_SIGHT:
        with torch._C.DisableTorchFunction():
            memory.forget_marks(args[0])
    return call()


_ALLOCATING = (
    *(torch.empty, torch.empty_like, torch.empty_permuted, torch.empty_strided),
    *(_Base.new_empty, _Base.new_empty_strided),
    # as they are in a traced graph
    *(_aten.empty.memory_format, _aten.empty_like.default, _aten.empty_permuted.default),
    *(_aten.empty_strided.default, _aten.new_empty.default, _aten.new_empty_strided.default),
)
_LOOKING = "__array__ __bool__ __complex__ __float__ __format__ __index__ __int__ __repr__ item numpy tolist"

AROUND: dict[Any, Callable[[Any, dict[str, Any], _Call], Any]] = {
    **dict.fromkeys(_ALLOCATING, _allocate),
    **dict.fromkeys((_Base.resize_, _Base.resize_as_), _resize),
}
"""For each of these functions of torch, what to do around a call of it. Poison is there in every mode."""
if settings.strict():
    AROUND |= {getattr(torch.Tensor, name): partial(_look, name) for name in _LOOKING.split()}
    AROUND |= dict.fromkeys((_Base.data_ptr, torch.Tensor.__dlpack__), _hand_out)
