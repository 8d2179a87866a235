"""Races in a kernel where nothing orders blocks, so that any two conflicting accesses are one."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tilery.plugin import Access, Array, Context, Mirror, Piece, per_block
from tilery.tools.check.races.detector import CONFLICTS, Detector, Rival, Touch


class UnorderedDetector(Detector):
    """For each kind of access, a cell keeps the stamp of the latest, and one from another block if any.

    A stamp is the block's number plus one, and below that the site's. So one of the two is a rival for
    whichever block comes next, and whole batches are checked at once.
    """

    def access(self, context: Context, access: Access) -> None:
        footprint, rank = access.footprint, len(access.shape)
        pieces = [(a.mirror, p) for p in footprint.pieces if (a := self.arenas.of(p.allocation)).contested]
        dtype = np.int32 if (self.blocks + 1) << self.site_bits < 1 << 31 else np.int64
        for numbers in representatives(context, access) if pieces else ():
            stamps = ((numbers + 1) << self.site_bits | self.site_of.get(context.op, 0)).astype(dtype)
            stamps = np.broadcast_to(per_block(stamps, rank), footprint.shape)
            for mirror, piece in pieces:
                own = stamps[piece.target][..., np.newaxis]
                if clash := self._record(
                    mirror, mirror.entries(piece, access.element), Touch.of(access), own
                ):
                    touch, rivals, lanes = clash
                    mine, theirs = (
                        int(np.broadcast_to(each, lanes.shape)[lanes][0]) for each in (own, rivals)
                    )
                    block, site = divmod(theirs, 1 << self.site_bits)
                    lanes = footprint.lanes_of(piece.target, lanes.any(axis=-1))
                    rival = Rival(touch, block - 1, site)
                    return self.report(context, access, (mine >> self.site_bits) - 1, lanes, rival)
        return None

    def _record(
        self, mirror: Mirror, entries: Piece, touch: Touch, stamps: Array
    ) -> tuple[Touch, Array, Array] | None:
        """Returns the kind and stamps of rivals, and the lanes that have one, if any does."""
        for kind in CONFLICTS[touch]:
            for name in (kind, "latest"), (kind, "other"):
                if name in mirror.layers:
                    earlier = entries.read(mirror.layers[name])
                    if earlier.any() and (lanes := self._differ(earlier, stamps)).any():
                        return kind, earlier, lanes
        latest = mirror.layer((touch, "latest"), stamps.dtype)
        before = None if touch is Touch.WRITE else entries.read(latest)
        entries.write(latest, stamps)
        after = entries.read(latest)
        overwritten = after != stamps
        if before is None:
            return (touch, after, overwritten) if overwritten.any() else None
        for others, lanes in (before, self._differ(before, after)), (stamps, overwritten):
            if lanes.any():
                other = mirror.layer((touch, "other"), stamps.dtype)
                other[entries.cell_indices()[lanes]] = np.broadcast_to(others, lanes.shape)[lanes]
        return None

    def _differ(self, earlier: Array, stamps: Array) -> Array:
        """Where there is an earlier stamp of another block."""
        return (earlier != 0) & ((earlier ^ stamps) >= 1 << self.site_bits)


def representatives(context: Context, access: Access) -> Iterator[Array]:
    """Block numbers shaped like a footprint's batch. Where blocks share an entry, two stand for all."""
    blocks, batch = context.block_numbers, access.batch
    padded = (1,) * (blocks.ndim - len(batch)) + batch
    shared = tuple(axis for axis, size in enumerate(padded) if size < blocks.shape[axis])
    yield blocks.min(axis=shared).reshape(batch)
    if shared:
        yield blocks.max(axis=shared).reshape(batch)
