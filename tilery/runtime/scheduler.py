"""The order in which chunks run: one after another, on threads, or taking turns while they wait."""

from __future__ import annotations

import itertools
import threading
from dataclasses import dataclass

import numpy as np

from tilery.runtime.blocks import Blocks
from tilery.runtime.chunks import IN_ORDER, Chunks
from tilery.runtime.context import BlockContext, Cancelled
from tilery.runtime.frames import Frame
from tilery.runtime.interpreter import Pause, deadlock, run_body
from tilery.runtime.state import LaunchState

_FEWEST_CHUNKS_FOR_THREADS = 8
"""Without a loop, a chunk takes little longer than starting a thread does."""


class _Chunk:
    """A chunk that can be run up to its next pause."""

    __slots__ = ("_task", "context")

    def __init__(self, launch: LaunchState, shared: Frame, blocks: Blocks, number: int) -> None:
        frame = Frame(blocks, shared.values.copy(), shared.shadows.copy())
        self.context = BlockContext(launch, frame, number)
        self._task = run_body(self.context, launch.plan.body, frame)

    def resume(self) -> Pause | None:
        """Returns None once the chunk has ended."""
        pause = next(self._task, None)
        if pause is None:
            self.context.release()
            self.context.launch.progress.advance(self.context.chunk.count)
        return pause


def wants_threads(launch: LaunchState, chunks: Chunks) -> bool:
    plan = launch.plan
    enough = chunks.count >= (2 if plan.loops else _FEWEST_CHUNKS_FOR_THREADS)
    return enough and not plan.polls and not plan.effects & IN_ORDER


@dataclass(slots=True)
class _Waiter:
    chunk: _Chunk
    pause: Pause
    changes: int
    """The count of changes to memory when it last began to look."""


def run_in_turn(launch: LaunchState, shared: Frame, chunks: Chunks) -> None:
    """Run the chunks on this thread. Those that pause are resumed, round after round, until they end."""
    memory = launch.memory
    waiters: list[_Waiter] = []
    chunk = None
    try:
        for number in range(chunks.count):
            chunk, changes = _Chunk(launch, shared, chunks[number], number), memory.changes
            if pause := chunk.resume():
                waiters.append(_Waiter(chunk, pause, changes))
            else:
                chunk.context.flush()
        while waiters:
            # Back and forth, so that a chain of blocks unwinds in one round whichever way it runs.
            waiters.reverse()
            still_waiting, stuck = [], True
            for waiter in waiters:
                if waiter.pause.progressed or waiter.changes != memory.changes:
                    chunk, waiter.changes, stuck = waiter.chunk, memory.changes, False
                    if (pause := chunk.resume()) is None:
                        chunk.context.flush()
                        continue
                    waiter.pause = pause
                still_waiting.append(waiter)
            waiters = still_waiting
            if stuck:
                first = min(waiters, key=lambda waiter: waiter.chunk.context.number)
                raise deadlock(first.chunk.context, first.pause.loop)
    except BaseException:
        for unfinished in [*(waiter.chunk for waiter in waiters), *([chunk] if chunk else [])]:
            unfinished.context.flush()
        raise


def run_on_threads(launch: LaunchState, shared: Frame, chunks: Chunks, threads: int) -> None:
    """Run independent chunks. As on one thread, the earliest chunk that fails is the one that reports."""
    numbers = itertools.count()
    failures: dict[int, tuple[Exception, _Chunk]] = {}
    lock = threading.Lock()

    def work() -> None:
        with np.errstate(all="ignore"):
            while True:
                with lock:
                    number = next(numbers)
                if number >= chunks.count or number > launch.last_wanted:
                    return
                chunk = _Chunk(launch, shared, chunks[number], number)
                try:
                    chunk.resume()
                except Cancelled:
                    return
                except Exception as error:
                    with lock:
                        failures[number] = error, chunk
                        launch.last_wanted = min(launch.last_wanted, number)

    # Threads last for one launch, so there is no pool for `fork` to break.
    helpers = [
        threading.Thread(target=work, name="tilery", daemon=True)
        for _ in range(min(threads, chunks.count) - 1)
    ]
    try:
        for helper in helpers:
            helper.start()
        work()
        for helper in helpers:
            helper.join()
    except BaseException:
        launch.last_wanted = -1
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
        raise
    if failures:
        error, chunk = failures[min(failures)]
        chunk.context.flush()
        raise error
