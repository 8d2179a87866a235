"""An entry that is ready to be launched."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np

from tilery import ir, settings
from tilery.errors import InvalidProgram
from tilery.limits import MAX_WORKING_BYTES
from tilery.plugin import Array, numerics
from tilery.runtime import host
from tilery.runtime.arguments import Bound, Signature, parse_grid
from tilery.runtime.blocks import Blocks
from tilery.runtime.chunks import Chunks
from tilery.runtime.context import BlockContext
from tilery.runtime.frames import Frame
from tilery.runtime.interpreter import run_body
from tilery.runtime.memory import Memory, aligned_bytes
from tilery.runtime.plan import Plan
from tilery.runtime.progress import Progress
from tilery.runtime.scheduler import Turns, run_on_threads, wants_threads
from tilery.runtime.state import LaunchState

_LARGE_TILE = 4096
"""From about here, temporaries are worth keeping mapped and BLAS would start threads of its own."""


class Kernel:
    def __init__(self, plan: Plan, globals: Mapping[str, Array]) -> None:
        self._plan, self._globals = plan, globals
        self._signature = Signature(plan.entry)
        self._observed = bool(plan.registry.hook.tilery_observe.get_hookimpls())
        location = plan.entry.location
        self._name: str = (location and location.function) or plan.entry.attributes["sym_name"]
        self._last: tuple[object, Frame, Chunks] | None = None
        """What the last launch began with, and from what. A test suite launches the same thing many times."""

    def launch(self, grid: Any, args: Any) -> None:
        plan, grid, memory = self._plan, parse_grid(grid), Memory()
        bound, reached = self._signature.bind(args, memory)
        pointers = {
            name: memory.add(f"global '{name}'", data).pointer for name, data in self._globals.items()
        }
        for buffer in reached:
            memory.add(f"argument '{buffer.name}'", buffer.array)
        blocks = math.prod(grid)
        if plan.largest_tile * blocks >= _LARGE_TILE:
            host.keep_temporaries_mapped()
            if plan.simplified and plan.reach.written is not None:
                memory.mark_stable(int(bound[position]) for position in plan.reach.written)
        progress = Progress(self._name, blocks)
        launch = LaunchState(
            plan, self._name, plan.entry, grid, memory, pointers, settings.poison(), progress
        )
        if self._observed:
            launch.observers = plan.registry.hook.tilery_observe(launch=launch)
        try:
            with np.errstate(all="ignore"):
                self._run(launch, *self._begin(launch, bound))
        finally:
            progress.close()

    def _begin(self, launch: LaunchState, bound: tuple[Bound, ...]) -> tuple[Frame, Chunks]:
        """Compute the values that all blocks share, and cut the grid."""
        key, last = (bound, launch.grid, launch.poison), self._last
        if last is not None and last[0] == key:
            return last[1:]
        first_block = Blocks.box(launch.grid, range(1), range(1), range(1))
        shared = Frame(first_block, self._signature.values(bound) | {None: None}, {})
        for _ in run_body(BlockContext(launch, shared), self._plan.prologue, shared):
            raise AssertionError("a pure op cannot wait")
        shared, chunks = (
            shared.narrowed(first_block, self._plan.body.captured),
            Chunks(self._plan, launch.grid),
        )
        if self._plan.reuses_prologue:
            self._last = key, shared, chunks
        return shared, chunks

    def _run(self, launch: LaunchState, shared: Frame, chunks: Chunks) -> None:
        tile = self._plan.largest_tile
        chosen = settings.threads()
        threads = (chosen or settings.default_threads()) if wants_threads(launch, chunks) else 1
        with host.serial_blas if threads > 1 or tile >= _LARGE_TILE else nullcontext():
            if threads > 1:
                run_on_threads(launch, shared, chunks, threads)
            else:
                Turns().run(launch, shared, chunks)


def allocate_globals(module: ir.Module) -> dict[str, Array]:
    """Memory for each global, with its first value."""
    storage, total = {}, 0
    for name, op in module.symbols(ir.GLOBAL).items():
        value, alignment = op.attributes["value"], op.attributes["alignment"]
        element = value.type.element
        total += value.type.size * element.dtype.itemsize + alignment
        if total > MAX_WORKING_BYTES:
            message = f"the globals exceed the working memory limit of {MAX_WORKING_BYTES >> 20} MiB"
            raise InvalidProgram(message, op.location or op.position)
        data = value.array().ravel()
        if element.bits < 8:
            data = numerics.pack_bytes(np.pad(numerics.bits_of(data), (0, len(data) % 2)), element.bits)
        storage[name] = aligned_bytes(data.nbytes, alignment).view(data.dtype)
        storage[name][:] = data
        storage[name].flags.writeable = not op.attributes["constant"]
    return storage
