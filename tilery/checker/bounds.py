"""Accesses that the runtime lets pass, but that are outside their view or their own argument."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tilery.checker.lanes import (
    VERBS,
    array_name,
    cell_indices,
    element_at,
    first_cell_bit,
    first_lane,
    in_tile,
    lane_pointers,
)
from tilery.errors import KernelFault
from tilery.ops.memory.views import Tiling
from tilery.plugin import Access, Array, Context, Op, Run, numerics, per_block
from tilery.runtime.footprint import Nibbles, Piece
from tilery.runtime.memory import WINDOW_BITS, Memory, Segment

_OUTSIDE_HINT = (
    "a padding value covers only a tile that overhangs; check the grid, or skip this tile with an `if`"
)
_PROMISE_HINT = "promise `inbounds` (check_bounds=False) only for tiles that fit"
_STRAY_HINT = "mask the lanes that overhang, and check the strides that the address is computed with"


def within_view(op: Op, run: Run) -> Run:
    """Refuse a tile that is wholly outside its view, or that overhangs against an `inbounds` promise."""
    tiling = Tiling(op)
    view, names = tiling.type, list(op.operands)
    view_position, index_position = names.index("view"), names.index("index")
    promised = op.attributes.get("inbounds") or (False,) * len(view.tile_shape)

    def checked(context: Context, *operands: Any) -> Any:
        tensor, indices = operands[view_position], operands[index_position]
        outside: Any
        overhangs: Any
        for axis, (index, size, step) in enumerate(zip(indices, view.tile_shape, tiling.steps)):
            extent = tensor.extents[view.dim_map[axis]]
            if axis == view.sparse_dim:
                index = numerics.interpret(index, signed=True)
                beyond = (index < 0) | (index >= per_block(extent, 1))
                outside, overhangs = beyond.all(axis=-1), beyond.any(axis=-1)
                index = np.where(beyond, index, np.iinfo(index.dtype).min).max(axis=-1)
            else:
                # Only a gather/scatter view can start below 0. An index, unlike a start, cannot overflow.
                at = numerics.interpret(index, signed=view.sparse_dim is not None).astype(np.int64)
                least = 0 if view.sparse_dim is None else 1 - size
                outside = (at < least) | (at >= -(-extent // step))
                overhangs = promised[axis] and (at < 0) | (at * step + size > extent)
            if outside.any():
                raise fault(context, tensor, index, axis, outside, "lies wholly outside", _OUTSIDE_HINT)
            if promised[axis] and overhangs.any():
                problem = "is promised in bounds, but overhangs"
                raise fault(context, tensor, index, axis, overhangs, problem, _PROMISE_HINT)
        return run(context, *operands)

    def fault(
        context: Context, tensor: Any, index: Array, axis: int, blocks: Array, problem: str, hint: str
    ) -> KernelFault:
        blocks = np.broadcast_to(blocks, context.batch)
        base, extent, at = (
            int(np.broadcast_to(scalars, blocks.shape)[blocks][0])
            for scalars in (tensor.base, tensor.extents[view.dim_map[axis]], index)
        )
        return context.fault(
            "out-of-bounds",
            f"the tile of shape {list(view.tile_shape)} with index {at} along axis {axis} {problem} "
            f"{array_name(context, base)}, whose view has {extent} elements along it",
            blocks,
            hint=hint,
        )

    return checked


class Strays:
    """Finds lanes that land in another argument of the same buffer, or in the gaps of a strided one."""

    def __init__(self, memory: Memory, follows_addresses: bool) -> None:
        self._memory, self._follows_addresses = memory, follows_addresses
        self._known: dict[Segment, tuple[bool, Array | None]] = {}

    def check(self, context: Context, access: Access) -> None:
        for piece in access.footprint.pieces:
            segment = piece.segment
            if segment.slots:
                continue
            if segment not in self._known:
                self._known[segment] = bool(self._memory.relatives(segment)), self._elements(segment)
            has_relatives, elements = self._known[segment]
            if has_relatives:
                self._check_home(context, access, piece)
            if elements is not None:
                self._check_gaps(context, access, piece, elements)

    def _elements(self, segment: Segment) -> Array | None:
        """Which cells of its span are the array's own, if not all are."""
        array = segment.array
        if array.flags.c_contiguous or numerics.compact(array).nbytes == len(segment.bytes):
            return None
        # A bare address may have been meant for any of the arrays that span it.
        if self._follows_addresses and any(
            np.may_share_memory(segment.bytes, other.bytes) for other in self._memory.relatives(segment)
        ):
            return None
        elements = np.zeros(len(segment.bytes) // array.itemsize, bool)
        as_strided(elements, array.shape, [stride // array.itemsize for stride in array.strides])[...] = True
        return elements

    def _check_home(self, context: Context, access: Access, piece: Piece) -> None:
        pointers = lane_pointers(access.place)
        foreign = numerics.compact(pointers) >> WINDOW_BITS != piece.segment.pointer >> WINDOW_BITS
        if foreign.any():
            lanes = _lanes(access, piece, np.broadcast_to(foreign, access.footprint.shape)[piece.target])
            if lanes.any():
                home = array_name(context, int(np.broadcast_to(pointers, lanes.shape)[lanes][0]))
                raise _fault(context, access, lanes, f"{home} strays into {{}}")

    def _check_gaps(self, context: Context, access: Access, piece: Piece, elements: Array) -> None:
        bits, own_bits = access.place.element.bits, 8 * piece.segment.array.itemsize
        if bits == own_bits and not isinstance(piece, Nibbles):
            inside = piece.read(elements)
        else:
            starts = cell_indices(piece) * bits + first_cell_bit(piece.segment, access.place)
            inside = elements[starts // own_bits] & elements[(starts + bits - 1) // own_bits]
        if not inside.all():
            raise _fault(context, access, _lanes(access, piece, ~inside), "{}, in a gap between its elements")


def _lanes(access: Access, piece: Piece, chosen: Array) -> Array:
    lanes = np.zeros(access.footprint.shape, bool)
    lanes[piece.target] = chosen
    return lanes


def _fault(context: Context, access: Access, lanes: Array, problem: str) -> KernelFault:
    """`problem` has `{}` for the element that the first of the lanes touches."""
    rank = len(access.place.shape)
    lane, block = first_lane(lanes, rank)
    message = f"{VERBS[access.kind]} {problem.replace('{}', element_at(access, lane))}{in_tile(lane, rank)}"
    return context.fault("out-of-bounds", message, block, hint=_STRAY_HINT)
