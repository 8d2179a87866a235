"""The cells that an access touches, once they are known to be in bounds."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from tilery.plugin.allocations import Allocation
from tilery.plugin.fields import Array
from tilery.plugin.places import axis_range, per_block


@dataclass(slots=True)
class Strided:
    """Boxes of one shape and strides, which begin at the cells `first`."""

    allocation: Allocation
    target: Any
    first: Array | int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    span: int
    """Cells from the first of a box to its last."""

    def cell_indices(self) -> Array:
        steps = (axis_range(self.shape, axis) * stride for axis, stride in enumerate(self.strides))
        return sum(steps, per_block(np.atleast_1d(self.first), len(self.shape)))

    @property
    def size(self) -> int:
        return np.size(self.first) * math.prod(self.shape)

    def may_repeat(self) -> bool:
        """Whether a box may have a cell twice."""
        reach = 0
        for stride, size in sorted(zip(self.strides, self.shape)):
            if size > 1 and stride <= reach:
                return True
            reach += (size - 1) * stride
        return False

    def read(self, cells: Array) -> Array:
        return self.peek(cells).copy() if isinstance(self.first, int) else self._all_boxes(cells)[self.first]

    def peek(self, cells: Array) -> Array:
        """As `read`, but if the boxes are evenly spaced the result is a view of `cells`."""
        boxes = self._even_boxes(cells)
        return self.read(cells) if boxes is None else boxes

    def write(self, cells: Array, values: Array) -> None:
        # Indexing copies box by box, which keeps a transposed tile in cache.
        transposed = not isinstance(self.first, int) and values.ndim and values.strides[-1] > values.itemsize
        if transposed or (boxes := self._even_boxes(cells)) is None:
            self._all_boxes(cells)[self.first] = values
        else:
            boxes[...] = values

    def _even_boxes(self, cells: Array) -> Array | None:
        if isinstance(self.first, int):
            return self._view(cells, self.first, (1,), (0,))
        spacing = _spacing(self.first)
        return None if spacing is None else self._view(cells, self.first.item(0), self.first.shape, spacing)

    def _all_boxes(self, cells: Array) -> Array:
        return self._view(cells, 0, (len(cells) - self.span,), (1,))

    def _view(self, cells: Array, first: int, batch: tuple[int, ...], spacing: tuple[int, ...]) -> Array:
        size = cells.itemsize
        strides = [stride * size for stride in spacing + self.strides]
        return np.ndarray(batch + self.shape, cells.dtype, cells, first * size, strides)


def _spacing(first: Array) -> tuple[int, ...] | None:
    """The step along each axis, if `first` rises evenly along all."""
    spacing = []
    for axis, size in enumerate(first.shape):
        step = 0
        if size > 1:
            along = first.swapaxes(0, axis)
            steps = along[1:] - along[:-1]
            step = steps.item(0)
            if step <= 0 or steps.tobytes() != steps.flat[:1].tobytes() * steps.size:
                return None
        spacing.append(step)
    return tuple(spacing)


@dataclass(slots=True)
class Cells:
    """Cells by their indices. For a 4-bit type a cell is half a byte."""

    allocation: Allocation
    target: Any
    indices: Array

    def cell_indices(self) -> Array:
        return self.indices

    @property
    def size(self) -> int:
        return self.indices.size

    def may_repeat(self) -> bool:
        flat = self.indices.ravel()
        return not (flat[1:] > flat[:-1]).all()

    def read(self, cells: Array) -> Array:
        return cells.take(self.indices, mode="wrap")  # they are in bounds, and this mode is the fastest

    def peek(self, cells: Array) -> Array:
        return self.read(cells)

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


Piece: TypeAlias = Strided | Cells
"""Part of an access. `target` indexes its elements in the tile, and `read` and `write` move them from and to
a flat array with one entry for each cell of the allocation: its memory, or anything that mirrors it."""


@dataclass(slots=True)
class Footprint:
    shape: tuple[int, ...]
    """Batch axes and tile axes. Blocks that touch the same cells may share an entry."""
    pieces: list[Piece]
    misplaced: Array | None = None
    """The lanes that left their own argument for another that is cut from the same buffer."""

    @property
    def is_whole(self) -> bool:
        """Whether one piece has every element."""
        return len(self.pieces) == 1 and self.pieces[0].target is ...

    def active(self) -> Array:
        """True in the lanes that touch memory."""
        lanes = np.zeros(self.shape, bool)
        for piece in self.pieces:
            lanes[piece.target] = True
        return lanes

    def lanes_of(self, target: Any, chosen: Any = True) -> Array:
        """True in the lanes of a piece's `target` that are `chosen`."""
        lanes = np.zeros(self.shape, bool)
        lanes[target] = chosen
        return lanes
