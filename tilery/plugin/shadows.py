"""Shadow memory: arrays in which a tool keeps something for each element of the host's memory."""

from __future__ import annotations

import math
import weakref
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tilery import ir, numerics
from tilery.plugin.allocations import Allocation
from tilery.plugin.context import Access
from tilery.plugin.fields import Array
from tilery.plugin.footprint import Cells, Piece, Strided

_SPARSE = 4
"""Where the arrays fill less than one part in so many of their span, only their elements get entries."""


class Mirror:
    """Layers of entries for one stretch of memory. An entry is the largest part that no access has split."""

    def __init__(self, start: int, end: int, within: Sequence[Allocation] = ()) -> None:
        """If the stretch is that of the arrays `within`, what lies between their elements may be left out."""
        self.layers: dict[Hashable, Array] = {}
        self._start, self._bits, self._unit = start, 8 * (end - start), 0
        self._grains: Array | None = None
        if within and _SPARSE * sum(numerics.compact(each.array).nbytes for each in within) < end - start:
            sizes = (size for each in within for size in (each.array.itemsize, each.address - start))
            self._unit = self._grain = 8 * math.gcd(*sizes)
            entries = (self._dense(whole_of(each), 8 * each.array.itemsize, 0) for each in within)
            self._grains = np.unique(np.concatenate([each.cell_indices().ravel() for each in entries]))
            self._bits = (len(self._grains) + 1) * self._grain  # the last stands for every gap

    def layer(self, name: Hashable, dtype: Any) -> Array:
        """Starts as zeros, or as None for objects. Ask for it after `entries`, which may replace it."""
        if name not in self.layers:
            size = -(-self._bits // self._unit)
            self.layers[name] = np.empty(size, object) if dtype is object else np.zeros(size, dtype)
        return self.layers[name]

    def entries(self, piece: Piece, element: ir.ElementType | None = None) -> Piece:
        """A piece that reads and writes the layers. It has a last axis for each element's entries.

        `element` is that of the access, if not the array's own.
        """
        allocation = piece.allocation
        bits = element.bits if element else 8 * allocation.array.itemsize
        dense = self._dense(piece, bits, allocation.first_bit(element) if element else 0)
        if self._grains is None:
            return dense
        grains, parts = np.divmod(dense.cell_indices(), per_grain := self._grain // self._unit)
        found = np.searchsorted(self._grains, grains)
        found[self._grains.take(found, mode="clip") != grains] = len(self._grains)
        return Cells(allocation, piece.target, found * per_grain + parts)

    def clear_slots(self, pitch: int, slots: Array) -> None:
        """Put the layers back to their start in some of the stretch's parts of `pitch` bytes."""
        for layer in self.layers.values():
            layer.reshape(-1, 8 * pitch // self._unit)[slots] = None if layer.dtype == object else 0

    def _dense(self, piece: Piece, bits: int, first_bit: int) -> Piece:
        start = 8 * (piece.allocation.address - self._start) + first_bit
        if (unit := math.gcd(self._unit, bits, start)) != self._unit:
            self.layers = {name: old.repeat(self._unit // unit) for name, old in self.layers.items()}
            self._unit = unit
        width, first = bits // unit, start // unit
        if isinstance(piece, Strided):
            shape, strides = (*piece.shape, width), (*(stride * width for stride in piece.strides), 1)
            span = (piece.span + 1) * width - 1
            return replace(piece, first=piece.first * width + first, shape=shape, strides=strides, span=span)
        indices = piece.indices[..., np.newaxis]
        if width > 1 or first:
            indices = indices * width + np.arange(first, first + width)
        return Cells(piece.allocation, piece.target, indices)


def whole_of(allocation: Allocation) -> Strided:
    """The piece that has every element of an array once."""
    array = numerics.compact(allocation.array)
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return Strided(allocation, ..., 0, array.shape, strides, len(allocation.bytes) // array.itemsize - 1)


def piece_of(array: Array) -> tuple[Strided, Any]:
    """The same for any NumPy array, and the index that takes its elements to the piece's order and back."""
    forwards: Any = (..., *(slice(None, None, -1 if stride < 0 else 1) for stride in array.strides))
    return whole_of(Allocation("", array[forwards], 0)), forwards


class ShadowMemory:
    """A number for each element of memory, at first 0, that lasts from launch to launch and view to view.

    It is dropped with the memory. An element that is read wider than it was written has the greatest.
    """

    def __init__(self, dtype: Any) -> None:
        self._dtype = dtype
        self._mirrors: dict[tuple[int, int, int], Mirror] = {}

    def read(self, access: Access) -> Array:
        """Shaped like the footprint, with 0 in the lanes that are not active."""
        numbers = np.zeros(access.footprint.shape, self._dtype)
        for entries, layer in self._entries(access.footprint.pieces, access.element):
            numbers[entries.target] = entries.read(layer).max(axis=-1)
        return numbers

    def write(self, access: Access, numbers: Array | int) -> None:
        """`numbers` broadcast to the footprint's shape."""
        spread = np.broadcast_to(numbers, access.footprint.shape)
        for entries, layer in self._entries(access.footprint.pieces, access.element):
            entries.write(layer, spread[entries.target][..., np.newaxis])

    def of(self, array: Array) -> Array:
        """A copy of the numbers for a NumPy array, in its shape."""
        numbers = np.zeros(array.shape, self._dtype)
        piece, forwards = piece_of(array)
        for entries, layer in self._entries([piece] if array.size else [], None):
            numbers[forwards] = entries.read(layer)[0].max(axis=-1)
        return numbers

    def _entries(self, pieces: list[Any], element: ir.ElementType | None) -> Iterator[tuple[Piece, Array]]:
        for piece in pieces:
            keeper, start, end, _ = piece.allocation.owner
            if (key := (id(keeper), start, end)) not in self._mirrors:
                self._mirrors.setdefault(key, Mirror(start, end))
                weakref.finalize(keeper, _forget, weakref.ref(self), key)
            yield self._mirrors[key].entries(piece, element), self._mirrors[key].layer(None, self._dtype)


def _forget(reference: weakref.ref[ShadowMemory], key: tuple[int, int, int]) -> None:
    if shadow := reference():
        shadow._mirrors.pop(key, None)
