"""Marks at accesses to memory: where most undefined values arise, and where they come to matter."""

from __future__ import annotations

import numpy as np

from tilery.ir import TileViewType
from tilery.plugin import Access, Array, Context, Role
from tilery.tools.check.arenas import Arenas, home_of
from tilery.tools.check.flow import data_of
from tilery.tools.check.marks import (
    Marks,
    Origin,
    add_marks,
    by_default,
    joined,
    mark_of,
    marks_of,
    misuse,
    spoiling,
    where,
)


def check_written(context: Context, access: Access) -> None:
    op, spec, shape = context.op, context.launch.spec_of(context.op), access.shape
    stored = marks_of(context, spec.values_of(op, Role.STORED))
    marks = joined([*stored, by_default(context, spec, data_of(op, spec), shape)])
    if marks is not None and (marks := where(access.footprint.active(), marks)) is not None:
        misuse(context, marks, len(shape), how_written(access), access)


def how_written(access: Access) -> str:
    return "is stored to" if access.kind == "store" else "goes into an atomic on"


def mark_found(context: Context, access: Access, unwritten: Marks) -> None:
    """Give the op's results the marks of what it read."""
    op, marks = context.op, unwritten
    if not access.footprint.is_whole:
        padding = context.launch.spec_of(op).values_of(op, Role.PADDING)
        if not (access.padded or padding):
            marks = joined([marks, _left_out(context, access, ~access.footprint.active())])
        elif (filling := joined(marks_of(context, padding))) is not None:
            marks = joined([marks, where(~access.footprint.active(), filling)])
    mark_results(context, access, marks)


def mark_results(context: Context, access: Access, marks: Marks) -> None:
    shape = access.shape
    for result in context.op.results if marks is not None else ():
        add_marks(
            context,
            result,
            marks if result.shape == shape else spoiling(marks, len(shape), len(result.shape)),
        )


def _left_out(context: Context, access: Access, idle: Array) -> Marks:
    if not idle.any():
        return None
    if access.kind == "update":
        note = "it comes from a lane that this atomic masks off"
        hint = "replace the lanes that the atomic masks off, or that are out of bounds, with ct.where"
    elif any(isinstance(value.type, TileViewType) for value in context.op.inputs()):
        home = home_of(context, access, idle)
        note = f"it comes from this load, past the edge of {home.name if home else 'its array'}"
        hint = (
            "give the load a padding value, such as padding_mode=ct.PaddingMode.ZERO, or replace those lanes "
            "with ct.where; multiplying them by zero is not enough"
        )
    else:
        note = "it comes from a lane that this load leaves out"
        hint = "give the load a padding value, or replace the lanes that it masks off with ct.where"
    return mark_of(context, Origin(context.op.location, note, hint)) * idle


def unwritten_scratch(context: Context, access: Access, arenas: Arenas) -> Marks:
    """Note a store to a block's own memory, or return the marks of what a read found unwritten there."""
    unwritten = None
    for piece in access.footprint.pieces:
        if piece.allocation.slots:
            mirror, name = arenas.of(piece.allocation).mirror, piece.allocation.name
            entries, written = mirror.entries(piece, access.element), mirror.layer("written", bool)
            if access.kind == "store":
                entries.write(written, np.ones((), bool))
            elif not (found := entries.read(written).all(axis=-1)).all():
                origin = Origin(
                    context.op.location,
                    f"it is read here from {name}, before it is written",
                    "store to the memory first",
                )
                unwritten = joined(
                    [unwritten, mark_of(context, origin) * access.footprint.lanes_of(piece.target, ~found)]
                )
    return unwritten
