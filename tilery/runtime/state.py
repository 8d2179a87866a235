"""What all blocks of a launch share."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from tilery.ir import Op
from tilery.plugin import Observer
from tilery.runtime.blocks import Grid
from tilery.runtime.memory import Memory
from tilery.runtime.plan import Plan
from tilery.runtime.progress import Progress


@dataclass(eq=False, slots=True)
class LaunchState:
    plan: Plan
    kernel: str
    entry: Op
    grid: Grid
    memory: Memory
    globals: dict[str, int]
    """A pointer to each."""
    poison: bool
    progress: Progress
    observers: list[Observer] = field(default_factory=list)
    state: dict[object, Any] = field(default_factory=dict)
    last_wanted: float = float("inf")
    """Chunks after this one may stop: their results no longer matter."""
