"""The observer of one checked launch."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from tilery.checker.bounds import Strays
from tilery.checker.lanes import block_numbers
from tilery.checker.marks import Marks
from tilery.checker.races import race_detector
from tilery.checker.races.survey import survey
from tilery.checker.scratch import Scratch
from tilery.plugin import Access, Array, Context

if TYPE_CHECKING:
    from tilery.runtime.state import LaunchState


class Seen(NamedTuple):
    access: Access
    blocks: Array
    """The numbers of the blocks that made it."""
    unwritten: Marks


class Watcher:
    def __init__(self, launch: LaunchState) -> None:
        kernel = survey(launch.plan)
        self._strays = Strays(launch.memory, kernel.follows_addresses)
        self._scratch = Scratch()
        self._races = race_detector(launch, kernel) if math.prod(launch.grid) > 1 else None
        self._seen: list[Seen] | None = None

    @staticmethod
    def of(context: Context) -> Watcher:
        return context.launch.state[Watcher]

    @contextmanager
    def recording(self) -> Iterator[list[Seen]]:
        """The accesses that one op makes."""
        self._seen = []
        try:
            yield self._seen
        finally:
            self._seen = None

    def access(self, context: Context, access: Access) -> None:
        self._strays.check(context, access)
        blocks, unwritten = block_numbers(context), self._scratch.access(context, access)
        if self._races is not None:
            self._races.access(context, access, blocks)
        if self._seen is not None:
            self._seen.append(Seen(access, blocks, unwritten))
