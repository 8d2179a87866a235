"""`cupy.cuda.memory`."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery.standin.answers import constant, nothing_to_do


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


def alloc(size: int) -> MemoryPointer:
    block = np.empty(size, np.uint8)
    return MemoryPointer(UnownedMemory(block.ctypes.data, size, block), 0)


class MemoryPool:
    """Holds nothing and measures nothing."""

    used_bytes = total_bytes = free_bytes = n_free_blocks = get_limit = constant(0)
    free_all_blocks = set_limit = nothing_to_do

    def __init__(self, allocator: object = None) -> None:
        self.malloc = alloc
