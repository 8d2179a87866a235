"""The order in which chunks run: one after another, on threads, or taking turns while they wait."""

from __future__ import annotations

import itertools
import threading
from collections import deque
from contextvars import copy_context

import numpy as np

from tilery.runtime.execution.blocks import Blocks
from tilery.runtime.execution.context import BlockContext, Cancelled
from tilery.runtime.execution.frames import Frame
from tilery.runtime.execution.interpreter import run_body
from tilery.runtime.scheduling.chunks import Chunks
from tilery.runtime.scheduling.waiting import Pause, deadlock
from tilery.runtime.state import LaunchState

_FEWEST_CHUNKS_FOR_THREADS = 4
"""Without a loop, a chunk takes little longer than starting a thread does."""
_BUSY_AT_FIRST = 32
_TURNS_FOR_EACH_BUSY = 8
_LAPS_IN_A_TURN = 2
"""A loop that tests at its top takes one lap to see a change and another to leave."""


class _Chunk:
    """A chunk that can be run up to its next pause."""

    __slots__ = ("_task", "context")

    def __init__(self, launch: LaunchState, shared: Frame, blocks: Blocks, number: int) -> None:
        frame = Frame(blocks, shared.values.copy(), shared.shadows.copy())
        self.context = BlockContext(launch, frame, number)
        self._task = run_body(self.context, launch.plan.body, frame)

    def resume(self) -> Pause | None:
        """Returns None once the chunk has ended."""
        self.context.resumed_at = self.context.launch.memory.changes
        pause = next(self._task, None)
        if pause is None:
            self.context.release()
            self.context.launch.progress.advance(self.context.chunk.count)
        return pause


def wants_threads(launch: LaunchState, chunks: Chunks) -> bool:
    plan = launch.plan
    enough = chunks.count >= (2 if plan.loops else _FEWEST_CHUNKS_FOR_THREADS)
    return enough and not plan.polls and not plan.in_order


class Turns:
    """Runs the chunks on this thread. Those that pause are resumed, round after round, until they end."""

    def __init__(self) -> None:
        self._waiting: dict[_Chunk, Pause] = {}
        self._leaving: list[_Chunk] = []
        self._busy: deque[_Chunk] = deque()
        self._most_busy = _BUSY_AT_FIRST

    def run(self, launch: LaunchState, shared: Frame, chunks: Chunks) -> None:
        try:
            for number in range(chunks.count):
                self._admit(_Chunk(launch, shared, chunks[number], number))
            direction = -1
            while self._waiting:
                if not self._round(direction):
                    first, pause = next(iter(self._waiting.items()))
                    raise deadlock(first.context, pause.loop)
                # Back and forth, so that a chain of blocks unwinds in one round whichever way it runs.
                direction = -direction
        finally:
            for unfinished in self._waiting:
                unfinished.context.flush()

    def _admit(self, chunk: _Chunk) -> None:
        """Start a chunk. If many are in a loop that gets on by itself, finish one, or their tiles pile up."""
        self._turn(chunk)
        if self._is_busy(chunk):
            self._busy.append(chunk)
        if len(self._busy) > self._most_busy:
            oldest = self._busy.popleft()
            for _ in range(_TURNS_FOR_EACH_BUSY * self._most_busy):
                if not self._is_busy(oldest):
                    return
                self._turn(oldest)
            self._most_busy *= 2  # it may well be waiting for a block that has yet to start

    def _is_busy(self, chunk: _Chunk) -> bool:
        pause = self._waiting.get(chunk)
        return pause is not None and pause.seen is None and not pause.leaving

    def _round(self, direction: int) -> bool:
        """Returns whether any chunk moved."""
        moved = bool(self._leaving)
        for chunk in [chunk for chunk, pause in self._waiting.items() if not pause.leaving][::direction]:
            if self._leaving and not _may_move(self._waiting[chunk]):
                self._let_leave()
            if _may_move(self._waiting[chunk]):
                self._turn(chunk)
                moved = True
        self._let_leave()
        return moved

    def _let_leave(self) -> None:
        ready, self._leaving = self._leaving, []
        for chunk in ready:
            self._turn(chunk)

    def _turn(self, chunk: _Chunk) -> None:
        for _ in range(_LAPS_IN_A_TURN):
            pause = None
            try:
                pause = chunk.resume()
            finally:
                if pause is None:
                    self._waiting.pop(chunk, None)
                    chunk.context.flush()
            if pause is None:
                return
            self._waiting[chunk] = pause
            if pause.leaving:
                self._leaving.append(chunk)
            if pause.leaving or pause.polite or pause.seen is not None:
                return


def _may_move(pause: Pause) -> bool:
    return pause.seen is None or any(sighting.is_outdated() for sighting in pause.seen)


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
        threading.Thread(target=copy_context().run, args=(work,), name="tilery", daemon=True)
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
