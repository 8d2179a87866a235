"""Running chunks that do not wait on one another: one after the other, or on threads."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextvars import copy_context

import numpy as np

from tilery.runtime.execution.blocks import Blocks
from tilery.runtime.execution.context import BlockContext, Cancelled
from tilery.runtime.execution.frames import Frame
from tilery.runtime.execution.interpreter import run_region
from tilery.runtime.scheduling.chunks import Admission, Chunks
from tilery.runtime.scheduling.lottery import Lottery
from tilery.runtime.state import LaunchState

_FEWEST_CHUNKS_FOR_THREADS = 4
"""Without a loop, a chunk takes little longer than starting a thread does."""


def wants_threads(launch: LaunchState, chunks: Chunks) -> bool:
    plan = launch.plan
    enough = chunks.count >= (2 if plan.loops else _FEWEST_CHUNKS_FOR_THREADS)
    return enough and not plan.polls and not plan.in_order


def run_in_order(launch: LaunchState, shared: Frame, chunks: Chunks) -> None:
    for number, blocks in enumerate(_admitted(chunks, launch.lottery) if launch.lottery else chunks):
        context = BlockContext(launch, shared.for_blocks(blocks), number)
        try:
            run_region(context, launch.plan.body, context.frame)
        finally:
            context.finish()


def _admitted(chunks: Chunks, lottery: Lottery) -> Iterator[Blocks]:
    admission = Admission(chunks, lottery)
    while not admission.is_over:
        yield (blocks := admission.start())
        admission.retire(blocks.count)


def run_on_threads(launch: LaunchState, shared: Frame, chunks: Chunks, threads: int) -> None:
    """As on one thread, the earliest chunk that fails is the one that reports."""
    pending = enumerate(chunks)
    failures: dict[int, tuple[Exception, BlockContext]] = {}
    lock = threading.Lock()

    def work() -> None:
        with np.errstate(all="ignore"):
            while True:
                with lock:
                    number, blocks = next(pending, (0, None))
                if blocks is None or number > launch.last_wanted:
                    return
                context = BlockContext(launch, shared.for_blocks(blocks), number)
                try:
                    run_region(context, launch.plan.body, context.frame)
                    context.finish()
                except Cancelled:
                    return
                except Exception as error:
                    with lock:
                        failures[number] = error, context
                        launch.last_wanted = min(launch.last_wanted, number)

    def stop() -> None:
        launch.last_wanted = -1

    on_threads(work, min(threads, chunks.count), stop)
    if failures:
        error, context = failures[min(failures)]
        context.flush()
        raise error


def on_threads(work: Callable[[], None], count: int, stop: Callable[[], None]) -> None:
    """Do `work` on this thread and on others. After Ctrl-C, `stop` must make them end soon."""
    # Threads last for one launch, so there is no pool for `fork` to break.
    helpers = [
        threading.Thread(target=copy_context().run, args=(work,), name="tilery", daemon=True)
        for _ in range(count - 1)
    ]
    try:
        for helper in helpers:
            helper.start()
        work()
        for helper in helpers:
            helper.join()
    except BaseException:
        stop()
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
        raise
