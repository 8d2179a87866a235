"""The stretches of memory that strict mode knows of, found by address whichever library views them."""

from __future__ import annotations

import os
import threading
import weakref
from bisect import bisect_left, bisect_right
from typing import TYPE_CHECKING, Any

from tilery.plugin import Mirror

if TYPE_CHECKING:
    from tilery.tools.strict.streams import Timeline, Use

_FEWEST_TO_SWEEP = 64


class Buffer:
    """One allocation. It lasts as long as its keeper: a torch storage, or the NumPy array that owns it."""

    def __init__(self, keeper: Any, start: int, size: int) -> None:
        self.start, self.end, self._keeper = start, start + size, weakref.ref(keeper, self._forget)
        self.unwritten: Mirror | int = 0
        """For each element or for all alike, the number of the allocation that left it unwritten, or 0."""
        self.may_be_complete = False
        """Whether elements have been written since the mirror was last seen to have an unwritten one."""
        self.uses: list[Use] = []
        """The recent work on it that the host has not waited for."""
        self.only_timeline: Timeline | None = None
        """That of all the uses, if they have one."""

    @property
    def is_live(self) -> bool:
        keeper = self._keeper()  # a storage that is resized moves
        return keeper is not None and (not hasattr(keeper, "data_ptr") or keeper.data_ptr() == self.start)

    def _forget(self, keeper: object) -> None:
        self.unwritten, self.uses = 0, []


class _Buffers:
    """Disjoint, in the order of their addresses."""

    def __init__(self) -> None:
        self._buffers: list[Buffer] = []
        self._starts: list[int] = []
        self._sweep_at = _FEWEST_TO_SWEEP
        self.renew_lock()

    def renew_lock(self) -> None:
        self.lock = threading.RLock()
        """Guards all of strict mode's state."""

    def at(self, address: int) -> Buffer | None:
        with self.lock:
            found = self._buffers[position - 1] if (position := bisect_right(self._starts, address)) else None
        return found if found and address < found.end and found.is_live else None

    def of(self, keeper: Any, start: int, size: int) -> Buffer:
        """The buffer that has this memory, or else a new one that counts as written."""
        found = self.at(start)
        return found if found and start + size <= found.end else self.add(keeper, start, size)

    def add(self, keeper: Any, start: int, size: int) -> Buffer:
        """A new allocation, in the place of whatever was there."""
        buffer = Buffer(keeper, start, size)
        with self.lock:
            if len(self._buffers) > self._sweep_at:
                self._buffers = [each for each in self._buffers if each.is_live]
                self._starts = [each.start for each in self._buffers]
                self._sweep_at = _FEWEST_TO_SWEEP + 2 * len(self._buffers)
            first, last = bisect_left(self._starts, start), bisect_left(self._starts, buffer.end)
            first -= first > 0 and self._buffers[first - 1].end > start
            if size:
                self._buffers[first:last], self._starts[first:last] = [buffer], [start]
        return buffer


buffers = _Buffers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=buffers.renew_lock)
