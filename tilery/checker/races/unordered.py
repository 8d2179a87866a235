"""Races in a kernel where nothing orders blocks, so that any two conflicting accesses are one."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from tilery.checker.lanes import cell_indices
from tilery.checker.races.arenas import Arena
from tilery.checker.races.detector import CONFLICTS, Detector, Rival, Touch
from tilery.plugin import Access, Array, Context, per_block
from tilery.runtime.footprint import Piece


class UnorderedDetector(Detector):
    """For each kind of access, a cell keeps the stamp of the latest, and one from another block if any.

    A stamp is the block's number plus one, and below that the site's. So one of the two is a rival for
    whichever block comes next, and whole batches are checked at once.
    """

    def access(self, context: Context, access: Access, blocks: Array) -> None:
        pieces = [
            (arena, p) for p in access.footprint.pieces if (arena := self.arena_of(p.segment)).contested
        ]
        if not pieces:
            return
        shape, rank = access.footprint.shape, len(access.place.shape)
        dtype = np.int32 if (math.prod(context.launch.grid) + 1) << self.site_bits < 1 << 31 else np.int64
        for numbers in _representatives(blocks, shape[: len(shape) - rank]):
            stamps = ((numbers + 1) << self.site_bits | self.site_of.get(context.op, 0)).astype(dtype)
            for arena, piece in pieces:
                own = np.broadcast_to(per_block(stamps, rank), shape)[piece.target][..., np.newaxis]
                entries = arena.entries(piece, access.place)
                if clash := self._record(arena, entries, Touch.of(access), own):
                    touch, rivals, lanes = clash
                    mine, theirs, entry = (
                        int(np.broadcast_to(each, lanes.shape)[lanes][0])
                        for each in (own, rivals, cell_indices(entries))
                    )
                    block, site = divmod(theirs, 1 << self.site_bits)
                    guilty = blocks == (mine >> self.site_bits) - 1
                    raise self.race(
                        context, access, guilty, piece.segment, entry, Rival(touch, block - 1, site)
                    )

    def _record(
        self, arena: Arena, entries: Piece, touch: Touch, stamps: Array
    ) -> tuple[Touch, Array, Array] | None:
        """Returns the kind and stamps of rivals, and the lanes that have one, if any does."""
        for kind in CONFLICTS[touch]:
            for name in (kind, "latest"), (kind, "other"):
                if name in arena.mirrors:
                    earlier = entries.read(arena.mirrors[name])
                    if earlier.any() and (lanes := self._differ(earlier, stamps)).any():
                        return kind, earlier, lanes
        latest = arena.mirror((touch, "latest"), stamps.dtype)
        before = None if touch is Touch.WRITE else entries.read(latest)
        entries.write(latest, stamps)
        after = entries.read(latest)
        overwritten = after != stamps
        if before is None:
            return (touch, after, overwritten) if overwritten.any() else None
        for others, lanes in (before, self._differ(before, after)), (stamps, overwritten):
            if lanes.any():
                other = arena.mirror((touch, "other"), stamps.dtype)
                other[cell_indices(entries)[lanes]] = np.broadcast_to(others, lanes.shape)[lanes]
        return None

    def _differ(self, earlier: Array, stamps: Array) -> Array:
        """Where there is an earlier stamp of another block."""
        return (earlier != 0) & ((earlier ^ stamps) >= 1 << self.site_bits)


def _representatives(blocks: Array, batch: tuple[int, ...]) -> Iterator[Array]:
    """Block numbers shaped like a footprint's batch. Where blocks share an entry, two stand for all."""
    padded = (1,) * (blocks.ndim - len(batch)) + batch
    shared = tuple(axis for axis, size in enumerate(padded) if size < blocks.shape[axis])
    yield blocks.min(axis=shared).reshape(batch)
    if shared:
        yield blocks.max(axis=shared).reshape(batch)
