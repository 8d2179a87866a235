"""Memory from `alloca`, which is undefined until it is written."""

from __future__ import annotations

import numpy as np

from tilery.checker.lanes import cell_indices
from tilery.checker.marks import Marks, Origin, mark_of
from tilery.plugin import Access, Array, Context
from tilery.runtime.memory import WINDOW_BITS, Segment

_NIBBLE = 4


class Scratch:
    def __init__(self) -> None:
        self._written: dict[int, tuple[Segment, Array]] = {}
        """By window, which the runtime hands out again, so that what has been released is forgotten."""

    def access(self, context: Context, access: Access) -> Marks:
        """Note a store, or return the marks of what a read found unwritten."""
        unwritten = None
        for piece in access.footprint.pieces:
            if not piece.segment.slots:
                continue
            width = access.place.element.bits // _NIBBLE
            nibbles = cell_indices(piece)[..., np.newaxis] * width + np.arange(width)
            written = self._nibbles(piece.segment)
            if access.kind == "store":
                written[nibbles] = True
            elif not (found := written[nibbles].all(axis=-1)).all():
                unwritten = np.zeros(access.footprint.shape, bool) if unwritten is None else unwritten
                unwritten[piece.target] = ~found
        if unwritten is None:
            return None
        note, hint = "it is read here from an alloca, before it is written", "store to the memory first"
        return mark_of(context, Origin(context.op.location, "undefined-value", note, hint)) * unwritten

    def _nibbles(self, segment: Segment) -> Array:
        known = self._written.get(segment.pointer >> WINDOW_BITS)
        if known is None or known[0] is not segment:
            known = self._written[segment.pointer >> WINDOW_BITS] = (
                segment,
                np.zeros(2 * len(segment.bytes), bool),
            )
        return known[1]
