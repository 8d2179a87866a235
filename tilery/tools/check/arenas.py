"""Arenas: stretches of host memory, each the union of arguments that overlap."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from tilery.plugin import Access, Allocation, Array, Box, Context, Launch, Mirror, overlapping, per_block
from tilery.tools.check.survey import Site, needs_tokens


class Arena:
    def __init__(self, allocations: list[Allocation], sites: list[Site]) -> None:
        self.allocations, self.sites = allocations, sites
        """The sites are those that may touch it."""
        self.contested = any(site.writes for site in sites) and any(site.plain for site in sites)
        """Whether the accesses of two blocks can conflict in it."""
        self.needs_tokens = needs_tokens(sites)
        """Whether those of one block can."""

    @cached_property
    def mirror(self) -> Mirror:
        within = self.allocations
        return Mirror(within[0].address, max(each.end for each in within), within)


class Arenas:
    def __init__(self, launch: Launch, sites: list[Site]) -> None:
        self.reached = {site.op: launch.reached_by(site.op) if site.is_declared else None for site in sites}
        self.anywhere = [site for site in sites if self.reached[site.op] is None]
        self.all: list[Arena] = []
        for group in overlapping(launch.allocations):
            members = set(group)
            own = [site for site in sites if not members.isdisjoint(self.reached[site.op] or ())]
            self.all.append(Arena(group, own + self.anywhere))
        self._by_pointer = {each.pointer: arena for arena in self.all for each in arena.allocations}

    def of(self, allocation: Allocation) -> Arena:
        """Scratch memory comes and goes, and what takes its pointer next takes the place of its arena."""
        arena = self._by_pointer.get(
            key := allocation.pointer & ~0xFFF if allocation.slots else allocation.pointer
        )
        if arena is None or (allocation.slots and arena.allocations != [allocation]):
            arena = self._by_pointer[key] = Arena([allocation], self.anywhere)
        return arena


def home_of(context: Context, access: Access, lanes: Array) -> Allocation | None:
    """The array that the first of `lanes` was meant for."""
    place = access.place
    pointers = per_block(place.base, len(place.shape)) if isinstance(place, Box) else place.pointers
    pointers, lanes = np.broadcast_arrays(pointers, lanes)
    return context.launch.allocation_at(int(pointers.flat[lanes.argmax()]))
