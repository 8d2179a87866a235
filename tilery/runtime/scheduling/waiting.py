"""Telling, lap by lap, whether an unbounded loop gets anywhere, waits, or will never end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tilery.errors import KernelFault
from tilery.passes.polling import LoopFacts
from tilery.plugin import Array, numerics
from tilery.runtime.execution.bound import BoundOp
from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import Outcome, scalars_of
from tilery.runtime.memory.transfer import Sighting


@dataclass(slots=True)
class Pause:
    """A block has been once round a loop that polls memory."""

    loop: BoundOp
    seen: list[Sighting] | None
    """Until one of these is outdated, the next lap would be like the last. None if it would not anyway."""
    polite: bool = False
    """Whether it is the others' turn now, although this block could go on."""
    leaving: bool = False
    """Whether its wait is over, and it only lets the others that wait look first."""


def is_worth_watching(waiting: LoopFacts, lap: int) -> bool:
    """A standstill takes a comparison to see, so a loop that cannot be waiting looks ever more rarely."""
    return waiting.poll is not None or (lap >= 64 and lap & (lap - 1) == 0)


def courtesy(context: BlockContext, loop: BoundOp) -> Pause | None:
    """For a block that begins a wait in the middle of another.

    If it has just dropped a lock to take it again, this is the only time at which others can have it.
    """
    nested = loop.facts is not None and loop.facts.poll is not None and context.seen is not None
    return Pause(loop, None, polite=True) if nested and context.has_written else None


class LapWatch:
    """One lap of a loop, from its start."""

    def __init__(self, context: BlockContext, loop: BoundOp, carried: Outcome) -> None:
        assert loop.facts is not None
        self._context, self._loop, self._waiting, self._before = context, loop, loop.facts, carried
        self._changes = context.launch.memory.changes
        self._takes_turns = context.launch.plan.polls and loop.facts.reads
        self._seen: list[Sighting] = []
        self._outer_seen = context.seen
        if self._takes_turns:
            context.seen = self._seen

    def stop(self) -> None:
        self._context.seen = self._outer_seen
        if self._outer_seen is not None:
            self._outer_seen += self._seen

    def parting(self) -> Pause | None:
        """For blocks that all leave the loop.

        If the first block through a barrier ran on to the next, the others would acquire what it did
        in between, and a checker would not see it race with them.
        """
        launch = self._context.launch
        only_looked = self._waiting.poll is not None and self._changes == launch.memory.changes
        return Pause(self._loop, None, leaving=True) if only_looked and launch.observers else None

    def verdict(self, carried: Outcome) -> Pause | None:
        """For blocks that all go round again: how they pause, if they do."""
        moved = any(not _same(self._before.values[i], carried.values[i]) for i in self._waiting.watched)
        moved = (
            moved
            or self._waiting.opaque
            or (self._waiting.reads and self._changes != self._context.launch.memory.changes)
        )
        if self._takes_turns:
            return Pause(self._loop, None if moved else self._seen)
        if not moved:
            raise deadlock(self._context, self._loop)
        return None


def deadlock(context: BlockContext, loop: BoundOp) -> KernelFault:
    poll = loop.facts.poll if loop.facts else None
    context.op = poll or loop.op
    if poll is None:
        return context.fault("deadlock", "the loop never ends: nothing that its exit depends on changes")
    here, there = poll.location, loop.op.location
    return context.fault(
        "deadlock",
        "the block waits for a change to memory that no block will make",
        notes=[("it waits in this loop", there)] if str(here) != str(there) else [],
        hint="check the value that is waited for, and that every path releases the lock or sets the flag",
    )


def _same(before: Any, after: Any) -> bool:
    if before is None or before is after:
        return True
    pairs: Sequence[tuple[Array, Array]] = (
        [(before, after)]
        if isinstance(before, np.ndarray)
        else list(zip(scalars_of(before), scalars_of(after)))
    )
    return all((numerics.bits_of(a) == numerics.bits_of(b)).all() for a, b in pairs)
