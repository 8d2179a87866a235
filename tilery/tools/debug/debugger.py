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
from tilery.plugin import Array, BlockValues, Context, Event, Needs, Op, SourceFrame, Unavailable, Waypoint
from tilery.tools.debug.skeleton import END, Command, Node, Skeleton, decide, play, raising, skeleton_of
from tilery.tools.debug.watcher import FollowingWatcher

BlockId: TypeAlias = tuple[int, int, int]

MOST_BYTES_WAITING = 1 << 30
_NOT_KEPT = Unavailable("this block ran in step with others, which made too much to keep; use a smaller grid")


class Debugger(FollowingWatcher):
    name = "tilery.debugger"
    needs = Needs.VARIABLES | Needs.ORDER | Needs.ONE_BLOCK

    def run(self, entry: Op, launch: Callable[[], None]) -> None:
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
        self._ended: set[BlockId] = set()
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
        """True if the block has ended. The end of a `with` that it returned from may still follow."""
        waiting = self._waiting[block]
        while waiting:
            waypoint, values = waiting.popleft()
            self._stack.reach(block, waypoint, values)
            if waypoint.event is not Event.ASSIGNED:
                self.commands.put(partial(self.turns.put, True))
                if not self.turns.get():
                    raise _Abandoned
            if waypoint.ends_block:
                self._ended.add(block)
        if block in self._ended:
            del self._waiting[block]
        return block in self._ended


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
        innermost = waypoint.frames[-1]
        if innermost.statement is None:
            return
        for depth, frame in enumerate(waypoint.frames):
            if depth == len(self._frames) or self._frames[depth].call != (block, frame.call):
                self.leave(depth)
                begins = frame is innermost and waypoint.event is Event.STATEMENT
                self._enter(block, frame, values, begins and frame.statement is frame.function.body[0])
            elif frame is innermost:
                self.leave(depth + 1)
                self._write(partial(self._frames[depth].variables.update, _read(frame, values)))
        if waypoint.event is Event.EXIT:
            result = waypoint.returned and (values.read(waypoint.returned) if values else _NOT_KEPT)
            self._go(self._frames.pop(), None, result)
        elif self._frames[-1].statement is not innermost.statement:
            self._go(self._frames[-1], innermost.statement)
        if waypoint.event is Event.BREAKPOINT:
            self._write(sys.breakpointhook)

    def _enter(self, block: BlockId, frame: SourceFrame, values: BlockValues | None, begins: bool) -> None:
        """A frame that does not begin is back for the end of a `with`."""
        skeleton = skeleton_of(frame.function, None if begins else frame.statement, yields=True)
        variables = {"__block__": block} | _read(frame, values)
        self._frames.append(_Frame((block, frame.call), skeleton, skeleton.first, variables))
        self._write(skeleton.call(variables))

    def leave(self, depth: int) -> None:
        while len(self._frames) > depth:
            self._go(self._frames.pop(), None)

    def _go(self, frame: _Frame, goal: Node, result: object = None) -> None:
        for edge in frame.skeleton.route(frame.statement, goal):
            self._write(decide(edge, result))
            frame.statement = frame.skeleton.edges[edge]


def _read(frame: SourceFrame, values: BlockValues | None) -> dict[str, Any]:
    variables = frame.variables.items()
    return {name: values.read(each) if values else _NOT_KEPT for name, each in variables if each}
