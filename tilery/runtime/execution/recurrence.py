"""Telling that loops will never end: all that their exits depend on is as it was before."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tilery.errors import KernelFault
from tilery.passes.polling import LoopFacts
from tilery.runtime.execution.bound import BoundOp
from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import arrays_in
from tilery.runtime.state import LaunchState

FEWEST_LAPS = 16
"""Between two looks."""
_BYTES_HASHED_IN_A_LAP = 1 << 15


class Recurrence:
    """Brent's search for a cycle, over digests of the state."""

    def __init__(self, launch: LaunchState, loops: Sequence[LoopFacts]) -> None:
        reached = [launch.reached_by(op) for facts in loops for op in facts.reads]
        self._read = None if None in reached else {each: None for some in reached for each in some or ()}
        self._launch, self._is_opaque = launch, any(facts.opaque for facts in loops)
        read = launch.allocations if self._read is None else self._read
        self.interval = FEWEST_LAPS + sum(1 + len(each.bytes) // _BYTES_HASHED_IN_A_LAP for each in read)
        """The laps that pay for one look."""
        self.restart()

    @property
    def has_just_saved(self) -> bool:
        """Whether the last look is the one that later ones are compared with."""
        return self._looks.bit_count() == 1

    def restart(self) -> None:
        self._looks, self._saved = 0, b""

    def repeats(self, values: Iterable[Any]) -> bool:
        digest = hashlib.sha256()
        for allocation in self._launch.allocations if self._read is None else self._read:
            digest.update(allocation.bytes.data)
        for array in (array for value in values for array in arrays_in(value)):
            digest.update(np.asarray(array).tobytes())
        self._looks += 1
        if digest.digest() == self._saved:
            return not self._is_opaque
        if self.has_just_saved:
            self._saved = digest.digest()
        return False


def deadlock(context: BlockContext, loop: BoundOp) -> KernelFault:
    poll = loop.facts.poll if loop.facts else None
    context.op = poll or loop.op
    if poll is None:
        return context.fault("deadlock", "the loop never ends: all that its exit depends on repeats")
    here, there = poll.location, loop.op.location
    return context.fault(
        "deadlock",
        "the block waits for a change to memory that no block will make",
        notes=[("it waits in this loop", there)] if str(here) != str(there) else [],
        hint="check the value that is waited for, and that every path releases the lock or sets the flag",
    )
