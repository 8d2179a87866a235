"""Marks at loads, stores and atomics: where most undefined values arise, and where they come to matter."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery.checker.lanes import active_lanes, array_name, element_at, first_lane, lane_pointers
from tilery.checker.marks import (
    SHADOW,
    Marks,
    Origin,
    forbid,
    joined,
    mark_of,
    marks_of,
    misuse,
    set_marks,
    shape_of,
    where,
)
from tilery.checker.watcher import Watcher
from tilery.errors import KernelFault
from tilery.plugin import Access, Array, Context, Op, Run, Value

POINTER_OPERAND = {
    "load_ptr_tko": "source",
    "store_ptr_tko": "destination",
    "atomic_rmw_tko": "pointers",
    "atomic_cas_tko": "pointers",
}
VIEW_OPS = frozenset({
    "load_view_tko", "store_view_tko", "atomic_red_view_tko",
    "multimem_load_reduce_view_tko", "multimem_store_view_tko", "multimem_reduce_view_tko",
})  # fmt: skip


def accessing(op: Op, run: Run) -> Run:
    def present(*names: str) -> list[Value]:
        return [value for name in names if isinstance(value := op.operands.get(name), Value)]

    masks, written = present("mask"), present("value", "tile", "arg", "cmp", "val")
    fillers = present("paddingValue", "cmp")
    mask_position = list(op.operands).index("mask") if masks else None
    addresses = (
        [op.operand("view"), *op.variadic("index")]
        if op.name in VIEW_OPS
        else present(POINTER_OPERAND[op.name])
    )

    def checked(context: Context, *operands: Any) -> Any:
        for address in addresses:
            if mask_position is None:
                forbid(context, address, "decides an address")
            elif (marks := where(operands[mask_position], context.shadow(SHADOW, address))) is not None:
                raise misuse(context, marks, len(shape_of(address)), "decides an address")
        for mask in masks:
            forbid(context, mask, "decides a mask")
        with Watcher.of(context).recording() as seen:
            value = run(context, *operands)
        [(access, _, unwritten)] = seen
        if (fault := stored_undefined(context, access, joined(marks_of(context, written)))) is not None:
            raise fault
        if len(op.results) > 1:
            if access.footprint.is_whole:
                filled = None
            elif access.padded or fillers:
                marks = joined(marks_of(context, fillers))
                filled = None if marks is None else where(~active_lanes(access), marks)
            else:
                filled = unfilled(context, access)
            set_marks(context, op.results[0], joined([filled, unwritten]))
        return value

    return checked


def stored_undefined(context: Context, access: Access, marks: Marks) -> KernelFault | None:
    if marks is None or (marks := where(active_lanes(access), marks)) is None:
        return None
    rank = len(access.place.shape)
    verb = "is stored to" if access.kind == "store" else "goes into an atomic on"
    return misuse(context, marks, rank, f"{verb} {element_at(access, first_lane(marks != 0, rank)[0])}")


def unfilled(context: Context, access: Access) -> Marks:
    """The marks of the lanes that an access without padding left out."""
    idle: Array = ~active_lanes(access)
    if not idle.any():
        return None
    if access.kind == "update":
        note = "it comes from a lane that this atomic masks off"
        hint = "replace the lanes that the atomic masks off, or that are out of bounds, with ct.where"
    elif context.op.name in VIEW_OPS:
        pointer = np.broadcast_to(lane_pointers(access.place), idle.shape).flat[idle.argmax()]
        note = f"it comes from this load, past the edge of {array_name(context, int(pointer))}"
        hint = (
            "give the load a padding value, such as padding_mode=ct.PaddingMode.ZERO, or replace those lanes "
            "with ct.where; multiplying them by zero is not enough"
        )
    else:
        note = "it comes from a lane that this load leaves out"
        hint = "give the load a padding value, or replace the lanes that it masks off with a select"
    return mark_of(context, Origin(context.op.location, "undefined-value", note, hint)) * idle
