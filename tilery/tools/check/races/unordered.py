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
                entries = mirror.entries(piece, access.element)
                for clash in self._record(mirror, entries, Touch.of(access), own):
                    self._report_each_site(context, access, piece, own, *clash)

    def _report_each_site(
        self,
        context: Context,
        access: Access,
        piece: Piece,
        own: Array,
        touch: Touch,
        rivals: Array,
        lanes: Array,
    ) -> None:
        sites = rivals & (1 << self.site_bits) - 1
        while lanes.any():
            mine, theirs = (
                int(np.broadcast_to(each, lanes.shape).flat[lanes.argmax()]) for each in (own, rivals)
            )
            block, site = divmod(theirs, 1 << self.site_bits)
            if self.is_new(context, site):
                racing = access.footprint.lanes_of(piece.target, lanes.any(axis=-1))
                self.report(
                    context, access, (mine >> self.site_bits) - 1, racing, Rival(touch, block - 1, site)
                )
            lanes = lanes & (sites != site)

    def _record(
        self, mirror: Mirror, entries: Piece, touch: Touch, stamps: Array
    ) -> list[tuple[Touch, Array, Array]]:
        """Returns the clashes, each as the kind and stamps of rivals, and the lanes that have one."""
        clashes = []
        for kind in CONFLICTS[touch]:
            for name in (kind, "latest"), (kind, "other"):
                if name in mirror.layers:
                    earlier = entries.read(mirror.layers[name])
                    if earlier.any() and (lanes := self._differ(earlier, stamps)).any():
                        clashes.append((kind, earlier, lanes))
        latest = mirror.layer((touch, "latest"), stamps.dtype)
        # A write that clashes with nothing has no other block's to keep.
        before = entries.read(latest) if clashes or touch is not Touch.WRITE else None
        entries.write(latest, stamps)
        after = entries.read(latest)
        overwritten = after != stamps
        kept = [] if before is None else [(before, self._differ(before, after))]
        if overwritten.any():
            kept.append((stamps, overwritten))
            if touch is Touch.WRITE:
                clashes.append((touch, after, overwritten))
        for others, lanes in kept:
            if lanes.any():
                other = mirror.layer((touch, "other"), stamps.dtype)
                other[entries.cell_indices()[lanes]] = np.broadcast_to(others, lanes.shape)[lanes]
        return clashes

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
