"""The memory that a launch can reach.

Each array gets a window of its own in a made-up address space, so a pointer remembers where it came from and
a stray one meets the same nothing on every run. Arrays that overlap on the host still alias.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tilery.plugin import Array, numerics

WINDOW_BITS = 42
_FIRST_WINDOW = 1 << (62 - WINDOW_BITS)  # far above any host address
_KEPT_BITS = 0xFFF  # kernels make assumptions about alignment


class Segment:
    """An array's memory, from its first element to its last."""

    __slots__ = ("_cells", "address", "array", "is_stable", "name", "pointer", "slots")

    def __init__(self, name: str, array: Array, window: int) -> None:
        self.name, self.array = name, array
        self.address: int = array.ctypes.data
        self.pointer = (window << WINDOW_BITS) + (1 << (WINDOW_BITS - 1)) + (self.address & _KEPT_BITS)
        flat = array.ravel() if array.flags.c_contiguous else _span(array).view(array.dtype)
        self.is_stable = False
        """Whether nothing writes it during the launch, so that a load need not copy."""
        self.slots: tuple[int, int] | None = None
        """For `alloca`: the bytes from one block's memory to the next, and how many of them are its own."""
        self._cells: dict[np.dtype[Any], tuple[Array, int]] = {array.dtype: (flat, self.pointer)}

    @property
    def bytes(self) -> Array:
        return self._cells[self.array.dtype][0].view(np.uint8)

    def holds(self, other: Segment) -> bool:
        return 0 <= other.address - self.address <= len(self.bytes) - len(other.bytes)

    def cells(self, dtype: np.dtype[Any]) -> tuple[Array, int]:
        """The memory as a flat array of `dtype`, and the pointer to its first element."""
        if dtype not in self._cells:
            size = dtype.itemsize
            skip = 0 if size <= self.array.itemsize else -self.address % size
            whole = max(len(self.bytes) - skip, 0) // size * size
            usable = self.bytes if whole == len(self.bytes) else self.bytes[skip : skip + whole]
            self._cells[dtype] = usable.view(dtype), self.pointer + skip
        return self._cells[dtype]


class Memory:
    def __init__(self) -> None:
        self.segments: dict[int, Segment] = {}
        """By window: a pointer shifted right by `WINDOW_BITS`."""
        self.changes = 0
        """Goes up whenever a write may have changed something."""
        self._spare_windows: list[int] = []
        self._lock = threading.Lock()

    def add(self, name: str, array: Array) -> Segment:
        with self._lock:
            window = self._spare_windows.pop() if self._spare_windows else _FIRST_WINDOW + len(self.segments)
            segment = self.segments[window] = Segment(name, array, window)
        return segment

    def remove(self, segment: Segment) -> None:
        with self._lock:
            del self.segments[segment.pointer >> WINDOW_BITS]
            self._spare_windows.append(segment.pointer >> WINDOW_BITS)

    def addresses_of(self, pointers: Array) -> Array:
        windows, positions = np.unique(pointers >> WINDOW_BITS, return_inverse=True)
        homes = map(self.segments.get, windows.tolist())
        shifts = np.array([home.address - home.pointer if home else 0 for home in homes], np.int64)
        return pointers + shifts[positions].reshape(pointers.shape)

    def pointers_to(self, addresses: Array, among: list[Segment] | None = None) -> Array:
        """Each address goes to the array that holds it, or else the nearest. One far from all stays."""
        segments = list(self.segments.values()) if among is None else among
        # A read-only view that lies within a writable array adds nothing but a reason to refuse a write.
        writable = [segment for segment in segments if segment.array.flags.writeable]
        if len(writable) < len(segments):
            segments = [
                s for s in segments if s.array.flags.writeable or not any(w.holds(s) for w in writable)
            ]
        segments = sorted(segments, key=lambda segment: segment.address)
        if not segments:
            return addresses
        starts = np.array([segment.address for segment in segments], np.int64)
        ends = starts + [len(segment.bytes) for segment in segments]
        # Of the arrays that start at or below an address, the one that reaches furthest.
        furthest = np.maximum.accumulate(
            np.where(ends == np.maximum.accumulate(ends), np.arange(len(ends)), 0)
        )
        following = np.searchsorted(starts, addresses, side="right")
        below, above = furthest[np.maximum(following - 1, 0)], np.minimum(following, len(starts) - 1)
        nearer_above = (starts[above] > addresses) & (starts[above] - addresses < addresses - ends[below])
        home = np.where(nearer_above, above, below)
        distance = addresses - starts[home]
        pointers = np.array([segment.pointer for segment in segments], np.int64)[home] + distance
        near = (addresses > _KEPT_BITS) & (np.abs(distance) < 1 << (WINDOW_BITS - 2))
        return np.where(near, pointers, addresses)

    def mark_stable(self, written: Iterable[int]) -> None:
        """`written` are the only pointers that the launch writes through."""
        changing = [self.segments[pointer >> WINDOW_BITS] for pointer in written]
        for segment in self.segments.values():
            segment.is_stable = not any(_are_related(segment, other) for other in changing)

    def relatives(self, segment: Segment) -> list[Segment]:
        """The other arrays that are cut from the same buffer, which on a GPU a pointer may walk into."""
        others = list(self.segments.values())
        return [other for other in others if other is not segment and _are_related(segment, other)]


def aligned_bytes(size: int, alignment: int) -> Array:
    alignment = max(alignment, 256)  # as CUDA's allocator does
    room = np.zeros(size + alignment, np.uint8)
    start = -room.ctypes.data % alignment
    return room[start : start + size]


def _span(array: Array) -> Array:
    last = sum((extent - 1) * stride for extent, stride in zip(array.shape, array.strides))
    return as_strided(numerics.bits_of(array), (last // array.itemsize + 1,), (array.itemsize,))


def _are_related(a: Segment, b: Segment) -> bool:
    return _owner(a.array) is _owner(b.array) or np.may_share_memory(a.bytes, b.bytes)


def _owner(array: Array) -> object:
    return array if array.base is None else array.base
