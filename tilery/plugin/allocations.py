"""The arrays that a launch can reach, and who owns their memory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

from tilery.host_arrays import address_of
from tilery.ir import I1, ElementType
from tilery.plugin.fields import Array

_BYTE = np.dtype(np.uint8)


def cell_dtype(element: ElementType) -> np.dtype[Any]:
    return _BYTE if element is I1 or element.bits < 8 else element.dtype


class Owner(NamedTuple):
    """What all views of one buffer have in common."""

    keeper: Any
    """The memory lives as long as this object."""
    start: int
    end: int
    is_private: bool
    """Whether it has no second address, as a file that is mapped twice has."""


def owner_of(array: Any) -> Owner:
    """For a NumPy array or a torch tensor."""
    while isinstance(array, np.ndarray) and isinstance(array.base, np.ndarray):
        array = array.base
    if isinstance(array, np.ndarray):
        return Owner(array, *byte_bounds(array), array.flags.owndata)
    storage = array.untyped_storage()
    start = storage.data_ptr()
    return Owner(storage, start, start + storage.nbytes(), storage.resizable())


@dataclass(frozen=True, slots=True)
class Element:
    """What a fault is at. As a string it is words such as "argument 'x' at index [2, 5]"."""

    allocation: Allocation
    index: tuple[int, ...] | None = None
    offset: int = 0
    """Stands in for the index of what is not one of the array's own elements."""

    def __str__(self) -> str:
        place = f"offset {self.offset}" if self.index is None else f"index {list(self.index)}"
        return f"{self.allocation.name} at {place}"


def owner_of_argument(array: Array, source: Any) -> Owner:
    """`source` is the caller's own object, of which `array` may be only NumPy's view."""
    return owner_of(source if hasattr(source, "untyped_storage") else array)


class Allocation:
    """An argument, a global or a chunk's scratch memory, from its first element to its last."""

    __slots__ = ("_cells", "_source", "address", "argument", "array", "is_stable", "name", "pointer", "slots")

    def __init__(
        self, name: str, array: Array, origin: int, argument: str | int | None = None, source: Any = None
    ) -> None:
        self.name = name
        """What reports call it, such as "argument 'x'"."""
        self.argument = argument
        """The parameter's name, or its position if it has none. None if it is no argument."""
        self.array, self._source = array, source
        self.address = address_of(array)
        self.pointer = origin + (self.address & 0xFFF)  # kernels make assumptions about alignment
        self.is_stable = False
        """Whether nothing writes it during the launch, so that a load need not copy."""
        self.slots: tuple[int, int] | None = None
        """For scratch memory: the bytes from one block's to the next, and how many of them are its own."""
        flat = array.ravel() if array.flags.c_contiguous else _span(array).view(array.dtype)
        self._cells: dict[np.dtype[Any], tuple[Array, int]] = {array.dtype: (flat, self.pointer)}

    @property
    def bytes(self) -> Array:
        return self._cells[self.array.dtype][0].view(np.uint8)

    @property
    def end(self) -> int:
        return self.address + self._cells[self.array.dtype][0].nbytes

    @property
    def owner(self) -> Owner:
        return owner_of_argument(self.array, self._source)

    def cells(self, dtype: np.dtype[Any]) -> tuple[Array, int]:
        """The memory as a flat array of `dtype`, and the pointer to its first element."""
        if dtype not in self._cells:
            size = dtype.itemsize
            skip = 0 if size <= self.array.itemsize else -self.address % size
            whole = max(len(self.bytes) - skip, 0) // size * size
            usable = self.bytes if whole == len(self.bytes) else self.bytes[skip : skip + whole]
            self._cells[dtype] = usable.view(dtype), self.pointer + skip
        return self._cells[dtype]

    def cells_of(self, element: ElementType) -> Array:
        """What a piece of an access to `element` indexes."""
        return self.cells(cell_dtype(element))[0]

    def first_bit(self, element: ElementType) -> int:
        """How many bits into the memory its cell 0 lies, for accesses to `element`."""
        return 8 * (self.cells(cell_dtype(element))[1] - self.pointer)

    def element_of(self, element: ElementType, cell: int) -> Element:
        """A cell beyond the array's ends is beyond those of its outermost axis."""
        array = self.array
        if self.slots:
            return Element(self, None, cell % (self.slots[0] * 8 // element.bits))
        index, rest = [0] * array.ndim, cell * array.itemsize
        for axis in sorted(range(array.ndim), key=lambda axis: -array.strides[axis]):
            if array.strides[axis] > 0:
                index[axis] = rest // array.strides[axis]
                if 0 <= rest < self.end - self.address:
                    index[axis] = min(index[axis], array.shape[axis] - 1)
                rest -= index[axis] * array.strides[axis]
        is_element = element.bits == 8 * array.itemsize and not rest
        return Element(self, tuple(index) if is_element else None, cell)

    def describe(self, element: ElementType, cell: int) -> str:
        return str(self.element_of(element, cell))


def overlapping(allocations: list[Allocation]) -> list[list[Allocation]]:
    """The allocations in groups, each of which covers one unbroken stretch of the host's memory."""
    groups: list[list[Allocation]] = []
    end = 0
    for allocation in sorted(allocations, key=lambda allocation: allocation.address):
        if not groups or allocation.address >= end:
            groups.append([])
        groups[-1].append(allocation)
        end = max(end, allocation.end)
    return groups


def _span(array: Array) -> Array:
    last = sum((extent - 1) * stride for extent, stride in zip(array.shape, array.strides))
    return as_strided(array.view(f"V{array.itemsize}"), (last // array.itemsize + 1,), (array.itemsize,))
