"""What all blocks of a launch share: the runtime's side of `tilery.plugin.Launch`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tilery.ir import Op
from tilery.plugin import Allocation, Observer, OpSpec, Target
from tilery.runtime.execution.blocks import Grid
from tilery.runtime.execution.plan import Plan
from tilery.runtime.memory.space import WINDOW_BITS, Memory
from tilery.runtime.scheduling.lottery import Lottery
from tilery.runtime.scheduling.progress import Progress


@dataclass(eq=False, slots=True)
class LaunchState:
    plan: Plan
    hooks: Any
    kernel: str
    grid: Grid
    memory: Memory
    arguments: Sequence[Any]
    """A pointer or a number for each parameter."""
    globals: dict[str, int]
    """A pointer to each."""
    poison: bool
    progress: Progress
    lottery: Lottery | None = None
    observers: list[Observer] = field(default_factory=list)
    state: dict[object, Any] = field(default_factory=dict)
    last_wanted: float = float("inf")
    """Chunks after this one may stop: their results no longer matter."""

    @property
    def entry(self) -> Op:
        return self.plan.entry

    @property
    def target(self) -> Target:
        return self.plan.target

    @property
    def kernel_state(self) -> dict[object, Any]:
        return self.plan.state

    @property
    def allocations(self) -> list[Allocation]:
        return list(self.memory.allocations.values())

    def allocation_at(self, pointer: int) -> Allocation | None:
        return self.memory.allocations.get(pointer >> WINDOW_BITS)

    def reached_by(self, op: Op) -> list[Allocation] | None:
        if (positions := self.plan.reach.of.get(op)) is None:
            return None
        return [self.memory.allocations[self.arguments[at] >> WINDOW_BITS] for at in sorted(positions)]

    def spec_of(self, op: Op) -> OpSpec:
        return self.plan.registry.specs[op.name]
