"""The cells that an access touches, once they are known to be in bounds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from tilery.plugin import Array
from tilery.runtime.memory import Segment


@dataclass(slots=True)
class Window:
    """Boxes of one shape and strides, which begin at the cells `first`."""

    segment: Segment
    target: Any
    first: Array | int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    span: int
    """Cells from the first of a box to its last."""

    def read(self, cells: Array) -> Array:
        boxes = self._boxes(cells)
        return boxes.copy() if isinstance(self.first, int) else boxes[self.first]

    def write(self, cells: Array, values: Array) -> None:
        self._boxes(cells)[... if isinstance(self.first, int) else self.first] = values

    def _boxes(self, cells: Array) -> Array:
        size = cells.itemsize
        count, offset = (1, self.first) if isinstance(self.first, int) else (len(cells) - self.span, 0)
        strides = (size, *[stride * size for stride in self.strides])
        return np.ndarray((count, *self.shape), cells.dtype, cells.view(np.uint8), offset * size, strides)


@dataclass(slots=True)
class Cells:
    """Cells by their indices. For a 4-bit type a cell is half a byte."""

    segment: Segment
    target: Any
    indices: Array

    def read(self, cells: Array) -> Array:
        return cells.take(self.indices, mode="wrap")  # they are in bounds, and this mode is the fastest

    def write(self, cells: Array, values: Array) -> None:
        cells[self.indices] = values


class Nibbles(Cells):
    """`Cells` that reads and writes the bytes that they are packed in."""

    def read(self, cells: Array) -> Array:
        return (cells[self.indices >> 1] >> ((self.indices & 1) * 4).astype(np.uint8)) & 0xF

    def write(self, cells: Array, values: Array) -> None:
        values = np.broadcast_to(values, self.indices.shape)
        for half, kept in ((0, 0xF0), (1, 0x0F)):
            lanes = (self.indices & 1) == half
            at = self.indices[lanes] >> 1
            cells[at] = (cells[at] & kept) | ((values[lanes] & 0xF) << (4 * half))


Piece: TypeAlias = Window | Cells
"""Part of an access. `target` indexes its elements in the tile, and `read` and `write` move them from and to
a flat array with one entry for each cell of the segment: its memory, or anything that mirrors it."""


@dataclass(slots=True)
class Footprint:
    shape: tuple[int, ...]
    """Batch axes and tile axes. Blocks that touch the same cells may share an entry."""
    pieces: list[Piece]

    @property
    def is_whole(self) -> bool:
        """Whether one piece has every element."""
        return len(self.pieces) == 1 and self.pieces[0].target is ...
