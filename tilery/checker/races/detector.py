"""What both race detectors share: the kinds of access, the arenas and the report."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from tilery.checker.lanes import VERBS, block_id, element_name
from tilery.checker.races.arenas import Arena
from tilery.checker.races.survey import Survey, is_atomic
from tilery.errors import KernelFault
from tilery.plugin import Access, Array, Context
from tilery.runtime.memory import WINDOW_BITS, Segment


class Touch(enum.IntEnum):
    WRITE = 0
    READ = 1
    ATOMIC_WRITE = 2
    ATOMIC_READ = 3

    @staticmethod
    def of(access: Access) -> Touch:
        return Touch((access.kind == "load") + 2 * is_atomic(access.order, access.scope))


CONFLICTS = {
    Touch.WRITE: tuple(Touch),
    Touch.READ: (Touch.WRITE, Touch.ATOMIC_WRITE),
    Touch.ATOMIC_WRITE: (Touch.WRITE, Touch.READ),
    Touch.ATOMIC_READ: (Touch.WRITE,),
}

_NOUNS = {
    Touch.WRITE: "a write",
    Touch.READ: "a read",
    Touch.ATOMIC_WRITE: "an atomic write",
    Touch.ATOMIC_READ: "an atomic read",
}


@dataclass(frozen=True, slots=True)
class Rival:
    """The earlier of two accesses that race."""

    touch: Touch
    block: int
    site: int


class Detector:
    def __init__(self, kernel: Survey, arenas: list[Arena]) -> None:
        self.sites = kernel.sites
        self.site_of = {site.op: number for number, site in enumerate(kernel.sites)}
        self.site_bits = len(kernel.sites).bit_length()
        self._arenas = {s.pointer >> WINDOW_BITS: arena for arena in arenas for s in arena.segments}

    def access(self, context: Context, access: Access, blocks: Array) -> None:
        """Raise if an access races. `blocks` are the numbers of the context's blocks."""
        raise NotImplementedError

    def arena_of(self, segment: Segment) -> Arena:
        window = segment.pointer >> WINDOW_BITS
        if segment.slots and (window not in self._arenas or self._arenas[window].segments != [segment]):
            self._arenas[window] = Arena([segment])
        return self._arenas[window]

    def race(
        self, context: Context, access: Access, block: Array, segment: Segment, entry: int, rival: Rival
    ) -> KernelFault:
        """`block` is true for the block whose access touches `entry` of the segment's arena."""
        cell = self.arena_of(segment).cell_of(entry, segment, access.place)
        op, other = self.sites[rival.site].op, block_id(context, rival.block)
        deed = "reads" if rival.touch in (Touch.READ, Touch.ATOMIC_READ) else "writes"
        return context.fault(
            "data-race",
            f"{VERBS[access.kind]} {element_name(segment, access.place, cell)} "
            f"races with {_NOUNS[rival.touch]} by block {other}",
            block,
            notes=[(f"block {other} {deed} it here", op.location)],
            hint=self._hint(access, rival),
        )

    def _hint(self, access: Access, rival: Rival) -> str:
        attributes = [site.op.attributes for site in self.sites]
        if any(each.get("memory_scope") == "tl_blk" for each in attributes):
            return "an atomic whose scope is one block does not bind other blocks; give it device scope"
        if {Touch.of(access), rival.touch} & {Touch.ATOMIC_READ, Touch.ATOMIC_WRITE}:
            return "make both accesses atomic, or order them with a release and an acquire"
        if any(not site.plain for site in self.sites):
            return (
                "blocks are ordered only when one releases after its access and the other acquires that "
                "before its own, having waited for it; relaxed atomics order nothing"
            )
        return "give each block its own elements (mask the spare lanes), or combine them with an atomic"
