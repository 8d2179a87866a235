"""Finding and naming the blocks, lanes and array elements that a report is about."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import numpy as np

from tilery.plugin import Access, Array, Box, Context, Place, per_block
from tilery.runtime.footprint import Piece, Window, cell_dtype
from tilery.runtime.memory import WINDOW_BITS, Memory, Segment

if TYPE_CHECKING:
    from tilery.runtime.state import LaunchState

VERBS = {"load": "load from", "store": "store to", "update": "atomic on"}


def memory_of(context: Context) -> Memory:
    return cast("LaunchState", context.launch).memory


def block_numbers(context: Context) -> Array:
    """Each block's place in the grid, counted with x fastest, shaped like the batch."""
    (x, y, z), (width, height, _) = context.block_ids, context.launch.grid
    return (z.astype(np.int64) * height + y) * width + x


def block_id(context: Context, number: int) -> tuple[int, int, int]:
    width, height, _ = context.launch.grid
    return number % width, number // width % height, number // (width * height)


def first_lane(lanes: Array, rank: int) -> tuple[tuple[int, ...], Array]:
    """The index of the first true lane, and the blocks that have one, for `Context.fault`."""
    lane = tuple(map(int, np.unravel_index(lanes.argmax(), lanes.shape)))
    return lane, np.asarray(lanes.any(axis=tuple(range(-rank, 0))))


def in_tile(lane: tuple[int, ...], rank: int) -> str:
    """The end of a message, which says where in its tile a lane is."""
    return f" (at {list(lane[-rank:])} in the tile)" if rank else ""


def active_lanes(access: Access) -> Array:
    lanes = np.zeros(access.footprint.shape, bool)
    for piece in access.footprint.pieces:
        lanes[piece.target] = True
    return lanes


def cell_indices(piece: Piece) -> Array:
    """The cell of each of a piece's elements."""
    if not isinstance(piece, Window):
        return piece.indices
    rank = len(piece.shape)
    indices = per_block(np.atleast_1d(piece.first), rank)
    for axis, (size, stride) in enumerate(zip(piece.shape, piece.strides)):
        indices = indices + per_block(np.arange(size) * stride, rank - axis - 1)
    return indices


def first_cell_bit(segment: Segment, place: Place) -> int:
    """How many bits into a segment its cell 0 lies, for the elements of `place`."""
    return 8 * (segment.cells(cell_dtype(place.element))[1] - segment.pointer)


def lane_pointers(place: Place) -> Array:
    """The pointer that each lane starts from, which tells the array that it is meant for."""
    return per_block(place.base, len(place.shape)) if isinstance(place, Box) else place.pointers


def array_name(context: Context, pointer: int) -> str:
    segment = memory_of(context).segments.get(pointer >> WINDOW_BITS)
    return segment.name if segment else "its array"


def element_name(segment: Segment, place: Place, cell: int) -> str:
    """Such as "argument 'x' at index [2, 5]"."""
    array, bits = segment.array, place.element.bits
    if bits == 8 * array.itemsize and not segment.slots:
        index, rest = [0] * array.ndim, cell * array.itemsize
        for axis in sorted(range(array.ndim), key=lambda axis: -array.strides[axis]):
            if array.strides[axis] > 0:
                index[axis] = min(rest // array.strides[axis], array.shape[axis] - 1)
                rest -= index[axis] * array.strides[axis]
        if not rest:
            return f"{segment.name} at index {index}"
    if segment.slots:
        cell %= segment.slots[0] * 8 // bits
    return f"{segment.name} at offset {cell}"


def element_at(access: Access, lane: tuple[int, ...]) -> str:
    """The name of what an active lane touches. `lane` may have batch axes that the footprint shares."""
    shape = access.footprint.shape
    lane = tuple(at if size > 1 else 0 for at, size in zip(((0,) * len(shape) + lane)[-len(shape) :], shape))
    for piece in access.footprint.pieces:
        cells = np.full(shape, -1)
        cells[piece.target] = cell_indices(piece)
        if cells[lane] >= 0:
            return element_name(piece.segment, access.place, int(cells[lane]))
    raise AssertionError("the lane is not active")
