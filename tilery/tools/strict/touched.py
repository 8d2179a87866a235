"""The bytes of a buffer that a piece of work touched. They are written out only to settle a conflict."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from tilery.ir import ElementType
from tilery.plugin import Array, Piece
from tilery.tools.strict.buffers import Buffer

_MOST_PIECES = 256


class TouchedBytes:
    def __init__(self, buffer: Buffer) -> None:
        self._start, self._size = buffer.start, buffer.end - buffer.start
        self._pieces: list[tuple[Piece, int, int]] = []
        """Each with the offset and the size of its cells."""
        self._views: list[tuple[int, tuple[int, ...], tuple[int, ...], int]] = []
        """The offset, shape, strides and element size of each, since a view would keep its memory alive."""
        self._bytes: Array | None = None
        self._bits: Array | None = None

    def add_view(self, view: Array) -> None:
        self._views.append((view.ctypes.data - self._start, view.shape, view.strides, view.itemsize))
        if len(self._views) > _MOST_PIECES:
            self._fold()

    def add_piece(self, piece: Piece, element: ElementType | None = None) -> None:
        """`element` is that of the access, if not the array's own."""
        allocation = piece.allocation
        offset = allocation.address - self._start + (allocation.first_bit(element) // 8 if element else 0)
        size = max(element.bits // 8, 1) if element else allocation.array.itemsize
        self._pieces.append((replace(piece, allocation=None, target=None), offset, size))  # type: ignore[arg-type]
        if len(self._pieces) > _MOST_PIECES or (hasattr(piece, "indices") and piece.size > _MOST_PIECES):
            self._fold()

    def close(self) -> None:
        """No more will be added."""
        if self._bytes is not None:
            self._bits, self._bytes = np.packbits(self._fold()), None

    def first_shared(self, other: TouchedBytes) -> int | None:
        """The offset of the first byte that both have."""
        shared = self._packed() & other._packed()
        first = int((shared != 0).argmax())
        return 8 * first + 8 - int(shared[first]).bit_length() if shared[first] else None

    def _packed(self) -> Array:
        if self._bits is None:
            self._fold()
            self.close()
        assert self._bits is not None
        return self._bits

    def _fold(self) -> Array:
        touched = self._bytes = np.zeros(self._size, np.uint8) if self._bytes is None else self._bytes
        for piece, offset, size in self._pieces:
            cell = _full_cell(size)
            piece.write(touched[offset:][: (self._size - offset) // size * size].view(cell.dtype), cell)
        for offset, shape, strides, size in self._views:
            cell, once = _full_cell(size), [length if step else 1 for length, step in zip(shape, strides)]
            np.ndarray(once, cell.dtype, touched, offset, strides)[...] = cell
        self._pieces.clear()
        self._views.clear()
        return touched


def _full_cell(size: int) -> Array:
    return np.full(size, 0xFF, np.uint8).view(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}").reshape(())
