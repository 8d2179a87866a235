"""Where in its arrays an access went, as boxes.

Until `for_each_block`, a box's BLOCK is its entry in the footprint's batch, which blocks may share.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tilery.plugin import Access, Allocation, Array, Box, Context, Piece
from tilery.tools.record.boxes import BLOCK, corners, joined, runs, table


class Placed(NamedTuple):
    allocation: Allocation
    touched: Array
    overhanging: Array | None
    """The tiles that have inactive lanes: whole if they are boxes, and otherwise their active lanes."""


def shape_of(array: Array) -> tuple[int, ...]:
    return array.shape or (1,)


def placed(context: Context, access: Access) -> Iterator[Placed]:
    if isinstance(access.place, Box) and (tiles := _tiles(context, access, access.place)):
        yield tiles
        return
    footprint = access.footprint
    is_cut: Any = None
    if not footprint.is_whole:
        is_cut = ~footprint.active().reshape(math.prod(access.batch), -1).all(axis=1)
    for piece in footprint.pieces:
        if not piece.allocation.slots:
            touched = _lanes(access, piece)
            yield Placed(
                piece.allocation, touched, None if is_cut is None else touched[:, is_cut[touched[BLOCK]]]
            )


def for_each_block(boxes: Array, context: Context, access: Access, most: int) -> Array:
    """With the numbers of the blocks, and a copy for each block that shares a box. It stops past `most`."""
    entries = np.broadcast_to(_entries(access), context.batch).ravel()
    sharers = context.block_numbers.ravel()[np.argsort(entries, kind="stable")]
    sharers = sharers.reshape(math.prod(access.batch), -1)
    boxes = boxes[:, : most // sharers.shape[1] + 1]
    copies = boxes.repeat(sharers.shape[1], axis=1)
    copies[BLOCK] = sharers[boxes[BLOCK]].ravel()
    return copies


def _entries(access: Access) -> Array:
    return np.arange(math.prod(access.batch)).reshape(access.batch)


def _tiles(context: Context, access: Access, box: Box) -> Placed | None:
    """The quick way, for a tile whose axes are the array's own."""
    home = context.launch.allocation_at(box.base.item(0))
    if home is None or home.slots or box.element.bits != 8 * home.array.itemsize:
        return None
    if any(piece.allocation is not home for piece in access.footprint.pieces):
        return None
    shape, strides = shape_of(home.array), _strides(home.array)
    offset = (box.base - home.pointer) // home.array.itemsize
    tile_axes: dict[int, tuple[Any, ...]] = {}
    for size, start, extent, stride in zip(box.shape, box.starts, box.extents, box.strides):
        alike = [
            axis for axis in range(len(shape)) if axis not in tile_axes and strides[axis] == stride.item(0)
        ]
        if not alike or not stride.item(0) or stride.size > 1:
            return None
        tile_axes[min(alike, key=lambda axis: abs(shape[axis] - extent.item(0)))] = size, start, extent
    origin, is_element = _unravel(offset, home.array)
    tiles, parts = [], []
    for axis, at in enumerate(origin):
        size, start, extent = tile_axes.get(
            axis, (1, 0, 1) if strides[axis] else (shape[axis], 0, shape[axis])
        )
        tiles.append((at + start, at + start + size))
        parts.append((at + np.maximum(start, 0), at + np.minimum(start + size, extent)))
    entries = _entries(access)
    touched = table(entries, *zip(*parts))
    starts, ends = corners(touched)
    if touched.shape[1] != entries.size or not is_element.all() or (ends.max(axis=1) > shape).any():
        return None
    if access.footprint.is_whole:
        return Placed(home, touched, None)
    whole = table(entries, *zip(*tiles))
    return Placed(home, touched[:, (starts < ends).all(axis=0)], whole[:, (whole != touched).any(axis=0)])


def _lanes(access: Access, piece: Piece) -> Array:
    """The general way: runs of lanes that are neighbours in the array."""
    array, bits = piece.allocation.array, access.element.bits
    entries = _entries(access).reshape(access.batch + (1,) * len(access.shape))
    entries = np.broadcast_to(entries, access.footprint.shape)[piece.target]
    cells, entries = np.broadcast_to(piece.cell_indices(), entries.shape).ravel(), entries.ravel()
    if bits != (own := 8 * array.itemsize):  # then an element counts if its first bit is touched
        positions = cells[:, np.newaxis] * bits + piece.allocation.first_bit(access.element)
        positions = positions + np.arange(0, bits, own)
        begins = positions % own == 0
        cells, entries = positions[begins] // own, entries[np.nonzero(begins)[0]]
    shape, strides = shape_of(array), _strides(array)
    index, is_element = _unravel(cells, array)
    if not is_element.all():
        cells, entries, *index = (each[is_element] for each in (cells, entries, *index))
    if not len(cells):
        return table(entries, index, index)
    inner = min(range(len(shape)), key=lambda axis: (shape[axis] == 1, not strides[axis], strides[axis]))
    breaks = (np.diff(cells) != (strides[inner] or 1)) | (index[inner][1:] == 0) | (np.diff(entries) != 0)
    firsts, lasts = runs(breaks)
    ends = [at[lasts] + (1 if stride else extent) for at, stride, extent in zip(index, strides, shape)]
    return joined(table(entries[firsts], [at[firsts] for at in index], ends))


def _strides(array: Array) -> list[int]:
    return [stride // array.itemsize for stride in array.strides] or [1]


def _unravel(cells: Array, array: Array) -> tuple[list[Array], Array]:
    """Their indices, and which are elements at all: a strided array has gaps."""
    shape, strides = shape_of(array), _strides(array)
    index, is_element = [np.zeros_like(cells)] * len(shape), cells >= 0
    for axis in sorted(range(len(shape)), key=lambda axis: -strides[axis]):
        if strides[axis] and shape[axis] > 1:
            index[axis] = np.minimum(cells // strides[axis], shape[axis] - 1)
            cells = cells - index[axis] * strides[axis]
    return index, is_element & (cells == 0)
