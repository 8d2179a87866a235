"""Running a compiled kernel's blocks, on threads if there is enough to do."""

from __future__ import annotations

import ctypes
import struct
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from tilery import llvm, settings
from tilery.native import support, workspace
from tilery.native.code import Source
from tilery.plugin import Effects
from tilery.runtime import host
from tilery.runtime.execution.plan import Plan
from tilery.runtime.scheduling.independent import on_threads
from tilery.runtime.scheduling.progress import Progress

_WORTH_THREADS = 5e-4
"""In seconds. Starting a thread and waiting for it takes a fifth of this."""
_PIECES_PER_THREAD = 16
_PIECE_SECONDS = 0.2
"""Progress is counted between pieces."""
_SECONDS_PER_ELEMENT = 2e-9


class CompiledKernel:
    def __init__(self, source: Source, plan: Plan, name: str) -> None:
        self._library, self._name = llvm.compiled(source.text), name
        self._block = self._library.address("block")
        self._driver = _run_alone if Effects.ATOMIC in plan.effects else _driver()
        self.needs_directory = source.needs_directory
        self._externals = struct.pack(f"{len(source.externals)}Q", *source.externals)
        self._in_order = plan.in_order or plan.polls
        self._block_seconds = _WORTH_THREADS if plan.loops else plan.largest_tile * _SECONDS_PER_ELEMENT
        """As last measured."""

    def run(self, words: bytes, blocks: int) -> list[range]:
        """Returns the numbers of the blocks that it has not run."""
        words += self._externals
        is_brief = blocks * self._block_seconds < _WORTH_THREADS
        # A launch that reaches a heartbeat is not brief after all.
        done = self._run_piece(words, 0, blocks, lambda: True) if is_brief else 0
        return [] if done == blocks else self._run_in_pieces(words, done, blocks)

    def _run_in_pieces(self, words: bytes, taken: int, blocks: int) -> list[range]:
        threads = 1 if self._in_order else min(settings.threads() or settings.default_threads(), blocks)
        progress, lock = Progress(self._name, blocks), threading.Lock()
        progress.advance(taken)
        left: list[range] = []
        is_stopping = False

        def heartbeat() -> bool:
            progress.refresh()
            return is_stopping

        def stop() -> None:
            nonlocal is_stopping
            is_stopping = True

        def work() -> None:
            nonlocal taken
            while not is_stopping and taken < blocks:
                size = min(blocks // (threads * _PIECES_PER_THREAD), _PIECE_SECONDS / self._block_seconds)
                with lock:
                    first = taken
                    end = taken = min(first + int(size) + 1, blocks)
                if (reached := self._run_piece(words, first, end, heartbeat)) < end:
                    left.append(range(reached, end))
                    stop()
                progress.advance(reached - first)

        try:
            on_threads(work, threads, stop)
        finally:
            progress.close()
        return [*left, range(taken, blocks)] if left else left

    def _run_piece(self, words: bytes, first: int, end: int, heartbeat: Callable[[], bool]) -> int:
        try:
            memory = workspace.take()
        except MemoryError:  # as under `ulimit -v`, where the interpreter may still have room
            return first
        started = time.perf_counter()
        reached: int = self._driver(self._block, words, memory.address, first, end, heartbeat)
        if reached > first:
            self._block_seconds = (time.perf_counter() - started + 1e-9) / (reached - first)
        workspace.idle.append(memory)
        return reached


def _run_alone(*arguments: Any) -> int:
    with host.atomicity.lock:
        return _driver()(*arguments)


@cache
def _driver() -> Any:
    """Called as Python's own functions are, so that an exception from a heartbeat comes through."""
    pointer, number = ctypes.c_void_p, ctypes.c_int64
    prototype = ctypes.PYFUNCTYPE(number, pointer, ctypes.c_char_p, pointer, number, number, ctypes.py_object)
    return prototype(support.library().address("run"))
