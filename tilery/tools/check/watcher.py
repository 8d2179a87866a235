"""The observer of one checked launch."""

from __future__ import annotations

import math

from tilery.plugin import Access, Allocation, Array, Context, Launch
from tilery.tools.check.accesses import check_written, mark_found, unwritten_scratch
from tilery.tools.check.arenas import Arenas
from tilery.tools.check.bounds import check_bounds
from tilery.tools.check.races import race_detector
from tilery.tools.check.races.lanes import check_lanes
from tilery.tools.check.races.tokens import TokenOrder
from tilery.tools.check.survey import needs_tokens, survey


class Watcher:
    def __init__(self, launch: Launch) -> None:
        if (sites := launch.kernel_state.get(survey)) is None:
            sites = launch.kernel_state[survey] = survey(launch)
        self._arenas, blocks = Arenas(launch, sites), math.prod(launch.grid)
        self._races = race_detector(sites, self._arenas, blocks) if blocks > 1 else None
        self._tokens = None
        if needs_tokens(self._arenas.anywhere) or any(arena.needs_tokens for arena in self._arenas.all):
            self._tokens = launch.state[TokenOrder] = TokenOrder(sites, self._arenas, blocks)

    def allocated(self, context: Context, allocation: Allocation, pointers: Array) -> None:
        """Scratch memory lasts for one lap of a loop, so the next lap's has no past."""
        assert allocation.slots is not None
        pitch = allocation.slots[0]
        self._arenas.of(allocation).mirror.clear_slots(pitch, (pointers - allocation.pointer) // pitch)

    def access(self, context: Context, access: Access) -> None:
        check_bounds(context, access, self._arenas)
        unwritten = unwritten_scratch(context, access, self._arenas)
        if self._races is not None:
            self._races.access(context, access)
        if self._tokens is not None:
            self._tokens.access(context, access)
        if access.kind != "load":
            check_written(context, access)
        if access.kind == "store" and access.order == "weak":
            check_lanes(context, access)
        if access.found is not None:
            mark_found(context, access, unwritten)
