"""What both detectors of races between blocks share: the kinds of access and the report."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from tilery.plugin import Access, Array, Context, Op, first_lane
from tilery.tools.check.arenas import Arenas
from tilery.tools.check.survey import Site, is_atomic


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
    def __init__(self, sites: list[Site], arenas: Arenas, blocks: int) -> None:
        self.sites, self.arenas, self.blocks = sites, arenas, blocks
        self.site_of = {site.op: site.number for site in sites}
        self.site_bits = len(sites).bit_length()
        self._reported: set[tuple[Op, int]] = set()

    def access(self, context: Context, access: Access) -> None:
        raise NotImplementedError

    def is_new(self, context: Context, site: int) -> bool:
        """In a launch that goes on, two ops race again in block after block, and are reported once."""
        return (context.op, site) not in self._reported

    def report(self, context: Context, access: Access, block: int, lanes: Array, rival: Rival) -> None:
        """The first of `lanes`, in the block of that number, races with `rival`."""
        self._reported.add((context.op, rival.site))
        width, height, _ = context.launch.grid
        other = rival.block % width, rival.block // width % height, rival.block // (width * height)
        deed = "reads" if rival.touch in (Touch.READ, Touch.ATOMIC_READ) else "writes"
        element = access.element_of(first_lane(lanes, 0)[0])
        fault = context.fault(
            "data-race",
            f"{access.verb} {element} races with {_NOUNS[rival.touch]} by block {other}",
            context.block_numbers == block,
            notes=[(f"block {other} {deed} it here", self.sites[rival.site].op.location)],
            hint=self._hint(access, rival),
            at=element,
        )
        context.report(fault)

    def _hint(self, access: Access, rival: Rival) -> str:
        if any(site.scope == "tl_blk" for site in self.sites):
            return "an atomic whose scope is one block does not bind other blocks; give it device scope"
        if {Touch.of(access), rival.touch} & {Touch.ATOMIC_READ, Touch.ATOMIC_WRITE}:
            return "make both accesses atomic, or order them with a release and an acquire"
        if any(not site.plain for site in self.sites):
            return (
                "blocks are ordered only when one releases after its access and the other acquires that "
                "before its own, having waited for it; relaxed atomics order nothing"
            )
        return "give each block its own elements (mask the spare lanes), or combine them with an atomic"
