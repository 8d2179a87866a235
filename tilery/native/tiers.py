"""Choosing, for each launch, between native code and the interpreter."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from struct import Struct
from typing import Any

from tilery import ir, llvm
from tilery.host_arrays import address_of
from tilery.native import costs, directory, words
from tilery.native.code import Source, write_kernel
from tilery.native.running import CompiledKernel
from tilery.plugin import Array
from tilery.plugin.allocations import owner_of_argument
from tilery.plugin.registry import Registry
from tilery.runtime.arguments import Span, parse_grid
from tilery.runtime.execution.plan import Plan
from tilery.runtime.kernel import Kernel


class TieredKernel(Kernel):
    """A kernel is compiled once the time that it has taken, and is about to take, would pay for that."""

    def __init__(
        self, plan: Plan, registry: Registry, globals: Mapping[str, Array], entry: ir.Op, at_once: bool
    ) -> None:
        super().__init__(plan, registry, globals)
        self._entry, self._registry = entry, registry
        self._is_hot, self._is_hopeless = at_once, False
        self._spent, self._next_look = 0.0, costs.writing(plan)
        self._sources: dict[bool, Source | None] = {}
        self._compiled: dict[bool, CompiledKernel | None] = {}
        """Both by whether the launch may write memory by two names."""

    def launch(self, grid: Any, args: Any) -> None:
        if not self._is_hot:
            started, veto = time.perf_counter(), None if self._is_hopeless else partial(self._turns_hot, args)
            has_run = self.interpret(grid, args, unless=veto)
            self._spent += time.perf_counter() - started
            if has_run:  # though another thread may have made it hot meanwhile
                return
        left = self._run_natively(grid, args)
        if left is None or left:
            self.interpret(grid, args, left)

    def _run_natively(self, grid: Any, args: Any) -> list[range] | None:
        """Returns the blocks that are left, or None if it cannot begin."""
        (x, y, z), (numbers, spans) = parse_grid(grid), self._signature.raw(args)
        if (aliased := self._is_aliased(spans)) is None:
            return None
        if aliased not in self._compiled:
            source = self._source(aliased)
            self._compiled[aliased] = source and CompiledKernel(source, self._plan, self._name)
            self._sources.pop(aliased, None)
        if (compiled := self._compiled[aliased]) is None:
            return None
        table = directory.table_of(spans, len(self._pointers)) if compiled.needs_directory else None
        numbers.append(0 if table is None else address_of(table))
        return compiled.run(self._layout.pack(x, y, z, *numbers), x * y * z)

    def _turns_hot(self, args: Any, known: Mapping[Any, Any], blocks: int, chunks: int) -> bool:
        """It is written out first, which is cheaper than compiling and shows whether the cache has it."""
        seconds = self._spent + costs.interpreting(self._plan, known, blocks, chunks)
        if seconds < self._next_look or (aliased := self._is_aliased(self._signature.raw(args)[1])) is None:
            return False
        self._next_look = costs.writing(self._plan) + costs.compiling(self._plan)
        if (source := self._source(aliased)) is None:
            self._is_hopeless = True
        elif seconds >= self._next_look or llvm.is_compiled(source.text):
            self._is_hot = True
        return self._is_hot

    def _source(self, aliased: bool) -> Source | None:
        if (source := self._sources.get(aliased)) is None and llvm.available():
            source = write_kernel(self._entry, self._registry, self._plan.target, aliased)
            self._sources[aliased] = source
        return source

    def _is_aliased(self, spans: Sequence[Span]) -> bool | None:
        """None if the kernel may write where it must not, which only the interpreter can tell."""
        if self._written is None:
            return all(named.array.flags.writeable for _, _, named in spans) or None
        is_aliased = False
        for number in self._written:
            start, end, named = span = spans[number]
            if not named.array.flags.writeable:
                return None
            for other in spans:
                if other is not span and other[0] < end and start < other[1]:
                    is_aliased = True
            if named.array.base is not None and not is_aliased:
                is_aliased = not owner_of_argument(named.array, named.source).is_private
        return is_aliased

    @cached_property
    def _layout(self) -> Struct:
        return words.layout(self._entry)

    @cached_property
    def _pointers(self) -> list[int]:
        return words.pointer_positions(self._entry)

    @cached_property
    def _written(self) -> list[int] | None:
        """Which of the arrays it writes, if that is known."""
        positions = self._plan.reach.written
        return None if positions is None else [n for n, at in enumerate(self._pointers) if at in positions]
