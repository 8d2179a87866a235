"""Runs each block in frames of its own, statement by statement, on the thread that launched it.

A frame must stay on that thread's stack while the kernel goes on, so the launch moves to another thread.
The two take turns, and that one writes the script.
"""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeAlias

import numpy as np

from tilery.errors import KernelFault
from tilery.plugin import Array, BlockValues, Context, Event, Needs, SourceFrame, Unavailable, Waypoint
from tilery.tools.debug.skeleton import END, Command, Node, Skeleton, decide, play, raising, skeleton_of
from tilery.tools.debug.watcher import Watcher

BlockId: TypeAlias = tuple[int, int, int]

MOST_BYTES_WAITING = 1 << 30
_NOT_KEPT = Unavailable("this block ran in step with others, which made too much to keep; use a smaller grid")


class Debugger(Watcher):
    name = "tilery.debugger"
    needs = Needs.VARIABLES | Needs.ORDER | Needs.ONE_BLOCK

    def run(self, launch: Callable[[], None]) -> None:
        session = _Session()
        work = partial(session.work, partial(self.followed, launch, session.note))
        thread = threading.Thread(target=copy_context().run, args=(work,), name="tilery", daemon=True)
        vars(thread).update(pydev_do_not_trace=True, is_pydev_daemon_thread=True)  # hidden from IDEs
        thread.start()
        try:
            play(iter(session.commands.get, None))
        finally:
            session.turns.put(False)
            thread.join()


class _Abandoned(BaseException):
    """Ends a launch whose frames are gone, as when the debugger quits."""


class _Session:
    """Blocks with atomics run in step, to keep their order. One is shown as it runs, the rest after it."""

    def __init__(self) -> None:
        self.commands: SimpleQueue[Command] = SimpleQueue()
        self.turns: SimpleQueue[bool] = SimpleQueue()
        """True when the frames have caught up, and False when they are gone."""
        self._stack = _Stack(self.commands.put)
        self._waiting: dict[BlockId, deque[tuple[Waypoint, BlockValues | None]]] = {}
        """What each unfinished block has passed and is not shown yet. The first is the one being shown."""
        self._bytes, self._counted = 0, dict[int, Array]()

    def work(self, launch: Callable[[], None]) -> None:
        try:
            launch()
            self._stack.leave(0)
            self.commands.put(END)
        except BaseException as error:
            if isinstance(error, KernelFault) and error.block in self._waiting:
                with suppress(_Abandoned):
                    self._show(error.block)
            self.commands.put(raising(error))

    def note(self, context: Context, waypoint: Waypoint, values: Sequence[Array]) -> None:
        shown = next(iter(self._waiting), None)
        new_bytes = sum(tile.nbytes for tile in values if id(tile) not in self._counted)
        self._bytes = self._bytes + new_bytes if len(self._waiting) > 1 else 0
        self._counted = {id(tile): tile for tile in values}
        width, height, _ = context.launch.grid
        for at, number in np.ndenumerate(context.block_numbers):
            rest, x = divmod(int(number), width)
            block = (x, rest % height, rest // height)
            is_kept = block == shown or self._bytes <= MOST_BYTES_WAITING
            own = BlockValues(context.launch, values, at) if is_kept else None
            self._waiting.setdefault(block, deque()).append((waypoint, own))
        while self._waiting and self._show(next(iter(self._waiting))):
            pass

    def _show(self, block: BlockId) -> bool:
        """True if the block has ended."""
        waiting = self._waiting[block]
        while waiting:
            waypoint, values = waiting.popleft()
            self._stack.reach(block, waypoint, values)
            if waypoint.event is not Event.ASSIGNED:
                self.commands.put(partial(self.turns.put, True))
                if not self.turns.get():
                    raise _Abandoned
            if waypoint.ends_block:
                del self._waiting[block]
                return True
        return False


@dataclass(slots=True)
class _Frame:
    call: object
    skeleton: Skeleton
    statement: Any
    variables: dict[str, Any]


class _Stack:
    """Writes the commands that take the frames from one waypoint to the next."""

    def __init__(self, write: Callable[[Command], None]) -> None:
        self._write = write
        self._frames: list[_Frame] = []

    def reach(self, block: BlockId, waypoint: Waypoint, values: BlockValues | None) -> None:
        if waypoint.frames[-1].statement is None:
            return
        for depth, frame in enumerate(waypoint.frames):
            is_last = depth == len(waypoint.frames) - 1
            if is_new := depth == len(self._frames) or self._frames[depth].call != (block, frame.call):
                self.leave(depth)
                skeleton, variables = skeleton_of(frame.function), {"__block__": block} | _read(frame, values)
                self._frames.append(_Frame((block, frame.call), skeleton, skeleton.first, variables))
                self._write(skeleton.call(variables))
            own = self._frames[depth]
            goes_on = own.statement is not frame.statement
            if not is_new and (is_last or goes_on):
                self.leave(depth + 1)
                self._write(partial(own.variables.update, _read(frame, values)))
            if is_last and waypoint.event is Event.EXIT:
                result = waypoint.returned and (values.read(waypoint.returned) if values else _NOT_KEPT)
                self._go(self._frames.pop(), None, result)
            elif goes_on:
                self._go(own, frame.statement)
        if waypoint.event is Event.BREAKPOINT:
            self._write(sys.breakpointhook)

    def leave(self, depth: int) -> None:
        while len(self._frames) > depth:
            self._go(self._frames.pop(), None)

    def _go(self, frame: _Frame, goal: Node, result: object = None) -> None:
        for edge in frame.skeleton.route(frame.statement, goal):
            self._write(decide(edge, result))
        frame.statement = goal


def _read(frame: SourceFrame, values: BlockValues | None) -> dict[str, Any]:
    variables = frame.variables.items()
    return {name: values.read(each) if values else _NOT_KEPT for name, each in variables if each}
