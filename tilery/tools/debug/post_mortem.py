"""Gives a fault a traceback through the kernel's frames. The blocks run in lockstep as ever."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from tilery.errors import KernelFault
from tilery.plugin import Array, BlockValues, Context, Event, Needs, Op, Unavailable, Waypoint
from tilery.tools.debug.skeleton import Command, play, raising, skeleton_of
from tilery.tools.debug.watcher import FollowingWatcher

_NOT_KEPT = Unavailable("not every way to this line sets it")


class PostMortem(FollowingWatcher):
    name = "tilery.post_mortem"
    needs = Needs.VARIABLES | Needs.ORDER

    def run(self, entry: Op, launch: Callable[[], None]) -> None:
        latest = _Latest()
        try:
            self.followed(launch, latest.note)
        except KernelFault as fault:
            play([*latest.calls_of(fault.block), raising(fault)])


class _Latest:
    """The waypoint that each unfinished block passed last."""

    def __init__(self) -> None:
        self._grid = (0, 0, 0)
        self._passed: Array = np.empty(0, object)

    def note(self, context: Context, waypoint: Waypoint, values: Sequence[Array]) -> None:
        if not self._passed.size:
            self._grid = context.launch.grid
            self._passed = np.empty(math.prod(self._grid), object)
        numbers, passed = context.block_numbers, np.empty((), object)
        if not waypoint.ends_block:
            passed[()] = (waypoint, context.launch, values, numbers)
        self._passed[numbers] = passed

    def calls_of(self, block: tuple[int, int, int]) -> list[Command]:
        number = block[0] + self._grid[0] * (block[1] + self._grid[1] * block[2])
        if not (self._passed.size and self._passed[number]):
            return []
        waypoint, launch, values, numbers = self._passed[number]
        own = BlockValues(launch, values, tuple(np.argwhere(numbers == number)[0].tolist()))
        calls = []
        for frame in waypoint.frames[:-1] if waypoint.event is Event.EXIT else waypoint.frames:
            shown = {name: own.read(each) if each else _NOT_KEPT for name, each in frame.variables.items()}
            skeleton = skeleton_of(frame.function, frame.statement or frame.function.body[0])
            calls.append(skeleton.call({"__block__": block} | shown))
        return calls
