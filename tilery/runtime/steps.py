"""A kernel as the interpreter wants it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, TypeAlias

from tilery.ir import Op, Value
from tilery.plugin import Effects, Exit, OpSpec, Run
from tilery.runtime.frames import Key

Operands: TypeAlias = tuple[Key | tuple[Key, ...], ...]


@dataclass(frozen=True, slots=True)
class Waiting:
    """What decides when an unbounded loop ends."""

    watched: tuple[int, ...]
    """The positions of the carried values that feed its exits."""
    reads: bool
    """Whether memory feeds them."""
    poll: Op | None
    """An access by which the loop may be waiting for another block."""
    opaque: bool
    """Whether an op with state of its own feeds them, so that no lap need be like the last."""


@dataclass(eq=False, slots=True)
class Step:
    op: Op
    spec: OpSpec
    run: Run
    operands: Operands
    results: tuple[Value, ...]
    effects: Effects = Effects.PURE
    bodies: tuple[Body, ...] = ()
    waiting: Waiting | None = None
    dead: tuple[Value, ...] = ()
    """The values that nothing needs after this step."""
    inputs: tuple[Key, ...] = field(init=False)
    fetch: Callable[[dict[Key, Any]], Sequence[Any]] = field(init=False)

    def __post_init__(self) -> None:
        self.inputs = tuple(
            key
            for operand in self.operands
            for key in (operand if isinstance(operand, tuple) else (operand,))
        )
        self.fetch = _fetcher(self.operands)


@dataclass(eq=False, slots=True)
class Body:
    arguments: tuple[Value, ...] = ()
    steps: list[Step] = field(default_factory=list)
    exit: Exit | None = None
    handed_on: tuple[Key, ...] = ()
    """The terminator's operands."""
    captured: tuple[Key, ...] = (None,)
    """The values from outside that it uses."""
    lanewise: bool = False
    """Whether it can run on whole tiles of scalars as they are, with their axes for batch axes."""


def _fetcher(operands: Operands) -> Callable[[dict[Key, Any]], Sequence[Any]]:
    if len(operands) > 1 and not any(isinstance(operand, tuple) for operand in operands):
        return itemgetter(*operands)
    return lambda values: [
        tuple([values[key] for key in operand]) if isinstance(operand, tuple) else values[operand]
        for operand in operands
    ]
