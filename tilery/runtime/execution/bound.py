"""Ops and regions bound to the callables that run them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import Any

from tilery.ir import Op, Value
from tilery.passes.polling import LoopFacts
from tilery.plugin import Exit, OpSpec, Run
from tilery.runtime.execution.frames import Key, fetched


@dataclass(eq=False, slots=True)
class BoundOp:
    op: Op
    spec: OpSpec
    run: Run
    regions: tuple[BoundRegion, ...]
    dead: tuple[Value, ...]
    """The values that nothing needs after it."""
    facts: LoopFacts | None
    """For a loop with no bound."""
    waits: bool = field(init=False)
    """Whether it is, or has inside, a loop that may wait for another block."""
    fetch: Callable[[dict[Key, Any]], Sequence[Any]] = field(init=False)

    def __post_init__(self) -> None:
        inside = (inner.waits for region in self.regions for inner in region.ops)
        self.waits = bool(self.facts and self.facts.poll) or any(inside)
        operands = tuple(self.op.operands.values())
        is_flat = len(operands) > 1 and not any(isinstance(operand, tuple) for operand in operands)
        self.fetch = itemgetter(*operands) if is_flat else partial(fetched, self.op)


@dataclass(eq=False, slots=True)
class BoundRegion:
    arguments: tuple[Value, ...]
    ops: list[BoundOp]
    exit: Exit | None
    handed_on: Sequence[Value]
    """The terminator's operands."""
    captured: tuple[Key, ...]
    lanewise: bool
    """Whether it can run on whole tiles of scalars as they are, with their axes for batch axes."""

    def walk(self) -> Iterator[BoundOp]:
        for bound in self.ops:
            yield bound
            for region in bound.regions:
                yield from region.walk()
