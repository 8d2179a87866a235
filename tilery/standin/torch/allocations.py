"""The device's memory in strict mode: aligned and counted as torch's caching allocator does it."""

from __future__ import annotations

import collections
import ctypes
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import torch

from tilery import settings
from tilery.standin.torch import patching, placement

_STRICT = settings.strict()
_BLOCK = 512
_SEGMENT = 2 << 20
_HELD = "_tilery_block"


class _Statistic:
    def __init__(self) -> None:
        self.current = self.peak = self.allocated = self.freed = 0

    def add(self, amount: int) -> None:
        self.current += amount
        self.peak = max(self.peak, self.current)
        self.allocated += max(amount, 0)
        self.freed += max(-amount, 0)


_bytes, _requested, _blocks, _reserved = (_Statistic() for _ in range(4))
_STATISTICS = {
    "active": _blocks,
    "active_bytes": _bytes,
    "allocated_bytes": _bytes,
    "allocation": _blocks,
    "requested_bytes": _requested,
    "reserved_bytes": _reserved,
}
_lock = threading.RLock()


class _Block:
    """Counts for as long as its storage lives."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._amounts = {_bytes: _rounded(size, _BLOCK), _requested: size, _blocks: int(size > 0)}
        with _lock:
            for statistic, amount in self._amounts.items():
                statistic.add(amount)
            if _bytes.current > _reserved.current:
                _reserve_what_is_used()

    def __del__(self, lock: Any = _lock) -> None:  # Globals may be gone at exit.
        with lock:
            for statistic, amount in self._amounts.items():
                statistic.add(-amount)


class _Scratch(threading.local):
    is_on = False


_scratch = _Scratch()


def _rounded(size: int, unit: int) -> int:
    return size + -size % unit


def allocated(storage: Any) -> None:
    """`storage` is new, so that nothing knows its address yet."""
    if (
        _scratch.is_on
        or hasattr(storage, _HELD)
        or not _truly_resizable(storage)
        or storage.device.type != "cpu"
    ):
        return
    size = storage.nbytes()
    setattr(storage, _HELD, _Block(size))
    if storage.data_ptr() % _BLOCK and hasattr(storage, "_swap_data_ptr_"):
        larger = torch.UntypedStorage(size + _BLOCK)
        start = -larger.data_ptr() % _BLOCK
        _move(storage, larger[start : start + size])


def _truly_resizable(storage: Any) -> bool:
    """False for another library's memory, and for ours once it is aligned."""
    return bool(torch._C.StorageBase.resizable(storage))


def _move(storage: Any, destination: Any) -> None:
    ctypes.memmove(destination.data_ptr(), storage.data_ptr(), storage.nbytes())
    storage._swap_data_ptr_(destination)


def _resize(resize: Callable[[Any, int], Any], storage: Any, size: int) -> Any:
    _make_resizable(storage)
    resize(storage, size)
    _recount(storage)
    return storage


def _make_resizable(storage: Any) -> None:
    if hasattr(storage, _HELD) and not _truly_resizable(storage) and hasattr(storage, "_swap_data_ptr_"):
        _move(storage, torch.UntypedStorage(storage.nbytes()))


def _recount(storage: Any) -> None:
    if (
        hasattr(storage, _HELD)
        and _truly_resizable(storage)
        and getattr(storage, _HELD).size != storage.nbytes()
    ):
        delattr(storage, _HELD)
        allocated(storage)


def run(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Run an op, which may need to grow a tensor whose aligned memory cannot."""
    names = _may_grow(op)
    if not names:
        return op(*args, **kwargs)
    growing = placement.tensors_in(kwargs.get(name, args[:1]) for name in names)
    growing = [tensor for tensor in growing if hasattr(placement.storage_of(tensor), _HELD)]
    layouts = [(tensor.shape, tensor.stride(), tensor.storage_offset()) for tensor in growing]
    try:
        result = op(*args, **kwargs)
    except RuntimeError as error:
        if not growing or "not resizable" not in str(error):
            raise
        for tensor, layout in zip(growing, layouts):
            tensor.as_strided_(*layout)  # A resize that fails has already changed the shape.
            _make_resizable(placement.storage_of(tensor))
        result = op(*args, **kwargs)
    for tensor in growing:
        _recount(placement.storage_of(tensor))
    return result


@cache
def _may_grow(op: Any) -> list[str]:
    parameters = op._schema.arguments
    return ["self"] if "resize_" in op.name() else [each.name for each in parameters if each.is_out]


def as_one_op(function: Callable[..., Any], *args: Any) -> Any:
    """Count only the result of `function`, which does in several steps what a GPU does in one."""
    if not _STRICT or _scratch.is_on:
        return function(*args)
    _scratch.is_on = True
    try:
        result = function(*args)
    finally:
        _scratch.is_on = False
    storage = placement.storage_of(result)
    if placement.side_of_storage(storage) is placement.Side.DEVICE and not hasattr(storage, _HELD):
        # Others may know its address by now, so it is a copy that gets aligned.
        return result.clone()
    return result


def _reserve_what_is_used() -> None:
    with _lock:
        _reserved.add(_rounded(_bytes.current, _SEGMENT) - _reserved.current)


def _reset_peaks(device: Any = None) -> None:
    for statistic in _STATISTICS.values():
        statistic.peak = statistic.current


def _reset_sums(device: Any = None) -> None:
    for statistic in _STATISTICS.values():
        statistic.allocated = statistic.freed = 0


def _statistics(device: Any = None) -> dict[str, int]:
    found = {
        f"{name}.all.{field}": value
        for name, each in _STATISTICS.items()
        for field, value in vars(each).items()
    }
    return collections.defaultdict(int, found if _STRICT else {})


def _summary(device: Any = None, abbreviated: bool = False) -> str:
    if not _STRICT:
        return "tilery's stand-in device measures memory only in strict mode"
    return "\n".join(f"{name}: {each.current}, at most {each.peak}" for name, each in _STATISTICS.items())


REPLACEMENTS: dict[str, Any] = {
    **dict.fromkeys(("memory_reserved", "memory_cached"), lambda device=None: _reserved.current),
    **dict.fromkeys(("max_memory_reserved", "max_memory_cached"), lambda device=None: _reserved.peak),
    **dict.fromkeys(("reset_max_memory_allocated", "reset_max_memory_cached"), _reset_peaks),
    "empty_cache": _reserve_what_is_used,
    "max_memory_allocated": lambda device=None: _bytes.peak,
    "memory_allocated": lambda device=None: _bytes.current,
    "memory_stats": _statistics,
    "memory_summary": _summary,
    "reset_accumulated_memory_stats": _reset_sums,
    "reset_peak_memory_stats": _reset_peaks,
}


def install() -> None:
    if _STRICT:
        patching.wrap(torch.UntypedStorage, "resize_", _resize)
        torch.UntypedStorage.resizable = lambda storage: hasattr(storage, _HELD) or _truly_resizable(storage)
