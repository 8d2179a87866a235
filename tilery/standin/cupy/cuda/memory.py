"""`cupy.cuda.memory`, and the memory of every array."""

from __future__ import annotations

import weakref
from typing import Any

import numpy as np

from tilery import card, host_arrays, settings
from tilery.tools.strict import unwritten
from tilery.tools.strict.buffers import buffers

_UNIT = 512
"""A pool's blocks have sizes and addresses that are multiples of this."""
_POISON_BYTE = 0xAB


class OutOfMemoryError(MemoryError):
    pass


class UnownedMemory:
    def __init__(self, ptr: int, size: int, owner: object, device_id: int = -1) -> None:
        self.ptr = ptr
        self.size = size
        self._owner = owner


class MemoryPointer:
    device_id = 0

    def __init__(self, mem: Any, offset: int) -> None:
        self.mem = mem
        self.ptr: int = mem.ptr + offset

    def __int__(self) -> int:
        return self.ptr

    def __add__(self, offset: int) -> MemoryPointer:
        return MemoryPointer(self.mem, self.ptr - self.mem.ptr + offset)


class MemoryPool:
    """Only counts. A freed block stays in the total until one of its size is asked for, or all are freed."""

    def __init__(self, allocator: object = None) -> None:
        # Finalizers change these at any moment, so each change is one step.
        self._used: dict[int, int] = {}
        self._free: dict[int, list[None]] = {}
        self._limit = 0

    def take(self, size: int) -> Any:
        """Zeroed bytes."""
        rounded = -(-size // _UNIT) * _UNIT
        if self._limit and settings.strict() and self.used_bytes() + rounded > self._limit:
            raise OutOfMemoryError(
                f"Out of memory allocating {rounded:,} bytes "
                f"(allocated so far: {self.used_bytes():,} bytes, limit set to: {self._limit:,} bytes)."
            )
        block = host_arrays.allocate(size, _UNIT)
        if size:
            del self._free.get(rounded, [])[-1:]
            self._used[id(block.base)] = rounded
            weakref.finalize(block.base, self._release, id(block.base)).atexit = False
            if settings.strict():
                buffers.add(block.base, block.ctypes.data, size)
        return block

    def _release(self, key: int) -> None:
        self._free.setdefault(self._used.pop(key), []).append(None)

    def malloc(self, size: int) -> MemoryPointer:
        block = leave_unwritten(self.take(size))
        return MemoryPointer(UnownedMemory(block.ctypes.data, size, block), 0)

    def used_bytes(self) -> int:
        return sum(self._used.copy().values())

    def free_bytes(self) -> int:
        return sum(size * len(blocks) for size, blocks in self._free.copy().items())

    def total_bytes(self) -> int:
        return self.used_bytes() + self.free_bytes()

    def n_free_blocks(self) -> int:
        return sum(map(len, self._free.copy().values()))

    def free_all_blocks(self, stream: object = None) -> None:
        self._free.clear()

    def get_limit(self) -> int:
        return self._limit

    def set_limit(self, size: int | None = None, fraction: float | None = None) -> None:
        self._limit = size or int((fraction or 0) * card.properties().total_memory)


default_pool = _pool = MemoryPool()


def set_allocator(allocator: object = None) -> None:
    """A pool's `malloc` has that pool count the arrays from now on. No other allocator is called."""
    global _pool
    owner = getattr(allocator, "__self__", None)
    _pool = owner if isinstance(owner, MemoryPool) else MemoryPool()


def alloc(size: int) -> MemoryPointer:
    return _pool.malloc(size)


def zeros_like(model: Any) -> Any:
    """Device memory, as a NumPy array with its axes in the model's order."""
    if model.dtype.hasobject:
        if settings.strict():
            raise ValueError(f"Unsupported dtype {model.dtype}")
        return np.zeros_like(model)
    strides = model.strides if model.flags.forc else np.empty_like(model).strides
    return np.ndarray(model.shape, model.dtype, _pool.take(model.nbytes), strides=strides)


def uninitialized_like(model: Any) -> Any:
    return leave_unwritten(zeros_like(model))


def leave_unwritten(elements: Any) -> Any:
    """`elements` are the whole of a new allocation."""
    if elements.size and not elements.dtype.hasobject:
        if settings.poison():
            _poison(elements)
        if settings.strict():
            unwritten.allocated(elements.base, elements.ctypes.data, elements.nbytes)
    return elements


def _poison(elements: Any) -> None:
    if elements.dtype.kind in "fc" or "float" in elements.dtype.name:
        elements[...] = complex(np.nan, np.nan) if elements.dtype.kind == "c" else np.nan
    else:
        elements.ravel("K").view(np.uint8).fill(1 if elements.dtype == bool else _POISON_BYTE)
