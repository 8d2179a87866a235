"""The compiled routines that all kernels share: the loop over blocks, and copying and undoing."""

from __future__ import annotations

from functools import cache

from tilery import llvm
from tilery.llvm import Builder, Register
from tilery.native.workspace import ENTRY_END, FUEL, HEARTBEAT, LOG, LOG_TOP, THREAD_STATE, log_entry

FULL_TANK = 1 << 24
"""How many elements are computed between two heartbeats."""
AXIS_BYTES = 24
"""An axis of a copy is its length, and the stride in bytes of the target and of the source."""


@cache
def library() -> llvm.Library:
    b = Builder()
    _write_driver(b)
    _write_heartbeat(b)
    _write_save(b)
    for size in 1, 2, 4, 8:
        _write_copy(b, size)
    return llvm.resident(b.text())


def _write_driver(b: Builder) -> None:
    """Runs the blocks from `first` to `end` without the GIL. Returns the first that it has not run."""
    with b.function("run", "ptr", "ptr", "ptr", "i64", "i64", "ptr", returns="i64") as parameters:
        block, words, workspace, first, end, heartbeat = parameters
        width, height = b.load(words, "i64"), b.load(words.at(8), "i64")
        b.store(workspace.at(HEARTBEAT), heartbeat)
        b.store(workspace.at(FUEL), b.constant("i64", FULL_TANK))
        b.store(workspace.at(THREAD_STATE), b.call("PyEval_SaveThread", "ptr"))
        stop = b.label()
        with b.loop(first, end) as loop:
            row = loop.index.apply("udiv", width)
            ids = loop.index - row * width, row.apply("urem", height), row.apply("udiv", height)
            b.store(workspace.at(LOG_TOP), workspace.at(LOG))
            with b.when(b.call(block, "i1", words, workspace, *(each.resize("i32") for each in ids))):
                _undo(b, workspace)
                b.jump(stop, loop.index)
        b.jump(stop, end)
        [reached] = b.place(stop)
        b.call("PyEval_RestoreThread", "void", b.load(workspace.at(THREAD_STATE), "ptr"))
        b.finish(f"ret {reached}")


def _undo(b: Builder, workspace: Register) -> None:
    again, done = b.label(), b.label()
    with b.scope(repeats=True):
        b.jump(again, b.load(workspace.at(LOG_TOP), "ptr"))
        [top] = b.place(again)
        b.jump_if(top.equals(workspace.at(LOG)), done)
        count, size = b.load(top.at(-ENTRY_END), "i64"), b.load(top.at(8 - ENTRY_END), "i64")
        old = top.at(-ENTRY_END - count * size)
        addresses = old.at(count * -8)
        with b.loop(0, count) as loop:
            last = count - 1 - loop.index
            b.call("memcpy", "ptr", b.load(addresses.at(last, "ptr"), "ptr"), old.at(last * size), size)
        b.jump(again, addresses)
    b.place(done)


def _write_heartbeat(b: Builder) -> None:
    """Calls Python, which runs its signal handlers. An exception stays set for whoever called `run`."""
    with b.function("heartbeat", "ptr", returns="i1") as (workspace,):
        b.store(workspace.at(FUEL), b.constant("i64", FULL_TANK))
        b.call("PyEval_RestoreThread", "void", b.load(workspace.at(THREAD_STATE), "ptr"))
        answer = b.call("PyObject_CallNoArgs", "ptr", b.load(workspace.at(HEARTBEAT), "ptr"))
        [stops] = b.choose(
            answer.cast("ptrtoint", "i64").equals(0),
            lambda: [b.constant("i32", 1)],
            lambda: [b.call("PyObject_IsTrue", "i32", answer)],
        )
        b.call("Py_DecRef", "void", answer)
        b.store(workspace.at(THREAD_STATE), b.call("PyEval_SaveThread", "ptr"))
        b.finish(f"ret {stops > 0}")


def _write_copy(b: Builder, size: int) -> None:
    name = f"copy{size}"
    with b.function(name, "ptr", "ptr", "ptr", "i64") as (target, source, axes, rank):
        length, target_step, source_step = (b.load(axes.at(n, "i64"), "i64") for n in range(3))
        with b.when(rank > 1):
            with b.loop(0, length) as loop:
                rows = target.at(loop.index * target_step), source.at(loop.index * source_step)
                b.call(name, "void", *rows, axes.at(AXIS_BYTES), rank - 1)
            b.finish("ret void")
        with b.when(target_step.equals(size) & source_step.equals(size)):
            b.call("memcpy", "ptr", target, source, length * size)
            b.finish("ret void")
        with b.loop(0, length) as loop:
            b.store(
                target.at(loop.index * target_step),
                b.load(source.at(loop.index * source_step), f"i{8 * size}"),
            )


def _write_save(b: Builder) -> None:
    """Logs the target of a copy."""
    with b.function("save", "ptr", "ptr", "ptr", "i64", "i64") as (workspace, target, axes, rank, size):
        length, step = (b.load(axes.at(n, "i64"), "i64") for n in range(2))
        with b.when(rank > 1):
            with b.loop(0, length) as loop:
                b.call(
                    "save",
                    "void",
                    workspace,
                    target.at(loop.index * step),
                    axes.at(AXIS_BYTES),
                    rank - 1,
                    size,
                )
            b.finish("ret void")
        is_dense = step.equals(size)
        piece = is_dense.select(length * size, size)
        pieces = is_dense.select(1, length)
        with b.loop(0, pieces) as loop, log_entry(workspace, 1, piece) as (address, old):
            b.store(address, target.at(loop.index * step))
            b.call("memcpy", "ptr", old, target.at(loop.index * step), piece)
