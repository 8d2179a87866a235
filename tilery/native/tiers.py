"""Choosing, for each launch, between native code and the interpreter."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from struct import Struct
from typing import Any

from tilery import ir, llvm
from tilery.host_arrays import address_of
from tilery.native import costs, directory, words
from tilery.native.code import write_kernel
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
        self._is_hot, self._spent, self._price = at_once, 0.0, costs.compiling(plan)
        self._compiled: dict[bool, CompiledKernel | None] = {}
        """By whether the launch may write memory by two names."""

    def launch(self, grid: Any, args: Any) -> None:
        if not self._is_hot:
            started = time.perf_counter()
            if self.interpret(grid, args, unless=self._is_worth_compiling):
                self._spent += time.perf_counter() - started
                return
            self._is_hot = True
        left = self._run_natively(grid, args)
        if left is None or left:
            self.interpret(grid, args, left)

    def _is_worth_compiling(self, known: Mapping[Any, Any], blocks: int, chunks: int) -> bool:
        return self._spent + costs.interpreting(self._plan, known, blocks, chunks) >= self._price

    def _run_natively(self, grid: Any, args: Any) -> list[range] | None:
        """Returns the blocks that are left, or None if it cannot begin."""
        (x, y, z), (numbers, spans) = parse_grid(grid), self._signature.raw(args)
        if (aliased := self._is_aliased(spans)) is None:
            return None
        if aliased not in self._compiled:
            self._compiled[aliased] = self._compile(aliased) if llvm.available() else None
        if (compiled := self._compiled[aliased]) is None:
            return None
        table = directory.table_of(spans, len(self._pointers)) if compiled.needs_directory else None
        numbers.append(0 if table is None else address_of(table))
        return compiled.run(self._layout.pack(x, y, z, *numbers), x * y * z)

    def _compile(self, aliased: bool) -> CompiledKernel | None:
        source = write_kernel(self._entry, self._registry, self._plan.target, aliased)
        return source and CompiledKernel(source, self._plan, self._name)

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
