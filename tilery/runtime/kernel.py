"""An entry that is ready to be launched."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, TypeAlias

import numpy as np

from tilery import settings
from tilery.errors import KernelFault
from tilery.findings import sink
from tilery.plugin import Array, Effects, Needs
from tilery.plugin.registry import Registry
from tilery.runtime import host
from tilery.runtime.arguments import Bound, Signature, parse_grid
from tilery.runtime.execution.blocks import Blocks
from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import Frame
from tilery.runtime.execution.interpreter import run_region
from tilery.runtime.execution.plan import Plan
from tilery.runtime.memory.space import Memory
from tilery.runtime.scheduling.chunks import Chunks
from tilery.runtime.scheduling.independent import run_in_order, run_on_threads, wants_threads
from tilery.runtime.scheduling.lottery import Lottery
from tilery.runtime.scheduling.progress import Progress
from tilery.runtime.scheduling.turns import Turns
from tilery.runtime.state import LaunchState

_LARGE_TILE = 4096
"""From about here, temporaries are worth keeping mapped and BLAS would start threads of its own."""

Veto: TypeAlias = Callable[[Mapping[Any, Any], int, int], bool]
"""It is asked before any block runs, with the values that all share and the numbers of blocks and chunks."""


class Kernel:
    def __init__(self, plan: Plan, registry: Registry, globals: Mapping[str, Array]) -> None:
        """`registry` has the tools that observe, which the plan's need not."""
        self._plan, self._hooks, self._globals = plan, registry.hook, globals
        self.entry, self._signature = plan.entry, Signature(plan.entry)
        self._observed = Needs.ACCESSES in plan.needs
        location = plan.entry.location
        self._name: str = (location and location.function) or plan.entry.attributes["sym_name"]
        self._last: tuple[object, Frame, Chunks] | None = None
        """What the last launch began with, and from what. A test suite launches the same thing many times."""

    def launch(self, grid: Any, args: Any) -> None:
        self.interpret(grid, args)

    def interpret(
        self, grid: Any, args: Any, left: Sequence[range] | None = None, unless: Veto | None = None
    ) -> bool:
        """`left` has the numbers of the blocks to run, if not all. False if the launch was vetoed."""
        plan, grid, memory = self._plan, parse_grid(grid), Memory()
        bound, reached = self._signature.bind(args, memory)
        pointers = {
            name: memory.add(f"global '{name}'", data).pointer for name, data in self._globals.items()
        }
        for item in reached:
            memory.add(f"argument '{item.name}'", item.array, item.name, item.source)
        blocks = math.prod(grid)
        if plan.largest_tile * blocks >= _LARGE_TILE:
            host.keep_temporaries_mapped()
            if plan.optimized and plan.reach.written is not None:
                memory.mark_stable(int(bound[position]) for position in plan.reach.written)
        progress = Progress(self._name, blocks)
        launch = LaunchState(
            plan, self._hooks, self._name, grid, memory, bound, pointers, settings.poison(), progress
        )
        # Only through atomics can a kernel that has no race tell the order of its blocks.
        if plan.target.seed is not None and (plan.polls or Effects.ATOMIC in plan.effects):
            launch.lottery = Lottery(plan.target.seed)
        if self._observed:
            launch.observers = self._hooks.tilery_observe(launch=launch)
        is_complete = False
        try:
            with np.errstate(all="ignore"):
                shared, chunks = self._begin(launch, bound)
                is_vetoed = unless and unless(shared.values, blocks, chunks.count)
                if not is_vetoed:
                    self._run(launch, shared, chunks if left is None else Chunks(plan, grid, left))
            is_complete = True
        except KernelFault as fault:
            sink.raised(fault, self._hooks)
            raise
        finally:
            progress.close()
            for observer in launch.observers:
                if hasattr(observer, "ended"):
                    observer.ended(is_complete)
        return not is_vetoed

    def _begin(self, launch: LaunchState, bound: tuple[Bound, ...]) -> tuple[Frame, Chunks]:
        """Compute the values that all blocks share, and cut the grid."""
        key, last = (bound, launch.grid, launch.poison), self._last
        if last is not None and last[0] == key:
            return last[1:]
        first_block = Blocks.box(launch.grid, range(1), range(1), range(1))
        shared = Frame(first_block, self._signature.values(bound) | {None: None}, {})
        run_region(BlockContext(launch, shared), self._plan.prologue, shared)
        shared = shared.narrowed(first_block, self._plan.body.captured)
        chunks = Chunks(self._plan, launch.grid)
        shared.uniform = frozenset(shared.values)
        if self._plan.reuses_prologue:
            self._last = key, shared, chunks
        return shared, chunks

    def _run(self, launch: LaunchState, shared: Frame, chunks: Chunks) -> None:
        tile = self._plan.largest_tile
        threads = (settings.threads() or settings.default_threads()) if wants_threads(launch, chunks) else 1
        with host.serial_blas if threads > 1 or tile >= _LARGE_TILE else nullcontext():
            if threads > 1:
                run_on_threads(launch, shared, chunks, threads)
            elif self._plan.polls:
                Turns(launch, shared, chunks).run()
            else:
                run_in_order(launch, shared, chunks)
