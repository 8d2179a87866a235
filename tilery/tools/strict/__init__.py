"""Strict mode's view of the whole program. The stand-in device tells it what the host and its libraries do.

This plugin tells it what launches do. It runs beside checked mode, whose marks carry on what they read.
"""

from __future__ import annotations

import numpy as np

from tilery.plugin import (
    Access,
    Allocation,
    Context,
    Launch,
    Needs,
    Piece,
    first_lane,
    hookimpl,
    in_tile,
    is_timed,
)
from tilery.tools.check.accesses import mark_results
from tilery.tools.check.marks import Origin, joined, mark_of
from tilery.tools.strict import unwritten
from tilery.tools.strict.buffers import Buffer, buffers
from tilery.tools.strict.streams import Touch, current_work

_WRITTEN = np.zeros((), unwritten.NUMBER)


class Strict:
    name = "tilery.strict"

    @hookimpl
    def tilery_needs(self) -> Needs:
        return Needs.ACCESSES | Needs.ORDER

    @hookimpl
    def tilery_observe(self, launch: Launch) -> _Observer:
        return _Observer()


class _Observer:
    def __init__(self) -> None:
        self._is_timed = is_timed.get()
        self._work = None if self._is_timed else current_work.get()
        self._buffers: dict[Allocation, Buffer] = {}

    def access(self, context: Context, access: Access) -> None:
        is_atomic = access.order != "weak"
        touch: Touch = "updates" if is_atomic else "reads" if access.kind == "load" else "writes"
        for piece in (piece for piece in access.footprint.pieces if piece.allocation.argument is not None):
            if (buffer := self._buffers.get(piece.allocation)) is None:
                keeper, start, end, _ = piece.allocation.owner
                buffer = self._buffers[piece.allocation] = buffers.of(keeper, start, end - start)
                unwritten.has_unwritten(buffer)  # once is enough: it looks at the whole buffer
            if self._work is not None:
                self._work.add_piece(buffer, touch, piece, access.element)
            if buffer.unwritten and access.kind != "store" and not self._is_timed:
                self._read(context, access, piece, buffer)
            if buffer.unwritten and access.kind != "load":
                unwritten.write(buffer, piece, _WRITTEN, access.element)

    def _read(self, context: Context, access: Access, piece: Piece, buffer: Buffer) -> None:
        if not (numbers := unwritten.read(buffer, piece, access.element)).any():
            return
        marks, name = [], piece.allocation.name
        for number in np.unique(numbers[numbers != 0]).tolist():
            lanes = access.footprint.lanes_of(piece.target, numbers == number)
            allocation = "its memory is allocated here", unwritten.line_of(number)
            if access.kind == "update" and not access.overwrites:
                lane, block = first_lane(lanes, len(access.shape))
                element = access.element_of(lane)
                message = f"atomic on {element}, which nothing wrote{in_tile(lane, len(access.shape))}"
                context.report(
                    context.fault(
                        "undefined-value", message, block, notes=[allocation], hint=unwritten.HINT, at=element
                    )
                )
                continue
            note = f"it is read here from an element of {name} that nothing wrote"
            marks.append(
                mark_of(context, Origin(context.op.location, note, unwritten.HINT, before=(allocation,)))
                * lanes
            )
        mark_results(context, access, joined(marks))
