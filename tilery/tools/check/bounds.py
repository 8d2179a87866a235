"""Accesses that the runtime lets pass, but that are outside their own argument."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery.plugin import Access, Allocation, Array, Context, Piece, first_lane, in_tile, numerics, whole_of
from tilery.tools.check.arenas import Arena, Arenas, home_of

_HINT = "mask the lanes that overhang, and check the strides that the address is computed with"


def check_bounds(context: Context, access: Access, arenas: Arenas) -> None:
    footprint, meant = access.footprint, arenas.reached.get(context.op)
    if footprint.misplaced is not None and (home := home_of(context, access, footprint.misplaced)):
        # A bare address may have been meant for any of the arrays that overlap there.
        if meant or any(arenas.of(piece.allocation) is not arenas.of(home) for piece in footprint.pieces):
            _report(context, access, footprint.misplaced, f"{home.name} strays into ")
        meant = None
    for piece in footprint.pieces:
        allocation = piece.allocation
        if meant and allocation not in meant:
            _report(context, access, footprint.lanes_of(piece.target), f"{meant[0].name} strays into ")
        elif _has_gaps(allocation):
            arena = arenas.of(allocation)
            inside = _among(arena, allocation if meant else None, piece, access)
            if not inside.all():
                lanes = footprint.lanes_of(piece.target, ~inside)
                _report(context, access, lanes, "", ", in a gap between its elements")


def _has_gaps(allocation: Allocation) -> bool:
    array = allocation.array
    return not array.flags.c_contiguous and numerics.compact(array).nbytes != len(allocation.bytes)


def _among(arena: Arena, owner: Allocation | None, piece: Piece, access: Access) -> Any:
    """Which lanes touch only elements of `owner`, or without one of any array in the arena."""
    mirror = arena.mirror
    if ("elements", owner) not in mirror.layers:
        for each in [owner] if owner else arena.allocations:
            if each.array.size:
                mirror.entries(whole_of(each)).write(
                    mirror.layer(("elements", owner), bool), np.ones((), bool)
                )
    return mirror.entries(piece, access.element).read(mirror.layers["elements", owner]).all(axis=-1)


def _report(context: Context, access: Access, lanes: Array, before: str, after: str = "") -> None:
    rank = len(access.shape)
    lane, block = first_lane(lanes, rank)
    element = access.element_of(lane)
    message = f"{access.verb} {before}{element}{after}{in_tile(lane, rank)}"
    context.report(context.fault("out-of-bounds", message, block, hint=_HINT, at=element))
